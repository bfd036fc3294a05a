#pragma once

#include <array>
#include <string>

#include "kordis/cases/mesh/detail/geometry.hpp"
#include "kordis/core/detail/require.hpp"
#include "kordis/mesh/generate.hpp"

namespace kordis::detail {

KORDIS_ONCE TetMesh make_shape(std::string const& shape, double size_mm, double scale,
                               Point const& box_mm) {
  switch (index_of("shape", shape, std::array{"slab", "ventricle", "biventricle", "atrium"})) {
    case 0:
      return make_slab(point(scale * vec(box_mm)), size_mm);
    case 1:
      return make_ventricle(size_mm, scale);
    case 2:
      return make_biventricle(size_mm, scale);
    default:
      return make_atrium(size_mm, scale);
  }
}

KORDIS_ONCE MeshQuality measure_quality(TetMesh const& mesh) { return MeshQuality(mesh); }

}  // namespace kordis::detail
