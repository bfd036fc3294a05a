#pragma once

// Integrals of an electrode's kernel over one element.

#include <cstdint>

#include "kordis/fem/simplex.hpp"
#include "kordis/tissue/detail/grid_space.hpp"

namespace kordis::detail {

/// The mean of 1 / r over a ball, which is the potential of a uniformly charged one.
struct BallElectrode {
  Vec3<double> centre;
  double radius;

  KORDIS_INLINE double operator()(Vec3<double> const& p) const {
    double const r = norm(p - centre);
    return r >= radius ? 1 / r : (3 * radius * radius - r * r) / (2 * radius * radius * radius);
  }

  KORDIS_INLINE Vec3<double> gradient(Vec3<double> const& p) const {
    double const r = math::fmax(norm(p - centre), radius);
    return (-1 / (r * r * r)) * (p - centre);
  }

  /// For an element that lies within `reach` of `middle`: beyond this, one point integrates the
  /// gradient to about a part in a thousand.
  KORDIS_INLINE bool is_far(Vec3<double> const& middle, double reach) const {
    return norm(middle - centre) > 24 * reach + radius;
  }

  /// A much smaller ball would need too many quadrature points, and reads the same.
  KORDIS_INLINE BallElectrode no_smaller_than(double least) const {
    return {centre, math::fmax(radius, least)};
  }

