#pragma once

#include <optional>

#include "kordis/fibers/frames.hpp"

namespace kordis {

/// The columns of a view of ventricular coordinates.
struct Coordinate {
  /// Index a row with these.
  enum : int {
    transmural,      ///< 0 on both endocardia, and 1 on the epicardium and in mid-septum
    apicobasal,      ///< 0 at the apex and 1 on the base, in proportion to length
    rotational_deg,  ///< about the left ventricle: 0 in mid-septum, 90 anterior, up to 360
    aha_segment,     ///< 1 to 17, and 0 in the right ventricle's free wall
    count            ///< of columns
  };
};

/// Options of `ventricular_coordinates`.
struct CoordinateOptions {
  /// From the left cavity towards the septum. Without it, it is found, or is -x for one ventricle.
  std::optional<Point> septum_direction;
};

/// The left ventricle's axes, from which the rotational coordinate and the segments are measured.
struct HeartAxes {
  Vec3<double> apex;         ///< in mm
  Vec3<double> to_base;      ///< the unit vector from the apex to the middle of the base
  Vec3<double> to_septum;    ///< the unit vector across that, where the rotation is 0
  Vec3<double> to_anterior;  ///< to_base x to_septum
  double cavity_start = 0;   ///< in mm along `to_base`, from the apex
  double cavity_end = 0;     ///< the same for the base
};

/// Collective. Ventricular coordinates and AHA segments at each local point.
///
/// \param exec      where to run
/// \param points    (n, 3): this rank's, in mm
/// \param tets      (m, 4): this rank's
/// \param partition which points the ranks share
/// \param fields    (n, 4), from `solve_fiber_fields`
/// \param out       (n, 4), written, with the columns of `Coordinate`
/// \param options   where the septum is
/// \return the axes that the coordinates refer to, the same on all ranks
/// \throws InputError for a wrong extent, fields without an apex or a base, or a septum's direction
///         along the long axis
template <class Exec, class Points, class Tets, class Fields, class Out>
HeartAxes ventricular_coordinates(Exec const& exec, Points const& points, Tets const& tets,
                                  Partition const& partition, Fields const& fields, Out const& out,
                                  CoordinateOptions const& options = {});

}  // namespace kordis

#include "kordis/fibers/detail/coordinates.hpp"
