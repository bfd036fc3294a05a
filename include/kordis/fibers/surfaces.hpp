#pragma once

#include <cstdint>
#include <vector>

#include "kordis/mesh/tet_mesh.hpp"

namespace kordis {

/// Flags that say which surfaces a point lies on. A single ventricle has no `rv`. `apex` is
/// optional. Where the wall's surfaces touch, `epi` wins over `lv`, and `lv` over `rv`.
struct OnSurface {
  /// Combine them with `|`.
  enum : std::uint8_t {
    base = 1,   ///< the cut, or the rings of the valves
    epi = 2,    ///< the epicardium
    lv = 4,     ///< the left endocardium
    rv = 8,     ///< the right endocardium
    apex = 16,  ///< where the apicobasal field is 0
  };
};

/// The tags that make up each surface.
struct SurfaceTags {
  std::vector<int> base = {1};  ///< the cut, or the rings of the valves
  std::vector<int> epi = {2};   ///< the epicardium
  std::vector<int> lv = {3};    ///< the left endocardium
  std::vector<int> rv = {4};    ///< the right endocardium, if there is one
  std::vector<int> apex = {};   ///< may be empty
};

/// The `OnSurface` flags of each point of a mesh. Tags that the mesh lacks mark nothing.
inline std::vector<std::uint8_t> surface_flags(TetMesh const& mesh, SurfaceTags const& tags = {}) {
  std::vector<std::uint8_t> flags(mesh.points.size(), 0);
  auto const mark = [&](std::vector<int> const& surface, std::uint8_t flag) {
    for (int const tag : surface) {
      auto const found = mesh.surfaces.find(tag);
      if (found == mesh.surfaces.end()) continue;
      for (auto const& triangle : found->second.triangles) {
        for (auto const v : triangle) flags[v] |= flag;
      }
    }
  };
  mark(tags.base, OnSurface::base);
  mark(tags.epi, OnSurface::epi);
  mark(tags.lv, OnSurface::lv);
  mark(tags.rv, OnSurface::rv);
  mark(tags.apex, OnSurface::apex);
  return flags;
}

}  // namespace kordis
