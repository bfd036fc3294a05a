#pragma once

// Checks on a caller's own matrices. The schemes imply the diagonal, so a matrix with other
// properties would give a plausible wrong wave.

#include <cstdint>

#include "kordis/sparse/detail/checks.hpp"
#include "kordis/tissue/detail/nodal.hpp"

namespace kordis::detail {

template <class Exec>
void require_stiffness(Exec const& exec, CsrMatrix<Exec> const& k, std::int64_t rows) {
  require_square(exec, "stiffness", k, rows);
  auto const fail_at = [](std::int64_t row, char const* problem) {
    if (row >= 0) throw InputError(text("argument 'stiffness': row ", row, problem));
  };
  constexpr double rounding = 1e-6;  // allows for assembly in float
  fail_at(first_where(
              exec, rows,
              KOKKOS_LAMBDA(std::int64_t row) {
                double sum = 0;
                bool has_diagonal = false;
                for (auto j = k.offsets(row); j < k.offsets(row + 1); ++j) {
                  sum += k.values(j);
                  has_diagonal = has_diagonal || k.columns(j) == row;
                }
                if (k.offsets(row) == k.offsets(row + 1)) return false;
                return !has_diagonal || !(math::fabs(sum) <= rounding * diagonal_entry(k, row));
              }),
          " must sum to zero, with a diagonal entry that is not negative");
  fail_at(first_where(
              exec, rows,
              KOKKOS_LAMBDA(std::int64_t row) {
                double const allowed = rounding * diagonal_entry(k, row);
                for (auto j = k.offsets(row); j < k.offsets(row + 1); ++j) {
                  if (math::fabs(k.values(j) - entry_at(k, k.columns(j), row)) > allowed)
                    return true;
                }
                return false;
              }),
          " differs from its column; the matrix must be symmetric");
}

/// Collective. The lumped mass, once the mass is known to have the stiffness' entries.
template <class Exec>
Array<double, Exec> checked_row_sums(Exec const& exec, Partition const& partition,
                                     CsrMatrix<Exec> const& stiffness,
                                     CsrMatrix<Exec> const& mass) {
  std::int64_t const rows = partition.local_points();
  check_collectively(partition.communicator(), [&] {
    require_square(exec, "stiffness", stiffness, rows);
    require_square(exec, "mass", mass, rows);
  });
  auto const sums = uninitialized<Array<double, Exec>>(exec, "kordis::tissue::mass", rows);
  auto const bad = first_where(
      exec, rows, KOKKOS_LAMBDA(std::int64_t row) {
        if (mass.offsets(row) != stiffness.offsets(row) ||
            mass.offsets(row + 1) != stiffness.offsets(row + 1))
          return true;
        sums(row) = 0;
        for (auto j = mass.offsets(row); j < mass.offsets(row + 1); ++j) {
          if (mass.columns(j) != stiffness.columns(j)) return true;
          sums(row) += mass.values(j);
        }
        return false;
      });
  check_collectively(partition.communicator(), [&] {
    if (bad >= 0)
      throw InputError(text("row ", bad, " of 'mass' has other entries than that of 'stiffness'"));
  });
  return sums;
}

/// Collective. `mass` is overwritten.
template <class Exec, class Points>
Discretisation<Exec> given_discretisation(Exec const& exec, Points const& points,
                                          Partition const& partition,
                                          CsrMatrix<Exec> const& stiffness,
                                          Array<double, Exec> const& mass) {
  static_assert(usable_views<Exec, 2, Points>);
  check_collectively(partition.communicator(), [&] {
    require_shape("points", points, partition.local_points(), 3);
    require_extent("lumped_mass", mass, 0, partition.local_points());
    require_stiffness(exec, stiffness, partition.local_points());
  });
  auto const space = nodal_discretisation<Exec>(
      exec, as_rows<double, 3>(exec, "kordis::tissue::points", points), partition, stiffness, mass);
  auto const massless = first_where(
      exec, length(mass), KOKKOS_LAMBDA(std::int64_t v) {
        return !(mass(v) < 1e300) ||
               (diagonal_entry(stiffness, v) > 0 ? mass(v) <= 0 : mass(v) < 0);
      });
  check_collectively(partition.communicator(), [&] {
    if (massless < 0) return;
    throw InputError(text("the point with global id ", partition.global_ids()[massless],
                          " has a lumped mass of ", read_one(exec, mass, massless),
                          ", which must be positive"));
  });
  return space;
}

}  // namespace kordis::detail
