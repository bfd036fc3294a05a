#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "kordis/core/detail/linkage.hpp"
#include "kordis/io/detail/files.hpp"
#include "kordis/mesh/detail/topology.hpp"
#include "kordis/pictures/detail/anatomy.hpp"
#include "kordis/pictures/detail/colours.hpp"

namespace kordis::detail {

/// What is seen of a mesh.
struct ShownSurface {
  TetMesh const& mesh;
  std::vector<Triangle> faces;          ///< among its points
  std::vector<std::uint8_t> scar = {};  ///< for each face, or empty
  std::optional<Anatomy> anatomy = {};
  std::string unit = {};  ///< of length; may be empty
};

/// Values at points, and how to show them.
struct ShownField {
  std::string title;
  std::vector<double> const& values;
  bool is_voltage = false;  ///< in mV, on the fixed scale; else the scale fits the values
  double least_span = 0;    ///< of a scale that fits the values
  /// Why a value can be NaN. A legend has those that occur.
  std::vector<Swatch> gaps = {{"no value", no_value_colour}};
  std::vector<std::uint8_t> gap_at = {};  ///< which of them, for each point; if empty, the first

  std::size_t gap_of(std::size_t v) const { return gap_at.empty() ? 0 : gap_at[v]; }
};

/// From three sides, or from one if the mesh is flat.
KORDIS_ONCE void write_field_picture(Path const& path, ShownSurface const& surface,
                                     ShownField const& field);

}  // namespace kordis::detail

#ifndef KORDIS_COMPILED
#include "kordis/pictures/detail/field_picture_definitions.hpp"
#endif
