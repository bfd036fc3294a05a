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

/// Reads all pieces of a VTU file into one grid.
class VtuReader {
 public:
  explicit VtuReader(NamedText file) : xml_(std::move(file.name), std::move(file.content)) {
    auto const grid = xml_.root().child("UnstructuredGrid");
    if (!grid.child("Piece")) xml_.fail(xml_.root(), "holds no unstructured grid, and so no tets");
    for (auto const piece : grid.children("Piece")) {
      if (count(piece, "NumberOfCells") == 0) continue;
      if (pieces_++ == 0) {
        grid_ = read_piece(piece);
      } else {
        append(piece, read_piece(piece));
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

  VtkGrid read_piece(pugi::xml_node piece) {
    std::size_t const points = count(piece, "NumberOfPoints");
    std::size_t const elements = count(piece, "NumberOfCells");
    auto const of_elements = [&](char const* name) {
      auto const array = piece.child("Cells").find_child_by_attribute("DataArray", "Name", name);
      if (!array) xml_.fail(piece, "the cells have no array '", name, "'");
      return array;
    };
    auto const coordinates = piece.child("Points").child("DataArray");
    if (!coordinates) xml_.fail(piece, "has no points");
    VtkGrid grid;
    grid.coordinates = xml_.read<double>(coordinates, 3 * points);
    grid.types = xml_.read<std::int32_t>(of_elements("types"), elements);
    grid.ends = xml_.read<std::int64_t>(of_elements("offsets"), elements);
    if (grid.ends.front() < 0 || grid.ends.back() > 1000 * static_cast<std::int64_t>(elements) ||
        !std::is_sorted(grid.ends.begin(), grid.ends.end())) {
      xml_.fail(of_elements("offsets"), "the cells' offsets are damaged");
    }
    grid.nodes = xml_.read<std::int32_t>(of_elements("connectivity"), grid.ends.back());
    auto const points_here = static_cast<std::int32_t>(points);
    auto const stray = std::find_if(grid.nodes.begin(), grid.nodes.end(),
                                    [&](auto v) { return v < 0 || v >= points_here; });
    if (stray != grid.nodes.end()) {
      xml_.fail(of_elements("connectivity"), "a cell uses point ", *stray, ", but there are ",
                points);
    }
    grid.point_data = read_arrays(piece.child("PointData"), points, grid.skipped_arrays);
    grid.cell_data = read_arrays(piece.child("CellData"), elements, grid.skipped_arrays);
    return grid;
  }

  template <class T>
  static void extend(std::vector<T>& values, std::vector<T> const& more) {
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

inline io::MeshData parse_vtu(NamedText file) {
  std::string const name = file.name;
  std::size_t pieces = 0;
  // The reader, and the file in it, are gone before the mesh is made.
  VtkGrid grid = [&] {
    VtuReader reader(std::move(file));
    pieces = reader.pieces();
    return reader.take();
  }();
  VtkMesh mesh(name, std::move(grid));
  if (pieces > 1) {
    join_pieces(mesh.data);
    mesh.data.notes.push_back(
        text(name, ": its ", pieces, " pieces are joined where their points are equal"));
  }
  return mesh.tidied();
}

}  // namespace kordis::detail
