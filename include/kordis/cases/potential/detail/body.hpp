#pragma once

// The body of a potential problem, on a grid with room around it.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "kordis/cases/detail/image_input.hpp"
#include "kordis/core/detail/memory.hpp"

namespace kordis::detail {

struct PotentialBody {
  using Index = std::array<int, 3>;

  int dimensions = 3;
  Index size = {1, 1, 1};
  VoxelGrid grid;
  bool is_mask = false;
  std::vector<float> heights;                       ///< negative inside
  std::function<std::int64_t(Index const&)> label;  ///< of a voxel outside the body

  float height(Index const& v) const {
    return heights[v[0] + size[0] * (v[1] + std::int64_t{size[1]} * v[2])];
  }

  /// Sets `size` to `extents`, and each voxel's height to `height_of(index)`.
  template <class Height>
  void fill(Point const& extents, Height const& height_of) {
    // A voxel also takes a component's number, a position and results.
    require_memory(text("a grid of ", join(extents, " x "), " voxels"),
                   40 * extents[0] * extents[1] * extents[2],
                   "Use a larger spacing or a smaller margin.");
    for (int d = 0; d < 3; ++d) {
      if (extents[d] > 1 << 30)
        throw InputError("the grid would have more than 2^30 voxels along an axis");
      size[d] = static_cast<int>(extents[d]);
    }
    heights.reserve(static_cast<std::size_t>(size[0]) * size[1] * size[2]);
    for (int k = 0; k < size[2]; ++k) {
      for (int j = 0; j < size[1]; ++j) {
        for (int i = 0; i < size[0]; ++i) heights.push_back(height_of(Index{i, j, k}));
      }
    }
  }
};

inline constexpr std::array potential_shapes{"disk", "ring", "ball", "shell", "torus"};

/// Each has an outer radius of 1. The cavity of a ring or shell has a radius of 1/2, and the
/// label 1.
inline PotentialBody built_in_body(std::string const& name, std::optional<double> spacing,
                                   double margin) {
  std::string const shape = potential_shapes[index_of("shape", name, potential_shapes)];
  PotentialBody body;
  body.dimensions = shape == "disk" || shape == "ring" ? 2 : 3;
  double const h = spacing.value_or(body.dimensions == 2 ? 0.05 : 0.125);
  require_positive("the spacing", h);
  if (h > 0.25)
    throw InputError(
        text("a spacing of ", h, " is too coarse for the ", shape, "; use 0.25 or less"));
  double const reach = std::ceil((1 + margin) / h - 1e-9) + 2;
  bool const flat = body.dimensions == 2;
  VoxelGrid const grid = body.grid =
      aligned_grid({h, h, h}, {-reach * h, -reach * h, flat ? 0 : -reach * h});
  bool const is_hollow = shape == "ring" || shape == "shell";
  bool const is_torus = shape == "torus";
  body.fill({2 * reach + 1, 2 * reach + 1, flat ? 1 : 2 * reach + 1}, [&](auto const& v) {
    auto const p = voxel_centre(grid, v[0], v[1], v[2]);
    if (is_torus) return static_cast<float>(std::hypot(std::hypot(p.x, p.y) - 0.65, p.z) - 0.35);
    return static_cast<float>(is_hollow ? std::abs(norm(p) - 0.75) - 0.25 : norm(p) - 1);
  });
  body.label = [=](auto const& v) {
    return is_hollow && norm(voxel_centre(grid, v[0], v[1], v[2])) < 0.75 ? 1 : 0;
  };
  return body;
}

/// Cuts the body out of the image, which must outlive it. Beyond the image there is background.
/// The margin is by default `share` of the body's width.
inline PotentialBody body_in_image(ImageVolume const& volume, VoxelRule const& rule,
                                   std::optional<double> margin, double share) {
  auto const& image = volume.image;
  PotentialBody::Index first = image.size;
  PotentialBody::Index last{};
  volume.visit([&](auto const* voxel) {
    for (int k = 0; k < image.size[2]; ++k) {
      for (int j = 0; j < image.size[1]; ++j) {
        for (int i = 0; i < image.size[0]; ++i) {
          if (!rule.holds(*voxel++)) continue;
          first = {std::min(first[0], i), std::min(first[1], j), std::min(first[2], k)};
          last = {std::max(last[0], i + 1), std::max(last[1], j + 1), std::max(last[2], k + 1)};
        }
      }
    }
  });
  PotentialBody body;
  body.dimensions = image.size[2] == 1 ? 2 : 3;
  body.is_mask = rule.is_mask;
  double width = 0;
  for (int d = 0; d < body.dimensions; ++d) {
    width = std::max(width, (last[d] - first[d]) * norm(vec(image.grid.steps[d])));
    if (!rule.is_mask && (first[d] == 0 || last[d] == image.size[d])) {
      volume.fail("the body touches the image's edge, so its surface is not closed; see --as-mask");
    }
  }
  Point start{};
  Point extents{1, 1, 1};
  for (int d = 0; d < body.dimensions; ++d) {
    double const room =
        std::ceil(margin.value_or(share * width) / norm(vec(image.grid.steps[d]))) + 2;
    start[d] = first[d] - room;
    extents[d] = last[d] - first[d] + 2 * room;
  }
  body.grid = {point(voxel_centre(image.grid, start[0], start[1], start[2])), image.grid.steps};

  // The nearest voxel's value, and whether it is the one that was asked for.
  auto const sample = [volume, start](PotentialBody::Index const& v) {
    std::int64_t at = 0;
    bool is_within = true;
    for (int d = 2; d >= 0; --d) {
      double const place = std::clamp(start[d] + v[d], 0.0, volume.image.size[d] - 1.0);
      is_within &= place == start[d] + v[d];
      at = at * volume.image.size[d] + static_cast<std::int64_t>(place);
    }
    return std::pair{volume.visit([at](auto const* voxels) { return 1.0 * voxels[at]; }),
                     is_within};
  };
  body.fill(extents, [&](auto const& v) {
    auto const [value, is_within] = sample(v);
    return is_within ? rule.height(value) : std::abs(rule.height(value));
  });
  body.label = [sample](auto const& v) {
    return sample(v).second ? std::llround(sample(v).first) : 0;
  };
  return body;
}

}  // namespace kordis::detail
