#pragma once

#include <array>
#include <string>
#include <vector>

#include "kordis/core/detail/linkage.hpp"
#include "kordis/io/detail/input_file.hpp"
#include "kordis/io/detail/scanner.hpp"

namespace kordis::detail {

struct Electrode {
  std::string place;  ///< "file:line"
  std::string name;
  std::array<double, 3> position;  ///< in mm
};

/// A name and three coordinates on each line, in that order unless a header names x, y and z.
KORDIS_ONCE std::vector<Electrode> parse_electrode_list(NamedText const& file);

inline std::vector<Electrode> read_electrode_list(Path const& path) {
  return parse_electrode_list(read_named_text(path));
}

}  // namespace kordis::detail

#ifndef KORDIS_COMPILED
#include "kordis/io/detail/table/electrode_list_definitions.hpp"
#endif
