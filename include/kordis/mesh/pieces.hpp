#pragma once

// Two points are doubles if they are closer than a hundredth of the mesh's shortest edge. Parts
// that were meshed apart have them along their seam, and nothing conducts across it.

#include <cstdint>
#include <vector>

#include "kordis/core/detail/linkage.hpp"
#include "kordis/mesh/tet_mesh.hpp"

namespace kordis {

/// How a mesh hangs together.
struct MeshPieces {
  /// Tets that are joined through shared points.
  struct Piece {
    std::int64_t tets = 0;       ///< how many
    std::int32_t first_tet = 0;  ///< the lowest number among them
  };
  std::vector<Piece> pieces;                 ///< those with the most tets first
  std::vector<std::int32_t> doubled_points;  ///< that lie on a point with a lower number, ascending
};

/// Finds a whole mesh's pieces, and its doubled points: those that are closer to an earlier one
/// than a hundredth of the shortest edge. Runs on the host, in linear time. Not collective.
KORDIS_ONCE MeshPieces find_pieces(TetMesh const& mesh);

/// The numbers with which arrays and lists follow a mesh through `weld_points`.
struct Welding {
  std::vector<std::int32_t> point_numbers;  ///< for each old point, its new number
  std::vector<std::int32_t> kept_points;    ///< for each new point, its old number, ascending
  std::vector<std::int32_t> kept_tets;      ///< for each new tet, its old number, ascending
};

/// Replaces each doubled point by the first of its kind, in the tets and the surfaces.
///
/// \param mesh keeps its order and tags. Tets and triangles that the weld collapses, or makes equal
///             to earlier ones, are removed. A mesh without doubled points does not change.
/// \return the old and new numbers
///
/// Runs on the host, on a whole mesh. Not collective.
KORDIS_ONCE Welding weld_points(TetMesh& mesh);

}  // namespace kordis

#ifndef KORDIS_COMPILED
#include "kordis/mesh/detail/pieces_definitions.hpp"
#endif
