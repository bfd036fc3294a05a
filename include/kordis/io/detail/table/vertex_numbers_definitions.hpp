#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "kordis/io/detail/scanner.hpp"
#include "kordis/io/detail/table/table.hpp"
#include "kordis/io/detail/table/vertex_numbers.hpp"

namespace kordis::detail {

/// ParaView's "Points:0" is a coordinate.
inline bool names_vertices(std::string const& title) {
  auto const words = title_words(title);
  return title.find(':') == std::string::npos &&
         std::any_of(words.begin(), words.end(), [](auto const& word) {
           return is_one_of(word, "id ids point points vertex vertices vtx node nodes");
         });
}

inline TableKind vertex_list_kind() {
  TableKind kind;
  // Of lines that score alike the last is the header, which must not be a first row that is
  // damaged.
  kind.header_score = [](Fields const& fields) {
    return std::any_of(fields.begin(), fields.end(), names_vertices) ? 2 : 1;
  };
  kind.is_entry = [](Fields const& fields) {
    return starts_like_number(fields[0]) ||
           is_one_of(lowercase(fields[0]), "nan na n/a #n/a null inf");
  };
  kind.has_whole_numbers = true;
  return kind;
}

/// Whether a column counts the rows from `first_row` on, from 0 or from 1.
inline bool counts_rows(TextTable const& table, std::size_t column, std::size_t first_row = 0) {
  auto const& rows = table.rows();
  if (rows.size() < first_row + 2) return false;
  double const start = table_number(rows[first_row][column]).value_or(-1);
  for (std::size_t row = first_row; row < rows.size(); ++row) {
    if (table_number(rows[row][column]) != start + static_cast<double>(row - first_row))
      return false;
  }
  return start == 0 || start == 1;
}

/// Among several columns, the one with the points.
inline std::size_t vertex_column(TextTable const& table) {
  std::vector<std::size_t> columns;
  for (std::size_t column = 0; column < table.columns(); ++column) {
    bool const is_row_number = table.is_index(column) && counts_rows(table, column);
    if (!table.is_remarks(column) && !is_row_number) columns.push_back(column);
  }
  auto const prefer = [&](auto const& holds) {
    auto const others = std::stable_partition(columns.begin(), columns.end(), holds);
    if (others != columns.begin()) columns.erase(others, columns.end());
  };
  prefer([&](std::size_t column) {
    auto const title = table.header()[column];
    return !title.empty() && title.rfind("Unnamed", 0) != 0;  // as pandas calls an old index
  });
  // An "id" that counts the rows may be an index, so its title settles nothing.
  prefer([&](std::size_t column) {
    auto const title = table.header()[column];
    return names_vertices(title) && !(lowercase(title) == "id" && counts_rows(table, column));
  });
  if (columns.size() != 1) {
    table.fail(table.header(),
               "it is not clear which column has the points' numbers; name that one 'vertex', and "
               "no other 'id', 'node' or 'point'");
  }
  return columns[0];
}

struct ListedVertex {
  TableRow const* row;
  std::string_view field;
};

inline std::vector<ListedVertex> listed_vertices(TextTable const& table) {
  auto const& rows = table.rows();
  std::vector<ListedVertex> listed;
  auto const take_column = [&](std::size_t column, std::size_t first_row) {
    for (auto row = rows.begin() + first_row; row != rows.end(); ++row) {
      if (!(*row)[column].empty()) listed.push_back({&*row, row->fields[column]});
    }
    return listed;
  };
  if (rows.empty()) return listed;
  if (table.columns() > 1) return take_column(vertex_column(table), 0);

  // pandas writes the header ",0" above a column without a name.
  std::size_t const first =
      rows[0].fields == Fields{"0"} && rows.size() > 2 && rows[1][0] == "0" ? 1 : 0;
  bool const has_pairs = std::all_of(rows.begin() + first, rows.end(),
                                     [](auto const& row) { return row.fields.size() == 2; });
  for (std::size_t index = 0; has_pairs && index < 2; ++index) {
    if (!counts_rows(table, index, first)) continue;
    // One title above two columns leaves the index without a name.
    if (first + table.columns() > 0) return take_column(1 - index, first);
    table.fail(
        rows[0],
        text("column ", index + 1,
             " may be points, or count the rows. For an index start the list with the line '",
             index == 0 ? "index,vertex" : "vertex,index", "'; for points put one on each line"));
  }
  bool const is_one_word = table.header()[0].find(' ') == std::string::npos;
  for (auto const& row : rows) {
    if (!is_one_word && row.fields.size() > 1) {
      table.fail(row, "under " + excerpt(table.header()[0]) +
                          " put one point on each line, or separate the columns with commas");
    }
    for (auto const& field : row.fields) listed.push_back({&row, field});
  }
  return listed;
}

inline double whole_number(TextTable const& table, ListedVertex const& listed, char const* what) {
  auto const value = table_number(listed.field);
  if (!value || !is_whole<std::int64_t>(*value) ||
      listed.field.find(',') != std::string_view::npos) {
    table.fail(*listed.row, text("expected ", what, ", but found ", excerpt(listed.field)));
  }
  return *value;
}

KORDIS_ONCE std::vector<std::int32_t> parse_vertex_numbers(
    NamedText const& file, std::size_t points, std::vector<std::int32_t> const& tissue_points) {
  TextTable const table(file, vertex_list_kind());
  auto const listed = listed_vertices(table);
  // openCARP's header is a count, and then this word.
  std::string const domain = listed.size() > 1 ? lowercase(listed[1].field) : "";
  bool const has_count = is_one_of(domain, "intra extra");
  std::size_t const first = has_count ? 2 : 0;
  if (listed.size() == first) throw InputError(file.name + ": the list has no points");
  if (is_one_of(lowercase(table.header()[0]), "intra extra"))
    table.fail(table.header(), "the count of the points must stand above this line");

  bool const in_tissue = domain == "intra" && !tissue_points.empty();
  if (in_tissue) points = tissue_points.size();
  std::vector<std::int32_t> list;
  for (std::size_t k = first; k < listed.size(); ++k) {
    auto const v = static_cast<std::int64_t>(whole_number(table, listed[k], "a point's number"));
    if (v < 0 || static_cast<std::size_t>(v) >= points) {
      table.fail(*listed[k].row,
                 text("there is no point ", v, in_tissue ? "; the tissue has " : "; the mesh has ",
                      points, ", which count from 0"));
    }
    list.push_back(in_tissue ? tissue_points[v] : static_cast<std::int32_t>(v));
  }
  if (has_count && whole_number(table, listed[0], "a count") != static_cast<double>(list.size())) {
    table.fail(*listed[0].row, text("the header promises ", listed[0].field,
                                    " points, but there are ", list.size()));
  }
  if (!has_count && list.size() > 3 && list[0] + std::size_t{1} == list.size() &&
      listed[0].row->fields.size() == 1) {
    table.fail(*listed[0].row, text("this ", list[0],
                                    " may be a point, or the count of the rest. For a count add "
                                    "the line 'extra' below it; for a point add the lines '",
                                    list.size(), "' and 'extra' above it"));
  }
  return list;
}

}  // namespace kordis::detail
