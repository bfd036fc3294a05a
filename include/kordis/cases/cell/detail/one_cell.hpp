#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "kordis/cases/cell/detail/outputs.hpp"
#include "kordis/cases/cell/detail/setting.hpp"
#include "kordis/cases/detail/long_work.hpp"

namespace kordis::detail {

/// Paces one cell, and then perhaps measures its restitution.
template <class Exec, class Real>
class OneCell {
 public:
  explicit OneCell(CellSetting<Exec>& setting)
      : setting_(setting),
        exec_(setting.exec),
        job_(setting.job),
        cells_(setting.cells),
        info_(setting.info),
        reporter_(setting.reporter),
        summary_(setting.summary),
        beats_(most_beats(job_)),
        amplitude_(job_.stimulus_amplitude_A_per_F.value_or(info_.stimulus_amplitude_A_per_F)) {}

  void run() {
    add_drug();
    if (job_.s2_ms) {
      auto const intervals = s2_intervals(*job_.s2_ms);
      if (pace({}, {})) restitute(intervals);
    } else {
      pace(job_.output, job_.plot);
    }
  }

 private:
  using State = std::vector<double>;

  std::int64_t steps_to(double time_ms) const {
    return static_cast<std::int64_t>(std::ceil(in_steps(time_ms, job_.dt_ms)));
  }

  void add_drug() {
    if (!setting_.drugs) return;
    double const dose = job_.dose.value_or(0);
    std::vector<std::string> lacking;
    auto const shares =
        fit_to_model(setting_.drugs->factors(job_.drug, dose), info_.current_names, lacking);
    setting_.warn_of_lacking(lacking);
    for (auto const& [name, share] : shares)
      scale_by_name(name, share, cells_.model.name(), info_.current_names,
                    cells_.options.current_factors);
    summary_["drug"] = {{"name", job_.drug}, {"dose", dose}, {"factors", shares}};
  }

