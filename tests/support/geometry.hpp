#pragma once

#include <algorithm>
#include <cmath>
#include <random>
#include <vector>

#include "kordis/core/quaternion.hpp"
#include "kordis/mesh/detail/topology.hpp"
#include "kordis/mesh/generate.hpp"

using Vec = kordis::Vec3<double>;
using kordis::detail::pi;
using kordis::detail::point;
using kordis::detail::vec;

inline Vec row(std::vector<double> const& values, std::size_t i) {
  return {values[3 * i], values[3 * i + 1], values[3 * i + 2]};
}

/// Between two lines, whose directions have no sign.
inline double degrees_between(Vec const& a, Vec const& b) {
  return std::atan2(norm(cross(a, b)), std::abs(dot(a, b))) * 180 / pi;
}

/// Infinite if any value is NaN.
inline double percentile(std::vector<double> values, double percent) {
  if (std::any_of(values.begin(), values.end(), [](double x) { return std::isnan(x); }))
    return HUGE_VAL;
  std::sort(values.begin(), values.end());
  return values.at(
      static_cast<std::size_t>(percent / 100 * static_cast<double>(values.size() - 1)));
}

/// The larger of two errors; unlike `std::max` it keeps a NaN, as infinity.
inline double worse(double a, double b) { return std::isnan(a + b) ? HUGE_VAL : std::max(a, b); }

inline kordis::Quaternion<double> random_rotation(std::mt19937& random) {
  std::normal_distribution<double> normal;
  return normalized(
      kordis::Quaternion<double>{normal(random), normal(random), normal(random), normal(random)});
}

inline Vec rotated(kordis::Quaternion<double> const& q, Vec const& v) {
  return v.x * q.x_axis() + v.y * q.y_axis() + v.z * q.z_axis();
}

/// The largest departure of frames from being orthonormal and right-handed; infinite for NaN.
inline double frame_error(std::vector<double> const& fiber, std::vector<double> const& sheet,
                          std::vector<double> const& normal) {
  double worst = 0;
  for (std::size_t i = 0; i < fiber.size() / 3; ++i) {
    Vec const f = row(fiber, i);
    Vec const s = row(sheet, i);
    double const error = std::abs(norm(f) - 1) + std::abs(norm(s) - 1) + std::abs(dot(f, s)) +
                         norm(cross(f, s) - row(normal, i));
    worst = worse(worst, error);
  }
  return worst;
}

/// A box whose inner points are shaken, and half of whose tets are inside out.
inline kordis::TetMesh shaken_box(kordis::Point const& size, double spacing, unsigned seed = 1) {
  auto mesh = kordis::make_slab(size, spacing);
  std::mt19937 random(seed);
  std::uniform_real_distribution<double> shift(-0.15 * spacing, 0.15 * spacing);
  for (auto& p : mesh.points) {
    for (int d = 0; d < 3; ++d) p[d] += p[d] > 0 && p[d] < size[d] ? shift(random) : 0;
  }
  for (auto& tet : mesh.tets) std::shuffle(tet.begin(), tet.end(), random);
  return mesh;
}

template <class Function>
std::vector<double> at_points(kordis::TetMesh const& mesh, Function const& function) {
  std::vector<double> values;
  values.reserve(mesh.points.size());
  for (auto const& p : mesh.points) values.push_back(function(vec(p)));
  return values;
}
