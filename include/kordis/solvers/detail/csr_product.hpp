#pragma once

#include <type_traits>

#include "kordis/solvers/detail/jacobi_pcg.hpp"
#include "kordis/sparse/kokkos_kernels.hpp"

namespace kordis::detail {

/// `EllpackProduct`'s interface on Kokkos Kernels.
template <class Exec, class Real>
class CsrProduct {
 public:
  using Vector = Array<Real, Exec>;
  static constexpr char const* solver_name = "pcg-csr";

  CsrProduct(Exec const& exec, OwnedRows<Exec> const& rows)
      : diagonal_(diagonal_of<Real>(exec, rows.matrix)),
        matrix_(to_kokkos_kernels(exec, in_precision(exec, rows.matrix), rows.columns())) {}

  Array<Real const, Exec> diagonal() const { return diagonal_; }

  void apply(Exec const& exec, CgState const* /*state*/, Vector const& p, Vector const& q,
             Array<double, Exec> const& curvature) const {
    if (length(q) > 0) multiply(exec, p, q);
    Kokkos::parallel_reduce(
        "kordis::solvers::pcg_dot", range(exec, length(q)),
        KOKKOS_LAMBDA(std::int64_t row, double& total) { total += double{p(row)} * q(row); },
        Kokkos::subview(curvature, 0));
  }

 private:
  static CsrMatrix<Exec, Real> in_precision(Exec const& exec, CsrMatrix<Exec> const& a) {
    if constexpr (std::is_same_v<Real, double>) {
      return a;
    } else {
      return {a.offsets, a.columns, converted<Real>(exec, "kordis::sparse::values", a.values)};
    }
  }

  void multiply(Exec const& exec, Vector const& p, Vector const& q) const {
    if constexpr (kokkos_kernels_takes_instances) {
      KokkosSparse::spmv(exec, "N", Real{1}, matrix_, p, Real{0}, q);
    } else {
      exec.fence();
      KokkosSparse::spmv("N", Real{1}, matrix_, p, Real{0}, q);
      Exec().fence();
    }
  }

  Vector diagonal_;
  KokkosKernelsMatrix<Exec, Real> matrix_;
};

}  // namespace kordis::detail
