#pragma once

#include "kordis/core/detail/sin_cos.hpp"
#include "kordis/core/vec3.hpp"

namespace kordis {

/// A rotation, as a unit quaternion.
template <class Real>
struct Quaternion {
  ///@{
  /// The real part, and the imaginary ones.
  Real w = 1;
  Real x = 0;
  Real y = 0;
  Real z = 0;
  ///@}

  /// The rotation that takes the world's axes to the right-handed orthonormal axes a, b, c.
  KORDIS_INLINE static Quaternion from_axes(Vec3<Real> const& a, Vec3<Real> const& b,
                                            Vec3<Real> const& c) {
    // Each branch is the quaternion times its largest component, so none loses precision.
    Quaternion q;
    if (a.x + b.y + c.z > 0) {
      q = {1 + a.x + b.y + c.z, b.z - c.y, c.x - a.z, a.y - b.x};
    } else if (a.x >= b.y && a.x >= c.z) {
      q = {b.z - c.y, 1 + a.x - b.y - c.z, a.y + b.x, c.x + a.z};
    } else if (b.y >= c.z) {
      q = {c.x - a.z, a.y + b.x, 1 - a.x + b.y - c.z, b.z + c.y};
    } else {
      q = {a.y - b.x, c.x + a.z, b.z + c.y, 1 - a.x - b.y + c.z};
    }
    return normalized(q);
  }

  /// The image of the world's x axis.
  KORDIS_INLINE Vec3<Real> x_axis() const {
    return {1 - 2 * (y * y + z * z), 2 * (x * y + w * z), 2 * (x * z - w * y)};
  }
  /// That of its y axis.
  KORDIS_INLINE Vec3<Real> y_axis() const {
    return {2 * (x * y - w * z), 1 - 2 * (x * x + z * z), 2 * (y * z + w * x)};
  }
  /// That of its z axis.
  KORDIS_INLINE Vec3<Real> z_axis() const {
    return {2 * (x * z + w * y), 2 * (y * z - w * x), 1 - 2 * (x * x + y * y)};
  }

  /// The scalar product of the four components.
  KORDIS_INLINE friend Real dot(Quaternion const& a, Quaternion const& b) {
    return a.w * b.w + a.x * b.x + a.y * b.y + a.z * b.z;
  }

  /// Of length 1, or not finite if `q` is zero.
  KORDIS_INLINE friend Quaternion normalized(Quaternion const& q) {
    Real const s = 1 / detail::math::sqrt(dot(q, q));
    return {s * q.w, s * q.x, s * q.y, s * q.z};
  }

  /// The rotation a fraction t of the shortest way from a to b.
  KORDIS_INLINE friend Quaternion slerp(Quaternion const& a, Quaternion const& b, Real t) {
    Real const sign = dot(a, b) < 0 ? -1 : 1;
    Real const cosine = sign * dot(a, b);
    Real from = 1 - t;
    Real to = t;
    if (cosine < Real(1 - 1e-6)) {
      auto const part = detail::sin_cos(t * detail::math::acos(cosine));
      from = detail::math::sqrt((1 - cosine) * (1 + cosine)) * part.cos - cosine * part.sin;
      to = part.sin;
    }
    to *= sign;
    return normalized(Quaternion{from * a.w + to * b.w, from * a.x + to * b.x,
                                 from * a.y + to * b.y, from * a.z + to * b.z});
  }
};

}  // namespace kordis
