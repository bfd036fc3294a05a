#pragma once

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "kordis/core/detail/require.hpp"
#include "kordis/io/detail/tidy.hpp"
#include "kordis/io/detail/vtk/tags.hpp"
#include "kordis/io/detail/vtk/vtu_writer.hpp"

namespace kordis::detail {

/// An unstructured grid as the XML and the legacy format hold it. Arrays have a row for each point
/// or element, and there is a type for each end; nothing else has been checked.
struct VtkGrid {
  std::vector<double> coordinates;
  std::vector<std::int32_t> types;
  std::vector<std::int64_t> ends;  ///< of each element in `nodes`
  std::vector<std::int32_t> nodes;
  NamedArrays point_data;
  NamedArrays cell_data;
  NamedArrays field_data;
  std::vector<std::string> skipped_arrays;

  std::size_t points() const { return coordinates.size() / 3; }

  /// Those of one cell, which are checked against the number of points.
  std::pair<std::int32_t const*, std::int32_t const*> nodes_of(std::string const& file,
                                                               std::size_t cell,
                                                               std::size_t count) const {
    std::int64_t const first = cell == 0 ? 0 : ends[cell - 1];
    if (ends[cell] < first || ends[cell] > static_cast<std::int64_t>(nodes.size()))
      throw InputError(text(file, ": the offset of cell ", cell, " is damaged"));
    for (auto k = first; k < ends[cell]; ++k) {
      if (nodes[k] >= 0 && static_cast<std::size_t>(nodes[k]) < count) continue;
      throw InputError(
          text(file, ": cell ", cell, " uses point ", nodes[k], ", but there are ", count));
    }
    return {nodes.data() + first, nodes.data() + ends[cell]};
  }
};

inline std::vector<Point> vtk_points(std::string const& file, std::vector<double> const& xyz) {
  std::vector<Point> points(xyz.size() / 3);
  for (std::size_t i = 0; i < xyz.size(); ++i) {
    if (!std::isfinite(xyz[i])) throw InputError(text(file, ": point ", i / 3, " is not finite"));
    points[i / 3][i % 3] = xyz[i];
  }
  return points;
}

inline std::string vtk_element_name(int type) {
  static std::map<int, char const*> const names{
      {0, "empty cells"}, {1, "vertices"},        {2, "vertices"},     {3, "lines"},
      {4, "lines"},       {6, "triangle strips"}, {7, "polygons"},     {8, "pixels"},
      {9, "quadrangles"}, {11, "voxels"},         {12, "hexahedra"},   {13, "prisms"},
      {14, "pyramids"},   {21, "lines"},          {23, "quadrangles"}, {25, "hexahedra"},
      {26, "prisms"},     {27, "pyramids"},       {28, "quadrangles"}, {29, "hexahedra"},
      {42, "polyhedra"}};
  auto const found = names.find(type);
  return found != names.end() ? found->second : text("cells of VTK type ", type);
}

// Quadratic, Lagrange and Bezier elements have their corners first.
inline bool is_vtk_tet(int type) { return type == 10 || type == 24 || type == 71 || type == 78; }
inline bool is_vtk_triangle(int type) {
  return type == 5 || type == 22 || type == 34 || type == 69 || type == 76;
}

/// Takes a grid's tets, tags and surfaces, and leaves the tidying to the caller.
class VtkMesh {
 public:
  VtkMesh(std::string file, VtkGrid grid, std::string const& tag_array = "")
      : file_(std::move(file)) {
    data.mesh.points = vtk_points(file_, std::exchange(grid.coordinates, {}));
    data.point_data = std::move(grid.point_data);
    data.cell_data = std::move(grid.cell_data);
    take_elements(grid,
                  with_context(file_, [&] { return take_vtk_tags(data.cell_data, tag_array); }));
    take_surfaces(grid.field_data);
    for (auto& name : grid.skipped_arrays) name = excerpt(name);
    if (!grid.skipped_arrays.empty()) {
      data.notes.push_back(text(file_, ": left out the arrays ", join(grid.skipped_arrays),
                                ", which lack a number for each point or cell"));
    }
  }

  io::MeshData tidied() {
    tidy(data, file_, unusable_);
    return std::move(data);
  }

  io::MeshData data;

 private:
  template <class... Parts>
  [[noreturn]] void fail(Parts const&... parts) const {
    throw InputError(text(file_, ": ", parts...));
  }

  bool is_point(double v) const {
    return v >= 0 && v < static_cast<double>(data.mesh.points.size());
  }

