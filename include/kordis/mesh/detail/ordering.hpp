#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

#include "kordis/mesh/detail/bounds.hpp"

namespace kordis::detail {

/// The points' numbers along a Morton curve, so that neighbours in space are near in memory.
inline std::vector<std::int32_t> curve_order(std::vector<Point> const& points) {
  constexpr unsigned bits = 16;
  auto const box = bounds_of(points);
  double extent = std::numeric_limits<double>::min();
  for (int d = 0; d < 3; ++d) extent = std::max(extent, box.high[d] - box.low[d]);

  std::vector<std::pair<std::uint64_t, std::int32_t>> keyed(points.size());
  for (std::size_t v = 0; v < points.size(); ++v) {
    std::uint64_t key = 0;
    for (unsigned d = 0; d < 3; ++d) {
      auto const place =
          static_cast<std::uint64_t>((points[v][d] - box.low[d]) / extent * ((1U << bits) - 1));
      for (unsigned b = 0; b < bits; ++b) key |= ((place >> b) & 1U) << (3 * b + d);
    }
    keyed[v] = {key, static_cast<std::int32_t>(v)};
  }
  std::sort(keyed.begin(), keyed.end());
  std::vector<std::int32_t> order(points.size());
  for (std::size_t i = 0; i < order.size(); ++i) order[i] = keyed[i].second;
  return order;
}

}  // namespace kordis::detail
