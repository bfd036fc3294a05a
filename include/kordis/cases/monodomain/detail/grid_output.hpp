#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "kordis/io/detail/output_file.hpp"
#include "kordis/io/detail/vtk/vtu_writer.hpp"
#include "kordis/io/detail/xdmf/series.hpp"
#include "kordis/parallel/detail/rind.hpp"
#include "kordis/parallel/grid_block.hpp"

namespace kordis::detail {

inline Point grid_point(GridShape const& grid, std::int64_t v) {
  int node[3];
  grid.whole.locate(v, node);
  return point(grid.position(node));
}

inline std::vector<Point> grid_points(GridShape const& grid) {
  std::vector<Point> points(grid.whole.count());
  for (std::int64_t v = 0; v < grid.whole.count(); ++v) points[v] = grid_point(grid, v);
  return points;
}

/// The segments, quadrilaterals or hexahedra among the nodes of a part of a grid.
class GridElements {
 public:
  GridElements(Cuboid const& whole, Cuboid const& part) : whole_(whole), lowest_(part) {
    std::int64_t stride = 1;
    for (int d = 0; d < 3; stride *= whole.size(d++)) {
      if (part.size(d) < 2) continue;
      --lowest_.last[d];
      for (std::size_t k = 0, had = steps_.size(); k < had; ++k)
        steps_.push_back(steps_[had == 2 ? 1 - k : k] + stride);
    }
  }

  std::size_t points_each() const { return steps_.size(); }
  std::int64_t count() const { return lowest_.count(); }

  /// Writes an element's nodes, in VTK's order of corners.
  template <class T>
  void get(std::int64_t element, T* corners) const {
    int node[3];
    lowest_.locate(element, node);
    for (auto const step : steps_) *corners++ = static_cast<T>(whole_.number(node) + step);
  }

  std::vector<std::int32_t> connectivity() const {
    std::vector<std::int32_t> all(count() * points_each());
    for (std::int64_t e = 0; e < count(); ++e) get(e, &all[e * points_each()]);
    return all;
  }

 private:
  Cuboid whole_;
  Cuboid lowest_;  ///< the elements' first corners
  std::vector<std::int64_t> steps_{0};
};

/// Each rank gives a slab of the nodes and of the elements.
inline XdmfGrid xdmf_grid(Communicator const& comm, GridShape const& grid) {
  GridElements const elements(grid.whole, grid.whole);
  auto const slab_of = [&](Dataset const& dataset, auto const& get) {
    auto const slabs = Slabs::even(comm, dataset.rows);
    auto const id = [first = slabs.first()](std::size_t k) {
      return first + static_cast<std::int64_t>(k);
    };
    return SpreadRows{dataset, static_cast<std::size_t>(slabs.size()), id,
                      [id, get](std::size_t k, double* row) { get(id(k), row); }};
  };
  return {xdmf_topology(elements.points_each()),
          slab_of({"/points", Stored::float64, grid.whole.count(), 3},
                  [grid](std::int64_t v, double* row) {
                    std::copy_n(grid_point(grid, v).begin(), 3, row);
                  }),
          slab_of({"/elements", Stored::int32, elements.count(),
                   static_cast<std::int64_t>(elements.points_each())},
                  [elements](std::int64_t e, double* row) { elements.get(e, row); })};
}

/// `data` has the grid's points and no tets.
inline void write_grid_vtu(Path const& path, GridShape const& grid, io::MeshData const& data) {
  GridElements const elements(grid.whole, grid.whole);
  std::size_t const each = elements.points_each();
  std::uint8_t const type = each == 2 ? 3 : (each == 4 ? 9 : 12);
  OutputFile out(path);
  write_vtu(out, data, VtkCells<std::int32_t>{type, each, elements.connectivity()});
  out.commit();
}

/// What is seen of a grid: the faces of its box, or all of a sheet or a line.
struct GridSurface {
  Ids nodes;  ///< ascending
  std::vector<Point> points;
  std::size_t points_each = 2;
  std::vector<std::int32_t> connectivity;  ///< among `points`
  Ids voxels;                              ///< of each element, by its lowest node

  GridSurface() = default;

  explicit GridSurface(GridShape const& grid) {
    GridElements const all(grid.whole, grid.whole);
    points_each = std::min<std::size_t>(all.points_each(), 4);
    if (all.points_each() < 8) connectivity = all.connectivity();
    for (int side = 0; side < 6 && all.points_each() == 8; ++side) {
      Cuboid face = grid.whole;
      int const d = side / 2;
      side % 2 == 0 ? face.last[d] = 1 : face.first[d] = face.last[d] - 1;
      auto const quads = GridElements(grid.whole, face).connectivity();
      connectivity.insert(connectivity.end(), quads.begin(), quads.end());
    }
    for (std::size_t k = 0; k < connectivity.size(); k += points_each) {
      int node[3];
      grid.whole.locate(connectivity[k], node);
      // A face on a far side belongs to the voxel before it.
      for (int d = 0; d < 3; ++d) node[d] = std::max(0, std::min(node[d], grid.whole.last[d] - 2));
      voxels.push_back(grid.whole.number(node));
    }
    nodes.assign(connectivity.begin(), connectivity.end());
    sort_without_repeats(nodes);
    for (auto& v : connectivity) v = place_among(nodes, v);
    for (auto const v : nodes) points.push_back(grid_point(grid, v));
  }
};

}  // namespace kordis::detail
