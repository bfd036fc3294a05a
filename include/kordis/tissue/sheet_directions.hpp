#pragma once

#include <cmath>
#include <cstdint>

#include "kordis/fem/detail/checks.hpp"
#include "kordis/fem/detail/incidence.hpp"

namespace kordis {

/// The fiber that stood most steeply on its triangle.
struct SteepestFiber {
  std::int64_t element = -1;  ///< or -1 if all lay flat
  double angle_deg = 0;       ///< to the triangle's plane
};

/// Lays directions into triangles and along segments, so that the first conductivity holds along
/// the fibers and the second across them. Rows of tets stay as they are. Not collective.
///
/// \param exec     where to run
/// \param points   (n, 3), in mm
/// \param elements as fem/simplex.hpp describes
/// \param fiber    (m, 3), read and written. On a triangle, one of zero length stays so.
/// \param sheet    (m, 3), written: across the fiber, and in a triangle's plane
/// \throws InputError for a wrong extent, a corner that is no point, or a flat element
template <class Exec, class Points, class Elements, class Vectors>
SteepestFiber lay_fibers_in_sheets(Exec const& exec, Points const& points, Elements const& elements,
                                   Vectors const& fiber, Vectors const& sheet) {
  using namespace detail;
  static_assert(usable_views<Exec, 2, Vectors>);
  require_simplices<Exec>(points, elements);
  require_shape("fiber", fiber, length(elements), 3);
  require_shape("sheet", sheet, length(elements), 3);
  require_corners(exec, elements, length(points));
  require_volumes(exec, points, elements);
  auto const steepest = best_of(
      exec, length(elements), 0, KOKKOS_LAMBDA(std::int64_t e) {
        auto const [count, v] = corners_of(elements, e);
        if (count == 4) return 0.0;
        auto const origin = load_row<double>(points, v[0]);
        auto const edge = normalized(load_row<double>(points, v[1]) - origin);
        if (count == 2) {
          store_row(fiber, e, edge);
          store_row(sheet, e, any_perpendicular(edge));
          return 0.0;
        }
        auto const normal = normalized(cross(edge, load_row<double>(points, v[2]) - origin));
        auto const given = load_row<double>(fiber, e);
        if (!(norm(given) > 0)) return 0.0;
        auto across = cross(normal, normalized(given));
        across = norm(across) > 1e-6 ? normalized(across) : edge;
        store_row(fiber, e, cross(across, normal));
        store_row(sheet, e, across);
        return math::fabs(dot(normal, normalized(given)));
      });
  return {steepest.index, std::asin(std::fmin(steepest.score, 1)) * 180 / pi};
}

}  // namespace kordis
