#pragma once

// What checks and pictures need of a mesh that no rank holds whole: the tets on its boundary.

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "kordis/core/detail/linkage.hpp"
#include "kordis/mesh/tet_mesh.hpp"
#include "kordis/parallel/detail/slabs.hpp"
#include "kordis/parallel/mesh_numbering.hpp"

namespace kordis::detail {

/// Faces that point outward, each with its tet.
struct OuterFaces {
  std::vector<Triangle> faces;
  std::vector<std::int32_t> tets;
};

/// Collective. This rank's faces on the boundary of the whole mesh.
KORDIS_ONCE OuterFaces outer_faces(TetMesh const& local, MeshNumbering const& numbering);

/// The tets with a face on the boundary, in the order of the whole mesh, on rank 0. Its `mesh` has
/// the tagged surfaces too. `boundary_faces` does not apply to it, as it has an inner side.
struct Rind {
  TetMesh mesh;
  OuterFaces outer;  ///< in the order that `boundary_faces` gives on the whole mesh
  Ids point_ids;
  Ids tet_ids;
};

/// Collective. Rank 0 may ask for `more_points`.
KORDIS_ONCE Rind gather_rind(TetMesh const& local, MeshNumbering const& numbering,
                             Ids more_points = {});

/// The place of `id` among ascending `ids`.
inline std::int32_t place_among(Ids const& ids, std::int64_t id) {
  return static_cast<std::int32_t>(std::lower_bound(ids.begin(), ids.end(), id) - ids.begin());
}

inline void sort_without_repeats(Ids& ids) {
  std::sort(ids.begin(), ids.end());
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
  ids.shrink_to_fit();
}

/// Collective. 1 at the local points that any rank lists, and 0 at the rest.
inline std::vector<std::uint8_t> marks_at(MeshNumbering const& numbering, Ids const& listed) {
  return Slabs::even(numbering.comm, numbering.points)
      .move(listed, std::vector<std::uint8_t>(listed.size(), 1), numbering.point_ids);
}

/// Collective. The same for the points of the surfaces whose tags rank 0 gives.
inline std::vector<std::uint8_t> marks_on_surfaces(MeshNumbering const& numbering,
                                                   std::vector<int> const& tags) {
  Ids corners;
  for (int const tag : tags) {
    for (auto const& triangle : numbering.surfaces.at(tag).triangles)
      corners.insert(corners.end(), triangle.begin(), triangle.end());
  }
  return marks_at(numbering, corners);
}

/// Collective. The same for the points on the boundary.
inline std::vector<std::uint8_t> marks_on_boundary(TetMesh const& local,
                                                   MeshNumbering const& numbering) {
  Ids corners;
  for (auto const& face : outer_faces(local, numbering).faces) {
    for (auto const v : face) corners.push_back(numbering.point_ids[v]);
  }
  return marks_at(numbering, corners);
}

/// A mesh that has only the tags and names of these surfaces.
inline TetMesh surface_names(MeshNumbering const& numbering) {
  TetMesh mesh;
  for (auto const& [tag, surface] : numbering.surfaces) mesh.surfaces[tag].name = surface.name;
  return mesh;
}

/// A mesh's surfaces by its points' ids, which are their numbers if there are none.
inline std::map<int, MeshNumbering::Surface> surfaces_by_id(TetMesh const& mesh,
                                                            Ids const& ids = {}) {
  std::map<int, MeshNumbering::Surface> surfaces;
  auto const id = [&](std::int32_t v) { return ids.empty() ? std::int64_t{v} : ids[v]; };
  for (auto const& [tag, surface] : mesh.surfaces) {
    auto& made = surfaces[tag];
    made.name = surface.name;
    made.triangles.reserve(surface.triangles.size());
    for (auto const& [a, b, c] : surface.triangles) made.triangles.push_back({id(a), id(b), id(c)});
  }
  return surfaces;
}

/// The reverse.
template <class Number>
std::map<int, Surface> surfaces_by_number(MeshNumbering const& numbering, Number const& number) {
  std::map<int, Surface> surfaces;
  for (auto const& [tag, surface] : numbering.surfaces) {
    auto& made = surfaces[tag];
    made.name = surface.name;
    made.triangles.reserve(surface.triangles.size());
    for (auto const& [a, b, c] : surface.triangles)
      made.triangles.push_back({number(a), number(b), number(c)});
  }
  return surfaces;
}

}  // namespace kordis::detail

#ifndef KORDIS_COMPILED
#include "kordis/parallel/detail/rind_definitions.hpp"
#endif
