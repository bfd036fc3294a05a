#pragma once

// A modifier, such as a drug or a disease, multiplies currents or conductivities. It has a strength
// at each point and in each element: 0 leaves them as they are, and 1 applies its whole factor.
// Unless a call says otherwise, it allocates nothing, and may return before its kernel ends.

#include "kordis/study/places.hpp"

namespace kordis {

/// How strong a modifier is on one rank's mesh, from 0 to 1. Copies share their views.
template <class Exec>
struct Strengths {
  /// On the device.
  using Values = Kokkos::View<double*, typename Exec::memory_space>;

  Values points;    ///< as `Selection::points`
  Values elements;  ///< as `Selection::elements`
};

/// A strength that rises in a straight line with some value, and is level beyond its two ends.
struct Grade {
  double from = 0;  ///< the value at which it is 0
  double to = 1;    ///< the value at which it is 1, which may be the lower one

  /// NaN gives NaN.
  KORDIS_INLINE double operator()(double value) const {
    double const share = (value - from) / (to - from);
    return share < 0 ? 0 : (share > 1 ? 1 : share);
  }
};

/// New strengths: 1 in the selection, and 0 outside. Not collective.
template <class Exec>
Strengths<Exec> full_strengths(Exec const& exec, Selection<Exec> const& selection);

/// Multiplies the strengths by the grade of a coordinate, at each point and at the centre of each
/// tet. `coordinate` is called in a kernel with a `Vec3<double>` in mm. Not collective.
/// \throws InputError if the extents do not fit the strengths, or the grade's ends are equal
template <class Exec, class Points, class Tets, class Coordinate>
void grade_by_position(Exec const& exec, Points const& points, Tets const& tets,
                       Coordinate const& coordinate, Grade const& grade,
                       Strengths<Exec> const& strengths);

/// The same for the nodes and voxels of a grid.
template <class Exec, class Coordinate>
void grade_by_position(Exec const& exec, GridBlock const& block, Coordinate const& coordinate,
                       Grade const& grade, Strengths<Exec> const& strengths);

/// The same for a `field` (n) at the points. Where it is NaN, so is a strength that was not 0.
template <class Exec, class Tets, class Field>
void grade_by_field(Exec const& exec, Tets const& tets, Field const& field, Grade const& grade,
                    Strengths<Exec> const& strengths);

/// The same for a `field` (m) in the tets. A point has the mean grade of those tets around it, on
/// any rank, whose value is not NaN. Collective, and allocates.
template <class Exec, class Tets, class Field>
void grade_by_tet_field(Exec const& exec, Tets const& tets, Partition const& partition,
                        Field const& field, Grade const& grade, Strengths<Exec> const& strengths);

/// Multiplies each of `values` by 1 + strength (factor - 1), so that modifiers compose in any
/// order. Both views have rank 1. Not collective.
///
/// Start from ones. For a current, give the result to `values_in_region` and on to `CellFactors`.
/// For conductivities, make it a column of the scales of `RegionDiffusivities`.
/// \throws InputError if the lengths differ, or the factor is negative or not finite
template <class Exec, class Strength, class Values>
void apply_modifier(Exec const& exec, Strength const& strength, double factor,
                    Values const& values);

}  // namespace kordis

#include "kordis/study/detail/modifiers_definitions.hpp"
