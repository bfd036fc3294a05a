#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "kordis/pictures/detail/canvas.hpp"

namespace kordis::detail {

/// Calcium along a line against time, as a confocal microscope shows it: the fluorescence F of a
/// fast dye, over its mean F0 in the first line. A pixel keeps the brightest of its samples.
class LineScan {
 public:
  LineScan(int places, std::int64_t lines)
      : places_(places),
        lines_(lines),
        rows_(std::min(places, height)),
        columns_(static_cast<int>(std::min<std::int64_t>(lines, width))),
        brightest_(static_cast<std::size_t>(rows_) * columns_, 0) {}

  void add(double const* calcium_mM) {
    constexpr double dye_half_mM = 0.001;
    double* const column = &brightest_[added_ * columns_ / lines_ * rows_];
    for (std::int64_t place = 0; place < places_; ++place) {
      double const bound = calcium_mM[place] / (calcium_mM[place] + dye_half_mM);
      double& pixel = column[place * rows_ / places_];
      pixel = std::max(pixel, bound);
      if (added_ == 0) resting_ += bound / places_;
    }
    ++added_;
  }

  void write_png(Path const& path, double duration_ms) const {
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

 private:
  static constexpr int width = 1200;
  static constexpr int height = 400;

  /// From black at 0 through green to white at 1.
  static Colour glow(double t) { return {510 * t - 255, 400 * t, 1020 * t - 765}; }

  int places_;
  std::int64_t lines_;
  int rows_;
  int columns_;
  std::vector<double> brightest_;
  std::int64_t added_ = 0;
  double resting_ = 0;
};

}  // namespace kordis::detail
