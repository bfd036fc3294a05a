#pragma once

#include <filesystem>

#include "kordis/core/detail/linkage.hpp"
#include "kordis/core/error.hpp"
#include "kordis/io/image.hpp"

namespace kordis::io {

/// Reads NIfTI-1, NIfTI-2 or NRRD, plain or gzipped, whatever the file's name.
///
/// \param path   the image, or the header of one whose voxels are in another file
/// \param affine for NIfTI, which affine gives the grid
/// \return the image, with its grid in mm
/// \throws InputError with the file and the cause, if it is unreadable or would not fit in memory
///
/// Not collective. Kokkos need not be initialised.
KORDIS_ONCE Image read_image(std::filesystem::path const& path,
                             NiftiAffine affine = NiftiAffine::automatic);

}  // namespace kordis::io

#ifndef KORDIS_COMPILED
#include "kordis/io/detail/image_file_definitions.hpp"
#endif
