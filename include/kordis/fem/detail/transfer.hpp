#pragma once

#include <cstdint>

#include "kordis/core/detail/views.hpp"
#include "kordis/fem/detail/corners.hpp"
#include "kordis/fem/transfer.hpp"

namespace kordis {
namespace detail {

template <class Exec, class Tets, class AtPoints, class InTets>
void require_transfer(Tets const& tets, AtPoints const& at_points, InTets const& in_tets) {
  constexpr int rank = AtPoints::rank;
  static_assert(usable_views<Exec, 2, Tets> && usable_views<Exec, rank, AtPoints, InTets> &&
                (rank == 1 || rank == 2));
  require_simplices<Exec>(tets);
  require_shape("in_tets", in_tets, length(tets), at_points.extent_int(1));
}

/// For a GPU: a thread for each column of each point, whose sum stays in a register.
template <class Exec, class Tets, class InTets, class AtPoints>
void corner_means_by_point(Exec const& exec, Tets const& tets, InTets const& in_tets,
                           AtPoints const& at_points) {
  auto const around = incidence(exec, tets, length(at_points));
  Kokkos::parallel_for(
      "kordis::fem::l2_to_h1", range(exec, static_cast<std::int64_t>(at_points.size())),
      KOKKOS_LAMBDA(std::int64_t item) {
        std::int64_t const v = item / at_points.extent_int(1);
        std::int64_t const c = item % at_points.extent_int(1);
        double sum = 0;
        for (auto k = around.offsets(v); k < around.offsets(v + 1); ++k)
          sum += static_cast<double>(entry(in_tets, around.tets(k), c));
        auto const count = static_cast<double>(around.offsets(v + 1) - around.offsets(v));
        entry(at_points, v, c) = static_cast<ValueOf<AtPoints>>(count > 0 ? sum / count : 0);
      });
}

/// As `sums_and_counts`, for any number of columns. The count is the last.
template <class Exec, class Tets, class InTets>
Kokkos::View<double**, Kokkos::LayoutRight, typename Exec::memory_space> column_sums_and_counts(
    Exec const& exec, Tets const& tets, std::int64_t points, InTets const& in_tets) {
  int const columns = in_tets.extent_int(1);
  auto const sums = zeros<Kokkos::View<double**, Kokkos::LayoutRight, typename Exec::memory_space>>(
      exec, "kordis::fem::sums", points, columns + 1);
  visit_corners(
      exec, "kordis::fem::sum_around_points", tets, points,
      KOKKOS_LAMBDA(std::int64_t e) { return e; },
      KOKKOS_LAMBDA(std::int64_t v, std::int64_t e) {
        for (int c = 0; c < columns; ++c) sums(v, c) += static_cast<double>(in_tets(e, c));
        sums(v, columns) += 1;
      });
  return sums;
}

template <class Exec, class Sums, class AtPoints>
void divide_by_counts(Exec const& exec, Sums const& sums, AtPoints const& at_points) {
  Kokkos::parallel_for(
      "kordis::fem::l2_to_h1", range(exec, length(at_points)), KOKKOS_LAMBDA(std::int64_t v) {
        double const count = sums(v, at_points.extent_int(1));
        for (int c = 0; c < at_points.extent_int(1); ++c) {
          entry(at_points, v, c) =
              static_cast<ValueOf<AtPoints>>(count > 0 ? sums(v, c) / count : 0);
        }
      });
}

/// For a CPU, which is faster without an incidence.
template <class Exec, class Tets, class InTets, class AtPoints>
void corner_means_by_share(Exec const& exec, Tets const& tets, InTets const& in_tets,
                           AtPoints const& at_points) {
  if constexpr (InTets::rank == 2) {
    if (in_tets.extent(1) != 1) {
      divide_by_counts(exec, column_sums_and_counts(exec, tets, length(at_points), in_tets),
                       at_points);
      return;
    }
  }
  divide_by_counts(exec, sums_and_counts(exec, tets, length(at_points), in_tets), at_points);
}

}  // namespace detail

template <class Exec, class Points, class Tets, class Field, class Gradients>
void tet_gradients(Exec const& exec, Points const& points, Tets const& tets, Field const& field,
                   Gradients const& gradients) {
  detail::require_simplices<Exec>(points, tets);
  static_assert(detail::usable_views<Exec, 1, Field> && detail::usable_views<Exec, 2, Gradients>);
  detail::require_extent("field", field, 0, detail::length(points));
  detail::require_shape("gradients", gradients, detail::length(tets), 3);
  using Real = std::common_type_t<detail::ValueOf<Points>, detail::ValueOf<Field>>;
  Kokkos::parallel_for(
      "kordis::fem::tet_gradients", detail::range(exec, detail::length(tets)),
      KOKKOS_LAMBDA(std::int64_t e) {
        auto const corners = corners_of(tets, e);
        detail::store_row(gradients, e,
                          linear_simplex<Real>(points, corners).gradient(field, corners));
      });
}

template <class Exec, class Tets, class AtPoints, class InTets>
void h1_to_l2(Exec const& exec, Tets const& tets, AtPoints const& at_points,
              InTets const& in_tets) {
  detail::require_transfer<Exec>(tets, at_points, in_tets);
  Kokkos::parallel_for(
      "kordis::fem::h1_to_l2", detail::range(exec, detail::length(tets)),
      KOKKOS_LAMBDA(std::int64_t e) {
        auto const corners = corners_of(tets, e);
        for (int c = 0; c < at_points.extent_int(1); ++c) {
          detail::ValueOf<AtPoints> sum = 0;
          for (int k = 0; k < corners.count; ++k)
            sum += detail::entry(at_points, corners.point[k], c);
          detail::entry(in_tets, e, c) = static_cast<detail::ValueOf<InTets>>(sum / corners.count);
        }
      });
}

template <class Exec, class Tets, class InTets, class AtPoints>
void l2_to_h1(Exec const& exec, Tets const& tets, InTets const& in_tets,
              AtPoints const& at_points) {
  detail::require_transfer<Exec>(tets, at_points, in_tets);
  if constexpr (detail::runs_on_host<Exec>) {
    detail::corner_means_by_share(exec, tets, in_tets, at_points);
  } else {
    detail::corner_means_by_point(exec, tets, in_tets, at_points);
  }
}

}  // namespace kordis
