#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "kordis/mesh/detail/disjoint_sets.hpp"
#include "kordis/mesh/tet_mesh.hpp"

namespace kordis::detail {

/// A closed line where a surface ends.
struct Rim {
  std::vector<std::int32_t> points;
  Vec3<double> centre;
  Vec3<double> area;  ///< that it spans, along the normal that the triangles' order gives
};

/// Those of triangles that all face the same side, with the widest first.
inline std::vector<Rim> rims_of(std::vector<Point> const& points,
                                std::vector<Triangle> const& triangles) {
  std::vector<std::pair<std::int32_t, std::int32_t>> edges;
  for (auto const& t : triangles)
    edges.insert(edges.end(), {{t[0], t[1]}, {t[1], t[2]}, {t[2], t[0]}});
  std::sort(edges.begin(), edges.end());
  auto open = edges;
  open.erase(std::remove_if(open.begin(), open.end(),
                            [&](auto const& edge) {
                              return std::binary_search(edges.begin(), edges.end(),
                                                        std::pair(edge.second, edge.first));
                            }),
             open.end());
  HostDisjointSets lines(points.size());
  for (auto const& [a, b] : open) lines.join(a, b);
  std::map<std::int32_t, Rim> by_root;
  for (auto const& [a, b] : open) {
    auto const origin = vec(points[lines.root(a)]);
    auto& rim = by_root[lines.root(a)];
    rim.points.push_back(a);
    rim.centre += vec(points[a]);
    rim.area += 0.5 * cross(vec(points[a]) - origin, vec(points[b]) - origin);
  }
  std::vector<Rim> rims;
  for (auto& [root, rim] : by_root) {
    rim.centre = (1.0 / static_cast<double>(rim.points.size())) * rim.centre;
    rims.push_back(std::move(rim));
  }
  std::sort(rims.begin(), rims.end(), [](auto& a, auto& b) { return norm(a.area) > norm(b.area); });
  return rims;
}

}  // namespace kordis::detail
