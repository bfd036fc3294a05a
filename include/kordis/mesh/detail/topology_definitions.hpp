#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "kordis/mesh/detail/mixed_bits.hpp"
#include "kordis/mesh/detail/topology.hpp"

namespace kordis::detail {

/// Which points are on the boundary. Each point sums the hashes of its faces without carry, and an
/// inner face cancels, as it comes twice. So no face need be sorted.
inline std::vector<std::uint8_t> boundary_points(TetMesh const& mesh) {
  std::vector<std::uint64_t> sums(mesh.points.size(), 0);
  for (auto const& tet : mesh.tets) {
    std::uint64_t key[4];
    for (int k = 0; k < 4; ++k) key[k] = mixed_bits(std::uint64_t{1} + tet[k]) | 1U;
    std::uint64_t const front = key[0] * key[1];
    std::uint64_t const back = key[2] * key[3];
    std::uint64_t const opposite[4] = {key[1] * back, key[0] * back, front * key[3],
                                       front * key[2]};
    std::uint64_t const all = opposite[0] ^ opposite[1] ^ opposite[2] ^ opposite[3];
    for (int k = 0; k < 4; ++k) sums[tet[k]] ^= all ^ opposite[k];
  }
  std::vector<std::uint8_t> is_outer(sums.size());
  for (std::size_t v = 0; v < sums.size(); ++v) is_outer[v] = sums[v] != 0 ? 1 : 0;
  return is_outer;
}

KORDIS_ONCE std::vector<Triangle> boundary_faces(TetMesh const& mesh,
                                                 std::vector<std::int32_t>* tet_of_face) {
  auto const is_outer = boundary_points(mesh);
  auto const outer_corners = [&](Tet const& tet) {
    return is_outer[tet[0]] + is_outer[tet[1]] + is_outer[tet[2]] + is_outer[tet[3]];
  };
  std::vector<std::int32_t> outer_tets;
  std::vector<std::int32_t> sheets;
  for (std::size_t e = 0; e < mesh.tets.size(); ++e) {
    if (corner_count(mesh.tets[e]) < 4) {
      sheets.push_back(static_cast<std::int32_t>(e));
    } else if (outer_corners(mesh.tets[e]) >= 3) {
      outer_tets.push_back(static_cast<std::int32_t>(e));
    }
  }
  // The two higher corners, the tet, and which of its faces.
  using Face = std::pair<std::uint64_t, std::pair<std::int32_t, int>>;
  Buckets<Face> by_lowest(mesh.points.size(), [&](auto const& put) {
    for (auto const e : outer_tets) {
      auto const& tet = mesh.tets[e];
      for (int k = 0; k < 4; ++k) {
        if (outer_corners(tet) - is_outer[tet[k]] < 3) continue;
        auto const [low, high] =
            std::minmax({tet[tet_faces[k][0]], tet[tet_faces[k][1]], tet[tet_faces[k][2]]});
        auto const middle = tet[0] ^ tet[1] ^ tet[2] ^ tet[3] ^ tet[k] ^ low ^ high;
        put(low, {(std::uint64_t(middle) << 32U) | std::uint64_t(high), {e, k}});
      }
    }
  });
  std::vector<Triangle> boundary;
  std::vector<Face> faces;
  for (std::size_t v = 0; v < mesh.points.size(); ++v) {
    faces.assign(by_lowest[v].begin(), by_lowest[v].end());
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
  for (auto const e : sheets) {
    boundary.push_back({mesh.tets[e][0], mesh.tets[e][1], mesh.tets[e][2]});
    if (tet_of_face != nullptr) tet_of_face->push_back(e);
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
      auto& tet = sorted.emplace_back(mesh.tets[e], e).first;
      std::fill(tet.begin() + corner_count(tet), tet.end(), -1);
      std::sort(tet.begin(), tet.end());
    }
    std::sort(sorted.begin(), sorted.end());
    for (std::size_t i = 1; i < sorted.size(); ++i) {
      if (sorted[i].first == sorted[i - 1].first) repeated[sorted[i].second] = true;
    }
  }
  return repeated;
}

}  // namespace kordis::detail
