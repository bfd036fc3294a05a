#pragma once

#include "kordis/core/vec3.hpp"
#include "kordis/parallel/partition.hpp"

namespace kordis {

/// A wave that starts at one place.
struct PointSource {
  Point position_mm = {};  ///< in the tissue
  double start_ms = 0;     ///< when
  double reach_mm = 0;     ///< of its straight rays; about seven edges halve the error
};

/// Linear elements make a strongly curved front late. This starts the points near a source at the
/// travel time along a straight ray, where that ray stays in tets that conduct. Such a time is
/// exact in uniform tissue, and elsewhere the true wave is no later. Collective.
///
/// \param exec             where to run
/// \param points           as for `Eikonal`, like the next three
/// \param elements         of which only the tets count
/// \param partition        which points the ranks share
/// \param squared_velocity of each element
/// \param source           the same on all ranks
/// \param starts           (n), for `Eikonal::solve`; lowered, where NaN counts as never
/// \throws InputError on all ranks for a wrong extent
template <class Exec, class Points, class Elements, class Tensor, class Starts>
void start_along_rays(Exec const& exec, Points const& points, Elements const& elements,
                      Partition const& partition, Tensor const& squared_velocity,
                      PointSource const& source, Starts const& starts);

}  // namespace kordis

#include "kordis/activation/detail/point_source.hpp"
