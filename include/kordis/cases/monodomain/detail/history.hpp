#pragma once

#include <cmath>
#include <cstdint>
#include <map>
#include <optional>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include "kordis/cases/monodomain/results.hpp"
#include "kordis/io/detail/checkpoint/trace_log.hpp"
#include "kordis/io/detail/nesting.hpp"

namespace kordis::detail {

/// What a run has sampled so far, which its checkpoints carry.
struct History {
  /// How long each list is.
  struct Lengths {
    std::size_t probes = 0;
    std::size_t ecg = 0;
    std::size_t frames = 0;
  };

  cases::Traces probes;
  cases::Traces ecg;
  std::vector<double> frames_ms;
  std::vector<std::uint32_t> frame_sums;  ///< on rank 0; 0 where the CRC-32 is unknown

  Lengths lengths() const { return {probes.time_ms.size(), ecg.time_ms.size(), frames_ms.size()}; }

  std::size_t numbers() const {
    return probes.time_ms.size() * (1 + probes.names.size()) +
           ecg.time_ms.size() * (1 + ecg.names.size()) + 2 * frames_ms.size();
  }

  /// What has come since it had these lengths.
  cases::Summary save(Lengths const& since) const {
    return {{"probes", save(probes, since.probes)},
            {"ecg", save(ecg, since.ecg)},
            {"frames_ms", tail(frames_ms, since.frames)},
            {"frames_crc32", tail(frame_sums, since.frames)}};
  }

  /// Appends what `save` gave. A column that it lacks is NaN there.
  void append(cases::Summary const& saved) {
    append(saved.at("probes"), probes);
    append(saved.at("ecg"), ecg);
    for (auto const& time_ms : saved.at("frames_ms")) frames_ms.push_back(time_ms.get<double>());
    for (auto const& sum : saved.value("frames_crc32", cases::Summary::array()))
      frame_sums.push_back(sum.get<std::uint32_t>());
    frame_sums.resize(frames_ms.size());
  }

 private:
  template <class T>
  static std::vector<T> tail(std::vector<T> const& all, std::size_t first) {
    return {all.begin() + static_cast<std::ptrdiff_t>(first), all.end()};
  }

  static cases::Summary save(cases::Traces const& traces, std::size_t first) {
    auto columns = cases::Summary::array();
    for (auto const& column : traces.columns) columns.push_back(tail(column, first));
    return {{"time_ms", tail(traces.time_ms, first)},
            {"names", traces.names},
            {"columns", std::move(columns)}};
  }

  static void append(cases::Summary const& saved, cases::Traces& traces) {
    std::size_t const first = traces.time_ms.size();
    for (auto const& time_ms : saved.at("time_ms")) traces.time_ms.push_back(time_ms.get<double>());
    auto const& names = saved.at("names");
    std::map<std::string, std::size_t> places;
    for (std::size_t k = 0; k < names.size(); ++k) places[names.at(k).get<std::string>()] = k;
    for (std::size_t k = 0; k < traces.names.size(); ++k) {
      auto& column = traces.columns[k];
      column.resize(traces.time_ms.size(), std::nan(""));
      auto const old = places.find(traces.names[k]);
      if (old == places.end()) continue;
      auto const& values = saved.at("columns").at(old->second);
      for (std::size_t i = first; i < column.size(); ++i) {
        if (auto const& value = values.at(i - first); !value.is_null()) value.get_to(column[i]);
      }
    }
  }
};

/// Puts a history into checkpoints. To write a long one into each would cost the square of the
/// run's length, so most of them only refer to a log beside them. It lives on rank 0.
class HistoryWriter {
 public:
  /// Up to `most_inside` numbers go into any checkpoint.
  HistoryWriter(Path const& checkpoint, std::size_t most_inside)
      : file_(trace_log_of(checkpoint)), most_inside_(most_inside) {}

  /// For a checkpoint that must stand alone, or else one that the next will replace.
  cases::Summary save(History const& history, bool stands_alone) {
    // The checkpoint that this run resumed may need the old log until the first has replaced it.
    bool const is_first = !std::exchange(has_saved_, true);
    if (stands_alone || is_first || history.numbers() <= most_inside_) return history.save({});
    if (!log_) log_.emplace(file_);
    auto const since = std::exchange(logged_, history.lengths());
    return {{"log", log_->append(history.save(since))}};
  }

  /// Once the run's last checkpoint is on the disk.
  void remove_log() {
    log_.reset();
    logged_ = {};
    std::error_code absent;
    std::filesystem::remove(file_, absent);
  }

 private:
  Path file_;
  std::size_t most_inside_;
  bool has_saved_ = false;
  std::optional<TraceLogWriter> log_;
  History::Lengths logged_;
};

/// What `HistoryWriter::save` gave for this checkpoint, as lines for `append_lines`.
inline std::string history_lines(Path const& checkpoint, cases::Summary const& saved,
                                 cases::Reporter const& reporter) {
  if (!saved.contains("log")) return saved.dump();
  Path const file = trace_log_of(checkpoint);
  auto const lines = read_trace_log(file, saved["log"]);
  if (!lines) {
    reporter.warning(text(file.string(), " is missing, damaged or of another run, so the traces ",
                          "and the series before the checkpoint are lost"));
    return "";
  }
  require_shallow(*lines, file.string());
  return *lines;
}

inline void append_lines(std::string const& lines, History& history) {
  std::istringstream in(lines);
  for (std::string line; std::getline(in, line);) history.append(cases::Summary::parse(line));
}

}  // namespace kordis::detail
