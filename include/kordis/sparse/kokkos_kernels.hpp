#pragma once

#include <KokkosSparse_CrsMatrix.hpp>
#include <KokkosSparse_spmv.hpp>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "kordis/sparse/csr.hpp"

namespace kordis {

/// Kokkos Kernels' matrix. On a GPU its offsets are `int`, or the vendor's library is not called.
template <class Exec, class Real = double>
using KokkosKernelsMatrix =
    KokkosSparse::CrsMatrix<Real, std::int32_t, Kokkos::Device<Exec, typename Exec::memory_space>,
                            void, std::conditional_t<detail::runs_on_host<Exec>, std::size_t, int>>;

/// The matrix as Kokkos Kernels takes it. It shares the columns and values. Waits for `exec`.
/// \throws InputError past 2^31 - 1 entries on a GPU
template <class Exec, class Real>
KokkosKernelsMatrix<Exec, Real> to_kokkos_kernels(Exec const& exec, CsrMatrix<Exec, Real> const& a,
                                                  std::int64_t columns) {
  using Offset = typename KokkosKernelsMatrix<Exec, Real>::non_const_size_type;
  if (a.values.extent(0) > static_cast<std::size_t>(std::numeric_limits<Offset>::max()))
    throw InputError("the matrix has too many entries for Kokkos Kernels; use more ranks");
  auto const offsets = detail::converted<Offset>(exec, "kordis::sparse::offsets", a.offsets);
  exec.fence();
  return KokkosKernelsMatrix<Exec, Real>(
      "kordis::sparse::kokkos_kernels", static_cast<std::int32_t>(a.rows()),
      static_cast<std::int32_t>(columns), a.values.extent(0), a.values, offsets, a.columns);
}

}  // namespace kordis
