#pragma once

#include <cmath>
#include <cstdint>

namespace kordis {

/// The part of a smooth field that is below an iso-value, or above it.
template <class View>
struct LevelSetBody {
  View samples;           ///< of rank 2 or 3, in any layout and type of number
  double iso = 0;         ///< voxels with just this value are outside
  bool is_above = false;  ///< the body has the higher values
};

/// The voxels with values from `low` to `high`. Its normals come from a smoothed copy.
template <class View>
struct VoxelMask {
  View samples;     ///< of rank 2 or 3, in any layout and type of number
  double low = 1;   ///< the least value in the body
  double high = 1;  ///< the greatest
};

/// The body where `samples` are less than `iso`. Like the next three, it shares the view's memory.
template <class View>
LevelSetBody<View> below(View const& samples, double iso = 0) {
  return {samples, iso, /*is_above=*/false};
}

/// The body where `samples` are greater than `iso`.
template <class View>
LevelSetBody<View> above(View const& samples, double iso = 0) {
  return {samples, iso, /*is_above=*/true};
}

/// The voxels that hold `label`.
template <class View>
VoxelMask<View> labelled(View const& samples, std::int64_t label) {
  return {samples, static_cast<double>(label), static_cast<double>(label)};
}

/// The same voxels, for a field that jumps at the surface.
template <class View>
VoxelMask<View> as_mask(LevelSetBody<View> const& body) {
  if (body.is_above) return {body.samples, std::nextafter(body.iso, HUGE_VAL), HUGE_VAL};
  return {body.samples, -HUGE_VAL, std::nextafter(body.iso, -HUGE_VAL)};
}

}  // namespace kordis
