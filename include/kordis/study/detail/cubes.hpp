#pragma once

#include <cstdint>

#include "kordis/core/vec3.hpp"

namespace kordis::detail {

/// One of the cubes that tile space from the origin.
struct LatticeCube {
  std::int64_t index[3];

  static KORDIS_INLINE LatticeCube around(Vec3<double> const& position, double side) {
    LatticeCube cube{};
    for (int d = 0; d < 3; ++d) {
      double const whole = math::floor(position[d] / side);
      cube.index[d] = math::fabs(whole) < 9e18 ? static_cast<std::int64_t>(whole) : 0;
    }
    return cube;
  }

  KORDIS_INLINE bool operator<(LatticeCube const& other) const {
    for (int d = 0; d < 3; ++d) {
      if (index[d] != other.index[d]) return index[d] < other.index[d];
    }
    return false;
  }
  KORDIS_INLINE bool operator==(LatticeCube const& other) const {
    return !(*this < other) && !(other < *this);
  }
};

}  // namespace kordis::detail
