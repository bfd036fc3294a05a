#pragma once

#include <algorithm>
#include <utility>

#include "kordis/io/detail/opencarp/surface_points.hpp"
#include "kordis/io/detail/table/vertex_numbers.hpp"
#include "kordis/io/vertex_list.hpp"

namespace kordis::detail {

KORDIS_ONCE std::vector<std::int32_t> read_point_numbers(
    Path const& path, std::size_t points, std::vector<std::int32_t> const& tissue_points) {
  if (points > INT32_MAX)
    throw InputError(path.string() + ": vertex lists are for meshes of up to 2e9 points; use tags");
  auto file = read_named_text(path);
  return lowercase_extension(path) == ".surf" ? parse_surface_points(std::move(file), points)
                                              : parse_vertex_numbers(file, points, tissue_points);
}

}  // namespace kordis::detail

namespace kordis::io {

KORDIS_ONCE std::vector<std::int32_t> read_vertex_list(std::filesystem::path const& path,
                                                       MeshData const& data) {
  std::size_t const points = std::max(data.point_numbers.size(), data.mesh.points.size());
  auto list = detail::read_point_numbers(path, points, data.tissue_points);
  if (!data.point_numbers.empty()) {
    for (auto& v : list) v = data.point_numbers[v];
    list.erase(std::remove(list.begin(), list.end(), -1), list.end());
  }
  if (list.empty())
    throw InputError(path.string() + ": none of the list's points is a tet's corner");
  return list;
}

}  // namespace kordis::io
