#pragma once

#include <algorithm>
#include <cstdint>

#include "kordis/core/detail/steps.hpp"
#include "kordis/core/detail/views.hpp"
#include "kordis/fem/simplex.hpp"
#include "kordis/parallel/detail/grid_shape.hpp"

namespace kordis::detail {

/// A field's value at a place, as a weighted sum over local points.
struct Stencil {
  static constexpr int most = 8;
  int count = 0;
  std::int32_t point[most] = {};
  double weight[most] = {};
};

struct PlaceInTet {
  Stencil stencil;
  double distance = 0;  ///< from the place asked for to the one that the stencil gives
  double tet_size = 0;
};

template <class Points, class Tets>
KORDIS_INLINE PlaceInTet place_in_tet(Points const& points, Tets const& tets, std::int64_t e,
                                      Vec3<double> const& target) {
  auto const corners = corners_of(tets, e);
  auto const tet = linear_simplex<double>(points, corners);
  auto const origin = load_row<double>(points, tets(e, 0));
  PlaceInTet place;
  place.stencil.count = 4;
  double total = 0;
  for (int k = 0; k < 4; ++k) {
    double const weight = (k == 0 ? 1 : 0) + dot(tet.basis_gradient[k], target - origin);
    place.stencil.point[k] = static_cast<std::int32_t>(corners.point[k]);
    place.stencil.weight[k] = weight > 1e-9 ? weight : 0;
    total += place.stencil.weight[k];
  }
  Vec3<double> reached;
  for (int k = 0; k < 4; ++k) {
    auto const offset = load_row<double>(points, corners.point[k]) - origin;
    place.stencil.weight[k] /= total;
    reached += place.stencil.weight[k] * offset;
    place.tet_size = math::fmax(place.tet_size, dot(offset, offset));
  }
  place.tet_size = math::sqrt(place.tet_size);
  place.distance = norm(origin + reached - target);
  return place;
}

template <class Exec, class Points, class Tets>
PlaceInTet nearest_place(Exec const& exec, Points const& points, Tets const& tets,
                         Vec3<double> const& target) {
  constexpr double far = 1e300;
  Best const best = best_of(
      exec, length(tets), -far,
      KOKKOS_LAMBDA(std::int64_t e) { return -place_in_tet(points, tets, e, target).distance; });
  if (best.index < 0) return {{}, far, 0};
  auto const found = uninitialized<Array<PlaceInTet, Exec>>(exec, "kordis::tissue::place", 1);
  Kokkos::parallel_for(
      "kordis::tissue::place_probe", range(exec, 1),
      KOKKOS_LAMBDA(std::int64_t) { found(0) = place_in_tet(points, tets, best.index, target); });
  return read_one(exec, found, 0);
}

/// The share of a multilinear interpolation that falls on this rank's own nodes.
inline Stencil grid_stencil(GridShape const& grid, Point const& position) {
  Point steps{};
  for (int d = 0; d < 3; ++d) {
    double const wanted = in_steps(position[d], grid.spacing[d]);
    steps[d] = std::clamp(wanted, 0.0, grid.whole.last[d] - 1.0);
    if (!(std::abs(wanted - steps[d]) <= 1))
      throw InputError(text("the probe at ", vec(position), " is outside the grid"));
  }
  Stencil stencil;
  for (int corner = 0; corner < 8; ++corner) {
    int node[3];
    double weight = 1;
    for (int d = 0; d < 3; ++d) {
      node[d] = static_cast<int>(steps[d]) + (corner >> d & 1);
      weight *= 1 - std::abs(node[d] - steps[d]);
    }
    if (!grid.owned.holds(node)) continue;
    stencil.point[stencil.count] = static_cast<std::int32_t>(grid.local.number(node));
    stencil.weight[stencil.count++] = weight;
  }
  return stencil;
}

}  // namespace kordis::detail
