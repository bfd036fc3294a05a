#pragma once

// Isosurface stuffing (Labelle and Shewchuk 2007) of a body cut off at z = 0: fill it with a
// body-centred cubic lattice, move lattice points that are near the surface onto it, and clip the
// tets that still cross it. Moving the near points first is what prevents slivers.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

#include "kordis/mesh/detail/bounds.hpp"
#include "kordis/mesh/detail/topology.hpp"
#include "kordis/mesh/tet_mesh.hpp"

namespace kordis::detail {

/// Negative inside the body, near the distance to its surface, and even in z.
using LevelSet = std::function<double(Vec3<double> const&)>;

/// The nearby point of the surface. One in the plane z = 0 stays in it, as the body is even in z.
inline Vec3<double> onto_surface(LevelSet const& level, Vec3<double> p, double spacing,
                                 int most_iterations = 20) {
  double const h = 1e-5 * spacing;
  for (int iteration = 0; iteration < most_iterations; ++iteration) {
    double const value = level(p);
    if (std::abs(value) < 1e-11 * spacing) break;
    auto const slope = [&](Vec3<double> const& d) {
      return (level(p + d) - level(p - d)) / (2 * h);
    };
    Vec3<double> const gradient{slope({h, 0, 0}), slope({0, h, 0}),
                                p.z == 0 ? 0 : slope({0, 0, h})};
    p = p - (value / dot(gradient, gradient)) * gradient;
  }
  return p;
}

/// The side of a cube that gives this mean edge. Six of a lattice point's 14 edges are a cube's
/// side, and eight are half its diagonal.
inline double lattice_spacing(double mean_edge) {
  return mean_edge * 14 / (6 + 4 * std::sqrt(3.0));
}

class Stuffing {
 public:
  /// `box` holds the body; its top is taken to be z = 0. `spacing` is the side of a cube.
  /// `distance` is for a `level` that is too shallow in thin walls.
  Stuffing(LevelSet level, Bounds const& box, double spacing, LevelSet const& distance = {})
      : level_(std::move(level)), distance_(distance ? distance : level_), spacing_(spacing) {
    build_lattice(box);
    EdgeTable const edges(mesh_.points.size(), mesh_.tets);
    move_near_points(edges);
    clip(edges);
    drop_unused_points(mesh_);
  }

  TetMesh take() { return std::move(mesh_); }

 private:
  using Cube = std::array<int, 3>;

  // A lattice point moves if the surface cuts one of its edges nearer than this fraction.
  static constexpr double reach = 0.36;

  void build_lattice(Bounds const& box) {
    Cube first{};
    for (int d = 0; d < 3; ++d) {
      first[d] = static_cast<int>(std::floor(box.low[d] / spacing_)) - 1;
      cubes_[d] = (d == 2 ? 0 : static_cast<int>(std::ceil(box.high[d] / spacing_)) + 1) - first[d];
    }
    for_each_cube(1, [&](Cube const& c) {
      for (double const shift : {0.0, 0.5}) {
        mesh_.points.push_back({(first[0] + c[0] + shift) * spacing_,
                                (first[1] + c[1] + shift) * spacing_,
                                (first[2] + c[2] + shift) * spacing_});
        values_.push_back(level_(vec(mesh_.points.back())));
      }
    });
    for_each_cube(0, [&](Cube const& c) {
      for (int d = 0; d < 3; ++d) add_tets_across_face(c, d);
    });
  }

  template <class Visit>
  void for_each_cube(int extra, Visit const& visit) const {
    for (int k = 0; k < cubes_[2] + extra; ++k) {
      for (int j = 0; j < cubes_[1] + extra; ++j) {
        for (int i = 0; i < cubes_[0] + extra; ++i) visit(Cube{i, j, k});
      }
    }
  }

  std::int32_t corner(Cube const& c) const {
    return 2 * (c[0] + (cubes_[0] + 1) * (c[1] + (cubes_[1] + 1) * c[2]));
  }

  static Cube next(Cube c, int axis) {
    ++c[axis % 3];
    return c;
  }

  void add_tets_across_face(Cube const& cube, int axis) {
    Cube const beyond = next(cube, axis);
    std::array<std::int32_t, 4> const ring{corner(beyond), corner(next(beyond, axis + 1)),
                                           corner(next(next(beyond, axis + 1), axis + 2)),
                                           corner(next(beyond, axis + 2))};
    auto const centre = corner(cube) + 1;
    if (beyond[axis] < cubes_[axis]) {
      for (int k = 0; k < 4; ++k) add_if_inside({centre, ring[0] + 1, ring[k], ring[(k + 1) % 4]});
    } else if (axis == 2) {
      add_if_inside({centre, ring[0], ring[1], ring[2]});
      add_if_inside({centre, ring[0], ring[2], ring[3]});
    }
  }

  bool has_inside_corner(Tet const& tet) const {
    return std::any_of(tet.begin(), tet.end(), [&](std::int32_t v) { return values_[v] < 0; });
  }

