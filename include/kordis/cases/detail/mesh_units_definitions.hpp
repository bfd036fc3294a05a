#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <string>

#include "kordis/cases/detail/mesh_units.hpp"

namespace kordis::detail {

KORDIS_ONCE double millimetres_per(std::string const& unit) {
  constexpr std::array<double, 4> factors{1, 1e-3, 10, 1e3};
  return unit.empty() ? 1 : factors[index_of("unit", unit, length_units)];
}

KORDIS_ONCE std::string unit_of_mesh(Path const& file, std::string const& given) {
  if (!given.empty()) return length_units[index_of("unit", given, length_units)];
  return mesh_format(file).unit;
}

KORDIS_ONCE double longest_side(TetMesh const& mesh) {
  auto const sides = bounds_of(mesh.points).sides();
  return std::max({sides[0], sides[1], sides[2]});
}

KORDIS_ONCE void warn_of_odd_size(TetMesh const& mesh, Path const& file, std::string const& unit,
                                  cases::Reporter const& reporter) {
  double const size_mm = longest_side(mesh);
  if (size_mm == 0 || (size_mm > 0.999 && size_mm < 999)) return;
  auto const size_in = [&](std::string const& other) {
    return size_mm / millimetres_per(unit) * millimetres_per(other);
  };
  auto const oddness = [&](std::string const& other) {
    constexpr double typical_mm = 50;
    return other == unit ? HUGE_VAL : std::abs(std::log(size_in(other) / typical_mm));
  };
  std::string const likely =
      *std::min_element(length_units.begin(), length_units.end(),
                        [&](char const* a, char const* b) { return oddness(a) < oddness(b); });
  reporter.warning(text(file.string(), ": read in ", unit, ", the mesh is ", size_mm,
                        " mm long. In ", likely, " it would be ", size_in(likely),
                        " mm; if that is right, set the units to ", likely));
}

}  // namespace kordis::detail
