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
    if (a == b) return a;
    auto const edge = edges.find(a, b);
    if (edge < 0) {
      throw InputError(detail::text("the surface edge from ", detail::vec(mesh.points[a]), " to ",
                                    detail::vec(mesh.points[b]), " is no edge of a tet"));
    }
    return static_cast<std::int32_t>(static_cast<std::int64_t>(mesh.points.size()) + edge);
  };

  auto const split_triangle = [&](std::int32_t a, std::int32_t b, std::int32_t c,
                                  auto const& take) {
    auto const ab = midpoint(a, b);
    if (b == c) {
      take(a, ab, ab);
      return take(ab, b, b);
    }
    auto const bc = midpoint(b, c);
    auto const ca = midpoint(c, a);
    take(a, ab, ca);
    take(ab, b, bc);
    take(ca, bc, c);
    take(ab, bc, ca);
  };
  fine.tets.reserve(8 * mesh.tets.size());
  for (std::size_t e = 0; e < mesh.tets.size(); ++e) {
    auto const& tet = mesh.tets[e];
    if (detail::corner_count(tet) < 4) {
      split_triangle(tet[0], tet[1], tet[2], [&](auto a, auto b, auto c) {
        fine.tets.push_back({a, b, c, c});
      });
    } else {
      std::array<std::int32_t, 6> mid{};
      for (int k = 0; k < 6; ++k)
        mid[k] = midpoint(tet[detail::tet_edges[k][0]], tet[detail::tet_edges[k][1]]);
      detail::split_tet(fine.points, tet, mid, fine.tets);
    }
    if (e < mesh.tet_tags.size()) fine.tet_tags.resize(fine.tets.size(), mesh.tet_tags[e]);
  }
  for (auto const& [tag, surface] : mesh.surfaces) {
    auto& split = fine.surfaces[tag];
    split.name = surface.name;
    for (auto const& t : surface.triangles)
      split_triangle(t[0], t[1], t[2], [&](auto a, auto b, auto c) {
        split.triangles.push_back({a, b, c});
      });
  }
  return fine;
}

}  // namespace kordis
