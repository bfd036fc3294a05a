#pragma once

// The arithmetic of one linear segment, triangle or tetrahedron in space, for use inside any
// kernel. A view of elements has two, three or four columns. An element with fewer corners than
// that repeats its last one, so one view can hold all three kinds: (a, b, c, c) is a triangle.

#include <cstdint>

#include "kordis/fem/tet.hpp"

namespace kordis {

/// What gives triangles and segments a volume.
struct CrossSections {
  double sheet_thickness_mm = 1;  ///< of each triangle
  double segment_area_mm2 = 1;    ///< across each segment
};

/// The points of one element.
struct Corners {
  int count;              ///< 2, 3 or 4
  std::int64_t point[4];  ///< past `count`, the last one again
};

/// Those of element `e`. Nothing is checked.
template <class Elements>
KORDIS_INLINE Corners corners_of(Elements const& elements, std::int64_t e) {
  int const last = elements.extent_int(1) - 1;
  Corners corners{4, {}};
  KORDIS_UNROLL
  for (int k = 0; k < 4; ++k)
    corners.point[k] = static_cast<std::int64_t>(elements(e, k < last ? k : last));
  if (corners.point[3] == corners.point[2])
    corners.count = corners.point[2] == corners.point[1] ? 2 : 3;
  return corners;
}

/// The linear functions that are 1 at one corner of an element, and 0 at the others.
template <class Real>
struct LinearSimplex {
  Vec3<Real> basis_gradient[4];  ///< by corner, per mm and within the element; zero past its last
  Real volume;                   ///< in mm^3, with the cross-section

  /// From the first `count` of these corners, in mm. A flat element has gradients that are not
  /// finite.
  KORDIS_INLINE LinearSimplex(int count, Vec3<Real> const& a, Vec3<Real> const& b,
                              Vec3<Real> const& c, Vec3<Real> const& d,
                              CrossSections const& sections = {}) {
    if (count == 4) {
      LinearTet<Real> const tet(a, b, c, d);
      for (int k = 0; k < 4; ++k) basis_gradient[k] = tet.basis_gradient[k];
      volume = tet.volume;
      return;
    }
    if (count == 3) {
      auto const normal = cross(b - a, c - a);
      basis_gradient[1] = (1 / dot(normal, normal)) * cross(c - a, normal);
      basis_gradient[2] = (1 / dot(normal, normal)) * cross(normal, b - a);
      volume = norm(normal) * static_cast<Real>(sections.sheet_thickness_mm / 2);
    } else {
      basis_gradient[1] = (1 / dot(b - a, b - a)) * (b - a);
      volume = norm(b - a) * static_cast<Real>(sections.segment_area_mm2);
    }
    basis_gradient[0] = -(basis_gradient[1] + basis_gradient[2]);
  }

  /// The gradient of a field (n) at the points; exactly zero if the corners' values are equal.
  template <class Field>
  KORDIS_INLINE Vec3<Real> gradient(Field const& field, Corners const& corners) const {
    auto const rise = [&](int k) {
      return static_cast<Real>(field(corners.point[k])) -
             static_cast<Real>(field(corners.point[0]));
    };
    return rise(1) * basis_gradient[1] + rise(2) * basis_gradient[2] + rise(3) * basis_gradient[3];
  }
};

/// The element with these corners among `points` (n, 3). Nothing is checked.
template <class Real, class Points>
KORDIS_INLINE LinearSimplex<Real> linear_simplex(Points const& points, Corners const& corners,
                                                 CrossSections const& sections = {}) {
  auto const at = [&](int k) { return detail::load_row<Real>(points, corners.point[k]); };
  return {corners.count, at(0), at(1), at(2), at(3), sections};
}

}  // namespace kordis
