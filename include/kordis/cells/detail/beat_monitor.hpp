#pragma once

#include <cstdint>

#include "kordis/core/detail/compat.hpp"

namespace kordis::detail {

/// Follows one action potential, sample by sample. A time that has not come is -1.
struct BeatMonitor {
  double onset_ms = -1;
  double rest_mV = 0;
  double peak_mV = 0;
  double peak_calcium = 0;
  double steepest = 0;
  double upstroke_ms = 0;
  double half_ms = -1;
  double recovered_ms = -1;
  double trough_mV = 0;
  bool past_dome = false;
  bool early_afterdepolarisation = false;
  bool delayed_afterdepolarisation = false;

  /// Later than this after the upstroke, a rise is not the dome that follows a notch.
  static constexpr double dome_ms = 100;
  static constexpr double early_rise_mV = 2;
  static constexpr double delayed_rise_mV = 5;
  static constexpr double least_amplitude_mV = 40;

  KORDIS_INLINE void begin(double time_ms, double voltage) {
    *this = {};
    onset_ms = upstroke_ms = time_ms;
    rest_mV = peak_mV = trough_mV = voltage;
  }

  /// The voltage went from `before` to `now` in the step that ends at `time_ms`, and is as long as
  /// `steps` of those by which `steepest` is measured.
  KORDIS_INLINE void observe(double before, double now, double time_ms, double dt_ms,
                             int steps = 1) {
    bool const is_early = time_ms - onset_ms < dome_ms;
    if (is_early && now - before > steepest * steps) {
      steepest = (now - before) / steps;
      upstroke_ms = time_ms - dt_ms / 2;
    }
    if (now > peak_mV && (is_early || recovered_ms < 0)) {
      peak_mV = now;
      half_ms = recovered_ms = -1;
    }
    if (now < before && recovered_ms < 0) {
      auto const crossing = [&](double share) {
        double const level = peak_mV - share * (peak_mV - rest_mV);
        return now < level ? time_ms - dt_ms * (level - now) / (before - now) : -1;
      };
      if (half_ms < 0) half_ms = crossing(0.5);
      recovered_ms = crossing(0.9);
    }
    // The trough follows the voltage until that first falls after the dome.
    past_dome = past_dome || (!is_early && now < before);
    if (!past_dome || now < trough_mV) trough_mV = now;
    if (recovered_ms < 0) {
      early_afterdepolarisation = early_afterdepolarisation || now - trough_mV > early_rise_mV;
    } else {
      delayed_afterdepolarisation =
          delayed_afterdepolarisation || now - trough_mV > delayed_rise_mV;
    }
  }
};

/// Follows the fall of one calcium transient, sample by sample. A time that has not come is -1.
struct CalciumMonitor {
  double rest = 0;
  double half_ms = -1;
  double recovered_ms = -1;

  /// Calcium went from `before` to `now` between two times, and `peak` is its highest so far.
  KORDIS_INLINE void observe(double before, double now, double peak, double before_ms,
                             double now_ms) {
    if (rest == 0) rest = now;
    if (now >= peak) half_ms = recovered_ms = -1;
    if (now >= before || recovered_ms >= 0) return;
    auto const crossing = [&](double share) {
      double const level = peak - share * (peak - rest);
      return now < level ? now_ms - (now_ms - before_ms) * (level - now) / (before - now) : -1;
    };
    if (half_ms < 0) half_ms = crossing(0.5);
    recovered_ms = crossing(0.9);
  }
};

}  // namespace kordis::detail
