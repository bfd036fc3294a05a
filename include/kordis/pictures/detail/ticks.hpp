#pragma once

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <limits>
#include <locale>
#include <sstream>
#include <string>
#include <vector>

#include "kordis/pictures/detail/canvas.hpp"

namespace kordis::detail {

/// False for NaN too.
inline bool can_be_drawn(double value) { return std::abs(value) < 1e100; }

/// The values that a scale covers.
struct Span {
  double low = std::numeric_limits<double>::max();
  double high = std::numeric_limits<double>::lowest();

  bool empty() const { return low > high; }
  double length() const { return high - low; }

  void add(std::vector<double> const& values) {
    for (double const value : values) {
      if (!can_be_drawn(value)) continue;
      low = std::min(low, value);
      high = std::max(high, value);
    }
  }

  /// At least `least` long, and long enough that the rounding of a float does not show.
  Span widened(double least) const {
    if (empty()) return {0, 1};
    double const size = std::max(std::abs(low), std::abs(high));
    least = std::max(least, size > 1e-100 ? 1e-4 * size : 1);
    if (length() >= least) return *this;
    double const start = (low + high - least) / 2;
    return low >= 0 && start < 0 ? Span{0, least} : Span{start, start + least};
  }
};

/// The least of 1, 2 and 5 times a power of ten that cuts `span` into at most `parts`.
inline double round_step(double span, int parts) {
  double const power = std::pow(10.0, std::floor(std::log10(span / parts)));
  for (double const factor : {1.0, 2.0, 5.0}) {
    if (factor * power * parts >= span * (1 - 1e-9)) return factor * power;
  }
  return 10 * power;
}

/// A multiple of `step`, with the digits that tell it from the next on a scale up to `largest`.
inline std::string tick_label(double value, double step, double largest) {
  if (std::abs(value) < step / 2) return "0";
  auto const exponent = [](double x) { return static_cast<int>(std::floor(std::log10(x) + 1e-9)); };
  auto const sign = [](double x) { return x < 0 ? "\xE2\x88\x92" : ""; };
  int const power = largest >= 1e7 || largest < 2e-4 ? exponent(largest) : 0;
  std::ostringstream out;
  out.imbue(std::locale::classic());
  out << sign(value) << std::fixed << std::setprecision(std::max(0, power - exponent(step)))
      << std::abs(value) / std::pow(10.0, power);
  if (power != 0) out << 'e' << sign(power) << std::abs(power);
  return out.str();
}

struct Tick {
  double value;
  std::string label;
};

inline std::vector<Tick> ticks_every(double step, Span const& span) {
  std::vector<Tick> ticks;
  double const first = std::ceil(span.low / step - 1e-6);
  double const largest = std::max(std::abs(span.low), std::abs(span.high));
  for (int k = 0; first + k <= span.high / step + 1e-6; ++k)
    ticks.push_back({(first + k) * step, tick_label((first + k) * step, step, largest)});
  return ticks;
}

inline double widest_label(std::vector<Tick> const& ticks) {
  double widest = 0;
  for (auto const& tick : ticks) widest = std::max(widest, Canvas::width_of(tick.label));
  return widest;
}

/// Round ticks whose labels fit side by side in `pixels`. They are multiples of any `unit`.
inline std::vector<Tick> ticks_across(Span const& span, double pixels, double unit = 0) {
  for (int parts = std::clamp(static_cast<int>(pixels / 45), 1, 12);; --parts) {
    double const step = std::max(unit, round_step(span.length(), parts));
    auto ticks = ticks_every(step, span);
    bool const is_multiple = unit == 0 || std::abs(std::remainder(step, unit)) < 1e-6 * unit;
    if (parts == 1 || (is_multiple && widest_label(ticks) + 16 < pixels * step / span.length()))
      return ticks;
  }
}

}  // namespace kordis::detail
