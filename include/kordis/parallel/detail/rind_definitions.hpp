#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>
#include <vector>

#include "kordis/mesh/detail/topology.hpp"
#include "kordis/parallel/detail/rind.hpp"

namespace kordis::detail {

KORDIS_ONCE OuterFaces outer_faces(TetMesh const& local, MeshNumbering const& numbering) {
  OuterFaces outer;
  outer.faces = boundary_faces(local, &outer.tets);
  if (numbering.comm.size() == 1) return outer;
  // A face between two ranks comes twice to the owner of its lowest corner.
  using Face = std::array<std::int64_t, 4>;
  auto const& ids = numbering.point_ids;
  std::vector<Face> asked;
  for (auto face : outer.faces) {
    std::sort(face.begin(), face.end(), [&](auto a, auto b) { return ids[a] < ids[b]; });
    asked.push_back({ids[face[0]], ids[face[1]], ids[face[2]], numbering.owners[face[0]]});
  }
  auto const home = [](Face const& face) { return static_cast<int>(face[3]); };
  auto const is_single =
      ask<std::uint8_t>(numbering.comm, asked, home, [](std::vector<Face> const& all) {
        std::vector<std::pair<Face, std::size_t>> sorted(all.size());
        for (std::size_t k = 0; k < all.size(); ++k) sorted[k] = {all[k], k};
        std::sort(sorted.begin(), sorted.end());
        std::vector<std::uint8_t> single(all.size(), 1);
        for (std::size_t k = 1; k < sorted.size(); ++k) {
          if (sorted[k].first == sorted[k - 1].first)
            single[sorted[k].second] = single[sorted[k - 1].second] = 0;
        }
        return single;
      });
  OuterFaces kept;
  for (std::size_t f = 0; f < is_single.size(); ++f) {
    if (is_single[f] == 0) continue;
    kept.faces.push_back(outer.faces[f]);
    kept.tets.push_back(outer.tets[f]);
  }
  return kept;
}

KORDIS_ONCE Rind gather_rind(TetMesh const& local, MeshNumbering const& numbering,
                             Ids more_points) {
  struct TetOfFace {
    std::int64_t id;
    std::array<std::int64_t, 4> corners;
    std::array<std::uint8_t, 3> face;  ///< which of them
  };
  std::vector<TetOfFace> all;
  {
    auto const outer = outer_faces(local, numbering);
    all.resize(outer.faces.size());
    for (std::size_t f = 0; f < all.size(); ++f) {
      auto const& tet = local.tets[outer.tets[f]];
      all[f].id = numbering.tet_ids[outer.tets[f]];
      for (int k = 0; k < 4; ++k) all[f].corners[k] = numbering.point_ids[tet[k]];
      for (int c = 0; c < 3; ++c) {
        all[f].face[c] = static_cast<std::uint8_t>(
            std::find(tet.begin(), tet.end(), outer.faces[f][c]) - tet.begin());
      }
    }
  }
  all = gather_lists(numbering.comm, std::move(all));
  std::sort(all.begin(), all.end(), [](auto const& a, auto const& b) { return a.id < b.id; });

  Rind rind;
  auto& ids = rind.point_ids = std::move(more_points);
  for (auto const& tet : all) ids.insert(ids.end(), tet.corners.begin(), tet.corners.end());
  sort_without_repeats(ids);
  for (auto const& entry : numbering.surfaces) {
    for (auto const& triangle : entry.second.triangles)
      ids.insert(ids.end(), triangle.begin(), triangle.end());
  }
  sort_without_repeats(ids);
  auto const number = [&](std::int64_t id) { return place_among(ids, id); };
  struct Face {
    Triangle ascending;
    Triangle corners;
    std::int32_t tet;
  };
  std::vector<Face> faces;
  faces.reserve(all.size());
  for (auto const& [id, corners, which] : std::exchange(all, {})) {
    auto& tets = rind.mesh.tets;
    if (tets.empty() || rind.tet_ids.back() != id) {
      tets.push_back(
          {number(corners[0]), number(corners[1]), number(corners[2]), number(corners[3])});
      rind.tet_ids.push_back(id);
    }
    Triangle const face{tets.back()[which[0]], tets.back()[which[1]], tets.back()[which[2]]};
    auto& made = faces.emplace_back(Face{face, face, static_cast<std::int32_t>(tets.size() - 1)});
    std::sort(made.ascending.begin(), made.ascending.end());
  }
  std::sort(faces.begin(), faces.end(),
            [](auto const& a, auto const& b) { return a.ascending < b.ascending; });
  for (auto const& face : std::exchange(faces, {})) {
    rind.outer.faces.push_back(face.corners);
    rind.outer.tets.push_back(face.tet);
  }
  rind.mesh.surfaces = surfaces_by_number(numbering, number);
  rind.mesh.points =
      Slabs::even(numbering.comm, numbering.points).move(numbering.point_ids, local.points, ids);
  return rind;
}

}  // namespace kordis::detail
