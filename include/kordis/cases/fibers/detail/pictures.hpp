#pragma once

#include "kordis/core/detail/linkage.hpp"
#include "kordis/fibers/check_helix.hpp"
#include "kordis/io/detail/files.hpp"
#include "kordis/io/mesh_data.hpp"
#include "kordis/parallel/detail/rind.hpp"

namespace kordis::detail {

/// Helix angle against depth, in a panel for each wall, and then the errors of all.
KORDIS_ONCE void write_helix_plot(Path const& path, HelixCheck const& helix);

/// Evenly spread streaks along the fibers just under the surface, coloured by helix angle.
KORDIS_ONCE void write_fiber_picture(Path const& path, io::MeshData const& data,
                                     OuterFaces const& outer);

/// The same for atria, coloured by bundle.
KORDIS_ONCE void write_bundle_picture(Path const& path, io::MeshData const& data);

}  // namespace kordis::detail

#ifndef KORDIS_COMPILED
#include "kordis/cases/fibers/detail/pictures_definitions.hpp"
#endif
