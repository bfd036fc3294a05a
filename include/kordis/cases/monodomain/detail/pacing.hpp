#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "kordis/cases/monodomain/detail/any_tissue.hpp"
#include "kordis/cases/monodomain/detail/domain.hpp"
#include "kordis/cases/monodomain/detail/verdict_report.hpp"
#include "kordis/study/detail/low_beats.hpp"

namespace kordis::detail {

/// Gives a tissue its case's stimuli, and judges what comes of them. All calls are collective.
template <class Exec>
class CasePacing {
 public:
  CasePacing(Exec const& exec, Communicator comm, CasePlan const& plan, CellLabels const& labels,
             AnyTissue<Exec>& tissue, cases::Reporter const& reporter, cases::Summary& summary)
      : exec_(exec),
        comm_(std::move(comm)),
        plan_(plan),
        tissue_(tissue),
        reporter_(reporter),
        summary_(summary),
        low_beats_(exec, tissue.layout().owned, plan.stepping) {
    add_stimuli(labels);
  }

  /// Of the last pulse.
  double end_ms() const { return pacing_end_ms_; }

  void look_for_low_beats() {
    tissue_.visit([&](auto const& one) { low_beats_.look(exec_, one); });
  }

  /// At least so many cells have had a beat under the activation threshold.
  std::int64_t low_beat_cells() const {
    return std::max(earlier_low_beat_cells_,
                    all_reduce(comm_, low_beats_.count(exec_), Reduction::sum));
  }

  /// The pulses so far, for a checkpoint. They are judged only at the end of a run.
  cases::Summary save() {
    auto pulses = earlier_;
    double const now_ms = tissue_.time_ms();
    for (std::size_t k = 0; k < trains_.size(); ++k) {
      auto const& train = trains_[k];
      for (double const start_ms : train.starts_ms) {
        if (start_ms >= now_ms) break;
        if (start_ms >= loaded_ms_)
          pulses.push_back({start_ms, std::nullopt, train.duration_ms, sites_[k], couplings()});
      }
    }
    return save_pulses(pulses);
  }

  /// Once the tissue has the checkpoint's state.
  void load(cases::Summary const& saved, std::int64_t low_beat_cells) {
    earlier_low_beat_cells_ = low_beat_cells;
    loaded_ms_ = tissue_.time_ms();
    earlier_ = load_pulses(saved);
    std::set<double> given_ms;
    std::set<std::pair<double, std::int64_t>> given;
    for (auto const& pulse : earlier_) {
      given_ms.insert(pulse.start_ms);
      given.emplace(pulse.start_ms, pulse.site);
    }
    for (std::size_t k = 0; k < trains_.size(); ++k) {
      for (double const start_ms : std::exchange(trains_[k].starts_ms, {})) {
        if (start_ms >= loaded_ms_ || given.count({start_ms, sites_[k]}) > 0 ||
            given.count({start_ms, SavedPulse::unknown}) > 0) {
          trains_[k].starts_ms.push_back(start_ms);
        } else if (given_ms.count(start_ms) == 0) {
          reporter_.warning(text(plan_.stimuli[k].where.at.name(), ": the pulse at ", start_ms,
                                 " ms is before the checkpoint, whose run did not have it"));
        }
      }
    }
  }

  /// Reports the captures and the verdict.
  void judge() {
    auto const unplaced = unplaced_pulses();
    auto trains = trains_;
    for (auto const& pulse : unplaced)
      trains.push_back({std::nullopt, {pulse.start_ms}, pulse.duration_ms});
    double const now_ms = tissue_.time_ms();
    VerdictReport report{trace_rhythm(exec_, graph(), tissue_.upstrokes(), trains, now_ms),
                         tissue_.is_quiet(exec_)};
    report.now_ms = now_ms;
    report.cells = summary_["cells"].get<std::int64_t>();
    report.low_beat_cells = low_beat_cells();

    std::vector<JudgedPulse> pulses;
    Captures elsewhere;
    for (std::size_t k = 0; k < unplaced.size(); ++k) {
      auto const& pulse = unplaced[k];
      auto const traced = report.rhythm.captured[trains_.size() + k].front();
      pulses.push_back({pulse.start_ms, pulse.captured ? pulse.captured : traced});
      elsewhere[pulse.start_ms] = pulses.back().captured;
    }
    for (std::size_t k = 0; k < trains_.size(); ++k) {
      Captures here;
      for (std::size_t j = 0; j < trains_[k].starts_ms.size(); ++j) {
        auto const captured = report.rhythm.captured[k][j];
        double const start_ms = trains_[k].starts_ms[j];
        here[start_ms] = captured;
        if (start_ms < now_ms) pulses.push_back({start_ms, captured});
        report.pulses_to_come += start_ms < now_ms ? 0 : 1;
      }
      report_captures(k, here, elsewhere);
    }
    report.rhythm.verdict.paced_beats = count_paced_beats(pulses);
    summary_["verdict"] = report.summary();
    if (report.misses_beats() || (report.rhythm.overflow_ms && !report.is_conclusive())) {
      reporter_.warning(report.in_words());
    } else {
      reporter_.note(report.in_words());
    }
  }

 private:
  /// By the pulses' starts.
  using Captures = std::map<double, std::optional<bool>>;

