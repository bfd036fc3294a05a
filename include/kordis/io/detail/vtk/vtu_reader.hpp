#pragma once

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "kordis/io/detail/input_file.hpp"
#include "kordis/io/detail/limits.hpp"
#include "kordis/io/detail/vtk/grid.hpp"
#include "kordis/io/detail/vtk/xml.hpp"

namespace kordis::detail {

/// Reads all pieces of a VTU or VTP file into one grid.
class VtuReader {
 public:
  explicit VtuReader(NamedText file) : xml_(std::move(file.name), std::move(file.content)) {
    bool const is_polydata = !xml_.root().child("PolyData").empty();
    auto const grid = xml_.root().child(is_polydata ? "PolyData" : "UnstructuredGrid");
    if (!grid.child("Piece")) xml_.fail(xml_.root(), "holds no unstructured grid, and so no tets");
    for (auto const piece : grid.children("Piece")) {
      if (count(piece, is_polydata ? "NumberOfPoints" : "NumberOfCells") == 0) continue;
      if (pieces_++ == 0) {
        grid_ = read_piece(piece, is_polydata);
      } else {
        append(piece, read_piece(piece, is_polydata));
      }
    }
    read_our_fields(grid.child("FieldData"));
  }

  std::size_t pieces() const { return pieces_; }
  VtkGrid take() { return std::move(grid_); }

 private:
  std::size_t count(pugi::xml_node node, char const* name, double limit = max_mesh_items) const {
    auto const word = trimmed(VtkXml::attribute(node, name));
    double items = -1;
    char const* const last = word.data() + word.size();
    if (std::from_chars(word.data(), last, items).ptr != last || !is_whole(items) || items < 0 ||
        items > limit) {
      xml_.fail(node, name, " is ", excerpt(word), "; it must be 0 to the limit of ", limit);
    }
    return static_cast<std::size_t>(items);
  }

  io::DataArray read_array(pugi::xml_node node, std::size_t rows) {
    io::DataArray array;
    if (!VtkXml::attribute(node, "NumberOfComponents").empty()) {
      array.components =
          std::max(1, static_cast<int>(count(node, "NumberOfComponents", max_array_components)));
    }
    array.values = xml_.read<double>(node, rows * array.components);
    array.is_integer = VtkXml::attribute(node, "type").find("Int") != std::string_view::npos &&
                       all_whole(array.values);
    return array;
  }

  NamedArrays read_arrays(pugi::xml_node parent, std::size_t rows,
                          std::vector<std::string>& skipped) {
    NamedArrays arrays;
    for (auto const node : parent.children()) {
      if (std::string_view(node.name()).find("Array") == std::string_view::npos) continue;
      auto const type = VtkXml::attribute(node, "type");
      std::string const name = node.attribute("Name").as_string("data");
      if (type == "String" || type == "Bit") {
        skipped.push_back(name);
      } else {
        arrays[name] = read_array(node, rows);
      }
    }
    return arrays;
  }

  pugi::xml_node cell_array(pugi::xml_node piece, char const* list, char const* name) const {
    auto const array = piece.child(list).find_child_by_attribute("DataArray", "Name", name);
    if (!array) xml_.fail(piece, "the cells have no array '", name, "'");
    return array;
  }

  /// Appends the ends and nodes of one of a piece's lists of cells, and returns their number.
  std::size_t read_cells(pugi::xml_node piece, char const* list, VtkGrid& grid) {
    std::size_t const cells = count(piece, text("NumberOf", list).c_str());
    if (cells == 0) return 0;
    auto const offsets = cell_array(piece, list, "offsets");
    auto ends = xml_.read<std::int64_t>(offsets, cells);
    if (ends.front() < 0 || !std::is_sorted(ends.begin(), ends.end()) ||
        ends.back() >
            1000 * static_cast<std::int64_t>(cells) + 4 * static_cast<std::int64_t>(grid.points()))
      xml_.fail(offsets, "the cells' offsets are damaged");
    auto const connectivity = cell_array(piece, list, "connectivity");
    auto nodes = xml_.read<std::int32_t>(connectivity, ends.back());
    auto const points = static_cast<std::int32_t>(grid.points());
    auto const stray =
        std::find_if(nodes.begin(), nodes.end(), [&](auto v) { return v < 0 || v >= points; });
    if (stray != nodes.end())
      xml_.fail(connectivity, "a cell uses point ", *stray, ", but there are ", points);
    for (auto& end : ends) end += static_cast<std::int64_t>(grid.nodes.size());
    extend(grid.ends, std::move(ends));
    extend(grid.nodes, std::move(nodes));
    return cells;
  }

