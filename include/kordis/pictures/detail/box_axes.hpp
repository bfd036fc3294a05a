#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "kordis/core/detail/text.hpp"
#include "kordis/pictures/detail/scene.hpp"
#include "kordis/pictures/detail/ticks.hpp"

namespace kordis::detail {

inline std::vector<Point> box_corners(Bounds const& box) {
  std::vector<Point> corners(8);
  for (int k = 0; k < 8; ++k) {
    for (int d = 0; d < 3; ++d) corners[k][d] = (k >> d) % 2 == 0 ? box.low[d] : box.high[d];
  }
  return corners;
}

/// Axes with ticks along the edges of a box, on the lower left of its outline.
class BoxAxes {
 public:
  /// `unit` may be empty.
  static void draw(Canvas& canvas, Scene const& scene, Bounds const& box, std::string const& unit) {
    BoxAxes axes(canvas);
    for (int d = 0; d < 3; ++d) {
      axes.add(scene, box, d, text("xyz"[d], unit.empty() ? "" : " (" + unit + ")"));
    }
  }

 private:
  using Pixel = Vec3<double>;

  struct Place {
    Pixel centre;
    Pixel half;
  };

  explicit BoxAxes(Canvas& canvas) : canvas_(canvas) {}

  void add(Scene const& scene, Bounds const& box, int d, std::string const& title) {
    auto const flat = [&](Point const& p) {
      auto const pixel = scene.pixel_of(vec(p));
      return Pixel{pixel.x, pixel.y, 0};
    };
    auto const corners = box_corners(box);
    auto const along = flat(corners[1 << d]) - flat(corners[0]);
    if (norm(along) < 8) return;
    bool const is_upright = std::abs(along.x) < 1e-3 * norm(along);
    Pixel out = normalized(Pixel{-along.y, along.x, 0});
    if (is_upright ? out.x > 0 : out.y < 0) out = -out;
    Pixel from = flat(corners[0]);
    for (int k = 0; k < 8; ++k) {
      if ((k >> d) % 2 == 0 && dot(flat(corners[k]) - from, out) > 0) from = flat(corners[k]);
    }
    segment(from, from + along);
    Span const span{box.low[d], box.high[d]};
    auto const ticks = ticks_on(span, norm(along), is_upright);
    double reach = 0;
    for (auto const& tick : ticks) {
      auto const at = from + ((tick.value - span.low) / span.length()) * along;
      segment(at, at + 6.0 * out);
      auto const place = beyond(at + 9.0 * out, out, {Canvas::width_of(tick.label) / 2, 8, 0});
      reach = std::max(reach, 2 * dot(place.centre - at, out) - 9);
      if (take(place))
        canvas_.label(place.centre.x, place.centre.y, tick.label, Canvas::Align::centre);
    }
    double const half = Canvas::width_of(title) / 2;
    auto place = beyond(from + 0.5 * along + (reach + 6) * out, out,
                        is_upright ? Pixel{10, half, 0} : Pixel{half, 10, 0});
    while (!take(place)) place.centre += 4.0 * out;
    if (is_upright) return canvas_.upright_label(place.centre.x, place.centre.y, title);
    canvas_.label(place.centre.x, place.centre.y, title, Canvas::Align::centre);
  }

  /// An axis that is too short for two round ticks has its ends.
  static std::vector<Tick> ticks_on(Span const& span, double pixels, bool is_upright) {
    int const parts = std::clamp(static_cast<int>(pixels / 28), 1, 10);
    auto ticks = is_upright ? ticks_every(round_step(span.length(), parts), span)
                            : ticks_across(span, pixels);
    if (ticks.size() > 1) return ticks;
    double step = std::pow(10.0, std::floor(std::log10(span.length())));
    auto const is_round = [&](double x) { return std::abs(std::remainder(x, step)) < 1e-6 * step; };
    if (!is_round(span.low) || !is_round(span.high)) step /= 10;
    double const largest = std::max(std::abs(span.low), std::abs(span.high));
    return {{span.high, tick_label(span.high, step, largest)},
            {span.low, tick_label(span.low, step, largest)}};
  }

  /// The place of a label that just clears the line through `at` whose normal is `out`.
  static Place beyond(Pixel const& at, Pixel const& out, Pixel const& half) {
    return {at + (std::abs(out.x) * half.x + std::abs(out.y) * half.y) * out, half};
  }

  /// False if an earlier label is in the way.
  bool take(Place const& place) {
    for (auto const& other : taken_) {
      auto const apart = other.centre - place.centre;
      auto const needed = other.half + place.half;
      if (std::abs(apart.x) < needed.x + 4 && std::abs(apart.y) < needed.y + 1) return false;
    }
    taken_.push_back(place);
    return true;
  }

  void segment(Pixel const& a, Pixel const& b) { canvas_.line(a.x, a.y, b.x, b.y, ink, 1.2); }

  Canvas& canvas_;
  std::vector<Place> taken_;
};

}  // namespace kordis::detail
