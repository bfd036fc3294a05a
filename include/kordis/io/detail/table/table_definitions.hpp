#pragma once

#include <algorithm>
#include <charconv>
#include <cmath>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>

#include "kordis/io/detail/scanner.hpp"
#include "kordis/io/detail/table/table.hpp"

namespace kordis::detail {

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
inline bool is_lower(char c) { return c >= 'a' && c <= 'z'; }
inline bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }

KORDIS_ONCE bool is_one_of(std::string_view word, std::string_view choices) {
  for (std::size_t at = 0; at < choices.size();) {
    std::size_t const end = std::min(choices.find(' ', at), choices.size());
    if (choices.substr(at, end - at) == word) return true;
    at = end + 1;
  }
  return false;
}

KORDIS_ONCE std::optional<double> table_number(std::string_view field) {
  constexpr std::size_t longest = 1000;
  if (field.size() > longest) return std::nullopt;
  constexpr std::string_view typeset_minus = "\xE2\x88\x92";
  std::string plain = lowercase(field);
  if (plain.rfind(typeset_minus, 0) == 0) plain.replace(0, typeset_minus.size(), "-");
  std::replace(plain.begin(), plain.end(), ',', '.');
  std::replace(plain.begin(), plain.end(), 'd', 'e');  // Fortran's exponent
  double value = 0;
  char const* const last = plain.data() + plain.size();
  auto const [end, error] = std::from_chars(plain.data() + (plain[0] == '+' ? 1 : 0), last, value);
  if (error != std::errc() || end != last || !std::isfinite(value)) return std::nullopt;
  return value;
}

KORDIS_ONCE bool starts_like_number(std::string_view field) {
  for (char const c : field) {
    if (is_digit(c) || is_lower(c) || is_upper(c)) return is_digit(c);
  }
  return false;
}

KORDIS_ONCE Fields title_words(std::string_view title) {
  Fields words;
  // Bytes past ASCII count as small letters, for the sake of the micro sign.
  auto const is_small = [](char c) { return is_lower(c) || static_cast<unsigned char>(c) > 127; };
  char before = ' ';
  for (char const c : title) {
    if (is_small(c) || is_upper(c)) {
      if (!is_upper(before) && !(is_small(before) && is_small(c))) words.emplace_back();
      words.back() += lowercase({&c, 1});
    }
    before = c;
  }
  return words;
}

KORDIS_ONCE bool is_names_title(std::string_view title) {
  return is_one_of(lowercase(title), "name id cell label electrode lead");
}

/// Whether a number's mark could group thousands, as in 1,200 and unlike in 0,200 or 1,25.
inline bool may_group_thousands(std::string_view number) {
  std::size_t const mark = number.find_first_of(".,");
  std::size_t const first = number.find_first_of("0123456789");
  return mark != std::string_view::npos && first < mark && mark - first <= 3 &&
         number[first] != '0' && number.size() - mark == 4 &&
         std::all_of(number.begin() + mark + 1, number.end(), is_digit);
}

/// A place in a table's text, from which rows are split off.
class TableCursor {
 public:
  static constexpr char any_separator = '\0';

  explicit TableCursor(std::string_view content) : content_(content) {}

  bool at_end() const { return at_ >= content_.size(); }
  bool has_open_quote() const { return quoted_; }

  /// The rest of this line.
  std::string_view line() const {
    std::size_t end = at_;
    while (!ends_line(end)) ++end;
    return content_.substr(at_, end - at_);
  }

  void skip_line() {
    at_ += line().size();
    at_ += content_.compare(at_, 2, "\r\n") == 0 ? 2 : 1;
    ++line_;
  }

  /// The first of `candidates` that this line has outside quotes and comments, or else a space.
  char first_separator(std::string_view candidates = ";\t,") const {
    std::string bare;
    bool quoted = false;
    for (char const c : line()) {
      if (c == '#' && !quoted && !bare.empty()) break;
      quoted = quoted != (c == '"');
      if (!quoted) bare += c;
    }
    for (char const candidate : candidates) {
      if (trimmed(bare).find(candidate) != std::string_view::npos) return candidate;
    }
    return ' ';
  }

