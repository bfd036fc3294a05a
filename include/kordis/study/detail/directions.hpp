#pragma once

#include <cstddef>
#include <vector>

#include "kordis/core/vec3.hpp"
#include "kordis/mesh/tet_mesh.hpp"

namespace kordis::detail {

/// Unit fiber, sheet and normal. Where the sheet is missing, any direction across the fiber does.
struct MaterialAxes {
  Vec3<double> along[3];

  KORDIS_INLINE MaterialAxes(Vec3<double> const& fiber, Vec3<double> const& sheet) {
    along[0] = normalized(fiber);
    auto normal = cross(along[0], sheet);
    if (!(norm(normal) > 1e-6 * norm(sheet))) {
      bool const is_far_from_x = math::fabs(along[0].x) < 0.6;
      normal = cross(along[0], is_far_from_x ? Vec3<double>{1, 0, 0} : Vec3<double>{0, 1, 0});
    }
    along[2] = normalized(normal);
    along[1] = cross(along[2], along[0]);
  }
};

/// Three numbers for each tet from three at each point, averaged without their signs.
inline std::vector<double> directions_in_tets(std::vector<Tet> const& tets,
                                              std::vector<double> const& at_points) {
  std::vector<double> directions;
  for (auto const& tet : tets) {
    Vec3<double> sum;
    for (std::size_t const v : tet) {
      Vec3<double> const corner{at_points[3 * v], at_points[3 * v + 1], at_points[3 * v + 2]};
      sum += dot(sum, corner) < 0 ? -corner : corner;
    }
    directions.insert(directions.end(), {sum.x, sum.y, sum.z});
  }
  return directions;
}

}  // namespace kordis::detail
