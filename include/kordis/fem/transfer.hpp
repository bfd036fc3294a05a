#pragma once

// Between values at points (H1) and values in tets (L2). `tets` may also have triangles and
// segments, as fem/simplex.hpp describes.

#include "kordis/fem/tet.hpp"

namespace kordis {

/// The gradient of a linear field in each tetrahedron.
///
/// \param exec      where to run
/// \param points    (n, 3), in mm
/// \param tets      (m, 4), in either orientation
/// \param field     (n), at the points
/// \param gradients (m, 3), written, per mm
/// \throws InputError if the extents disagree
///
/// Not collective. Allocates nothing, and may return before the kernel ends.
template <class Exec, class Points, class Tets, class Field, class Gradients>
void tet_gradients(Exec const& exec, Points const& points, Tets const& tets, Field const& field,
                   Gradients const& gradients);

/// The mean of each tet's corner values.
///
/// \param exec      where to run
/// \param tets      (m, 4)
/// \param at_points (n) or (n, k)
/// \param in_tets   (m) or (m, k), written
/// \throws InputError if the extents disagree
///
/// Not collective. Allocates nothing, and may return before the kernel ends.
template <class Exec, class Tets, class AtPoints, class InTets>
void h1_to_l2(Exec const& exec, Tets const& tets, AtPoints const& at_points, InTets const& in_tets);

/// The plain mean over the tets around each point, and zero where there are none. All columns share
/// one pass, and the result does not depend on the number of threads.
///
/// \param exec      where to run
/// \param tets      (m, 4)
/// \param in_tets   (m) or (m, k)
/// \param at_points (n) or (n, k), written
/// \throws InputError if the extents disagree, or a corner is no point
///
/// Not collective: a point's mean is over the given tets only.
template <class Exec, class Tets, class InTets, class AtPoints>
void l2_to_h1(Exec const& exec, Tets const& tets, InTets const& in_tets, AtPoints const& at_points);

}  // namespace kordis

#include "kordis/fem/detail/transfer.hpp"
