#pragma once

#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "kordis/core/detail/linkage.hpp"
#include "kordis/io/detail/files.hpp"

namespace kordis::detail {

struct Panel {
  std::string title;
  std::vector<double> x;
  std::vector<double> y;  ///< NaN leaves a gap
  bool joined = true;
};

/// Panels that share the meaning of x, from top to bottom in each of `columns`. Several columns
/// also share one scale of y.
KORDIS_ONCE void write_plot(Path const& path, std::vector<Panel> const& panels,
                            std::string const& x_title, std::size_t columns = 1);

/// A panel of points that no line joins.
inline Panel scatter_panel(std::string title) {
  Panel panel;
  panel.title = std::move(title);
  panel.joined = false;
  return panel;
}

}  // namespace kordis::detail

#ifndef KORDIS_COMPILED
#include "kordis/pictures/detail/plot_definitions.hpp"
#endif
