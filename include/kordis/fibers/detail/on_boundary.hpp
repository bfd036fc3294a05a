#pragma once

// The checks of a heart, for a caller who has its boundary but not its volume.

#include <cstdint>
#include <vector>

#include "kordis/fibers/check_helix.hpp"
#include "kordis/fibers/detail/placed_fiber.hpp"
#include "kordis/fibers/find_surfaces.hpp"

namespace kordis::detail {

// Their definitions may have come first.
// NOLINTBEGIN(readability-redundant-declaration)

/// `faces` are as `boundary_faces` gives them.
KORDIS_ONCE SurfaceCheck check_surfaces_on(TetMesh const& mesh, std::vector<Triangle> faces,
                                           SurfaceTags const& tags,
                                           std::vector<std::uint8_t> const& listed);
KORDIS_ONCE SurfaceTags find_surfaces_on(TetMesh& mesh, std::vector<Triangle> const& faces);

/// The rows that `check_helix` tries, ascending.
KORDIS_ONCE std::vector<std::int64_t> rows_for_helix(std::int64_t rows);
KORDIS_ONCE HelixCheck check_helix_at(std::vector<Point> const& points, WallGeometry const& wall,
                                      std::vector<PlacedFiber> const& fibers,
                                      FiberOptions const& options);

// NOLINTEND(readability-redundant-declaration)

}  // namespace kordis::detail
