#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>

#include "kordis/parallel/detail/owned_rows.hpp"

namespace kordis::detail {

/// An upper bound on the eigenvalues of diag(1 / mass) K.
/// For any positive x, max_i (|A| x)_i / x_i bounds them (Collatz and Wielandt). x = 1 gives
/// Gershgorin's bound, and each power iteration tightens it while it stays a bound.
template <class Exec>
double largest_rate(Exec const& exec, OwnedRows<Exec> const& rows,
                    Array<double, Exec> const& inverse_mass) {
  auto const halo = owners_to_ghosts<double>(exec, rows.halo);
  auto const k = rows.matrix;
  auto x = uninitialized<Array<double, Exec>>(exec, "kordis::tissue::mode", rows.columns());
  auto next = uninitialized<Array<double, Exec>>(exec, "kordis::tissue::mode", rows.columns());
  fill(exec, x, 1.0);
  double bound = 1;
  for (int iteration = 0; iteration < 8 && bound > 0; ++iteration) {
    halo.run(exec, x);
    double const scale = 1 / bound;
    Kokkos::parallel_reduce(
        "kordis::tissue::largest_rate", range(exec, rows.rows()),
        KOKKOS_LAMBDA(std::int64_t row, double& most) {
          double sum = 0;
          for (auto j = k.offsets(row); j < k.offsets(row + 1); ++j) {
            sum += math::fabs(k.values(j)) * x(k.columns(j));
          }
          sum *= inverse_mass(row);
          next(row) = sum * scale;
          if (sum > 0 && sum / x(row) > most) most = sum / x(row);
        },
        Kokkos::Max<double>(bound));
    bound = all_reduce(rows.halo.comm, std::max(bound, 0.0), Reduction::max);
    std::swap(x, next);
  }
  return bound;
}

}  // namespace kordis::detail
