#pragma once

#include <cstdint>

#include "kordis/core/detail/pack.hpp"
#include "kordis/core/detail/views.hpp"
#include "kordis/sparse/csr.hpp"

namespace kordis::detail {

/// The entries off the diagonal, in slices of rows that are each padded to their longest row and
/// stored column by column. A GPU warp reads a slice coalesced; a CPU thread takes a whole slice,
/// which gives it independent sums and no branch on row length.
template <class Exec, class Real>
struct SlicedEll {
  static constexpr int height = runs_on_host<Exec> ? 4 : warp_width;
  static constexpr int rows_per_thread = runs_on_host<Exec> ? height : 1;

  /// A CPU asks for the matrix this many entries early, as its own prefetcher stops at each page.
  /// Both arrays have as many to spare. Once the columns are there, it asks for x.
  static constexpr int lookahead = runs_on_host<Exec> ? 512 : 0;

  std::int64_t rows = 0;
  Array<std::int64_t, Exec> offsets;
  Array<std::int32_t, Exec> columns;
  Array<Real, Exec> values;

  std::int64_t threads() const { return (rows + rows_per_thread - 1) / rows_per_thread; }

  /// Calls `use(column, value)` for a row's entries, and for its padding, whose values are zero.
  template <class Use>
  KORDIS_INLINE void for_each_entry(std::int64_t row, Use const& use) const {
    std::int64_t const end = offsets(row / height + 1);
    for (auto k = offsets(row / height) + row % height; k < end; k += height)
      use(columns(k), values(k));
  }

  /// Calls `use(row, sum)` for each of the thread's rows. The sum is of a_ij x_j or, with
  /// `Differences`, of a_ij (x_j - x_i), which is exactly zero for a constant x.
  template <bool Differences, class X, class Use>
  KORDIS_INLINE void row_sums(std::int64_t thread, X const& x, Use const& use) const {
    std::int64_t const first = thread * rows_per_thread;
    std::int64_t const slice = first / height;
    constexpr int width =
        rows_per_thread < pack_width<Exec, Real> ? rows_per_thread : pack_width<Exec, Real>;
    constexpr int packs = rows_per_thread / width;
    using Rows = Pack<Real, width>;
    Rows sums[packs];
    Rows own[packs];
    KORDIS_UNROLL
    for (int p = 0; p < packs; ++p) {
      sums[p] = 0;
      own[p] = Rows::generate([&](int lane) {
        std::int64_t const row = first + p * width + lane;
        return Differences && row < rows ? static_cast<Real>(x[row]) : Real(0);
      });
    }
    std::int32_t const* const column = device_pointer<Exec>(columns);
    std::int64_t const end = offsets(slice + 1);
    for (std::int64_t k = offsets(slice) + first % height; k < end; k += height) {
      if constexpr (lookahead > 0) {
        prefetch(device_pointer<Exec>(values) + k + lookahead);
        prefetch(column + k + lookahead);
        prefetch(&x[column[k + lookahead / 4]]);
      }
      KORDIS_UNROLL
      for (int p = 0; p < packs; ++p) {
        auto const there = Rows::generate(
            [&](int lane) { return static_cast<Real>(x[column[k + p * width + lane]]); });
        sums[p] = sums[p] + Rows::load(device_pointer<Exec>(values) + k + p * width) *
                                (Differences ? there - own[p] : there);
      }
    }
    KORDIS_UNROLL
    for (int r = 0; r < rows_per_thread; ++r) {
      if (first + r < rows) use(first + r, sums[r / width][r % width]);
    }
  }
};

struct Unscaled {
  KORDIS_INLINE double operator()(std::int64_t /*row*/) const { return 1; }
};

template <class Real, class Exec>
Array<Real, Exec> diagonal_of(Exec const& exec, CsrMatrix<Exec> const& a) {
  auto const diagonal =
      uninitialized<Array<Real, Exec>>(exec, "kordis::sparse::diagonal", a.rows());
  Kokkos::parallel_for(
      "kordis::sparse::diagonal", range(exec, a.rows()), KOKKOS_LAMBDA(std::int64_t row) {
        diagonal(row) = static_cast<Real>(diagonal_entry(a, row));
      });
  return diagonal;
}

/// The non-zero entries of `a` off its diagonal, row i times `scale(i)`.
template <class Real, class Exec, class Scale>
SlicedEll<Exec, Real> off_diagonal(Exec const& exec, CsrMatrix<Exec> const& a, Scale const& scale) {
  SlicedEll<Exec, Real> ell;
  constexpr int height = SlicedEll<Exec, Real>::height;
  ell.rows = a.rows();
  std::int64_t const slices = (ell.rows + height - 1) / height;
  ell.offsets =
      uninitialized<Array<std::int64_t, Exec>>(exec, "kordis::sparse::slices", slices + 1);
  Kokkos::parallel_for(
      "kordis::sparse::slice_widths", range(exec, slices), KOKKOS_LAMBDA(std::int64_t slice) {
        std::int64_t widest = 0;
        for (auto row = slice * height; row < (slice + 1) * height && row < ell.rows; ++row) {
          std::int64_t width = 0;
          for (auto k = a.offsets(row); k < a.offsets(row + 1); ++k) {
            if (a.columns(k) != row && a.values(k) != 0) ++width;
          }
          if (width > widest) widest = width;
        }
        ell.offsets(slice) = widest * height;
      });
  std::int64_t const entries = counts_to_offsets(exec, ell.offsets);
  ell.columns =
      zeros<Array<std::int32_t, Exec>>(exec, "kordis::sparse::columns", entries + ell.lookahead);
  ell.values =
      uninitialized<Array<Real, Exec>>(exec, "kordis::sparse::values", entries + ell.lookahead);
  Kokkos::parallel_for(
      "kordis::sparse::fill_slices", range(exec, slices * height), KOKKOS_LAMBDA(std::int64_t row) {
        std::int64_t at = ell.offsets(row / height) + row % height;
        if (row < ell.rows) {
          double const factor = scale(row);
          for (auto k = a.offsets(row); k < a.offsets(row + 1); ++k) {
            if (a.columns(k) == row || a.values(k) == 0) continue;
            ell.columns(at) = a.columns(k);
            ell.values(at) = static_cast<Real>(factor * a.values(k));
            at += height;
          }
        }
        for (; at < ell.offsets(row / height + 1); at += height) {
          ell.columns(at) = static_cast<std::int32_t>(row < ell.rows ? row : ell.rows - 1);
          ell.values(at) = 0;
        }
      });
  return ell;
}

}  // namespace kordis::detail