  void add_if_inside(Tet const& tet) {
    if (has_inside_corner(tet)) mesh_.tets.push_back(tet);
  }

  bool is_cut(std::int32_t a, std::int32_t b) const { return values_[a] * values_[b] < 0; }

  Vec3<double> along(std::int32_t a, std::int32_t b, double fraction) const {
    return vec(mesh_.points[a]) + fraction * (vec(mesh_.points[b]) - vec(mesh_.points[a]));
  }

  double cut_fraction(std::int32_t a, std::int32_t b) const {
    double low = 0;
    double high = 1;
    for (int halving = 0; halving < 40; ++halving) {
      double const middle = (low + high) / 2;
      ((level_(along(a, b, middle)) < 0) == (values_[a] < 0) ? low : high) = middle;
    }
    return low;
  }

  void move_near_points(EdgeTable const& edges) {
    struct Move {
      double fraction;
      std::int32_t from;
      std::int32_t toward;
    };
    std::vector<Move> moves;
    for (auto const& [a, b] : edges.ends()) {
      if (!is_cut(a, b)) continue;
      double const fraction = cut_fraction(a, b);
      if (fraction < reach) moves.push_back({fraction, a, b});
      if (1 - fraction < reach) moves.push_back({1 - fraction, b, a});
    }
    std::stable_sort(moves.begin(), moves.end(),
                     [](Move const& a, Move const& b) { return a.fraction < b.fraction; });
    for (auto const& move : moves) {
      if (!is_cut(move.from, move.toward)) continue;
      auto target = along(move.from, move.toward, move.fraction);
      if (mesh_.points[move.from][2] == 0) target.z = 0;
      mesh_.points[move.from] = point(onto_surface(level_, target, spacing_));
      values_[move.from] = 0;
    }
  }

  // A tet with every corner on the surface is usually a flat cap. In a wall one tet thick it is
  // the wall, and its centroid lies well inside.
  bool spans_wall(Tet const& tet) const {
    return std::all_of(tet.begin(), tet.end(), [&](std::int32_t v) { return values_[v] == 0; }) &&
           distance_(centroid(mesh_.points, tet)) < -0.1 * spacing_;
  }

  void clip(EdgeTable const& edges) {
    std::vector<std::int32_t> cut_points(edges.ends().size(), -1);
    auto const cut = [&](std::int32_t inside, std::int32_t other) {
      if (values_[other] == 0) return other;
      auto& index = cut_points[edges.find(inside, other)];
      if (index < 0) {
        index = static_cast<std::int32_t>(mesh_.points.size());
        mesh_.points.push_back(point(along(inside, other, cut_fraction(inside, other))));
      }
      return index;
    };
    for (Tet tet : std::exchange(mesh_.tets, {})) {
      if (!has_inside_corner(tet) && !spans_wall(tet)) continue;
      std::sort(tet.begin(), tet.end(), [&](auto a, auto b) { return values_[a] < values_[b]; });
      auto const [a, b, c, d] = tet;
      if (values_[d] <= 0) {
        emit(tet);
      } else if (values_[b] >= 0) {
        emit({a, cut(a, b), cut(a, c), cut(a, d)});
      } else if (values_[c] >= 0) {
        emit_prism({a, cut(a, c), cut(a, d)}, {b, cut(b, c), cut(b, d)});
      } else {
        emit_prism({a, b, c}, {cut(a, d), cut(b, d), cut(c, d)});
      }
    }
  }

  // Each four-sided face is cut from its lowest-numbered point, so that neighbours agree. A prism
  // with one edge collapsed is a pyramid, and one of its three tets vanishes.
  void emit_prism(Triangle bottom, Triangle top) {
    auto const lowest = [](Triangle const& t) { return std::min_element(t.begin(), t.end()); };
    if (*lowest(top) < *lowest(bottom)) std::swap(bottom, top);
    auto const turn = lowest(bottom) - bottom.begin();
    std::rotate(bottom.begin(), bottom.begin() + turn, bottom.end());
    std::rotate(top.begin(), top.begin() + turn, top.end());
    emit({bottom[0], top[0], top[1], top[2]});
    int const low = std::min(bottom[1], top[2]) < std::min(bottom[2], top[1]) ? 1 : 2;
    emit({bottom[0], bottom[1], bottom[2], top[3 - low]});
    emit({bottom[0], bottom[low], top[1], top[2]});
  }

  void emit(Tet tet) {
    for (auto const& [a, b] : tet_edges) {
      if (tet[a] == tet[b]) return;
    }
    if (signed_volume(mesh_.points, tet) < 0) std::swap(tet[2], tet[3]);
    mesh_.tets.push_back(tet);
  }

  LevelSet level_;
  LevelSet distance_;
  double spacing_;
  Cube cubes_{};
  TetMesh mesh_;
  std::vector<double> values_;
};

}  // namespace kordis::detail
