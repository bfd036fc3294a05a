#pragma once

#include <functional>
#include <string>
#include <vector>

#include "kordis/solvers/linear_solver.hpp"

namespace kordis {

/// A method for a square system that is known by its product alone. The vectors are on the host, as
/// copying them costs nothing beside a dense product.
struct MatrixFreeSolver {
  /// All unknowns, the same on every rank.
  using Vector = std::vector<double>;
  /// The matrix times a vector.
  using Product = std::function<Vector(Vector const&)>;

  std::string name;  ///< for reports
  /// Solves from a guess of zero, and resizes `solution`. It reports a failure to converge.
  std::function<SolveReport(Product const& product, Vector const& rhs, Vector& solution)> solve;
};

/// The options of both GMRES solvers, unless others are given.
inline constexpr SolverOptions gmres_defaults{/*tolerance=*/1e-6, /*max_iterations=*/200};

/// Restarted GMRES, for builds without Trilinos; see `belos_gmres_solver`.
/// \throws InputError for options that are out of range
inline MatrixFreeSolver gmres_solver(SolverOptions const& options = gmres_defaults);

}  // namespace kordis

#include "kordis/potential/detail/gmres.hpp"
