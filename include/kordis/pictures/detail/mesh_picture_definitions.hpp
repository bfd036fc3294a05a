#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "kordis/pictures/mesh_picture.hpp"

namespace kordis::io {

KORDIS_ONCE void write_surface_picture(std::filesystem::path const& path, TetMesh const& mesh,
                                       std::vector<double> const& at_points,
                                       std::string const& title) {
  write_surface_picture(path, mesh, at_points, title, {});
}

KORDIS_ONCE void write_surface_picture(std::filesystem::path const& path, TetMesh const& mesh,
                                       std::vector<double> const& at_points,
                                       std::string const& title, PictureOptions const& options) {
  if (at_points.size() != mesh.points.size()) {
    throw InputError(detail::text("the field has ", at_points.size(), " values for ",
                                  mesh.points.size(), " points"));
  }
  if (!options.scar.empty() && options.scar.size() != mesh.tets.size()) {
    throw InputError(detail::text("options.scar has ", options.scar.size(), " values for ",
                                  mesh.tets.size(), " tets"));
  }
  std::vector<std::int32_t> tet_of_face;
  detail::ShownSurface surface{mesh, detail::boundary_faces(mesh, &tet_of_face)};
  for (auto const e : tet_of_face)
    surface.scar.push_back(options.scar.empty() ? 0 : options.scar[e]);
  surface.anatomy = detail::find_anatomy(mesh);
  surface.unit = options.length_unit;
  detail::ShownField field{title, at_points, options.is_voltage, options.least_span};
  field.gaps[0].meaning = options.nan_means;
  detail::write_field_picture(path, surface, field);
}

}  // namespace kordis::io
