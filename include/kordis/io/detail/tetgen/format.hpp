#pragma once

#include "kordis/io/detail/format_traits.hpp"
#include "kordis/io/detail/tetgen/reader.hpp"

namespace kordis::detail {

inline MeshFormat tetgen_format() {
  MeshFormat format;
  format.name = "TetGen";
  format.extensions = {".node", ".ele", ".face"};
  format.implied_extension = ".ele";
  format.read = read_tetgen;
  format.more_files_read = [](Path const& path) {
    return std::vector{companion_file(path, ".ortho"), companion_file(path, ".axi")};
  };
  return format;
}

}  // namespace kordis::detail
