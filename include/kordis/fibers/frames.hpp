#pragma once

#include <cstdint>

#include "kordis/fibers/rule.hpp"
#include "kordis/parallel/partition.hpp"

namespace kordis {

/// Where frames go: three (n, 3) views, and a view of n integers for the `FiberRegion`.
/// An empty view is left out.
template <class Vectors,
          class Regions = Kokkos::View<std::uint8_t*, typename Vectors::memory_space>>
struct FrameViews {
  Vectors fiber;        ///< unit vectors; the only view that is required
  Vectors sheet = {};   ///< unit vectors
  Vectors normal = {};  ///< fiber x sheet
  Regions region = {};  ///< the values of `FiberRegion`
};

/// Deduces the types from one to three views of vectors.
template <class Vectors, class... More>
FrameViews(Vectors, More...) -> FrameViews<Vectors>;
/// Deduces the types from all four views.
template <class Vectors, class Regions>
FrameViews(Vectors, Vectors, Vectors, Regions) -> FrameViews<Vectors, Regions>;

/// What `tet_frames` found.
struct FrameReport {
  /// Over all ranks, the tets in which a field is flat, and which took neighbours' directions.
  std::int64_t flat_tets = 0;
};

/// Frames from fields that are already in tets or at points. `tet_frames` does the same in one pass
/// from the fields at points.
///
/// \param exec      where to run
/// \param values    (n, 4), by `FiberField`
/// \param gradients (n, 4, 3), per mm
/// \param out       n frames, written
/// \param options   the rule and the angles
/// \throws InputError for a wrong extent, an angle that is not finite, or a negative threshold
///
/// Not collective. Allocates nothing, and may return before the kernel ends.
template <class Exec, class Values, class Gradients, class Vectors, class Regions>
void frames_from_gradients(Exec const& exec, Values const& values, Gradients const& gradients,
                           FrameViews<Vectors, Regions> const& out,
                           FiberOptions const& options = {});

/// Collective. The frame in each local tet.
///
/// \param exec      where to run
/// \param points    (n, 3): this rank's, in mm
/// \param tets      (m, 4): this rank's
/// \param partition which points the ranks share
/// \param fields    (n, 4), from `solve_fiber_fields`
/// \param out       m frames, written
/// \param options   the rule and the angles
/// \return how many tets had no direction of their own
/// \throws InputError for a wrong extent, an angle that is not finite, or a negative threshold
template <class Exec, class Points, class Tets, class Fields, class Vectors, class Regions>
FrameReport tet_frames(Exec const& exec, Points const& points, Tets const& tets,
                       Partition const& partition, Fields const& fields,
                       FrameViews<Vectors, Regions> const& out, FiberOptions const& options = {});

}  // namespace kordis

#include "kordis/fibers/detail/frames.hpp"
