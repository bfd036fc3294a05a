#pragma once

// Takes what is computed in tets to their corners. One thread serves each point, in ascending order
// of tets, so that sums need no atomics and do not depend on the number of threads.

#include <cstdint>

#include "kordis/fem/detail/incidence.hpp"

namespace kordis::detail {

/// For a GPU: a thread for each point, which computes all tets around it.
template <class Exec, class Tets, class Compute, class Use>
void visit_corners_by_point(Exec const& exec, char const* label, Tets const& tets,
                            std::int64_t points, Compute const& compute, Use const& use) {
  auto const around = incidence(exec, tets, points);
  Kokkos::parallel_for(
      label, range(exec, points), KOKKOS_LAMBDA(std::int64_t v) {
        for (auto k = around.offsets(v); k < around.offsets(v + 1); ++k)
          use(v, compute(around.tets(k)));
      });
}

/// For a CPU: each thread has a share of the points, and computes the tets that touch it once.
/// Shares start at multiples of `granule`.
template <class Exec, class Tets, class Compute, class Use>
void visit_corners_by_share(Exec const& exec, char const* label, Tets const& tets,
                            std::int64_t points, Compute const& compute, Use const& use,
                            std::int64_t shares, std::int64_t granule = 1) {
  // In a mesh that is ordered for locality, most batches lie outside most shares.
  constexpr std::int64_t batch = 256;
  std::int64_t const count = length(tets);
  auto const reach = uninitialized<Rows<std::int64_t, 2, Exec>>(exec, "kordis::fem::reach",
                                                                (count + batch - 1) / batch);
  auto const stray = first_where(
      exec, length(reach), KOKKOS_LAMBDA(std::int64_t b) {
        auto low = tets(b * batch, 0);
        auto high = low;
        std::int64_t const end = (b + 1) * batch < count ? (b + 1) * batch : count;
        for (std::int64_t e = b * batch; e < end; ++e) {
          for (int k = 0; k < tets.extent_int(1); ++k) {
            low = tets(e, k) < low ? tets(e, k) : low;
            high = tets(e, k) > high ? tets(e, k) : high;
          }
        }
        reach(b, 0) = static_cast<std::int64_t>(low);
        reach(b, 1) = static_cast<std::int64_t>(high);
        return reach(b, 0) < 0 || reach(b, 1) < 0 || reach(b, 1) >= points;
      });
  if (stray >= 0) require_corners(exec, tets, points);

  Kokkos::parallel_for(
      label, range(exec, shares), KOKKOS_LAMBDA(std::int64_t share) {
        std::int64_t const granules = (points + granule - 1) / granule;
        std::int64_t const first = granules * share / shares * granule;
        std::int64_t const last = granules * (share + 1) / shares * granule;
        auto const is_mine = [&](std::int64_t v) { return v >= first && v < last; };
        for (std::int64_t b = 0; b < length(reach); ++b) {
          if (reach(b, 1) < first || reach(b, 0) >= last) continue;
          bool const all_mine = is_mine(reach(b, 0)) && is_mine(reach(b, 1));
          std::int64_t const end = (b + 1) * batch < count ? (b + 1) * batch : count;
          for (std::int64_t e = b * batch; e < end; ++e) {
            auto const corners = corners_of(tets, e);
            auto const& v = corners.point;
            if (!(all_mine || is_mine(v[0]) || is_mine(v[1]) || is_mine(v[2]) || is_mine(v[3])))
              continue;
            auto const term = compute(e);
            KORDIS_UNROLL
            for (int k = 0; k < 4; ++k) {
              if (k < corners.count && (all_mine || is_mine(v[k]))) use(v[k], term);
            }
          }
        }
      });
}

/// Calls `use(point, compute(tet))` for each corner of each tet.
template <class Exec, class Tets, class Compute, class Use>
void visit_corners(Exec const& exec, char const* label, Tets const& tets, std::int64_t points,
                   Compute const& compute, Use const& use) {
  if constexpr (runs_on_host<Exec>) {
    visit_corners_by_share(exec, label, tets, points, compute, use, exec.concurrency());
  } else {
    visit_corners_by_point(exec, label, tets, points, compute, use);
  }
}

/// For each point, the sum of `in_tets` over the tets around it, and their count.
template <class Exec, class Tets, class InTets>
Rows<double, 2, Exec> sums_and_counts(Exec const& exec, Tets const& tets, std::int64_t points,
                                      InTets const& in_tets) {
  auto const sums = zeros<Rows<double, 2, Exec>>(exec, "kordis::fem::sums", points);
  visit_corners(
      exec, "kordis::fem::sum_around_points", tets, points,
      KOKKOS_LAMBDA(std::int64_t e) { return static_cast<double>(entry(in_tets, e, 0)); },
      KOKKOS_LAMBDA(std::int64_t v, double value) {
        sums(v, 0) += value;
        sums(v, 1) += 1;
      });
  return sums;
}

}  // namespace kordis::detail
