#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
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

/// Stands a mesh on its apex if it has a base, and else shows z upward, with its widest side in
/// view.
inline ViewAxes upright_view(TetMesh const& mesh, std::vector<Triangle> const& base) {
  Vec3<double> centre;
  for (auto const& p : mesh.points)
    centre += (1.0 / static_cast<double>(mesh.points.size())) * vec(p);
  if (base.empty()) return {{1, 0, 0}, {0, 0, 1}, {0, -1, 0}};
  Vec3<double> up;
  for (auto const& [a, b, c] : base) {
    auto const origin = vec(mesh.points[a]);
    auto const area = cross(vec(mesh.points[b]) - origin, vec(mesh.points[c]) - origin);
    up += dot(area, origin - centre) < 0 ? -area : area;
  }
  up = norm(up) > 0 ? normalized(up) : Vec3<double>{0, 0, 1};
  Vec3<double> right = any_perpendicular(up);
  for (int iteration = 0; iteration < 20; ++iteration) {
    Vec3<double> spread;
    for (auto const& p : mesh.points) spread += dot(vec(p) - centre, right) * (vec(p) - centre);
    spread = spread - dot(spread, up) * up;
    if (norm(spread) > 0) right = normalized(spread);
  }
  return {right, up, cross(right, up)};
}

/// Draws triangles into a square of a canvas, hiding what lies behind.
class Scene {
 public:
  /// `span` is the length in the mesh's unit that fills the square.
  Scene(Canvas& canvas, double left, double top, double side, std::vector<Point> const& points,
        ViewAxes const& axes, double span)
      : canvas_(canvas),
        axes_(axes),
        depth_(static_cast<std::size_t>(canvas.columns()) * canvas.rows(),
               std::numeric_limits<float>::lowest()) {
    auto const box = projected_bounds(points, axes);
    centre_ = 0.5 * (vec(box.low) + vec(box.high));
    scale_ = side * Canvas::oversampling / span;
    middle_ = {(left + side / 2) * Canvas::oversampling, (top + side / 2) * Canvas::oversampling,
               0};
  }

  static Bounds projected_bounds(std::vector<Point> points, ViewAxes const& axes) {
    for (auto& p : points) p = point(axes.project(vec(p)));
    return bounds_of(points);
  }

  /// `paint(weights)` gives the colour at barycentric weights of the corners.
  template <class Paint>
  void triangle(Vec3<double> const& pa, Vec3<double> const& pb, Vec3<double> const& pc,
                Paint const& paint) {
    auto const a = to_samples(pa);
    auto const b = to_samples(pb);
    auto const c = to_samples(pc);
    auto const normal = cross(b - a, c - a);
    if (!(std::abs(normal.z) > 0)) return;
    double const light =
        0.5 + 0.5 * std::abs(dot(normalized(normal), Vec3<double>{-0.25, -0.35, 0.9}));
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
            (1 / normal.z) *
            Vec3<double>{cross(b - p, c - p).z, cross(c - p, a - p).z, cross(a - p, b - p).z};
        if (std::min({weights.x, weights.y, weights.z}) < -1e-9) continue;
        auto const z = static_cast<float>(dot(weights, Vec3<double>{a.z, b.z, c.z}));
        float& nearest = depth_[static_cast<std::size_t>(row) * canvas_.columns() + column];
        if (z <= nearest) continue;
        nearest = z;
        canvas_.set_sample(column, row, light * paint(weights));
      }
    }
  }

 private:
  Vec3<double> to_samples(Vec3<double> const& p) const {
    auto const q = scale_ * (axes_.project(p) - centre_);
    return middle_ + Vec3<double>{q.x, -q.y, q.z};
  }

  Canvas& canvas_;
  ViewAxes axes_;
  std::vector<float> depth_;
  Vec3<double> centre_;
  Vec3<double> middle_;
  double scale_ = 1;
};

}  // namespace kordis::detail
