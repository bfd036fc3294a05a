#pragma once

#include <cmath>
#include <iomanip>
#include <string>
#include <vector>

#include "kordis/cases/report.hpp"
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

}  // namespace kordis::detail
