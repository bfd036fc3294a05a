#pragma once

#include <string>
#include <utility>
#include <vector>

#include "kordis/cases/cell/detail/outputs.hpp"
#include "kordis/cells/beat_faults.hpp"

namespace kordis::detail {

KORDIS_ONCE Figures figures_of(CellHistory const& history) {
  Biomarkers const beat =
      history.beats.empty() || history.diverged_ms >= 0 ? Biomarkers{} : history.beats.back();
  return {
      {"rest_mV", beat.rest_mV},         {"peak_mV", beat.peak_mV},
      {"apd50_ms", beat.apd50_ms},       {"apd90_ms", beat.apd90_ms},
      {"peak_cai_mM", beat.peak_cai_mM}, {"max_upstroke_mV_per_ms", beat.max_upstroke_mV_per_ms}};
}

KORDIS_ONCE Flags flags_of(CellHistory const& history) {
  BeatFaults const faults = beat_faults(history);
  return {{"early_afterdepolarisation", faults.early_afterdepolarisation},
          {"delayed_afterdepolarisation", faults.delayed_afterdepolarisation},
          {"alternans", faults.alternans},
          {"repolarisation_failure", faults.repolarisation_failure},
          {"no_capture", faults.no_capture},
          {"diverged", faults.diverged}};
}

}  // namespace kordis::detail
