#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

#include "kordis/mesh/detail/triangle_tree.hpp"

namespace kordis::detail {

/// Finds the nearest of some points.
class PointTree {
 public:
  struct Hit {
    double distance;
    std::int32_t point;  ///< -1 if there is none within reach
  };

  /// Keeps a reference to `points`, of which it has those that `has(point)`.
  template <class Has>
  PointTree(std::vector<Point> const& points, Has const& has)
      : dots_(dots_of(points.size(), has)), tree_(points, dots_) {}
  explicit PointTree(std::vector<Point> const& points)
      : PointTree(points, [](std::int32_t /*point*/) { return true; }) {}
  PointTree(PointTree const&) = delete;
  PointTree& operator=(PointTree const&) = delete;

  Hit nearest(Vec3<double> const& p, double reach = HUGE_VAL) const {
    auto const hit = tree_.nearest(p, reach);
    return {hit.distance, hit.triangle < 0 ? -1 : dots_[hit.triangle][0]};
  }

 private:
  template <class Has>
  static std::vector<Triangle> dots_of(std::size_t count, Has const& has) {
    std::vector<Triangle> dots;
    for (std::int32_t v = 0; v < static_cast<std::int32_t>(count); ++v) {
      if (has(v)) dots.push_back({v, v, v});
    }
    return dots;
  }

  std::vector<Triangle> dots_;
  TriangleTree tree_;
};

}  // namespace kordis::detail
