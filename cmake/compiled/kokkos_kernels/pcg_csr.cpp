#include "kordis/solvers/kokkos_kernels.hpp"

namespace kordis {

template LinearSolver<detail::DefaultExec> pcg_csr_solver(SolverOptions const&);

}  // namespace kordis
