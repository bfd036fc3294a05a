#pragma once

#include <algorithm>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "kordis/cases/monodomain/detail/any_tissue.hpp"
#include "kordis/cases/monodomain/detail/domain.hpp"
#include "kordis/cases/monodomain/detail/verdict_report.hpp"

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
        summary_(summary) {
    add_stimuli(labels);
  }

  /// Of the last pulse.
  double end_ms() const { return pacing_end_ms_; }

  /// The pulses so far, for a checkpoint.
  cases::Summary save() { return save_pulses(judge_pulses()); }

  /// Once the tissue has the checkpoint's state.
  void load(cases::Summary const& saved) {
    loaded_ms_ = tissue_.time_ms();
    earlier_pulses_ = load_pulses(saved);
    for (auto const& stimulus : plan_.stimuli) {
      for (double const start_ms : pulse_starts_ms(stimulus.pulse)) {
        if (start_ms >= loaded_ms_ || was_given(start_ms)) continue;
        reporter_.warning(text(stimulus.where.at.name(), ": the pulse at ", start_ms,
                               " ms is before the checkpoint, whose run did not have it"));
      }
    }
  }

  /// Reports the captures and the verdict.
  void judge() {
    auto const pulses = judge_pulses();
    for (auto const& stimulus : summary_["stimuli"]) {
      auto const& captured = stimulus["captured"];
      reporter_.note(text("  ", stimulus["name"].template get<std::string>(), ": ",
                          std::count(captured.begin(), captured.end(), true), " of ",
                          captured.size(), " pulses captured"));
    }
    auto const verdict = judge_rhythm(exec_, comm_, tissue_.upstrokes(), pulses, tissue_.time_ms());
    bool const is_quiet = tissue_.is_quiet(exec_);
    summary_["verdict"] = verdict_summary(verdict, is_quiet);
    reporter_.note(verdict_in_words(verdict, is_quiet));
  }

 private:
  void add_stimuli(CellLabels const& labels) {
    auto const positions = tissue_.visit([](auto const& one) { return one.cell_positions(); });
    double const edge_mm =
        all_reduce(comm_, comm_.rank() == 0 ? summary_["mean_edge_mm"].template get<double>() : 0,
                   Reduction::max);
    summary_["stimuli"] = cases::Summary::array();
    for (std::size_t k = 0; k < plan_.stimuli.size(); ++k) {
      auto const& stimulus = plan_.stimuli[k];
      auto const marks = to_device(exec_, "kordis::cases::marks", labels.stimulated[k]);
      std::int64_t const nodes = with_context(stimulus.where.at.name(), [&] {
        return tissue_.visit(
            [&](auto& one) { return one.add_stimulus_at(exec_, marks, stimulus.pulse); });
      });
      auto const starts = pulse_starts_ms(stimulus.pulse);
      summary_["stimuli"].push_back(
          {{"name", stimulus.name}, {"nodes", nodes}, {"pulses_ms", starts}});
      pacing_end_ms_ = std::max(pacing_end_ms_, starts.back() + stimulus.pulse.duration_ms);
      auto const inside =
          to_device(exec_, "kordis::cases::marks", tissue_.in_cells(exec_, labels.stimulated[k]));
      sites_.push_back(pacing_site(exec_, comm_, positions, inside, edge_mm));
    }
  }

  bool was_given(double start_ms) const {
    return std::any_of(earlier_pulses_.begin(), earlier_pulses_.end(),
                       [&](auto const& pulse) { return pulse.start_ms == start_ms; });
  }

  /// Puts each pulse's capture in the summary. Returns all pulses so far, with those of the run
  /// that this one branched from.
  std::vector<JudgedPulse> judge_pulses() {
    auto const upstrokes = tissue_.upstrokes();
    double const now_ms = tissue_.time_ms();
    std::vector<JudgedPulse> pulses;
    std::set<double> judged;
    for (std::size_t k = 0; k < sites_.size(); ++k) {
      auto const& pulse = plan_.stimuli[k].pulse;
      auto& captured = summary_["stimuli"][k]["captured"] = cases::Summary::array();
      for (double const start_ms : pulse_starts_ms(pulse)) {
        captured.push_back(nullptr);
        if (start_ms >= now_ms || (start_ms < loaded_ms_ && !was_given(start_ms))) continue;
        pulses.push_back({start_ms, is_captured(exec_, comm_, upstrokes, sites_[k], start_ms,
                                                pulse.duration_ms, now_ms)});
        captured.back() = capture_summary(pulses.back().captured);
        judged.insert(start_ms);
      }
    }
    for (auto const& pulse : earlier_pulses_) {
      if (judged.count(pulse.start_ms) == 0) pulses.push_back(pulse);
    }
    return pulses;
  }

  Exec exec_;
  Communicator comm_;
  CasePlan const& plan_;
  AnyTissue<Exec>& tissue_;
  cases::Reporter const& reporter_;
  cases::Summary& summary_;
  std::vector<PacingSite<Exec>> sites_;
  std::vector<JudgedPulse> earlier_pulses_;
  double pacing_end_ms_ = 0;
  double loaded_ms_ = 0;
};

}  // namespace kordis::detail
