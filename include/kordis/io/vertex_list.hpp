#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "kordis/io/detail/input_file.hpp"
#include "kordis/io/detail/opencarp/rows.hpp"
#include "kordis/io/detail/scanner.hpp"
#include "kordis/io/mesh_data.hpp"

namespace kordis {
namespace detail {

inline std::size_t points_in_file(io::MeshData const& data) {
  return std::max(data.point_numbers.size(), data.mesh.points.size());
}

/// From the file's numbers to those of `data`, without the points that the reader left out.
inline std::vector<std::int32_t> renumbered_points(Scanner const& in,
                                                   std::vector<std::int32_t> list,
                                                   io::MeshData const& data) {
  if (!data.point_numbers.empty()) {
    for (auto& v : list) v = data.point_numbers[v];
    list.erase(std::remove(list.begin(), list.end(), -1), list.end());
  }
  if (list.empty()) in.fail("none of the list's points is a tet's corner");
  return list;
}

/// The corners of an openCARP surface, ascending.
inline std::vector<std::int32_t> parse_surface_points(NamedText file, io::MeshData const& data) {
  auto in = scan_rows(file);
  std::vector<std::int32_t> list;
  read_carp_rows(in, "elements", [&] {
    auto const element = read_carp_element(in, points_in_file(data));
    list.insert(list.end(), element.points.begin(), element.points.begin() + element.corners);
  });
  std::sort(list.begin(), list.end());
  list.erase(std::unique(list.begin(), list.end()), list.end());
  return renumbered_points(in, std::move(list), data);
}

struct VertexListHeader {
  std::optional<std::int64_t> count;
  bool is_intra = false;
};

/// Passes openCARP's header, or the name of a spreadsheet's one column.
inline VertexListHeader read_vertex_list_header(Scanner& in) {
  auto after = in;
  char const first = lowercase(after.word("a point's number"))[0];
  if (first >= 'a' && first <= 'z' && after.at_line_end()) {
    in = after;
    return {};
  }
  bool const is_intra = after.accept("intra");
  if (!is_intra && !after.accept("extra")) return {};
  auto const count = in.number<std::int64_t>("a count");
  in = after;
  return {count, is_intra};
}

inline std::vector<std::int32_t> parse_vertex_list(NamedText file, io::MeshData const& data) {
  std::replace_if(
      file.content.begin(), file.content.end(),
      [](char c) { return c == ',' || c == ';' || c == '"'; }, ' ');
  auto in = scan_rows(file);
  if (in.at_end()) in.fail("the list has no points");
  auto const header = read_vertex_list_header(in);
  if (in.at_end()) in.fail("the list has no points");
  auto start = in;

  bool const in_tissue = header.is_intra && !data.tissue_points.empty();
  std::size_t const points = in_tissue ? data.tissue_points.size() : points_in_file(data);
  std::vector<std::int32_t> list;
  while (!in.at_end()) {
    auto const v = in.number<std::int64_t>("a point's number");
    if (v < 0 || static_cast<std::size_t>(v) >= points) {
      in.fail("there is no point ", v, in_tissue ? "; the tissue has " : "; the mesh has ", points,
              ", which count from 0");
    }
    list.push_back(in_tissue ? data.tissue_points[v] : static_cast<std::int32_t>(v));
  }
  auto const listed = static_cast<std::int64_t>(list.size());
  if (header.count && listed != *header.count) {
    in.fail("the header promises ", *header.count, " points, but there are ", listed);
  }
  if (!header.count && listed > 3 && list[0] == listed - 1 && start.words_left_in_row() == 1) {
    start.fail("this ", list[0],
               " may be a point, or the count of the rest. For a count add the line ",
               "'extra' below it; for a point add the lines '", listed, "' and 'extra' above it");
  }
  return renumbered_points(in, std::move(list), data);
}

}  // namespace detail

namespace io {

/// Reads numbers of points, which count from 0 in the order of the mesh's file, and returns their
/// numbers in `data`. openCARP's header, a count and then "intra" or "extra", is optional. A .surf
/// file gives the corners of its faces.
inline std::vector<std::int32_t> read_vertex_list(std::filesystem::path const& path,
                                                  MeshData const& data) {
  auto file = detail::read_named_text(path);
  return detail::lowercase_extension(path) == ".surf"
             ? detail::parse_surface_points(std::move(file), data)
             : detail::parse_vertex_list(std::move(file), data);
}

}  // namespace io
}  // namespace kordis
