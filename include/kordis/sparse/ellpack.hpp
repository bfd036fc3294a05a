#pragma once

#include <cstdint>

#include "kordis/sparse/csr.hpp"
#include "kordis/sparse/detail/sliced_ell.hpp"

namespace kordis {

/// A dense diagonal, plus the other non-zero entries in column-major ELLPACK blocks: of a warp's
/// rows on a GPU, and of 4 on a CPU. Each block is as wide as its longest row.
template <class Exec, class Real = double>
class EllpackMatrix {
 public:
  /// Copies `csr`, which has at least as many columns as rows.
  EllpackMatrix(Exec const& exec, CsrMatrix<Exec> const& csr)
      : diagonal_(detail::diagonal_of<Real>(exec, csr)),
        blocks_(detail::off_diagonal<Real>(exec, csr, detail::Unscaled{})) {}

  /// The number of rows.
  std::int64_t rows() const { return blocks_.rows; }

  /// The entries on the diagonal, on the device.
  Kokkos::View<Real const*, typename Exec::memory_space> diagonal() const { return diagonal_; }

  /// \cond
  detail::SlicedEll<Exec, Real> const& blocks() const { return blocks_; }
  /// \endcond

 private:
  detail::Array<Real, Exec> diagonal_;
  detail::SlicedEll<Exec, Real> blocks_;
};

/// y = A x, for rank-1 views. Not collective. Allocates nothing, and may return before it ends.
/// \throws InputError unless `y` has an entry for each row, and `x` at least as many
template <class Exec, class Real, class X, class Y>
void multiply(Exec const& exec, EllpackMatrix<Exec, Real> const& a, X const& x, Y const& y) {
  static_assert(detail::usable_views<Exec, 1, X, Y>);
  detail::require_extent("y", y, 0, a.rows());
  if (detail::length(x) < a.rows()) detail::require_extent("x", x, 0, a.rows());
  auto const blocks = a.blocks();
  auto const diagonal = a.diagonal();
  Kokkos::parallel_for(
      "kordis::sparse::multiply_ellpack", detail::range(exec, blocks.threads()),
      KOKKOS_LAMBDA(std::int64_t thread) {
        blocks.template row_sums<false>(thread, x, [&](std::int64_t row, Real sum) {
          y(row) = static_cast<detail::ValueOf<Y>>(sum + diagonal(row) * static_cast<Real>(x(row)));
        });
      });
}

}  // namespace kordis
