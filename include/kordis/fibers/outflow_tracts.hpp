#pragma once

// `FiberRule::doste`, for ventricles with valve rings: Doste et al. 2019, doi:10.1002/cnm.3185.

#include <vector>

#include "kordis/fibers/fields.hpp"
#include "kordis/fibers/point_frames.hpp"
#include "kordis/fibers/valves.hpp"

namespace kordis {

/// The columns of a view of what the valves make of each point.
struct TractField {
  /// Index a row with these.
  enum : int {
    axis_x,   ///< of the long axis, a unit vector from the apex towards the valves
    axis_y,   ///< likewise
    axis_z,   ///< likewise
    outflow,  ///< 0 in the body of a ventricle, and rising to 1 on the ring of its outflow
    count     ///< of columns
  };
};

/// Doste's rule with the paper's helix angles: 60 to -60 degrees on the left, 90 to -25 on the
/// right, and 90 to 0 in the outflow tracts.
inline FiberOptions doste_options() {
  FiberOptions options{{60, -60}, {90, -25}};
  options.rule = FiberRule::doste;
  return options;
}

/// Collective. Solves for the long axis and the outflow tracts, in three solves for each ventricle.
///
/// \param exec      where to run
/// \param points    (n, 3): this rank's, in mm
/// \param tets      (m, 4): this rank's
/// \param partition which points the ranks share
/// \param fields    (n, 4), from `solve_fiber_fields`
/// \param valves    (n): `OnValve` flags, which are merged between ranks
/// \param solver    such as `pcg_solver` or `muelu_solver`
/// \param tracts    (n, 4), written, with the columns of `TractField`
/// \return the solves, which are "psi_mv", "psi_av", "inflow_lv" and those of the right side
/// \throws InputError for a wrong extent, or if a ventricle lacks one of its two rings
/// \throws RunError if a solve does not converge
template <class Exec, class Points, class Tets, class Fields, class Valves, class Tracts>
std::vector<FieldReport::Solve> solve_outflow_tracts(Exec const& exec, Points const& points,
                                                     Tets const& tets, Partition const& partition,
                                                     Fields const& fields, Valves const& valves,
                                                     LinearSolver<Exec> const& solver,
                                                     Tracts const& tracts);

/// Collective. As `tet_frames`, with the long axis and the outflow tracts of `tracts` (n, 4).
template <class Exec, class Points, class Tets, class Fields, class Tracts, class Vectors,
          class Regions>
FrameReport doste_tet_frames(Exec const& exec, Points const& points, Tets const& tets,
                             Partition const& partition, Fields const& fields, Tracts const& tracts,
                             FrameViews<Vectors, Regions> const& out,
                             FiberOptions const& options = doste_options());

/// Collective. As `point_frames`, likewise.
template <class Exec, class Points, class Tets, class Fields, class Tracts, class Vectors,
          class Regions>
void doste_point_frames(Exec const& exec, Points const& points, Tets const& tets,
                        Partition const& partition, Fields const& fields, Tracts const& tracts,
                        FrameViews<Vectors, Regions> const& out,
                        FiberOptions const& options = doste_options());

}  // namespace kordis

#include "kordis/fibers/detail/outflow_tracts.hpp"
