#pragma once

#include <filesystem>

#include "kordis/io/detail/nifti/reader.hpp"
#include "kordis/io/detail/nrrd/reader.hpp"

namespace kordis::io {

/// Reads NIfTI-1, NIfTI-2 or NRRD, whatever the file's name. Kokkos need not be initialised.
inline Image read_image(std::filesystem::path const& path,
                        NiftiAffine affine = NiftiAffine::automatic) {
  detail::ByteReader file(path);
  std::string const start = file.peek(7);
  bool const is_nrrd = start.rfind("NRRD", 0) == 0 || start == "\xEF\xBB\xBFNRRD";
  return is_nrrd ? detail::read_nrrd(file) : detail::read_nifti(file, affine);
}

}  // namespace kordis::io
