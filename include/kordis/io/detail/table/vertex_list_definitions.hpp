#pragma once

#include <algorithm>
#include <utility>

#include "kordis/io/detail/opencarp/surface_points.hpp"
#include "kordis/io/detail/table/vertex_numbers.hpp"
#include "kordis/io/vertex_list.hpp"

namespace kordis::io {

KORDIS_ONCE std::vector<std::int32_t> read_vertex_list(std::filesystem::path const& path,
                                                       MeshData const& data) {
  auto file = detail::read_named_text(path);
  std::size_t const points = std::max(data.point_numbers.size(), data.mesh.points.size());
  auto list = detail::lowercase_extension(path) == ".surf"
                  ? detail::parse_surface_points(std::move(file), points)
                  : detail::parse_vertex_numbers(file, points, data.tissue_points);
  if (!data.point_numbers.empty()) {
    for (auto& v : list) v = data.point_numbers[v];
    list.erase(std::remove(list.begin(), list.end(), -1), list.end());
  }
  if (list.empty())
    throw InputError(path.string() + ": none of the list's points is a tet's corner");
  return list;
}

}  // namespace kordis::io
