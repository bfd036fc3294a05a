#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

namespace kordis::cases {

/// One body in an image: a label, or one side of an iso-value. With neither, the image's only
/// label.
struct BodyChoice {
  std::filesystem::path file;         ///< a NIfTI or NRRD image
  std::optional<std::int64_t> label;  ///< the body is the voxels with this label
  std::optional<double> iso;          ///< or those below this value
  bool above = false;                 ///< whether it is those above `iso` instead

  /// Whether anything has been chosen.
  bool is_given() const { return !file.empty() || label || iso || above; }
};

}  // namespace kordis::cases
