#pragma once

#include "kordis/pictures/mesh_picture.hpp"

namespace kordis::io {

KORDIS_ONCE void write_surface_picture(std::filesystem::path const& path, TetMesh const& mesh,
                                       std::vector<double> const& at_points,
                                       std::string const& title) {
  if (at_points.size() != mesh.points.size()) {
    throw InputError(detail::text("the field has ", at_points.size(), " values for ",
                                  mesh.points.size(), " points"));
  }
  detail::write_field_picture(path, mesh, detail::boundary_faces(mesh), at_points, title);
}

}  // namespace kordis::io
