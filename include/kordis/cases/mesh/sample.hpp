#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "kordis/cases/report.hpp"
#include "kordis/io/image.hpp"

namespace kordis::cases {

/// Gives a mesh an array at its points, with the values of an image there.
struct SampleJob {
  std::filesystem::path mesh;   ///< in any format that `io::read_mesh` knows
  std::string units;            ///< of the mesh: mm, um, cm or m; empty for the format's usual one
  std::filesystem::path image;  ///< NIfTI or NRRD, of one frame
  io::NiftiAffine affine = io::NiftiAffine::automatic;  ///< which of NIfTI's to trust
  std::string space;             ///< the mesh's axes, "RAS" or "LPS"; empty if they are the image's
  std::string name;              ///< of the new array
  bool is_labels = false;        ///< takes the nearest voxel, and does not interpolate
  std::filesystem::path output;  ///< in a format that keeps arrays
};

/// The files that `job` reads and writes, as far as its names tell.
inline std::vector<std::filesystem::path> files_of(SampleJob const& job);

/// Does what `kordis-mesh sample` does, on the host. Kokkos must be initialised.
/// \throws InputError for a bad option or file, or if the whole mesh is outside the image
/// \throws RunError if the disk fails
///
/// Not collective: call it on one rank.
inline Summary run_sample(SampleJob const& job, Reporter const& reporter = {});

}  // namespace kordis::cases

#include "kordis/cases/mesh/detail/sample.hpp"
