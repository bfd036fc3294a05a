#pragma once

#include <array>
#include <cstdint>

#include "kordis/grid/body.hpp"
#include "kordis/grid/detail/packing.hpp"
#include "kordis/grid/voxel_grid.hpp"

namespace kordis {

/// Of a solid or a shell of unit density.
struct Moments {
  double size = 0;                    ///< volume or area; in 2D, area or length; in powers of mm
  Point centroid = {};                ///< in mm
  std::array<Point, 3> inertia = {};  ///< the tensor about the centroid, in `size` times mm^2

  /// Joins another part, by the parallel-axis theorem.
  Moments& operator+=(Moments const& other);
};

/// What `measure_shape` finds.
struct ShapeMeasures {
  Moments solid;            ///< of the voxels
  Moments shell;            ///< of the surface, without any cut by an open edge
  double edge_area = 0;     ///< of those cuts, in mm^2
  std::int64_t voxels = 0;  ///< in the body

  /// Whether an open edge cuts the body, which may then not be whole.
  bool touches_edge() const { return edge_area > 0; }

  /// Joins the measures of another block.
  ShapeMeasures& operator+=(ShapeMeasures const& other) {
    solid += other.solid;
    shell += other.shell;
    edge_area += other.edge_area;
    voxels += other.voxels;
    return *this;
  }
};

/// Area, volume, centroids and inertia tensors of a `LevelSetBody` or `VoxelMask`, in one pass. On
/// a block with ghosts they are those of its own voxels. Not collective; it allocates, and waits.
/// \throws InputError for a sample that is not finite, a grid without volume, or a bad option
template <class Exec, class Body>
ShapeMeasures measure_shape(Exec const& exec, VoxelGrid const& grid, Body const& body,
                            IntegralOptions const& options = {});

/// Measures one frame after another, in memory that it keeps. One thread may use it at a time.
template <class Exec = Kokkos::DefaultExecutionSpace>
class ShapeMeter {
 public:
  /// As `measure_shape`, but it allocates only for a larger grid than it has seen, or to smooth a
  /// larger part of a mask.
  template <class Body>
  ShapeMeasures measure(Exec const& exec, VoxelGrid const& grid, Body const& body,
                        IntegralOptions const& options = {});

 private:
  detail::SweepMemory<Exec> memory_;
};

}  // namespace kordis

#include "kordis/grid/detail/moments.hpp"
