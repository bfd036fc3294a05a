#pragma once

#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "kordis/io/detail/vtk/legacy_reader.hpp"
#include "kordis/io/detail/vtk/polydata.hpp"
#include "kordis/io/detail/vtk/vtu_reader.hpp"

namespace kordis::detail {

KORDIS_ONCE PolyData parse_polydata(NamedText file) {
  std::string const name = file.name;
  VtkGrid grid = trimmed(file.content).substr(0, 1) == "#"
                     ? LegacyVtkReader(name, file.content).take()
                     : VtuReader(std::move(file)).take();
  PolyData data{vtk_points(name, grid.coordinates), {}, {}, std::move(grid.point_data)};
  std::vector<bool> is_unused(data.points.size(), true);
  for (std::size_t c = 0; c < grid.ends.size(); ++c) {
    auto const [first, last] = grid.nodes_of(name, c, data.points.size());
    for (auto const* node = first; node != last; ++node) {
      is_unused[*node] = false;
      bool const is_line = grid.types[c] == 3 || grid.types[c] == 4;
      if (is_line && node != first) data.segments.push_back({node[-1], node[0]});
    }
  }
  data.used_points = unmarked_rows(is_unused);
  return data;
}

}  // namespace kordis::detail
