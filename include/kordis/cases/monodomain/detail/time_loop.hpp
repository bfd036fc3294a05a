#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "kordis/cases/monodomain/detail/checkpoint.hpp"
#include "kordis/cases/monodomain/detail/outputs.hpp"
#include "kordis/cases/monodomain/detail/results_folder.hpp"
#include "kordis/cases/monodomain/detail/verdict.hpp"
#include "kordis/core/detail/stopwatch.hpp"

namespace kordis::detail {

/// The time loop of a case. All that it decides depends on the step alone, so that a resumed run
/// repeats an uninterrupted one. All calls are collective.
template <class Exec, class Real>
class TissueRun {
 public:
  TissueRun(Exec const& exec, cases::MonodomainJob const& job, MonodomainCase const& setup,
            TissueDomain<Exec>& domain, Monodomain<Exec, Real>& tissue,
            std::vector<std::string> models, cases::Reporter const& reporter,
            cases::Summary& summary)
      : exec_(exec),
        comm_(domain.partition().communicator()),
        job_(job),
        setup_(setup),
        tissue_(tissue),
        reporter_(reporter),
        summary_(summary),
        items_(to_host(exec, layout().item_of_cell)),
        outputs_(exec, setup, domain, tissue, in_cells(domain.labels().cells), job.output_folder,
                 reporter),
        checkpoint_(exec, tissue, comm_.rank() == 0 ? domain.signature() : cases::Summary{},
                    std::move(models), in_cells(domain.labels().cells)) {
    add_stimuli(domain.labels());
    if (setup.checkpoints.interval_ms > 0) {
      std::int64_t const interval = setup.steps_in(setup.checkpoints.interval_ms);
      regular_ = {interval, interval};
    }
    if (setup.stops_when_quiet)
      quiet_checks_ = {setup.steps_in(1), setup.steps_in(pacing_end_ms_ + 1)};
  }

  /// `from` may be empty.
  void start(Path const& from) {
    resumed_ = job_.resume && from == job_.output_folder / last_checkpoint_name;
    if (!from.empty()) load(from);
    for (double const time_ms : setup_.checkpoints.times_ms) {
      if (setup_.steps_in(time_ms) > setup_.last_step())
        reporter_.warning(text("the checkpoint at ", time_ms, " ms is after the end"));
    }
    if (!resumed_) on_root(comm_, [&] { set_aside_checkpoint(job_.output_folder, reporter_); });
    outputs_.begin_series(summary_);
  }

  /// Returns false if it was asked to stop.
  bool advance() {
    std::int64_t const first = tissue_.steps();
    std::int64_t const last = setup_.last_step();
    std::int64_t at_once = 1;
    for (bool stops = false;;) {
      std::int64_t const step = tissue_.steps();
      tissue_.keep_upstrokes(
          exec_, std::min(tissue_.most_upstrokes(exec_) + 1, setup_.output.max_upstrokes));
      outputs_.observe();
      bool const finished = step >= last || (quiet_checks_.has(step) && tissue_.is_quiet(exec_));
      reporter_.progress(
          finished ? 1 : static_cast<double>(step - first) / static_cast<double>(last - first));
      // A finished run that --resume might meet must not go back to an earlier checkpoint.
      if (step > first) save_if_due(finished ? resumed_ || regular_.interval > 0 : stops);
      if (finished || stops) return finished;

      std::int64_t next = std::min({step + at_once, last, outputs_.next_step(),
                                    regular_.after(step), quiet_checks_.after(step)});
      for (double const time_ms : setup_.checkpoints.times_ms) {
        if (setup_.steps_in(time_ms) > step) next = std::min(next, setup_.steps_in(time_ms));
      }
      Stopwatch const clock;
      tissue_.advance(exec_, next - step);
      // Few enough steps to answer a signal soon, and for no cell to have two upstrokes in them.
      double agreed[] = {job_.should_stop && job_.should_stop() ? 1.0 : 0.0,
                         clock.seconds() / static_cast<double>(next - step)};
      comm_.transport().all_reduce(agreed, 2, Reduction::max);
      stops = agreed[0] > 0;
      at_once = std::llround(
          std::clamp(0.2 / (agreed[1] + 1e-9), 1.0, static_cast<double>(setup_.steps_in(2))));
    }
  }

