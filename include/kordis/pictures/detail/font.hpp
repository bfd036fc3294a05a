#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "kordis/core/detail/linkage.hpp"

namespace kordis::detail {

/// A line of text as an image, with a small margin. The middle row halves its capitals.
struct Lettering {
  int columns = 0;
  int rows = 0;
  std::vector<std::uint8_t> cover;  ///< from 0 for paper to 255 for ink, row by row from the top
};

/// Sets UTF-8 text in the font that CMake found, or in strokes of ASCII if it found none. A
/// character that the font lacks is spelled as <U+5FC3>, so that names stay apart.
///
/// \param em the font's size, in columns
KORDIS_ONCE Lettering letter(std::string_view words, double em);

}  // namespace kordis::detail

#ifndef KORDIS_COMPILED
#include "kordis/pictures/detail/font_definitions.hpp"
#endif
