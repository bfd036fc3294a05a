#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "kordis/cases/cell/detail/outputs.hpp"
#include "kordis/cases/cell/detail/population_results.hpp"
#include "kordis/cases/cell/job.hpp"
#include "kordis/core/detail/stopwatch.hpp"
#include "kordis/io/detail/output_file.hpp"

namespace kordis {
namespace detail {

template <class Exec, class Real>
class CellRun {
 public:
  CellRun(Exec const& exec, cases::CellJob const& job, ChosenCells<Exec> cells,
          cases::Reporter const& reporter)
      : exec_(exec),
        job_(job),
        cells_(std::move(cells)),
        info_(cells_.model.info()),
        reporter_(reporter),
        beats_(job.beats.value_or(job.steady ? 2000 : 1)) {
    summary_ = {{"model", cells_.model.name()},
                {"method", job.cells.method},
                {"dt_ms", job.dt_ms},
                {"precision", job.single_precision ? "float" : "double"},
                {"bcl_ms", job.bcl_ms}};
    if (beats_ * job.bcl_ms / job.dt_ms > 1e12)
      throw InputError("the run needs more than the limit of 1e12 steps");
  }

  cases::Summary run() {
    if (!job_.population.empty()) {
      pace_population();
    } else if (job_.s2_ms) {
      auto const intervals = s2_intervals();
      restitute(intervals, pace_one({}, {}));
    } else {
      pace_one(job_.output, job_.plot);
    }
    return summary_;
  }

 private:
  std::int64_t steps_to(double time_ms) const {
    return static_cast<std::int64_t>(std::ceil(in_steps(time_ms, job_.dt_ms)));
  }

  PacedCells<Exec, Real> start(std::vector<double> cycle_lengths_ms, int beats,
                               CellFactors<Exec> const& factors = {}) const {
    return {
        exec_,
        cells_.model.template population<Real>(cells_.options, factors),
        {std::move(cycle_lengths_ms), beats, job_.stimulus_start_ms,
         job_.stimulus_duration_ms.value_or(info_.stimulus_duration_ms),
         job_.stimulus_amplitude_A_per_F.value_or(info_.stimulus_amplitude_A_per_F), job_.dt_ms}};
  }

  void run_until(PacedCells<Exec, Real>& paced, double end_ms) const {
    std::int64_t const steps = steps_to(end_ms);
    while (paced.steps() < steps) {
      reporter_.progress(static_cast<double>(paced.steps()) / static_cast<double>(steps));
      paced.advance(exec_, std::min<std::int64_t>(steps - paced.steps(), 100));
    }
    exec_.fence();
    reporter_.progress(1);
  }

  CellHistory healthy_history(PacedCells<Exec, Real> const& paced, std::int64_t cell) const {
    auto history = paced.history(exec_, cell);
    if (history.diverged_ms >= 0) {
      throw RunError(text("cell ", cell, " (", cells_.model.name(), ") blew up at ",
                          history.diverged_ms,
                          " ms. Use a shorter time step or a weaker stimulus"));
    }
    return history;
  }

  /// Returns the state at the end of the last cycle.
  std::vector<double> pace_one(Path const& trace_file, Path const& plot) {
    auto paced = start({job_.bcl_ms}, beats_);
    TraceWriter<Exec> trace(cells_, job_.record, trace_file);
    bool const traces = !trace_file.empty() || !plot.empty();
    std::int64_t const stride =
        traces ? std::max<std::int64_t>(1, std::llround(job_.sample_ms / job_.dt_ms)) : 1000;
    auto state = paced.state(exec_, 0);
    trace.add(0, state);
    int beat = 0;
    double change = HUGE_VAL;
    for (; beat < beats_ && !(change <= job_.steady.value_or(-1)); ++beat) {
      if (beats_ > 1) reporter_.progress(static_cast<double>(beat) / beats_);
      if (beat > 0) trace.begin_beat();
      for (std::int64_t const end = steps_to((beat + 1) * job_.bcl_ms); paced.steps() < end;) {
        paced.advance(exec_, std::min(end - paced.steps(), stride - paced.steps() % stride));
        healthy_history(paced, 0);
        if (!traces || paced.steps() % stride != 0) continue;
        trace.add(static_cast<double>(paced.steps()) * job_.dt_ms, paced.state(exec_, 0));
      }
      auto const before = std::exchange(state, paced.state(exec_, 0));
      change = 0;
      for (std::size_t i = 0; i < state.size(); ++i) {
        change = std::max(change, std::abs(state[i] - before[i]) / (std::abs(before[i]) + 1e-6));
      }
    }
    if (beats_ > 1) reporter_.progress(1);
    summary_.update({{"beats", beat}, {"change_per_beat", change}});
    if (job_.steady) summary_["steady"] = change <= *job_.steady;
    if (job_.steady && change > *job_.steady) {
      reporter_.warning(text("no steady state after ", beat, " beats: a state still changes by ",
                             change, " of itself in a beat"));
    }
    report_beat(healthy_history(paced, 0), beat);
    trace.finish(plot);
    if (!job_.save_state.empty())
      write_cell_state(job_.save_state, cells_.model.name(), info_, state, summary_);
    return state;
  }

  void report_beat(CellHistory const& history, int beat) {
    reporter_.note(text(cells_.model.name(), ", beat ", beat, ":"));
    for (auto const& [name, value] : figures_of(history)) {
      summary_[name] = value;
      reporter_.note(text("  ", name, " ", std::isnan(value) ? "none" : text(value)));
    }
    for (auto const& [name, raised] : flags_of(history)) {
      summary_[name] = raised;
      if (raised) reporter_.note("  " + name);
    }
  }

