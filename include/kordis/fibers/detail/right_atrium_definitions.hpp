#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "kordis/fibers/atria.hpp"
#include "kordis/mesh/detail/shortest_paths.hpp"

namespace kordis {

KORDIS_ONCE void mark_right_atrium(TetMesh const& mesh, std::vector<std::uint8_t>& flags) {
  using namespace detail;
  auto const& points = mesh.points;
  if (flags.size() != points.size())
    throw InputError(text("there are ", flags.size(), " flags for ", points.size(), " points"));
  std::vector<ShortestPaths::Start> openings;
  auto const middle_of = [&](unsigned flag, char const* name) {
    Vec3<double> sum;
    std::size_t const before = openings.size();
    for (std::int32_t v = 0; v < static_cast<std::int32_t>(points.size()); ++v) {
      if ((flags[v] & flag) == 0) continue;
      sum += vec(points[v]);
      openings.push_back({v, 0});
    }
    if (openings.size() == before)
      throw InputError(text("the right atrium has no point on ", name));
    return (1 / static_cast<double>(openings.size() - before)) * sum;
  };
  auto const ring = middle_of(OnAtrium::ring, "the tricuspid ring");
  auto const superior = middle_of(OnAtrium::first_veins, "the superior vein");
  auto const inferior = middle_of(OnAtrium::second_veins, "the inferior vein");
  auto const centre = (1.0 / 3) * (ring + superior + inferior);
  auto const lateral = cross(superior - ring, inferior - ring);
  auto const height = [&](std::int32_t v) { return dot(vec(points[v]) - centre, lateral); };
  for (auto const& start : openings) {
    if ((flags[start.point] & OnAtrium::ring) != 0 && height(start.point) < 0)
      flags[start.point] |= OnAtrium::septal;
  }

  bool has_roof = false;
  std::vector<ShortestPaths::Edge> edges;
  double mean_edge = 0;
  EdgeTable const table(points.size(), mesh.tets);
  for (auto const& [a, b] : table.ends()) {
    edges.push_back({a, b, norm(vec(points[a]) - vec(points[b]))});
    mean_edge += edges.back().length / static_cast<double>(table.ends().size());
    if ((height(a) < 0) == (height(b) < 0)) continue;
    auto const v = std::abs(height(a)) < std::abs(height(b)) ? a : b;
    auto const ray = vec(points[v]) - centre;
    if (dot(cross(superior - centre, ray), lateral) < 0 ||
        dot(cross(ray, inferior - centre), lateral) < 0)
      continue;
    flags[v] |= OnAtrium::roof;
    has_roof = true;
  }
  if (!has_roof)
    throw InputError("the right atrium has no roof between its veins; check their tags");

  if (std::any_of(flags.begin(), flags.end(),
                  [](auto flag) { return (flag & OnAtrium::appendage) != 0; }))
    return;
  ShortestPaths paths(points.size(), edges);
  auto const in_order = paths.lower(openings);
  auto const tip =
      std::find_if(in_order.rbegin(), in_order.rend(), [&](auto v) { return height(v) > 0; });
  if (tip == in_order.rend()) return;
  paths.forget();
  for (auto const v : paths.lower({{*tip, 0}}, 1.5 * mean_edge)) flags[v] |= OnAtrium::appendage;
}

}  // namespace kordis
