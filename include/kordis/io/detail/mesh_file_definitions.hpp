#pragma once

#include <string>
#include <utility>

#include "kordis/core/detail/require.hpp"
#include "kordis/io/detail/arrays.hpp"
#include "kordis/io/detail/mesh_format.hpp"
#include "kordis/io/mesh_file.hpp"

namespace kordis::detail {

inline void rename_directions(io::MeshData& data, std::string const& given, char const* ours) {
  if (given.empty()) return;
  bool const in_tets = find_vectors(data.cell_data, given) != nullptr;
  if (!in_tets && find_vectors(data.point_data, given) == nullptr) {
    throw InputError(text("there is no array ", excerpt(given), " of three components to take the ",
                          ours, "s from; ", list_directions(data)));
  }
  auto& arrays = in_tets ? data.cell_data : data.point_data;
  auto directions = std::move(arrays.extract(given).mapped());
  data.cell_data.erase(ours);
  data.point_data.erase(ours);
  arrays[ours] = std::move(directions);
}

}  // namespace kordis::detail

namespace kordis::io {

KORDIS_ONCE MeshData read_mesh(std::filesystem::path const& path) {
  return detail::mesh_format(path).read(detail::with_mesh_extension(path));
}

KORDIS_ONCE MeshData read_mesh(std::filesystem::path const& path, ArrayNames const& names) {
  auto* const read_with_tags = detail::mesh_format(path).read_with_tags;
  MeshData data = read_with_tags != nullptr ? read_with_tags(path, names.tags) : read_mesh(path);
  detail::with_context(path.string(), [&] {
    if (!names.tags.empty()) {
      if (read_with_tags == nullptr)
        data.mesh.tet_tags = detail::named_tags(data.cell_data, names.tags);
      data.mesh.volume_names.clear();
      // A writer would take this one for the tags.
      data.cell_data.erase("tag");
    }
    detail::rename_directions(data, names.fiber, "fiber");
    detail::rename_directions(data, names.sheet, "sheet");
  });
  return data;
}

KORDIS_ONCE void write_mesh(std::filesystem::path const& path, MeshData const& data) {
  auto const* const format = &detail::output_mesh_format(path);
  detail::require_consistent(data);
  format->write(path, data);
}

}  // namespace kordis::io
