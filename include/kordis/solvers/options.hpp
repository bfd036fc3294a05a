#pragma once

namespace kordis {

/// When an iterative solver stops.
struct SolverOptions {
  double tolerance = 1e-8;     ///< of the residual's norm, relative to that of the right-hand side
  int max_iterations = 20000;  ///< it then reports that it has not converged
  /// `pcg_solver` and `pcg_csr_solver` then keep their matrix and vectors in float. The true error
  /// cannot fall below about 1e-7 times the condition number, whatever residual they report. So it
  /// suits Crank-Nicolson's matrix, and not Laplace's. The tolerance must be 1e-6 or more.
  bool single_precision = false;
};

/// How a solve ended. It is the same on all ranks.
struct SolveReport {
  int iterations = 0;            ///< that were taken
  double relative_residual = 0;  ///< as in `SolverOptions::tolerance`
  bool converged = true;         ///< if not, the solution is the last iterate
};

}  // namespace kordis