  void take_elements(VtkGrid const& grid, VtkTags const& tags) {
    auto& mesh = data.mesh;
    std::size_t const elements = grid.types.size();
    if (std::none_of(grid.types.begin(), grid.types.end(), is_vtk_tet))
      return take_sheets(grid, tags.of_volumes.empty() ? tags.of_surfaces : tags.of_volumes);
    std::vector<std::int32_t> kept;
    for (std::size_t c = 0; c < elements; ++c) {
      auto const [corner, last] = grid.nodes_of(file_, c, mesh.points.size());
      std::int64_t const nodes = last - corner;
      int const type = grid.types[c];
      bool const is_tet = is_vtk_tet(type);
      bool const is_triangle = is_vtk_triangle(type);
      if ((is_tet && nodes < 4) || (is_triangle && nodes < 3) || (type == 10 && nodes > 4)) {
        fail("cell ", c, " has ", nodes, " points, which does not fit its type ", type);
      }
      auto const& of_kind = is_tet ? tags.of_volumes : tags.of_surfaces;
      int const tag = of_kind.empty() ? 0 : of_kind[c];
      if (is_tet) {
        mesh.tets.push_back({corner[0], corner[1], corner[2], corner[3]});
        mesh.tet_tags.push_back(tag);
        kept.push_back(static_cast<std::int32_t>(c));
      } else if (is_triangle) {
        add_triangle(mesh, tag, {corner[0], corner[1], corner[2]}, unusable_);
      } else {
        ++unusable_[vtk_element_name(type)];
      }
    }
    if (tags.of_surfaces.empty() && !kept.empty() && unusable_.count("untagged triangles") > 0) {
      auto const names = names_where(data.cell_data, may_be_tags);
      if (!names.empty()) {
        data.notes.push_back(text(file_,
                                  ": no array has a usual name for tags. Name one with "
                                  "--tag-array, or with mesh.tag_array in a case; ",
                                  list_candidates(names)));
      }
    }
    if (kept.size() < elements) keep_rows(data.cell_data, kept);
  }

  /// Strips and lines have an element for each step along them.
  void take_sheets(VtkGrid const& grid, std::vector<std::int32_t> const& tags) {
    auto& mesh = data.mesh;
    std::vector<std::size_t> cell_of;
    for (std::size_t c = 0; c < grid.types.size(); ++c) {
      auto const [first, last] = grid.nodes_of(file_, c, mesh.points.size());
      int const type = grid.types[c];
      if (last - first >= 3 &&
          (is_vtk_triangle(type) || type == 6 || (type == 7 && last - first == 3))) {
        for (auto const* v = first; v < (type == 6 ? last - 2 : first + 1); ++v)
          mesh.tets.push_back({v[0], v[1], v[2], v[2]});
      } else if (last - first >= 2 && (type == 3 || type == 4 || type == 21)) {
        for (auto const* v = first; v < (type == 21 ? first + 1 : last - 1); ++v)
          mesh.tets.push_back({v[0], v[1], v[1], v[1]});
      } else {
        ++unusable_[vtk_element_name(type)];
      }
      cell_of.resize(mesh.tets.size(), c);
      mesh.tet_tags.resize(mesh.tets.size(), tags.empty() ? 0 : tags[c]);
    }
    for (auto& [name, array] : data.cell_data) {
      auto const in_cells = std::exchange(array.values, {});
      for (auto const c : cell_of) {
        auto const row = in_cells.begin() + static_cast<std::ptrdiff_t>(c * array.components);
        array.values.insert(array.values.end(), row, row + array.components);
      }
    }
  }

  void take_surfaces(NamedArrays const& fields) {
    auto const stamp = fields.find("kordis_tags");
    if (stamp == fields.end()) return;
    auto& mesh = data.mesh;
    auto const& written = stamp->second.values;
    if (written.size() < 3 || written[0] != vtu_tags_version) {
      fail("its tags were written by a newer Kordis, or are damaged");
    }
    // Other tools copy field data through filters that renumber the points.
    if (written[1] != static_cast<double>(mesh.points.size()) ||
        written[2] != static_cast<double>(mesh.tets.size())) {
      data.notes.push_back(file_ +
                           ": the mesh was changed by another tool, so its surfaces are left out");
      return;
    }
    for (auto const& [name, array] : fields) {
      std::size_t const colon = name.find(':');
      std::size_t const second = name.find(':', colon + 1);
      int tag = 0;
      if (second == std::string::npos ||
          std::from_chars(&name[colon + 1], &name[second], tag).ptr != &name[second]) {
        continue;
      }
      if (name.substr(0, colon) == "volume") mesh.volume_names[tag] = name.substr(second + 1);
      if (name.substr(0, colon) != "surface") continue;
      auto& surface = mesh.surfaces[tag];
      surface.name = name.substr(second + 1);
      surface.triangles.resize(array.values.size() / 3);
      for (std::size_t i = 0; i < 3 * surface.triangles.size(); ++i) {
        double const v = array.values[i];
        if (!is_point(v))
          fail("array ", excerpt(name), " uses point ", v, ", but there are ", mesh.points.size());
        surface.triangles[i / 3][i % 3] = static_cast<std::int32_t>(v);
      }
    }
  }

  std::string file_;
  SkippedElements unusable_;
};

}  // namespace kordis::detail
