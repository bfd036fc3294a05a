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

KORDIS_ONCE std::vector<int> find_volumes(std::map<int, std::string> volume_names,
                                          std::set<int> const& tags,
                                          std::vector<std::string> const& names) {
  for (int const tag : tags) volume_names.try_emplace(tag);
  std::vector<int> chosen;
  for (auto const& wanted : names) {
    auto const found =
        std::find_if(volume_names.begin(), volume_names.end(), [&](auto const& entry) {
          return text(entry.first) == wanted || lowercase(entry.second) == lowercase(wanted);
        });
    if (found == volume_names.end()) {
      std::vector<std::string> known;
      known.reserve(volume_names.size());
      for (auto const& [tag, name] : volume_names) known.push_back(name.empty() ? text(tag) : name);
      throw InputError(unknown_name("tag of tets", wanted, known));
    }
    chosen.push_back(found->first);
  }
  return chosen;
}

}  // namespace kordis::detail
