#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "kordis/core/detail/linkage.hpp"
#include "kordis/core/detail/views.hpp"
#include "kordis/grid/voxel_grid.hpp"
#include "kordis/mesh/tet_mesh.hpp"

namespace kordis {

/// What `mesh_labels` is to mesh.
struct MeshingOptions {
  std::vector<int>
      labels;            ///< of the walls: 1 to 250 of them, above 0. They become the tets' tags.
  double size_mm = 1.5;  ///< the mean length of an edge inside a wall
  std::optional<int> lv_cavity = {};  ///< the label of the left ventricle's blood
  std::optional<int> rv_cavity = {};  ///< and that of the right one's
};

/// A mesh, and where it departs from its image.
struct LabelMesh {
  /// A place of some size.
  struct Place {
    Point position_mm = {};  ///< in it, near its middle
    double size = 0;         ///< in mm^3, or for a hole the length of its rim in mm
  };

  /// Its surfaces are 1 base, 2 epicardium, 3 left and 4 right endocardium. Without a cavity it has
  /// only surface 5, the boundary.
  TetMesh mesh;
  std::map<int, double> image_volumes_mm3;  ///< of each label's voxels
  /// Pieces with under a hundredth of the largest one's volume, which were left out. This list and
  /// the next two begin with the largest.
  std::vector<Place> specks;
  std::vector<Place> thin_walls;  ///< under 1.2 edges or 1.7 voxels, and so thickened
  std::vector<Place> holes;       ///< where a cavity is open, away from its base
};

namespace detail {
using LabelAt = std::function<std::int64_t(int i, int j, int k)>;
KORDIS_ONCE LabelMesh mesh_labels(VoxelGrid const& grid, std::array<int, 3> const& size,
                                  LabelAt const& label_at, MeshingOptions const& options);
}  // namespace detail

/// Fills some labels of a segmentation with tets, inside a smooth surface.
///
/// \param grid    where the voxels lie; it may be oblique, and its slices thick
/// \param labels  (nx, ny, nz), on the host, in any layout. 0 is the background.
/// \param options the labels, and the size of the tets
/// \throws InputError for a label that is absent, a cavity that touches no wall, or a mesh that
///         would not fit in memory
///
/// Runs on one thread of the host. Not collective.
template <class Labels>
LabelMesh mesh_labels(VoxelGrid const& grid, Labels const& labels, MeshingOptions const& options) {
  static_assert(detail::usable_views<Kokkos::DefaultHostExecutionSpace, 3, Labels>);
  return detail::mesh_labels(
      grid, {labels.extent_int(0), labels.extent_int(1), labels.extent_int(2)},
      [&](int i, int j, int k) { return std::llround(labels(i, j, k)); }, options);
}

}  // namespace kordis

#ifndef KORDIS_COMPILED
#include "kordis/meshing/detail/from_image_definitions.hpp"
#endif