  void write(bool finished) {
    outputs_.write_traces();
    if (!finished) {
      return reporter_.warning(
          text("stopped at ", tissue_.time_ms(), " of ", setup_.end_ms, " ms; --resume continues"));
    }
    int const most = tissue_.most_upstrokes(exec_);
    auto const upstrokes = upstroke_table();
    if (most > upstrokes.kept) {
      reporter_.warning(text("the maps have only ", upstrokes.kept, " of ", most,
                             " upstrokes; raise output.max_upstrokes"));
    }
    summary_["upstrokes"] = most;
    outputs_.write_maps(std::min(most, upstrokes.kept), summary_);
    auto const pulses = judge_pulses(upstrokes);
    for (auto const& stimulus : summary_["stimuli"]) {
      auto const& captured = stimulus["captured"];
      reporter_.note(text("  ", stimulus["name"].template get<std::string>(), ": ",
                          std::count(captured.begin(), captured.end(), true), " of ",
                          captured.size(), " pulses captured"));
    }
    summary_["verdict"] =
        judge_rhythm(comm_, upstrokes, pulses, tissue_.time_ms(), tissue_.is_quiet(exec_));
    reporter_.note(verdict_in_words(summary_["verdict"]));
  }

 private:
  CellLayout<Exec> const& layout() const { return TissueAccess::layout(tissue_); }

  template <class T>
  std::vector<T> in_cells(std::vector<T> const& at_items) const {
    std::vector<T> values;
    values.reserve(items_.size());
    for (auto const item : items_) values.push_back(at_items[item]);
    return values;
  }

  void add_stimuli(CellLabels const& labels) {
    auto const positions = to_host(exec_, layout().positions);
    double const edge_mm =
        all_reduce(comm_, comm_.rank() == 0 ? summary_["mean_edge_mm"].template get<double>() : 0,
                   Reduction::max);
    summary_["stimuli"] = cases::Summary::array();
    for (std::size_t k = 0; k < setup_.stimuli.size(); ++k) {
      auto const& stimulus = setup_.stimuli[k];
      auto const nodes = with_context(stimulus.where.place, [&] {
        return tissue_.add_stimulus_at(
            exec_, to_device(exec_, "kordis::cases::marks", labels.stimulated[k]), stimulus.pulse);
      });
      auto const starts = pulse_starts_ms(stimulus.pulse);
      summary_["stimuli"].push_back(
          {{"name", stimulus.name}, {"nodes", nodes}, {"pulses_ms", starts}});
      pacing_end_ms_ = std::max(pacing_end_ms_, starts.back() + stimulus.pulse.duration_ms);
      std::vector<std::int32_t> inside;
      for (std::size_t cell = 0; cell < items_.size(); ++cell) {
        if (labels.stimulated[k][items_[cell]] != 0)
          inside.push_back(static_cast<std::int32_t>(cell));
      }
      sites_.push_back(
          pacing_site(comm_, positions, std::move(inside), std::max(1.0, 1.5 * edge_mm)));
    }
  }

  UpstrokeTable upstroke_table() const {
    auto const& table = TissueAccess::upstrokes(tissue_);
    return {table.extent(0), (table.extent_int(1) - Upstrokes::kept) / 2, to_host(exec_, table)};
  }

  bool was_given(double start_ms) const {
    return std::any_of(earlier_pulses_.begin(), earlier_pulses_.end(),
                       [&](auto const& pulse) { return pulse.at("start_ms") == start_ms; });
  }

