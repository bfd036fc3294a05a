#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <set>
#include <utility>
#include <vector>

#include "kordis/cases/fibers/detail/pictures.hpp"
#include "kordis/fibers/helix_angle.hpp"
#include "kordis/io/detail/arrays.hpp"
#include "kordis/mesh/detail/sheets.hpp"
#include "kordis/mesh/detail/topology.hpp"
#include "kordis/pictures/detail/plot.hpp"
#include "kordis/pictures/detail/three_views.hpp"

namespace kordis::detail {

/// Host arrays in the form that kernels' functions read. nvcc allows them no host lambda.
template <class T>
struct HostColumns {
  T const* starts[4] = {};
  std::int64_t stride = 1;

  template <std::size_t N>
  static HostColumns of_rows(std::vector<std::array<T, N>> const& rows) {
    HostColumns columns{{}, N};
    for (std::size_t k = 0; k < N; ++k) columns.starts[k] = &rows[0][k];
    return columns;
  }

  KORDIS_INLINE T operator()(std::int64_t row, int k) const { return starts[k][row * stride]; }
};

/// A finished result's arrays, as `helix_angle` reads them.
class FiberResult {
 public:
  explicit FiberResult(io::MeshData const& data)
      : points_(HostColumns<double>::of_rows(data.mesh.points)),
        tets_(HostColumns<std::int32_t>::of_rows(data.mesh.tets)),
        in_tets_(data.cell_data.count("fiber") > 0) {
    auto const& fibers = (in_tets_ ? data.cell_data : data.point_data).at("fiber").values;
    fibers_.stride = 3;
    for (int d = 0; d < 3; ++d) fibers_.starts[d] = &fibers[d];
    for (int f = 0; f < FiberField::count; ++f) {
      fields_.starts[f] = data.point_data.at(fiber_field_names[f]).values.data();
    }
  }

  Vec3<double> fiber(std::int64_t e) const {
    return in_tets_ ? load_row<double>(fibers_, e) : mean_fiber<double>(tets_, fibers_, e);
  }

  HelixAngle<double> helix(std::int64_t e) const {
    return helix_angle(points_, tets_, fields_, e, fiber(e));
  }

