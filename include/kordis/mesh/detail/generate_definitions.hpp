#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

#include "kordis/core/detail/memory.hpp"
#include "kordis/core/detail/require.hpp"
#include "kordis/mesh/detail/heart_shape.hpp"
#include "kordis/mesh/detail/smoothing.hpp"
#include "kordis/mesh/detail/stuffing.hpp"
#include "kordis/mesh/detail/topology.hpp"
#include "kordis/mesh/generate.hpp"

namespace kordis {
namespace detail {

template <class TagOf>
void tag_generated(TetMesh& mesh, TagOf const& tag_of) {
  mesh.tet_tags.assign(mesh.tets.size(), 1);
  mesh.volume_names[1] = "myocardium";
  for (auto const& face : boundary_faces(mesh)) {
    mesh.surfaces[tag_of(centroid(mesh.points, face))].triangles.push_back(face);
  }
  for (auto& [tag, surface] : mesh.surfaces) surface.name = generated_names[tag];
}

inline TetMesh make_heart(HeartShape const& shape, double edge_mm, double scale) {
  require_positive("the edge length", edge_mm);
  require_positive("the scale", scale);
  if (edge_mm > shape.thinnest_wall() * scale) {
    throw InputError(text("an edge length of ", edge_mm,
                          " mm cannot resolve the thinnest wall; use ",
                          shape.thinnest_wall() * scale, " mm or less"));
  }
  double const spacing = lattice_spacing(edge_mm / scale);
  auto const box = HeartShape::bounds();
  auto const extent = vec(box.high) - vec(box.low);
  double const tets = 4 * extent.x * extent.y * extent.z / std::pow(spacing, 3);
  require_mesh_fits(tets, "use longer edges");
  require_memory("the mesh", 50 * tets, "Use longer edges");

  LevelSet const level = [shape](Vec3<double> const& p) { return shape.level(p); };
  TetMesh mesh = Stuffing(level, box, spacing).take();
  thicken_thin_tets(mesh, level, spacing);
  tag_generated(mesh,
                [&](auto const& p) { return p.z == 0 ? base_tag : shape.nearest_surface(p); });
  for (auto& p : mesh.points) p = point(scale * vec(p));
  return mesh;
}

/// Appends the six tets around the diagonal of the cube at `origin`.
inline void split_cube(std::int32_t origin, std::array<std::int32_t, 3> const& stride,
                       std::vector<Tet>& tets) {
  auto const opposite = origin + stride[0] + stride[1] + stride[2];
  for (int axis = 0; axis < 3; ++axis) {
    auto const first = origin + stride[axis];
    tets.push_back({origin, first, first + stride[(axis + 1) % 3], opposite});
    tets.push_back({origin, first + stride[(axis + 2) % 3], first, opposite});
  }
}

}  // namespace detail

KORDIS_ONCE TetMesh make_slab(Point const& size_mm, double spacing_mm) {
  detail::require_positive("the spacing", spacing_mm);
  Point cubes{};
  for (int d = 0; d < 3; ++d) {
    detail::require_positive("each side of the box", size_mm[d]);
    cubes[d] = std::max(1.0, std::round(size_mm[d] / spacing_mm));
  }
  double const tets = 6 * cubes[0] * cubes[1] * cubes[2];
  detail::require_mesh_fits(tets, "use a larger spacing");
  detail::require_memory("the mesh", 30 * tets, "Use a larger spacing");
  std::array<int, 3> const n{int(cubes[0]), int(cubes[1]), int(cubes[2])};

  TetMesh mesh;
  for (int k = 0; k <= n[2]; ++k) {
    for (int j = 0; j <= n[1]; ++j) {
      for (int i = 0; i <= n[0]; ++i) {
        if (i < n[0] && j < n[1] && k < n[2]) {
          detail::split_cube(static_cast<std::int32_t>(mesh.points.size()),
                             {1, n[0] + 1, (n[0] + 1) * (n[1] + 1)}, mesh.tets);
        }
        mesh.points.push_back({size_mm[0] * (i / cubes[0]), size_mm[1] * (j / cubes[1]),
                               size_mm[2] * (k / cubes[2])});
      }
    }
  }
  detail::tag_generated(mesh, [&](Vec3<double> const& p) {
    auto const is_at = [&](int d, double side) {
      return std::abs(p[d] - side) < 0.1 * size_mm[d] / cubes[d];
    };
    if (is_at(2, 0)) return detail::lv_tag;
    if (is_at(2, size_mm[2])) return detail::epi_tag;
    if (is_at(1, 0)) return detail::apex_tag;
    return is_at(1, size_mm[1]) ? detail::base_tag : detail::side_tag;
  });
  return mesh;
}

KORDIS_ONCE TetMesh make_ventricle(double edge_mm, double scale) {
  return detail::make_heart({/*has_right_ventricle=*/false}, edge_mm, scale);
}

KORDIS_ONCE TetMesh make_biventricle(double edge_mm, double scale) {
  return detail::make_heart({/*has_right_ventricle=*/true}, edge_mm, scale);
}

}  // namespace kordis
