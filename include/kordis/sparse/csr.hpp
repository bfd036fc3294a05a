#pragma once

#include <cstdint>

#include "kordis/core/detail/views.hpp"

namespace kordis {

/// Compressed sparse rows. Row i is entries `offsets(i)` up to `offsets(i + 1)`, sorted by column.
template <class Exec, class Real = double>
struct CsrMatrix {
  Kokkos::View<std::int64_t*, typename Exec::memory_space> offsets;  ///< rows + 1 starts
  Kokkos::View<std::int32_t*, typename Exec::memory_space> columns;  ///< of each entry
  Kokkos::View<Real*, typename Exec::memory_space> values;           ///< of each entry

  /// The number of rows.
  KORDIS_INLINE std::int64_t rows() const {
    return offsets.extent(0) == 0 ? 0 : detail::length(offsets) - 1;
  }
};

/// y = A x, for rank-1 views. Not collective. Allocates nothing, and may return before it ends.
/// \throws InputError unless `y` has an entry for each row
template <class Exec, class Real, class X, class Y>
void multiply(Exec const& exec, CsrMatrix<Exec, Real> const& a, X const& x, Y const& y) {
  static_assert(detail::usable_views<Exec, 1, X, Y>);
  detail::require_extent("y", y, 0, a.rows());
  Kokkos::parallel_for(
      "kordis::sparse::multiply_csr", detail::range(exec, a.rows()),
      KOKKOS_LAMBDA(std::int64_t row) {
        Real sum = 0;
        for (auto k = a.offsets(row); k < a.offsets(row + 1); ++k) {
          sum += a.values(k) * static_cast<Real>(x(a.columns(k)));
        }
        y(row) = static_cast<detail::ValueOf<Y>>(sum);
      });
}

}  // namespace kordis

#include "kordis/sparse/detail/csr_rows.hpp"
