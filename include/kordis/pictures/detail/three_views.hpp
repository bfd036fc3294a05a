#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "kordis/pictures/detail/anatomy.hpp"
#include "kordis/pictures/detail/box_axes.hpp"
#include "kordis/pictures/detail/keys.hpp"
#include "kordis/pictures/detail/scene.hpp"

namespace kordis::detail {

/// A mesh from three sides. Ventricles stand on their apex and have anatomical labels, and anything
/// else has axes.
class ThreeViews {
 public:
  static constexpr int side = 440;
  static constexpr int margin = 20;
  static constexpr int width = 3 * side + 4 * margin;
  static constexpr int key_top = side + 60;
  static constexpr int height = key_top + 55;

  /// Without a `unit` of length, axes name none and ventricles have no scale bar.
  ThreeViews(TetMesh const& mesh, std::optional<Anatomy> const& anatomy, std::string unit)
      : mesh_(mesh), anatomy_(anatomy), unit_(std::move(unit)) {}

  /// In any unit.
  explicit ThreeViews(TetMesh const& mesh) : ThreeViews(mesh, find_anatomy(mesh), "") {}

  /// In mm.
  explicit ThreeViews(io::MeshData const& data)
      : ThreeViews(data.mesh, find_anatomy(data.mesh, data.point_data), "mm") {}

  /// Calls `draw(scene)` for each view. Beneath them is room for a key, in the middle three fifths.
  template <class Draw>
  Canvas render(std::string const& title, Draw const& draw) const {
    Canvas canvas(width, height);
    canvas.label(width / 2.0, 22, Canvas::shortened(title, width - 2 * margin, large_text),
                 Canvas::Align::centre, large_text);
    auto const views = anatomy_ ? heart_views(*anatomy_) : box_views();
    for (auto const& view : views) {
      canvas.label(view.x, 58, view.caption, Canvas::Align::centre);
      Scene scene(canvas, view.axes, view.box, view.x, view.y, view.scale);
      draw(scene);
      scene.outline();
      if (anatomy_) {
        label_heart(canvas, scene, view, *anatomy_);
      } else {
        BoxAxes::draw(canvas, scene, bounds_of(mesh_.points), unit_);
      }
    }
    if (anatomy_ && !unit_.empty()) draw_scale_bar(canvas, views[0].scale);
    return canvas;
  }

 private:
  struct View {
    char const* caption;
    ViewAxes axes;
    Bounds box = {};  ///< of what it shows, along its axes
    double x = 0;     ///< the pixel in its middle
    double y = 0;
    double scale = 1;
  };
  using Views = std::array<View, 3>;

  static double middle_of(int view) { return margin + side / 2.0 + view * (side + margin); }

  Views box_views() const {
    constexpr ViewAxes front{{1, 0, 0}, {0, 0, 1}, {0, -1, 0}};
    Views views{{{"From above", front.orbit(/*around_deg=*/-30, /*rise_deg=*/30)},
                 {"From below and behind", front.orbit(/*around_deg=*/150, /*rise_deg=*/-30)},
                 {"Top view", {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}}}};
    auto const corners = box_corners(bounds_of(mesh_.points));
    for (int k = 0; k < 3; ++k) {
      auto& view = views[k];
      view.box = projected_bounds(corners, view.axes);
      view.x = middle_of(k) + 16 * (2 - k);
      view.y = 255;
      view.scale = scale_to_fit(view.box, /*width=*/345, /*height=*/340);
    }
    return views;
  }

  Views heart_views(Anatomy const& heart) const {
    auto const up = normalized(heart.base - heart.apex);
    bool const has_front = heart.to_right_ventricle.has_value();
    // From the front, the right ventricle is on the viewer's left.
    auto const right = -heart.to_right_ventricle.value_or(-any_perpendicular(up));
    ViewAxes const front{right, up, cross(right, up)};
    Views views{{{has_front ? "Anterior view" : "From one side", front.orbit(0, /*rise_deg=*/20)},
                 {has_front ? "Posterior view" : "From the other side", front.orbit(180, 20)},
                 {"Basal view", front.orbit(0, /*rise_deg=*/90)}}};
    double scale = std::numeric_limits<double>::max();
    for (auto& view : views) {
      view.box = projected_bounds(mesh_.points, view.axes);
      scale = std::min(scale, scale_to_fit(view.box, /*width=*/385, /*height=*/356));
    }
    for (int k = 0; k < 3; ++k) {
      views[k].x = middle_of(k);
      views[k].y = 280;
      views[k].scale = scale;
    }
    return views;
  }

  /// Each label stands beside the outline, where it hides nothing.
  static void label_heart(Canvas& canvas, Scene const& scene, View const& view,
                          Anatomy const& heart) {
    using Align = Canvas::Align;
    auto const up = normalized(heart.base - heart.apex);
    bool const is_basal = dot(view.axes.toward, up) > 0.9;
    double const half = view.scale * view.box.sides()[1] / 2;
    double const below = view.y + half + 12;
    if (!is_basal) {
      double const x = scene.pixel_of(heart.base).x;
      canvas.label(x, scene.top_at(x, /*reach=*/32) - 13, "base", Align::centre);
      canvas.label(scene.pixel_of(heart.apex).x, below, "apex", Align::centre);
    }
    if (!heart.to_right_ventricle) return;
    if (is_basal) {
      canvas.label(view.x, view.y - half - 14, "posterior", Align::centre);
      canvas.label(view.x, below, "anterior", Align::centre);
    }
    double const y = is_basal ? view.y : view.y + 0.35 * half;
    auto const ends = scene.ends_at(y, /*reach=*/10);
    bool const rv_is_left = dot(*heart.to_right_ventricle, view.axes.right) < 0;
    canvas.label(ends.first - 6, y, rv_is_left ? "RV" : "LV", Align::right);
    canvas.label(ends.second + 6, y, rv_is_left ? "LV" : "RV", Align::left);
  }

  void draw_scale_bar(Canvas& canvas, double scale) const {
    constexpr double left = 60, least_pixels = 55;
    double const length = round_step(least_pixels / scale, 1);
    canvas.rectangle(left, key_top + 12, left + length * scale, key_top + 16, ink);
    canvas.label(left + length * scale / 2, key_top + 35, text(length, " ", unit_),
                 Canvas::Align::centre);
  }

  TetMesh const& mesh_;
  std::optional<Anatomy> anatomy_;
  std::string unit_;
};

}  // namespace kordis::detail
