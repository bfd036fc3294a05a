#pragma once

// The arithmetic of one linear tetrahedron, for use inside any kernel.

#include <cstdint>

#include "kordis/core/vec3.hpp"

namespace kordis {

/// A symmetric 3 x 3 tensor; the identity by default.
template <class Real>
struct SymmetricTensor {
  Real xx = 1;  ///< entry (0, 0)
  Real yy = 1;  ///< entry (1, 1)
  Real zz = 1;  ///< entry (2, 2)
  Real xy = 0;  ///< entries (0, 1) and (1, 0)
  Real xz = 0;  ///< entries (0, 2) and (2, 0)
  Real yz = 0;  ///< entries (1, 2) and (2, 1)

  /// The product with a vector.
  KORDIS_INLINE Vec3<Real> operator*(Vec3<Real> const& v) const {
    return {xx * v.x + xy * v.y + xz * v.z, xy * v.x + yy * v.y + yz * v.z,
            xz * v.x + yz * v.y + zz * v.z};
  }
};

/// The four linear functions that are 1 at one corner of a tetrahedron, and 0 at the others.
template <class Real>
struct LinearTet {
  Vec3<Real> basis_gradient[4];  ///< by corner, per mm
  Real volume;                   ///< in mm^3; positive, whatever the order of the corners

  /// From the corners, in mm. The gradients of a flat tet are not finite.
  KORDIS_INLINE LinearTet(Vec3<Real> const& a, Vec3<Real> const& b, Vec3<Real> const& c,
                          Vec3<Real> const& d) {
    Vec3<Real> const opposite_b = cross(c - a, d - a);
    Real const determinant = dot(b - a, opposite_b);
    Real const inverse = 1 / determinant;
    basis_gradient[1] = inverse * opposite_b;
    basis_gradient[2] = inverse * cross(d - a, b - a);
    basis_gradient[3] = inverse * cross(b - a, c - a);
    basis_gradient[0] = -(basis_gradient[1] + basis_gradient[2] + basis_gradient[3]);
    volume = (determinant < 0 ? -determinant : determinant) / 6;
  }

  /// The gradient of the linear function with these corner values; exactly zero if they are equal.
  KORDIS_INLINE Vec3<Real> gradient(Real a, Real b, Real c, Real d) const {
    return (b - a) * basis_gradient[1] + (c - a) * basis_gradient[2] + (d - a) * basis_gradient[3];
  }
};

/// Tet `e` of a mesh with `points` (n, 3) and `tets` (m, 4). Nothing is checked.
template <class Real, class Points, class Tets>
KORDIS_INLINE LinearTet<Real> linear_tet(Points const& points, Tets const& tets, std::int64_t e) {
  return {detail::load_row<Real>(points, tets(e, 0)), detail::load_row<Real>(points, tets(e, 1)),
          detail::load_row<Real>(points, tets(e, 2)), detail::load_row<Real>(points, tets(e, 3))};
}

}  // namespace kordis
