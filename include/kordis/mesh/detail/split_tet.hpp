#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "kordis/mesh/tet_mesh.hpp"

namespace kordis::detail {

/// Appends the eight children of `tet`, oriented like it. `mid` follows `tet_edges`. Inlined copies
/// could round differently, and so choose different diagonals among equal ones.
[[gnu::noinline]] inline void split_tet(std::vector<Point> const& points, Tet const& tet,
                                        std::array<std::int32_t, 6> const& mid,
                                        std::vector<Tet>& children) {
  children.push_back({tet[0], mid[0], mid[1], mid[2]});
  children.push_back({mid[0], tet[1], mid[3], mid[4]});
  children.push_back({mid[1], mid[3], tet[2], mid[5]});
  children.push_back({mid[2], mid[4], mid[5], tet[3]});

  // Cutting the inner octahedron along its shortest diagonal keeps repeated refinement from
  // making slivers. Edges k and 5 - k are opposite.
  auto const span = [&](int k) { return norm(vec(points[mid[k]]) - vec(points[mid[5 - k]])); };
  int diagonal = 0;
  for (int k = 1; k < 3; ++k) {
    if (span(k) < span(diagonal)) diagonal = k;
  }
  constexpr int rings[3][4] = {{1, 2, 4, 3}, {0, 3, 5, 2}, {0, 1, 5, 4}};
  auto const* ring = rings[diagonal];
  for (int k = 0; k < 4; ++k) {
    children.push_back({mid[diagonal], mid[5 - diagonal], mid[ring[k]], mid[ring[(k + 1) % 4]]});
  }
}

}  // namespace kordis::detail
