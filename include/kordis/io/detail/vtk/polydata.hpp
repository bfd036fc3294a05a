#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "kordis/core/detail/linkage.hpp"
#include "kordis/io/detail/arrays.hpp"
#include "kordis/io/detail/input_file.hpp"

namespace kordis::detail {

/// The points and lines of a VTK file, with its other cells left out.
struct PolyData {
  std::vector<Point> points;
  std::vector<std::array<std::int32_t, 2>> segments;
  std::vector<std::int32_t> used_points;  ///< by any cell, ascending
  NamedArrays point_data;
};

/// From the XML formats or the legacy one.
KORDIS_ONCE PolyData parse_polydata(NamedText file);

}  // namespace kordis::detail

#ifndef KORDIS_COMPILED
#include "kordis/io/detail/vtk/polydata_definitions.hpp"
#endif