  std::vector<double> s2_intervals() const {
    auto const [first, last, step] = *job_.s2_ms;
    for (double const time : *job_.s2_ms) require_positive("each of the S2 times", time);
    double const count = std::floor(in_steps(std::abs(last - first), step)) + 1;
    if (count > 1e5)
      throw InputError(text("there would be ", count, " S2 intervals, and the limit is 100000"));
    std::vector<double> intervals(static_cast<std::size_t>(count));
    for (std::size_t k = 0; k < intervals.size(); ++k)
      intervals[k] = std::min(first, last) + static_cast<double>(k) * step;
    return intervals;
  }

  /// Each interval is a cell of its own, which gets one more S1 and then its S2.
  void restitute(std::vector<double> const& intervals, std::vector<double> const& state) {
    cells_.options.initial_state = state;
    auto paced = start(intervals, 2);
    run_until(paced, job_.stimulus_start_ms + intervals.back() + std::max(job_.bcl_ms, 1000.0));
    Panel curve{"APD90 of S2 (ms)", {}, {}, false};
    std::optional<OutputFile> out;
    if (!job_.output.empty()) out.emplace(job_.output) << "s2_ms,diastolic_interval_ms,apd90_ms\n";
    for (std::size_t k = 0; k < intervals.size(); ++k) {
      auto const beats = healthy_history(paced, static_cast<std::int64_t>(k)).beats;
      // An S2 that comes before the cell has recovered has no diastolic interval.
      double const rest_ms = beats[1].upstroke_ms - (beats[0].upstroke_ms + beats[0].apd90_ms);
      curve.x.push_back(rest_ms);
      curve.y.push_back(std::isnan(rest_ms) ? rest_ms : beats[1].apd90_ms);
      summary_["restitution"].push_back({{"s2_ms", intervals[k]},
                                         {"diastolic_interval_ms", rest_ms},
                                         {"apd90_ms", curve.y.back()}});
      if (out) write_csv_numbers(*out, {intervals[k], rest_ms, curve.y.back()});
      reporter_.note(text(
          "  S2 at ", intervals[k],
          " ms: ", std::isnan(curve.y.back()) ? "no beat" : text("APD90 ", curve.y.back(), " ms")));
    }
    if (out) out->commit();
    if (!job_.plot.empty()) write_plot(job_.plot, {curve}, "diastolic interval (ms)");
  }

  void pace_population() {
    auto const table = read_population(job_.population, info_.current_names);
    std::size_t const count = table.names.size();
    CellFactors<Exec> factors;
    for (auto const& [current, values] : table.factors)
      factors[current] = to_device(exec_, "kordis::cases::factors", values);
    auto paced = start(std::vector(count, job_.bcl_ms), beats_, factors);
    Stopwatch const clock;
    run_until(paced, beats_ * job_.bcl_ms);
    summary_.update(
        {{"beats", beats_},
         {"cells", count},
         {"cell_steps_per_second",
          static_cast<double>(count) * static_cast<double>(paced.steps()) / clock.seconds()}});

    auto const flagged = write_population(job_.output, job_.plot, table, paced.histories(exec_));
    summary_["flagged"] = flagged;
    reporter_.note(text(count, " cells; wrote ", job_.output.string()));
    for (auto const& [name, cells] : flagged) reporter_.note(text("  ", name, ": ", cells));
  }

  Exec exec_;
  cases::CellJob const& job_;
  ChosenCells<Exec> cells_;
  ModelInfo info_;
  cases::Reporter const& reporter_;
  int beats_;
  cases::Summary summary_;
};

inline void check_cell_job(cases::CellJob const& job) {
  require_positive("the time step", job.dt_ms);
  require_positive("the cycle length", job.bcl_ms);
  require_positive("the sampling interval", job.sample_ms);
  if (job.steady) require_positive("the steady state's tolerance", *job.steady);
  if (job.stimulus_start_ms >= job.bcl_ms)
    throw InputError("the stimulus must start within the first cycle");
  if (!job.population.empty()) {
    if (job.output.empty())
      throw InputError("a population needs an output file; give -o RESULTS.csv");
    if (job.steady || job.s2_ms || !job.save_state.empty() || !job.record.empty()) {
      throw InputError(
          "--steady, --s2, --save-state and --record are for one cell, not a population");
    }
  }
  for (auto const& file : {job.output, job.plot, job.save_state}) {
    if (!file.empty()) require_writable(file, job.population);
  }
  for (auto const& file : {job.output, job.plot}) {
    if (!file.empty()) require_writable(file, job.cells.initial_state);
  }
}

}  // namespace detail

namespace cases {

template <class Exec>
Summary run_cell(Exec const& exec, CellJob const& job, ModelCatalog<Exec> const& models,
                 Reporter const& reporter) {
  detail::check_cell_job(job);
  auto const cells = detail::choose_cells(models, job.cells);
  if (job.single_precision) return detail::CellRun<Exec, float>(exec, job, cells, reporter).run();
  return detail::CellRun<Exec, double>(exec, job, cells, reporter).run();
}

template <class Exec>
Summary describe_model(CellChoice const& choice, ModelCatalog<Exec> const& models,
                       Reporter const& reporter) {
  auto const info = detail::choose_cells(models, choice).model.info();
  Summary summary{{"states", info.state_names}, {"currents", info.current_names}};
  std::vector<std::string> parameters;
  for (auto const& [name, value] : info.parameters) {
    summary["parameters"][name] = value;
    parameters.push_back(detail::text(name, "=", value));
  }
  reporter.note("states: " + detail::join(info.state_names));
  reporter.note("currents: " + detail::join(info.current_names));
  reporter.note("parameters: " + detail::join(parameters));
  return summary;
}

}  // namespace cases
}  // namespace kordis
