#pragma once

#include <array>

#include "kordis/core/vec3.hpp"

namespace kordis {

/// What lies beyond the first and last layer of an axis.
enum class GridEdge {
  open,      ///< nothing: a body that reaches the edge is cut there
  periodic,  ///< the other end
};

/// Where the entries of a view of rank 2 or 3 lie. Entry (i, j, k) is the centre of a voxel, at
/// `origin + i steps[0] + j steps[1] + k steps[2]`. The steps may be unequal, oblique or mirrored.
struct VoxelGrid {
  Point origin = {0, 0, 0};  ///< the centre of the first voxel, in mm
  /// From one voxel to the next along each axis, in mm. In 2D the third is not used.
  std::array<Point, 3> steps = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  /// For each axis. One that is periodic cannot have ghosts.
  std::array<GridEdge, 3> edges = {GridEdge::open, GridEdge::open, GridEdge::open};
  /// For one block of a larger grid: the layers at the low and high end of each axis that are read,
  /// but summed by another block. `ghost_layers` says how many are needed.
  std::array<std::array<int, 2>, 3> ghosts = {};
};

/// A grid along the world's axes, with its first voxel's centre at `origin`. Both are in mm.
inline VoxelGrid aligned_grid(Point const& spacing, Point const& origin = {0, 0, 0}) {
  return {origin, {{{spacing[0], 0, 0}, {0, spacing[1], 0}, {0, 0, spacing[2]}}}};
}

/// How surfaces are found on a grid.
struct IntegralOptions {
  int genus = 1;  ///< of the derivative stencil, from 1 to 7; see `wavelet_stencil`
  /// The deviation of the Gaussian that gives a mask its normals, in the grid's unit. 0 chooses it
  /// from the spacing: 1.5 voxels if they are cubes.
  double smoothing = 0;
};

}  // namespace kordis

#include "kordis/grid/detail/geometry.hpp"
