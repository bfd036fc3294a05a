#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "kordis/io/detail/electrode_list.hpp"
#include "kordis/io/detail/table/table.hpp"

namespace kordis::detail {

/// The millimetres in the unit that a word names, or NaN for a unit that is no length.
inline std::optional<double> millimetres_in(std::string const& word) {
  if (is_one_of(word, "mm millimetre millimetres millimeter millimeters")) return 1;
  if (is_one_of(word, "cm centimetre centimetres centimeter centimeters")) return 10;
  if (is_one_of(word, "m metre metres meter meters")) return 1e3;
  if (is_one_of(word, "um micron microns \xC2\xB5m \xCE\xBCm \xB5m")) return 1e-3;
  if (is_one_of(word, "inch inches")) return 25.4;
  if (is_one_of(word, "px pixel pixels vox voxel voxels")) return std::nan("");
  return std::nullopt;
}

/// Of the last unit in a title.
inline std::optional<double> millimetres_in_title(std::string const& title) {
  std::optional<double> factor;
  for (auto const& word : title_words(title)) {
    if (auto const named = millimetres_in(word)) factor = named;
  }
  if (lowercase(title).find("(in)") != std::string::npos) factor = millimetres_in("inch");
  return factor;
}

/// How surely a title names an axis: "x (cm)" before "pos_x" or "posx", before "xcoord"; 0 for not.
inline int axis_rank(std::string const& title, char axis) {
  auto const words = title_words(title);
  std::string const letter(1, axis);
  if (std::count(words.begin(), words.end(), letter) > 0) {
    return std::count_if(words.begin(), words.end(), millimetres_in) + std::size_t{1} ==
                   words.size()
               ? 3
               : 2;
  }
  if (words.empty()) return 0;
  if (words[0].back() == axis && is_one_of(words[0].substr(0, words[0].size() - 1),
                                           "p pos position coord coordinate loc location"))
    return 2;
  return words[0][0] == axis ? 1 : 0;
}

using AxisColumns = std::array<std::size_t, 3>;

inline std::optional<AxisColumns> axis_columns(Fields const& titles) {
  AxisColumns columns{};
  for (int d = 0; d < 3; ++d) {
    int best = 0;
    for (std::size_t column = 0; column < titles.size(); ++column) {
      int const rank = axis_rank(titles[column], "xyz"[d]);
      if (rank <= best) continue;
      best = rank;
      columns[d] = column;
    }
    if (best == 0 || std::count(columns.begin(), columns.begin() + d, columns[d]) > 0)
      return std::nullopt;
  }
  return columns;
}

inline TableKind electrode_list_kind() {
  TableKind kind;
  kind.header_score = [](Fields const& fields) {
    return fields.size() >= 4 && axis_columns(fields) ? 1 : 0;
  };
  // A line with damaged coordinates must be refused, and not be passed over as a title.
  kind.is_entry = [](Fields const& fields) {
    auto const has_digit = [](std::string const& field) {
      return field.find_first_of("0123456789") != std::string::npos;
    };
    return std::count_if(fields.begin(), fields.end(), table_number) >= 2 ||
           (fields.size() >= 4 && std::all_of(fields.begin() + 1, fields.begin() + 4, has_digit) &&
            !axis_columns(fields));
  };
  return kind;
}

class ElectrodeColumns {
 public:
  explicit ElectrodeColumns(TextTable const& table) : table_(table) {
    if (table.columns() > 0) read_header();
    for (auto const& title : table.titles()) check_title(title);
  }

  Electrode electrode(TableRow const& row) const {
    bool const has_header = table_.columns() > 0;
    bool const is_numbered =
        !has_header && row.fields.size() == 5 && table_number(row[0]) && !table_number(row[1]);
    std::size_t const shift = is_numbered ? 1 : 0;
    Electrode read{table_.place(row), row[name_ + shift], {}};
    if (read.name.empty() || (!has_header && row.fields.size() != 4 + shift) ||
        std::any_of(axes_.begin(), axes_.end(), [&](auto axis) { return row[axis].empty(); })) {
      table_.fail(row, "expected a name and three coordinates, as in V1 -20 90 15");
    }
    for (int d = 0; d < 3; ++d) {
      read.position[d] = coordinate(row, axes_[d] + shift);
    }
    return read;
  }

 private:
  void read_header() {
    auto const& titles = table_.header().fields;
    axes_ = axis_columns(titles).value_or(axes_);
    int best = -1;
    for (std::size_t column = 0; column < titles.size(); ++column) {
      if (std::count(axes_.begin(), axes_.end(), column) > 0) continue;
      if (is_one_of(lowercase(titles[column]), "unit units")) unit_column_ = column;
      // A column of text has names, where one of numbers is more likely an index.
      int const rank = (is_names_title(titles[column]) ? 4 : 0) +
                       (table_.is_index(column) ? 0 : 2) + (table_.is_remarks(column) ? 1 : 0);
      if (rank <= best) continue;
      best = rank;
      name_ = column;
    }
    for (auto const axis : axes_) {
      if (auto const factor = millimetres_in_title(titles[axis])) header_factor_ = factor;
    }
  }

  /// What a title says of the coordinates cannot be followed safely, and must not be ignored.
  void check_title(TableRow const& title) const {
    if (auto const axes = axis_columns(title.fields);
        table_.columns() == 0 && axes && !std::is_sorted(axes->begin(), axes->end())) {
      table_.fail(title, "a header that orders x, y and z needs a column of names too");
    }
    if (header_factor_ || unit_column_) return;
    for (auto const& word : title_words(join(title.fields))) {
      if (word == "m" || millimetres_in(word).value_or(1) == 1) continue;
      table_.fail(title, "the title mentions " + excerpt(word) +
                             "; give the unit in a header, as in name,x (cm),y (cm),z (cm), or "
                             "start the title with #");
    }
  }

  double coordinate(TableRow const& row, std::size_t column) const {
    std::string field = row[column];
    auto factor = millimetres_in_title(table_.header()[column]);
    if (!factor) factor = header_factor_;
    if (unit_column_ && !row[*unit_column_].empty())
      factor = millimetres_in(lowercase(row[*unit_column_])).value_or(std::nan(""));
    std::size_t const unit = field.find_last_of("0123456789") + 1;
    if (auto const own = millimetres_in(lowercase(trimmed(std::string_view(field).substr(unit))));
        own && unit > 0) {
      factor = own;
      field.erase(unit);
    }
    double const millimetres = table_.number(row, column, field) * factor.value_or(1);
    if (!std::isfinite(millimetres))
      table_.fail(row, "the coordinates must be finite lengths in mm, cm, m, um or inches");
    return millimetres;
  }

  TextTable const& table_;
  std::size_t name_ = 0;
  AxisColumns axes_{1, 2, 3};
  std::optional<std::size_t> unit_column_;
  std::optional<double> header_factor_;  ///< for an axis whose own title has no unit
};

KORDIS_ONCE std::vector<Electrode> parse_electrode_list(NamedText const& file) {
  TextTable const table(file, electrode_list_kind());
  if (table.rows().empty()) throw InputError(file.name + ": the list has no electrodes");
  ElectrodeColumns const columns(table);
  std::vector<Electrode> electrodes;
  electrodes.reserve(table.rows().size());
  for (auto const& row : table.rows()) electrodes.push_back(columns.electrode(row));
  return electrodes;
}

}  // namespace kordis::detail
