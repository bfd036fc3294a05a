#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "kordis/cases/detail/cell_choice.hpp"
#include "kordis/cells/pacing.hpp"
#include "kordis/io/detail/csv.hpp"
#include "kordis/io/detail/output_file.hpp"
#include "kordis/pictures/detail/plot.hpp"

namespace kordis::detail {

using Figures = std::vector<std::pair<std::string, double>>;
using Flags = std::vector<std::pair<std::string, bool>>;

/// Of the last beat; none for a cell that blew up.
inline Figures figures_of(CellHistory const& history) {
  Biomarkers const beat =
      history.beats.empty() || history.diverged_ms >= 0 ? Biomarkers{} : history.beats.back();
  return {
      {"rest_mV", beat.rest_mV},         {"peak_mV", beat.peak_mV},
      {"apd50_ms", beat.apd50_ms},       {"apd90_ms", beat.apd90_ms},
      {"peak_cai_mM", beat.peak_cai_mM}, {"max_upstroke_mV_per_ms", beat.max_upstroke_mV_per_ms}};
}

/// What went wrong in the last two beats; for alternans, the last three.
inline Flags flags_of(CellHistory const& history) {
  constexpr double alternans_ms = 5;
  constexpr double depolarised_mV = -50;
  auto const& beats = history.beats;
  bool const diverged = history.diverged_ms >= 0;
  auto const lately = [&](auto const& holds) {
    return !diverged &&
           std::any_of(beats.end() - std::min<std::ptrdiff_t>(2, beats.size()), beats.end(), holds);
  };
  bool alternans = false;
  if (beats.size() == 3 && !diverged) {
    double const first = beats[1].apd90_ms - beats[0].apd90_ms;
    double const second = beats[2].apd90_ms - beats[1].apd90_ms;
    alternans = first * second < 0 && std::min(std::abs(first), std::abs(second)) > alternans_ms;
  }
  return {{"early_afterdepolarisation",
           lately([](auto const& b) { return b.early_afterdepolarisation; })},
          {"delayed_afterdepolarisation",
           lately([](auto const& b) { return b.delayed_afterdepolarisation; })},
          {"alternans", alternans},
          {"repolarisation_failure", lately([&](auto const& b) {
             return b.rest_mV > depolarised_mV || (b.captured && std::isnan(b.apd90_ms));
           })},
          {"no_capture", lately([](auto const& b) { return !b.captured; })},
          {"diverged", diverged}};
}

/// Writes chosen states and currents as they come, and keeps the last beat's for a plot.
template <class Exec>
class TraceWriter {
 public:
  TraceWriter(ChosenCells<Exec> const& cells, std::vector<std::string> const& wanted,
              Path const& file)
      : cells_(cells) {
    auto const info = cells.model.info();
    auto names = info.state_names;
    names.insert(names.end(), info.current_names.begin(), info.current_names.end());
    states_ = info.state_names.size();
    auto const add = [&](std::size_t index) {
      if (std::count(columns_.begin(), columns_.end(), index) > 0) return;
      columns_.push_back(index);
      std::string const& name = names[index];
      panels_.push_back({name + (index == 0         ? "_mV"
                                 : name == "Cai"    ? "_mM"
                                 : index >= states_ ? "_A_per_F"
                                                    : ""),
                         {},
                         {}});
    };
    for (std::size_t i = 0; i < states_; ++i) {
      if (i == 0 || names[i] == "Cai") add(i);
    }
    for (auto const& name : wanted) {
      if (name != "all") add(index_of("state or current", name, names));
      for (std::size_t i = 0; name == "all" && i < names.size(); ++i) add(i);
    }
    if (file.empty()) return;
    out_.emplace(file);
    *out_ << "t_ms";
    for (auto const& panel : panels_) *out_ << ',' << csv_text(panel.title);
    *out_ << '\n';
  }

  void add(double time_ms, std::vector<double> values) {
    if (*std::max_element(columns_.begin(), columns_.end()) >= states_) {
      auto const currents = cells_.model.currents(values, cells_.options.current_factors);
      values.insert(values.end(), currents.begin(), currents.end());
    }
    std::vector<double> row{time_ms};
    for (std::size_t k = 0; k < columns_.size(); ++k) {
      row.push_back(values[columns_[k]]);
      panels_[k].x.push_back(time_ms);
      panels_[k].y.push_back(row.back());
    }
    if (out_) write_csv_numbers(*out_, row);
  }

  void begin_beat() {
    for (auto& panel : panels_) panel = {panel.title, {}, {}};
  }

  void finish(Path const& plot) {
    constexpr std::size_t most_panels = 12;
    if (out_) out_->commit();
    panels_.resize(std::min(panels_.size(), most_panels));
    if (!plot.empty()) write_plot(plot, panels_, "time (ms)");
  }

 private:
  ChosenCells<Exec> const& cells_;
  std::size_t states_ = 0;
  std::vector<std::size_t> columns_;
  std::vector<Panel> panels_;
  std::optional<OutputFile> out_;
};

}  // namespace kordis::detail
