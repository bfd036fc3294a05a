#pragma once

#include <algorithm>
#include <cmath>

#include "kordis/cells/pacing.hpp"

namespace kordis {

/// What has gone wrong in a paced cell's last two beats. A cell that has diverged has no other.
struct BeatFaults {
  bool early_afterdepolarisation = false;    ///< as in `Biomarkers`
  bool delayed_afterdepolarisation = false;  ///< as in `Biomarkers`
  bool alternans =
      false;  ///< over three beats, APD90 changes by over 5 ms one way and then the other
  bool repolarisation_failure = false;  ///< a beat has no APD90, or starts above -50 mV
  bool no_capture = false;              ///< a pulse raised the voltage by less than 40 mV
  bool diverged = false;                ///< the voltage blew up
};

/// Judges a history from `PacedCells`, on the host.
inline BeatFaults beat_faults(CellHistory const& history) {
  constexpr double alternans_ms = 5;
  constexpr double depolarised_mV = -50;
  BeatFaults faults;
  faults.diverged = history.diverged_ms >= 0;
  if (faults.diverged) return faults;
  auto const& beats = history.beats;
  for (std::size_t k = beats.size() - std::min<std::size_t>(2, beats.size()); k < beats.size();
       ++k) {
    Biomarkers const& beat = beats[k];
    faults.early_afterdepolarisation |= beat.early_afterdepolarisation;
    faults.delayed_afterdepolarisation |= beat.delayed_afterdepolarisation;
    faults.repolarisation_failure |=
        beat.rest_mV > depolarised_mV || (beat.captured && std::isnan(beat.apd90_ms));
    faults.no_capture |= !beat.captured;
  }
  if (beats.size() == 3) {
    double const first = beats[1].apd90_ms - beats[0].apd90_ms;
    double const second = beats[2].apd90_ms - beats[1].apd90_ms;
    faults.alternans =
        first * second < 0 && std::min(std::abs(first), std::abs(second)) > alternans_ms;
  }
  return faults;
}

}  // namespace kordis
