#pragma once

#include <string>
#include <vector>

#include "kordis/pictures/detail/field_picture.hpp"
#include "kordis/pictures/detail/three_views.hpp"

namespace kordis::detail {

KORDIS_ONCE void write_field_picture(Path const& path, TetMesh const& mesh,
                                     std::vector<Triangle> const& faces,
                                     std::vector<double> const& at_points,
                                     std::string const& title) {
  Bands const bands(at_points);
  auto canvas = ThreeViews(mesh).render(title, [&](Scene& scene) {
    for (auto const& [a, b, c] : faces) {
      Vec3<double> const values{at_points[a], at_points[b], at_points[c]};
      scene.triangle(vec(mesh.points[a]), vec(mesh.points[b]), vec(mesh.points[c]),
                     [&](Vec3<double> const& weights) { return bands(dot(weights, values)); });
    }
  });
  bands.draw_key(canvas, ThreeViews::width * 0.2, ThreeViews::key_top, ThreeViews::width * 0.6);
  canvas.write_png(path);
}

}  // namespace kordis::detail
