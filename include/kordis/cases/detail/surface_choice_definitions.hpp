#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kordis/cases/detail/surface_choice.hpp"

namespace kordis::detail {

KORDIS_ONCE std::string name_of_surface(TetMesh const& mesh, int tag) {
  auto const& name = mesh.surfaces.at(tag).name;
  return text(tag, name.empty() ? "" : " \"" + name + "\"");
}

KORDIS_ONCE std::string list_surfaces(TetMesh const& mesh) {
  std::vector<std::string> all;
  all.reserve(mesh.surfaces.size());
  for (auto const& entry : mesh.surfaces) all.push_back(name_of_surface(mesh, entry.first));
  return all.empty() ? "The mesh has no tagged surfaces" : "The mesh's surfaces are " + join(all);
}

KORDIS_ONCE std::optional<int> find_surface(TetMesh const& mesh, std::string const& tag_or_name) {
  for (auto const& [tag, surface] : mesh.surfaces) {
    if (text(tag) == tag_or_name || lowercase(surface.name) == lowercase(tag_or_name)) return tag;
  }
  return std::nullopt;
}

}  // namespace kordis::detail
