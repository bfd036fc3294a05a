#pragma once

#include <vector>

#include "kordis/core/detail/linkage.hpp"
#include "kordis/fibers/check_surfaces.hpp"
#include "kordis/fibers/rule.hpp"

namespace kordis {

/// Fibers beside those that the wall's shape and the angles call for.
struct HelixCheck {
  /// One tet or point.
  struct Sample {
    Point place;       ///< in mm
    FiberRegion wall;  ///< never a junction
    double depth;  ///< by distance, from 0 on the endocardium to 1; in the septum, from its left
    double angle_deg;  ///< the fiber's helix angle, from -90 to 90
    double asked_deg;  ///< that which the rule gives at this depth
    /// The first less the second, from -90 to 90, as a fiber has no sign. Close to a jump of the
    /// rule, either side of the jump counts.
    double error_deg;
  };

  static constexpr double far_off_deg = 30;  ///< an error that a wall's shape does not explain
  static constexpr double least_measured_share = 0.1;  ///< that says something of a mesh

  std::vector<Sample> samples;  ///< where the wall has two sides and a direction around the axis
  double measured_share = 0;    ///< of the places that were tried
  double median_error_deg = 0;  ///< in size; NaN without samples, like the next two
  double p95_error_deg = 0;     ///< the 95th percentile of the size
  double far_off_share = 0;     ///< of the samples

  /// Whether enough places could be measured, and under a twentieth of those are far off.
  bool passes() const { return measured_share >= least_measured_share && far_off_share < 0.05; }
};

/// Measures helix angles without the Laplace fields, at up to 2,500 places all over a mesh. The
/// nearest points on the wall's two sides give the depth and the outward direction, and the long
/// axis gives the rest. Junctions, rims and the apical cap have no such directions, and are left
/// out.
///
/// \param mesh    a whole mesh
/// \param wall    from `check_surfaces`
/// \param fibers  (tets, 3) or (points, 3), from any source, of any length and either sign. One
///                that is zero or not finite has an error of 90 degrees.
/// \param options the rule and the angles that were asked for
/// \param at_points whether `fibers` has a row for each point
/// \throws InputError if `fibers` has another size
///
/// Runs on the host. Not collective.
KORDIS_ONCE HelixCheck check_helix(TetMesh const& mesh, WallGeometry const& wall,
                                   std::vector<double> const& fibers,
                                   FiberOptions const& options = {}, bool at_points = false);

}  // namespace kordis

#ifndef KORDIS_COMPILED
#include "kordis/fibers/detail/check_helix_definitions.hpp"
#endif
