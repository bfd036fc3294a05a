#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <vector>

#include "kordis/grid/detail/geometry.hpp"

namespace kordis::detail {

/// A box of voxels on the host, with x fastest.
struct BlockShape {
  std::array<int, 3> size{};
  Vec3d origin;
  std::array<Vec3d, 3> steps;

  std::int64_t stride(int d) const {
    return d == 0 ? 1 : std::int64_t{size[0]} * (d == 1 ? 1 : size[1]);
  }
  std::int64_t count() const { return stride(2) * size[2]; }
  std::int64_t at(int i, int j, int k) const { return i + stride(1) * j + stride(2) * k; }
  int index(std::int64_t at, int d) const { return static_cast<int>(at / stride(d) % size[d]); }
  double spacing(int d) const { return norm(steps[d]); }
  double longest_spacing() const { return std::max({spacing(0), spacing(1), spacing(2)}); }
  double voxel_volume() const { return std::abs(dot(steps[0], cross(steps[1], steps[2]))); }

  Vec3d position(std::int64_t at) const {
    Vec3d p = origin;
    for (int d = 0; d < 3; ++d) p += static_cast<double>(index(at, d)) * steps[d];
    return p;
  }
};

/// Finds the eight voxels around a position. One outside the block gets those at its edge.
class VoxelLocator {
 public:
  explicit VoxelLocator(BlockShape const& shape) : shape_(shape) {
    for (int d = 0; d < 3; ++d) {
      auto const normal = cross(shape.steps[(d + 1) % 3], shape.steps[(d + 2) % 3]);
      duals_[d] = (1 / dot(normal, shape.steps[d])) * normal;
    }
  }

  /// Calls `use(voxel, weight)` with the weights of trilinear interpolation.
  template <class Use>
  void around(Vec3d const& position, Use const& use) const {
    std::int64_t first = 0;
    double share[3];
    for (int d = 0; d < 3; ++d) {
      double const x =
          std::clamp(dot(duals_[d], position - shape_.origin), 0.0, shape_.size[d] - 1.001);
      auto const whole = static_cast<int>(x);
      first += whole * shape_.stride(d);
      share[d] = x - whole;
    }
    for (int k = 0; k < 2; ++k) {
      for (int j = 0; j < 2; ++j) {
        double const weight =
            (k == 0 ? 1 - share[2] : share[2]) * (j == 0 ? 1 - share[1] : share[1]);
        use(first + shape_.at(0, j, k), weight * (1 - share[0]));
        use(first + shape_.at(1, j, k), weight * share[0]);
      }
    }
  }

 private:
  BlockShape shape_;
  std::array<Vec3d, 3> duals_;
};

/// The connected sets of the voxels for which `holds(voxel)`. Corners connect. The block's
/// outermost voxels must not hold.
template <class Holds>
std::vector<std::vector<std::int64_t>> connected_voxels(BlockShape const& shape,
                                                        Holds const& holds) {
  std::vector<std::vector<std::int64_t>> sets;
  std::vector<bool> is_seen(shape.count());
  for (std::int64_t first = 0; first < shape.count(); ++first) {
    if (!holds(first) || is_seen[first]) continue;
    auto& set = sets.emplace_back(1, first);
    is_seen[first] = true;
    for (std::size_t next = 0; next < set.size(); ++next) {
      for (int n = 0; n < 27; ++n) {
        auto const at = set[next] + shape.at(n % 3 - 1, n / 3 % 3 - 1, n / 9 - 1);
        if (is_seen[at] || !holds(at)) continue;
        is_seen[at] = true;
        set.push_back(at);
      }
    }
  }
  std::stable_sort(sets.begin(), sets.end(), [](auto& a, auto& b) { return a.size() > b.size(); });
  return sets;
}

/// The position of the item that is nearest to the mean of them all.
template <class Items, class Position>
Point middle_of(Items const& items, Position const& position) {
  Vec3d mean;
  for (auto const& item : items) mean += (1.0 / static_cast<double>(items.size())) * position(item);
  auto const is_nearer = [&](auto const& a, auto const& b) {
    return norm(position(a) - mean) < norm(position(b) - mean);
  };
  return point(position(*std::min_element(items.begin(), items.end(), is_nearer)));
}

}  // namespace kordis::detail
