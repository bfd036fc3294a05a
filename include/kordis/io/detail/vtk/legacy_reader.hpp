#pragma once

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "kordis/io/detail/input_file.hpp"
#include "kordis/io/detail/limits.hpp"
#include "kordis/io/detail/mesh_scanning.hpp"
#include "kordis/io/detail/vtk/grid.hpp"
#include "kordis/io/detail/vtk/values.hpp"

namespace kordis::detail {

/// The XML format's name for a legacy type in lower case, or an empty one.
inline std::string_view xml_type_of_legacy(std::string const& type) {
  // VTK writes a vtkIdType with 32 bits, and a long as Linux and macOS have it.
  static std::map<std::string, std::string_view> const types{
      {"double", "Float64"},     {"float", "Float32"},
      {"vtkidtype", "Int32"},    {"char", "Int8"},
      {"signed_char", "Int8"},   {"unsigned_char", "UInt8"},
      {"short", "Int16"},        {"unsigned_short", "UInt16"},
      {"int", "Int32"},          {"unsigned_int", "UInt32"},
      {"long", "Int64"},         {"unsigned_long", "UInt64"},
      {"vtktypeint8", "Int8"},   {"vtktypeuint8", "UInt8"},
      {"vtktypeint16", "Int16"}, {"vtktypeuint16", "UInt16"},
      {"vtktypeint32", "Int32"}, {"vtktypeuint32", "UInt32"},
      {"vtktypeint64", "Int64"}, {"vtktypeuint64", "UInt64"}};
  auto const found = types.find(type);
  return found == types.end() ? "" : found->second;
}

/// Names have %20 for a space, and so on.
inline std::string percent_decoded(std::string_view name) {
  std::string out;
  while (!name.empty()) {
    unsigned char code = 0;
    bool const is_escape =
        name.size() >= 3 && name[0] == '%' &&
        std::from_chars(&name[1], name.data() + 3, code, 16).ptr == name.data() + 3;
    out += is_escape ? static_cast<char>(code) : name[0];
    name.remove_prefix(is_escape ? 3 : 1);
  }
  return out;
}

/// Versions up to 5.1, ASCII and binary.
class LegacyVtkReader {
 public:
  LegacyVtkReader(std::string const& file, std::string_view content) : in_(file, content) {
    read_header();
    while (!in_.at_end()) {
      auto const word = in_.word("a keyword");
      auto const keyword = lowercase(word);
      if (keyword[0] == '#') {
        in_.rest_of_line();
      } else if (!(arrays_ == &grid_.field_data && read_geometry(keyword)) &&
                 !read_attribute(keyword)) {
        in_.fail("expected a keyword such as POINTS or CELL_DATA, but found ", excerpt(word));
      }
    }
    require_types();
  }
  LegacyVtkReader(LegacyVtkReader const&) = delete;
  LegacyVtkReader& operator=(LegacyVtkReader const&) = delete;

  VtkGrid take() { return std::move(grid_); }

 private:
  void read_header() {
    in_.next_row("the header");
    Scanner const start = in_;
    auto const first = in_.rest_of_line();
    if (lowercase(first).find("vtk datafile") == std::string::npos) {
      start.fail("not a legacy VTK file: it starts with ", excerpt(first));
    }
    // The title may be empty, missing, or say anything.
    std::string encoding;
    for (int lines = 0; !((encoding == "ascii" || encoding == "binary") && in_.accept("dataset"));
         ++lines) {
      in_.next_row("DATASET");
      if (lines == 4) in_.fail("expected ASCII or BINARY on a line, and then DATASET");
      encoding = lowercase(in_.rest_of_line());
    }
    if (encoding == "binary") in_.use_binary(!host_is_big_endian());
    if (!in_.accept("unstructured_grid") && !in_.accept("polydata")) {
      in_.fail("the data set is ", excerpt(in_.word("the kind of data set")),
               ", so it has no tets");
    }
  }

  std::size_t count(char const* what) {
    return checked_items(in_, in_.number<std::int64_t>("a count"), 1, what);
  }

  int components() {
    auto const number = in_.number<int>("the number of components");
    if (number < 1 || number > max_array_components) {
      in_.fail("an array has ", number, " components; it must be 1 to ", max_array_components);
    }
    return number;
  }

  std::string type() { return lowercase(in_.word("a type")); }

