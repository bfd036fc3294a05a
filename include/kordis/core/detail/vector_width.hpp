#pragma once

// Tables and packs are laid out for one vector width. The linker keeps one copy of each inline
// function, so files of two widths would read each other's layouts.

#include "kordis/core/detail/compat.hpp"
#include "kordis/core/error.hpp"

namespace kordis::detail {

/// A bit for each width that a file of this program was compiled for.
inline unsigned vector_widths_seen = 0;

// Each file has a copy, which runs before main.
[[maybe_unused]] static unsigned const vector_width_noted = vector_widths_seen |=
    1U << static_cast<unsigned>(vector_bytes / 16);

inline void require_one_vector_width() {
  if ((vector_widths_seen & (vector_widths_seen - 1)) == 0) return;
  throw Error(
      "this program's files were compiled for different vector widths. Give every file that "
      "includes Kordis, and Kordis::compiled, the same -march and KORDIS_NO_SIMD");
}

}  // namespace kordis::detail
