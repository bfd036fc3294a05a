#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <set>
#include <vector>

#include "kordis/fibers/frames.hpp"
#include "kordis/io/mesh_data.hpp"
#include "kordis/pictures/detail/plot.hpp"
#include "kordis/pictures/mesh_picture.hpp"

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

/// Measures a finished result, tet by tet, against the directions of its wall.
class HelixGauge {
 public:
  struct Reading {
    Vec3<double> fiber;
    FiberRegion region;
    double depth;  ///< from the endocardium; in the septum, from its left side
    double angle_deg;
  };

  explicit HelixGauge(io::MeshData const& data)
      : mesh_(data.mesh),
        in_tets_(data.cell_data.count("fiber") > 0),
        fiber_((in_tets_ ? data.cell_data : data.point_data).at("fiber").values) {
    for (int f = 0; f < FiberField::count; ++f) {
      fields_.starts[f] = data.point_data.at(fiber_field_names[f]).values.data();
    }
  }

  Reading operator()(std::size_t e) const {
    auto const sample = sample_tet<double>(HostColumns<double>::of_rows(mesh_.points),
                                           HostColumns<std::int32_t>::of_rows(mesh_.tets), fields_,
                                           static_cast<std::int64_t>(e));
    bool const septal = septal_weight(sample) > 0.5;
    auto const level = frame_facing(
        sample,
        septal ? sample.gradient[FiberField::phi_rv] - sample.gradient[FiberField::phi_lv]
               : sample.gradient[FiberField::phi_epi],
        {0.0, 0.0});
    auto const fiber = fiber_in(e);
    double const angle_deg =
        std::atan(-dot(fiber, level.normal) / dot(fiber, level.fiber)) * 180 / pi;
    return {fiber, fiber_region(sample, {}),
            septal ? rightness(sample) : sample.value[FiberField::phi_epi],
            sample.flat_across ? std::nan("") : angle_deg};
  }

 private:
  Vec3<double> fiber_in(std::size_t e) const {
    auto const row = [&](std::size_t i) {
      return Vec3<double>{fiber_[3 * i], fiber_[3 * i + 1], fiber_[3 * i + 2]};
    };
    if (in_tets_) return row(e);
    Vec3<double> sum;
    for (auto const v : mesh_.tets[e]) sum += dot(sum, row(v)) < 0 ? -row(v) : row(v);
    return normalized(sum);
  }

  TetMesh const& mesh_;
  bool in_tets_;
  std::vector<double> const& fiber_;
  HostColumns<double> fields_;
};

inline void write_helix_plot(Path const& path, io::MeshData const& data) {
  std::vector<Panel> panels{{"Left wall: helix angle (degrees)", {}, {}, false},
                            {"Right wall", {}, {}, false},
                            {"Septum, from left to right", {}, {}, false},
                            {"Junctions", {}, {}, false}};
  HelixGauge const gauge(data);
  std::size_t const tets = data.mesh.tets.size();
  for (std::size_t e = 0; e < tets; e += tets / 3000 + 1) {
    auto const reading = gauge(e);
    auto& panel = panels[static_cast<int>(reading.region) - 1];
    panel.x.push_back(std::clamp(reading.depth, 0.0, 1.0));
    panel.y.push_back(reading.angle_deg);
  }
  panels.erase(std::remove_if(panels.begin(), panels.end(), [](auto& p) { return p.x.empty(); }),
               panels.end());
  write_plot(path, panels, "depth in the wall, from the endocardium");
}

/// Evenly spread streaks along the fibers just under the surface, coloured by helix angle.
inline void write_fiber_picture(Path const& path, io::MeshData const& data) {
  auto const& points = data.mesh.points;
  std::vector<std::int32_t> tet_of_face;
  auto const faces = boundary_faces(data.mesh, &tet_of_face);
  auto const box = bounds_of(points);
  double const gap = norm(vec(box.high) - vec(box.low)) / 45;
  Bands const bands({-90, 90});
  HelixGauge const gauge(data);
  auto canvas = ThreeViews(data.mesh).render(
      "Fibers under the surface, by helix angle (degrees)", [&](Scene& scene) {
        std::set<Point> taken;
        for (std::size_t k = 0; k < faces.size(); ++k) {
          auto const a = vec(points[faces[k][0]]);
          auto const b = vec(points[faces[k][1]]);
          auto const c = vec(points[faces[k][2]]);
          scene.triangle(a, b, c, [](auto const&) { return Colour{225, 220, 215}; });
          auto const centre = centroid(points, faces[k]);
          Point const voxel{std::floor(centre.x / gap), std::floor(centre.y / gap),
                            std::floor(centre.z / gap)};
          if (!taken.insert(voxel).second) continue;
          auto const reading = gauge(tet_of_face[k]);
          auto const normal = normalized(cross(b - a, c - a));
          auto const along = 0.7 * gap * (reading.fiber - dot(reading.fiber, normal) * normal);
          auto const across = 0.16 * cross(normal, along);
          auto const middle = centre + 0.1 * gap * normal;
          auto const paint = [&](auto const&) { return bands(reading.angle_deg); };
          scene.triangle(middle - along, middle + across, middle + along, paint);
          scene.triangle(middle - along, middle - across, middle + along, paint);
        }
      });
  bands.draw_key(canvas, ThreeViews::width * 0.2, ThreeViews::key_top, ThreeViews::width * 0.6);
  canvas.write_png(path);
}

}  // namespace kordis::detail
