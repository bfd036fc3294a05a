#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

#include "kordis/cells/step_check.hpp"

namespace kordis {
namespace detail {

inline constexpr std::array round_steps_ms{1.0,  0.5,   0.2,   0.1,   0.05,  0.02,
                                           0.01, 0.005, 0.002, 0.001, 0.0005};
inline constexpr std::size_t first_trial_step = 5;

template <class Exec>
TrialBeat trial_beat(Exec const& exec, NamedModel<Exec> const& model, CellOptions const& cells,
                     PacingProtocol protocol, double dt_ms) {
  constexpr double between_looks_ms = 20;
  bool const is_paced = protocol.amplitude_A_per_F != 0;
  // By then a pulse has captured the cell if it ever will, and calcium has peaked.
  double const least_ms = protocol.start_ms + protocol.duration_ms + BeatMonitor::dome_ms;
  double const most_ms = is_paced ? 1000 : 3000;
  protocol.dt_ms = dt_ms;
  protocol.cycle_lengths_ms = {most_ms + protocol.duration_ms + 2 * dt_ms};
  PacedCells<Exec, double> cell(exec, model.population(cells), protocol);
  for (;;) {
    cell.advance(exec, std::max<std::int64_t>(1, std::llround(between_looks_ms / dt_ms)));
    double const now_ms = static_cast<double>(cell.steps()) * dt_ms;
    auto const history = cell.history(exec, 0);
    if (history.diverged_ms >= 0) return {};
    Biomarkers const beat = history.beats.empty() ? Biomarkers{} : history.beats.front();
    bool const is_open = beat.captured && std::isnan(beat.apd90_ms);
    bool const is_over = now_ms >= least_ms && !is_open && (is_paced || beat.captured);
    if (!is_over && now_ms < most_ms) continue;
    return {beat.peak_mV, is_open ? now_ms - beat.upstroke_ms : beat.apd90_ms, beat.peak_cai_mM};
  }
}

/// To a step of 0, for an error of first order. `ratio` is the longer step over the shorter.
inline TrialBeat extrapolated(TrialBeat const& longer, TrialBeat const& shorter, double ratio) {
  auto const limit = [&](double a, double b) { return b + (b - a) / (ratio - 1); };
  return {limit(longer.peak_mV, shorter.peak_mV), limit(longer.apd90_ms, shorter.apd90_ms),
          limit(longer.peak_cai_mM, shorter.peak_cai_mM)};
}

/// Which of a beat's figures are out of bounds. One that neither beat has is not.
struct TrialErrors {
  bool peak;
  bool duration;
  bool calcium;

  TrialErrors(TrialBeat const& beat, TrialBeat const& exact, StepCheckOptions const& bounds)
      : peak(!(std::abs(beat.peak_mV - exact.peak_mV) <= bounds.peak_mV)),
        duration(differ(beat.apd90_ms, exact.apd90_ms, bounds.apd90_share)),
        calcium(differ(beat.peak_cai_mM, exact.peak_cai_mM, bounds.calcium_share)) {}

  bool none() const { return !peak && !duration && !calcium; }

 private:
  static bool differ(double value, double exact, double share) {
    return !(std::isnan(value) && std::isnan(exact)) && !(std::abs(value - exact) <= share * exact);
  }
};

}  // namespace detail

template <class Exec>
StepCheck check_step(Exec const& exec, NamedModel<Exec> const& model, CellOptions const& cells,
                     double dt_ms, StepCheckOptions const& options) {
  using namespace detail;
  require_positive("the time step", dt_ms);
  auto const info = model.info();
  PacingProtocol protocol;
  protocol.duration_ms = options.duration_ms.value_or(info.stimulus_duration_ms);
  protocol.amplitude_A_per_F = options.amplitude_A_per_F.value_or(info.stimulus_amplitude_A_per_F);
  auto const trial = [&](double step) { return trial_beat(exec, model, cells, protocol, step); };
  auto const& steps = round_steps_ms;

  StepCheck found;
  std::size_t good = first_trial_step;
  for (found.at_step = trial(steps[good]); good + 1 < steps.size(); ++good) {
    TrialBeat const shorter = trial(steps[good + 1]);
    TrialBeat const exact = extrapolated(found.at_step, shorter, steps[good] / steps[good + 1]);
    if (std::isnan(exact.apd90_ms) == std::isnan(shorter.apd90_ms) &&
        TrialErrors(found.at_step, exact, options).none()) {
      found.exact = exact;
      break;
    }
    found.at_step = shorter;
  }
  if (dt_ms > steps[good]) found.at_step = trial(dt_ms);
  if (std::isnan(found.exact.peak_mV)) return found;
  found.is_good = TrialErrors(found.at_step, found.exact, options).none();
  // If the good step is shorter than the first one tried, the one before it has failed already.
  while (!found.is_good && good > 0 && good <= first_trial_step && steps[good - 1] < dt_ms &&
         TrialErrors(trial(steps[good - 1]), found.exact, options).none())
    --good;
  found.usable_step_ms = found.is_good ? dt_ms : steps[good];
  return found;
}

}  // namespace kordis