  template <class T>
  std::vector<T> values(std::string const& type, std::size_t size) {
    std::vector<T> result;
    bool const is_known = visit_vtk_type(xml_type_of_legacy(type), [&](auto stored) {
      using OnDisk = decltype(stored);
      if (!in_.is_binary()) return;
      in_.rest_of_line();
      auto const bytes =
          in_.bytes(in_.checked_count(size, sizeof(OnDisk), "values") * sizeof(OnDisk), "values");
      result = values_from_bytes<T, OnDisk>(bytes, !host_is_big_endian(), [&](double value) {
        in_.fail("the array that ends here holds ", value, ", which is out of range");
      });
    });
    if (!is_known) in_.fail("the type ", excerpt(type), " is not supported");
    return in_.is_binary() ? std::move(result) : values_from_text<T>(in_, size);
  }

  void skip_metadata(int width) {
    if (!in_.accept("metadata")) return;
    if (in_.accept("component_names")) {
      for (int line = 0; line <= width; ++line) in_.rest_of_line();
    }
    if (!in_.accept("information")) return;
    for (std::size_t left = count("keys"); left > 0; --left) {
      in_.skip_past("LOCATION");
      in_.skip_past("DATA");
    }
    in_.rest_of_line();
    while (!in_.at_line_end()) in_.rest_of_line();
  }

  bool read_geometry(std::string const& keyword) {
    static std::map<std::string, int> const polygonal{
        {"vertices", 1}, {"lines", 3}, {"triangle_strips", 6}, {"polygons", 7}};
    if (keyword == "points") {
      std::size_t const points = count("points");
      grid_.coordinates = values<double>(type(), 3 * points);
      skip_metadata(3);
    } else if (keyword == "cells") {
      read_elements();
    } else if (keyword == "cell_types") {
      grid_.types = values<std::int32_t>("int", count("cell types"));
    } else if (auto const kind = polygonal.find(keyword); kind != polygonal.end()) {
      read_elements();
      grid_.types.resize(grid_.ends.size(), kind->second);
    } else {
      return false;
    }
    return true;
  }

  void read_elements() {
    std::size_t const elements = count("cells");
    std::size_t const size = in_.checked_count(in_.number<std::int64_t>("a count"), 1, "values");
    auto& nodes = grid_.nodes;
    if (in_.accept("offsets")) return read_offsets_and_nodes(elements, size);
    // Before version 5 each element is its number of points, and then those.
    auto const list = values<std::int32_t>("int", size);
    auto at = list.begin();
    for (std::size_t c = 0; c < elements; ++c) {
      if (at == list.end() || *at < 0 || *at >= list.end() - at) {
        in_.fail("the list of cells that ends here is too short for cell ", c);
      }
      nodes.insert(nodes.end(), at + 1, at + 1 + *at);
      grid_.ends.push_back(static_cast<std::int64_t>(nodes.size()));
      at += 1 + *at;
    }
    if (at != list.end())
      in_.fail("the list of cells that ends here has more than ", elements, " cells");
  }

  void read_offsets_and_nodes(std::size_t offset_count, std::size_t size) {
    auto const offsets = values<std::int64_t>(type(), offset_count);
    if (!offsets.empty() &&
        (offsets.front() != 0 || offsets.back() != static_cast<std::int64_t>(size) ||
         !std::is_sorted(offsets.begin(), offsets.end()))) {
      in_.fail("the offsets that end here do not rise from 0 to ", size);
    }
    skip_metadata(1);
    if (!in_.accept("connectivity"))
      in_.fail("expected CONNECTIVITY, but found ", excerpt(in_.word("CONNECTIVITY")));
    auto const nodes = values<std::int32_t>(type(), size);
    skip_metadata(1);
    for (std::size_t c = 1; c < offsets.size(); ++c) {
      grid_.ends.push_back(static_cast<std::int64_t>(grid_.nodes.size()) + offsets[c]);
    }
    grid_.nodes.insert(grid_.nodes.end(), nodes.begin(), nodes.end());
  }

  void require_types() const {
    if (grid_.types.size() == grid_.ends.size()) return;
    in_.fail("there are ", grid_.ends.size(), " cells but ", grid_.types.size(),
             " cell types; the file is truncated or damaged");
  }

