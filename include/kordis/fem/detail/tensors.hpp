#pragma once

#include "kordis/fem/tet.hpp"

namespace kordis::detail {

KORDIS_INLINE SymmetricTensor<double> plus_outer(SymmetricTensor<double> const& t, double s,
                                                 Vec3<double> const& a) {
  return {t.xx + s * a.x * a.x, t.yy + s * a.y * a.y, t.zz + s * a.z * a.z,
          t.xy + s * a.x * a.y, t.xz + s * a.x * a.z, t.yz + s * a.y * a.z};
}

/// Not finite if a direction that it needs has zero length.
KORDIS_INLINE SymmetricTensor<double> orthotropic(Vec3<double> const& d, Vec3<double> const& fiber,
                                                  Vec3<double> const& sheet) {
  double const inverse_square = 1 / dot(fiber, fiber);
  auto const tensor = plus_outer({d.z, d.z, d.z, 0, 0, 0}, (d.x - d.z) * inverse_square, fiber);
  if (d.y == d.z) return tensor;
  auto const s = sheet - (dot(sheet, fiber) * inverse_square) * fiber;
  return plus_outer(tensor, (d.y - d.z) / (dot(s, s) > 1e-12 * dot(sheet, sheet) ? dot(s, s) : 0),
                    s);
}

using Tensor3 = SymmetricTensor<double>;

KORDIS_INLINE Tensor3 inverse(Tensor3 const& a) {
  Tensor3 const c{a.yy * a.zz - a.yz * a.yz, a.xx * a.zz - a.xz * a.xz, a.xx * a.yy - a.xy * a.xy,
                  a.xz * a.yz - a.xy * a.zz, a.xy * a.yz - a.xz * a.yy, a.xy * a.xz - a.xx * a.yz};
  double const s = 1 / (a.xx * c.xx + a.xy * c.xy + a.xz * c.xz);
  return {s * c.xx, s * c.yy, s * c.zz, s * c.xy, s * c.xz, s * c.yz};
}

KORDIS_INLINE bool is_usable(SymmetricTensor<double> const& d) {
  return d.xx >= 0 && d.yy >= 0 && d.zz >= 0 &&
         d.xx + d.yy + d.zz + math::fabs(d.xy + d.xz + d.yz) < 1e300;
}

inline constexpr char const* bad_tensor_advice =
    " has no valid diffusion tensor: give it a fiber of non-zero length, and a sheet that is not "
    "parallel to that";

}  // namespace kordis::detail
