#pragma once

#include <array>
#include <utility>
#include <vector>

#include "kordis/grid/body.hpp"
#include "kordis/grid/voxel_grid.hpp"
#include "kordis/potential/detail/system.hpp"
#include "kordis/potential/gmres.hpp"

namespace kordis {

/// Where Laplace's equation holds.
enum class LaplaceDomain {
  interior,  ///< in the body
  exterior,  ///< outside it; far away the potential tends to zero in 3D, and stays bounded in 2D
};

/// Laplace's equation with given values on the surface of a body, by a boundary integral. The body
/// may have any number of parts and cavities. Memory grows with the nodes, and time with their
/// square.
template <class Exec>
class LaplaceProblem {
 public:
  /// Finds the nodes on the surface. Not collective, but every rank gives the whole body.
  ///
  /// \param exec   where to run
  /// \param grid   with open edges and no ghosts
  /// \param body   a `LevelSetBody` or `VoxelMask`, which is not read again
  /// \param domain on which side of the surface the equation holds
  /// \param comm   the ranks that share the products in `solve`
  /// \throws InputError if the body is empty, touches the grid's edge, or is not finite
  template <class Body>
  LaplaceProblem(Exec const& exec, VoxelGrid const& grid, Body const& body,
                 LaplaceDomain domain = LaplaceDomain::interior, Communicator comm = {})
      : system_(exec, grid, body, domain == LaplaceDomain::interior, std::move(comm)) {}

  /// The nodes on the surface, in mm, where `solve` wants its values.
  std::vector<Point> nodes() const { return system_.nodes(); }

  /// For each node, the indices of the two voxels that it lies between.
  std::vector<std::array<std::array<int, 3>, 2>> node_voxels() const {
    return system_.node_voxels();
  }

  /// Collective. Takes a value for each node, the same on all ranks, and may be called again with
  /// others. The report says whether the solver converged.
  /// \throws InputError for the wrong number of values, or one that is not finite
  SolveReport solve(Exec const& exec, std::vector<double> const& values,
                    MatrixFreeSolver const& solver = gmres_solver()) {
    return system_.solve(exec, values, solver);
  }

  /// The potential at any points. Not collective: each rank may ask for its own.
  ///
  /// \param exec   where to run
  /// \param points (n, 3), in mm; they may lie on the surface
  /// \param values (n), written; NaN for points more than a voxel outside the domain
  /// \throws InputError before the first `solve`, or if the extents disagree
  template <class Points, class Values>
  void evaluate(Exec const& exec, Points const& points, Values const& values) const {
    system_.evaluate(exec, points, values);
  }

 private:
  detail::LaplaceSystem<Exec> system_;
};

}  // namespace kordis
