#pragma once

#include <string>

#include "kordis/solvers/linear_solver.hpp"

namespace kordis::detail {

/// Passes a report on, or throws.
template <class Exec>
SolveReport converged(SolveReport const& outcome, std::string const& field,
                      LinearSolver<Exec> const& solver) {
  if (outcome.converged) return outcome;
  throw RunError(text("the solve for ", field, " did not converge: ", solver.name(),
                      " reached a relative residual of ", outcome.relative_residual, " in ",
                      outcome.iterations,
                      " iterations. Allow more iterations, or loosen the tolerance"));
}

}  // namespace kordis::detail
