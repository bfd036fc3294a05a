#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "kordis/io/detail/input_file.hpp"
#include "kordis/io/detail/limits.hpp"
#include "kordis/io/detail/mesh_scanning.hpp"
#include "kordis/io/detail/tidy.hpp"

namespace kordis::detail {

/// TetGen's .node, .ele and .face, in that order. Rows may have more columns than their header
/// says.
class TetgenReader {
 public:
  void read_nodes(NamedText file) {
    auto in = scan_rows(file);
    auto const [rows, fields] = read_header(in, "nodes", {3, 0, 0});
    auto const [dimension, attributes, markers] = fields;
    if (dimension < 1 || dimension > 3)
      in.fail("the nodes have ", dimension, " coordinates, and need 1 to 3");
    int const coordinates = dimension;
    std::vector<std::vector<double>> columns(attributes + (markers > 0 ? 1 : 0));
    for_each_row(in, rows, "nodes", [&] {
      nodes_.add(in.number<std::int64_t>("a node's number"));
      data_.mesh.points.push_back(read_point(in, "a coordinate", coordinates));
      for (auto& column : columns) column.push_back(in.field<double>("an attribute or marker"));
    });
    nodes_.require_distinct(in);
    if (markers > 0) {
      data_.point_data["marker"] = {1, columns.back(), all_whole(columns.back())};
      columns.pop_back();
    }
    add_attributes(data_.point_data, std::move(columns));
  }

  void read_elements(NamedText file) {
    name_ = file.name;
    auto in = scan_rows(file);
    auto const [rows, fields] = read_header(in, "elements", {4, 0, 0});
    int const nodes = fields[0];
    int const corners = nodes == 10 ? 4 : (nodes == 6 ? 3 : nodes);
    if (corners < 2 || corners > 4)
      in.fail("the elements have ", nodes, " nodes, so they are no tets, triangles or segments");
    is_second_order_ = nodes == 10;
    std::vector<std::vector<double>> columns(fields[1]);
    for_each_row(in, rows, "elements", [&] {
      in.number<std::int64_t>("an element's number");
      auto& element = data_.mesh.tets.emplace_back(read_corners<4>(in, nodes));
      std::fill(element.begin() + corners, element.end(), element[corners - 1]);
      for (auto& column : columns) column.push_back(in.field<double>("an attribute"));
    });
    // TetGen adds the region after any other attributes.
    data_.mesh.tet_tags.assign(rows, 0);
    if (!columns.empty() && all_whole(columns.back())) {
      data_.mesh.tet_tags.assign(columns.back().begin(), columns.back().end());
      columns.pop_back();
    } else if (!columns.empty()) {
      data_.notes.push_back(
          text(name_, ": the regions are not whole numbers, so they are the array 'attribute_",
               columns.size(), "' and not tags"));
    }
    add_attributes(data_.cell_data, std::move(columns));
  }

  void read_faces(NamedText file) {
    if (has_sheets(data_.mesh)) return;
    auto in = scan_rows(file);
    auto const [rows, fields] = read_header(in, "faces", {0, 0, 0});
    bool const declares_markers = fields[0] > 0;
    for_each_row(in, rows, "faces", [&] {
      in.number<std::int64_t>("a face's number");
      // The header tells neither of edge nodes nor of the two neighbours that may end a row.
      std::size_t const words = in.words_left_in_row();
      std::size_t const nodes = is_second_order_ && words >= (declares_markers ? 7 : 6) ? 6 : 3;
      auto const triangle = read_corners<3>(in, static_cast<int>(nodes));
      bool const has_marker = declares_markers || words == nodes + 1;
      add_triangle(data_.mesh, has_marker ? in.field<int>("a marker") : 0, triangle, unusable_);
    });
  }

  /// Chaste's .axi has a fiber for each tet, and its .ortho a sheet and a normal too.
  void read_directions(NamedText file, int vectors) {
    auto in = scan_rows(file);
    std::size_t const rows = read_header(in, "directions", {0, 0, 0}).first;
    if (rows != data_.mesh.tets.size())
      in.fail("there are ", rows, " rows, but ", name_, " has ", data_.mesh.tets.size(), " tets");
    constexpr char const* names[] = {"fiber", "sheet", "normal"};
    io::DataArray* arrays[3] = {};
    for (int k = 0; k < vectors; ++k) arrays[k] = &(data_.cell_data[names[k]] = {3, {}});
    for (std::size_t row = 0; row < rows; ++row) {
      in.next_row("a direction");
      for (int k = 0; k < vectors; ++k) {
        for (double const x : read_point(in, "a vector's component"))
          arrays[k]->values.push_back(x);
      }
      in.end_row();
    }
    require_no_more_rows(in, rows, "directions");
  }

