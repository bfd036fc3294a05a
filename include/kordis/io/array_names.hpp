#pragma once

#include <string>

namespace kordis::io {

/// Which arrays of a file have a meaning. An empty name stands for the usual ones, which
/// docs/formats.md lists.
struct ArrayNames {
  std::string tags = {};   ///< whole numbers for the tets, and in a VTK file for the triangles
  std::string fiber = {};  ///< three components, at points or in tets; it becomes "fiber"
  std::string sheet = {};  ///< likewise

  /// Whether no name is given.
  bool empty() const { return tags.empty() && fiber.empty() && sheet.empty(); }
};

}  // namespace kordis::io
