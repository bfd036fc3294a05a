#pragma once

#include <map>
#include <optional>
#include <string>

#include "kordis/core/detail/linkage.hpp"
#include "kordis/io/mesh_data.hpp"

namespace kordis::detail {

/// How ventricles lie, as far as their mesh tells.
struct Anatomy {
  Vec3<double> apex;  ///< on the outside
  Vec3<double> base;  ///< the middle of the left ventricle's opening
  /// The unit vector towards the right ventricle, across the long axis. One ventricle has none, and
  /// so no front.
  std::optional<Vec3<double>> to_right_ventricle;
};

/// From the fields of kordis-fibers among `at_points`, or else from the names of the surfaces.
/// There is none for atria, or unless the left endocardium is a cup that opens at the base.
KORDIS_ONCE std::optional<Anatomy> find_anatomy(
    TetMesh const& mesh, std::map<std::string, io::DataArray> const& at_points = {});

}  // namespace kordis::detail

#ifndef KORDIS_COMPILED
#include "kordis/pictures/detail/anatomy_definitions.hpp"
#endif
