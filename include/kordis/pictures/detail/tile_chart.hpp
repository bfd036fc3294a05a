#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "kordis/pictures/detail/keys.hpp"

namespace kordis::detail {

/// Rows of coloured tiles, in panels side by side that have the same columns.
struct TileChart {
  struct Row {
    std::string name;
    std::vector<int> tiles;  ///< places in the legend, panel after panel; -1 leaves one empty
    std::string remark;
  };

  std::string title;
  std::vector<std::string> panels;
  std::vector<std::string> columns;
  std::vector<Row> rows;
  std::vector<Swatch> legend;
};

inline void write_tile_chart(Path const& path, TileChart const& chart) {
  constexpr double top = 84, row_height = 28, gap = 28, margin = 20;
  constexpr Colour empty{244, 245, 247};
  auto const widest = [&](std::string TileChart::Row::*words, double most) {
    double width = 0;
    for (auto const& row : chart.rows) width = std::max(width, Canvas::width_of(row.*words));
    return std::min(std::ceil(width), most);
  };
  double const names = widest(&TileChart::Row::name, 260);
  double const remarks = widest(&TileChart::Row::remark, 620);
  auto const columns = static_cast<double>(chart.columns.size());
  auto const panels = static_cast<double>(chart.panels.size());
  double const panel_width = std::clamp(48 * columns, 200.0, 900 / panels);
  double const tile = panel_width / columns;
  double const left = margin + names + 14;
  double const right = left + panels * (panel_width + gap);
  double const bottom = top + row_height * static_cast<double>(chart.rows.size());
  double const width = std::max({right + remarks, width_in_a_row(chart.legend) + margin,
                                 Canvas::width_of(chart.title, large_text) + margin}) +
                       margin;
  Canvas canvas(static_cast<int>(width), static_cast<int>(bottom) + 80);
  canvas.label(width / 2, 24, chart.title, Canvas::Align::centre, large_text);
  auto const labelled = static_cast<std::size_t>(std::ceil(48 / tile));
  for (std::size_t p = 0; p < chart.panels.size(); ++p) {
    double const start = left + static_cast<double>(p) * (panel_width + gap);
    canvas.label(start + panel_width / 2, top - 18, chart.panels[p], Canvas::Align::centre);
    for (std::size_t c = 0; c < chart.columns.size(); ++c) {
      double const x = start + static_cast<double>(c) * tile;
      for (std::size_t r = 0; r < chart.rows.size(); ++r) {
        int const kind = chart.rows[r].tiles[p * chart.columns.size() + c];
        double const y = top + static_cast<double>(r) * row_height;
        canvas.rectangle(x, y, x + tile - std::min(2.0, tile / 8), y + row_height - 3,
                         kind < 0 ? empty : chart.legend[kind].colour);
      }
      if (c % labelled != 0) continue;
      canvas.rectangle(x + tile / 2 - 1, bottom, x + tile / 2, bottom + 5, ink);
      canvas.label(x + tile / 2, bottom + 18, chart.columns[c], Canvas::Align::centre);
    }
  }
  for (std::size_t r = 0; r < chart.rows.size(); ++r) {
    double const y = top + (static_cast<double>(r) + 0.45) * row_height;
    canvas.label(left - 14, y, Canvas::shortened(chart.rows[r].name, names), Canvas::Align::right);
    canvas.label(right, y, Canvas::shortened(chart.rows[r].remark, remarks), Canvas::Align::left);
  }
  draw_in_a_row(canvas, (width - width_in_a_row(chart.legend)) / 2, bottom + 56, chart.legend);
  canvas.write_png(path);
}

}  // namespace kordis::detail
