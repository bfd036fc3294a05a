#pragma once

#include <memory>

#include "kordis/solvers/detail/jacobi_pcg.hpp"
#include "kordis/solvers/linear_solver.hpp"

namespace kordis {

/// Jacobi-preconditioned conjugate gradients, which need Kokkos alone. A solve allocates nothing,
/// and on one rank it waits for the device once in four iterations. Not collective.
/// \throws InputError for a tolerance outside (0, 1), or no iterations
template <class Exec = Kokkos::DefaultExecutionSpace>
LinearSolver<Exec> pcg_solver(SolverOptions const& options = {}) {
  return LinearSolver<Exec>(std::make_shared<detail::PcgMethod<Exec>>(options));
}

#ifdef KORDIS_COMPILED
extern template LinearSolver<Kokkos::DefaultExecutionSpace> pcg_solver(SolverOptions const&);
#endif

}  // namespace kordis
