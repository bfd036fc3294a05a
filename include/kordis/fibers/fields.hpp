#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kordis/fibers/rule.hpp"
#include "kordis/fibers/surfaces.hpp"
#include "kordis/parallel/partition.hpp"
#include "kordis/solvers/linear_solver.hpp"

namespace kordis {

/// Options of `solve_fiber_fields`.
struct FieldOptions {
  /// The apex is the point of the mesh nearest to this, in mm. Without it, it is the points flagged
  /// `OnSurface::apex`, or else the epicardial point farthest from the base through the tissue.
  std::optional<Point> apex;
};

/// What `solve_fiber_fields` found, and this rank's times.
struct FieldReport {
  /// One linear solve.
  struct Solve {
    std::string field;   ///< "phi_lv", "phi_rv", "psi_ab", or "apex" for the search for it
    SolveReport report;  ///< its iterations and residual
  };
  std::optional<Point> apex;                   ///< in mm, unless it was a surface
  std::vector<Solve> solves;                   ///< in the order in which they ran
  double assemble_seconds = 0;                 ///< for the matrix, and the checks of the mesh
  double setup_seconds = 0;                    ///< for the preconditioners
  double solve_seconds = 0;                    ///< for the iterations
  std::vector<double> seconds_of_solves = {};  ///< the part of those for each of `solves`
};

/// Collective. Solves for the four Laplace fields of the rule-based method.
///
/// \param exec      where to run
/// \param points    (n, 3): this rank's, in mm
/// \param tets      (m, 4): this rank's, each on one rank only
/// \param partition which points the ranks share
/// \param surfaces  (n): `OnSurface` flags, which are merged between ranks
/// \param solver    such as `pcg_solver` or `muelu_solver`
/// \param fields    (n, 4), written, with the columns of `FiberField`
/// \param options   where the apex is
/// \return the apex, and what the solves took
/// \throws InputError for a wrong extent, a flat tet, a missing surface, an apex that is far from
///         the mesh, or a part of the mesh that does not touch the wall, the base and the apex
/// \throws RunError if a solve does not converge
template <class Exec, class Points, class Tets, class Surfaces, class Fields>
FieldReport solve_fiber_fields(Exec const& exec, Points const& points, Tets const& tets,
                               Partition const& partition, Surfaces const& surfaces,
                               LinearSolver<Exec> const& solver, Fields const& fields,
                               FieldOptions const& options = {});

}  // namespace kordis

#include "kordis/fibers/detail/field_solver.hpp"
