#pragma once

// This header is slow to compile. Include it in one file, and pass the solver on.

#include "kordis/potential/gmres.hpp"

namespace kordis {

/// Belos' restarted GMRES. It needs `Kordis::trilinos`.
/// \throws InputError for options that are out of range
inline MatrixFreeSolver belos_gmres_solver(SolverOptions const& options = gmres_defaults);

}  // namespace kordis

#include "kordis/potential/detail/belos.hpp"
