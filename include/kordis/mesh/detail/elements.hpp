#pragma once

#include <algorithm>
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

/// Whether any element is a triangle or a segment.
inline bool has_sheets(TetMesh const& mesh) {
  return std::any_of(mesh.tets.begin(), mesh.tets.end(),
                     [](Tet const& one) { return one[2] == one[3]; });
}

/// The most that refining makes of one.
inline double children_of_element(TetMesh const& mesh) { return has_sheets(mesh) ? 4 : 8; }

inline double signed_volume(std::vector<Point> const& points, Tet const& tet) {
  auto const a = vec(points[tet[0]]);
  return dot(vec(points[tet[1]]) - a, cross(vec(points[tet[2]]) - a, vec(points[tet[3]]) - a)) / 6;
}

template <std::size_t N>
Vec3<double> centroid(std::vector<Point> const& points,
                      std::array<std::int32_t, N> const& corners) {
  Vec3<double> sum;
  std::size_t count = N;
  if constexpr (N == 4) count = corner_count(corners);
  for (std::size_t k = 0; k < count; ++k) sum += vec(points[corners[k]]);
  return (1.0 / static_cast<double>(count)) * sum;
}

/// Twice its area, along its normal.
inline Vec3<double> area_vector(std::vector<Point> const& points, Triangle const& triangle) {
  auto const a = vec(points[triangle[0]]);
  return cross(vec(points[triangle[1]]) - a, vec(points[triangle[2]]) - a);
}

/// Of the triangles among the elements, in mm^2.
inline double sheet_area(TetMesh const& mesh) {
  double sum = 0;
  for (auto const& [a, b, c, d] : mesh.tets)
    sum += c == d ? norm(area_vector(mesh.points, {a, b, c})) / 2 : 0;
  return sum;
}

}  // namespace detail

inline double volume(TetMesh const& mesh) {
  double sum = 0;
  for (auto const& tet : mesh.tets)
    sum += tet[2] == tet[3] ? 0 : std::abs(detail::signed_volume(mesh.points, tet));
  return sum;
}

inline double mean_edge_length(TetMesh const& mesh) {
  double sum = 0;
  for (auto const& tet : mesh.tets) {
    int const corners = detail::corner_count(tet);
    double const weight = 12.0 / (corners * (corners - 1));
    for (auto const& [a, b] : detail::tet_edges) {
      if (b < corners)
        sum += weight * norm(detail::vec(mesh.points[tet[a]]) - detail::vec(mesh.points[tet[b]]));
    }
  }
  return mesh.tets.empty() ? 0 : sum / (6.0 * static_cast<double>(mesh.tets.size()));
}

}  // namespace kordis
