#pragma once

// The rows of openCARP's .pts, .elem and .surf files.

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "kordis/io/detail/mesh_scanning.hpp"

namespace kordis::detail {

/// Calls `read_row` at the start of each row. The count above them is optional, as other programs
/// leave it out.
template <class ReadRow>
void read_carp_rows(Scanner& in, char const* what, ReadRow const& read_row) {
  in.next_row(what);
  if (in.words_left_in_row() > 1) {
    for (std::int64_t rows = 1; !in.at_end(); ++rows) {
      if (static_cast<double>(rows) > max_mesh_items)
        in.fail("there are more ", what, " than the limit of ", max_mesh_items);
      read_row();
      in.end_row();
    }
    return;
  }
  std::size_t const rows = checked_items(in, in.number<std::int64_t>("a count"), 6, what);
  for (std::size_t row = 0; row < rows; ++row) {
    if (in.at_end()) {
      in.fail("the header promises ", rows, " ", what, ", but there are ", row,
              "; the file is truncated");
    }
    read_row();
    in.end_row();
  }
  require_no_more_rows(in, rows, what);
}

struct CarpElement {
  enum Kind { tet, triangle, other };
  Kind kind;
  char const* plural;
  int corners;
  std::array<std::int32_t, 8> points = {};
  int tag = 0;
};

struct CarpType {
  std::string_view code;
  CarpElement element;
};

/// Binary files know the first eight by their places here.
inline constexpr CarpType carp_types[] = {
    {"tt", {CarpElement::tet, "tets", 4}},           {"hx", {CarpElement::other, "hexahedra", 8}},
    {"oc", {CarpElement::other, "octahedra", 6}},    {"py", {CarpElement::other, "pyramids", 5}},
    {"pr", {CarpElement::other, "prisms", 6}},       {"qd", {CarpElement::other, "quadrangles", 4}},
    {"tr", {CarpElement::triangle, "triangles", 3}}, {"ln", {CarpElement::other, "lines", 2}},
    {"cx", {CarpElement::other, "connections", 2}}};
inline constexpr int carp_types_with_numbers = 8;

inline std::int32_t checked_carp_point(Scanner const& in, std::int32_t v, std::size_t points) {
  if (v < 0 || static_cast<std::size_t>(v) >= points)
    in.fail("there is no point ", v, "; the mesh has ", points, ", which count from 0");
  return v;
}

inline CarpElement carp_element_type(Scanner& in) {
  auto const word = in.word("an element's type");
  if (word == "Tt") return carp_types[0].element;
  auto const code = lowercase(word);
  for (auto const& type : carp_types) {
    if (code == type.code) return type.element;
  }
  in.fail("expected an element's type, such as Tt, but found ", excerpt(word));
}

inline CarpElement read_carp_element(Scanner& in, std::size_t points) {
  CarpElement element = carp_element_type(in);
  for (int k = 0; k < element.corners; ++k)
    element.points[k] = checked_carp_point(in, in.field<std::int32_t>("a point's number"), points);
  if (!in.at_line_end()) element.tag = in.number<int>("a tag");
  return element;
}

}  // namespace kordis::detail
