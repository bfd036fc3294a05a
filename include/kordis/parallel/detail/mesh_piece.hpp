#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "kordis/mesh/detail/ordering.hpp"
#include "kordis/mesh/detail/topology.hpp"
#include "kordis/mesh/tet_mesh.hpp"
#include "kordis/parallel/detail/collectives.hpp"
#include "kordis/parallel/detail/shares.hpp"
#include "kordis/parallel/scatter_plan.hpp"

namespace kordis::detail {

/// Owners that cut a space-filling curve into parts with these shares, which sum to 1.
inline std::vector<int> curve_owners(TetMesh const& mesh, std::vector<double> const& shares) {
  auto const order = curve_order(mesh.points);
  std::vector<int> owners(order.size());
  std::size_t rank = 0;
  double reached = shares[0];
  for (std::size_t i = 0; i < order.size(); ++i) {
    while (rank + 1 < shares.size() &&
           static_cast<double>(i) >= reached * static_cast<double>(order.size()))
      reached += shares[++rank];
    owners[order[i]] = static_cast<int>(rank);
  }
  return owners;
}

/// One rank's share of a mesh, ordered for locality. Global ids are the whole mesh's numbers.
struct MeshPiece {
  std::vector<Point> points;
  std::vector<Tet> tets;
  std::vector<std::int32_t> global_ids;
  std::vector<std::int32_t> tet_ids;
  std::vector<int> owners;
  ScatterPlan point_plan;
  ScatterPlan tet_plan;
};

/// Collective. `mesh` and its points' `owners` are given on rank 0, and empty elsewhere.
/// So are `clusters`, which are optional: the points of a cluster stay together in memory.
inline MeshPiece scatter_mesh(Communicator const& comm, TetMesh const& mesh,
                              std::vector<int> const& owners,
                              std::vector<int> const& clusters = {}) {
  auto order = curve_order(mesh.points);
  if (!clusters.empty()) {
    std::stable_sort(order.begin(), order.end(),
                     [&](auto a, auto b) { return clusters[a] < clusters[b]; });
  }
  std::vector<std::int32_t> place(order.size());
  for (std::size_t i = 0; i < order.size(); ++i) place[order[i]] = static_cast<std::int32_t>(i);
  Buckets<std::int32_t> by_first_corner(order.size(), [&](auto const& put) {
    for (std::size_t e = 0; e < mesh.tets.size(); ++e) {
      auto const& [a, b, c, d] = mesh.tets[e];
      put(std::min({place[a], place[b], place[c], place[d]}), static_cast<std::int32_t>(e));
    }
  });

  std::vector<std::vector<std::int32_t>> points(comm.size());
  std::vector<std::vector<std::int32_t>> tets(comm.size());
  tets[0].reserve(mesh.tets.size() / comm.size());
  for (std::size_t i = 0; i < order.size(); ++i) {
    int const owner = owners[order[i]];
    points[owner].push_back(order[i]);
    tets[owner].insert(tets[owner].end(), by_first_corner[i].begin(), by_first_corner[i].end());
  }

  std::vector<std::vector<Tet>> local_tets(comm.size());
  std::vector<std::int32_t> local(order.size(), -1);
  for (int r = 0; r < comm.size(); ++r) {
    for (std::size_t i = 0; i < points[r].size(); ++i) {
      local[points[r][i]] = static_cast<std::int32_t>(i);
    }
    local_tets[r].reserve(tets[r].size());
    for (auto const e : tets[r]) {
      Tet tet = mesh.tets[e];
      for (auto& v : tet) {
        if (local[v] < 0) {
          local[v] = static_cast<std::int32_t>(points[r].size());
          points[r].push_back(v);
        }
        v = local[v];
      }
      local_tets[r].push_back(tet);
    }
    for (auto const v : points[r]) local[v] = -1;
  }

  MeshPiece piece;
  piece.tets = std::move(all_to_all(comm, std::move(local_tets))[0]);
  piece.global_ids = std::move(all_to_all(comm, points)[0]);
  piece.tet_ids = std::move(all_to_all(comm, tets)[0]);
  piece.point_plan = ScatterPlan(comm, std::move(points), mesh.points.size());
  piece.tet_plan = ScatterPlan(comm, std::move(tets), mesh.tets.size());
  piece.points = piece.point_plan.scatter(mesh.points);
  piece.owners = piece.point_plan.scatter(owners);
  return piece;
}

}  // namespace kordis::detail