  void start_arrays(NamedArrays& arrays, std::size_t rows, char const* what) {
    require_types();
    auto const stated = in_.number<std::int64_t>("a count");
    if (stated != static_cast<std::int64_t>(rows))
      in_.fail("the data is for ", stated, " ", what, ", but there are ", rows);
    arrays_ = &arrays;
    rows_ = rows;
  }

  bool read_attribute(std::string const& keyword) {
    static std::map<std::string, int> const widths{
        {"vectors", 3},    {"normals", 3},      {"tensors", 9},   {"tensors6", 6},
        {"global_ids", 1}, {"pedigree_ids", 1}, {"edge_flags", 1}};
    auto const name = [&] { return percent_decoded(in_.word("an array's name")); };
    char const* const colour = in_.is_binary() ? "unsigned_char" : "float";
    if (keyword == "point_data") {
      start_arrays(grid_.point_data, grid_.points(), "points");
    } else if (keyword == "cell_data") {
      start_arrays(grid_.cell_data, grid_.ends.size(), "cells");
    } else if (keyword == "field") {
      read_field();
    } else if (keyword == "lookup_table") {
      name();
      values<double>(colour, 4 * count("colours"));
    } else if (keyword == "scalars") {
      read_scalars(name());
    } else if (keyword == "color_scalars" || keyword == "texture_coordinates") {
      auto const array = name();
      int const width = components();
      read_array(array, keyword == "color_scalars" ? colour : type(), width, rows_);
    } else if (auto const width = widths.find(keyword); width != widths.end()) {
      auto const array = name();
      read_array(array, type(), width->second, rows_);
    } else {
      return false;
    }
    return true;
  }

  void read_scalars(std::string const& name) {
    auto const stored = type();
    int const width = in_.at_line_end() ? 1 : components();
    if (in_.accept("lookup_table")) in_.word("a table's name");
    read_array(name, stored, width, rows_);
  }

  void read_field() {
    in_.word("a field's name");
    for (std::size_t left = count("arrays"); left > 0; --left) {
      auto const name = percent_decoded(in_.word("an array's name"));
      if (name == "NULL_ARRAY") continue;
      int const width = components();
      std::size_t const rows = limited_items(in_, in_.number<std::int64_t>("a count"), "rows");
      read_array(name, type(), width, rows);
    }
  }

  void read_array(std::string const& name, std::string const& stored, int width, std::size_t rows) {
    bool const is_numbers = stored != "bit" && stored != "string" && stored != "utf8_string";
    bool const is_field = arrays_ == &grid_.field_data;
    io::DataArray array{width, {}};
    if (is_numbers) {
      array.values = values<double>(stored, rows * width);
      array.is_integer = stored != "float" && stored != "double" && all_whole(array.values);
    } else {
      stored == "bit" ? skip_bits(rows * width) : skip_strings(rows * width);
    }
    skip_metadata(width);
    if (is_numbers && (is_field || rows == rows_)) {
      (*arrays_)[name] = std::move(array);
    } else if (!is_field) {
      grid_.skipped_arrays.push_back(name);
    }
  }

  void skip_bits(std::size_t bits) {
    values<double>("unsigned_char", in_.is_binary() ? (bits + 7) / 8 : bits);
  }

  void skip_strings(std::size_t strings) {
    in_.rest_of_line();
    for (strings = in_.checked_count(strings, 1, "strings"); strings > 0; --strings) {
      if (!in_.is_binary()) {
        in_.rest_of_line();
        continue;
      }
      // The two highest bits say whether the length has 8, 4, 2 or 1 bytes.
      unsigned const first = in_.raw<std::uint8_t>("a string");
      std::uint64_t length = first & 63U;
      for (unsigned more = (8U >> (first >> 6U)) - 1; more > 0; --more) {
        length = length << 8U | in_.raw<std::uint8_t>("a string");
      }
      in_.bytes(length, "a string");
    }
  }

  Scanner in_;
  VtkGrid grid_;
  NamedArrays* arrays_ = &grid_.field_data;  ///< where the next array belongs
  std::size_t rows_ = 0;
};

inline io::MeshData parse_legacy_vtk(NamedText file, std::string const& tag_array = "") {
  VtkGrid grid = LegacyVtkReader(file.name, file.content).take();
  std::string().swap(file.content);
  return VtkMesh(file.name, std::move(grid), tag_array).tidied();
}

}  // namespace kordis::detail
