#pragma once

#include <cstdint>

#include "kordis/core/vec3.hpp"

namespace kordis::detail {

inline constexpr double pi = 3.14159265358979323846;

inline Vec3<double> vec(Point const& p) { return {p[0], p[1], p[2]}; }
inline Point point(Vec3<double> const& v) { return {v.x, v.y, v.z}; }

template <class Real, class View>
KORDIS_INLINE Vec3<Real> load_row(View const& view, std::int64_t i) {
  return {static_cast<Real>(view(i, 0)), static_cast<Real>(view(i, 1)),
          static_cast<Real>(view(i, 2))};
}

template <class View, class Real>
KORDIS_INLINE void store_row(View const& view, std::int64_t i, Vec3<Real> const& v) {
  using Value = typename View::non_const_value_type;
  view(i, 0) = static_cast<Value>(v.x);
  view(i, 1) = static_cast<Value>(v.y);
  view(i, 2) = static_cast<Value>(v.z);
}

/// Some unit vector at right angles to the unit vector `a`.
template <class Real>
KORDIS_INLINE Vec3<Real> any_perpendicular(Vec3<Real> const& a) {
  bool const near_x = a.x * a.x > Real(0.5);
  return normalized(cross(a, near_x ? Vec3<Real>{0, 1, 0} : Vec3<Real>{1, 0, 0}));
}

}  // namespace kordis::detail
