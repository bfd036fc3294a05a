#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <tuple>
#include <vector>

#include "kordis/mesh/detail/ordering.hpp"
#include "kordis/mesh/detail/split_tet.hpp"
#include "kordis/mesh/detail/topology.hpp"
#include "kordis/parallel/detail/slabs.hpp"
#include "kordis/parallel/mesh_numbering.hpp"

namespace kordis::detail {

struct AskedEdge {
  std::int64_t low;
  std::int64_t high;
  int holder;  ///< a rank with a tet on it, or -1 if it is asked for a surface
};

struct NumberedMidpoint {
  std::int64_t id;  ///< -1 if the edge is in no tet
  int owner;
};

/// Collective. Numbers the midpoints as `refine` does: after the old points, by their edges' ends.
inline std::vector<NumberedMidpoint> number_midpoints(MeshNumbering& numbering,
                                                      std::vector<AskedEdge> const& edges) {
  auto const& comm = numbering.comm;
  auto const slabs = Slabs::even(comm, numbering.points);
  auto const home = [&](AskedEdge const& edge) { return slabs.rank_of(edge.low); };
  return ask<NumberedMidpoint>(comm, edges, home, [&](std::vector<AskedEdge> const& all) {
    Buckets<std::size_t> by_low(slabs.size(), [&](auto const& put) {
      for (std::size_t k = 0; k < all.size(); ++k) put(all[k].low - slabs.first(), k);
    });
    std::vector<NumberedMidpoint> found(all.size(), {-1, 0});
    std::int64_t count = 0;
    for (std::int64_t v = 0; v < slabs.size(); ++v) {
      auto [next, last] = by_low[v];
      std::sort(next, last, [&](auto a, auto b) {
        return std::tie(all[a].high, all[b].holder) < std::tie(all[b].high, all[a].holder);
      });
      while (next != last) {
        auto const high = all[*next].high;
        auto* const end = std::find_if(next, last, [&](auto k) { return all[k].high != high; });
        auto const holders = std::count_if(next, end, [&](auto k) { return all[k].holder >= 0; });
        if (holders > 0) {
          NumberedMidpoint const midpoint{count++, all[next[high % holders]].holder};
          std::for_each(next, end, [&](auto k) { found[k] = midpoint; });
        }
        next = end;
      }
    }
    std::int64_t const first = numbering.points + sum_before(comm, count);
    for (auto& midpoint : found) midpoint.id += midpoint.id < 0 ? 0 : first;
    numbering.points += all_reduce(comm, count, Reduction::sum);
    return found;
  });
}

/// `next` has the midpoints of each triangle's three edges.
inline void split_surfaces(MeshNumbering& numbering, NumberedMidpoint const* next) {
  for (auto& [tag, surface] : numbering.surfaces) {
    auto const coarse = std::exchange(surface.triangles, {});
    surface.triangles.reserve(4 * coarse.size());
    for (auto const& [a, b, c] : coarse) {
      std::int64_t const ab = next++->id;
      std::int64_t const bc = next++->id;
      std::int64_t const ca = next++->id;
      if (std::min({ab, bc, ca}) < 0) {
        throw InputError(text("the triangle of surface ", tag, " with the points ", a, ", ", b,
                              " and ", c, " has an edge that is no edge of a tet"));
      }
      surface.triangles.insert(surface.triangles.end(),
                               {{a, ab, ca}, {ab, b, bc}, {ca, bc, c}, {ab, bc, ca}});
    }
  }
}

/// Collective. Does to each rank's share what `refine` does to the whole mesh, with the same
/// numbers. Returns for each new local point the two old ones between which it lies, that with the
/// lower id first. An old point is twice its own.
inline std::vector<std::array<std::int32_t, 2>> refine_share(TetMesh& mesh,
                                                             MeshNumbering& numbering) {
  auto const& comm = numbering.comm;
  check_collectively(comm, [&] {
    if (has_sheets(mesh))
      throw InputError("a mesh of triangles or segments must be refined before it is shared out");
    require_mesh_fits(8.0 * static_cast<double>(mesh.tets.size()),
                      "refine fewer times, or use more ranks");
  });
  auto& ids = numbering.point_ids;
  EdgeTable const edges(mesh.points.size(), mesh.tets);
  std::size_t const old_points = mesh.points.size();
  std::vector<std::array<std::int32_t, 2>> parents(old_points);
  for (std::int32_t v = 0; v < static_cast<std::int32_t>(old_points); ++v) parents[v] = {v, v};
  {
    std::vector<AskedEdge> asked;
    for (auto [a, b] : edges.ends()) {
      if (ids[a] > ids[b]) std::swap(a, b);
      parents.push_back({a, b});
      asked.push_back({ids[a], ids[b], comm.rank()});
    }
    for (auto const& entry : numbering.surfaces) {
      for (auto const& t : entry.second.triangles) {
        for (int c = 0; c < 3; ++c)
          asked.push_back({std::min(t[c], t[(c + 1) % 3]), std::max(t[c], t[(c + 1) % 3]), -1});
      }
    }
    auto const midpoints = number_midpoints(numbering, asked);
    for (std::size_t k = 0; k < edges.ends().size(); ++k) {
      mesh.points.push_back(point(centroid(mesh.points, edges.ends()[k])));
      ids.push_back(midpoints[k].id);
      numbering.owners.push_back(midpoints[k].owner);
    }
    auto const* const on_surfaces = midpoints.data() + edges.ends().size();  // host
    on_root(comm, [&] { split_surfaces(numbering, on_surfaces); });
  }

  // Children stay together, so the tets keep their order along the curve. The points need theirs.
  auto order = curve_order(mesh.points);
  std::stable_partition(order.begin(), order.end(),
                        [&](auto v) { return numbering.owners[v] == comm.rank(); });
  std::vector<std::int32_t> place(order.size());
  for (std::size_t i = 0; i < order.size(); ++i) place[order[i]] = static_cast<std::int32_t>(i);
  auto const reorder = [&](auto& rows) {
    auto const unsorted = std::exchange(rows, {});
    rows.reserve(order.size());
    for (auto const v : order) rows.push_back(unsorted[v]);
  };
  reorder(mesh.points);
  reorder(ids);
  reorder(numbering.owners);
  reorder(parents);

  auto const coarse = std::exchange(mesh.tets, {});
  auto const coarse_ids = std::exchange(numbering.tet_ids, {});
  auto const coarse_tags = std::exchange(mesh.tet_tags, {});
  mesh.tets.reserve(8 * coarse.size());
  numbering.tet_ids.reserve(8 * coarse.size());
  mesh.tet_tags.reserve(8 * coarse_tags.size());
  for (std::size_t e = 0; e < coarse.size(); ++e) {
    Tet tet = coarse[e];
    std::array<std::int32_t, 6> mid{};
    for (int k = 0; k < 6; ++k)
      mid[k] = place[old_points + edges.find(tet[tet_edges[k][0]], tet[tet_edges[k][1]])];
    for (auto& v : tet) v = place[v];
    split_tet(mesh.points, tet, mid, mesh.tets);
    for (int child = 0; child < 8; ++child) numbering.tet_ids.push_back(8 * coarse_ids[e] + child);
  }
  for (auto const tag : coarse_tags) mesh.tet_tags.insert(mesh.tet_tags.end(), 8, tag);
  numbering.tets *= 8;
  return parents;
}

}  // namespace kordis::detail
