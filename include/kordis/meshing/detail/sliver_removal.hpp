#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include "kordis/mesh/detail/stuffing.hpp"
#include "kordis/mesh/detail/topology.hpp"

namespace kordis::detail {

/// The least sine of a dihedral angle, with an obtuse one's counted as less, so that 10 and 165
/// degrees are about as bad. Negative if the tet is inverted.
inline double least_sine(std::vector<Point> const& points, Tet const& tet) {
  auto const corner = [&](int k) { return vec(points[tet[k]]); };
  Vec3<double> normals[4];
  double squares[4];
  for (int k = 0; k < 4; ++k) {
    auto const& [a, b, c] = tet_faces[k];
    normals[k] = cross(corner(b) - corner(a), corner(c) - corner(a));
    squares[k] = dot(normals[k], normals[k]) + 1e-300;
  }
  double least = 1;
  for (auto const& [a, b] : tet_edges) {
    double const along = dot(normals[a], normals[b]);
    least = std::min(least, (along > 0 ? 0.45 : 1) * (1 - along * along / squares[a] / squares[b]));
  }
  return std::copysign(std::sqrt(std::max(least, 0.0)), dot(normals[0], corner(1) - corner(0)));
}

/// Moves the corners of poor tets, by a pattern search on the worst tet around each.
class SliverRemoval {
 public:
  SliverRemoval(TetMesh& mesh, LevelSet const& level, double spacing)
      : mesh_(mesh),
        level_(level),
        spacing_(spacing),
        around_(tets_around_points(mesh)),
        is_outer_(mesh.points.size()),
        poor_(mesh.tets.size()) {
    for (auto const& face : boundary_faces(mesh)) {
      for (auto const v : face) is_outer_[v] = true;
    }
    std::iota(poor_.begin(), poor_.end(), 0);
  }

  /// The surface's points stay on it, but for those of the few tets that nothing else mends.
  void run() {
    for (double const stride : {0.12, 0.08, 0.05, 0.03})
      round(0.32, stride, /*keeps_surface=*/true);
    for (int k = 0; k < 12; ++k) round(0.24, k % 2 == 0 ? 0.06 : 0.02, /*keeps_surface=*/false);
  }

 private:
  /// A move can spoil only the tets around its point, so only those are looked at again.
  void round(double wanted, double stride, bool keeps_surface) {
    std::vector<std::int32_t> corners;
    for (auto const e : std::exchange(poor_, {})) {
      auto const& tet = mesh_.tets[e];
      if (least_sine(mesh_.points, tet) < wanted)
        corners.insert(corners.end(), tet.begin(), tet.end());
    }
    for (auto const v : distinct(corners)) {
      improve(v, stride * spacing_, keeps_surface && is_outer_[v]);
      poor_.insert(poor_.end(), around_[v].begin(), around_[v].end());
    }
    poor_ = distinct(poor_);
  }

  static std::vector<std::int32_t> distinct(std::vector<std::int32_t> list) {
    std::sort(list.begin(), list.end());
    list.erase(std::unique(list.begin(), list.end()), list.end());
    return list;
  }

  /// Stops at the first that is no better than `bound`.
  double worst_around(std::int32_t v, double bound) {
    double worst = 1;
    for (auto const e : around_[v]) {
      worst = std::min(worst, least_sine(mesh_.points, mesh_.tets[e]));
      if (worst <= bound) break;
    }
    return worst;
  }

  void improve(std::int32_t v, double stride, bool is_on_surface) {
    double best = worst_around(v, -1);
    for (int move = 0; move < 6; ++move) {
      Point const before = mesh_.points[v];
      Point trial = before;
      trial[move / 2] += move % 2 == 0 ? stride : -stride;
      if (is_on_surface) trial = point(onto_surface(level_, vec(trial), spacing_, 2));
      if (!(norm(vec(trial) - vec(before)) < 2 * stride)) continue;
      mesh_.points[v] = trial;
      if (double const reached = worst_around(v, best); reached > best) {
        best = reached;
      } else {
        mesh_.points[v] = before;
      }
    }
  }

  TetMesh& mesh_;
  LevelSet const& level_;
  double spacing_;
  Buckets<std::int32_t> around_;
  std::vector<bool> is_outer_;
  std::vector<std::int32_t> poor_;
};

}  // namespace kordis::detail
