#pragma once

// The mesh job's long loops, which are compiled apart from its reports.

#include <string>

#include "kordis/core/detail/linkage.hpp"
#include "kordis/mesh/detail/quality.hpp"

namespace kordis::detail {

KORDIS_ONCE TetMesh make_shape(std::string const& shape, double size_mm, double scale,
                               Point const& box_mm);

KORDIS_ONCE MeshQuality measure_quality(TetMesh const& mesh);

}  // namespace kordis::detail

#ifndef KORDIS_COMPILED
#include "kordis/cases/mesh/detail/geometry_definitions.hpp"
#endif
