#pragma once

#include <cstdint>
#include <limits>

#include "kordis/core/detail/atomics.hpp"
#include "kordis/core/detail/views.hpp"
#include "kordis/fem/simplex.hpp"

namespace kordis::detail {

/// The tets around each point, in ascending order. Kernels that gather through it need no atomics,
/// and add in the same order on any number of threads.
template <class Exec>
struct Incidence {
  Array<std::int64_t, Exec> offsets;
  Array<std::int32_t, Exec> tets;
};

template <class Exec, class Elements>
void require_simplices(Elements const& elements) {
  static_assert(usable_views<Exec, 2, Elements>,
                "elements must be a rank-2 view that the execution space can reach");
  static_assert(std::is_integral_v<ValueOf<Elements>>, "elements must hold integers");
  if (elements.extent(1) < 2 || elements.extent(1) > 4) require_extent("tets", elements, 1, 4);
}

template <class Exec, class Points, class Elements>
void require_simplices(Points const& points, Elements const& elements) {
  static_assert(usable_views<Exec, 2, Points>,
                "points must be a rank-2 view that the execution space can reach");
  require_extent("points", points, 1, 3);
  require_simplices<Exec>(elements);
}

template <class Exec, class Tets>
void require_corners(Exec const& exec, Tets const& tets, std::int64_t points) {
  if (length(tets) > std::numeric_limits<std::int32_t>::max()) {
    throw InputError(text("a rank can hold at most 2^31 - 1 tets, not ", length(tets)));
  }
  auto const stray = first_where(
      exec, length(tets), KOKKOS_LAMBDA(std::int64_t e) {
        bool outside = false;
        for (auto const corner : corners_of(tets, e).point)
          outside = outside || corner < 0 || corner >= points;
        return outside;
      });
  if (stray >= 0) {
    throw InputError(text("tet ", stray, " names a point outside 0 to ", points - 1));
  }
}

template <class Exec, class Tets>
Incidence<Exec> incidence(Exec const& exec, Tets const& tets, std::int64_t points) {
  require_corners(exec, tets, points);
  Incidence<Exec> around;
  around.offsets = zeros<Array<std::int64_t, Exec>>(exec, "kordis::fem::incidence", points + 1);
  Kokkos::parallel_for(
      "kordis::fem::count_incidence", range(exec, length(tets)), KOKKOS_LAMBDA(std::int64_t e) {
        auto const corners = corners_of(tets, e);
        for (int k = 0; k < corners.count; ++k)
          fetch_and_add<Exec>(&around.offsets(corners.point[k]), std::int64_t{1});
      });
  around.tets = uninitialized<Array<std::int32_t, Exec>>(exec, "kordis::fem::incidence",
                                                         counts_to_offsets(exec, around.offsets));
  auto const next = converted<std::int64_t>(exec, "kordis::fem::cursor", around.offsets);
  Kokkos::parallel_for(
      "kordis::fem::fill_incidence", range(exec, length(tets)), KOKKOS_LAMBDA(std::int64_t e) {
        auto const corners = corners_of(tets, e);
        for (int k = 0; k < corners.count; ++k) {
          around.tets(fetch_and_add<Exec>(&next(corners.point[k]), std::int64_t{1})) =
              static_cast<std::int32_t>(e);
        }
      });
  Kokkos::parallel_for(
      "kordis::fem::sort_incidence", range(exec, points), KOKKOS_LAMBDA(std::int64_t v) {
        std::int64_t const first = around.offsets(v);
        for (auto k = first + 1; k < around.offsets(v + 1); ++k) {
          auto const e = around.tets(k);
          auto place = k;
          for (; place > first && around.tets(place - 1) > e; --place) {
            around.tets(place) = around.tets(place - 1);
          }
          around.tets(place) = e;
        }
      });
  return around;
}

}  // namespace kordis::detail
