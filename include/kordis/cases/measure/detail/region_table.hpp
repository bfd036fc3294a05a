#pragma once

// Measured regions as JSON, CSV and a table to read.

#include <algorithm>
#include <iomanip>
#include <string>
#include <vector>

#include "kordis/cases/report.hpp"
#include "kordis/grid/shape.hpp"
#include "kordis/io/detail/csv.hpp"
#include "kordis/io/detail/output_file.hpp"

namespace kordis::detail {

inline void add_shape(cases::Summary& region, ShapeMeasures const& shape, int dimensions) {
  bool const flat = dimensions == 2;
  region["voxels"] = shape.voxels;
  region[flat ? "area_mm2" : "volume_mm3"] = shape.solid.size;
  region[flat ? "perimeter_mm" : "area_mm2"] = shape.shell.size;
  region["centroid_mm"] = shape.solid.centroid;
  region[flat ? "inertia_mm4" : "inertia_mm5"] = shape.solid.inertia;
  region["shell_centroid_mm"] = shape.shell.centroid;
  region[flat ? "shell_inertia_mm3" : "shell_inertia_mm4"] = shape.shell.inertia;
  region["touches_edge"] = shape.touches_edge();
  region[flat ? "edge_length_mm" : "edge_area_mm2"] = shape.edge_area;
}

/// With a column for each entry of a vector, and for six of a tensor: `centroid_x_mm` and so on.
inline cases::Summary flattened(cases::Summary const& region) {
  cases::Summary row;
  for (auto const& item : region.items()) {
    auto const& value = item.value();
    auto const column = [&](std::string const& axes) {
      return std::string(item.key()).insert(item.key().rfind('_'), "_" + axes);
    };
    if (!value.is_array()) row[item.key()] = value;
    for (std::size_t r = 0; value.is_array() && r < 3; ++r) {
      if (!value[r].is_array()) row[column({"xyz"[r]})] = value[r];
      for (std::size_t c = r; value[r].is_array() && c < 3; ++c)
        row[column({"xyz"[r], "xyz"[c]})] = value[r][c];
    }
  }
  return row;
}

struct RegionTable {
  std::vector<cases::Summary> rows;
  std::vector<std::string> columns;

  explicit RegionTable(cases::Summary const& regions) {
    for (auto const& region : regions) {
      rows.push_back(flattened(region));
      for (auto const& item : rows.back().items()) {
        if (std::count(columns.begin(), columns.end(), item.key()) == 0)
          columns.push_back(item.key());
      }
    }
  }

  void write_csv(Path const& path) const {
    OutputFile out(path);
    out << join(columns, ",") << '\n';
    for (auto const& row : rows) {
      for (auto const& column : columns) {
        auto const field = row.value(column, cases::Summary());
        if (!field.is_null())
          out << (field.is_string() ? csv_text(field.get<std::string>()) : field.dump());
        out << (&column == &columns.back() ? '\n' : ',');
      }
    }
    out.commit();
  }

  /// The columns that fit a terminal.
  std::vector<std::string> lines() const {
    std::vector<std::string> lines(rows.size() + 1);
    for (char const* const column :
         {"frame", "time_ms", "layer", "label", "iso", "volume_mm3", "area_mm2", "perimeter_mm",
          "edge_area_mm2", "edge_length_mm", "curve_length_mm", "centroid_x_mm", "centroid_y_mm",
          "centroid_z_mm", "name"}) {
      std::vector<std::string> fields{column};
      bool any = false;
      std::size_t width = fields[0].size();
      for (auto const& row : rows) {
        auto const field = row.value(column, cases::Summary());
        any |= !field.is_null();
        fields.push_back(shown(field));
        width = std::max(width, fields.back().size());
      }
      for (std::size_t k = 0; any && k < lines.size(); ++k) {
        lines[k] +=
            std::string(fields[0] == "name" ? 2 : 2 + width - fields[k].size(), ' ') + fields[k];
      }
    }
    return lines;
  }

 private:
  static std::string shown(cases::Summary const& field) {
    if (field.is_number_float()) {
      double const value = field.get<double>();
      return std::abs(value) < 1e5 ? text(std::abs(value) < 1e-12 ? 0 : value)
                                   : text(std::fixed, std::setprecision(0), value);
    }
    if (!field.is_string()) return field.is_null() ? "-" : field.dump();
    auto name = field.get<std::string>();
    std::replace_if(
        name.begin(), name.end(), [](unsigned char c) { return c < ' '; }, ' ');
    return name;
  }
};

}  // namespace kordis::detail
