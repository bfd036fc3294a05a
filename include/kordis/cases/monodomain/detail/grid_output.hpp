#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "kordis/io/detail/output_file.hpp"
#include "kordis/io/detail/vtk/vtu_writer.hpp"
#include "kordis/parallel/grid_block.hpp"

namespace kordis::detail {

inline std::vector<Point> grid_points(GridShape const& grid) {
  std::vector<Point> points(grid.whole.count());
  for (std::size_t v = 0; v < points.size(); ++v) {
    int node[3];
    grid.whole.locate(static_cast<std::int64_t>(v), node);
    points[v] = point(grid.position(node));
  }
  return points;
}

/// The segments, quadrilaterals or hexahedra among the nodes of `part`, in VTK's order of corners.
struct GridElements {
  std::size_t points_each = 1;
  std::vector<std::int32_t> connectivity;

  GridElements(Cuboid const& whole, Cuboid part) {
    std::vector<std::int64_t> steps{0};
    std::int64_t stride = 1;
    for (int d = 0; d < 3; stride *= whole.size(d++)) {
      if (part.size(d) < 2) continue;
      --part.last[d];
      for (std::size_t k = 0; k < points_each; ++k)
        steps.push_back(steps[points_each == 2 ? 1 - k : k] + stride);
      points_each *= 2;
    }
    for (std::int64_t element = 0; element < part.count(); ++element) {
      int node[3];
      part.locate(element, node);
      for (auto const step : steps)
        connectivity.push_back(static_cast<std::int32_t>(whole.number(node) + step));
    }
  }
};

/// `data` has the grid's points and no tets.
inline void write_grid_vtu(Path const& path, GridShape const& grid, io::MeshData const& data) {
  GridElements const elements(grid.whole, grid.whole);
  std::uint8_t const type = elements.points_each == 2 ? 3 : (elements.points_each == 4 ? 9 : 12);
  OutputFile out(path);
  write_vtu(out, data, VtkCells<std::int32_t>{type, elements.points_each, elements.connectivity});
  out.commit();
}

/// Four points for each quadrilateral on the box's faces. A line has none.
inline std::vector<std::int32_t> grid_faces(GridShape const& grid) {
  std::vector<std::int32_t> corners;
  for (int side = 0; side < 6; ++side) {
    Cuboid face = grid.whole;
    int const d = side / 2;
    side % 2 == 0 ? face.last[d] = 1 : face.first[d] = face.last[d] - 1;
    GridElements const quads(grid.whole, face);
    if (quads.points_each == 4)
      corners.insert(corners.end(), quads.connectivity.begin(), quads.connectivity.end());
  }
  return corners;
}

}  // namespace kordis::detail
