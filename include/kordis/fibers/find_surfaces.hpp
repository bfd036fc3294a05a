#pragma once

#include "kordis/core/detail/linkage.hpp"
#include "kordis/core/error.hpp"
#include "kordis/fibers/surfaces.hpp"

namespace kordis {

/// For one or two ventricles, with a flat or curved base or with valve openings: finds the base,
/// the epicardium and the endocardia, and adds them to the mesh under unused tags, which it
/// returns. The rounder cavity is the left one. Runs on the host, on a whole mesh.
/// \throws InputError if the boundary has no such parts
KORDIS_ONCE SurfaceTags find_surfaces(TetMesh& mesh);

}  // namespace kordis

#ifndef KORDIS_COMPILED
#include "kordis/fibers/detail/find_surfaces_definitions.hpp"
#endif
