#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

#include "kordis/core/detail/linkage.hpp"
#include "kordis/io/detail/files.hpp"
#include "kordis/pictures/detail/colours.hpp"

namespace kordis::detail {

/// Sizes of text, in pixels. At 1400 pixels on 180 mm they print as 6.6 and 8 points.
inline constexpr double small_text = 18, large_text = 22;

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

  /// Covers a share of a sample.
  void tint_sample(int column, int row, Colour const& colour, double share);

  void rectangle(double left, double top, double right, double bottom, Colour const& colour);

  /// With round ends, so that a line of no length is a disc. It only darkens.
  void line(double x0, double y0, double x1, double y1, Colour const& colour, double width = 1.5);

  /// UTF-8 text, centred on y.
  void label(double x, double y, std::string const& words, Align align, double size = small_text);

  /// Text that reads upward, centred on x and y.
  void upright_label(double x, double y, std::string const& words);

  static double width_of(std::string const& words, double size = small_text);

  /// `words`, with an ellipsis for their middle if they are wider than `width`.
  static std::string shortened(std::string const& words, double width, double size = small_text);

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
