#pragma once

// Generated ventricles tag their surfaces 1 base, 2 epicardium, 3 left and 4 right endocardium.
// The generators run on the host, and none is collective.

#include "kordis/core/detail/linkage.hpp"
#include "kordis/core/error.hpp"
#include "kordis/mesh/tet_mesh.hpp"

namespace kordis {

/// A box from the origin to `size_mm`, of cubes cut into six tets each. Along each axis the spacing
/// is the nearest that fits. The endocardium is at z = 0, the epicardium opposite, the apex (tag 5)
/// at y = 0, the base opposite, and the other two sides have tag 6.
/// \throws InputError if a length is not positive, or there would be over 2e9 tets
KORDIS_ONCE TetMesh make_slab(Point const& size_mm, double spacing_mm);

/// The wall between two half ellipsoids with radii (22, 22, 60) and (32, 32, 70) mm times `scale`.
/// The base is at z = 0 and the apex below it. `edge_mm` is the mean edge length inside the wall.
/// \throws InputError if the edges are longer than the wall is thick, or would make over 2e9 tets
KORDIS_ONCE TetMesh make_ventricle(double edge_mm, double scale = 1);

/// That ventricle, with a right ventricle towards -x whose wall is 5 mm times `scale` thick.
/// \throws InputError as `make_ventricle` does
KORDIS_ONCE TetMesh make_biventricle(double edge_mm, double scale = 1);

/// A left atrium as a sheet of triangles: an ellipsoid with radii (28, 22, 24) mm times `scale`.
/// Its tags are 1 the mitral ring "mv", 2 to 5 the veins' rims "lspv", "lipv", "rspv" and "ripv",
/// and 6 the tip of the appendage "laa". The ring is below, the left at +x, and the front at -y.
/// \throws InputError if the edges are over 3 mm times `scale`, or would make over 2e9 triangles
KORDIS_ONCE TetMesh make_atrium(double edge_mm, double scale = 1);

}  // namespace kordis

#ifndef KORDIS_COMPILED
#include "kordis/mesh/detail/atrium_definitions.hpp"
#include "kordis/mesh/detail/generate_definitions.hpp"
#endif
