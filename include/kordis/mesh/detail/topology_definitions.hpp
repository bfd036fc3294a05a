#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "kordis/mesh/detail/topology.hpp"

namespace kordis::detail {

KORDIS_ONCE std::vector<Triangle> boundary_faces(TetMesh const& mesh,
                                                 std::vector<std::int32_t>* tet_of_face) {
  auto around = tets_around_points(mesh);
  std::vector<Triangle> boundary;
  std::vector<std::pair<std::uint64_t, std::pair<std::int32_t, int>>> faces;
  for (std::size_t v = 0; v < mesh.points.size(); ++v) {
    faces.clear();
    for (auto const e : around[v]) {
      for (int k = 0; k < 4; ++k) {
        auto const& tet = mesh.tets[e];
        auto const [low, high] =
            std::minmax({tet[tet_faces[k][0]], tet[tet_faces[k][1]], tet[tet_faces[k][2]]});
        if (static_cast<std::size_t>(low) != v) continue;
        auto const middle = tet[0] ^ tet[1] ^ tet[2] ^ tet[3] ^ tet[k] ^ low ^ high;
        faces.push_back({(std::uint64_t(middle) << 32U) | std::uint64_t(high), {e, k}});
      }
    }
    std::sort(faces.begin(), faces.end());
    for (std::size_t i = 0; i < faces.size(); ++i) {
      if (i > 0 && faces[i - 1].first == faces[i].first) continue;
      if (i + 1 < faces.size() && faces[i + 1].first == faces[i].first) continue;
      auto const& tet = mesh.tets[faces[i].second.first];
      auto const* corner = tet_faces[faces[i].second.second];
      Triangle face{tet[corner[0]], tet[corner[1]], tet[corner[2]]};
      if (signed_volume(mesh.points, tet) < 0) std::swap(face[1], face[2]);
      boundary.push_back(face);
      if (tet_of_face != nullptr) tet_of_face->push_back(faces[i].second.first);
    }
  }
  return boundary;
}

KORDIS_ONCE std::vector<std::int32_t> drop_unused_points(TetMesh& mesh) {
  std::vector<std::int32_t> renumbered(mesh.points.size(), -1);
  for (auto const& tet : mesh.tets) {
    for (auto const v : tet) renumbered[v] = 0;
  }
  std::vector<std::int32_t> kept;
  for (std::size_t v = 0; v < mesh.points.size(); ++v) {
    if (renumbered[v] < 0) continue;
    renumbered[v] = static_cast<std::int32_t>(kept.size());
    mesh.points[kept.size()] = mesh.points[v];
    kept.push_back(static_cast<std::int32_t>(v));
  }
  if (kept.size() == mesh.points.size()) return kept;
  mesh.points.resize(kept.size());
  for (auto& tet : mesh.tets) {
    for (auto& v : tet) v = renumbered[v];
  }
  for (auto& entry : mesh.surfaces) {
    auto& triangles = entry.second.triangles;
    for (auto& triangle : triangles) {
      for (auto& v : triangle) v = renumbered[v];
    }
    auto const loose = [](Triangle const& t) { return t[0] < 0 || t[1] < 0 || t[2] < 0; };
    triangles.erase(std::remove_if(triangles.begin(), triangles.end(), loose), triangles.end());
  }
  return kept;
}

KORDIS_ONCE std::vector<bool> repeated_tets(TetMesh const& mesh) {
  Buckets<std::int32_t> by_lowest(mesh.points.size(), [&](auto const& put) {
    for (std::size_t e = 0; e < mesh.tets.size(); ++e) {
      put(*std::min_element(mesh.tets[e].begin(), mesh.tets[e].end()),
          static_cast<std::int32_t>(e));
    }
  });
  std::vector<bool> repeated(mesh.tets.size(), false);
  std::vector<std::pair<Tet, std::int32_t>> sorted;
  for (std::size_t v = 0; v < mesh.points.size(); ++v) {
    sorted.clear();
    for (auto const e : by_lowest[v]) {
      sorted.emplace_back(mesh.tets[e], e);
      std::sort(sorted.back().first.begin(), sorted.back().first.end());
    }
    std::sort(sorted.begin(), sorted.end());
    for (std::size_t i = 1; i < sorted.size(); ++i) {
      if (sorted[i].first == sorted[i - 1].first) repeated[sorted[i].second] = true;
    }
  }
  return repeated;
}

}  // namespace kordis::detail