  /// Passes a row. Under a `header`, a '#' can be part of a field.
  TableRow split(char separator, Fields const& header = {}) {
    TableRow row{line_, {""}};
    bool const keeps_empty = separator != ' ' && separator != any_separator;
    bool was_quoted = false;
    for (quoted_ = false; quoted_ ? !at_end() : !ends_line(at_); ++at_) {
      char const c = content_[at_];
      std::string& field = row.fields.back();
      if (quoted_) {
        if (c == '\n') ++line_;
        if (c == '"' && next() != '"') {
          quoted_ = false;
        } else {
          field += c;
          at_ += c == '"' ? 1 : 0;
        }
      } else if (separates(c, separator)) {
        // The unit in "x (cm)" belongs to the title before it.
        if (separator == ' ' && (next() == '(' || next() == '[') && !table_number(field)) continue;
        if (keeps_empty || !field.empty()) row.fields.emplace_back();
        was_quoted = false;
      } else if (c == '"' && field.empty()) {
        quoted_ = was_quoted = true;
      } else if (c == '#' && !at_spreadsheet_error() &&
                 (!keeps_empty || was_quoted || starts_comment(row.fields, header))) {
        break;
      } else if (!field.empty() || !is_space(c)) {
        field += c;
      }
    }
    skip_line();
    for (auto& field : row.fields) field = std::string(trimmed(field));
    while (!row.fields.empty() && row.fields.back().empty()) row.fields.pop_back();
    return row;
  }

 private:
  static bool separates(char c, char separator) {
    if (separator == any_separator) return c == ',' || c == ';' || is_space(c);
    return separator == ' ' ? is_space(c) : c == separator;
  }

  bool ends_line(std::size_t at) const {
    return at >= content_.size() || content_[at] == '\n' || content_[at] == '\r';
  }
  char next() const { return ends_line(at_ + 1) ? ' ' : content_[at_ + 1]; }

  /// As a comment it would hide its row, or leave a field empty.
  bool at_spreadsheet_error() const {
    auto const word = content_.substr(at_, 8);
    return is_one_of(word.substr(0, word.find_first_of(",;\t \r\n")),
                     "#N/A #DIV/0! #VALUE! #REF! #NAME? #NUM! #NULL!");
  }

  /// Names such as "#1" and "cell #1" are common.
  bool starts_comment(Fields const& fields, Fields const& header) const {
    if (fields.size() > header.size()) return true;
    std::string const& field = fields.back();
    bool const is_last = fields.size() == header.size();
    if (fields.size() == 1 && field.empty())
      return is_last || !is_digit(next()) || !is_names_title(header[0]);
    if (is_last && is_space(next())) return true;
    return !field.empty() && (is_last || is_space(field.back())) && table_number(trimmed(field));
  }

  std::string_view content_;
  std::size_t at_ = 0;
  std::size_t line_ = 1;
  bool quoted_ = false;
};

/// Passes a line of a list, which has its own separator and no empty fields.
inline TableRow split_entry(TableCursor& cursor, TableKind const& kind) {
  TableRow row =
      cursor.split(kind.has_whole_numbers ? TableCursor::any_separator : cursor.first_separator());
  row.fields.erase(std::remove(row.fields.begin(), row.fields.end(), ""), row.fields.end());
  return row;
}

struct HeaderSplit {
  char separator = ' ';
  int score = 0;
  bool is_delimited = false;  ///< into several fields, and not by spaces
};

/// The separator under which a line reads best as a header.
inline HeaderSplit best_header(TableCursor const& line, TableKind const& kind) {
  HeaderSplit best;
  for (char const separator : {';', '\t', ',', ' '}) {
    TableCursor cursor = line;
    Fields const fields = cursor.split(separator).fields;
    if (cursor.has_open_quote() || fields.empty()) continue;
    HeaderSplit const split{separator, kind.header_score(fields),
                            separator != ' ' && fields.size() > 1};
    if (std::tie(split.score, split.is_delimited) > std::tie(best.score, best.is_delimited))
      best = split;
  }
  return best;
}

/// What stands above a table's rows.
struct TableTop {
  std::vector<TableRow> titles;
  TableRow header;
  char separator = ' ';
  TableCursor rest;

  TableTop(std::string_view content, TableKind const& kind) : rest(content) {
    constexpr std::size_t most_titles = 100;
    std::pair<bool, int> best{false, 0};
    TableCursor cursor = rest;
    while (!cursor.at_end() && titles.size() < most_titles) {
      TableCursor entry = cursor;
      TableRow title = split_entry(entry, kind);
      if (title.fields.empty() || lowercase(title[0]).rfind("sep=", 0) == 0) {
        cursor.skip_line();
        continue;
      }
      if (kind.is_entry && kind.is_entry(title.fields)) break;
      auto const split = best_header(cursor, kind);
      // The words of a title may name more columns than a header that is not a list's.
      std::pair const rank{!kind.is_entry && split.is_delimited, split.score};
      if (split.score > 0 && rank >= best) {
        best = rank;
        separator = split.separator;
        rest = cursor;
        header = rest.split(separator);
      }
      titles.push_back(std::move(title));
      cursor.skip_line();
    }
    if (header.fields.empty()) rest = cursor;
    while (!header.fields.empty() && !titles.empty() && titles.back().line >= header.line)
      titles.pop_back();
    // One column has no separator, and its names may have spaces.
    if (header.fields.size() == 1) separator = ';';
  }
};

