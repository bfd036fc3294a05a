#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <vector>

#include "kordis/mesh/tet_mesh.hpp"

namespace kordis::detail {

inline Vec3<double> nearest_in_triangle(std::vector<Point> const& points, Triangle const& triangle,
                                        Vec3<double> const& p) {
  if (triangle[0] == triangle[1] && triangle[1] == triangle[2]) return vec(points[triangle[0]]);
  auto const normal = area_vector(points, triangle);
  bool is_above = dot(normal, normal) > 0;
  Vec3<double> nearest = vec(points[triangle[0]]);
  for (int k = 0; k < 3; ++k) {
    auto const from = vec(points[triangle[k]]);
    auto const edge = vec(points[triangle[(k + 1) % 3]]) - from;
    is_above = is_above && dot(cross(edge, p - from), normal) >= 0;
    auto const on_edge = from + std::clamp(dot(p - from, edge) / dot(edge, edge), 0.0, 1.0) * edge;
    if (dot(p - on_edge, p - on_edge) < dot(p - nearest, p - nearest)) nearest = on_edge;
  }
  return is_above ? p - dot(p - nearest, normal) / dot(normal, normal) * normal : nearest;
}

/// Finds the nearest place on a set of triangles, by boxes that halve it again and again.
class TriangleTree {
 public:
  struct Hit {
    double distance = HUGE_VAL;
    Vec3<double> place;
    Vec3<double> normal;  ///< of any length
    std::int32_t triangle = -1;
  };

  /// Keeps references to both.
  TriangleTree(std::vector<Point> const& points, std::vector<Triangle> const& triangles)
      : points_(points), triangles_(triangles), boxes_(4 * (triangles.size() / leaf + 1)) {
    items_.reserve(triangles.size());
    for (auto const& triangle : triangles) {
      auto const centre = centroid(points, triangle);
      double square = 0;
      for (auto const v : triangle)
        square = std::max(square, dot(vec(points[v]) - centre, vec(points[v]) - centre));
      items_.push_back({point(centre), static_cast<float>(1.001 * std::sqrt(square)),
                        static_cast<std::int32_t>(items_.size())});
    }
    if (!items_.empty()) build(1, 0, items_.size());
  }

  /// The distance to some triangle nearby, found quickly; infinite if there are none.
  double rough_distance(Vec3<double> const& p) const {
    if (items_.empty()) return HUGE_VAL;
    std::size_t first = 0;
    std::size_t last = items_.size();
    for (std::size_t node = 1; last - first > leaf;) {
      bool const is_second =
          boxes_[2 * node + 1].squared_distance(p) < boxes_[2 * node].squared_distance(p);
      (is_second ? first : last) = (first + last) / 2;
      node = 2 * node + (is_second ? 1 : 0);
    }
    return norm(p - vec(items_[first].centre));
  }

  /// The distance is infinite if nothing is within `reach`.
  Hit nearest(Vec3<double> const& p, double reach) const {
    Hit hit{reach, {}, {}};
    if (!items_.empty()) search(1, 0, items_.size(), p, hit);
    return hit.distance < reach ? hit : Hit{};
  }

  /// Whether a ray meets any triangle, from either side.
  bool is_hit(Vec3<double> const& origin, Vec3<double> const& direction) const {
    Point const slowness{1 / direction.x, 1 / direction.y, 1 / direction.z};
    return !items_.empty() && is_hit(1, 0, items_.size(), {origin, direction, slowness});
  }

 private:
  struct Ray {
    Vec3<double> origin;
    Vec3<double> direction;
    Point slowness;
  };

  static constexpr std::size_t leaf = 8;

  struct Item {
    Point centre;
    float radius;  ///< a little more than the distance to its farthest corner
    std::int32_t triangle;
  };

  struct Box {
    Point low{HUGE_VAL, HUGE_VAL, HUGE_VAL};
    Point high{-HUGE_VAL, -HUGE_VAL, -HUGE_VAL};

    void add(Point const& p) {
      for (int d = 0; d < 3; ++d) {
        low[d] = std::min(low[d], p[d]);
        high[d] = std::max(high[d], p[d]);
      }
    }

