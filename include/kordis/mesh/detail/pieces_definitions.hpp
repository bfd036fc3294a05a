#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <functional>
#include <numeric>
#include <set>
#include <utility>
#include <vector>

#include "kordis/mesh/detail/bounds.hpp"
#include "kordis/mesh/detail/disjoint_sets.hpp"
#include "kordis/mesh/detail/mixed_bits.hpp"
#include "kordis/mesh/detail/topology.hpp"
#include "kordis/mesh/pieces.hpp"

namespace kordis {
namespace detail {

/// Of the edges that have a length, in every `stride`th tet; infinite if there are none.
inline double shortest_edge(TetMesh const& mesh, std::size_t stride) {
  double least = HUGE_VAL;
  for (std::size_t e = 0; e < mesh.tets.size(); e += stride) {
    auto const& tet = mesh.tets[e];
    for (auto const& [a, b] : tet_edges) {
      auto const edge = vec(mesh.points[tet[a]]) - vec(mesh.points[tet[b]]);
      if (double const square = dot(edge, edge); square < least && square > 0) least = square;
    }
  }
  return std::sqrt(least);
}

/// For each point, the first one within `reach` of it that has no earlier one near, or else itself.
inline std::vector<std::int32_t> first_within(std::vector<Point> const& points, double reach) {
  std::vector<std::int32_t> first(points.size());
  std::iota(first.begin(), first.end(), 0);
  auto const box = bounds_of(points);
  double const extent = norm(vec(box.sides()));
  if (!std::isfinite(reach + extent)) return first;

  // Distinct points are filed by cubes, which are so small that few share one, and so much wider
  // than the reach that few points need look beyond their own.
  double const side = std::max(100 * reach, 1e-15 * extent);
  std::size_t slots = 1;
  while (slots < 2 * points.size()) slots *= 2;
  std::vector<std::int32_t> head(slots, -1);
  std::vector<std::int32_t> next(points.size(), -1);
  using Cube = std::array<std::uint64_t, 3>;
  auto const cube_at = [&](Point const& p, double shift) {
    Cube cube{};
    for (int d = 0; d < 3; ++d)
      cube[d] = static_cast<std::int64_t>((p[d] - box.low[d] + shift) / side + 0.382);
    return cube;
  };
  auto const slot = [&](Cube const& cube) -> std::int32_t& {
    return head[mixed_bits(mixed_bits(mixed_bits(cube[0]) + cube[1]) + cube[2]) & (slots - 1)];
  };
  for (std::size_t v = 0; v < points.size(); ++v) {
    if (std::isnan(points[v][0] + points[v][1] + points[v][2])) continue;
    Cube const low = cube_at(points[v], -reach);
    Cube const high = cube_at(points[v], reach);
    for (auto x = low[0]; x <= high[0]; ++x) {
      for (auto y = low[1]; y <= high[1]; ++y) {
        for (auto z = low[2]; z <= high[2]; ++z) {
          for (auto w = slot({x, y, z}); w >= 0; w = next[w]) {
            auto const gap = vec(points[v]) - vec(points[w]);
            if (dot(gap, gap) <= reach * reach) first[v] = std::min(first[v], w);
          }
        }
      }
    }
    if (static_cast<std::size_t>(first[v]) == v)
      next[v] = std::exchange(slot(cube_at(points[v], 0)), first[v]);
  }
  return first;
}

/// For each point, the first one that it doubles, or else itself.
inline std::vector<std::int32_t> first_of_doubles(TetMesh const& mesh) {
  // Some of the tets give a reach that is too long, if anything, and most meshes have no doubles.
  double const rough = shortest_edge(mesh, 17) / 100;
  auto first = first_within(mesh.points, rough);
  bool const ascends =
      std::adjacent_find(first.begin(), first.end(), std::greater_equal<>()) == first.end();
  if (ascends && std::isfinite(rough)) return first;
  return first_within(mesh.points, shortest_edge(mesh, 1) / 100);
}

/// Renumbers an element, and returns whether it has lost a corner.
template <class Element>
bool collapses(Element& element, std::vector<std::int32_t> const& numbers) {
  auto const distinct = [](Element corners) {
    std::sort(corners.begin(), corners.end());
    return std::unique(corners.begin(), corners.end()) - corners.begin();
  };
  auto const before = distinct(element);
  for (auto& v : element) v = numbers[v];
  return distinct(element) < before;
}

}  // namespace detail

KORDIS_ONCE MeshPieces find_pieces(TetMesh const& mesh) {
  MeshPieces found;
  detail::HostDisjointSets sets(mesh.points.size());
  for (auto const& tet : mesh.tets) {
    for (int k = 1; k < 4; ++k) sets.join(tet[0], tet[k]);
  }
  std::vector<std::int32_t> piece_of_root(mesh.points.size(), -1);
  for (std::size_t e = 0; e < mesh.tets.size(); ++e) {
    auto& piece = piece_of_root[sets.root(mesh.tets[e][0])];
    if (piece < 0) {
      piece = static_cast<std::int32_t>(found.pieces.size());
      found.pieces.push_back({0, static_cast<std::int32_t>(e)});
    }
    ++found.pieces[piece].tets;
  }
  std::sort(found.pieces.begin(), found.pieces.end(), [](auto const& a, auto const& b) {
    return a.tets != b.tets ? a.tets > b.tets : a.first_tet < b.first_tet;
  });
  auto const first = detail::first_of_doubles(mesh);
  for (std::int32_t v = 0; v < static_cast<std::int32_t>(first.size()); ++v) {
    if (first[v] != v) found.doubled_points.push_back(v);
  }
  return found;
}

KORDIS_ONCE Welding weld_points(TetMesh& mesh) {
  using namespace detail;
  Welding weld{first_of_doubles(mesh), {}, {}};
  auto& numbers = weld.point_numbers;
  for (std::int32_t v = 0; v < static_cast<std::int32_t>(numbers.size()); ++v) {
    if (numbers[v] != v) {
      numbers[v] = numbers[numbers[v]];
      continue;
    }
    numbers[v] = static_cast<std::int32_t>(weld.kept_points.size());
    mesh.points[numbers[v]] = mesh.points[v];
    weld.kept_points.push_back(v);
  }
  if (weld.kept_points.size() == mesh.points.size()) {
    weld.kept_tets.resize(mesh.tets.size());
    std::iota(weld.kept_tets.begin(), weld.kept_tets.end(), 0);
    return weld;
  }
  mesh.points.resize(weld.kept_points.size());

  std::vector<bool> collapsed;
  collapsed.reserve(mesh.tets.size());
  for (auto& tet : mesh.tets) collapsed.push_back(collapses(tet, numbers));
  auto const repeated = repeated_tets(mesh);
  bool const has_tags = !mesh.tet_tags.empty();
  for (std::size_t e = 0; e < mesh.tets.size(); ++e) {
    if (collapsed[e] || repeated[e]) continue;
    mesh.tets[weld.kept_tets.size()] = mesh.tets[e];
    if (has_tags) mesh.tet_tags[weld.kept_tets.size()] = mesh.tet_tags[e];
    weld.kept_tets.push_back(static_cast<std::int32_t>(e));
  }
  mesh.tets.resize(weld.kept_tets.size());
  if (has_tags) mesh.tet_tags.resize(weld.kept_tets.size());

  for (auto& entry : mesh.surfaces) {
    std::set<Triangle> seen;
    for (auto triangle : std::exchange(entry.second.triangles, {})) {
      if (collapses(triangle, numbers)) continue;
      auto sorted = triangle;
      std::sort(sorted.begin(), sorted.end());
      if (seen.insert(sorted).second) entry.second.triangles.push_back(triangle);
    }
  }
  return weld;
}

}  // namespace kordis
