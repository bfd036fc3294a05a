#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "kordis/core/detail/linkage.hpp"
#include "kordis/core/error.hpp"
#include "kordis/fibers/surfaces.hpp"

namespace kordis {

/// The sides of the walls as the boundary has them, in which a gap counts for the surface around
/// it. The triangles point out of the tissue.
struct WallGeometry {
  std::vector<Triangle> epi;  ///< the outer side
  std::vector<Triangle> lv;   ///< the left cavity's lining
  std::vector<Triangle> rv;   ///< the right cavity's, or none
  /// The long axis: the unit vector from the centre of `lv` to that of its rim on the base.
  Vec3<double> to_base;
};

/// How the surfaces that were chosen for the fibers fit the mesh's boundary.
struct SurfaceCheck {
  /// A connected part of the boundary that is in no surface.
  struct Patch {
    std::vector<Triangle> triangles;  ///< pointing out of the tissue
    std::vector<int> tags;            ///< that some of them have in the mesh
    Point place{};                    ///< on it, and near its middle, in mm
    /// The `OnSurface` that it seems to belong to, or 0 if it crosses the wall.
    std::uint8_t part_of = 0;
  };

  /// What is odd about one surface.
  struct Fit {
    std::int64_t inner_triangles = 0;  ///< tagged, but not on the boundary
    std::int64_t inner_points = 0;     ///< listed, and in a sheet or layer below the boundary
    std::int64_t stray_points = 0;     ///< listed, but in no patch of their list
    /// For a side of the wall: its triangles that an earlier side has too, beyond a shared rim.
    std::int64_t shared_triangles = 0;
    int parts = 0;  ///< for a side of the wall: its connected parts of over a twentieth of its area
    /// For a side of the wall: 0.3 for half a ball, 0 for a plane, and negative for a cavity.
    double bulge = 0;
  };

  static constexpr double clearly_curved = 0.05;  ///< a `bulge` that tells a cavity from an outside

  std::int64_t boundary_triangles = 0;  ///< the faces of one tet only
  std::vector<Patch> gaps;              ///< the largest first
  /// If no apex was given: a cut through the wall opposite the base, as a slab or a tube has. It
  /// should be the apex, since fibers fan out from a point. It has no triangles if there is none.
  Patch end;
  /// The triangles of cuts through the wall that reach the apex or the `end`. They are no gaps.
  std::int64_t side_triangles = 0;
  std::array<Fit, 5> fits;  ///< for the base, epi, lv, rv and apex, in the order of `OnSurface`
  WallGeometry wall;        ///< for `check_helix`
};

/// Compares the surfaces with the boundary. `solve_fiber_fields` takes any points as surfaces, and
/// gives smooth but wrong fields if they leave gaps.
///
/// \param mesh   a whole mesh
/// \param tags   the surfaces that are given by tag; tags that the mesh lacks mark nothing
/// \param listed for each point, the `OnSurface` flags that lists of points give it; or empty
/// \return what it found, without a judgement
/// \throws InputError if `listed` has another length
///
/// Runs on the host. Not collective.
KORDIS_ONCE SurfaceCheck check_surfaces(TetMesh const& mesh, SurfaceTags const& tags = {},
                                        std::vector<std::uint8_t> const& listed = {});

}  // namespace kordis

#ifndef KORDIS_COMPILED
#include "kordis/fibers/detail/check_surfaces_definitions.hpp"
#endif
