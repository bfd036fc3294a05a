#pragma once

#include <cstdint>

#include "kordis/core/detail/views.hpp"
#include "kordis/fem/simplex.hpp"

namespace kordis::detail {

template <class Points, class Tets>
KORDIS_INLINE Vec3<double> tet_centre(Points const& points, Tets const& tets, std::int64_t e) {
  Vec3<double> sum;
  auto const corners = corners_of(tets, e);
  for (int k = 0; k < corners.count; ++k) sum += load_row<double>(points, corners.point[k]);
  return (1.0 / corners.count) * sum;
}

/// Where tet `e` is, for a message: its number means little once a mesh is partitioned.
template <class Exec, class Points, class Tets>
Vec3<double> locate_tet(Exec const& exec, Points const& points, Tets const& tets, std::int64_t e) {
  auto const centre = uninitialized<Array<Vec3<double>, Exec>>(exec, "kordis::fem::centre", 1);
  Kokkos::parallel_for(
      "kordis::fem::locate_tet", range(exec, 1),
      KOKKOS_LAMBDA(std::int64_t) { centre(0) = tet_centre(points, tets, e); });
  return read_one(exec, centre, 0);
}

template <class Exec, class Points, class Tets>
void require_volumes(Exec const& exec, Points const& points, Tets const& tets) {
  auto const flat = first_where(
      exec, length(tets), KOKKOS_LAMBDA(std::int64_t e) {
        auto const [count, v] = corners_of(tets, e);
        auto const origin = load_row<double>(points, v[0]);
        auto const a = load_row<double>(points, v[1]) - origin;
        auto const b = load_row<double>(points, v[2]) - origin;
        if (count == 2) return !(dot(a, a) > 0);
        auto const c = count == 3 ? cross(a, b) : load_row<double>(points, v[3]) - origin;
        double const determinant = dot(a, cross(b, c));
        return !(determinant * determinant > 1e-24 * dot(a, a) * dot(b, b) * dot(c, c));
      });
  if (flat < 0) return;
  int const corners = static_cast<int>(
      best_of(
          exec, 1, 0,
          KOKKOS_LAMBDA(std::int64_t) { return static_cast<double>(corners_of(tets, flat).count); })
          .score);
  constexpr char const* words[3][2] = {
      {"segment", "length"}, {"triangle", "area"}, {"tet", "volume"}};
  throw InputError(text("the ", words[corners - 2][0], " at ", locate_tet(exec, points, tets, flat),
                        " has zero ", words[corners - 2][1], "; repair or remesh it"));
}

}  // namespace kordis::detail
