#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <vector>

#include "kordis/core/detail/text.hpp"
#include "kordis/core/error.hpp"
#include "kordis/core/vec3.hpp"

namespace kordis {

/// What a cardiologist measures in the first beat; NaN for what the record does not reach.
struct EcgIntervals {
  /// The value of a figure that a record does not have.
  static constexpr double none = std::numeric_limits<double>::quiet_NaN();
  double onset_ms = none;  ///< of the QRS complex
  double qrs_ms = none;    ///< its duration
  double qt_ms = none;     ///< from its onset to the end of the T wave
  double axis_deg = none;  ///< of its area in the frontal plane: 0 along lead I, and 90 along aVF
};

/// Measures a record that starts at rest. The QRS lasts while the eight independent leads together
/// change at over 6% of their greatest rate, across pauses of up to 20 ms. The T wave ends where
/// they have fallen to a tenth of its peak.
///
/// \param time_ms ascending
/// \param leads   for each time, as `twelve_leads` gives them
/// \throws InputError if the lengths differ
inline EcgIntervals measure_intervals(std::vector<double> const& time_ms,
                                      std::vector<std::array<double, 12>> const& leads) {
  std::size_t const count = time_ms.size();
  if (leads.size() != count)
    throw InputError(detail::text("there are ", leads.size(), " samples for ", count, " times"));
  auto const distance = [&](std::size_t a, std::size_t b) {
    double sum = 0;
    for (int const k : {0, 1, 6, 7, 8, 9, 10, 11}) sum += std::pow(leads[a][k] - leads[b][k], 2);
    return std::sqrt(sum);
  };
  std::vector<double> rate(count, 0);
  for (std::size_t i = 1; i < count; ++i)
    rate[i] = distance(i, i - 1) / (time_ms[i] - time_ms[i - 1]);
  EcgIntervals found;
  bool const is_whole =
      std::all_of(rate.begin(), rate.end(), [](double r) { return std::isfinite(r); });
  double const fastest = count > 0 ? *std::max_element(rate.begin(), rate.end()) : 0;
  if (!is_whole || !(fastest > 1e-6)) return found;
  auto const is_fast = [&](std::size_t i) { return rate[i] > 0.06 * fastest; };
  std::size_t first = 1;
  while (!is_fast(first)) ++first;
  found.onset_ms = time_ms[first - 1];
  std::size_t last = first;
  std::size_t next = first;
  for (; next < count && time_ms[next] < time_ms[last] + 20; ++next)
    last = is_fast(next) ? next : last;
  if (next == count) return found;
  found.qrs_ms = time_ms[last] - found.onset_ms;
  double left = 0;
  double down = 0;
  for (std::size_t i = first; i <= last; ++i) {
    left += (leads[i][0] - leads[0][0]) * (time_ms[i] - time_ms[i - 1]);
    down += (leads[i][5] - leads[0][5]) * (time_ms[i] - time_ms[i - 1]);
  }
  // An augmented lead is shorter than a bipolar one.
  found.axis_deg = std::atan2(2 / std::sqrt(3.0) * down, left) * 180 / detail::pi;

  // The T wave's span ends where the next complex begins, which is far steeper.
  std::size_t end = next;
  while (end < count && rate[end] < 0.8 * fastest) ++end;
  if (end < count) {
    while (end > next && is_fast(end)) --end;
  }
  double peak = 0;
  std::size_t last_high = next;
  for (std::size_t i = next; i < end; ++i) {
    peak = std::max(peak, distance(i, 0));
    if (distance(i, 0) > 0.1 * peak) last_high = i;
  }
  // A record that stops on the plateau can be quiet too.
  if (last_high + 1 < end && time_ms[last_high] > time_ms[last] + 60)
    found.qt_ms = time_ms[last_high] - found.onset_ms;
  return found;
}

}  // namespace kordis
