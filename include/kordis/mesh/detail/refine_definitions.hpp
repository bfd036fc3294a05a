#pragma once

#include <array>
#include <cstdint>
#include <utility>

#include "kordis/mesh/detail/split_tet.hpp"
#include "kordis/mesh/detail/topology.hpp"
#include "kordis/mesh/refine.hpp"

namespace kordis {

KORDIS_ONCE TetMesh refine(TetMesh const& mesh) {
  detail::require_mesh_fits(8.0 * static_cast<double>(mesh.tets.size()), "refine fewer times");
  detail::EdgeTable const edges(mesh.points.size(), mesh.tets);
  TetMesh fine;
  fine.volume_names = mesh.volume_names;
  fine.points = mesh.points;
  for (auto const& edge : edges.ends()) {
    fine.points.push_back(detail::point(detail::centroid(mesh.points, edge)));
  }
  auto const midpoint = [&](std::int32_t a, std::int32_t b) {
    auto const edge = edges.find(a, b);
    if (edge < 0) {
      throw InputError(detail::text("the surface edge from ", detail::vec(mesh.points[a]), " to ",
                                    detail::vec(mesh.points[b]), " is no edge of a tet"));
    }
    return static_cast<std::int32_t>(static_cast<std::int64_t>(mesh.points.size()) + edge);
  };

  fine.tets.reserve(8 * mesh.tets.size());
  for (auto const& tet : mesh.tets) {
    std::array<std::int32_t, 6> mid{};
    for (int k = 0; k < 6; ++k) {
      mid[k] = midpoint(tet[detail::tet_edges[k][0]], tet[detail::tet_edges[k][1]]);
    }
    detail::split_tet(fine.points, tet, mid, fine.tets);
  }
  for (auto const tag : mesh.tet_tags) fine.tet_tags.insert(fine.tet_tags.end(), 8, tag);

  for (auto const& [tag, surface] : mesh.surfaces) {
    auto& split = fine.surfaces[tag];
    split.name = surface.name;
    for (auto const& [a, b, c] : surface.triangles) {
      auto const ab = midpoint(a, b);
      auto const bc = midpoint(b, c);
      auto const ca = midpoint(c, a);
      split.triangles.insert(split.triangles.end(),
                             {{a, ab, ca}, {ab, b, bc}, {ca, bc, c}, {ab, bc, ca}});
    }
  }
  return fine;
}

}  // namespace kordis
