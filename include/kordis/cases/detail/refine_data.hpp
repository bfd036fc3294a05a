#pragma once

#include "kordis/core/detail/linkage.hpp"
#include "kordis/io/mesh_data.hpp"
#include "kordis/mesh/refine.hpp"

namespace kordis::detail {

/// Children inherit their tet's values, and midpoints get the mean of their edge's ends. Integers
/// at points, which are labels, come from the lower end.
KORDIS_ONCE void refine_with_data(io::MeshData& data, int times);

}  // namespace kordis::detail

#ifndef KORDIS_COMPILED
#include "kordis/cases/detail/refine_data_definitions.hpp"
#endif
