#pragma once

#include "kordis/solvers/detail/jacobi_pcg.hpp"
#include "kordis/sparse/kokkos_kernels.hpp"

namespace kordis::detail {

/// `EllpackProduct`'s interface on Kokkos Kernels.
template <class Exec>
class CsrProduct {
 public:
  using Vector = Array<double, Exec>;
  static constexpr char const* solver_name = "pcg-csr";

  CsrProduct(Exec const& exec, OwnedRows<Exec> const& rows)
      : diagonal_(diagonal_of<double>(exec, rows.matrix)),
        matrix_(to_kokkos_kernels(exec, rows.matrix, rows.columns())) {}

  Array<double const, Exec> diagonal() const { return diagonal_; }

  void apply(Exec const& exec, CgState const* /*state*/, Vector const& p, Vector const& q,
             Vector const& curvature) const {
    if (length(q) > 0) multiply(exec, p, q);
    Kokkos::parallel_reduce(
        "kordis::solvers::pcg_dot", range(exec, length(q)),
        KOKKOS_LAMBDA(std::int64_t row, double& total) { total += p(row) * q(row); },
        Kokkos::subview(curvature, 0));
  }

 private:
  void multiply(Exec const& exec, Vector const& p, Vector const& q) const {
    if constexpr (kokkos_kernels_takes_instances) {
      KokkosSparse::spmv(exec, "N", 1.0, matrix_, p, 0.0, q);
    } else {
      exec.fence();
      KokkosSparse::spmv("N", 1.0, matrix_, p, 0.0, q);
      Exec().fence();
    }
  }

  Vector diagonal_;
  KokkosKernelsMatrix<Exec> matrix_;
};

}  // namespace kordis::detail
