#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "kordis/core/detail/linkage.hpp"
#include "kordis/io/detail/files.hpp"
#include "kordis/pictures/detail/colours.hpp"

namespace kordis::detail {

struct Panel {
  /// A stretch of x that is filled, and named in a legend.
  struct Stretch {
    double from;
    double to;
    Swatch swatch;
  };

  /// In UTF-8. It ends with any unit, as "Cai (mM)" or as the column "Cai_mM". The unit says how
  /// small a change is noise, and "V_mV" has the scale of `voltage_panel`.
  std::string title;
  std::vector<double> x;
  std::vector<double> y;  ///< NaN leaves a gap
  bool joined = true;
  std::vector<double> cover = {};                 ///< values that the scale of y must reach too
  std::vector<std::array<double, 2>> guide = {};  ///< x and y of the corners of a dashed line
  std::vector<Stretch> stretches = {};
  std::string if_empty = "no values";  ///< stands in a panel that has nothing to show
};

/// Panels that share the meaning of x, from top to bottom in each of `columns`. In several columns,
/// panels of one unit also share a scale of y.
KORDIS_ONCE void write_plot(Path const& path, std::vector<Panel> const& panels,
                            std::string const& x_title, std::size_t columns = 1);

/// A panel of points that no line joins.
inline Panel scatter_panel(std::string title) {
  Panel panel;
  panel.title = std::move(title);
  panel.joined = false;
  return panel;
}

/// A panel with the fixed scale of the membrane's voltage, which grows only for values beyond it.
inline Panel voltage_panel(std::string title, std::vector<double> x, std::vector<double> y) {
  Panel panel{std::move(title), std::move(x), std::move(y)};
  panel.cover = {lowest_shown_mV, highest_shown_mV};
  return panel;
}

}  // namespace kordis::detail

#ifndef KORDIS_COMPILED
#include "kordis/pictures/detail/plot_definitions.hpp"
#endif
