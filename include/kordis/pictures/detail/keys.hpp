#pragma once

// Scales of colour, and the keys and legends that explain them.

#include <algorithm>
#include <cmath>
#include <vector>

#include "kordis/pictures/detail/canvas.hpp"
#include "kordis/pictures/detail/ticks.hpp"

namespace kordis::detail {

/// A bar of the colours that `colour_of` gives over `span`, with ticks beneath.
template <class ColourOf>
void draw_colour_bar(Canvas& canvas, double left, double top, double width, Span const& span,
                     std::vector<Tick> const& ticks, ColourOf const& colour_of) {
  constexpr double height = 16, slice = 1.0 / Canvas::oversampling;
  for (int k = 0; k * slice < width; ++k) {
    canvas.rectangle(left + k * slice, top, left + (k + 1) * slice, top + height,
                     colour_of(span.low + span.length() * (k + 0.5) * slice / width));
  }
  canvas.rectangle(left, top + height, left + width, top + height + 1, ink);
  for (auto const& tick : ticks) {
    double const x = std::round(left + width * (tick.value - span.low) / span.length());
    canvas.rectangle(x - 0.5, top + height, x + 0.5, top + height + 6, ink);
    canvas.label(x, top + height + 19, tick.label, Canvas::Align::centre);
  }
}

inline double width_in_legend(Swatch const& swatch) {
  return 28 + Canvas::width_of(swatch.meaning);
}

inline void draw_swatch(Canvas& canvas, double left, double y, Swatch const& swatch) {
  canvas.rectangle(left, y - 8, left + 22, y + 8, swatch.colour);
  canvas.label(left + 28, y, swatch.meaning, Canvas::Align::left);
}

inline constexpr double gap_in_legend = 24;

inline double width_in_a_row(std::vector<Swatch> const& legend) {
  double width = 0;
  for (auto const& swatch : legend)
    width += (width > 0 ? gap_in_legend : 0) + width_in_legend(swatch);
  return width;
}

inline void draw_in_a_row(Canvas& canvas, double left, double y,
                          std::vector<Swatch> const& legend) {
  for (auto const& swatch : legend) {
    draw_swatch(canvas, left, y, swatch);
    left += width_in_legend(swatch) + gap_in_legend;
  }
}

/// Bands of colour between round values.
class Bands {
 public:
  /// The bands cover the values, and at least `least_span`.
  explicit Bands(std::vector<double> const& values, double least_span = 0) {
    Span given;
    given.add(values);
    auto const wide = given.widened(least_span);
    step_ = round_step(wide.length(), 24);
    low_ = std::floor(wide.low / step_ + 1e-6) * step_;
    count_ = std::max(1, static_cast<int>(std::ceil((wide.high - low_) / step_ - 1e-6)));
    last_ = count_ - 1;
    // A constant must not be speckled by its noise where it lies on the border of two bands.
    if (!given.empty() && given.length() < step_ / 4) first_ = last_ = band_of(given.high);
  }

  Colour operator()(double value) const {
    return can_be_drawn(value) ? colour_of(band_of(value)) : no_value_colour;
  }

  void draw_key(Canvas& canvas, double left, double top, double width) const {
    Span const span{low_, low_ + count_ * step_};
    draw_colour_bar(canvas, left, top, width, span, ticks_across(span, width, step_),
                    [&](double value) { return colour_of(std::floor((value - low_) / step_)); });
  }

 private:
  double band_of(double value) const {
    return std::clamp(std::floor((value - low_) / step_), first_, last_);
  }
  Colour colour_of(double band) const { return spectrum(band / std::max(1, count_ - 1)); }

  double low_ = 0;
  double step_ = 1;
  int count_ = 1;
  double first_ = 0;  ///< of the bands that the values use
  double last_ = 0;
};

/// The same for every run, so that pictures compare.
struct VoltageScale {
  Colour operator()(double voltage_mV) const { return voltage_colour(voltage_mV); }

  static void draw_key(Canvas& canvas, double left, double top, double width) {
    Span const span{lowest_shown_mV, highest_shown_mV};
    draw_colour_bar(canvas, left, top, width, span, ticks_every(/*step=*/25, span), voltage_colour);
  }
};

}  // namespace kordis::detail