KORDIS_ONCE TextTable::TextTable(NamedText const& file, TableKind const& kind) : file_(file.name) {
  TableTop top(file.content, kind);
  header_ = std::move(top.header);
  titles_ = std::move(top.titles);
  has_digits_.resize(columns());
  for (auto const& title : header_.fields) holds_names_.push_back(is_names_title(title));
  has_semicolons_ = top.separator == ';' && columns() > 1;
  bool const is_list = static_cast<bool>(kind.is_entry);
  // With no header there are no rows, and the caller says which columns it missed.
  if (!is_list && columns() == 0) return;
  for (TableCursor cursor = top.rest; !cursor.at_end();) {
    auto const line = cursor.line();
    bool const goes_on = std::count(line.begin(), line.end(), '"') % 2 == 1;
    bool const is_alone =
        is_list && (columns() < 2 || top.separator == ' ' ||
                    (line.find(top.separator) == std::string_view::npos && !goes_on));
    if (is_alone && cursor.first_separator(";") == ';') has_semicolons_ = true;
    TableRow row =
        is_alone ? split_entry(cursor, kind) : cursor.split(top.separator, header_.fields);
    if (cursor.has_open_quote()) fail(row, "a quotation mark is never closed");
    if (row.fields.empty()) continue;
    if (!is_list || columns() > 1) fit_to_header(row, is_list);
    survey(row);
    rows_.push_back(std::move(row));
  }
}

KORDIS_ONCE void TextTable::fit_to_header(TableRow& row, bool is_list) const {
  auto& fields = row.fields;
  auto const filled = [](Fields const& all) {
    return all.size() - std::count(all.begin(), all.end(), "");
  };
  constexpr std::size_t most_typed_columns = 100;
  if (is_list && columns() <= most_typed_columns && !header_.fields[0].empty() &&
      filled(fields) == filled(header_.fields)) {
    // People line columns up with as many tabs as it takes.
    Fields lined_up(columns());
    auto field = fields.begin();
    for (std::size_t column = 0; column < columns(); ++column) {
      if (header_.fields[column].empty()) continue;
      while (field->empty()) ++field;
      lined_up[column] = *field++;
    }
    fields = std::move(lined_up);
  }
  if (fields.size() <= columns()) return;
  // A list's line may end in a remark, unless it looks as if a decimal comma has split a number.
  std::size_t const last = columns() - 1;
  if (!is_list ||
      (table_number(fields[last]) && (table_number(fields[last + 1]) || holds_names_[last]))) {
    fail(row, text("the row has ", fields.size(), " fields, and the header ", columns()));
  }
  fields.resize(columns());
}

KORDIS_ONCE void TextTable::survey(TableRow const& row) {
  for (std::size_t column = 0; column < row.fields.size(); ++column) {
    std::string const& field = row.fields[column];
    if (!starts_like_number(field)) continue;
    if (column < columns()) has_digits_[column] = true;
    std::size_t const mark = field.find_first_of(".,");
    if (mark == std::string::npos || (column < columns() && holds_names_[column]) ||
        may_group_thousands(field) || !table_number(field))
      continue;
    (field[mark] == ',' ? has_decimal_comma_ : has_decimal_point_) = true;
  }
}

KORDIS_ONCE bool TextTable::is_index(std::size_t column) const {
  auto const words = title_words(header_[column]);
  return header_[column].empty() ||
         (words.size() == 1 && is_one_of(words[0], "index idx no nr row unnamed"));
}

KORDIS_ONCE bool TextTable::is_remarks(std::size_t column) const {
  return !has_digits_[column] ||
         is_one_of(lowercase(header_[column]),
                   "remark remarks note notes comment comments description source reference");
}

KORDIS_ONCE double TextTable::number(TableRow const& row, std::size_t column,
                                     std::string_view field) const {
  auto const value = table_number(field);
  if (!value) {
    fail(row, excerpt(field) + (column < columns() ? " under " + excerpt(header_[column]) : "") +
                  " is not a number; write it like 1234.5");
  }
  if (!may_group_thousands(field)) return *value;
  bool const is_decimal = field.find(',') == std::string_view::npos
                              ? !has_decimal_comma_
                              : !has_decimal_point_ && (has_decimal_comma_ || has_semicolons_);
  if (!is_decimal) {
    fail(row, excerpt(field) +
                  " is ambiguous, as its mark may group thousands; write all numbers like 1234.5");
  }
  return *value;
}

KORDIS_ONCE std::string TextTable::place(TableRow const& row) const {
  return file_ + ":" + std::to_string(row.line);
}

KORDIS_ONCE void TextTable::fail(TableRow const& row, std::string const& problem) const {
  throw InputError(place(row) + ": " + problem);
}

}  // namespace kordis::detail
