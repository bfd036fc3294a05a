#pragma once

#include <cstdint>

#include "kordis/core/vec3.hpp"

namespace kordis::detail {

/// The fiber of one point or tet.
struct PlacedFiber {
  std::int64_t row;
  Vec3<double> place;
  Vec3<double> fiber;
};

}  // namespace kordis::detail
