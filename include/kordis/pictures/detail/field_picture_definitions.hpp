#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <string>
#include <vector>

#include "kordis/pictures/detail/field_picture.hpp"
#include "kordis/pictures/detail/three_views.hpp"

namespace kordis::detail {

/// Normals that hide the facets of a curved surface and keep its edges.
class CornerNormals {
 public:
  CornerNormals(std::vector<Point> const& points, std::vector<Triangle> const& faces)
      : faces_(faces), starts_(points.size() + 1), around_(3 * faces.size()) {
    normals_.reserve(faces.size());
    for (auto const& face : faces) {
      auto const a = vec(points[face[0]]);
      normals_.push_back(normalized(cross(vec(points[face[1]]) - a, vec(points[face[2]]) - a)));
      for (auto const v : face) ++starts_[v];
    }
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    for (std::size_t k = 0; k < faces.size(); ++k) {
      for (auto const v : faces[k]) around_[--starts_[v]] = k;
    }
  }

  std::array<Vec3<double>, 3> of(std::size_t face) const {
    constexpr double least_cosine = 0.8;
    std::array<Vec3<double>, 3> corners;
    for (int c = 0; c < 3; ++c) {
      auto const v = faces_[face][c];
      for (std::size_t i = starts_[v]; i < starts_[v + 1]; ++i) {
        // A sheet's triangles may face either way.
        double const cosine = dot(normals_[around_[i]], normals_[face]);
        if (std::abs(cosine) > least_cosine)
          corners[c] += std::copysign(1.0, cosine) * normals_[around_[i]];
      }
      corners[c] = normalized(corners[c]);
    }
    return corners;
  }

 private:
  std::vector<Triangle> const& faces_;
  std::vector<Vec3<double>> normals_;
  std::vector<std::size_t> starts_;
  std::vector<std::size_t> around_;
};

/// Colours a surface by a field, and explains the colours.
class FieldPainter {
 public:
  FieldPainter(ShownSurface const& surface, ShownField const& field)
      : surface_(surface),
        field_(field),
        bands_(field.values, field.least_span),
        normals_(surface.mesh.points, surface.faces) {}

  void operator()(Scene& scene) const {
    auto const& points = surface_.mesh.points;
    for (std::size_t k = 0; k < surface_.faces.size(); ++k) {
      auto const& face = surface_.faces[k];
      if (face[1] == face[2]) {
        draw_segment(scene, k);
        continue;
      }
      scene.triangle({vec(points[face[0]]), vec(points[face[1]]), vec(points[face[2]])},
                     normals_.of(k), [&](Vec3<double> const& weights) {
                       return is_scar(k) ? scar_colour : colour_at(face, weights);
                     });
    }
  }

  /// Only of what the surface has.
  std::vector<Swatch> legend() const {
    std::vector<std::uint8_t> occurs(field_.gaps.size());
    bool has_scar = false;
    for (std::size_t k = 0; k < surface_.faces.size(); ++k) {
      has_scar = has_scar || is_scar(k);
      for (auto const v : surface_.faces[k]) {
        if (!is_scar(k) && !can_be_drawn(field_.values[v])) occurs[field_.gap_of(v)] = 1;
      }
    }
    std::vector<Swatch> swatches;
    if (has_scar) swatches.push_back({"scar", scar_colour});
    for (std::size_t gap = 0; gap < occurs.size(); ++gap) {
      if (occurs[gap] != 0) swatches.push_back(field_.gaps[gap]);
    }
    return swatches;
  }

  /// A field without a value has none.
  void draw_key(Canvas& canvas, double left, double top, double width) const {
    if (std::none_of(field_.values.begin(), field_.values.end(), can_be_drawn)) return;
    field_.is_voltage ? VoltageScale::draw_key(canvas, left, top, width)
                      : bands_.draw_key(canvas, left, top, width);
  }

 private:
  bool is_scar(std::size_t face) const {
    return !surface_.scar.empty() && surface_.scar[face] != 0;
  }