  PacedCells<Exec, Real> start(std::vector<double> cycle_lengths_ms, int beats) const {
    return {
        exec_,
        cells_.model.template population<Real>(cells_.options),
        {std::move(cycle_lengths_ms), beats, job_.stimulus_start_ms,
         job_.stimulus_duration_ms.value_or(info_.stimulus_duration_ms), amplitude_, job_.dt_ms}};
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

  /// Leaves the state at the end of the last cycle as the initial one. False if it was stopped.
  bool pace(Path const& trace_file, Path const& plot) {
    auto paced = start({job_.bcl_ms}, beats_);
    double const sample_ms = std::clamp(job_.sample_ms, job_.dt_ms, 2 * job_.bcl_ms * beats_);
    TraceWriter<Exec> trace(cells_, job_.record, trace_file, plot, job_.bcl_ms / sample_ms,
                            job_.steady ? 1 : beats_);
    setting_.try_step(cells_, cells_.model.name());
    bool const traces = !trace_file.empty() || !plot.empty();
    std::int64_t const stride = traces ? std::llround(sample_ms / job_.dt_ms) : 0;
    LongWork work({}, reporter_, "pacing the cell");
    State state = paced.state(exec_, 0);
    State before;
    trace.add(0, state);
    int beat = 0;
    double change = HUGE_VAL;
    double qnet = Biomarkers::none;
    try {
      for (; beat < beats_ && !(change <= job_.steady.value_or(-1)); ++beat) {
        if (beat > 0) trace.begin_beat();
        take_beat(paced, beat, stride, trace, work);
        before = std::exchange(state, paced.state(exec_, 0));
        change = 0;
        for (std::size_t i = 0; i < state.size(); ++i)
          change = std::max(change, relative_change(before[i], state[i]));
      }
      work.reached(1);
      qnet = qnet_from(before);
    } catch (Stopped const&) {
      if (job_.save_state.empty() || beat == 0) throw;
      summary_.update({{"beats", beat}, {"change_per_beat", change}, {"finished", false}});
      write_cell_state(job_.save_state, cells_.model.name(), info_, state, summary_);
      reporter_.warning(text("stopped after ", beat, " whole beats; go on with --initial-state ",
                             job_.save_state.string()));
      return false;
    }
    summary_.update({{"beats", beat}, {"change_per_beat", change}});
    if (job_.steady) summary_["steady"] = change <= *job_.steady;
    if (job_.steady && change > *job_.steady) {
      reporter_.warning(text("no steady state after ", beat, " beats: a state still changes by ",
                             change, " of itself in a beat"));
    }
    report_beat(healthy_history(paced, 0), beat, qnet);
    trace.finish();
    if (!job_.save_state.empty())
      write_cell_state(job_.save_state, cells_.model.name(), info_, state, summary_);
    cells_.options.initial_state = state;
    return true;
  }

  /// `stride` is the steps between the trace's rows, or 0.
  void take_beat(PacedCells<Exec, Real>& paced, int beat, std::int64_t stride,
                 TraceWriter<Exec>& trace, LongWork& work) const {
    constexpr std::int64_t launch = 5000;
    auto const last = static_cast<double>(steps_to(beats_ * job_.bcl_ms));
    for (std::int64_t const end = steps_to((beat + 1) * job_.bcl_ms); paced.steps() < end;) {
      work.reached(static_cast<double>(paced.steps()) / last);
      std::int64_t const to_row = stride > 0 ? stride - paced.steps() % stride : launch;
      paced.advance(exec_, std::min({end - paced.steps(), to_row, launch}));
      healthy_history(paced, 0);
      if (stride > 0 && paced.steps() % stride == 0)
        trace.add(static_cast<double>(paced.steps()) * job_.dt_ms, paced.state(exec_, 0));
    }
  }

  /// Which beat is the last is known only after it, so it is taken again.
  double qnet_from(State const& start_of_beat) const {
    if (setting_.qnet.empty() || amplitude_ == 0 || cells_.model.derivatives({}).empty())
      return Biomarkers::none;
    LongWork work({}, reporter_, "measuring qNet");
    auto pacing = setting_.pacing();
    pacing.cells.initial_state = start_of_beat;
    pacing.beats = 1;
    pacing.progress = [&](double done) { work.reached(done); };
    return pace_population<Real>(exec_, cells_.model, {1}, pacing).front().charge_uC_per_uF;
  }

  void report_beat(CellHistory const& history, int beat, double qnet) {
    auto figures = figures_of(history);
    for (auto const& entry : more_figures_of(history, qnet)) figures.push_back(entry);
    if (auto const& last = history.beats;
        amplitude_ == 0 && last.size() > 1 && last.back().captured)
      figures.emplace_back("own_cycle_ms", last.back().upstroke_ms - last.rbegin()[1].upstroke_ms);
    reporter_.note(text(cells_.model.name(), ", beat ", beat, ":"));
    for (auto const& [name, value] : figures) {
      summary_[name] = value;
      reporter_.note(text("  ", name, " ", std::isnan(value) ? "none" : text(value)));
    }
    for (auto const& [name, raised] : flags_of(history)) {
      summary_[name] = raised;
      if (raised) reporter_.note("  " + name);
    }
  }

  std::vector<double> s2_intervals(std::array<double, 3> const& times) const {
    auto const [first, last, step] = times;
    for (double const time : times) require_positive("each of the S2 times", time);
    if (amplitude_ == 0) throw InputError("--s2 needs a pulse; give --stim-amplitude");
    require_few_steps(std::max(first, last) + 1000, job_.dt_ms);
    double const count = std::floor(in_steps(std::abs(last - first), step)) + 1;
    if (count > 1e5)
      throw InputError(text("there would be ", count, " S2 intervals, and the limit is 100000"));
    require_memory(exec_, "the restitution curve",
                   count * (info_.bytes_per_cell + sizeof(PacedCell)), "Take fewer intervals");
    std::vector<double> intervals(static_cast<std::size_t>(count));
    for (std::size_t k = 0; k < intervals.size(); ++k)
      intervals[k] = std::min(first, last) + static_cast<double>(k) * step;
    return intervals;
  }

  /// Each interval is a cell of its own, which gets one more S1 and then its S2.
  void restitute(std::vector<double> const& intervals) {
    auto paced = start(intervals, 2);
    std::int64_t const steps =
        steps_to(job_.stimulus_start_ms + intervals.back() + std::max(job_.bcl_ms, 1000.0));
    LongWork work({}, reporter_, "measuring restitution");
    while (paced.steps() < steps) {
      work.reached(static_cast<double>(paced.steps()) / static_cast<double>(steps));
      paced.advance(exec_, std::min<std::int64_t>(steps - paced.steps(), 100));
      exec_.fence();
    }
    work.reached(1);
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

  CellSetting<Exec>& setting_;
  Exec exec_;
  cases::CellJob const& job_;
  ChosenCells<Exec>& cells_;
  ModelInfo const& info_;
  cases::Reporter const& reporter_;
  cases::Summary& summary_;
  int beats_;
  double amplitude_;  ///< of the pulse, in A/F
};

}  // namespace kordis::detail
