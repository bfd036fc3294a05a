#pragma once

// A cell needs short steps for a few milliseconds of each beat. At other times one long step takes
// the place of several, unless it would change a state too much.

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "kordis/core/detail/compat.hpp"
#include "kordis/core/detail/require.hpp"
#include "kordis/core/detail/steps.hpp"

namespace kordis::detail {

/// A rise may be the foot of an upstroke, so it counts as fast sooner than a fall does.
inline constexpr double fast_rise_mV_per_ms = 1;
inline constexpr double fast_fall_mV_per_ms = 3;

inline constexpr int most_steps_in_long_step = 40;
inline constexpr double usual_long_step_ms = 0.2;
inline constexpr double longest_long_step_ms = 1;

/// How many steps of `dt_ms` make a long step of at most `long_step_ms`.
inline int steps_in_long_step(double long_step_ms, double dt_ms) {
  require_positive("the time step", dt_ms);
  if (!(long_step_ms > 0 && long_step_ms <= longest_long_step_ms))
    throw InputError("the long step must be above 0 and at most 1 ms");
  return static_cast<int>(
      std::clamp<double>(std::floor(in_steps(long_step_ms, dt_ms)), 1, most_steps_in_long_step));
}

/// Positive where a change is too much for a long step of `dt`. State 0 is the voltage.
template <class T>
KORDIS_INLINE T excess_change(int state, T const& value, T const& change, T const& dt) {
  constexpr double most_share = 0.02;
  constexpr double negligible = 1e-7;
  if (state > 0) return abs(change) - (most_share * abs(value) + negligible);
  return max(change - fast_rise_mV_per_ms * dt, -change - fast_fall_mV_per_ms * dt);
}

/// The blocks of a tissue's cells that must take short steps. A new stamp clears all marks.
struct HotBlocks {
  static constexpr int size = 32;

  std::int32_t const* marks = nullptr;
  std::int32_t stamp = 0;

  KORDIS_INLINE bool has_cell(std::int64_t cell) const { return marks[cell / size] == stamp; }
};

}  // namespace kordis::detail
