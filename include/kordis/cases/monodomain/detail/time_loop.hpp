#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "kordis/cases/monodomain/detail/checkpoint.hpp"
#include "kordis/cases/monodomain/detail/loop_seconds.hpp"
#include "kordis/cases/monodomain/detail/outputs.hpp"
#include "kordis/cases/monodomain/detail/pacing.hpp"
#include "kordis/cases/monodomain/detail/run_start.hpp"
#include "kordis/cases/monodomain/options.hpp"
#include "kordis/core/detail/stopwatch.hpp"

namespace kordis::detail {

/// The time loop of a case. All that it decides depends on the step alone, so that a resumed run
/// repeats an uninterrupted one. All calls are collective.
template <class Exec>
class TissueRun {
 public:
  /// Rank 0 has `start`.
  TissueRun(Exec const& exec, cases::MonodomainRunOptions const& options, CasePlan const& plan,
            TissueDomain<Exec>& domain, AnyTissue<Exec>& tissue,
            std::vector<SavedModel> const& models, RunStart* start, cases::Reporter const& reporter,
            cases::MonodomainResults& results)
      : exec_(exec),
        comm_(domain.partition().communicator()),
        options_(options),
        folder_(options.output_folder.value_or(Path())),
        plan_(plan),
        tissue_(tissue),
        start_(start),
        reporter_(reporter),
        results_(results),
        summary_(results.summary),
        outputs_(exec, plan, domain, tissue, tissue.in_cells(exec, domain.labels().cells),
                 options.output_folder, reporter),
        checkpoint_(make_checkpoint(domain, models)),
        pacing_(exec, comm_, plan, domain.labels(), tissue, reporter, summary_),
        // About as long to write as the cells' states.
        history_(folder_ / last_checkpoint_name, 2000 + 2 * summary_["cells"].get<std::size_t>()) {
    if (auto const interval_ms = plan.given.checkpoint.interval_ms; interval_ms && writes())
      regular_.interval = regular_.first = plan.whole(plan.steps_in(*interval_ms));
    for (double const time_ms : plan.given.checkpoint.times_ms) {
      if (writes()) set_times_ms_.emplace(plan.whole(plan.steps_in(time_ms)), time_ms);
    }
    looks_.interval = plan.steps_in(LowBeats<Exec>::interval_ms);
    if (plan.given.solver.stop_when_quiet) {
      quiet_checks_.interval = plan.whole(plan.steps_in(1));
      quiet_checks_.first = plan.whole(plan.steps_in(pacing_.end_ms() + 1));
    }
  }

  /// `from` may be empty. Only when all has been checked are the folder's earlier results cleared.
  void start(Path const& from, bool resumes) {
    resumed_ = resumes;
    if (!from.empty()) load(from);
    for (auto const& [step, time_ms] : set_times_ms_) {
      if (step > plan_.last_step())
        reporter_.warning(text("the checkpoint at ", time_ms, " ms is after the end"));
    }
    auto const continued = outputs_.find_series();
    on_root(comm_, [&] { start_->take_folder(tissue_.steps(), continued); });
    outputs_.begin_series(summary_);
  }

  /// Returns false if it was asked to stop, or has only reached the step `pause`.
  bool advance(LoopSeconds& seconds, std::int64_t pause) {
    std::int64_t const first = tissue_.steps();
    std::int64_t const last = plan_.last_step();
    std::int64_t at_once = 1;
    for (bool is_asked_to_stop = false;;) {
      std::int64_t const step = tissue_.steps();
      bool const stops = is_asked_to_stop && step == plan_.whole(step);
      int const room =
          std::min(tissue_.most_upstrokes(exec_) + 1, plan_.given.output.max_upstrokes);
      tissue_.visit([&](auto& one) { one.keep_upstrokes(exec_, room); });
      outputs_.observe();
      if (step > first && looks_.has(step)) pacing_.look_for_low_beats();
      bool const finished = step >= last || (quiet_checks_.has(step) && tissue_.is_quiet(exec_));
      reporter_.progress(
          finished ? 1 : static_cast<double>(step - first) / static_cast<double>(last - first));
      if (step > first && is_checkpoint_due(finished, stops)) save(finished || stops);
      if (finished || stops || step >= pause) return finished;

      std::int64_t next = std::min({plan_.whole(step + (is_asked_to_stop ? 0 : at_once)), last,
                                    pause, outputs_.next_step(), looks_.after(step),
                                    regular_.after(step), quiet_checks_.after(step)});
      if (auto const set = set_times_ms_.upper_bound(step); set != set_times_ms_.end())
        next = std::min(next, set->first);
      Stopwatch const clock;
      seconds.advance(exec_, tissue_, next - step);
      double agreed[] = {options_.should_stop && options_.should_stop() ? 1.0 : 0.0,
                         clock.seconds() / static_cast<double>(next - step)};
      comm_.transport().all_reduce(agreed, 2, Reduction::max);
      if (comm_.size() > 1) seconds.note_wait();
      is_asked_to_stop = is_asked_to_stop || agreed[0] > 0;
      // Few enough steps to answer a signal soon, and for no cell to have two upstrokes in them.
      constexpr double most_seconds = 0.2;
      constexpr double most_ms = 2;
      at_once = std::llround(std::clamp(most_seconds / (agreed[1] + 1e-9), 1.0,
                                        static_cast<double>(plan_.steps_in(most_ms))));
    }
  }

