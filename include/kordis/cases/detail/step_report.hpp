#pragma once

#include <cmath>
#include <iomanip>
#include <string>
#include <vector>

#include "kordis/cases/report.hpp"
#include "kordis/cells/pacing.hpp"
#include "kordis/cells/step_check.hpp"

namespace kordis::detail {

/// The warning for a step that is not good. `setting` is how the user gives the step.
inline std::string step_warning(std::string const& cell, double dt_ms, StepCheck const& found,
                                char const* setting) {
  if (std::isnan(found.usable_step_ms)) {
    return text("a single cell of ", cell, " ",
                std::isnan(found.at_step.peak_mV) ? "blows up" : "has another beat",
                " at each time step down to ", round_steps_ms.back(), " ms, so the step of ", dt_ms,
                " ms cannot be trusted. Check its factors, parameters, pulse and initial state");
  }
  std::vector<std::string> faults;
  auto const add = [&](bool is_wrong, char const* name, double value, double exact,
                       char const* unit) {
    auto const shown = [&](double x) {
      return std::isnan(x) ? "none" : text(std::setprecision(3), x, " ", unit);
    };
    if (is_wrong) faults.push_back(text(name, " is ", shown(value), " and not ", shown(exact)));
  };
  auto const& beat = found.at_step;
  TrialErrors const errors(beat, found.exact, {});
  add(errors.peak, "its peak", beat.peak_mV, found.exact.peak_mV, "mV");
  add(errors.duration, "APD90", beat.apd90_ms, found.exact.apd90_ms, "ms");
  add(errors.calcium, "peak calcium", beat.peak_cai_mM, found.exact.peak_cai_mM, "mM");
  return text("the time step of ", dt_ms, " ms spoils a single cell of ", cell, ": ",
              std::isnan(beat.peak_mV) ? "it blows up" : join(faults, "; "), ". ", setting,
              found.usable_step_ms, " will do");
}

inline cases::Summary step_summary(StepCheck const& found) {
  return {{"good", found.is_good}, {"usable_step_ms", found.usable_step_ms}};
}

/// How long steps change one beat of a cell, or nothing if they hardly do. Not collective.
template <class Exec>
std::string long_step_warning(Exec const& exec, NamedModel<Exec> const& model,
                              CellOptions const& options, double dt_ms, double long_step_ms) {
  constexpr double beat_ms = 1000;
  auto const info = model.info();
  auto const beat = [&](double longest_ms) {
    PacingProtocol protocol;
    protocol.cycle_lengths_ms = {beat_ms};
    protocol.duration_ms = info.stimulus_duration_ms;
    protocol.amplitude_A_per_F = info.stimulus_amplitude_A_per_F;
    protocol.dt_ms = dt_ms;
    protocol.long_step_ms = longest_ms;
    PacedCells<Exec, double> cell(exec, model.population(options), protocol);
    cell.advance(exec, std::llround(beat_ms / dt_ms));
    auto const beats = cell.history(exec, 0).beats;
    return beats.empty() ? Biomarkers{} : beats.front();
  };
  auto const fixed = beat(0);
  auto const adaptive = beat(long_step_ms);
  auto const differs = [](double right, double found, double share) {
    return !std::isnan(right) && !(std::abs(found / right - 1) <= share);
  };
  auto const start = text("long steps of ", long_step_ms, " ms change ", model.name(), "'s ");
  if (differs(fixed.apd90_ms, adaptive.apd90_ms, 0.01))
    return text(start, "APD90 from ", fixed.apd90_ms, " to ", adaptive.apd90_ms, " ms");
  if (differs(fixed.peak_cai_mM, adaptive.peak_cai_mM, 0.03))
    return text(start, "peak calcium from ", fixed.peak_cai_mM, " to ", adaptive.peak_cai_mM,
                " mM");
  return {};
}

}  // namespace kordis::detail
