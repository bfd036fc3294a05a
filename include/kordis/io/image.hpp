#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "kordis/grid/voxel_grid.hpp"

namespace kordis::io {

/// A scan, a segmentation or a sampled field.
struct Image {
  int dimensions = 3;                   ///< 2 or 3
  std::array<int, 3> size = {1, 1, 1};  ///< the voxels along each axis
  int frames = 1;                       ///< in time
  int layers = 1;  ///< of overlapping segments; an image has several of these or several frames
  VoxelGrid grid;  ///< in millimetres
  double frame_interval_ms = 0;  ///< or 0 if the file does not say

  std::string space;   ///< where x, y and z point, such as "RAS" or "LPS"; empty if unknown
  std::string affine;  ///< the header's field that gave the grid
  bool affines_disagree = false;  ///< whether a NIfTI header's two affines differ

  /// With the first axis fastest, and then each frame or layer. Other types are widened to these.
  std::variant<std::vector<std::uint8_t>, std::vector<std::int16_t>, std::vector<float>,
               std::vector<double>>
      voxels;
  std::map<std::pair<int, std::int64_t>, std::string> names;  ///< by layer and label
  std::vector<std::string> notes;   ///< what the reader assumed, for the user to see
  std::filesystem::path data_file;  ///< if the voxels were not in the header's own file

  /// The voxels in one frame or layer.
  std::int64_t voxel_count() const { return std::int64_t{size[0]} * size[1] * size[2]; }
};

/// Which of a NIfTI header's two affines to use.
enum class NiftiAffine {
  automatic,  ///< the sform, unless it is missing or at odds with the stated spacing
  sform,      ///< the general matrix
  qform       ///< the rotation, with the stated spacing
};

}  // namespace kordis::io
