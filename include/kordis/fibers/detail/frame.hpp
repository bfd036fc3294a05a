#pragma once

#include "kordis/core/quaternion.hpp"
#include "kordis/fibers/frame.hpp"

namespace kordis {

template <class Real>
KORDIS_INLINE Frame<Real> wall_frame(Vec3<Real> const& apex_to_base, Vec3<Real> const& outward,
                                     Real alpha_deg, Real beta_deg) {
  constexpr auto tiny = Real(sizeof(Real) == 4 ? 1e-36 : 1e-290);
  constexpr auto radians = Real(detail::pi / 180);
  Vec3<Real> const along =
      dot(apex_to_base, apex_to_base) > tiny ? normalized(apex_to_base) : Vec3<Real>{0, 0, 1};
  Vec3<Real> around = cross(along, outward);
  around = around - dot(around, along) * along;  // rounding, when the two are nearly parallel
  around = dot(around, around) > tiny ? normalized(around) : detail::any_perpendicular(along);
  Vec3<Real> const across = cross(around, along);

  auto const alpha = detail::sin_cos(alpha_deg * radians);
  Frame<Real> frame;
  frame.fiber = alpha.cos * around + alpha.sin * along;
  frame.sheet = across;
  if (beta_deg != 0) {
    auto const beta = detail::sin_cos(beta_deg * radians);
    frame.sheet = beta.cos * across + beta.sin * (alpha.cos * along - alpha.sin * around);
  }
  frame.normal = cross(frame.fiber, frame.sheet);
  return frame;
}

template <class Real>
KORDIS_INLINE Frame<Real> bislerp(Frame<Real> const& a, Frame<Real> const& b, Real t) {
  using Q = Quaternion<Real>;
  Q const q = Q::from_axes(a.fiber, a.sheet, a.normal);
  Q const target = Q::from_axes(b.fiber, b.sheet, b.normal);
  Q nearest = q;
  auto const consider = [&](Q const& turned) {
    if (detail::math::fabs(dot(turned, target)) > detail::math::fabs(dot(nearest, target))) {
      nearest = turned;
    }
  };
  // q i, q j and q k. Multiplying on the left would turn about the world's axes instead.
  consider({-q.x, q.w, q.z, -q.y});
  consider({-q.y, -q.z, q.w, q.x});
  consider({-q.z, q.y, -q.x, q.w});
  Q const between = slerp(nearest, target, t);
  return {between.x_axis(), between.y_axis(), between.z_axis()};
}

}  // namespace kordis
