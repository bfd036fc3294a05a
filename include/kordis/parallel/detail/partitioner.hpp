#pragma once

#include <algorithm>
#include <vector>

#include "kordis/parallel/detail/mesh_piece.hpp"
#include "kordis/parallel/partitioning.hpp"
#ifdef KORDIS_HAVE_METIS
#include "kordis/parallel/detail/metis.hpp"
#endif

namespace kordis::detail {

#ifdef KORDIS_HAVE_METIS
inline constexpr char const* partitioner = "metis";
inline constexpr auto* choose_owners = &metis_owners;
inline constexpr auto* choose_rough_owners = &rough_metis_owners;
#else
inline constexpr char const* partitioner = "curve";
inline constexpr auto* choose_owners = &curve_owners;
inline constexpr auto* choose_rough_owners = &curve_owners;
#endif

/// The shares of parts that go to the ranks in turn. Parts with near numbers lie near each other,
/// so each rank's are spread over the mesh. Smaller parts than these would be mostly halo.
inline std::vector<double> scattered_parts(std::size_t points, std::vector<double> const& shares) {
  constexpr std::size_t least_points = 8000;
  constexpr std::size_t most_each = 16;
  std::size_t const ranks = shares.size();
  auto const each = std::clamp<std::size_t>(points / (ranks * least_points), 1, most_each);
  std::vector<double> parts(ranks * each);
  for (std::size_t k = 0; k < parts.size(); ++k)
    parts[k] = shares[k % ranks] / static_cast<double>(each);
  return parts;
}

/// Collective. Partitions a mesh that rank 0 holds, there, and gives each rank its piece.
inline MeshPiece cut_mesh(Communicator const& comm, TetMesh const& mesh, Partitioning effort,
                          std::vector<double> const& shares) {
  std::vector<int> owners(mesh.points.size(), 0);
  std::vector<int> clusters;
  on_root(comm, [&] {
    auto parts = normalized_shares(shares, comm.size());
    if (effort == Partitioning::scattered) parts = scattered_parts(mesh.points.size(), parts);
    auto* const choose = effort == Partitioning::rough ? choose_rough_owners : choose_owners;
    if (comm.size() > 1) owners = choose(mesh, parts);
    for (int& owner : owners) owner %= comm.size();
    constexpr std::size_t tets_in_cache = 32768;
    auto const count = static_cast<int>(mesh.tets.size() / tets_in_cache);
    if (effort == Partitioning::fine_with_clusters && count > 1)
      clusters = choose(mesh, normalized_shares({}, count));
  });
  return scatter_mesh(comm, mesh, owners, clusters);
}

}  // namespace kordis::detail
