#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>
#include <vector>

#include "kordis/pictures/detail/canvas.hpp"
#include "kordis/pictures/detail/plot.hpp"

namespace kordis::detail {

/// Maps values to pixels, between round numbers.
struct Axis {
  double low = std::numeric_limits<double>::max();
  double high = std::numeric_limits<double>::lowest();
  double step = 1;
  double from;
  double to;

  Axis(std::vector<double> const& values, int ticks, double first_pixel, double last_pixel)
      : from(first_pixel), to(last_pixel) {
    for (double const value : values) {
      if (!(std::abs(value) < 1e100)) continue;
      low = std::min(low, value);
      high = std::max(high, value);
    }
    if (low > high) low = high = 0;
    if (high - low <= 1e-5 * std::abs(high) + 1e-100) high += std::max(1e-3 * std::abs(high), 1e-9);
    step = round_step(high - low, ticks);
    low = std::floor(low / step);
    high = std::ceil(high / step);
  }

  int intervals() const { return static_cast<int>(high - low); }
  double tick(int k) const { return (low + k) * step; }
  double operator()(double value) const {
    return from + (to - from) * (value / step - low) / (high - low);
  }
};

KORDIS_ONCE void write_plot(Path const& path, std::vector<Panel> const& panels,
                            std::string const& x_title, std::size_t columns) {
  int const width = columns == 1 ? 1000 : 430;
  constexpr int panel_height = 260;
  constexpr Colour grid{220, 220, 220};
  constexpr Colour curve{190, 40, 60};
  std::size_t const rows = (panels.size() + columns - 1) / columns;
  int const bottom = panel_height * static_cast<int>(rows);
  Canvas canvas(width * static_cast<int>(columns), bottom + 35);
  std::vector<double> every_y;
  for (auto const& panel : panels) every_y.insert(every_y.end(), panel.y.begin(), panel.y.end());
  for (std::size_t place = 0; place < panels.size(); ++place) {
    auto const& panel = panels[place];
    int const left = width * static_cast<int>(place / rows);
    int const top = panel_height * static_cast<int>(place % rows);
    Axis const x(panel.x, width / 100, left + (columns == 1 ? 120 : 80),
                 left + width - (columns == 1 ? 45 : 30));
    Axis const y(columns == 1 ? panel.y : every_y, 5, top + panel_height - 32, top + 42);
    canvas.label(x.from, top + 22, panel.title, Canvas::Align::left);
    for (int k = 0; k <= x.intervals(); ++k) {
      canvas.line(x(x.tick(k)), y.from, x(x.tick(k)), y.to, grid);
      canvas.label(x(x.tick(k)), y.from + 16, text(x.tick(k)), Canvas::Align::centre);
    }
    for (int k = 0; k <= y.intervals(); ++k) {
      canvas.line(x.from, y(y.tick(k)), x.to, y(y.tick(k)), grid);
      canvas.label(x.from - 8, y(y.tick(k)), text(y.tick(k)), Canvas::Align::right);
    }
    auto const shown = [&](std::size_t i) {
      return std::abs(panel.x[i]) + std::abs(panel.y[i]) < 1e100;
    };
    for (std::size_t i = 0; i < panel.x.size(); ++i) {
      if (!shown(i)) continue;
      double const px = x(panel.x[i]);
      double const py = y(panel.y[i]);
      if (!panel.joined) {
        canvas.rectangle(px - 2.5, py - 2.5, px + 2.5, py + 2.5, curve);
      } else if (i > 0 && shown(i - 1)) {
        canvas.line(x(panel.x[i - 1]), y(panel.y[i - 1]), px, py, curve);
      }
    }
  }
  canvas.label(0.5 * width * static_cast<double>(columns), bottom + 12, x_title,
               Canvas::Align::centre);
  canvas.write_png(path);
}

}  // namespace kordis::detail
