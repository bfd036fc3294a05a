#pragma once

#include <array>
#include <cstdint>
#include <ostream>

#include "kordis/core/detail/compat.hpp"

namespace kordis {

/// A point as options and host meshes hold it.
using Point = std::array<double, 3>;

/// A vector for arithmetic inside kernels.
template <class Real>
struct Vec3 {
  ///@{
  /// The components.
  Real x = 0;
  Real y = 0;
  Real z = 0;
  ///@}

  /// Axis 0 is x.
  KORDIS_INLINE Real operator[](int axis) const { return axis == 0 ? x : (axis == 1 ? y : z); }

  ///@{
  /// Arithmetic, component by component.
  KORDIS_INLINE friend Vec3 operator+(Vec3 const& a, Vec3 const& b) {
    return {a.x + b.x, a.y + b.y, a.z + b.z};
  }
  KORDIS_INLINE friend Vec3 operator-(Vec3 const& a, Vec3 const& b) {
    return {a.x - b.x, a.y - b.y, a.z - b.z};
  }
  KORDIS_INLINE friend Vec3 operator-(Vec3 const& a) { return {-a.x, -a.y, -a.z}; }
  KORDIS_INLINE friend Vec3 operator*(Real s, Vec3 const& a) { return {s * a.x, s * a.y, s * a.z}; }
  KORDIS_INLINE Vec3& operator+=(Vec3 const& b) { return *this = *this + b; }
  ///@}

  /// The scalar product.
  KORDIS_INLINE friend Real dot(Vec3 const& a, Vec3 const& b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
  }
  /// The vector product.
  KORDIS_INLINE friend Vec3 cross(Vec3 const& a, Vec3 const& b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
  }
  /// The length.
  KORDIS_INLINE friend Real norm(Vec3 const& a) { return detail::math::sqrt(dot(a, a)); }
  /// Of length 1, or not finite if `a` is zero.
  KORDIS_INLINE friend Vec3 normalized(Vec3 const& a) { return (1 / norm(a)) * a; }

  /// As (x, y, z).
  friend std::ostream& operator<<(std::ostream& out, Vec3 const& a) {
    return out << '(' << a.x << ", " << a.y << ", " << a.z << ')';
  }
};

}  // namespace kordis

#include "kordis/core/detail/vectors.hpp"
