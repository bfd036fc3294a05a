#pragma once

#include "kordis/fibers/frames.hpp"

namespace kordis {

/// Collective. The frame at each local point, from the fields there and the mean of their gradients
/// in the tets around it on all ranks.
///
/// \param exec      where to run
/// \param points    (n, 3): this rank's, in mm
/// \param tets      (m, 4): this rank's
/// \param partition which points the ranks share
/// \param fields    (n, 4), from `solve_fiber_fields`
/// \param out       n frames, written
/// \param options   the rule and the angles
/// \throws InputError for a wrong extent, an angle that is not finite, or a negative threshold
template <class Exec, class Points, class Tets, class Fields, class Vectors, class Regions>
void point_frames(Exec const& exec, Points const& points, Tets const& tets,
                  Partition const& partition, Fields const& fields,
                  FrameViews<Vectors, Regions> const& out, FiberOptions const& options = {});

}  // namespace kordis

#include "kordis/fibers/detail/point_frames.hpp"
