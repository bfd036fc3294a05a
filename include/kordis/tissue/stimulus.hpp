#pragma once

#include <optional>
#include <vector>

#include "kordis/core/vec3.hpp"

namespace kordis {

/// A rectangular pulse of current. A positive one depolarises. Where it starts or ends inside a
/// step, that step gets its share, so the charge does not depend on the step.
struct Pulse {
  double start_ms = 0;            ///< from the start of the run
  double duration_ms = 2;         ///< of each pulse
  double amplitude_A_per_F = 50;  ///< in each cell that it covers
  /// If set, the pulse holds the cells at this voltage in each step that it touches, and has no
  /// current.
  std::optional<double> voltage_mV = {};
  /// Makes a train: the time from the start of each pulse to that of the next.
  std::vector<double> intervals_ms = {};
};

namespace detail {
/// Points meant to lie on a region's border count as inside, whatever their rounding.
inline constexpr double border_mm = 1e-6;
}  // namespace detail

/// A box whose sides lie along the axes.
struct Box {
  Vec3<double> low;   ///< the lowest corner, in mm
  Vec3<double> high;  ///< the highest corner, in mm

  /// Whether `p` is inside it or on its border.
  KORDIS_INLINE bool operator()(Vec3<double> const& p) const {
    bool inside = true;
    for (int d = 0; d < 3; ++d) {
      inside = inside && p[d] >= low[d] - detail::border_mm && p[d] <= high[d] + detail::border_mm;
    }
    return inside;
  }
};

/// A ball.
struct Sphere {
  Vec3<double> centre;  ///< mm
  double radius = 0;    ///< mm

  /// Whether `p` is inside it or on its border.
  KORDIS_INLINE bool operator()(Vec3<double> const& p) const {
    return norm(p - centre) <= radius + detail::border_mm;
  }
};

}  // namespace kordis
