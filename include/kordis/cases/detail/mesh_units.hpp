#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <string>

#include "kordis/cases/report.hpp"
#include "kordis/core/detail/linkage.hpp"
#include "kordis/core/detail/require.hpp"
#include "kordis/io/detail/mesh_format.hpp"
#include "kordis/mesh/detail/bounds.hpp"

namespace kordis::detail {

inline constexpr std::array<char const*, 4> length_units{"mm", "um", "cm", "m"};

/// An empty name is the default, millimetres.
KORDIS_ONCE double millimetres_per(std::string const& unit);

/// The unit given, or else the usual one of the file's format.
KORDIS_ONCE std::string unit_of_mesh(Path const& file, std::string const& given = "");

KORDIS_ONCE double longest_side(TetMesh const& mesh);

/// Cardiac meshes run from a slab of a millimetre to a torso of under a metre. `mesh` has been
/// converted from `unit`.
KORDIS_ONCE void warn_of_odd_size(TetMesh const& mesh, Path const& file, std::string const& unit,
                                  cases::Reporter const& reporter);

}  // namespace kordis::detail

#ifndef KORDIS_COMPILED
#include "kordis/cases/detail/mesh_units_definitions.hpp"
#endif
