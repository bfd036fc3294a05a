#pragma once

// Smoothed aggregation (Vanek, Mandel and Brezina 1996) among the rows of one rank.

#include <cstdint>

#include "kordis/core/detail/atomics.hpp"
#include "kordis/sparse/csr.hpp"

namespace kordis::detail {

template <class Exec>
struct Aggregates {
  std::int64_t count;
  Array<std::int32_t, Exec> of_row;
};

/// Each thread takes a run of rows. A row whose neighbours are all free becomes a root with them,
/// and the rest then join the aggregate to which they are coupled most. The result has room for the
/// ghosts, up to `columns`.
template <class Exec>
Aggregates<Exec> aggregate(Exec const& exec, CsrMatrix<Exec> const& a, std::int64_t columns) {
  std::int64_t const rows = a.rows();
  std::int64_t const run = runs_on_host<Exec> ? rows + 1 : 4096;
  auto const root = uninitialized<Array<std::int32_t, Exec>>(exec, "kordis::solvers::roots", rows);
  auto const number = zeros<Array<std::int64_t, Exec>>(exec, "kordis::solvers::numbers", rows + 1);
  fill(exec, root, -1);
  Kokkos::parallel_for(
      "kordis::solvers::find_roots", range(exec, rows / run + 1), KOKKOS_LAMBDA(std::int64_t k) {
        std::int64_t const first = k * run;
        std::int64_t const last = first + run < rows ? first + run : rows;
        auto const is_near = [&](std::int64_t j) {
          return a.columns(j) >= first && a.columns(j) < last && a.values(j) != 0;
        };
        for (std::int64_t i = first; i < last; ++i) {
          bool is_free = root(i) < 0;
          for (auto j = a.offsets(i); is_free && j < a.offsets(i + 1); ++j)
            is_free = !is_near(j) || root(a.columns(j)) < 0;
          if (!is_free) continue;
          number(i) = 1;
          root(i) = static_cast<std::int32_t>(i);
          for (auto j = a.offsets(i); j < a.offsets(i + 1); ++j) {
            if (is_near(j)) root(a.columns(j)) = root(i);
          }
        }
      });
  std::int64_t const count = counts_to_offsets(exec, number);
  auto const of_row =
      uninitialized<Array<std::int32_t, Exec>>(exec, "kordis::solvers::aggregates", columns);
  Kokkos::parallel_for(
      "kordis::solvers::join_aggregates", range(exec, rows), KOKKOS_LAMBDA(std::int64_t i) {
        std::int32_t chosen = root(i);
        double least = 0;
        for (auto j = a.offsets(i); root(i) < 0 && j < a.offsets(i + 1); ++j) {
          auto const other = a.columns(j) < rows ? root(a.columns(j)) : -1;
          if (other < 0 || (chosen >= 0 && !(a.values(j) < least))) continue;
          chosen = other;
          least = a.values(j);
        }
        of_row(i) = static_cast<std::int32_t>(number(chosen));
      });
  return {count, of_row};
}

/// How a row takes its value from aggregates. A place that is not needed has a weight of zero.
struct Interpolation {
  static constexpr int width = 4;
  std::int32_t from[width];
  float weight[width];
};

/// One Jacobi sweep of weight `damping` over the aggregates' indicators. Each row keeps its largest
/// weights, and their sum. `aggregate_of` has an entry for each column, and the result has room for
/// as many rows.
template <class Exec>
Array<Interpolation, Exec> smoothed_prolongation(Exec const& exec, CsrMatrix<Exec> const& a,
                                                 Array<std::int32_t, Exec> const& aggregate_of,
                                                 double damping) {
  std::int64_t const rows = a.rows();
  auto const out = uninitialized<Array<Interpolation, Exec>>(exec, "kordis::solvers::prolongation",
                                                             length(aggregate_of));
  Kokkos::parallel_for(
      "kordis::solvers::smooth_aggregates", range(exec, rows), KOKKOS_LAMBDA(std::int64_t i) {
        constexpr int room = 16;
        std::int32_t from[room] = {aggregate_of(i)};
        double weight[room] = {1};
        int count = 1;
        double const step = damping / diagonal_entry(a, i);
        for (auto j = a.offsets(i); j < a.offsets(i + 1); ++j) {
          auto const other = aggregate_of(a.columns(j));
          int place = 0;
          while (place < count && from[place] != other) ++place;
          if (place == room) place = 0;
          if (place == count) from[count++] = other;
          weight[place] -= step * a.values(j);
        }
        Interpolation row{};
        double kept = 0;
        for (int k = 0; k < Interpolation::width; ++k) {
          int best = 0;
          for (int c = 1; c < count; ++c) {
            if (math::fabs(weight[c]) > math::fabs(weight[best])) best = c;
          }
          row.from[k] = from[best];
          row.weight[k] = static_cast<float>(weight[best]);
          kept += math::fabs(weight[best]);
          weight[best] = 0;
        }
        double dropped = 0;
        for (int c = 0; c < count; ++c) dropped += weight[c];
        for (float& one : row.weight) {
          if (kept > 0) one += static_cast<float>(dropped * math::fabs(one) / kept);
        }
        out(i) = row;
      });
  return out;
}

/// The transpose of the first `rows` of a prolongation.
template <class Exec>
CsrMatrix<Exec, float> restriction_of(Exec const& exec, Array<Interpolation, Exec> const& p,
                                      std::int64_t rows, std::int64_t aggregates) {
  auto const counts =
      zeros<Array<std::int64_t, Exec>>(exec, "kordis::sparse::offsets", aggregates + 1);
  Kokkos::parallel_for(
      "kordis::solvers::count_restriction", range(exec, rows), KOKKOS_LAMBDA(std::int64_t i) {
        for (int k = 0; k < Interpolation::width; ++k) {
          if (p(i).weight[k] != 0) fetch_and_add<Exec>(&counts(p(i).from[k]), std::int64_t{1});
        }
      });
  auto const r = csr_with_counts<float>(exec, counts);
  auto const next = converted<std::int64_t>(exec, "kordis::solvers::cursor", r.offsets);
  Kokkos::parallel_for(
      "kordis::solvers::fill_restriction", range(exec, rows), KOKKOS_LAMBDA(std::int64_t i) {
        for (int k = 0; k < Interpolation::width; ++k) {
          if (p(i).weight[k] == 0) continue;
          auto const at = fetch_and_add<Exec>(&next(p(i).from[k]), std::int64_t{1});
          r.columns(at) = static_cast<std::int32_t>(i);
          r.values(at) = p(i).weight[k];
        }
      });
  Kokkos::parallel_for(
      "kordis::solvers::sort_restriction", range(exec, aggregates), KOKKOS_LAMBDA(std::int64_t c) {
        auto const first = r.offsets(c);
        for (int count = 0; first + count < r.offsets(c + 1);) {
          add_sorted(device_pointer<Exec>(r.columns) + first,
                     device_pointer<Exec>(r.values) + first, count, r.columns(first + count),
                     r.values(first + count));
        }
      });
  return r;
}

}  // namespace kordis::detail
