#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kordis/cases/report.hpp"
#include "kordis/study/verdict.hpp"

namespace kordis::detail {

inline cases::Summary capture_summary(std::optional<bool> captured) {
  if (!captured) return nullptr;
  return *captured;
}

inline cases::Summary save_pulses(std::vector<JudgedPulse> const& pulses) {
  auto saved = cases::Summary::array();
  for (auto const& pulse : pulses)
    saved.push_back({{"start_ms", pulse.start_ms}, {"captured", capture_summary(pulse.captured)}});
  return saved;
}

inline std::vector<JudgedPulse> load_pulses(cases::Summary const& saved) {
  std::vector<JudgedPulse> pulses;
  for (auto const& one : saved) {
    pulses.push_back({one.at("start_ms").get<double>()});
    if (one.at("captured").is_boolean()) pulses.back().captured = one["captured"].get<bool>();
  }
  return pulses;
}

inline cases::Summary verdict_summary(Verdict const& verdict, bool is_quiet) {
  return {{"paced_beats", verdict.paced_beats},
          {"outlasts_pacing", verdict.outlasts_pacing},
          {"sustained", verdict.sustained},
          {"extra_beats", verdict.extra_beats},
          {"cycle_length_ms", verdict.cycle_length_ms},
          {"last_upstroke_ms", verdict.last_upstroke_ms},
          {"quiet_at_end", is_quiet}};
}

inline std::string verdict_in_words(Verdict const& verdict, bool is_quiet) {
  if (!verdict.outlasts_pacing) {
    return is_quiet ? "no activity outlasts the pacing"
                    : "no activity has outlasted the pacing so far; the tissue is not yet quiet";
  }
  double const cycle_ms = verdict.cycle_length_ms;
  return text("activity outlasts the pacing by ", verdict.extra_beats, " beat(s)",
              cycle_ms > 0 ? text(" at a cycle length of ", cycle_ms, " ms") : "",
              verdict.sustained ? ", and goes on" : ", and has ended");
}

}  // namespace kordis::detail
