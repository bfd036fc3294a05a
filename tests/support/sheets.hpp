#pragma once

#include <cstdint>

#include "geometry.hpp"
#include "kordis/mesh/refine.hpp"

/// A sphere from an octahedron, with 8 times 4 to the `level` triangles that face outward.
inline kordis::TetMesh sphere_of_triangles(double radius, int level) {
  kordis::TetMesh mesh;
  mesh.points = {{1, 0, 0}, {0, 1, 0}, {-1, 0, 0}, {0, -1, 0}, {0, 0, 1}, {0, 0, -1}};
  for (int k = 0; k < 4; ++k)
    mesh.tets.insert(mesh.tets.end(), {{k, (k + 1) % 4, 4, 4}, {(k + 1) % 4, k, 5, 5}});
  for (; level > 0; --level) {
    mesh = kordis::refine(mesh);
    for (auto& p : mesh.points) p = point(radius * normalized(vec(p)));
  }
  return mesh;
}

/// Squares of this side in the plane z = 0, each cut in two.
inline kordis::TetMesh flat_sheet(int along_x, int along_y, double side) {
  kordis::TetMesh mesh;
  for (int i = 0; i <= along_x; ++i) {
    for (int j = 0; j <= along_y; ++j) {
      auto const v = static_cast<std::int32_t>(mesh.points.size());
      auto const w = v - along_y - 1;
      mesh.points.push_back({side * i, side * j, 0});
      if (i > 0 && j > 0)
        mesh.tets.insert(mesh.tets.end(), {{w - 1, v - 1, v, v}, {w - 1, v, w, w}});
    }
  }
  mesh.tet_tags.assign(mesh.tets.size(), 1);
  return mesh;
}

inline std::vector<kordis::Triangle> triangles_of(kordis::TetMesh const& mesh) {
  return kordis::detail::boundary_faces(mesh);
}
