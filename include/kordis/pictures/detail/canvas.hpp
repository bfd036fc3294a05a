#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

#include "kordis/core/detail/linkage.hpp"
#include "kordis/core/vec3.hpp"
#include "kordis/io/detail/files.hpp"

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

  void rectangle(double left, double top, double right, double bottom, Colour const& colour);

  void line(double x0, double y0, double x1, double y1, Colour const& colour);

  /// ASCII text, centred on y.
  void label(double x, double y, std::string words, Align align, Colour const& colour = ink);

  void write_png(Path const& path) const;

 private:
  int columns_;
  int rows_;
  std::vector<std::array<std::uint8_t, 3>> samples_;
};

}  // namespace kordis::detail

#ifndef KORDIS_COMPILED
#include "kordis/pictures/detail/canvas_definitions.hpp"
#endif