  /// Puts each pulse's capture in the summary. Returns all pulses so far, with those of the run
  /// that this one branched from.
  cases::Summary judge_pulses(UpstrokeTable const& upstrokes) {
    auto pulses = cases::Summary::array();
    std::set<double> judged;
    for (std::size_t k = 0; k < sites_.size(); ++k) {
      auto const& pulse = setup_.stimuli[k].pulse;
      auto& captured = summary_["stimuli"][k]["captured"] = cases::Summary::array();
      for (double const start_ms : pulse_starts_ms(pulse)) {
        captured.push_back(nullptr);
        if (start_ms >= tissue_.time_ms() || (start_ms < loaded_ms_ && !was_given(start_ms)))
          continue;
        captured.back() = is_captured(comm_, upstrokes, sites_[k], start_ms, pulse.duration_ms,
                                      tissue_.time_ms());
        pulses.push_back({{"start_ms", start_ms}, {"captured", captured.back()}});
        judged.insert(start_ms);
      }
    }
    for (auto const& pulse : earlier_pulses_) {
      if (judged.count(pulse["start_ms"].template get<double>()) == 0) pulses.push_back(pulse);
    }
    return pulses;
  }

  void load(Path const& from) {
    auto const run = checkpoint_.read(from, tissue_, setup_.stepping.dt_ms);
    loaded_ms_ = tissue_.time_ms();
    try {
      outputs_.load(run.at("outputs"), resumed_);
      for (auto const& pulse : run.at("pulses"))
        earlier_pulses_.push_back({{"start_ms", pulse.at("start_ms").template get<double>()},
                                   {"captured", pulse.at("captured")}});
    } catch (nlohmann::json::exception const& error) {
      throw InputError(text(from.string(), ": the checkpoint is damaged: ", error.what()));
    }
    if (tissue_.steps() > setup_.last_step())
      throw InputError(
          text(from.string(), ": is at ", loaded_ms_,
               " ms, which is past solver.end_ms; times count from the first run's start"));
    for (auto const& stimulus : setup_.stimuli) {
      for (double const start_ms : pulse_starts_ms(stimulus.pulse)) {
        if (start_ms >= loaded_ms_ || was_given(start_ms)) continue;
        reporter_.warning(text(stimulus.where.place, ": the pulse at ", start_ms,
                               " ms is before the checkpoint, whose run did not have it"));
      }
    }
    summary_["started_from"] = {{"checkpoint", from.string()}, {"time_ms", loaded_ms_}};
    reporter_.note(
        text(resumed_ ? "resuming" : "branching", " at ", loaded_ms_, " ms from ", from.string()));
  }

  void save_if_due(bool is_due) {
    auto const& times = setup_.checkpoints.times_ms;
    auto const set = std::find_if(times.begin(), times.end(), [&](double time_ms) {
      return setup_.steps_in(time_ms) == tissue_.steps();
    });
    if (!is_due && set == times.end() && !regular_.has(tissue_.steps())) return;
    Path const last = job_.output_folder / last_checkpoint_name;
    Path const file = set == times.end() ? last : job_.output_folder / checkpoint_name(*set);
    checkpoint_.write(file, tissue_, setup_.stepping.dt_ms,
                      {{"pulses", judge_pulses(upstroke_table())}, {"outputs", outputs_.save()}});
    if (file != last) on_root(comm_, [&] { also_name(file, last); });
    outputs_.write_series_index();
    reporter_.note(text("checkpoint at ", tissue_.time_ms(), " ms in ", file.string()));
  }

  Exec exec_;
  Communicator comm_;
  cases::MonodomainJob const& job_;
  MonodomainCase const& setup_;
  Monodomain<Exec, Real>& tissue_;
  cases::Reporter const& reporter_;
  cases::Summary& summary_;
  std::vector<std::int32_t> items_;  ///< of the cells
  TissueOutputs<Exec, Real> outputs_;
  TissueCheckpoint<Exec> checkpoint_;
  std::vector<PacingSite> sites_;
  cases::Summary earlier_pulses_ = cases::Summary::array();
  Cadence regular_;
  Cadence quiet_checks_;
  double pacing_end_ms_ = 0;
  double loaded_ms_ = 0;
  bool resumed_ = false;
};

}  // namespace kordis::detail