  /// Nobody asked for this file, so a fault only gets a note.
  void try_directions(Path const& file, int vectors) {
    try {
      read_directions(read_named_text(file), vectors);
    } catch (InputError const& error) {
      for (char const* name : {"fiber", "sheet", "normal"}) data_.cell_data.erase(name);
      data_.notes.push_back(text(error.what(), "; the directions are left out"));
    }
  }

  io::MeshData take() {
    tidy(data_, name_, unusable_);
    return std::move(data_);
  }

 private:
  using Fields = std::array<int, 3>;

  /// The count, and what follows it on its line, or else `fields`.
  static std::pair<std::size_t, Fields> read_header(Scanner& in, char const* what, Fields fields) {
    auto const rows = in.number<std::int64_t>("a count");
    for (std::size_t k = 0; !in.at_line_end(); ++k) {
      if (in.accept("bin"))
        in.fail("Chaste's binary files are not supported; save the mesh as text");
      if (k >= fields.size()) {
        in.word("");
        continue;
      }
      fields[k] = in.number<int>("a number of the header");
      if (fields[k] < 0 || fields[k] > max_array_components) {
        in.fail("the header has ", fields[k], " where 0 to ", max_array_components, " should be");
      }
    }
    return {checked_items(in, rows, 4, what), fields};
  }

  template <class ReadRow>
  static void for_each_row(Scanner& in, std::size_t rows, char const* what,
                           ReadRow const& read_row) {
    for (std::size_t row = 0; row < rows; ++row) {
      read_row();
      while (!in.at_line_end()) in.number<double>("a number");
    }
    require_no_more_rows(in, rows, what);
  }

  /// The corners come before any edge nodes.
  template <int Corners>
  std::array<std::int32_t, Corners> read_corners(Scanner& in, int nodes) {
    std::array<std::int32_t, Corners> corners{};
    for (int k = 0; k < nodes; ++k) {
      auto const v = nodes_.point_named(in, in.field<std::int64_t>("a node's number"));
      if (k < Corners) corners[k] = v;
    }
    return corners;
  }

  static void add_attributes(NamedArrays& arrays, std::vector<std::vector<double>> columns) {
    for (std::size_t k = 0; k < columns.size(); ++k) {
      arrays[text("attribute_", k + 1)] = {1, std::move(columns[k])};
    }
  }

  std::string name_;
  ItemNames nodes_;
  bool is_second_order_ = false;
  SkippedElements unusable_;
  io::MeshData data_;
};

/// The corners of the triangles in Chaste's .tri file, which counts from 1.
inline std::vector<std::int32_t> parse_triangle_corners(NamedText file, std::size_t points) {
  auto in = scan_rows(file);
  std::vector<std::int32_t> corners;
  for (in.next_row("a triangle"); !in.at_end(); in.end_row()) {
    for (int k = 0; k < 3; ++k) {
      auto const v = in.field<std::int32_t>("a point's number");
      if (v < 1 || static_cast<std::size_t>(v) > points)
        in.fail("there is no point ", v, "; the mesh has ", points, ", which count from 1 here");
      corners.push_back(v - 1);
    }
  }
  return corners;
}

inline io::MeshData read_tetgen(Path const& path) {
  TetgenReader reader;
  reader.read_nodes(read_named_text(companion_file(path, ".node")));
  reader.read_elements(read_named_text(companion_file(path, ".ele")));
  if (Path const faces = companion_file(path, ".face"); faces == path || file_exists(faces)) {
    reader.read_faces(read_named_text(faces));
  }
  if (Path const frames = companion_file(path, ".ortho"); file_exists(frames)) {
    reader.try_directions(frames, 3);
  } else if (Path const fibers = companion_file(path, ".axi"); file_exists(fibers)) {
    reader.try_directions(fibers, 1);
  }
  return reader.take();
}

}  // namespace kordis::detail
