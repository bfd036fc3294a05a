#pragma once

// Which cell arrays of a VTK file are its tags.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <vector>

#include "kordis/io/detail/arrays.hpp"

namespace kordis::detail {

/// A tag for each cell, or none at all.
struct VtkTags {
  std::vector<std::int32_t> of_volumes;
  std::vector<std::int32_t> of_surfaces;
};

/// Takes a usual array out of `cells`, and leaves any other there.
inline VtkTags take_vtk_tags(NamedArrays& cells, std::string const& given) {
  if (!given.empty()) {
    auto const tags = named_tags(cells, given);
    return {tags, tags};
  }
  auto const find = [&](std::initializer_list<char const*> names, auto const& fits) {
    for (char const* name : names) {
      for (auto it = cells.begin(); it != cells.end(); ++it) {
        if (lowercase(it->first) == name && fits(it->second)) return it;
      }
    }
    return cells.end();
  };
  auto const usual =
      find({"tag", "elemtag", "gmsh:physical", "cellentityids", "material", "tags", "elemtags",
            "materialid", "materialids", "medit:ref", "tetgen:ref"},
           [](auto const& array) { return array.components == 1 && all_whole(array.values); });
  if (usual != cells.end()) {
    auto const tags = as_tags(usual->second);
    cells.erase(usual);
    return {tags, tags};
  }
  auto const tags_in = [&](std::initializer_list<char const*> names) {
    auto const found = find(names, may_be_tags);
    return found == cells.end() ? std::vector<std::int32_t>() : as_tags(found->second);
  };
  return {tags_in({"_volume-id", "modelregionid"}), tags_in({"_surface-id", "modelfaceid"})};
}

}  // namespace kordis::detail
