#pragma once

#include <algorithm>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "kordis/cases/monodomain/detail/checkpoint.hpp"
#include "kordis/cases/monodomain/detail/outputs.hpp"
#include "kordis/cases/monodomain/detail/results_folder.hpp"
#include "kordis/cases/monodomain/detail/verdict_report.hpp"
#include "kordis/cases/monodomain/options.hpp"
#include "kordis/core/detail/stopwatch.hpp"

namespace kordis::detail {

/// The time loop of a case. All that it decides depends on the step alone, so that a resumed run
/// repeats an uninterrupted one. All calls are collective.
template <class Exec>
class TissueRun {
 public:
  TissueRun(Exec const& exec, cases::MonodomainRunOptions const& options, CasePlan const& plan,
            TissueDomain<Exec>& domain, AnyTissue<Exec>& tissue,
            std::vector<std::string> const& models, cases::Reporter const& reporter,
            cases::MonodomainResults& results)
      : exec_(exec),
        comm_(domain.partition().communicator()),
        options_(options),
        folder_(options.output_folder.value_or(Path())),
        plan_(plan),
        tissue_(tissue),
        reporter_(reporter),
        results_(results),
        summary_(results.summary),
        items_(to_host(exec, tissue.layout().item_of_cell)),
        outputs_(exec, plan, domain, tissue, in_cells(domain.labels().cells), options.output_folder,
                 reporter),
        checkpoint_(make_checkpoint(domain, models)) {
    add_stimuli(domain.labels());
    if (auto const interval_ms = plan.given.checkpoint.interval_ms; interval_ms && writes())
      regular_.interval = regular_.first = plan.steps_in(*interval_ms);
    if (writes()) set_times_ms_ = plan.given.checkpoint.times_ms;
    if (plan.given.solver.stop_when_quiet) {
      quiet_checks_.interval = plan.steps_in(1);
      quiet_checks_.first = plan.steps_in(pacing_end_ms_ + 1);
    }
  }

  /// `from` may be empty.
  void start(Path const& from) {
    resumed_ = options_.resume && from == folder_ / last_checkpoint_name;
    if (!from.empty()) load(from);
    for (double const time_ms : set_times_ms_) {
      if (plan_.steps_in(time_ms) > plan_.last_step())
        reporter_.warning(text("the checkpoint at ", time_ms, " ms is after the end"));
    }
    if (!resumed_ && writes()) on_root(comm_, [&] { set_aside_checkpoint(folder_, reporter_); });
    outputs_.begin_series(summary_);
  }

  /// Returns false if it was asked to stop.
  bool advance() {
    std::int64_t const first = tissue_.steps();
    std::int64_t const last = plan_.last_step();
    std::int64_t at_once = 1;
    for (bool stops = false;;) {
      std::int64_t const step = tissue_.steps();
      int const room =
          std::min(tissue_.most_upstrokes(exec_) + 1, plan_.given.output.max_upstrokes);
      tissue_.visit([&](auto& one) { one.keep_upstrokes(exec_, room); });
      outputs_.observe();
      bool const finished = step >= last || (quiet_checks_.has(step) && tissue_.is_quiet(exec_));
      reporter_.progress(
          finished ? 1 : static_cast<double>(step - first) / static_cast<double>(last - first));
      if (step > first && is_checkpoint_due(finished, stops)) save();
      if (finished || stops) return finished;

      std::int64_t next = std::min({step + at_once, last, outputs_.next_step(),
                                    regular_.after(step), quiet_checks_.after(step)});
      for (double const time_ms : set_times_ms_) {
        if (plan_.steps_in(time_ms) > step) next = std::min(next, plan_.steps_in(time_ms));
      }
      Stopwatch const clock;
      tissue_.visit([&](auto& one) { one.advance(exec_, next - step); });
      double agreed[] = {options_.should_stop && options_.should_stop() ? 1.0 : 0.0,
                         clock.seconds() / static_cast<double>(next - step)};
      comm_.transport().all_reduce(agreed, 2, Reduction::max);
      stops = agreed[0] > 0;
      // Few enough steps to answer a signal soon, and for no cell to have two upstrokes in them.
      constexpr double most_seconds = 0.2;
      constexpr double most_ms = 2;
      at_once = std::llround(std::clamp(most_seconds / (agreed[1] + 1e-9), 1.0,
                                        static_cast<double>(plan_.steps_in(most_ms))));
    }
  }

