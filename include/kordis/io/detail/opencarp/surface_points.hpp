#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "kordis/core/detail/linkage.hpp"
#include "kordis/io/detail/input_file.hpp"

namespace kordis::detail {

/// The corners of a .surf file's faces, ascending. The mesh's file has this many `points`.
KORDIS_ONCE std::vector<std::int32_t> parse_surface_points(NamedText file, std::size_t points);

}  // namespace kordis::detail

#ifndef KORDIS_COMPILED
#include "kordis/io/detail/opencarp/surface_points_definitions.hpp"
#endif
