#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "kordis/core/detail/linkage.hpp"
#include "kordis/io/detail/input_file.hpp"

namespace kordis::detail {

inline bool is_vtp(Path const& path) { return lowercase_extension(path) == ".vtp"; }

/// The numbers in a vertex list, as those of the mesh's file, which has this many `points`. If the
/// mesh has a bath, an "intra" list counts only the `tissue_points`.
KORDIS_ONCE std::vector<std::int32_t> parse_vertex_numbers(
    NamedText const& file, std::size_t points, std::vector<std::int32_t> const& tissue_points);

/// The same from a list's file, or from the faces of a .surf or .tri file.
KORDIS_ONCE std::vector<std::int32_t> read_point_numbers(
    Path const& path, std::size_t points, std::vector<std::int32_t> const& tissue_points = {});

}  // namespace kordis::detail

#ifndef KORDIS_COMPILED
#include "kordis/io/detail/table/vertex_numbers_definitions.hpp"
#endif
