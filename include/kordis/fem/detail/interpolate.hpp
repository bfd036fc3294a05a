#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "kordis/fem/detail/incidence.hpp"
#include "kordis/fem/interpolate.hpp"

namespace kordis {
namespace detail {

/// Equal boxes around some points. Those at the sides reach out for ever.
struct BoxLattice {
  double low[3] = {};
  double per_mm[3] = {};
  int each = 1;

  KORDIS_INLINE int along(int axis, double x) const {
    return static_cast<int>(
        math::fmin(math::fmax((x - low[axis]) * per_mm[axis], 0.0), each - 1.0));
  }
  KORDIS_INLINE std::int64_t number(int i, int j, int k) const {
    return (std::int64_t{k} * each + j) * each + i;
  }

  /// Calls `use(box)` for those that a tet may reach into.
  template <class Points, class Tets, class Use>
  KORDIS_INLINE void for_tet(Points const& points, Tets const& tets, std::int64_t e,
                             Use const& use) const {
    int first[3] = {each, each, each};
    int last[3] = {0, 0, 0};
    for (int c = 0; c < 12; ++c) {
      int const at = along(c % 3, points(tets(e, c / 3), c % 3));
      first[c % 3] = at < first[c % 3] ? at : first[c % 3];
      last[c % 3] = at > last[c % 3] ? at : last[c % 3];
    }
    for (int k = first[2]; k <= last[2]; ++k) {
      for (int j = first[1]; j <= last[1]; ++j) {
        for (int i = first[0]; i <= last[0]; ++i) use(number(i, j, k));
      }
    }
  }
};

template <class Exec, class Points>
BoxLattice lattice_around(Exec const& exec, Points const& points) {
  BoxLattice lattice;
  lattice.each = 1 + static_cast<int>(std::cbrt(static_cast<double>(length(points))));
  for (int d = 0; d < 3; ++d) {
    double const low =
        -best_of(
             exec, length(points), -1e300,
             KOKKOS_LAMBDA(std::int64_t v) { return -static_cast<double>(points(v, d)); })
             .score;
    double const high =
        best_of(
            exec, length(points), -1e300,
            KOKKOS_LAMBDA(std::int64_t v) { return static_cast<double>(points(v, d)); })
            .score;
    lattice.low[d] = low;
    lattice.per_mm[d] = high > low ? lattice.each / (high - low) : 0;
  }
  return lattice;
}

}  // namespace detail

template <class Exec, class Points, class Tets, class Fields, class Targets, class Values>
std::int64_t interpolate_in_tets(Exec const& exec, Points const& points, Tets const& tets,
                                 Fields const& fields, Targets const& targets,
                                 Values const& values) {
  using namespace detail;
  static_assert(usable_views<Exec, 2, Fields, Targets, Values>);
  require_mesh<Exec>(points, tets);
  require_extent("fields", fields, 0, length(points));
  require_extent("targets", targets, 1, 3);
  require_shape("values", values, length(targets), fields.extent_int(1));
  require_corners(exec, tets, length(points));
  auto const lattice = lattice_around(exec, points);
  auto const starts = zeros<Array<std::int64_t, Exec>>(exec, "kordis::fem::boxes",
                                                       lattice.number(0, 0, lattice.each) + 1);
  Kokkos::parallel_for(
      "kordis::fem::count_in_boxes", range(exec, length(tets)), KOKKOS_LAMBDA(std::int64_t e) {
        lattice.for_tet(points, tets, e, [&](std::int64_t box) {
          fetch_and_add<Exec>(&starts(box), std::int64_t{1});
        });
      });
  auto const listed = uninitialized<Array<std::int32_t, Exec>>(exec, "kordis::fem::boxes",
                                                               counts_to_offsets(exec, starts));
  auto const next = converted<std::int64_t>(exec, "kordis::fem::cursor", starts);
  Kokkos::parallel_for(
      "kordis::fem::fill_boxes", range(exec, length(tets)), KOKKOS_LAMBDA(std::int64_t e) {
        lattice.for_tet(points, tets, e, [&](std::int64_t box) {
          listed(fetch_and_add<Exec>(&next(box), std::int64_t{1})) = static_cast<std::int32_t>(e);
        });
      });
  std::int64_t outside = 0;
  Kokkos::parallel_reduce(
      "kordis::fem::interpolate", range(exec, length(targets)),
      KOKKOS_LAMBDA(std::int64_t t, std::int64_t & count) {
        auto const p = load_row<double>(targets, t);
        auto const box =
            lattice.number(lattice.along(0, p.x), lattice.along(1, p.y), lattice.along(2, p.z));
        for (auto k = starts(box); k < starts(box + 1); ++k) {
          auto const e = listed(k);
          auto const tet = linear_tet<double>(points, tets, e);
          auto const offset = p - load_row<double>(points, tets(e, 0));
          double weight[4];
          bool is_inside = true;
          for (int c = 0; c < 4; ++c) {
            weight[c] = (c == 0 ? 1 : 0) + dot(tet.basis_gradient[c], offset);
            is_inside = is_inside && weight[c] > -1e-6;
          }
          if (!is_inside) continue;
          for (int f = 0; f < values.extent_int(1); ++f) {
            double sum = 0;
            for (int c = 0; c < 4; ++c) sum += weight[c] * fields(tets(e, c), f);
            values(t, f) = static_cast<ValueOf<Values>>(sum);
          }
          return;
        }
        for (int f = 0; f < values.extent_int(1); ++f) values(t, f) = NAN;
        ++count;
      },
      outside);
  return outside;
}

}  // namespace kordis