  VtkGrid read_piece(pugi::xml_node piece, bool is_polydata) {
    std::size_t const points = count(piece, "NumberOfPoints");
    auto const coordinates = piece.child("Points").child("DataArray");
    if (!coordinates) xml_.fail(piece, "has no points");
    VtkGrid grid;
    grid.coordinates = xml_.read<double>(coordinates, 3 * points);
    if (is_polydata) {
      constexpr std::pair<char const*, int> lists[] = {
          {"Verts", 2}, {"Lines", 4}, {"Polys", 7}, {"Strips", 6}};
      for (auto const& [list, type] : lists) {
        if (!piece.attribute(text("NumberOf", list).c_str()).empty())
          grid.types.insert(grid.types.end(), read_cells(piece, list, grid), type);
      }
    } else {
      grid.types = xml_.read<std::int32_t>(cell_array(piece, "Cells", "types"),
                                           read_cells(piece, "Cells", grid));
    }
    grid.point_data = read_arrays(piece.child("PointData"), points, grid.skipped_arrays);
    grid.cell_data = read_arrays(piece.child("CellData"), grid.types.size(), grid.skipped_arrays);
    return grid;
  }

  template <class T>
  static void extend(std::vector<T>& values, std::vector<T> more) {
    if (values.empty()) return values.swap(more);
    values.insert(values.end(), more.begin(), more.end());
  }

  void extend(pugi::xml_node piece, NamedArrays& arrays, NamedArrays const& more) const {
    auto const same = [](auto const& a, auto const& b) {
      return a.first == b.first && a.second.components == b.second.components;
    };
    if (!std::equal(arrays.begin(), arrays.end(), more.begin(), more.end(), same)) {
      xml_.fail(piece, "this piece has other arrays than the first");
    }
    for (auto const& [name, array] : more) {
      extend(arrays[name].values, array.values);
      arrays[name].is_integer = arrays[name].is_integer && array.is_integer;
    }
  }

  void append(pugi::xml_node node, VtkGrid piece) {
    if (static_cast<double>(std::max(grid_.points() + piece.points(),
                                     grid_.types.size() + piece.types.size())) > max_mesh_items) {
      xml_.fail(node, "the pieces have more points or cells than the limit of ", max_mesh_items);
    }
    for (auto& v : piece.nodes) v += static_cast<std::int32_t>(grid_.points());
    for (auto& end : piece.ends) end += static_cast<std::int64_t>(grid_.nodes.size());
    extend(grid_.coordinates, piece.coordinates);
    extend(grid_.types, piece.types);
    extend(grid_.ends, piece.ends);
    extend(grid_.nodes, piece.nodes);
    extend(node, grid_.point_data, piece.point_data);
    extend(node, grid_.cell_data, piece.cell_data);
  }

  void read_our_fields(pugi::xml_node fields) {
    if (!fields.find_child_by_attribute("DataArray", "Name", "kordis_tags")) return;
    for (auto const node : fields.children("DataArray")) {
      std::string const name(VtkXml::attribute(node, "Name"));
      if (name == "kordis_tags" || name.rfind("surface:", 0) == 0 ||
          name.rfind("volume:", 0) == 0) {
        grid_.field_data[name] = read_array(node, count(node, "NumberOfTuples"));
      }
    }
  }

  VtkXml xml_;
  VtkGrid grid_;
  std::size_t pieces_ = 0;
};

/// Each piece has its own copy of the points that it shares. Makes all elements use the first copy.
inline void join_pieces(io::MeshData& data) {
  auto& mesh = data.mesh;
  std::vector<std::int32_t> order(mesh.points.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](auto a, auto b) { return mesh.points[a] < mesh.points[b]; });
  auto& first_copy = data.point_numbers;
  first_copy.resize(order.size());
  for (std::size_t i = 0; i < order.size(); ++i) {
    bool const repeats = i > 0 && mesh.points[order[i]] == mesh.points[order[i - 1]];
    first_copy[order[i]] = repeats ? first_copy[order[i - 1]] : order[i];
  }
  auto const renumber = [&](auto& elements) {
    for (auto& element : elements) {
      for (auto& v : element) v = first_copy[v];
    }
  };
  renumber(mesh.tets);
  for (auto& entry : mesh.surfaces) renumber(entry.second.triangles);
}

inline io::MeshData parse_vtu(NamedText file, std::string const& tag_array = "") {
  std::string const name = file.name;
  std::size_t pieces = 0;
  // The reader, and the file in it, are gone before the mesh is made.
  VtkGrid grid = [&] {
    VtuReader reader(std::move(file));
    pieces = reader.pieces();
    return reader.take();
  }();
  VtkMesh mesh(name, std::move(grid), tag_array);
  if (pieces > 1) {
    join_pieces(mesh.data);
    mesh.data.notes.push_back(
        text(name, ": its ", pieces, " pieces are joined where their points are equal"));
  }
  return mesh.tidied();
}

}  // namespace kordis::detail
