#pragma once

// The one reader of tables. Its rules are under "Tables" in docs/formats.md.

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kordis/core/detail/linkage.hpp"
#include "kordis/io/detail/input_file.hpp"

namespace kordis::detail {

using Fields = std::vector<std::string>;

struct TableRow {
  std::size_t line = 0;
  Fields fields;  ///< trimmed, and without empty ones at the end

  /// Empty past the end of a short row.
  std::string operator[](std::size_t column) const {
    return column < fields.size() ? fields[column] : std::string();
  }
};

/// How the reader of one kind of table knows its rows.
struct TableKind {
  /// Above 0 for a row that can be the header. The best one is, and of equals the last.
  std::function<int(Fields const&)> header_score;
  /// Only for a list, which needs no header: whether a line is an entry, and not a title. The lines
  /// of a list need not share their separator.
  std::function<bool(Fields const&)> is_entry;
  /// Without columns, a list of whole numbers is split at every kind of separator at once.
  bool has_whole_numbers = false;
};

/// A table as spreadsheets, data frames and people save it.
class TextTable {
 public:
  TextTable(NamedText const& file, TableKind const& kind);

  /// Without fields if there is none.
  TableRow const& header() const { return header_; }
  std::size_t columns() const { return header_.fields.size(); }
  /// The rows above the header, or above a list's first entry.
  std::vector<TableRow> const& titles() const { return titles_; }
  std::vector<TableRow> const& rows() const { return rows_; }

  /// Whether a column has no title, or one that data frames give to the numbers of their rows.
  bool is_index(std::size_t column) const;
  /// Whether a column's title says so, or nothing in it starts like a number.
  bool is_remarks(std::size_t column) const;

  /// Throws if `field`, which stands in this row and column, is no number or an ambiguous one.
  double number(TableRow const& row, std::size_t column, std::string_view field) const;

  /// "file:line"
  std::string place(TableRow const& row) const;
  [[noreturn]] void fail(TableRow const& row, std::string const& problem) const;

 private:
  void fit_to_header(TableRow& row, bool is_list) const;
  void survey(TableRow const& row);

  std::string file_;
  TableRow header_;
  std::vector<TableRow> titles_;
  std::vector<TableRow> rows_;
  std::vector<bool> has_digits_;
  std::vector<bool> holds_names_;
  bool has_semicolons_ = false;
  bool has_decimal_point_ = false;
  bool has_decimal_comma_ = false;
};

/// A finite number, with a decimal point or comma.
KORDIS_ONCE std::optional<double> table_number(std::string_view field);

/// Whether a digit comes before any letter, as in "-3", ".5" and "50%".
KORDIS_ONCE bool starts_like_number(std::string_view field);

/// The runs of letters in a title, in lower case: "posX (cm)" has "pos", "x" and "cm".
KORDIS_ONCE Fields title_words(std::string_view title);

/// Whether a column of this title holds the names of the rows.
KORDIS_ONCE bool is_names_title(std::string_view title);

/// Whether `word` is among `choices`, which have spaces between them.
KORDIS_ONCE bool is_one_of(std::string_view word, std::string_view choices);

}  // namespace kordis::detail

#ifndef KORDIS_COMPILED
#include "kordis/io/detail/table/table_definitions.hpp"
#endif
