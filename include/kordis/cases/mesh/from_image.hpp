#pragma once

#include <filesystem>
#include <vector>

#include "kordis/cases/report.hpp"
#include "kordis/io/image.hpp"
#include "kordis/meshing/from_image.hpp"

namespace kordis::cases {

/// Meshes labels of a segmentation, in the image's own coordinates.
struct ImageMeshJob {
  std::filesystem::path image;                          ///< NIfTI or NRRD, of one frame
  io::NiftiAffine affine = io::NiftiAffine::automatic;  ///< which of NIfTI's to trust
  MeshingOptions meshing;                               ///< the labels, and the size
  std::filesystem::path output;                         ///< in any format that Kordis writes
};

/// The files that `job` reads and writes, as far as its names tell.
inline std::vector<std::filesystem::path> files_of(ImageMeshJob const& job);

/// Does what `kordis-mesh from-image` does, and returns the figures that docs/meshing.md lists.
/// \throws InputError for a bad option or file
/// \throws RunError if the disk fails
///
/// Not collective: call it on one rank.
inline Summary run_image_mesh(ImageMeshJob const& job, Reporter const& reporter = {});

}  // namespace kordis::cases

#include "kordis/cases/mesh/detail/from_image.hpp"
