#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "kordis/core/detail/text.hpp"
#include "kordis/fibers/check_helix.hpp"
#include "kordis/fibers/detail/placed_fiber.hpp"
#include "kordis/mesh/detail/mixed_bits.hpp"
#include "kordis/mesh/detail/triangle_tree.hpp"

namespace kordis {
namespace detail {

/// Stands in for the Laplace fields, with distances alone.
class WallGauge {
 public:
  WallGauge(std::vector<Point> const& points, WallGeometry const& wall)
      : sides_{TriangleTree(points, wall.epi), TriangleTree(points, wall.lv),
               TriangleTree(points, wall.rv)},
        axis_(wall.to_base) {}

  std::optional<HelixCheck::Sample> measure(Vec3<double> const& p, Vec3<double> const& fiber,
                                            FiberOptions const& options) const {
    // Far sides are slow to search, and a third one matters only within the wall's thickness.
    std::array<std::pair<double, int>, 3> order;
    for (int side = 0; side < 3; ++side) order[side] = {sides_[side].rough_distance(p), side};
    std::sort(order.begin(), order.end());
    std::array<TriangleTree::Hit, 3> hits;
    double reach = 0;
    for (int k = 0; k < 3; ++k) {
      int const side = order[k].second;
      hits[side] = sides_[side].nearest(p, k < 2 ? HUGE_VAL : reach);
      reach += hits[side].distance;
    }
    int farthest = 0;
    for (int side = 1; side < 3; ++side) {
      if (hits[side].distance > hits[farthest].distance) farthest = side;
    }
    int const inner = farthest == FiberField::phi_lv ? FiberField::phi_rv : FiberField::phi_lv;
    int const outer = farthest == FiberField::phi_epi ? FiberField::phi_rv : FiberField::phi_epi;
    double const thickness = hits[inner].distance + hits[outer].distance;
    auto const across = hits[outer].place - hits[inner].place;
    bool const is_between = norm(across) > 0.9 * thickness && dot(across, hits[outer].normal) > 0 &&
                            dot(across, hits[inner].normal) < 0;
    if (!is_between || hits[farthest].distance < thickness) return std::nullopt;

    auto const outward = normalized(across);
    if (!(std::abs(dot(outward, axis_)) < std::sqrt(0.5))) return std::nullopt;
    auto const around = normalized(cross(axis_, outward));
    auto const along = cross(outward, around);
    auto const helix_deg = [&](Vec3<double> const& f) {
      return std::atan(dot(f, along) / dot(f, around)) * (180 / pi);
    };

    double const depth = hits[inner].distance / thickness;
    auto const asked_at = [&](double share) {
      FieldSample<double> linear{};
      linear.value[outer] = share;
      linear.value[inner] = 1 - share;
      linear.gradient[outer] = (1 / thickness) * outward;
      linear.gradient[inner] = -linear.gradient[outer];
      linear.gradient[FiberField::psi_ab] = along;
      return helix_deg(outlined_fiber_frame(linear, options).fiber);
    };
    auto const less = [](double a_deg, double b_deg) { return std::remainder(a_deg - b_deg, 180); };
    double const asked = asked_at(depth);
    double const angle = helix_deg(fiber);
    double error = std::isnan(angle - asked) ? 90 : less(angle, asked);
    // Bayer's rule jumps at some depth, and a field's depth is not quite the distance's.
    for (double const nearby : {std::max(depth - 0.1, 0.0), std::min(depth + 0.1, 1.0)}) {
      if (std::abs(error) <= HelixCheck::far_off_deg) break;
      double const other = asked_at(nearby);
      if (std::abs(less(other, asked)) > HelixCheck::far_off_deg &&
          std::abs(less(angle, other)) < std::abs(error))
        error = less(angle, other);
    }
    constexpr FiberRegion without[] = {FiberRegion::septum, FiberRegion::right_wall,
                                       FiberRegion::left_wall};
    return HelixCheck::Sample{point(p), without[farthest], depth, angle, asked, error};
  }

 private:
  std::array<TriangleTree, 3> sides_;  ///< in the order of `FiberField`
  Vec3<double> axis_;
};

KORDIS_ONCE std::vector<std::int64_t> rows_for_helix(std::int64_t rows) {
  std::int64_t const tries = std::min<std::int64_t>(rows, 2500);
  std::vector<std::int64_t> tried(tries);
  for (std::int64_t k = 0; k < tries; ++k) {
    // An even stride could meet the same child of each refined tet.
    std::int64_t const first = k * rows / tries;
    tried[k] = first + static_cast<std::int64_t>(mixed_bits(k) % ((k + 1) * rows / tries - first));
  }
  return tried;
}

KORDIS_ONCE HelixCheck check_helix_at(std::vector<Point> const& points, WallGeometry const& wall,
                                      std::vector<PlacedFiber> const& fibers,
                                      FiberOptions const& options) {
  WallGauge const gauge(points, wall);
  HelixCheck check;
  std::vector<double> errors;
  for (auto const& one : fibers) {
    auto const sample = gauge.measure(one.place, one.fiber, options);
    if (!sample) continue;
    check.samples.push_back(*sample);
    errors.push_back(std::abs(sample->error_deg));
  }
  if (errors.empty()) return {{}, 0, NAN, NAN, NAN};
  std::sort(errors.begin(), errors.end());
  auto const count = static_cast<double>(errors.size());
  auto const far_off = std::upper_bound(errors.begin(), errors.end(), HelixCheck::far_off_deg);
  check.measured_share = count / static_cast<double>(fibers.size());
  check.median_error_deg = errors[errors.size() / 2];
  check.p95_error_deg = errors[errors.size() * 19 / 20];
  check.far_off_share = static_cast<double>(errors.end() - far_off) / count;
  return check;
}

}  // namespace detail

KORDIS_ONCE HelixCheck check_helix(TetMesh const& mesh, WallGeometry const& wall,
                                   std::vector<double> const& fibers, FiberOptions const& options,
                                   bool at_points) {
  using namespace detail;
  std::size_t const rows = at_points ? mesh.points.size() : mesh.tets.size();
  if (fibers.size() != 3 * rows) {
    throw InputError(
        text("argument 'fibers' has ", fibers.size(), " values, not ", rows, " rows of 3"));
  }
  std::vector<PlacedFiber> tried;
  for (auto const i : rows_for_helix(static_cast<std::int64_t>(rows))) {
    tried.push_back({i,
                     at_points ? vec(mesh.points[i]) : centroid(mesh.points, mesh.tets[i]),
                     {fibers[3 * i], fibers[3 * i + 1], fibers[3 * i + 2]}});
  }
  return check_helix_at(mesh.points, wall, tried, options);
}

}  // namespace kordis
