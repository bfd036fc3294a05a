#pragma once

#include "kordis/io/detail/nifti/reader.hpp"
#include "kordis/io/detail/nrrd/reader.hpp"
#include "kordis/io/image_file.hpp"

namespace kordis::io {

KORDIS_ONCE Image read_image(std::filesystem::path const& path, NiftiAffine affine) {
  detail::ByteReader file(path);
  // The list of formats. NIfTI is last, as gzip may hide its mark.
  if (detail::is_nrrd(file)) return detail::read_nrrd(file);
  return detail::read_nifti(file, affine);
}

}  // namespace kordis::io
