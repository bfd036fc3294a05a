#pragma once

#include <cmath>
#include <cstdint>

#include "kordis/fibers/frames.hpp"

namespace kordis {

/// Where a tet lies in its wall, and how its fiber winds there.
template <class Real>
struct HelixAngle {
  FiberRegion region;  ///< the wall, under the default options
  Real depth;          ///< from 0 on the endocardium to 1; in the septum, from its left side
  Real angle_deg;      ///< from -90 to 90; NaN if the fields give the tet no wall
};

/// Measures any fiber against the directions of its wall, inside a kernel or on the host.
///
/// \param points (n, 3)
/// \param tets   (m, 4)
/// \param fields (n, 4), with the columns of `FiberField`, as from `solve_fiber_fields`
/// \param e      the tet
/// \param fiber  its direction, of any length and either sign
/// \return the angle that `WallAngles` calls alpha, and the place in the wall
template <class Real, class Points, class Tets, class Fields>
KORDIS_INLINE HelixAngle<Real> helix_angle(Points const& points, Tets const& tets,
                                           Fields const& fields, std::int64_t e,
                                           Vec3<Real> const& fiber) {
  using namespace detail;
  auto const sample = sample_tet<Real>(points, tets, fields, e);
  bool const septal = septal_weight(sample) > Real(0.5);
  auto const outward =
      septal ? sample.gradient[FiberField::phi_rv] - sample.gradient[FiberField::phi_lv]
             : sample.gradient[FiberField::phi_epi];
  auto const level = frame_facing(sample, outward, AnglePair<Real>{/*alpha=*/0, /*beta=*/0});
  Real const angle_deg =
      math::atan(-dot(fiber, level.normal) / dot(fiber, level.fiber)) * 180 / Real(pi);
  return {fiber_region(sample, FiberOptions{}),
          septal ? rightness(sample) : sample.value[FiberField::phi_epi],
          sample.flat_across ? Real(NAN) : angle_deg};
}

/// The mean of the fibers at a tet's corners, whose signs mean nothing.
///
/// \param tets   (m, 4)
/// \param fibers (n, 3), at the points
/// \param e      the tet
/// \return a unit vector
template <class Real, class Tets, class Fibers>
KORDIS_INLINE Vec3<Real> mean_fiber(Tets const& tets, Fibers const& fibers, std::int64_t e) {
  Vec3<Real> sum;
  for (int k = 0; k < 4; ++k) {
    auto const fiber = detail::load_row<Real>(fibers, tets(e, k));
    sum += dot(sum, fiber) < 0 ? -fiber : fiber;
  }
  return normalized(sum);
}

}  // namespace kordis
