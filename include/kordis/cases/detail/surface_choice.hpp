#pragma once

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "kordis/cases/report.hpp"
#include "kordis/core/detail/linkage.hpp"
#include "kordis/io/detail/input_file.hpp"
#include "kordis/io/detail/surface_names.hpp"
#include "kordis/io/vertex_list.hpp"

namespace kordis::detail {

/// The tag, and the name if it has one.
KORDIS_ONCE std::string name_of_surface(TetMesh const& mesh, int tag);

KORDIS_ONCE std::string list_surfaces(TetMesh const& mesh);

KORDIS_ONCE std::optional<int> find_surface(TetMesh const& mesh, std::string const& tag_or_name);

/// The tags of tets with these tags or names. `tags` are those that occur.
KORDIS_ONCE std::vector<int> find_volumes(std::map<int, std::string> volume_names,
                                          std::set<int> const& tags,
                                          std::vector<std::string> const& names);

/// A surface as the user chose it.
struct SurfacePart {
  std::vector<int> tags;
  std::vector<std::int32_t> points;
  std::vector<std::string> files;  ///< of the points

  bool empty() const { return tags.empty() && points.empty(); }

  /// A tag, a name or a vertex list, which was given for `option`.
  void add(io::MeshData const& data, std::string const& option, std::string const& choice) {
    if (auto const tag = find_surface(data.mesh, choice)) return tags.push_back(*tag);
    if (!file_exists(choice)) {
      throw InputError(text(option, ": no surface has the tag or name '", choice,
                            "', and there is no such vertex list. ", list_surfaces(data.mesh)));
    }
    for (auto const v : io::read_vertex_list(choice, data)) points.push_back(v);
    files.push_back(choice);
  }

  /// With repeats.
  std::vector<std::int32_t> all_points(TetMesh const& mesh) const {
    auto all = points;
    for (int const tag : tags) {
      for (auto const& triangle : mesh.surfaces.at(tag).triangles)
        all.insert(all.end(), triangle.begin(), triangle.end());
    }
    return all;
  }
};

}  // namespace kordis::detail

#ifndef KORDIS_COMPILED
#include "kordis/cases/detail/surface_choice_definitions.hpp"
#endif
