#pragma once

#include "kordis/io/detail/nifti/reader.hpp"
#include "kordis/io/detail/nrrd/reader.hpp"
#include "kordis/io/image_file.hpp"

namespace kordis::detail {

KORDIS_ONCE io::Image read_image_slices(std::filesystem::path const& path, io::NiftiAffine affine,
                                        SliceChoice const& choose) {
  ByteReader file(path);
  SliceRequest request{choose};
  // The list of formats. NIfTI is last, as gzip may hide its mark.
  auto image = is_nrrd(file) ? read_nrrd(file, request) : read_nifti(file, affine, request);
  if (!choose || request.was_met) return image;
  Slices const slices = choose(image);
  std::visit(
      [&](auto& voxels) {
        auto const all = std::exchange(voxels, {});
        for_each_run(image, slices, [&](std::int64_t first, std::int64_t count) {
          voxels.insert(voxels.end(), all.begin() + first, all.begin() + first + count);
        });
      },
      image.voxels);
  return image;
}

}  // namespace kordis::detail

namespace kordis::io {

KORDIS_ONCE Image read_image(std::filesystem::path const& path, NiftiAffine affine) {
  return detail::read_image_slices(path, affine, {});
}

}  // namespace kordis::io
