#pragma once

#include <memory>

#include "kordis/solvers/detail/csr_product.hpp"
#include "kordis/solvers/pcg.hpp"

namespace kordis {

/// `pcg_solver` with Kokkos Kernels' CSR product in place of our ELLPACK one. Not collective.
/// \throws InputError as that does
template <class Exec = Kokkos::DefaultExecutionSpace>
LinearSolver<Exec> pcg_csr_solver(SolverOptions const& options = {}) {
  return LinearSolver<Exec>(std::make_shared<detail::PcgMethod<Exec, detail::CsrProduct>>(options));
}

#ifdef KORDIS_COMPILED
extern template LinearSolver<Kokkos::DefaultExecutionSpace> pcg_csr_solver(SolverOptions const&);
#endif

}  // namespace kordis
