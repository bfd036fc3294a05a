#pragma once

#include <stb_easy_font.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

#include "kordis/core/vec3.hpp"
#include "kordis/io/detail/output_file.hpp"

namespace kordis::detail {

/// Red, green and blue from 0 to 255.
using Colour = Vec3<double>;

inline constexpr Colour ink{30, 30, 30};

/// From dark red at 0 through yellow and green to dark blue at 1, as activation maps are drawn.
inline Colour spectrum(double t) {
  constexpr Colour stops[] = {{160, 20, 50},   {235, 90, 60},  {252, 180, 90}, {245, 240, 140},
                              {140, 210, 150}, {60, 160, 190}, {65, 70, 160}};
  double const place = 6 * std::clamp(t, 0.0, 1.0);
  int const below = std::min(5, static_cast<int>(place));
  return stops[below] + (place - below) * (stops[below + 1] - stops[below]);
}

/// The least of 1, 2 and 5 times a power of ten that cuts `span` into at most `parts`.
inline double round_step(double span, int parts) {
  double const power = std::pow(10.0, std::floor(std::log10(span / parts)));
  for (double const factor : {1.0, 2.0, 5.0}) {
    if (factor * power * parts >= span) return factor * power;
  }
  return 10 * power;
}

/// A white picture, with y downward. It is drawn at twice its size and averaged when written.
class Canvas {
 public:
  static constexpr int oversampling = 2;
  enum class Align { left, centre, right };

  Canvas(int width, int height)
      : columns_(width * oversampling),
        rows_(height * oversampling),
        samples_(static_cast<std::size_t>(columns_) * rows_, {255, 255, 255}) {}

  int columns() const { return columns_; }
  int rows() const { return rows_; }

  void set_sample(int column, int row, Colour const& colour) {
    if (column < 0 || column >= columns_ || row < 0 || row >= rows_) return;
    for (int c = 0; c < 3; ++c) {
      samples_[static_cast<std::size_t>(row) * columns_ + column][c] =
          static_cast<std::uint8_t>(std::clamp(colour[c], 0.0, 255.0));
    }
  }

  void rectangle(double left, double top, double right, double bottom, Colour const& colour) {
    auto const sample = [](double x) { return static_cast<int>(std::lround(x * oversampling)); };
    for (int row = sample(top); row < sample(bottom); ++row) {
      for (int column = sample(left); column < sample(right); ++column)
        set_sample(column, row, colour);
    }
  }

  void line(double x0, double y0, double x1, double y1, Colour const& colour) {
    double const pieces = std::ceil(oversampling * std::max(std::abs(x1 - x0), std::abs(y1 - y0)));
    for (int k = 0; k <= pieces; ++k) {
      double const t = pieces > 0 ? k / pieces : 0;
      double const x = x0 + t * (x1 - x0);
      double const y = y0 + t * (y1 - y0);
      rectangle(x - 0.75, y - 0.75, x + 0.75, y + 0.75, colour);
    }
  }

  /// ASCII text, centred on y.
  void label(double x, double y, std::string words, Align align, Colour const& colour = ink) {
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

  void write_png(Path const& path) const {
    std::string const lines = scan_lines();
    uLongf size = compressBound(lines.size());
    std::string packed(size, '\0');
    if (compress(reinterpret_cast<Bytef*>(packed.data()), &size,
                 reinterpret_cast<Bytef const*>(lines.data()), lines.size()) != Z_OK) {
      throw RunError(path.string() + ": cannot compress the picture");
    }
    packed.resize(size);
    OutputFile out(path);
    auto const chunk = [&](std::string const& body) {
      out << big_endian(body.size() - 4) << body
          << big_endian(crc32_z(0, reinterpret_cast<Bytef const*>(body.data()), body.size()));
    };
    out << "\x89PNG\r\n\x1A\n";
    std::string const eight_bit_rgb{8, 2, 0, 0, 0};
    chunk("IHDR" + big_endian(columns_ / oversampling) + big_endian(rows_ / oversampling) +
          eight_bit_rgb);
    chunk("IDAT" + packed);
    chunk("IEND");
    out.commit();
  }

 private:
  static std::string big_endian(std::size_t value) {
    return {static_cast<char>(value >> 24U), static_cast<char>(value >> 16U),
            static_cast<char>(value >> 8U), static_cast<char>(value)};
  }

  std::string scan_lines() const {
    std::string lines;
    for (int row = 0; row < rows_; row += oversampling) {
      lines += '\0';  // no filter
      for (int column = 0; column < columns_; column += oversampling) {
        auto const* const upper = &samples_[static_cast<std::size_t>(row) * columns_ + column];
        auto const* const lower = upper + columns_;
        for (int c = 0; c < 3; ++c) {
          lines += static_cast<char>((upper[0][c] + upper[1][c] + lower[0][c] + lower[1][c]) / 4);
        }
      }
    }
    return lines;
  }

  int columns_;
  int rows_;
  std::vector<std::array<std::uint8_t, 3>> samples_;
};

}  // namespace kordis::detail
