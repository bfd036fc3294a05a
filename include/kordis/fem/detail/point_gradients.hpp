#pragma once

#include <cstdint>

#include "kordis/fem/assembly.hpp"
#include "kordis/parallel/partition.hpp"

namespace kordis::detail {

/// Collective. The mean of a field's gradient over the elements around each point, by volume.
template <class Exec, class Points, class Tets>
Rows<double, 3, Exec> point_gradients(Exec const& exec, Points const& points, Tets const& tets,
                                      Partition const& partition,
                                      Array<double, Exec> const& field) {
  auto const sums =
      zeros<Rows<double, 4, Exec>>(exec, "kordis::fem::gradient_sums", length(points));
  visit_corners(
      exec, "kordis::fem::sum_gradients", tets, length(points),
      KOKKOS_LAMBDA(std::int64_t e) {
        auto const corners = corners_of(tets, e);
        auto const tet = linear_simplex<double>(points, corners);
        auto const slope = tet.volume * tet.gradient(field, corners);
        return Kokkos::Array<double, 4>{slope.x, slope.y, slope.z, tet.volume};
      },
      KOKKOS_LAMBDA(std::int64_t v, Kokkos::Array<double, 4> const& terms) {
        for (int c = 0; c < 4; ++c) sums(v, c) += terms[c];
      });
  combine_shared(exec, partition.data().halo, sums);
  auto const means =
      uninitialized<Rows<double, 3, Exec>>(exec, "kordis::fem::gradients", length(points));
  Kokkos::parallel_for(
      "kordis::fem::mean_gradients", range(exec, length(points)), KOKKOS_LAMBDA(std::int64_t v) {
        store_row(means, v, (sums(v, 3) > 0 ? 1 / sums(v, 3) : 0) * load_row<double>(sums, v));
      });
  return means;
}

}  // namespace kordis::detail
