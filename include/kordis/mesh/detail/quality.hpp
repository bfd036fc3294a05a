#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "kordis/mesh/tet_mesh.hpp"

namespace kordis::detail {

struct Extremes {
  double least = HUGE_VAL;
  double most = -HUGE_VAL;

  void add(double value) {
    least = std::min(least, value);
    most = std::max(most, value);
  }
};

/// A tet's quality is its volume over that of the regular tet with the same root-mean-square edge:
/// 1 if it is regular, and 0 if it is flat. A triangle has its area and its angles in their place.
class MeshQuality {
 public:
  static constexpr std::size_t worst_listed = 5;
  static constexpr double flat_below = 1e-9;

  explicit MeshQuality(TetMesh const& mesh) {
    Extremes squared_edge;
    Extremes cosine;
    for (std::size_t e = 0; e < mesh.tets.size(); ++e) {
      auto const& tet = mesh.tets[e];
      auto const corner = [&](int k) { return vec(mesh.points[tet[k]]); };
      if (corner_count(tet) < 4) {
        double squares = 0;
        for (int k = 0; k < corner_count(tet); ++k) {
          auto const side = corner((k + 1) % corner_count(tet)) - corner(k);
          squared_edge.add(dot(side, side));
          squares += dot(side, side);
          if (corner_count(tet) == 3)
            cosine.add(dot(normalized(side), normalized(corner((k + 2) % 3) - corner(k))));
        }
        double const area = norm(area_vector(mesh.points, {tet[0], tet[1], tet[2]}));
        double const ratio = corner_count(tet) == 2 ? 1 : std::sqrt(12.0) * area / squares;
        add_tet(e, squares > 0 ? ratio : 0, mesh.tets.size());
        continue;
      }
      double squares = 0;
      for (auto const& [a, b] : tet_edges) {
        double const square = dot(corner(a) - corner(b), corner(a) - corner(b));
        squared_edge.add(square);
        squares += square / 6;
      }
      double const ratio =
          6 * std::sqrt(2.0) * signed_volume(mesh.points, tet) / (squares * std::sqrt(squares));
      add_tet(e, std::isfinite(ratio) ? ratio : 0, mesh.tets.size());
      Vec3<double> normal[4];
      for (int k = 0; k < 4; ++k) {
        auto const& [a, b, c] = tet_faces[k];
        normal[k] = normalized(cross(corner(b) - corner(a), corner(c) - corner(a)));
      }
      // A face without area has no normal, and NaN changes no extreme.
      for (auto const& [a, b] : tet_edges) cosine.add(-dot(normal[a], normal[b]));
    }
    edge = {std::sqrt(squared_edge.least), std::sqrt(squared_edge.most)};
    auto const degrees = [](double c) { return std::acos(std::clamp(c, -1.0, 1.0)) * 180 / pi; };
    dihedral_deg = {degrees(cosine.most), degrees(cosine.least)};
  }

  Extremes edge;
  Extremes dihedral_deg;
  double mean = 0;
  std::int64_t inverted = 0;
  std::int64_t flat = 0;
  std::vector<std::pair<double, std::size_t>> worst;  ///< quality and tet, ascending

 private:
  void add_tet(std::size_t e, double signed_quality, std::size_t count) {
    mean += std::abs(signed_quality) / static_cast<double>(count);
    std::pair const entry{std::abs(signed_quality), e};
    inverted += signed_quality <= -flat_below ? 1 : 0;
    flat += entry.first < flat_below ? 1 : 0;
    if (worst.size() == worst_listed && !(entry < worst.back())) return;
    worst.insert(std::upper_bound(worst.begin(), worst.end(), entry), entry);
    if (worst.size() > worst_listed) worst.pop_back();
  }
};

}  // namespace kordis::detail
