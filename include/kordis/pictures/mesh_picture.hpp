#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "kordis/core/detail/linkage.hpp"
#include "kordis/mesh/tet_mesh.hpp"
#include "kordis/pictures/detail/field_picture.hpp"

namespace kordis::io {

/// Draws a field on a mesh's surface, from three sides and with a key, as a PNG of 1400 x 555.
///
/// \param path      of the picture
/// \param mesh      in any unit; it stands on its apex if a surface is named as the base
/// \param at_points (n), one for each point of the mesh; NaN is grey
/// \param title     in ASCII
/// \throws InputError if the field has another size, or the file cannot be made
/// \throws RunError if the disk fails
///
/// Not collective.
KORDIS_ONCE void write_surface_picture(std::filesystem::path const& path, TetMesh const& mesh,
                                       std::vector<double> const& at_points,
                                       std::string const& title);

}  // namespace kordis::io

#ifndef KORDIS_COMPILED
#include "kordis/pictures/detail/mesh_picture_definitions.hpp"
#endif
