#pragma once

#include <string>
#include <vector>

#include "kordis/core/detail/linkage.hpp"
#include "kordis/io/detail/files.hpp"
#include "kordis/mesh/detail/topology.hpp"

namespace kordis::detail {

/// A field at points on any triangles among them, from three sides.
KORDIS_ONCE void write_field_picture(Path const& path, TetMesh const& mesh,
                                     std::vector<Triangle> const& faces,
                                     std::vector<double> const& at_points,
                                     std::string const& title);

}  // namespace kordis::detail

#ifndef KORDIS_COMPILED
#include "kordis/pictures/detail/field_picture_definitions.hpp"
#endif
