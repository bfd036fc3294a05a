#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <vector>

#include "kordis/core/detail/require.hpp"
#include "kordis/core/vec3.hpp"

namespace kordis::detail {

/// The nodes from `first` up to, but not including, `last`, numbered with x fastest.
struct Cuboid {
  int first[3];
  int last[3];

  KORDIS_INLINE std::int64_t size(int d) const { return last[d] - first[d]; }
  KORDIS_INLINE std::int64_t count() const { return size(0) * size(1) * size(2); }

  KORDIS_INLINE bool holds(int const (&node)[3]) const {
    bool inside = true;
    for (int d = 0; d < 3; ++d) inside = inside && node[d] >= first[d] && node[d] < last[d];
    return inside;
  }
  KORDIS_INLINE std::int64_t number(int const (&node)[3]) const {
    return node[0] - first[0] + size(0) * (node[1] - first[1] + size(1) * (node[2] - first[2]));
  }
  KORDIS_INLINE void locate(std::int64_t index, int (&node)[3]) const {
    for (int d = 0; d < 3; ++d) {
      node[d] = first[d] + static_cast<int>(index % size(d));
      index /= size(d);
    }
  }

  Cuboid grown_within(Cuboid const& whole) const {
    Cuboid grown = *this;
    for (int d = 0; d < 3 && count() > 0; ++d) {
      grown.first[d] = std::max(whole.first[d], first[d] - 1);
      grown.last[d] = std::min(whole.last[d], last[d] + 1);
    }
    return grown;
  }

  Cuboid overlap(Cuboid const& other) const {
    Cuboid both{};
    for (int d = 0; d < 3; ++d) {
      both.first[d] = std::max(first[d], other.first[d]);
      both.last[d] = std::max(both.first[d], std::min(last[d], other.last[d]));
    }
    return both;
  }
};

struct GridShape {
  Cuboid whole;
  Cuboid owned;
  Cuboid local;  ///< with one layer of other ranks' nodes
  Vec3<double> spacing;

  KORDIS_INLINE Vec3<double> position(int const (&node)[3]) const {
    return {node[0] * spacing.x, node[1] * spacing.y, node[2] * spacing.z};
  }
};

/// Halves the ranks, and cuts the longest side by their shares, until each has a block.
inline void bisect(Cuboid const& block, double const* shares, std::size_t ranks,
                   std::vector<Cuboid>& blocks) {
  if (ranks == 1) return blocks.push_back(block);
  int axis = 2;
  for (int d = 1; d >= 0; --d) axis = block.size(d) > block.size(axis) ? d : axis;
  std::size_t const first_ranks = ranks / 2;
  double const part = std::accumulate(shares, shares + first_ranks, 0.0) /
                      std::accumulate(shares, shares + ranks, 0.0);
  Cuboid low = block;
  Cuboid high = block;
  low.last[axis] = high.first[axis] =
      block.first[axis] +
      static_cast<int>(std::lround(part * static_cast<double>(block.size(axis))));
  bisect(low, shares, first_ranks, blocks);
  bisect(high, shares + first_ranks, ranks - first_ranks, blocks);
}

inline GridShape whole_grid(Point const& size_mm, double spacing_mm) {
  require_positive("the spacing", spacing_mm);
  GridShape shape{};
  Point spacing{};
  for (int d = 0; d < 3; ++d) {
    require_not_negative("each side of the box", size_mm[d]);
    double const steps = size_mm[d] > 0 ? std::max(1.0, std::round(size_mm[d] / spacing_mm)) : 0;
    if (steps > 2e6)
      throw InputError(
          text("a side would have ", steps, " steps, and the limit is 2e6; use a larger spacing"));
    shape.whole.last[d] = static_cast<int>(steps) + 1;
    spacing[d] = steps > 0 ? size_mm[d] / steps : 1;
  }
  if (shape.whole.count() == 1) throw InputError("the box needs a side that is not zero");
  shape.spacing = vec(spacing);
  return shape;
}

}  // namespace kordis::detail
