#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "kordis/pictures/detail/canvas.hpp"
#include "kordis/pictures/detail/line_scan.hpp"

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
  canvas.label(key_left, 22, "F/F0", Canvas::Align::left);
  canvas.label(key_left + 28, top + 6, text(most), Canvas::Align::left);
  canvas.label(key_left + 28, top + height - 6, "0", Canvas::Align::left);
  canvas.label(left, 22, "Line scan: dyads along x", Canvas::Align::left);
  canvas.label(left - 8, top + 6, "0", Canvas::Align::right);
  canvas.label(left - 8, top + height - 6, text(places_ - 1), Canvas::Align::right);
  double const tick_ms = round_step(duration_ms, 10);
  for (int k = 0; k * tick_ms <= duration_ms * (1 + 1e-9); ++k) {
    double const x = left + width * k * tick_ms / duration_ms;
    canvas.line(x, top + height, x, top + height + 6, ink);
    canvas.label(x, top + height + 20, text(k * tick_ms), Canvas::Align::centre);
  }
  canvas.label(left + width / 2.0, top + height + 48, "time (ms)", Canvas::Align::centre);
  canvas.write_png(path);
}

}  // namespace kordis::detail
