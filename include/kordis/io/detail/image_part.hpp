#pragma once

#include <cstdint>
#include <functional>

#include "kordis/core/detail/linkage.hpp"
#include "kordis/io/image.hpp"

namespace kordis::detail {

/// A run of slices along an image's slowest axis. Past either end it goes on from the other.
struct Slices {
  std::int64_t first = 0;
  std::int64_t count = 0;
};

inline std::int64_t slices_of(io::Image const& image) { return image.size[image.dimensions - 1]; }
inline std::int64_t voxels_in_a_slice(io::Image const& image) {
  return image.voxel_count() / slices_of(image);
}

/// From an image that has no voxels yet.
using SliceChoice = std::function<Slices(io::Image const&)>;

/// An image whose `voxels` are only these slices of each frame or layer. Raw data is read no
/// further than that; compressed data and text are read whole first.
KORDIS_ONCE io::Image read_image_slices(std::filesystem::path const& path, io::NiftiAffine affine,
                                        SliceChoice const& choose);

}  // namespace kordis::detail
