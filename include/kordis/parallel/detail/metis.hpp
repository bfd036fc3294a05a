#pragma once

#include <metis.h>

#include <algorithm>
#include <csignal>
#include <limits>
#include <vector>

#include "kordis/core/error.hpp"
#include "kordis/mesh/detail/topology.hpp"
#include "kordis/parallel/detail/mesh_piece.hpp"

namespace kordis::detail {

/// METIS traps these two signals, and puts their handlers back as ones that fire only once.
class KeptSignalHandlers {
 public:
  KeptSignalHandlers() {
    sigaction(SIGTERM, nullptr, &terminate_);
    sigaction(SIGABRT, nullptr, &abort_);
  }
  KeptSignalHandlers(KeptSignalHandlers const&) = delete;
  KeptSignalHandlers& operator=(KeptSignalHandlers const&) = delete;
  ~KeptSignalHandlers() {
    sigaction(SIGTERM, &terminate_, nullptr);
    sigaction(SIGABRT, &abort_, nullptr);
  }

 private:
  struct sigaction terminate_ {};
  struct sigaction abort_ {};
};

/// Owners that give each part its share of the points, and cut few edges. The shares sum to 1.
inline std::vector<int> metis_owners(TetMesh const& mesh, std::vector<double> const& shares) {
  auto const ranks = static_cast<int>(shares.size());
  // METIS prints complaints when parts are nearly empty, and cannot count past its index type.
  bool const tiny = mesh.points.size() < std::size_t{64} * ranks;
  bool const huge = 4.0 * static_cast<double>(mesh.tets.size()) >
                    static_cast<double>(std::numeric_limits<idx_t>::max());
  if (ranks == 1 || tiny || huge) return curve_owners(mesh, shares);

  EdgeTable const edges(mesh.points.size(), mesh.tets);
  Buckets<idx_t> neighbours(mesh.points.size(), [&](auto const& put) {
    for (auto const& [a, b] : edges.ends()) {
      put(a, b);
      put(b, a);
    }
  });
  idx_t* const adjacency = neighbours[0].begin();
  std::vector<idx_t> starts(mesh.points.size() + 1, 0);
  for (std::size_t v = 0; v < mesh.points.size(); ++v) {
    starts[v + 1] = static_cast<idx_t>(neighbours[v].end() - adjacency);
  }

  idx_t options[METIS_NOPTIONS];
  METIS_SetDefaultOptions(options);
  options[METIS_OPTION_SEED] = 1;
  options[METIS_OPTION_UFACTOR] = 5;  // the slowest rank sets the pace: balance to 0.5%
  auto points = static_cast<idx_t>(mesh.points.size());
  idx_t constraints = 1;
  idx_t parts = ranks;
  idx_t cut = 0;
  std::vector<real_t> weights(shares.begin(), shares.end());
  std::vector<idx_t> owners(mesh.points.size());
  KeptSignalHandlers const kept;
  int const status =
      METIS_PartGraphKway(&points, &constraints, starts.data(), adjacency, nullptr, nullptr,
                          nullptr, &parts, weights.data(), nullptr, options, &cut, owners.data());
  if (status != METIS_OK) throw RunError(text("METIS failed with status ", status));
  return {owners.begin(), owners.end()};
}

/// The same for runs of points along a space-filling curve, joined by a sample of the tets. It is
/// up to ten times quicker and cuts nearly twice the edges, which suits a job of few exchanges.
inline std::vector<int> rough_metis_owners(TetMesh const& mesh, std::vector<double> const& shares) {
  std::size_t const run = std::min<std::size_t>(32, mesh.points.size() / (1000 * shares.size()));
  if (run < 4) return metis_owners(mesh, shares);
  auto const order = curve_order(mesh.points);
  std::vector<std::int32_t> run_of(order.size());
  TetMesh runs;
  for (std::size_t i = 0; i < order.size(); ++i) {
    run_of[order[i]] = static_cast<std::int32_t>(i / run);
    if (i % run == 0) runs.points.push_back(mesh.points[order[i]]);
  }
  for (std::size_t e = 0; e < mesh.tets.size(); e += run / 4) {
    auto const& [a, b, c, d] = mesh.tets[e];
    runs.tets.push_back({run_of[a], run_of[b], run_of[c], run_of[d]});
  }
  auto const run_owners = metis_owners(runs, shares);
  std::vector<int> owners(order.size());
  for (std::size_t v = 0; v < owners.size(); ++v) owners[v] = run_owners[run_of[v]];
  return owners;
}

}  // namespace kordis::detail
