#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <utility>
#include <vector>

#include "kordis/mesh/detail/bounds.hpp"
#include "kordis/mesh/tet_mesh.hpp"
#include "kordis/pictures/detail/canvas.hpp"

namespace kordis::detail {

/// Right-handed, with z towards the viewer.
struct ViewAxes {
  Vec3<double> right;
  Vec3<double> up;
  Vec3<double> toward;

  Vec3<double> project(Vec3<double> const& p) const {
    return {dot(p, right), dot(p, up), dot(p, toward)};
  }

  /// The view after walking around the up axis, and then rising.
  ViewAxes orbit(double around_deg, double rise_deg) const {
    double const a = around_deg * pi / 180;
    double const b = rise_deg * pi / 180;
    auto const level = std::cos(a) * toward + std::sin(a) * right;
    auto const new_toward = std::cos(b) * level + std::sin(b) * up;
    auto const new_up = std::cos(b) * up - std::sin(b) * level;
    return {cross(new_up, new_toward), new_up, new_toward};
  }
};

inline Bounds projected_bounds(std::vector<Point> points, ViewAxes const& axes) {
  for (auto& p : points) p = point(axes.project(vec(p)));
  return bounds_of(points);
}

/// The most pixels for a unit of length with which `box` fits a width and a height.
inline double scale_to_fit(Bounds const& box, double width, double height) {
  auto const sides = box.sides();
  double const least = std::max(sides[0] / width, sides[1] / height);
  return least > 0 ? 1 / least : 1;
}

/// Draws triangles on a canvas, hiding what lies behind.
class Scene {
 public:
  /// The middle of `projected` lands on the pixel (x, y). `scale` is in pixels for a unit of
  /// length.
  Scene(Canvas& canvas, ViewAxes const& axes, Bounds const& projected, double x, double y,
        double scale)
      : canvas_(canvas),
        axes_(axes),
        depth_(static_cast<std::size_t>(canvas.columns()) * canvas.rows(), nothing),
        centre_(0.5 * (vec(projected.low) + vec(projected.high))),
        middle_{x, y, 0},
        scale_(scale) {}

  /// Where a point lands; z grows towards the viewer.
  Vec3<double> pixel_of(Vec3<double> const& p) const {
    auto const q = scale_ * (axes_.project(p) - centre_);
    return middle_ + Vec3<double>{q.x, -q.y, q.z};
  }

  /// `paint(weights)` gives the colour at barycentric weights of the corners.
  template <class Paint>
  void triangle(Vec3<double> const& a, Vec3<double> const& b, Vec3<double> const& c,
                Paint const& paint) {
    auto const normal = normalized(cross(b - a, c - a));
    triangle({a, b, c}, {normal, normal, normal}, paint);
  }

  /// The same, lit as a curved surface with these unit normals at the corners.
  template <class Paint>
  void triangle(std::array<Vec3<double>, 3> const& corners,
                std::array<Vec3<double>, 3> const& normals, Paint const& paint) {
    auto const a = double{Canvas::oversampling} * pixel_of(corners[0]);
    auto const b = double{Canvas::oversampling} * pixel_of(corners[1]);
    auto const c = double{Canvas::oversampling} * pixel_of(corners[2]);
    double const area = cross(b - a, c - a).z;
    if (!(std::abs(area) > 0)) return;
    Vec3<double> const lights{light(normals[0]), light(normals[1]), light(normals[2])};
    auto const clipped = [](double x, int size) {
      return static_cast<int>(std::clamp(x, 0.0, size - 1.0));
    };
    int const last_row = clipped(std::max({a.y, b.y, c.y}), canvas_.rows());
    int const last_column = clipped(std::max({a.x, b.x, c.x}), canvas_.columns());
    for (int row = clipped(std::min({a.y, b.y, c.y}), canvas_.rows()); row <= last_row; ++row) {
      for (int column = clipped(std::min({a.x, b.x, c.x}), canvas_.columns());
           column <= last_column; ++column) {
        Vec3<double> const p{column + 0.5, row + 0.5, 0};
        Vec3<double> const weights =
            (1 / area) *
            Vec3<double>{cross(b - p, c - p).z, cross(c - p, a - p).z, cross(a - p, b - p).z};
        if (std::min({weights.x, weights.y, weights.z}) < -1e-9) continue;
        auto const z = static_cast<float>(dot(weights, Vec3<double>{a.z, b.z, c.z}));
        float& nearest = depth_[index(column, row)];
        if (z <= nearest) continue;
        nearest = z;
        constexpr Colour rounding{0.5, 0.5, 0.5};
        canvas_.set_sample(column, row, dot(weights, lights) * paint(weights) + rounding);
      }
    }
  }

  /// Darkens the edges where a surface ends or hides another, so that pale colours keep a shape.
  void outline() {
    constexpr float jump = 16 * Canvas::oversampling;
    for (int row = 1; row + 1 < canvas_.rows(); ++row) {
      for (int column = 1; column + 1 < canvas_.columns(); ++column) {
        float const here = depth_[index(column, row)];
        if (here == nothing) continue;
        float const farthest =
            std::min({depth_[index(column - 1, row)], depth_[index(column + 1, row)],
                      depth_[index(column, row - 1)], depth_[index(column, row + 1)]});
        if (farthest < here - jump) canvas_.tint_sample(column, row, ink, 0.8);
      }
    }
  }

  /// The least and greatest x of what was drawn within `reach` of the height y.
  std::pair<double, double> ends_at(double y, double reach) const {
    int first = canvas_.columns();
    int last = 0;
    for (int row = 0; row < canvas_.rows(); ++row) {
      if (std::abs(1.0 * row / Canvas::oversampling - y) > reach) continue;
      for (int column = 0; column < canvas_.columns(); ++column) {
        if (depth_[index(column, row)] == nothing) continue;
        first = std::min(first, column);
        last = std::max(last, column + 1);
      }
    }
    if (first > last) return {middle_.x, middle_.x};
    return {1.0 * first / Canvas::oversampling, 1.0 * last / Canvas::oversampling};
  }

  /// The least y of what was drawn within `reach` of x.
  double top_at(double x, double reach) const {
    for (int row = 0; row < canvas_.rows(); ++row) {
      for (int column = 0; column < canvas_.columns(); ++column) {
        if (depth_[index(column, row)] != nothing &&
            std::abs(1.0 * column / Canvas::oversampling - x) <= reach)
          return 1.0 * row / Canvas::oversampling;
      }
    }
    return middle_.y;
  }

 private:
  static constexpr float nothing = std::numeric_limits<float>::lowest();

  std::size_t index(int column, int row) const {
    return static_cast<std::size_t>(row) * canvas_.columns() + column;
  }

  /// A face that is turned to the viewer has just the colour of the key.
  double light(Vec3<double> const& normal) const {
    constexpr Vec3<double> to_lamp{-0.22, 0.3, 1};
    return 0.62 + 0.38 * std::min(1.0, std::abs(dot(axes_.project(normal), to_lamp)));
  }

  Canvas& canvas_;
  ViewAxes axes_;
  std::vector<float> depth_;
  Vec3<double> centre_;
  Vec3<double> middle_;
  double scale_;
};

}  // namespace kordis::detail