  /// Into how many parts to cut each edge of that element, for a rule of second order.
  KORDIS_INLINE int parts(Vec3<double> const& middle, double reach) const {
    return 1 + static_cast<int>(4 * reach / math::fmax(norm(middle - centre) - reach, radius));
  }
};

/// The rule depends on the triangle alone, so its error cancels between the tets on both sides.
KORDIS_OUTLINED double mean_on_triangle(BallElectrode const& given, Vec3<double> const& a,
                                        Vec3<double> const& b, Vec3<double> const& c) {
  auto const middle = (1.0 / 3) * (a + b + c);
  double const reach = math::fmax(norm(a - middle), math::fmax(norm(b - middle), norm(c - middle)));
  auto const electrode = given.no_smaller_than(reach / 32);
  int const n = electrode.parts(middle, reach);
  auto const u = (1.0 / n) * (b - a);
  auto const v = (1.0 / n) * (c - a);
  auto const three_points = [&](Vec3<double> const& corner, double sign) {
    return electrode(corner + (sign / 6) * (u + v)) +
           electrode(corner + (sign / 6) * (4.0 * u + v)) +
           electrode(corner + (sign / 6) * (u + 4.0 * v));
  };
  double sum = 0;
  for (int i = 0; i < n; ++i) {
    for (int j = 0; i + j < n; ++j) {
      auto const corner = a + static_cast<double>(i) * u + static_cast<double>(j) * v;
      sum += three_points(corner, 1);
      if (i + j + 1 < n) sum += three_points(corner + u + v, -1);
    }
  }
  return sum / (3 * n * n);
}

KORDIS_OUTLINED double mean_on_edge(BallElectrode const& given, Vec3<double> const& a,
                                    Vec3<double> const& b) {
  auto const electrode = given.no_smaller_than(norm(b - a) / 64);
  int const n = electrode.parts(0.5 * (a + b), norm(b - a) / 2);
  double sum = 0;
  for (int i = 0; i < n; ++i)
    sum += electrode(a + ((i + at_gauss_points) / n) * (b - a)) +
           electrode(a + ((i + 1 - at_gauss_points) / n) * (b - a));
  return sum / (2 * n);
}

/// The mean of the kernel's gradient within an element. Near the electrode it comes from the sides,
/// on which the kernel itself is tamer.
KORDIS_INLINE Vec3<double> mean_gradient_in(BallElectrode const& electrode, int count,
                                            Vec3<double> const (&corners)[4],
                                            LinearSimplex<double> const& shape) {
  Vec3<double> middle;
  for (int k = 0; k < count; ++k) middle += (1.0 / count) * corners[k];
  double squared = 0;
  for (auto const& corner : corners)
    squared = math::fmax(squared, dot(corner - middle, corner - middle));
  bool const is_far = electrode.is_far(middle, math::sqrt(squared));
  if (is_far && count == 4) return electrode.gradient(middle);
  Vec3<double> mean;
  for (int k = 0; k < count; ++k) {
    auto const other = [&](int step) { return corners[(k + step) % count]; };
    if (is_far) {
      mean += dot(electrode.gradient(middle), corners[k] - middle) * shape.basis_gradient[k];
    } else {
      double const on_side = count == 4 ? mean_on_triangle(electrode, other(1), other(2), other(3))
                                        : (count == 3 ? mean_on_edge(electrode, other(1), other(2))
                                                      : electrode(other(1)));
      mean += (1 - count) * on_side * shape.basis_gradient[k];
    }
  }
  return mean;
}

/// The mean in a voxel of grad(basis of `corner`) . D grad(kernel).
KORDIS_INLINE double mean_flux_in_voxel(BallElectrode const& given, Voxel const& voxel,
                                        int const (&lowest)[3], int corner,
                                        SymmetricTensor<double> const& d) {
  auto const middle = voxel.centre(lowest);
  auto const half = middle - voxel.grid.position(lowest);
  // `at` runs from -1 to 1 along each side.
  auto const flux_at = [&](BallElectrode const& electrode, Vec3<double> const& at) {
    double value[3];
    double slope[3];
    for (int k = 0; k < 3; ++k) {
      double const sign = (corner >> k & 1) != 0 ? 1 : -1;
      value[k] = voxel.has(1 << k) ? (1 + sign * at[k]) / 2 : 1;
      slope[k] = voxel.has(1 << k) ? sign / voxel.grid.spacing[k] : 0;
    }
    auto const full =
        electrode.gradient(middle + Vec3<double>{at.x * half.x, at.y * half.y, at.z * half.z});
    // No current leaves a sheet or a line.
    Vec3<double> const within{voxel.has(1) ? full.x : 0, voxel.has(2) ? full.y : 0,
                              voxel.has(4) ? full.z : 0};
    return dot(Vec3<double>{slope[0] * value[1] * value[2], value[0] * slope[1] * value[2],
                            value[0] * value[1] * slope[2]},
               d * within);
  };
  if (given.is_far(middle, norm(half))) return flux_at(given, {});
  auto const electrode = given.no_smaller_than(norm(half) / 8);
  int const parts = electrode.parts(middle, norm(half));
  int count[3];
  for (int k = 0; k < 3; ++k) count[k] = voxel.has(1 << k) ? 2 * parts : 1;
  auto const gauss_point = [&](int i) {
    int const part = i / 2;
    return 2 * (part + (i % 2 == 0 ? at_gauss_points : 1 - at_gauss_points)) / parts - 1;
  };
  double sum = 0;
  for (int i = 0; i < count[0]; ++i) {
    for (int j = 0; j < count[1]; ++j) {
      for (int k = 0; k < count[2]; ++k)
        sum += flux_at(electrode, {gauss_point(i), gauss_point(j), gauss_point(k)});
    }
  }
  return sum / (count[0] * count[1] * count[2]);
}

/// The distance between the cells next to an electrode, if it is about as near to them as that.
/// Otherwise 0. Not collective.
template <class Exec>
double spacing_at_electrode(Exec const& exec, Array<Vec3<double>, Exec> const& cells,
                            Vec3<double> const& electrode) {
  constexpr double far = 1e300;
  auto const nearest = best_of(
      exec, length(cells), -far,
      KOKKOS_LAMBDA(std::int64_t cell) { return -norm(cells(cell) - electrode); });
  if (nearest.index < 0) return 0;
  auto const next = best_of(
      exec, length(cells), -far, KOKKOS_LAMBDA(std::int64_t cell) {
        return cell == nearest.index ? -far : -norm(cells(cell) - cells(nearest.index));
      });
  return next.index >= 0 && nearest.score >= next.score ? -next.score : 0;
}

}  // namespace kordis::detail
