#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <vector>

#include "kordis/mesh/tet_mesh.hpp"

namespace kordis {
namespace detail {

inline constexpr int tet_edges[6][2] = {{0, 1}, {0, 2}, {0, 3}, {1, 2}, {1, 3}, {2, 3}};

/// Face k lies opposite corner k, and points outward if the tet's signed volume is positive.
inline constexpr int tet_faces[4][3] = {{1, 2, 3}, {0, 3, 2}, {0, 1, 3}, {0, 2, 1}};

/// A triangle or a segment repeats its last corner.
inline int corner_count(Tet const& element) {
  return element[3] != element[2] ? 4 : (element[2] != element[1] ? 3 : 2);
}

inline double signed_volume(std::vector<Point> const& points, Tet const& tet) {
  auto const a = vec(points[tet[0]]);
  return dot(vec(points[tet[1]]) - a, cross(vec(points[tet[2]]) - a, vec(points[tet[3]]) - a)) / 6;
}

template <std::size_t N>
Vec3<double> centroid(std::vector<Point> const& points,
                      std::array<std::int32_t, N> const& corners) {
  Vec3<double> sum;
  for (auto const v : corners) sum += vec(points[v]);
  return (1.0 / N) * sum;
}

}  // namespace detail

inline double volume(TetMesh const& mesh) {
  double sum = 0;
  for (auto const& tet : mesh.tets) sum += std::abs(detail::signed_volume(mesh.points, tet));
  return sum;
}

inline double mean_edge_length(TetMesh const& mesh) {
  double sum = 0;
  for (auto const& tet : mesh.tets) {
    for (auto const& [a, b] : detail::tet_edges) {
      sum += norm(detail::vec(mesh.points[tet[a]]) - detail::vec(mesh.points[tet[b]]));
    }
  }
  return mesh.tets.empty() ? 0 : sum / (6.0 * static_cast<double>(mesh.tets.size()));
}

}  // namespace kordis
