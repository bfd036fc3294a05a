#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "kordis/core/detail/sums.hpp"
#include "kordis/fem/detail/incidence.hpp"
#include "kordis/fem/tet.hpp"
#include "kordis/parallel/detail/collectives.hpp"
#include "kordis/study/cable_spacings.hpp"
#include "kordis/study/detail/directions.hpp"

namespace kordis {
namespace detail {

template <class Vectors>
KORDIS_INLINE Vec3<double> direction_in(Vectors const& view, std::int64_t element) {
  if (length(view) == 0) return {};
  return load_row<double>(view, length(view) == 1 ? 0 : element);
}

}  // namespace detail

inline Point CableSpacings::for_diffusivities(Vec3<double> const& along_axes) const {
  Point spacings{};
  for (int k = 0; k < 3; ++k) {
    double const second = dot(detail::vec(second_moments[k]), along_axes);
    double const fourth = dot(detail::vec(fourth_moments[k]), along_axes);
    // Negative weights can cancel the error, or more.
    spacings[k] =
        second > 0 ? std::sqrt(std::max(fourth / second, 0.02 * edge_mm * edge_mm)) : edge_mm;
  }
  return spacings;
}

template <class Exec, class Points, class Tets, class Vectors>
CableSpacings cable_spacings(Exec const& exec, Communicator const& comm, Points const& points,
                             Tets const& tets, Vectors const& fiber, Vectors const& sheet) {
  using namespace detail;
  static_assert(usable_views<Exec, 2, Vectors>);
  check_collectively(comm, [&] {
    require_mesh<Exec>(points, tets);
    require_shape("fiber", fiber, length(fiber) == 1 ? 1 : length(tets), 3);
    if (length(sheet) > 0) require_shape("sheet", sheet, length(sheet) == 1 ? 1 : length(tets), 3);
    require_corners(exec, tets, length(points));
  });
  auto const count = static_cast<double>(all_reduce(comm, length(tets), Reduction::sum));
  if (count == 0) throw InputError("the mesh has no tets");

  CableSpacings spacings;
  // Three second moments, three fourth ones, and the volume: all axes at once are too many sums.
  auto const on_device = uninitialized<Array<double, Exec>>(exec, "kordis::study::moments", 7);
  for (int k = 0; k < 3; ++k) {
    sum_into(
        exec, "kordis::study::cable_spacings", length(tets),
        KOKKOS_LAMBDA(std::int64_t e, double* sums) {
          auto const tet = linear_tet<double>(points, tets, e);
          sums[6] += tet.volume;
          MaterialAxes const axes(direction_in(fiber, e), direction_in(sheet, e));
          if (!(norm(axes.along[2]) < 2)) return;
          double reach[4];
          double slope[4][3];
          for (int a = 0; a < 4; ++a) {
            reach[a] = dot(axes.along[k], load_row<double>(points, tets(e, a)) -
                                              load_row<double>(points, tets(e, 0)));
            for (int j = 0; j < 3; ++j) slope[a][j] = dot(axes.along[j], tet.basis_gradient[a]);
            for (int b = 0; b < a; ++b) {
              double const square = (reach[a] - reach[b]) * (reach[a] - reach[b]);
              for (int j = 0; j < 3; ++j) {
                double const weight = -tet.volume * slope[a][j] * slope[b][j];
                sums[j] += weight * square;
                sums[3 + j] += weight * square * square;
              }
            }
          }
        },
        on_device);
    auto totals = to_host(exec, on_device);
    sum_over_ranks(comm, totals);
    spacings.second_moments[k] = {totals[0], totals[1], totals[2]};
    spacings.fourth_moments[k] = {totals[3], totals[4], totals[5]};
    spacings.edge_mm = std::cbrt(6 * totals[6] / count);
  }
  return spacings;
}

}  // namespace kordis
