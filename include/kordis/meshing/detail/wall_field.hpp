#pragma once

// A smooth field whose zero is the walls' surface.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "kordis/meshing/detail/label_block.hpp"

namespace kordis::detail {

class WallField {
 public:
  /// How far the filters reach, for voxels and tets of these sizes.
  static double margin_mm(double voxel_mm, double size_mm) { return 4 * voxel_mm + 3 * size_mm; }

  /// No wall is left thinner than `least_mm`.
  WallField(LabelBlock const& block, double least_mm) : shape_(block.shape), locator_(shape_) {
    BlockField mask(shape_.count());
    for (std::int64_t at = 0; at < shape_.count(); ++at) mask[at] = block.is_wall(at) ? 1 : 0;
    smooth(mask);
    thicken(mask, least_mm);
  }

  /// Negative inside. Near the surface it is about the distance in mm.
  double operator()(Vec3d const& position) const {
    double sum = 0;
    locator_.around(position, [&](std::int64_t at, double weight) { sum -= weight * depth_[at]; });
    return sum;
  }

  std::vector<LabelMesh::Place> const& thin_walls() const { return thin_walls_; }

 private:
  /// A blurred edge rises by 1 over this many deviations, at its steepest.
  static constexpr double edge_width = 2.5;

  /// Blurring alone shrinks what is convex or thin. So the blurred difference between the mask and
  /// the smooth body is added back, until the two have the same volume everywhere.
  void smooth(BlockField const& mask) {
    constexpr int rounds = 8;
    constexpr float gain = 0.8F;
    double const deviation = 1.25 * shape_.longest_spacing();
    depth_ = gaussian_blur(shape_, mask, deviation);
    for (float& value : depth_) value -= 0.5F;
    for (int round = 0; round < rounds; ++round) {
      auto const lack = gaussian_blur(shape_, lack_of(mask), deviation);
      for (std::size_t at = 0; at < lack.size(); ++at) depth_[at] += gain * lack[at];
    }
    for (float& value : depth_) value *= static_cast<float>(edge_width * deviation);
  }

  /// The mask, less the share of each voxel that is in the smooth body.
  BlockField lack_of(BlockField const& mask) const {
    BlockField lack(mask.size(), 0);
    std::int64_t const reach = shape_.at(1, 1, 1);
    for (auto at = reach; at < shape_.count() - reach; ++at) {
      bool const is_inside = depth_[at] > 0;
      bool is_cut = false;
      for (auto const stride : {shape_.stride(0), shape_.stride(1), shape_.stride(2)})
        is_cut = is_cut || (depth_[at - stride] > 0) != is_inside ||
                 (depth_[at + stride] > 0) != is_inside;
      lack[at] = mask[at] - (is_cut ? share_inside(at) : (is_inside ? 1.0F : 0.0F));
    }
    return lack;
  }

  /// By octants, as the interpolated field has a ridge in a thin wall.
  float share_inside(std::int64_t at) const {
    float sum = 0;
    for (int octant = 0; octant < 8; ++octant) {
      float value = depth_[at];
      float squares = 1e-12F;
      for (int d = 0; d < 3; ++d) {
        float const rise =
            depth_[at + ((octant >> d & 1) != 0 ? 1 : -1) * shape_.stride(d)] - depth_[at];
        value += rise / 4;
        squares += rise * rise;
      }
      sum += std::clamp(0.5F + 2 * value / std::sqrt(squares), 0.0F, 1.0F);
    }
    return sum / 8;
  }

  /// A blurred wall peaks the lower the thinner it is, and its shape is then the filter's own. So
  /// the place where it has fallen to a fixed share of its peak lies at a known distance.
  void thicken(BlockField const& mask, double least_mm) {
    double const deviation = std::max(least_mm / 2, 0.8 * shape_.longest_spacing());
    auto const blurred = gaussian_blur(shape_, mask, deviation);
    auto const peaks = local_maxima(shape_, blurred, 0.5 * deviation);
    double const thin_peak = std::erf(least_mm / (std::sqrt(8.0) * deviation));
    auto const is_thin = [&](std::int64_t at) { return mask[at] > 0 && peaks[at] < thin_peak; };
    BlockField thin_peaks(mask.size(), 0);
    for (auto const& patch : connected_voxels(shape_, is_thin)) {
      // Any sharp corner is thin over a tet or two.
      double const volume = static_cast<double>(patch.size()) * shape_.voxel_volume();
      if (volume < 2 * std::pow(least_mm, 3)) break;
      thin_walls_.push_back(
          {middle_of(patch, [&](std::int64_t at) { return shape_.position(at); }), volume});
      for (auto const at : patch) thin_peaks[at] = peaks[at];
    }
    if (thin_walls_.empty()) return;
    thin_peaks = local_maxima(shape_, thin_peaks, 1.5 * deviation);
    // The peak is that of the thickest place nearby, so the rest needs some to spare.
    constexpr double spare = 1.4;
    double const share = std::exp(-std::pow(spare * least_mm / deviation, 2) / 8);
    for (std::size_t at = 0; at < mask.size(); ++at) {
      if (thin_peaks[at] == 0) continue;
      auto const depth =
          static_cast<float>(edge_width * deviation * (blurred[at] / thin_peaks[at] - share));
      depth_[at] = std::max(depth_[at], depth);
    }
  }

  BlockShape shape_;
  VoxelLocator locator_;
  BlockField depth_;
  std::vector<LabelMesh::Place> thin_walls_;
};

}  // namespace kordis::detail
