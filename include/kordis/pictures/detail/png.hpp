#pragma once

#include <cstdint>
#include <vector>

#include "kordis/core/detail/linkage.hpp"
#include "kordis/io/detail/files.hpp"

namespace kordis::detail {

/// `pixels` has red, green and blue for each pixel, row by row from the top.
KORDIS_ONCE void write_png_file(Path const& path, int width, int height,
                                std::vector<std::uint8_t> const& pixels);

}  // namespace kordis::detail

#ifndef KORDIS_COMPILED
#include "kordis/pictures/detail/png_definitions.hpp"
#endif
