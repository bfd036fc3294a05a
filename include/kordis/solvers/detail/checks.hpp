#pragma once

#include "kordis/core/detail/views.hpp"
#include "kordis/solvers/options.hpp"

namespace kordis::detail {

inline void require_valid(SolverOptions const& options) {
  if (!(options.tolerance > 0 && options.tolerance < 1)) {
    throw InputError(
        text("the solver's tolerance must lie between 0 and 1, but is ", options.tolerance));
  }
  if (options.single_precision && options.tolerance < 1e-6) {
    throw InputError(text("a solve in float cannot reach a tolerance of ", options.tolerance,
                          "; the least is 1e-6"));
  }
  if (options.max_iterations < 1) {
    throw InputError(
        text("the solver's iteration limit must be positive, but is ", options.max_iterations));
  }
}

inline void require_in_double(SolverOptions const& options) {
  require_valid(options);
  if (options.single_precision) throw InputError("only the solvers pcg and pcg-csr work in float");
}

template <class Vector>
void require_vectors(Vector const& rhs, Vector const& solution, std::int64_t rows) {
  require_extent("rhs", rhs, 0, rows);
  require_extent("solution", solution, 0, rows);
}

}  // namespace kordis::detail