  void add_stimuli(CellLabels const& labels) {
    auto const items = to_host(exec_, tissue_.layout().item_of_cell);
    auto const ids = to_host(exec_, tissue_.layout().global_ids);
    std::vector<double> checksums;
    std::vector<double> const none;
    auto stimuli = cases::Summary::array();
    for (std::size_t k = 0; k < plan_.stimuli.size(); ++k) {
      auto const& stimulus = plan_.stimuli[k];
      auto const marks = to_device(exec_, "kordis::cases::marks", labels.stimulated[k]);
      auto const& delays = stimulus.delays.empty() ? none : labels.arrays.at(stimulus.delays);
      std::int64_t const nodes = with_context(stimulus.where.at.name(), [&] {
        return tissue_.visit([&](auto& one) {
          if (stimulus.delays.empty()) return one.add_stimulus_at(exec_, marks, stimulus.pulse);
          return one.add_delayed_stimulus(exec_, to_device(exec_, "kordis::cases::delays", delays),
                                          stimulus.pulse);
        });
      });
      double latest_ms = 0;
      for (double const delay : delays) latest_ms = std::fmax(latest_ms, delay);
      double const duration_ms =
          stimulus.pulse.duration_ms +
          (stimulus.delays.empty() ? 0 : all_reduce(comm_, latest_ms, Reduction::max));
      auto const starts = pulse_starts_ms(stimulus.pulse);
      stimuli.push_back({{"name", stimulus.name}, {"nodes", nodes}, {"pulses_ms", starts}});
      pacing_end_ms_ = std::max(pacing_end_ms_, starts.back() + duration_ms);
      std::vector<std::int32_t> cells;
      double checksum = 0;
      for (std::size_t cell = 0; cell < items.size(); ++cell) {
        if (labels.stimulated[k][items[cell]] == 0) continue;
        cells.push_back(static_cast<std::int32_t>(cell));
        checksum += scrambled(ids[cell]);
      }
      checksums.push_back(checksum);
      trains_.push_back({to_device(exec_, "kordis::cases::electrode", cells), starts, duration_ms});
    }
    summary_["stimuli"] = std::move(stimuli);
    sum_over_ranks(comm_, checksums);
    sites_.assign(checksums.begin(), checksums.end());
  }

  /// A whole number of 20 bits, so that sums are exact in any order.
  static double scrambled(std::int64_t id) {
    constexpr std::uint64_t golden_ratio = 0x9E3779B97F4A7C15;
    auto const bits = static_cast<std::uint64_t>(id + 1) * golden_ratio;
    return static_cast<double>((bits ^ (bits >> 32U)) * golden_ratio >> 44U);
  }

  CellGraph<Exec> graph() const {
    return tissue_.visit([&](auto const& one) { return cell_graph(exec_, one); });
  }

  std::int64_t couplings() {
    if (couplings_ == SavedPulse::unknown)
      couplings_ = all_reduce(comm_, length(graph().neighbours), Reduction::sum);
    return couplings_;
  }

  /// The pulses before the checkpoint whose waves may not lead back to an electrode of this case,
  /// because a branch has changed the stimuli or the scar.
  std::vector<SavedPulse> unplaced_pulses() {
    std::set<std::pair<double, std::int64_t>> placed;
    for (std::size_t k = 0; k < trains_.size(); ++k) {
      for (double const start_ms : trains_[k].starts_ms) placed.emplace(start_ms, sites_[k]);
    }
    std::vector<SavedPulse> pulses;
    for (auto const& pulse : earlier_) {
      if (pulse.start_ms >= tissue_.time_ms()) continue;
      if (pulse.couplings != couplings() || placed.count({pulse.start_ms, pulse.site}) == 0)
        pulses.push_back(pulse);
    }
    return pulses;
  }

  void report_captures(std::size_t stimulus, Captures const& here, Captures const& elsewhere) {
    auto answers = cases::Summary::array();
    for (double const start_ms : pulse_starts_ms(plan_.stimuli[stimulus].pulse)) {
      auto const& known = here.count(start_ms) > 0 ? here : elsewhere;
      auto const found = known.find(start_ms);
      answers.push_back(capture_summary(found == known.end() ? std::nullopt : found->second));
    }
    auto const unknown = std::count(answers.begin(), answers.end(), nullptr);
    reporter_.note(text("  ", plan_.stimuli[stimulus].name, ": ",
                        std::count(answers.begin(), answers.end(), true), " of ", answers.size(),
                        " pulses captured",
                        unknown > 0 ? text(", and ", unknown, " unknown") : ""));
    summary_["stimuli"][stimulus]["captured"] = std::move(answers);
  }

  Exec exec_;
  Communicator comm_;
  CasePlan const& plan_;
  AnyTissue<Exec>& tissue_;
  cases::Reporter const& reporter_;
  cases::Summary& summary_;
  LowBeats<Exec> low_beats_;
  std::int64_t earlier_low_beat_cells_ = 0;
  std::vector<PulseTrain<Exec>> trains_;  ///< of the stimuli, without pulses that were never given
  std::vector<std::int64_t> sites_;       ///< their checksums
  std::vector<SavedPulse> earlier_;
  std::int64_t couplings_ = SavedPulse::unknown;
  double pacing_end_ms_ = 0;
  double loaded_ms_ = 0;
};

}  // namespace kordis::detail