  /// As two crossed ribbons, three pixels wide.
  void draw_segment(Scene& scene, std::size_t k) const {
    auto const& face = surface_.faces[k];
    auto const a = vec(surface_.mesh.points[face[0]]);
    auto const b = vec(surface_.mesh.points[face[1]]);
    double const half = 1.5 * norm(b - a) / norm(scene.pixel_of(b) - scene.pixel_of(a));
    auto const side = any_perpendicular(normalized(b - a));
    auto const colour = [&](double along) {
      return is_scar(k) ? scar_colour : colour_at(face, {1 - along, along, 0});
    };
    for (auto const& across : {half * side, half * cross(normalized(b - a), side)}) {
      scene.triangle(a - across, a + across, b + across,
                     [&](auto const& w) { return colour(w.z); });
      scene.triangle(a - across, b - across, b + across,
                     [&](auto const& w) { return colour(1 - w.x); });
    }
  }

  /// A gap reaches half way to the corners that have values, and adds nothing to those.
  Colour colour_at(Triangle const& face, Vec3<double> const& weights) const {
    double sum = 0;
    double known = 0;
    int gap = -1;
    for (int c = 0; c < 3; ++c) {
      if (double const value = field_.values[face[c]]; can_be_drawn(value)) {
        sum += weights[c] * value;
        known += weights[c];
      } else if (gap < 0 || weights[c] > weights[gap]) {
        gap = c;
      }
    }
    if (gap >= 0 && known < 0.5) return field_.gaps[field_.gap_of(face[gap])].colour;
    return field_.is_voltage ? VoltageScale{}(sum / known) : bands_(sum / known);
  }

  ShownSurface const& surface_;
  ShownField const& field_;
  Bands bands_;
  CornerNormals normals_;
};

/// A mesh that has no extent along the axis `normal`. The picture takes its shape.
inline Canvas render_sheet(ShownSurface const& surface, int normal, std::string const& title,
                           FieldPainter const& painter) {
  constexpr double left = 90, right = 40, top = 50, least_width = 560;
  Point across{}, up{};
  across[normal == 0 ? 1 : 0] = up[normal == 2 ? 1 : 2] = 1;
  ViewAxes const axes{vec(across), vec(up), cross(vec(across), vec(up))};
  auto const extent = bounds_of(surface.mesh.points);
  auto const box = projected_bounds(box_corners(extent), axes);
  double const scale = scale_to_fit(box, /*width=*/1100, /*height=*/600);
  double const inner = std::max(least_width, std::round(scale * box.sides()[0]));
  double const tall = std::round(scale * box.sides()[1]);
  double const key_top = top + std::max(tall, 30.0) + 72;
  auto const legend = painter.legend();
  Canvas canvas(static_cast<int>(left + inner + right),
                static_cast<int>(key_top) + (legend.empty() ? 55 : 88));
  double const middle = left + inner / 2;
  canvas.label(middle, 24, Canvas::shortened(title, inner + 2 * right, large_text),
               Canvas::Align::centre, large_text);
  Scene scene(canvas, axes, box, middle, key_top - 72 - tall / 2, scale);
  painter(scene);
  scene.outline();
  BoxAxes::draw(canvas, scene, extent, surface.unit);
  painter.draw_key(canvas, middle - least_width / 2, key_top, least_width);
  draw_in_a_row(canvas, middle - width_in_a_row(legend) / 2, key_top + 66, legend);
  return canvas;
}

KORDIS_ONCE void write_field_picture(Path const& path, ShownSurface const& surface,
                                     ShownField const& field) {
  FieldPainter const painter(surface, field);
  auto const sides = bounds_of(surface.mesh.points).sides();
  for (int d = 2; d >= 0 && !surface.faces.empty(); --d) {
    if (sides[d] == 0 && sides[(d + 1) % 3] * sides[(d + 2) % 3] > 0)
      return render_sheet(surface, d, field.title, painter).write_png(path);
  }
  auto canvas =
      ThreeViews(surface.mesh, surface.anatomy, surface.unit).render(field.title, painter);
  painter.draw_key(canvas, ThreeViews::width * 0.2, ThreeViews::key_top, ThreeViews::width * 0.6);
  auto const legend = painter.legend();
  double y = ThreeViews::key_top + 28 - 11 * static_cast<double>(legend.size());
  for (auto const& swatch : legend) {
    draw_swatch(canvas, ThreeViews::width * 0.8 + 50, y,
                {Canvas::shortened(swatch.meaning, /*width=*/195), swatch.colour});
    y += 22;
  }
  canvas.write_png(path);
}

}  // namespace kordis::detail
