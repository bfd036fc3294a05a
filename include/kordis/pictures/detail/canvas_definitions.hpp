#pragma once

#include <stb_easy_font.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

#include "kordis/pictures/detail/canvas.hpp"
#include "kordis/pictures/detail/png.hpp"

namespace kordis::detail {

KORDIS_ONCE void Canvas::rectangle(double left, double top, double right, double bottom,
                                   Colour const& colour) {
  auto const sample = [](double x) { return static_cast<int>(std::lround(x * oversampling)); };
  for (int row = sample(top); row < sample(bottom); ++row) {
    for (int column = sample(left); column < sample(right); ++column)
      set_sample(column, row, colour);
  }
}

KORDIS_ONCE void Canvas::line(double x0, double y0, double x1, double y1, Colour const& colour) {
  double const pieces = std::ceil(oversampling * std::max(std::abs(x1 - x0), std::abs(y1 - y0)));
  for (int k = 0; k <= pieces; ++k) {
    double const t = pieces > 0 ? k / pieces : 0;
    double const x = x0 + t * (x1 - x0);
    double const y = y0 + t * (y1 - y0);
    rectangle(x - 0.75, y - 0.75, x + 0.75, y + 0.75, colour);
  }
}

KORDIS_ONCE void Canvas::label(double x, double y, std::string words, Align align,
                               Colour const& colour) {
  constexpr double size = 2;
  std::replace_if(
      words.begin(), words.end(), [](char c) { return c < ' ' || c > '~'; }, '?');
  struct Corner {
    float x, y, z, colour;
  };
  std::vector<std::array<Corner, 4>> strokes(16 * words.size() + 1);
  strokes.resize(stb_easy_font_print(0, 0, words.data(), nullptr, strokes.data(),
                                     static_cast<int>(strokes.size() * sizeof strokes[0])));
  x -= size * stb_easy_font_width(words.data()) * static_cast<int>(align) / 2;
  y -= size * 4;
  for (auto const& s : strokes) {
    rectangle(x + size * s[0].x, y + size * s[0].y, x + size * s[2].x, y + size * s[2].y, colour);
  }
}

KORDIS_ONCE void Canvas::write_png(Path const& path) const {
  std::vector<std::uint8_t> pixels;
  pixels.reserve(3 * samples_.size() / oversampling / oversampling);
  for (int row = 0; row < rows_; row += oversampling) {
    for (int column = 0; column < columns_; column += oversampling) {
      auto const* const upper = &samples_[static_cast<std::size_t>(row) * columns_ + column];
      auto const* const lower = upper + columns_;
      for (int c = 0; c < 3; ++c) {
        pixels.push_back(
            static_cast<std::uint8_t>((upper[0][c] + upper[1][c] + lower[0][c] + lower[1][c]) / 4));
      }
    }
  }
  write_png_file(path, columns_ / oversampling, rows_ / oversampling, pixels);
}

}  // namespace kordis::detail
