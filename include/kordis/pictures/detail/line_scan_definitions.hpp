#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "kordis/pictures/detail/canvas.hpp"
#include "kordis/pictures/detail/line_scan.hpp"
#include "kordis/pictures/detail/ticks.hpp"

namespace kordis::detail {

/// From black at 0 through green to white at 1.
inline Colour glow(double t) { return {510 * t - 255, 400 * t, 1020 * t - 765}; }

KORDIS_ONCE void LineScan::write_png(Path const& path, double duration_ms) const {
  constexpr double left = 70, top = 45, key_left = left + width + 25;
  Canvas canvas(width + 190, height + 110);
  double const resting = resting_ > 0 ? resting_ : 1;
  double const most =
      std::max(2.0, std::ceil(*std::max_element(brightest_.begin(), brightest_.end()) / resting));
  for (int column = 0; column < columns_; ++column) {
    for (int row = 0; row < rows_; ++row) {
      auto const x = [&](int k) { return left + 1.0 * width * k / columns_; };
      auto const y = [&](int k) { return top + 1.0 * height * k / rows_; };
      canvas.rectangle(x(column), y(row), x(column + 1), y(row + 1),
                       glow(brightest_[column * rows_ + row] / resting / most));
    }
  }
  for (int k = 0; k < height; ++k)
    canvas.rectangle(key_left, top + k, key_left + 20, top + k + 1, glow(1 - 1.0 * k / height));
  canvas.label(key_left, 24, "F/F0", Canvas::Align::left);
  for (auto const& tick : ticks_every(round_step(most, 8), {0, most})) {
    double const y = top + height * (1 - tick.value / most);
    canvas.line(key_left + 20, y, key_left + 25, y, ink, /*width=*/1);
    canvas.label(key_left + 29, y, tick.label, Canvas::Align::left);
  }
  canvas.rectangle(key_left + 20, top, key_left + 21, top + height, ink);
  canvas.label(left, 24, "Line scan of calcium", Canvas::Align::left, large_text);
  double const last_place = places_ - 1;
  for (auto const& tick : ticks_every(std::max(1.0, round_step(places_, 8)), {0, last_place})) {
    double const y = top + height * (tick.value + 0.5) / places_;
    canvas.line(left - 5, y, left, y, ink, /*width=*/1);
    canvas.label(left - 8, y, tick.label, Canvas::Align::right);
  }
  canvas.upright_label(places_ > 1000 ? 8 : 16, top + height / 2.0, "dyad along x");
  auto const times = Span{0, duration_ms}.widened(0);
  for (auto const& tick : ticks_across(times, width)) {
    double const x = left + width * tick.value / times.high;
    canvas.line(x, top + height, x, top + height + 6, ink, /*width=*/1);
    canvas.label(x, top + height + 20, tick.label, Canvas::Align::centre);
  }
  canvas.label(left + width / 2.0, top + height + 46, "time (ms)", Canvas::Align::centre);
  canvas.write_png(path);
}

}  // namespace kordis::detail
