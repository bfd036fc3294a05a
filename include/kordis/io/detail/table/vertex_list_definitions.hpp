#pragma once

#include <algorithm>
#include <utility>

#include "kordis/io/detail/opencarp/surface_points.hpp"
#include "kordis/io/detail/table/vertex_numbers.hpp"
#include "kordis/io/detail/tetgen/reader.hpp"
#include "kordis/io/detail/vtk/polydata.hpp"
#include "kordis/io/vertex_list.hpp"
#include "kordis/mesh/detail/bounds.hpp"
#include "kordis/mesh/detail/point_tree.hpp"

namespace kordis::detail {

KORDIS_ONCE std::vector<std::int32_t> read_point_numbers(
    Path const& path, std::size_t points, std::vector<std::int32_t> const& tissue_points) {
  if (points > INT32_MAX)
    throw InputError(path.string() + ": vertex lists are for meshes of up to 2e9 points; use tags");
  if (is_vtp(path))
    throw InputError(path.string() +
                     ": a .vtp surface needs a mesh that is read whole, and not .xdmf");
  auto file = read_named_text(path);
  if (lowercase_extension(path) == ".tri") return parse_triangle_corners(std::move(file), points);
  return lowercase_extension(path) == ".surf" ? parse_surface_points(std::move(file), points)
                                              : parse_vertex_numbers(file, points, tissue_points);
}

/// The mesh's points that lie on those of a surface, in whichever usual unit makes them all do so.
inline std::vector<std::int32_t> points_under(Path const& path, TetMesh const& mesh) {
  auto const surface = parse_polydata(read_named_text(path));
  if (surface.used_points.empty()) throw InputError(path.string() + ": the surface has no cells");
  PointTree const tree(mesh.points);
  double const edge = mean_edge_length(mesh);
  double const size = norm(vec(bounds_of(surface.points).sides()));
  std::vector<std::int32_t> most;
  for (double const factor : {1.0, 1e-3, 10.0, 1e3}) {
    // In the wrong unit, a whole surface could shrink onto one point.
    double const reach = std::min(edge, factor * size) / 100;
    std::vector<std::int32_t> found;
    for (auto const v : surface.used_points) {
      auto const hit = tree.nearest(factor * vec(surface.points[v]), reach);
      if (hit.point < 0) break;
      found.push_back(hit.point);
    }
    if (found.size() == surface.used_points.size()) return found;
    if (found.size() > most.size()) most = std::move(found);
  }
  throw InputError(text(path.string(), ": its point ", surface.used_points[most.size()], " at ",
                        vec(surface.points[surface.used_points[most.size()]]),
                        " is no point of the mesh. Was the surface cut from this mesh?"));
}

}  // namespace kordis::detail

namespace kordis::io {

KORDIS_ONCE std::vector<std::int32_t> read_vertex_list(std::filesystem::path const& path,
                                                       MeshData const& data) {
  if (detail::is_vtp(path)) return detail::points_under(path, data.mesh);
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