    double squared_distance(Vec3<double> const& p) const {
      double sum = 0;
      for (int d = 0; d < 3; ++d) {
        double const beyond = std::max(std::max(low[d] - p[d], p[d] - high[d]), 0.0);
        sum += beyond * beyond;
      }
      return sum;
    }

    bool is_hit(Ray const& ray) const {
      double enters = 0;
      double leaves = HUGE_VAL;
      for (int d = 0; d < 3; ++d) {
        double const a = (low[d] - ray.origin[d]) * ray.slowness[d];
        double const b = (high[d] - ray.origin[d]) * ray.slowness[d];
        enters = std::max(enters, std::min(a, b));
        leaves = std::min(leaves, std::max(a, b));
      }
      return enters <= leaves;
    }
  };

  bool is_hit(std::size_t node, std::size_t first, std::size_t last, Ray const& ray) const {
    if (!boxes_[node].is_hit(ray)) return false;
    if (last - first > leaf) {
      auto const middle = (first + last) / 2;
      return is_hit(2 * node, first, middle, ray) || is_hit(2 * node + 1, middle, last, ray);
    }
    return std::any_of(items_.begin() + first, items_.begin() + last, [&](Item const& item) {
      auto const corner = [&](int k) {
        return vec(points_[triangles_[item.triangle][k]]) - ray.origin;
      };
      double const turn = dot(corner(0), cross(corner(1), corner(2)));
      auto const is_inside = [&](int a, int b) {
        return turn * dot(ray.direction, cross(corner(a), corner(b))) >= 0;
      };
      return turn != 0 && is_inside(0, 1) && is_inside(1, 2) && is_inside(2, 0);
    });
  }

  void build(std::size_t node, std::size_t first, std::size_t last) {
    if (last - first <= leaf) {
      for (auto i = first; i < last; ++i) {
        for (auto const v : triangles_[items_[i].triangle]) boxes_[node].add(points_[v]);
      }
      return;
    }
    Box some;
    for (auto i = first; i < last; i += (last - first) / 32 + 1) some.add(items_[i].centre);
    auto const sides = point(vec(some.high) - vec(some.low));
    auto const axis = std::max_element(sides.begin(), sides.end()) - sides.begin();
    auto const middle = (first + last) / 2;
    std::nth_element(items_.begin() + first, items_.begin() + middle, items_.begin() + last,
                     [&](Item const& a, Item const& b) { return a.centre[axis] < b.centre[axis]; });
    build(2 * node, first, middle);
    build(2 * node + 1, middle, last);
    boxes_[node] = boxes_[2 * node];
    boxes_[node].add(boxes_[2 * node + 1].low);
    boxes_[node].add(boxes_[2 * node + 1].high);
  }

  void search(std::size_t node, std::size_t first, std::size_t last, Vec3<double> const& p,
              Hit& hit) const {
    if (last - first <= leaf) {
      for (auto i = first; i < last; ++i) {
        auto const& triangle = triangles_[items_[i].triangle];
        // Most are no nearer even by their centre's distance less their radius.
        auto const offset = p - vec(items_[i].centre);
        double const within = hit.distance + items_[i].radius;
        if (dot(offset, offset) > within * within) continue;
        auto const place = nearest_in_triangle(points_, triangle, p);
        if (double const distance = norm(p - place); distance < hit.distance)
          hit = {distance, place, area_vector(points_, triangle), items_[i].triangle};
      }
      return;
    }
    std::size_t const ends[3] = {first, (first + last) / 2, last};
    double const squares[2] = {boxes_[2 * node].squared_distance(p),
                               boxes_[2 * node + 1].squared_distance(p)};
    std::size_t const nearer = squares[0] < squares[1] ? 0 : 1;
    for (auto const half : {nearer, 1 - nearer}) {
      if (squares[half] < hit.distance * hit.distance)
        search(2 * node + half, ends[half], ends[half + 1], p, hit);
    }
  }

  std::vector<Point> const& points_;
  std::vector<Triangle> const& triangles_;
  std::vector<Item> items_;
  std::vector<Box> boxes_;  ///< the halves of box k are 2 k and 2 k + 1
};

}  // namespace kordis::detail
