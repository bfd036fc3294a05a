#pragma once

#include <array>
#include <filesystem>
#include <map>
#include <string>

#include "kordis/core/detail/linkage.hpp"
#include "kordis/grid/voxel_grid.hpp"
#include "kordis/io/detail/output_file.hpp"
#include "kordis/io/mesh_data.hpp"

namespace kordis::io {

/// Writes a .vti file with a point at each voxel's centre. A failure leaves no file.
///
/// \param path   of the file
/// \param grid   in mm; readers before VTK 9 do not turn an oblique one
/// \param size   the voxels along each axis
/// \param arrays by name, each with a row for each voxel, and the first axis fastest
/// \throws InputError if the grid is degenerate, an array has another size, or the file cannot be
/// made
/// \throws RunError if the disk fails
///
/// Not collective.
KORDIS_ONCE void write_vtk_image(std::filesystem::path const& path, VoxelGrid const& grid,
                                 std::array<int, 3> const& size,
                                 std::map<std::string, DataArray> const& arrays);

}  // namespace kordis::io

#ifndef KORDIS_COMPILED
#include "kordis/io/detail/vtk/image_definitions.hpp"
#endif
