#pragma once

#include <cstdint>

#include "kordis/fibers/rule.hpp"

namespace kordis {
namespace detail {

inline constexpr char const* fiber_field_names[] = {"phi_epi", "phi_lv", "phi_rv", "psi_ab"};

template <class Real>
struct AnglePair {
  Real alpha;
  Real beta;

  KORDIS_INLINE AnglePair towards(AnglePair const& other, Real t) const {
    return {alpha + t * (other.alpha - alpha), beta + t * (other.beta - beta)};
  }
};

template <class Real>
KORDIS_INLINE AnglePair<Real> angles_at(WallAngles const& wall, Real depth) {
  return AnglePair<Real>{Real(wall.alpha_endo_deg), Real(wall.beta_endo_deg)}.towards(
      {Real(wall.alpha_epi_deg), Real(wall.beta_epi_deg)}, depth);
}

template <class Real>
KORDIS_INLINE Real squared_slope(FieldSample<Real> const& sample, int field) {
  return dot(sample.gradient[field], sample.gradient[field]);
}

/// From 0 at the left cavity to 1 at the right. On the epicardium both values vanish, and their
/// slopes give the limit.
template <class Real>
KORDIS_INLINE Real rightness(FieldSample<Real> const& sample) {
  Real left = math::fabs(sample.value[FiberField::phi_lv]);
  Real right = math::fabs(sample.value[FiberField::phi_rv]);
  if (left + right < Real(1e-5)) {
    left = norm(sample.gradient[FiberField::phi_lv]);
    right = norm(sample.gradient[FiberField::phi_rv]);
  }
  return left + right > 0 ? right / (left + right) : 0;
}

/// As `rightness`, but a half where the rule has the border between the ventricles.
template <class Real>
KORDIS_INLINE Real side_of(FieldSample<Real> const& sample, FiberRule rule) {
  Real const side = rightness(sample);
  return rule == FiberRule::doste ? side / (2 - side) : side;
}

/// Squaring keeps each wall's own angles until close to the junction.
template <class Real>
KORDIS_INLINE Real right_share(Real side) {
  return side * side / (side * side + (1 - side) * (1 - side));
}

/// From 0 in a free wall to 1 in the septum.
template <class Real>
KORDIS_INLINE Real septal_weight(FieldSample<Real> const& sample) {
  Real const left = squared_slope(sample, FiberField::phi_lv);
  Real const right = squared_slope(sample, FiberField::phi_rv);
  Real const both = left < right ? left : right;
  if (!(both > 0)) return 0;
  return (1 - sample.value[FiberField::phi_epi]) * both /
         (both + squared_slope(sample, FiberField::phi_epi));
}

template <class Real>
KORDIS_INLINE Frame<Real> frame_facing(FieldSample<Real> const& sample, Vec3<Real> const& outward,
                                       AnglePair<Real> const& angles) {
  return wall_frame(sample.gradient[FiberField::psi_ab], outward, angles.alpha, angles.beta);
}

template <class Real>
KORDIS_INLINE Frame<Real> free_wall_frame(FieldSample<Real> const& sample,
                                          FiberOptions const& options, Real side) {
  Real const depth = sample.value[FiberField::phi_epi];
  return frame_facing(
      sample, sample.gradient[FiberField::phi_epi],
      angles_at(options.left, depth).towards(angles_at(options.right, depth), right_share(side)));
}

template <class Real>
KORDIS_INLINE Frame<Real> blended_frame(FieldSample<Real> const& sample,
                                        FiberOptions const& options) {
  Real const side = side_of(sample, options.rule);
  Frame<Real> const wall = free_wall_frame(sample, options, side);
  Real const weight = septal_weight(sample);
  // Most of a heart is free wall, where this saves the bislerp and moves nothing by 0.001 degrees.
  if (weight < Real(5e-6)) return wall;
  Frame<Real> const septum = frame_facing(
      sample, sample.gradient[FiberField::phi_rv] - sample.gradient[FiberField::phi_lv],
      angles_at(options.septum, side));
  return bislerp(septum, wall, 1 - weight);
}

template <class Real>
KORDIS_INLINE Frame<Real> bayer_frame(FieldSample<Real> const& sample,
                                      FiberOptions const& options) {
  Real const side = rightness(sample);
  // The right endocardium's frame faces into its cavity, which turns its angles round.
  WallAngles const endocardia{options.left.alpha_endo_deg, -options.right.alpha_endo_deg,
                              options.left.beta_endo_deg, -options.right.beta_endo_deg};
  auto const inner =
      angles_at(endocardia, side).towards(angles_at(options.septum, side), septal_weight(sample));
  Frame<Real> const endocardium =
      bislerp(frame_facing(sample, -sample.gradient[FiberField::phi_lv], inner),
              frame_facing(sample, sample.gradient[FiberField::phi_rv], inner), side);
  return bislerp(endocardium, free_wall_frame(sample, options, side),
                 sample.value[FiberField::phi_epi]);
}

template <class Real>
KORDIS_INLINE FiberRegion region_by_slopes(FieldSample<Real> const& sample,
                                           FiberOptions const& options) {
  auto const is_level = [&](int field, double threshold) {
    return squared_slope(sample, field) < Real(threshold * threshold);
  };
  if (is_level(FiberField::phi_epi, options.septum_threshold_per_mm) &&
      sample.value[FiberField::phi_epi] < Real(0.5)) {
    return FiberRegion::septum;
  }
  bool const no_left = is_level(FiberField::phi_lv, options.wall_threshold_per_mm);
  bool const no_right = is_level(FiberField::phi_rv, options.wall_threshold_per_mm);
  if (no_left == no_right) return FiberRegion::junction;
  return no_right ? FiberRegion::left_wall : FiberRegion::right_wall;
}

}  // namespace detail

template <class Real>
KORDIS_INLINE FiberRegion fiber_region(FieldSample<Real> const& sample,
                                       FiberOptions const& options) {
  if (options.rule == FiberRule::thresholds) return detail::region_by_slopes(sample, options);
  constexpr auto absent = Real(0.01);
  if (sample.value[FiberField::phi_rv] < absent || sample.value[FiberField::phi_lv] < absent) {
    return detail::rightness(sample) < Real(0.5) ? FiberRegion::left_wall : FiberRegion::right_wall;
  }
  return sample.value[FiberField::phi_epi] < absent ? FiberRegion::septum : FiberRegion::junction;
}

template <class Real>
KORDIS_INLINE Frame<Real> fiber_frame(FieldSample<Real> const& sample,
                                      FiberOptions const& options) {
  if (options.rule == FiberRule::blend || options.rule == FiberRule::doste)
    return detail::blended_frame(sample, options);
  FiberRegion const region = options.rule == FiberRule::bayer
                                 ? FiberRegion::junction
                                 : detail::region_by_slopes(sample, options);
  if (region == FiberRegion::junction) return detail::bayer_frame(sample, options);
  Real const side = detail::rightness(sample);
  if (region != FiberRegion::septum) return detail::free_wall_frame(sample, options, side);
  return detail::frame_facing(sample, -sample.gradient[FiberField::phi_lv],
                              detail::angles_at(options.septum, side));
}

namespace detail {

/// One copy for the kernels that make few frames, as each inlined one is slow to compile.
template <class Real>
KORDIS_OUTLINED Frame<Real> outlined_fiber_frame(FieldSample<Real> const& sample,
                                                 FiberOptions const& options) {
  return fiber_frame(sample, options);
}

/// The frame from the fields alone. Other rules also look at the points that a sample is among.
struct FieldRule {
  FiberOptions options;

  template <bool Outlined, class Real>
  KORDIS_INLINE Frame<Real> at(FieldSample<Real> const& sample, std::int64_t const* /*corners*/,
                               int /*count*/) const {
    if constexpr (Outlined) {
      return outlined_fiber_frame(sample, options);
    } else {
      return fiber_frame(sample, options);
    }
  }
};

}  // namespace detail
}  // namespace kordis