 private:
  HostColumns<double> points_;
  HostColumns<std::int32_t> tets_;
  bool in_tets_;
  HostColumns<double> fibers_;
  HostColumns<double> fields_;
};

KORDIS_ONCE void write_helix_plot(Path const& path, HelixCheck const& helix) {
  std::vector<Panel> panels{scatter_panel("Left wall: helix angle (degrees)"),
                            scatter_panel("Right wall: helix angle (degrees)"),
                            scatter_panel("Septum, from left to right: helix angle (degrees)")};
  Panel errors =
      scatter_panel(helix.samples.empty() ? "Fails: no wall could be measured (degrees)"
                                          : text(helix.passes() ? "Passes" : "Fails", ", with ",
                                                 std::round(100 * helix.far_off_share),
                                                 "% far off: measured less asked (degrees)"));
  for (auto const& sample : helix.samples) {
    auto& panel = panels[static_cast<int>(sample.wall) - 1];
    panel.x.push_back(sample.depth);
    panel.y.push_back(sample.angle_deg);
    panel.guide.push_back({sample.depth, sample.asked_deg});
    errors.x.push_back(sample.depth);
    errors.y.push_back(sample.error_deg);
  }
  panels.erase(std::remove_if(panels.begin(), panels.end(), [](auto& p) { return p.x.empty(); }),
               panels.end());
  for (auto& panel : panels) {
    std::sort(panel.guide.begin(), panel.guide.end());
    auto const asked = panel.guide;
    panel.guide.resize(1);
    for (auto const& corner : asked) {
      if (corner[0] > panel.guide.back()[0] + 0.04) panel.guide.push_back(corner);
    }
  }
  constexpr double limit = HelixCheck::far_off_deg;
  errors.guide = {{0, limit}, {1, limit}, {1, -limit}, {0, -limit}};
  panels.push_back(std::move(errors));
  for (auto& panel : panels) panel.cover = {-90, 90};
  write_plot(path, panels, "depth in the wall, by distance from the endocardium");
}

/// A streak in each cube of the surface. `ground(face)` and `streak(face)` give the colours, and
/// `is_outer(face)` tells apart the two sides of a thin wall.
template <class Fiber, class Ground, class Streak, class IsOuter>
void draw_streaks(Scene& scene, std::vector<Point> const& points,
                  std::vector<Triangle> const& faces, Fiber const& fiber_of, Ground const& ground,
                  Streak const& streak, IsOuter const& is_outer) {
  auto const box = bounds_of(points);
  double const gap = norm(vec(box.high) - vec(box.low)) / 45;
  std::set<std::pair<Point, bool>> taken;
  for (std::size_t k = 0; k < faces.size(); ++k) {
    auto const a = vec(points[faces[k][0]]);
    auto const b = vec(points[faces[k][1]]);
    auto const c = vec(points[faces[k][2]]);
    scene.triangle(a, b, c, [&](auto const&) { return ground(k); });
    auto const centre = centroid(points, faces[k]);
    Point const voxel{std::floor(centre.x / gap), std::floor(centre.y / gap),
                      std::floor(centre.z / gap)};
    if (!taken.emplace(voxel, is_outer(k)).second) continue;
    auto const fiber = fiber_of(k);
    auto const normal = normalized(cross(b - a, c - a));
    auto const along = 0.7 * gap * (fiber - dot(fiber, normal) * normal);
    auto const across = 0.16 * cross(normal, along);
    auto const middle = centre + 0.1 * gap * normal;
    auto const paint = [colour = streak(k)](auto const&) { return colour; };
    scene.triangle(middle - along, middle + across, middle + along, paint);
    scene.triangle(middle - along, middle - across, middle + along, paint);
  }
}

KORDIS_ONCE void write_fiber_picture(Path const& path, io::MeshData const& data,
                                     OuterFaces const& outer) {
  static constexpr Colour pale_grey{225, 220, 215};
  auto const& outwardness = data.point_data.at("phi_epi").values;
  Bands const bands({-90, 90});
  FiberResult const result(data);
  auto canvas = ThreeViews(data).render(
      "Fibers under the surface, by helix angle (degrees)", [&](Scene& scene) {
        draw_streaks(
            scene, data.mesh.points, outer.faces,
            [&](auto k) { return result.fiber(outer.tets[k]); },
            [](auto /*k*/) { return pale_grey; },
            [&](auto k) { return bands(result.helix(outer.tets[k]).angle_deg); },
            [&](auto k) { return outwardness[outer.faces[k][0]] > 0.5; });
      });
  bands.draw_key(canvas, ThreeViews::width * 0.2, ThreeViews::key_top, ThreeViews::width * 0.6);
  canvas.write_png(path);
}

KORDIS_ONCE void write_bundle_picture(Path const& path, io::MeshData const& data) {
  auto const& points = data.mesh.points;
  std::vector<std::int32_t> elements;
  auto faces = boundary_faces(data.mesh, &elements);
  if (has_sheets(data.mesh)) orient_triangles(points, faces);
  auto const& bundles = data.cell_data.at("bundle").values;
  auto const colour_of = [](double bundle) {
    // Bundles that touch have near numbers, and must not have near colours.
    return bundle == 0 ? no_value_colour
                       : 0.6 * spectrum(std::fmod(5 * bundle, 14) / 13) + Colour{100, 100, 100};
  };
  auto canvas =
      ThreeViews(data.mesh, std::nullopt, "mm")
          .render("Atrial fibers, on their bundles", [&](Scene& scene) {
            draw_streaks(
                scene, points, faces,
                [&](auto k) { return vector_at(data.cell_data.at("fiber"), elements[k]); },
                [&](auto k) { return colour_of(bundles[elements[k]]); },
                [](auto /*k*/) { return ink; },
                [&](auto k) {
                  return scene.pixel_of(area_vector(points, faces[k])).z > scene.pixel_of({}).z;
                });
          });
  std::vector<Swatch> legend;
  for (double const bundle : std::set(bundles.begin(), bundles.end()))
    legend.push_back({text(bundle), colour_of(bundle)});
  draw_in_a_row(canvas, (ThreeViews::width - width_in_a_row(legend)) / 2, ThreeViews::key_top + 25,
                legend);
  canvas.write_png(path);
}

}  // namespace kordis::detail
