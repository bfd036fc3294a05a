#pragma once

#include <algorithm>
#include <vector>

#include "kordis/parallel/detail/mesh_piece.hpp"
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

/// Deals parts to the ranks in turn. Parts with near numbers lie near each other, so each rank's
/// are spread over the mesh. Smaller parts than these would be mostly halo.
inline std::vector<int> scattered_owners(TetMesh const& mesh, std::vector<double> const& shares) {
  constexpr std::size_t least_points = 8000;
  constexpr std::size_t most_each = 16;
  std::size_t const ranks = shares.size();
  auto const each =
      std::clamp<std::size_t>(mesh.points.size() / (ranks * least_points), 1, most_each);
  std::vector<double> parts(ranks * each);
  for (std::size_t k = 0; k < parts.size(); ++k)
    parts[k] = shares[k % ranks] / static_cast<double>(each);
  auto owners = choose_owners(mesh, parts);
  for (int& owner : owners) owner %= static_cast<int>(ranks);
  return owners;
}

}  // namespace kordis::detail
