#pragma once

#include <map>
#include <string>
#include <utility>

#include "kordis/cases/detail/mesh_input.hpp"

namespace kordis::detail {

KORDIS_ONCE void use_our_direction_names(io::MeshData& data, Path const& file) {
  std::map<std::string, std::string> const ours{{"fiber", "fiber"}, {"fibers", "fiber"},
                                                {"fibre", "fiber"}, {"fibres", "fiber"},
                                                {"sheet", "sheet"}, {"sheets", "sheet"}};
  for (auto* const arrays : {&data.cell_data, &data.point_data}) {
    for (auto it = arrays->begin(); it != arrays->end();) {
      auto const array = it++;
      auto const name = ours.find(lowercase(array->first));
      if (name == ours.end() || array->second.components != 3 || arrays->count(name->second) > 0)
        continue;
      data.notes.push_back(
          text(file.string(), ": array '", array->first, "' is taken as '", name->second, "'"));
      (*arrays)[name->second] = std::move(array->second);
      arrays->erase(array);
    }
  }
}

KORDIS_ONCE io::MeshData read_whole_in_millimetres(Path const& file, std::string const& unit,
                                                   cases::Reporter const& reporter) {
  double const factor = millimetres_per(unit_of_mesh(file, unit));
  io::MeshData data = io::read_mesh(file);
  for (auto& p : data.mesh.points) p = point(factor * vec(p));
  use_our_direction_names(data, file);
  for (auto const& note : data.notes) reporter.warning(note);
  if (unit.empty()) warn_of_odd_size(data.mesh, file, unit_of_mesh(file), reporter);
  return data;
}

KORDIS_ONCE void leave_out_bath(io::MeshData& data, Path const& file,
                                cases::Reporter const& reporter) {
  if (auto const count = drop_tets(data, bath_tets(data)); count > 0) {
    drop_loose_points(data);
    reporter.warning(text(file.string(), ": ", count,
                          " tets have a zero fiber, so they are bath and not tissue"));
  }
}

KORDIS_ONCE io::MeshData read_in_millimetres(Path const& file, std::string const& unit,
                                             cases::Reporter const& reporter) {
  io::MeshData data = read_whole_in_millimetres(file, unit, reporter);
  leave_out_bath(data, file, reporter);
  return data;
}

KORDIS_ONCE cases::Summary describe(TetMesh const& mesh) {
  return {{"points", mesh.points.size()},
          {"tets", mesh.tets.size()},
          {"volume_mm3", volume(mesh)},
          {"mean_edge_mm", mean_edge_length(mesh)}};
}

}  // namespace kordis::detail
