#pragma once

#include <cmath>
#include <random>

#include "kordis/mesh/generate.hpp"

/// A slab whose points are shaken by a fifth of the spacing, but stay on its faces.
inline kordis::TetMesh rough_slab(kordis::Point const& size_mm, double spacing_mm, unsigned seed) {
  auto mesh = kordis::make_slab(size_mm, spacing_mm);
  std::mt19937 random(seed);
  for (auto& p : mesh.points) {
    for (int d = 0; d < 3; ++d) {
      double const shift = 0.4 * spacing_mm * (static_cast<double>(random()) * 0x1p-32 - 0.5);
      if (std::abs(p[d] - size_mm[d] / 2) < size_mm[d] / 2 - 1e-9) p[d] += shift;
    }
  }
  return mesh;
}