  TissueOutputs<Exec> const& outputs() const { return outputs_; }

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
    pacing_.judge();
  }

 private:
  bool writes() const { return options_.output_folder.has_value(); }

  TissueCheckpoint<Exec> make_checkpoint(TissueDomain<Exec> const& domain,
                                         std::vector<SavedModel> const& models) const {
    cases::Summary signature;
    if (comm_.rank() == 0) signature = domain.signature();
    return tissue_.visit([&](auto const& one) {
      return TissueCheckpoint<Exec>(exec_, one, signature, models,
                                    tissue_.in_cells(exec_, domain.labels().cells));
    });
  }

  void load(Path const& from) {
    CheckpointReader* const in = start_ != nullptr ? start_->reader() : nullptr;
    tissue_.visit([&](auto& one) { checkpoint_.read(from, in, one, plan_.stepping.dt_ms); });
    double const loaded_ms = tissue_.time_ms();
    if (tissue_.steps() > plan_.last_step())
      throw InputError(
          text(from.string(), ": is at ", loaded_ms,
               " ms, which is past solver.end_ms; times count from the first run's start"));
    auto const unless_damaged = [&](auto const& work) {
      try {
        work();
      } catch (nlohmann::json::exception const& error) {
        throw InputError(text(from.string(), ": the checkpoint is damaged: ", error.what()));
      }
    };
    std::string lines;
    cases::Summary carried{{"changed", cases::Summary::array()}};
    on_root(comm_, [&] {
      unless_damaged([&] {
        auto const& run = in->header().at("run");
        lines = history_lines(from, run.at("outputs"), reporter_);
        carried["pulses"] = run.at("pulses");
        carried["low_beat_cells"] = run.value("low_beat_cells", std::int64_t{0});
      });
      for (auto const& change : start_->changes()) carried["changed"].push_back(change.path);
      if (start_->kept().contains("branched_from"))
        summary_["branched_from"] = start_->kept()["branched_from"];
    });
    lines = broadcast(comm_, lines);
    carried = cases::Summary::parse(broadcast(comm_, shown(carried)));
    unless_damaged([&] {
      outputs_.load(lines, resumed_, carried["changed"].get<std::set<std::string>>());
      pacing_.load(carried["pulses"], carried["low_beat_cells"].get<std::int64_t>());
    });
    summary_["started_from"] = {{"checkpoint", from.string()}, {"time_ms", loaded_ms}};
    reporter_.note(
        text(resumed_ ? "resuming" : "branching", " at ", loaded_ms, " ms from ", from.string()));
  }

  /// The one of the case's checkpoint times that falls on this step.
  std::optional<double> set_time_ms() const {
    auto const found = set_times_ms_.find(tissue_.steps());
    if (found == set_times_ms_.end()) return std::nullopt;
    return found->second;
  }

  bool is_checkpoint_due(bool finished, bool stops) const {
    if (!writes()) return false;
    if (regular_.has(tissue_.steps()) || set_time_ms()) return true;
    if (!finished) return stops;
    // A later --resume must find the end of the run, and not go back to an earlier checkpoint.
    return resumed_ || regular_.interval > 0;
  }

  void save(bool is_last) {
    auto const time_ms = set_time_ms();
    Path const last = folder_ / last_checkpoint_name;
    Path const file = time_ms ? folder_ / checkpoint_name(*time_ms) : last;
    auto const pulses = pacing_.save();
    std::int64_t const low_beat_cells = pacing_.low_beat_cells();
    History const& history = outputs_.history();
    int const upstrokes = tissue_.most_upstrokes(exec_);
    cases::Summary run;
    on_root(comm_, [&] {
      run = start_->save(tissue_.steps(), upstrokes);
      run["pulses"] = pulses;
      run["low_beat_cells"] = low_beat_cells;
      run["outputs"] = history_.save(history, is_last || time_ms.has_value());
      run["outputs"]["surface_only"] = plan_.given.output.series_surface_only;
    });
    tissue_.visit(
        [&](auto const& one) { checkpoint_.write(file, one, plan_.stepping.dt_ms, run); });
    on_root(comm_, [&] {
      if (file != last) also_name(file, last);
      if (is_last) history_.remove_log();
      outputs_.update_series_index();
    });
    reporter_.note(text("checkpoint at ", tissue_.time_ms(), " ms in ", file.string()));
  }

  Exec exec_;
  Communicator comm_;
  cases::MonodomainRunOptions const& options_;
  Path folder_;
  CasePlan const& plan_;
  AnyTissue<Exec>& tissue_;
  RunStart* start_;
  cases::Reporter const& reporter_;
  cases::MonodomainResults& results_;
  cases::Summary& summary_;
  TissueOutputs<Exec> outputs_;
  TissueCheckpoint<Exec> checkpoint_;
  CasePacing<Exec> pacing_;
  HistoryWriter history_;
  std::map<std::int64_t, double> set_times_ms_;  ///< of checkpoints, by their steps
  Cadence regular_;
  Cadence quiet_checks_;
  Cadence looks_;  ///< for beats under the activation threshold
  bool resumed_ = false;
};

}  // namespace kordis::detail
