#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <map>
#include <utility>

#include "kordis/core/detail/require.hpp"
#include "kordis/mesh/detail/sheets.hpp"
#include "kordis/mesh/generate.hpp"

namespace kordis {
namespace detail {

/// A sphere of radius 1, from an icosahedron whose edges are cut into `parts`.
inline TetMesh geodesic_sphere(int parts) {
  double const golden = (1 + std::sqrt(5.0)) / 2;
  std::vector<Vec3<double>> corners;
  for (double const a : {-1.0, 1.0}) {
    for (double const b : {-golden, golden})
      corners.insert(corners.end(), {{0, a, b}, {a, b, 0}, {b, 0, a}});
  }
  TetMesh mesh;
  std::map<std::array<int, 12>, std::int32_t> by_weights;
  auto const add_face = [&](int a, int b, int c) {
    auto const at = [&](int i, int j) {
      std::array<int, 12> weights{};
      weights[a] = parts - i - j;
      weights[b] = i;
      weights[c] = j;
      auto const [found, is_new] = by_weights.try_emplace(weights, mesh.points.size());
      if (is_new)
        mesh.points.push_back(point(normalized(1.0 * weights[a] * corners[a] +
                                               1.0 * i * corners[b] + 1.0 * j * corners[c])));
      return found->second;
    };
    for (int i = 0; i < parts; ++i) {
      for (int j = 0; i + j < parts; ++j) {
        mesh.tets.push_back({at(i, j), at(i + 1, j), at(i, j + 1), at(i, j + 1)});
        if (j > 0) mesh.tets.push_back({at(i, j), at(i + 1, j - 1), at(i + 1, j), at(i + 1, j)});
      }
    }
  };
  auto const are_joined = [&](int a, int b) { return norm(corners[a] - corners[b]) < 2.1; };
  for (int a = 0; a < 12; ++a) {
    for (int b = 0; b < a; ++b) {
      for (int c = 0; c < b; ++c) {
        if (!are_joined(a, b) || !are_joined(b, c) || !are_joined(a, c)) continue;
        dot(corners[a], cross(corners[b], corners[c])) > 0 ? add_face(a, b, c) : add_face(a, c, b);
      }
    }
  }
  return mesh;
}

}  // namespace detail

KORDIS_ONCE TetMesh make_atrium(double edge_mm, double scale) {
  using namespace detail;
  require_positive("the scale", scale);
  if (!(edge_mm > 0 && edge_mm <= 3 * scale))
    throw InputError(
        text("the edges must be above 0 and at most ", 3 * scale, " mm, not ", edge_mm));
  double const parts = std::round(30 * scale / edge_mm);
  require_mesh_fits(20 * parts * parts, "use longer edges");
  auto mesh = geodesic_sphere(static_cast<int>(parts));

  // Caps of the sphere, by their middles and their radii in radians. The last is no opening.
  struct Cap {
    char const* name;
    Vec3<double> middle;
    double radius;
  };
  Cap const caps[] = {{"mv", {0, 0, -1}, 0.6},
                      {"lspv", normalized(Vec3<double>{0.7, 0, 0.7}), 0.18},
                      {"lipv", normalized(Vec3<double>{0.7, 0.6, 0.3}), 0.18},
                      {"rspv", normalized(Vec3<double>{-0.7, 0, 0.7}), 0.18},
                      {"ripv", normalized(Vec3<double>{-0.7, 0.6, 0.3}), 0.18},
                      {"laa", normalized(Vec3<double>{0.7, -0.7, 0.1}), 0.12}};
  constexpr int appendage = 6;
  auto const angle_to = [](Cap const& cap, Vec3<double> const& p) {
    return std::atan2(norm(cross(cap.middle, p)), dot(cap.middle, p));
  };
  // Points near a rim move onto it, so that cutting there leaves it round.
  std::vector<int> tags(mesh.points.size(), 0);
  std::vector<bool> is_cut(mesh.points.size(), false);
  for (std::size_t v = 0; v < tags.size(); ++v) {
    auto p = vec(mesh.points[v]);
    for (int k = 0; k < appendage; ++k) {
      double const beyond = (angle_to(caps[k], p) - caps[k].radius) * parts;
      if (beyond > 0.5) continue;
      tags[v] = k + 1;
      if (tags[v] == appendage) continue;
      is_cut[v] = beyond < -0.8;
      auto const aside = p - dot(p, caps[k].middle) * caps[k].middle;
      if (!is_cut[v])
        p = std::cos(caps[k].radius) * caps[k].middle +
            std::sin(caps[k].radius) * normalized(aside);
    }
    double const swelling =
        1 + 0.3 * std::exp(-std::pow(angle_to(caps[appendage - 1], p) / 0.35, 2));
    mesh.points[v] = point((scale * swelling) * Vec3<double>{28 * p.x, 22 * p.y, 24 * p.z});
  }
  std::vector<Triangle> kept;
  for (auto const& [a, b, c, again] : std::exchange(mesh.tets, {})) {
    bool const is_inside = tags[a] != 0 && tags[b] != 0 && tags[c] != 0;
    if (is_inside && tags[a] == appendage) {
      mesh.surfaces[appendage].triangles.push_back({a, b, c});
    } else if (is_inside || is_cut[a] || is_cut[b] || is_cut[c]) {
      continue;
    }
    kept.push_back({a, b, c});
    mesh.tets.push_back({a, b, c, again});
  }
  for_each_edge(mesh.points.size(), kept, [&](auto a, auto b, auto const& faces) {
    if (faces.size() == 1 && tags[a] + tags[b] > 0)
      mesh.surfaces[std::max(tags[a], tags[b])].triangles.push_back({a, b, b});
  });
  for (auto& [tag, surface] : mesh.surfaces) surface.name = caps[tag - 1].name;
  drop_unused_points(mesh);
  mesh.tet_tags.assign(mesh.tets.size(), 1);
  mesh.volume_names[1] = "left atrium";
  return mesh;
}

}  // namespace kordis
