#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "kordis/core/vec3.hpp"

namespace kordis::detail {

/// Unit fiber, sheet and normal. Where the sheet is missing, any direction across the fiber does.
inline std::array<Vec3<double>, 3> material_axes(Vec3<double> const& fiber,
                                                 Vec3<double> const& sheet) {
  auto const along = normalized(fiber);
  auto normal = cross(along, sheet);
  if (!(norm(normal) > 1e-6 * norm(sheet)))
    normal = cross(along, std::abs(along.x) < 0.6 ? Vec3<double>{1, 0, 0} : Vec3<double>{0, 1, 0});
  return {along, cross(normalized(normal), along), normalized(normal)};
}

/// On a plane wave, an operator with weights w on links e errs as a cable does whose spacing is
/// sqrt(sum w (n . e)^4 / sum w (n . e)^2), to leading order.
class CableSpacings {
 public:
  void add_link(std::array<Vec3<double>, 3> const& axes, Vec3<double> const& link, double weight) {
    for (int k = 0; k < 3; ++k) {
      double const square = dot(axes[k], link) * dot(axes[k], link);
      second_[k] += weight * square;
      fourth_[k] += weight * square * square;
    }
  }

  /// `edge_mm` serves where no link has a length. Negative weights can cancel the error, or more.
  Point near(double edge_mm) const {
    Point spacings{};
    for (int k = 0; k < 3; ++k) {
      spacings[k] = second_[k] > 0
                        ? std::sqrt(std::max(fourth_[k] / second_[k], 0.02 * edge_mm * edge_mm))
                        : edge_mm;
    }
    return spacings;
  }

 private:
  Point second_{};
  Point fourth_{};
};

}  // namespace kordis::detail