  /// Fills the results, and writes them if there is a folder.
  void finish(bool finished) {
    outputs_.take_traces(results_);
    if (!finished) {
      return reporter_.warning(text("stopped at ", tissue_.time_ms(), " of ",
                                    plan_.given.solver.end_ms, " ms",
                                    writes() ? "; --resume continues" : ""));
    }
    int const most = tissue_.most_upstrokes(exec_);
    int const kept = tissue_.upstrokes().activation_ms.extent_int(1);
    if (most > kept) {
      reporter_.warning(text("the maps have only ", kept, " of ", most,
                             " upstrokes; raise output.max_upstrokes"));
    }
    summary_["upstrokes"] = most;
    results_.maps = outputs_.take_maps(std::min(most, kept), summary_);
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
  bool writes() const { return options_.output_folder.has_value(); }

  template <class T>
  std::vector<T> in_cells(std::vector<T> const& at_items) const {
    std::vector<T> values;
    values.reserve(items_.size());
    for (auto const item : items_) values.push_back(at_items[item]);
    return values;
  }

  TissueCheckpoint<Exec> make_checkpoint(TissueDomain<Exec> const& domain,
                                         std::vector<std::string> const& models) const {
    cases::Summary signature;
    if (comm_.rank() == 0) signature = domain.signature();
    return tissue_.visit([&](auto const& one) {
      return TissueCheckpoint<Exec>(exec_, one, signature, models, in_cells(domain.labels().cells));
    });
  }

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
      auto const inside = to_device(exec_, "kordis::cases::marks", in_cells(labels.stimulated[k]));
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

  void load(Path const& from) {
    cases::Summary run;
    tissue_.visit([&](auto& one) { run = checkpoint_.read(from, one, plan_.stepping.dt_ms); });
    loaded_ms_ = tissue_.time_ms();
    try {
      outputs_.load(run.at("outputs"), resumed_);
      earlier_pulses_ = load_pulses(run.at("pulses"));
    } catch (nlohmann::json::exception const& error) {
      throw InputError(text(from.string(), ": the checkpoint is damaged: ", error.what()));
    }
    if (tissue_.steps() > plan_.last_step())
      throw InputError(
          text(from.string(), ": is at ", loaded_ms_,
               " ms, which is past solver.end_ms; times count from the first run's start"));
    for (auto const& stimulus : plan_.stimuli) {
      for (double const start_ms : pulse_starts_ms(stimulus.pulse)) {
        if (start_ms >= loaded_ms_ || was_given(start_ms)) continue;
        reporter_.warning(text(stimulus.where.at.name(), ": the pulse at ", start_ms,
                               " ms is before the checkpoint, whose run did not have it"));
      }
    }
    summary_["started_from"] = {{"checkpoint", from.string()}, {"time_ms", loaded_ms_}};
    reporter_.note(
        text(resumed_ ? "resuming" : "branching", " at ", loaded_ms_, " ms from ", from.string()));
  }

  /// The one of the case's checkpoint times that falls on this step.
  std::optional<double> set_time_ms() const {
    for (double const time_ms : set_times_ms_) {
      if (plan_.steps_in(time_ms) == tissue_.steps()) return time_ms;
    }
    return std::nullopt;
  }

  bool is_checkpoint_due(bool finished, bool stops) const {
    if (!writes()) return false;
    if (regular_.has(tissue_.steps()) || set_time_ms()) return true;
    if (!finished) return stops;
    // A later --resume must find the end of the run, and not go back to an earlier checkpoint.
    return resumed_ || regular_.interval > 0;
  }

  void save() {
    auto const time_ms = set_time_ms();
    Path const last = folder_ / last_checkpoint_name;
    Path const file = time_ms ? folder_ / checkpoint_name(*time_ms) : last;
    cases::Summary const run{{"pulses", save_pulses(judge_pulses())}, {"outputs", outputs_.save()}};
    tissue_.visit(
        [&](auto const& one) { checkpoint_.write(file, one, plan_.stepping.dt_ms, run); });
    if (file != last) on_root(comm_, [&] { also_name(file, last); });
    outputs_.write_series_index();
    reporter_.note(text("checkpoint at ", tissue_.time_ms(), " ms in ", file.string()));
  }

  Exec exec_;
  Communicator comm_;
  cases::MonodomainRunOptions const& options_;
  Path folder_;
  CasePlan const& plan_;
  AnyTissue<Exec>& tissue_;
  cases::Reporter const& reporter_;
  cases::MonodomainResults& results_;
  cases::Summary& summary_;
  std::vector<std::int32_t> items_;  ///< of the cells
  TissueOutputs<Exec> outputs_;
  TissueCheckpoint<Exec> checkpoint_;
  std::vector<PacingSite<Exec>> sites_;
  std::vector<JudgedPulse> earlier_pulses_;
  std::vector<double> set_times_ms_;  ///< of checkpoints
  Cadence regular_;
  Cadence quiet_checks_;
  double pacing_end_ms_ = 0;
  double loaded_ms_ = 0;
  bool resumed_ = false;
};

}  // namespace kordis::detail
