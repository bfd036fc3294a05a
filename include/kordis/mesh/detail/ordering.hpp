#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

#include "kordis/mesh/detail/bounds.hpp"

namespace kordis::detail {

/// Places in a box along a Morton curve.
class MortonCurve {
 public:
  explicit MortonCurve(Bounds const& box) : low_(box.low) {
    for (double const side : box.sides()) extent_ = std::max(extent_, side);
  }

  std::uint64_t operator()(Point const& p) const {
    std::uint64_t key = 0;
    for (unsigned d = 0; d < 3; ++d) {
      // Two zeros go between each two of 16 bits.
      auto bits = static_cast<std::uint64_t>((p[d] - low_[d]) / extent_ * 0xFFFF) & 0xFFFFU;
      bits = (bits | bits << 16U) & 0x0000FF0000FFU;
      bits = (bits | bits << 8U) & 0x00F00F00F00FU;
      bits = (bits | bits << 4U) & 0x0C30C30C30C3U;
      bits = (bits | bits << 2U) & 0x249249249249U;
      key |= bits << d;
    }
    return key;
  }

 private:
  Point low_;
  double extent_ = std::numeric_limits<double>::min();
};

/// The points' numbers along that curve, so that neighbours in space are near in memory.
inline std::vector<std::int32_t> curve_order(std::vector<Point> const& points) {
  MortonCurve const curve(bounds_of(points));
  std::vector<std::pair<std::uint64_t, std::int32_t>> keyed(points.size());
  for (std::size_t v = 0; v < points.size(); ++v)
    keyed[v] = {curve(points[v]), static_cast<std::int32_t>(v)};
  std::sort(keyed.begin(), keyed.end());
  std::vector<std::int32_t> order(points.size());
  for (std::size_t i = 0; i < order.size(); ++i) order[i] = keyed[i].second;
  return order;
}

}  // namespace kordis::detail
