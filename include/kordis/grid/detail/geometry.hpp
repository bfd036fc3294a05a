#pragma once

#include <array>
#include <cmath>

#include "kordis/core/detail/require.hpp"
#include "kordis/grid/voxel_grid.hpp"

namespace kordis {
namespace detail {

using Vec3d = Vec3<double>;

/// The grid's steps, checked. In 2D the third is the unit normal of the first two.
inline std::array<Vec3d, 3> checked_steps(VoxelGrid const& grid, int dimensions) {
  std::array steps{vec(grid.steps[0]), vec(grid.steps[1]), vec(grid.steps[2])};
  for (int d = 0; d < dimensions; ++d) {
    require_positive(text("the spacing along axis ", d), norm(steps[d]));
  }
  if (dimensions == 2) steps[2] = normalized(cross(steps[0], steps[1]));
  double const squareness =
      dot(cross(normalized(steps[0]), normalized(steps[1])), normalized(steps[2]));
  if (!(std::abs(squareness) > 1e-6)) throw InputError("the grid's axes are not independent");
  if (!std::isfinite(norm(vec(grid.origin)))) throw InputError("the grid's origin is not finite");
  return steps;
}

inline Vec3d voxel_centre(VoxelGrid const& grid, double i, double j, double k) {
  return vec(grid.origin) + i * vec(grid.steps[0]) + j * vec(grid.steps[1]) +
         k * vec(grid.steps[2]);
}

}  // namespace detail
}  // namespace kordis
