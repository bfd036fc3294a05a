#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "kordis/core/detail/text.hpp"
#include "kordis/fibers/valves.hpp"
#include "kordis/mesh/detail/point_tree.hpp"
#include "kordis/mesh/detail/rims.hpp"

namespace kordis {
namespace detail {

/// The wider one first.
inline std::vector<Rim> two_openings(std::vector<Point> const& points,
                                     std::vector<Triangle> const& lining, char const* side) {
  auto rims = rims_of(points, lining);
  if (rims.size() < 2 || norm(rims[1].area) < norm(rims[0].area) / 20) {
    throw InputError(text("the ", side, " cavity has no two openings, so it has no outflow tract"));
  }
  rims.resize(2);
  return rims;
}

}  // namespace detail

KORDIS_ONCE std::vector<std::uint8_t> find_valves(std::vector<Point> const& points,
                                                  WallGeometry const& wall,
                                                  std::vector<std::uint8_t> const& surfaces) {
  using namespace detail;
  if (surfaces.size() != points.size()) {
    throw InputError(
        text("argument 'surfaces' has ", surfaces.size(), " flags for ", points.size(), " points"));
  }
  auto rims = two_openings(points, wall.lv, "left");
  if (!wall.rv.empty()) {
    for (auto& rim : two_openings(points, wall.rv, "right")) rims.push_back(std::move(rim));
    auto const between = 0.5 * (rims[2].centre + rims[3].centre);
    if (norm(rims[0].centre - between) < norm(rims[1].centre - between))
      std::swap(rims[0], rims[1]);
  }
  std::vector<std::uint8_t> on_rim(points.size(), 0);
  for (std::size_t k = 0; k < rims.size(); ++k) {
    for (auto const v : rims[k].points) on_rim[v] = static_cast<std::uint8_t>(1U << k);
  }
  PointTree const tree(points, [&](auto v) { return on_rim[v] != 0; });
  auto valves = on_rim;
  for (std::size_t v = 0; v < points.size(); ++v) {
    if ((surfaces[v] & OnSurface::base) != 0)
      valves[v] = on_rim[tree.nearest(vec(points[v])).point];
  }
  return valves;
}

}  // namespace kordis
