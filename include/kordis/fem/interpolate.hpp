#pragma once

#include <cstdint>

namespace kordis {

/// The values of linear fields at any places in a mesh of tets.
///
/// \param exec    where to run
/// \param points  (n, 3), in mm
/// \param tets    (m, 4), in either orientation
/// \param fields  (n, k), at the points
/// \param targets (t, 3), in mm
/// \param values  (t, k), written; NaN for a target in no tet
/// \return how many targets are in no tet
/// \throws InputError if the extents disagree, or a corner is no point
///
/// Not collective. It suits tets of roughly one size.
template <class Exec, class Points, class Tets, class Fields, class Targets, class Values>
std::int64_t interpolate_in_tets(Exec const& exec, Points const& points, Tets const& tets,
                                 Fields const& fields, Targets const& targets,
                                 Values const& values);

}  // namespace kordis

#include "kordis/fem/detail/interpolate.hpp"
