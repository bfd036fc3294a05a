#pragma once

// How triangles hang together.

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "kordis/mesh/detail/topology.hpp"

namespace kordis::detail {

/// Calls `visit(a, b, faces)` for each edge, with the numbers of the triangles on it. A row that
/// repeats a corner is no triangle.
template <class Visit>
void for_each_edge(std::size_t points, std::vector<Triangle> const& triangles, Visit const& visit) {
  using End = std::pair<std::int32_t, std::int32_t>;  // an edge's higher end, and its triangle
  Buckets<End> edges(points, [&](auto const& put) {
    for (std::int32_t f = 0; f < static_cast<std::int32_t>(triangles.size()); ++f) {
      auto t = triangles[f];
      std::sort(t.begin(), t.end());
      if (t[0] == t[1] || t[1] == t[2]) continue;
      put(t[0], {t[1], f});
      put(t[0], {t[2], f});
      put(t[1], {t[2], f});
    }
  });
  std::vector<std::int32_t> faces;
  for (std::int32_t v = 0; v < static_cast<std::int32_t>(points); ++v) {
    auto const [first, last] = edges[v];
    std::sort(first, last);
    for (auto const* end = first; end != last; ++end) {
      faces.push_back(end->second);
      if (end + 1 != last && end[1].first == end->first) continue;
      visit(v, end->first, faces);
      faces.clear();
    }
  }
}

/// Turns the triangles of each piece to one side: outward if it is closed, and towards +z if flat.
inline void orient_triangles(std::vector<Point> const& points, std::vector<Triangle>& triangles) {
  std::vector<std::vector<std::pair<std::int32_t, bool>>> neighbours(triangles.size());
  for_each_edge(points.size(), triangles, [&](auto a, auto b, auto const& faces) {
    if (faces.size() != 2) return;
    auto const runs_forward = [&](Triangle const& t) {
      return t[(std::find(t.begin(), t.end(), a) - t.begin() + 1) % 3] == b;
    };
    bool const disagree = runs_forward(triangles[faces[0]]) == runs_forward(triangles[faces[1]]);
    neighbours[faces[0]].emplace_back(faces[1], disagree);
    neighbours[faces[1]].emplace_back(faces[0], disagree);
  });
  std::vector<int> sides(triangles.size(), 0);
  for (std::int32_t seed = 0; seed < static_cast<std::int32_t>(triangles.size()); ++seed) {
    if (sides[seed] != 0) continue;
    sides[seed] = 1;
    std::vector piece{seed};
    auto const origin = vec(points[triangles[seed][0]]) - Vec3<double>{0, 0, 1e-3};
    double volume = 0;
    for (std::size_t k = 0; k < piece.size(); ++k) {
      auto const f = piece[k];
      auto const corner = [&](int c) { return vec(points[triangles[f][c]]) - origin; };
      volume += sides[f] * dot(corner(0), cross(corner(1), corner(2)));
      for (auto const& [g, disagrees] : neighbours[f]) {
        if (sides[g] != 0) continue;
        sides[g] = disagrees ? -sides[f] : sides[f];
        piece.push_back(g);
      }
    }
    for (auto const f : piece) {
      if ((sides[f] < 0) != (volume < 0)) std::swap(triangles[f][0], triangles[f][1]);
    }
  }
}

}  // namespace kordis::detail
