#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>
#include <utility>
#include <vector>

#include "kordis/io/detail/surface_names.hpp"
#include "kordis/pictures/detail/canvas.hpp"
#include "kordis/pictures/detail/scene.hpp"

namespace kordis::detail {

/// Bands of colour between round values.
struct Bands {
  double low = 0;
  double step = 1;
  int count = 1;

  explicit Bands(std::vector<double> const& values) {
    double least = std::numeric_limits<double>::max();
    double most = -least;
    for (double const value : values) {
      if (!std::isfinite(value)) continue;
      least = std::min(least, value);
      most = std::max(most, value);
    }
    if (least > most) return;
    if (most - least > 1e-9 * std::abs(most)) step = round_step(most - least, 24);
    low = std::floor(least / step) * step;
    count = std::max(1, static_cast<int>(std::ceil((most - low) / step)));
  }

  Colour operator()(double value) const {
    if (!std::isfinite(value)) return {175, 175, 175};
    return spectrum(std::floor((value - low) / step) / std::max(1, count - 1));
  }

  void draw_key(Canvas& canvas, double left, double top, double width) const {
    double const each = width / count;
    for (int band = 0; band <= count; ++band) {
      double const x = left + band * each;
      if (band < count)
        canvas.rectangle(x, top, x + each, top + 16, (*this)(low + (band + 0.5) * step));
      if (band % (count > 12 ? 2 : 1) != 0) continue;
      canvas.rectangle(x - 0.5, top, x + 0.5, top + 21, ink);
      canvas.label(x, top + 34, text(low + band * step), Canvas::Align::centre);
    }
  }
};

/// A mesh seen from the front, the back and above, side by side.
class ThreeViews {
 public:
  static constexpr int side = 440;
  static constexpr int margin = 20;
  static constexpr int width = 3 * side + 4 * margin;
  static constexpr int key_top = side + 60;
  static constexpr int height = key_top + 55;

  explicit ThreeViews(TetMesh const& mesh) : mesh_(mesh) {
    std::vector<Triangle> base;
    // A slab has a base too, but an apex surface gives it away; it looks best lying flat.
    if (tags_named_as(mesh, OnSurface::apex).empty()) {
      for (int const tag : tags_named_as(mesh, OnSurface::base)) {
        auto const& triangles = mesh.surfaces.at(tag).triangles;
        base.insert(base.end(), triangles.begin(), triangles.end());
      }
    }
    auto const upright = upright_view(mesh, base);
    views_ = {upright.orbit(/*around_deg=*/-15, /*rise_deg=*/25),
              upright.orbit(/*around_deg=*/165, /*rise_deg=*/25),
              upright.orbit(/*around_deg=*/0, /*rise_deg=*/90)};
    auto const extent = bounds_of(mesh.points);
    if (extent.low[2] == extent.high[2]) views_ = {views_.back()};  // a sheet has one side
    for (auto const& view : views_) {
      auto const box = Scene::projected_bounds(mesh.points, view);
      span_ = std::max({span_, box.high[0] - box.low[0], box.high[1] - box.low[1]});
    }
  }

  template <class Draw>
  Canvas render(std::string const& title, Draw const& draw) const {
    Canvas canvas(width, height);
    canvas.label(width / 2.0, 22, title, Canvas::Align::centre);
    double left = margin + (views_.size() == 1 ? side + margin : 0);
    for (auto const& view : views_) {
      Scene scene(canvas, std::exchange(left, left + side + margin), 45, side, mesh_.points, view,
                  span_);
      draw(scene);
    }
    return canvas;
  }

 private:
  TetMesh const& mesh_;
  std::vector<ViewAxes> views_;
  double span_ = std::numeric_limits<double>::min();
};

}  // namespace kordis::detail
