#pragma once

// This header takes most of a minute to compile. Include it in one file, and pass the solver on; or
// link Kordis::compiled, which has it for the default execution space, the only one that Tpetra
// uses.

#include <Teuchos_ParameterList.hpp>

#include "kordis/solvers/linear_solver.hpp"

namespace kordis {

/// Belos' conjugate gradients, preconditioned by MueLu's smoothed aggregation. It needs `MPI_Init`,
/// even on one rank. Not collective.
///
/// \param options    when to stop
/// \param parameters MueLu's own, which override ours. With any but "use kokkos refactor", MueLu
///                   also smooths the finest level, which is slower.
/// \throws InputError for a tolerance outside (0, 1), or no iterations
template <class Exec = Kokkos::DefaultExecutionSpace>
LinearSolver<Exec> muelu_solver(SolverOptions const& options = {},
                                Teuchos::ParameterList const& parameters = {});

}  // namespace kordis

#ifndef KORDIS_COMPILED
#include "kordis/solvers/detail/muelu_cg.hpp"
#endif
