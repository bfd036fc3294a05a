#pragma once

#include "kordis/core/detail/linkage.hpp"
#include "kordis/core/error.hpp"
#include "kordis/mesh/tet_mesh.hpp"

namespace kordis {

/// Splits each tet into eight and each tagged triangle into four, keeping tags and names.
/// Old points keep their numbers, and the children of tet `e` are `8 e` to `8 e + 7`. In a mesh
/// of sheets a triangle has four children and a segment two, in the order of their parents.
/// \throws InputError if there would be over 2e9 tets, or a triangle's edge is no edge of a tet
KORDIS_ONCE TetMesh refine(TetMesh const& mesh);

}  // namespace kordis

#ifndef KORDIS_COMPILED
#include "kordis/mesh/detail/refine_definitions.hpp"
#endif
