#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

#include "kordis/pictures/detail/canvas.hpp"
#include "kordis/pictures/detail/font.hpp"
#include "kordis/pictures/detail/png.hpp"

namespace kordis::detail {

KORDIS_ONCE void Canvas::tint_sample(int column, int row, Colour const& colour, double share) {
  if (column < 0 || column >= columns_ || row < 0 || row >= rows_ || !(share > 0)) return;
  auto& sample = samples_[static_cast<std::size_t>(row) * columns_ + column];
  for (int c = 0; c < 3; ++c) {
    sample[c] = static_cast<std::uint8_t>(
        std::lround(sample[c] + std::min(share, 1.0) * (colour[c] - sample[c])));
  }
}

KORDIS_ONCE void Canvas::rectangle(double left, double top, double right, double bottom,
                                   Colour const& colour) {
  auto const sample = [](double x) { return static_cast<int>(std::lround(x * oversampling)); };
  for (int row = sample(top); row < sample(bottom); ++row) {
    for (int column = sample(left); column < sample(right); ++column)
      set_sample(column, row, colour);
  }
}

KORDIS_ONCE void Canvas::line(double x0, double y0, double x1, double y1, Colour const& colour,
                              double width) {
  Vec3<double> const from{oversampling * x0, oversampling * y0, 0};
  Vec3<double> const along = Vec3<double>{oversampling * x1, oversampling * y1, 0} - from;
  double const reach = oversampling * width / 2 + 0.5;
  double const squared = dot(along, along);
  auto const clipped = [](double x, int size) {
    return static_cast<int>(std::clamp(x, 0.0, size - 1.0));
  };
  int const last_row = clipped(from.y + std::max(along.y, 0.0) + reach, rows_);
  for (int row = clipped(from.y + std::min(along.y, 0.0) - reach, rows_); row <= last_row; ++row) {
    // Only the part of the line that comes within reach of this row.
    auto const x_at = [&](double y, double if_level) {
      return from.x +
             along.x * (along.y == 0 ? if_level : std::clamp((y - from.y) / along.y, 0.0, 1.0));
    };
    double const a = x_at(row + 0.5 - reach, 0);
    double const b = x_at(row + 0.5 + reach, 1);
    int const last_column = clipped(std::max(a, b) + reach, columns_);
    for (int column = clipped(std::min(a, b) - reach, columns_); column <= last_column; ++column) {
      auto const offset = Vec3<double>{column + 0.5, row + 0.5, 0} - from;
      double const t = squared > 0 ? std::clamp(dot(offset, along) / squared, 0.0, 1.0) : 0;
      double const share = std::clamp(reach - norm(offset - t * along), 0.0, 1.0);
      // Blending would thicken a curve wherever two of its pieces meet.
      auto& sample = samples_[static_cast<std::size_t>(row) * columns_ + column];
      for (int c = 0; c < 3; ++c)
        sample[c] = std::min(sample[c], static_cast<std::uint8_t>(255 + share * (colour[c] - 255)));
    }
  }
}

/// The first sample of the nearest pixel. Text that starts there looks the same everywhere.
inline int whole_pixel(double sample) {
  return Canvas::oversampling * static_cast<int>(std::lround(sample / Canvas::oversampling));
}

KORDIS_ONCE void Canvas::label(double x, double y, std::string const& words, Align align,
                               double size) {
  auto const image = letter(words, oversampling * size);
  int const left = whole_pixel(oversampling * x - 0.5 * image.columns * static_cast<int>(align));
  int const top = whole_pixel(oversampling * y - 0.5 * image.rows);
  for (int i = 0; i < image.columns * image.rows; ++i)
    tint_sample(left + i % image.columns, top + i / image.columns, ink, image.cover[i] / 255.0);
}

KORDIS_ONCE void Canvas::upright_label(double x, double y, std::string const& words) {
  auto const image = letter(words, oversampling * small_text);
  int const left = whole_pixel(oversampling * x - 0.5 * image.rows);
  int const bottom = whole_pixel(oversampling * y + 0.5 * image.columns) - 1;
  for (int i = 0; i < image.columns * image.rows; ++i)
    tint_sample(left + i / image.columns, bottom - i % image.columns, ink, image.cover[i] / 255.0);
}

KORDIS_ONCE double Canvas::width_of(std::string const& words, double size) {
  return 1.0 * letter(words, oversampling * size).columns / oversampling;
}

KORDIS_ONCE std::string Canvas::shortened(std::string const& words, double width, double size) {
  constexpr std::size_t most_bytes = 400;
  if (words.size() <= most_bytes && width_of(words, size) <= width) return words;
  auto const character_at = [&](std::size_t k) {
    while (k > 0 && (words[k] & 0xC0) == 0x80) --k;
    return k;
  };
  // The end stays, as it has the unit, and often what tells names apart.
  for (std::size_t kept = std::min(words.size(), most_bytes) / 2;; kept = kept * 9 / 10) {
    auto both_ends = words.substr(0, character_at(kept)) + "\xE2\x80\xA6" +
                     words.substr(character_at(words.size() - kept));
    if (kept == 0 || width_of(both_ends, size) <= width) return both_ends;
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
