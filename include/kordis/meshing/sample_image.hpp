#pragma once

#include <cstdint>
#include <limits>

#include "kordis/core/detail/views.hpp"
#include "kordis/grid/detail/geometry.hpp"
#include "kordis/grid/voxel_grid.hpp"

namespace kordis {

/// How a value is found between voxels' centres.
enum class ImageInterpolation {
  linear,  ///< for intensities
  nearest  ///< for labels
};

/// The values of an image at some positions. In the outer half of an outermost voxel they are those
/// at its centre, and outside the image they are NaN.
///
/// \param exec    where to run
/// \param grid    where the voxels lie
/// \param samples (nx, ny, nz), in any layout and type of number
/// \param points  (n, 3), in mm
/// \param values  (n), of float or double, written
/// \param how     between the voxels
/// \throws InputError if the extents disagree, or the grid has no volume
///
/// Not collective. Allocates nothing, and may return before the kernel ends.
template <class Exec, class Samples, class Points, class Values>
void sample_image(Exec const& exec, VoxelGrid const& grid, Samples const& samples,
                  Points const& points, Values const& values,
                  ImageInterpolation how = ImageInterpolation::linear) {
  static_assert(detail::usable_views<Exec, 3, Samples> && detail::usable_views<Exec, 2, Points> &&
                detail::usable_views<Exec, 1, Values>);
  detail::require_shape("points", points, detail::length(values), 3);
  auto const steps = detail::checked_steps(grid, 3);
  Kokkos::Array<Vec3<double>, 3> duals;
  for (int d = 0; d < 3; ++d) {
    auto const normal = cross(steps[(d + 1) % 3], steps[(d + 2) % 3]);
    duals[d] = (1 / dot(normal, steps[d])) * normal;
  }
  auto const origin = detail::vec(grid.origin);
  using Real = detail::ValueOf<Values>;
  Real const outside = std::numeric_limits<Real>::quiet_NaN();
  Kokkos::parallel_for(
      "kordis::meshing::sample_image", detail::range(exec, detail::length(values)),
      KOKKOS_LAMBDA(std::int64_t v) {
        values(v) = outside;
        int low[3];
        double share[3];
        for (int d = 0; d < 3; ++d) {
          double const last = samples.extent_int(d) - 1;
          double x = dot(duals[d], detail::load_row<double>(points, v) - origin);
          if (!(x >= -0.5 && x < last + 0.5)) return;
          x = how == ImageInterpolation::nearest ? detail::math::floor(x + 0.5)
                                                 : (x < 0 ? 0 : (x > last ? last : x));
          low[d] = static_cast<int>(x);
          share[d] = x - low[d];
        }
        double sum = 0;
        for (int corner = 0; corner < 8; ++corner) {
          int const up[] = {corner & 1, corner >> 1 & 1, corner >> 2};
          double weight = 1;
          for (int d = 0; d < 3; ++d) weight *= up[d] == 1 ? share[d] : 1 - share[d];
          if (weight > 0)
            sum += weight *
                   static_cast<double>(samples(low[0] + up[0], low[1] + up[1], low[2] + up[2]));
        }
        values(v) = static_cast<Real>(sum);
      });
}

}  // namespace kordis
