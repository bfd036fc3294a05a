#pragma once

#include <array>

#include "kordis/core/vec3.hpp"
#include "kordis/parallel/communicator.hpp"

namespace kordis {

/// How a mesh errs on plane waves. Linear elements with weights w on edges e err along a direction
/// n as a cable does whose spacing is sqrt(sum w (n . e)^4 / sum w (n . e)^2), to leading order.
struct CableSpacings {
  double edge_mm = 0;  ///< the side of a cube of six average tets; it serves where the sums are 0
  /// Entry [k][j] is the sum of w (n . e)^2 along material axis k, for a unit diffusivity along j.
  std::array<Point, 3> second_moments = {};
  std::array<Point, 3> fourth_moments = {};  ///< the same with (n . e)^4

  /// The spacings in mm along fiber, sheet and normal, for diffusivities along those in any unit.
  Point for_diffusivities(Vec3<double> const& along_axes) const;
};

/// Measures a mesh for `tune_velocities`. Collective, and waits for the device.
///
/// \param exec   where the views are
/// \param comm   the ranks, each of which has its own tets
/// \param points (n, 3), in mm
/// \param tets   (m, 4)
/// \param fiber  (m, 3), or (1, 3) for all; of any length. Tets where it is zero are left out.
/// \param sheet  the same, or empty if it does not matter
/// \return the same on all ranks
/// \throws InputError on all ranks if the extents disagree, or there are no tets
template <class Exec, class Points, class Tets, class Vectors>
CableSpacings cable_spacings(Exec const& exec, Communicator const& comm, Points const& points,
                             Tets const& tets, Vectors const& fiber, Vectors const& sheet = {});

}  // namespace kordis

#include "kordis/study/detail/cable_spacings_definitions.hpp"
