#pragma once

// Tells the parts of a heart's boundary apart without a plane. A cavity's lining sees mostly other
// walls. The epicardium faces away from the nearest lining, and the base faces along it.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <queue>
#include <utility>
#include <vector>

#include "kordis/mesh/detail/point_tree.hpp"
#include "kordis/mesh/detail/skin.hpp"

namespace kordis::detail {

class CurvedBoundary {
 public:
  using Faces = Skin::Faces;

  CurvedBoundary(std::vector<Point> const& points, std::vector<Triangle> const& boundary)
      : points_(points),
        skin_(points, boundary),
        normals_(points.size()),
        part_(boundary.size(), outside) {
    for (auto const& face : boundary) {
      auto const twice = area_vector(points, face);
      area_ += norm(twice) / 2;
      for (auto const v : face) normals_[v] += twice;
    }
    edge_ = 1.5 * std::sqrt(area_ / skin_.size());
    smooth(normals_);
    find_cavities(shade(boundary));
    if (cavities_ > 0) find_base();
  }

  int cavities() const { return cavities_; }
  Skin const& skin() const { return skin_; }
  Faces base() const { return faces_of(rim); }
  Faces epicardium() const { return faces_of(outside); }
  Faces cavity(int k) const { return faces_of(k); }

 private:
  enum Part : int { outside = -1, rim = -2 };

  Faces faces_of(int part) const {
    Faces faces;
    for (std::int32_t f = 0; f < skin_.size(); ++f) {
      if (part_[f] == part) faces.push_back(f);
    }
    return faces;
  }

  template <class Has>
  std::vector<Faces> patches(Has const& has) const {
    return skin_.patches(has, [](auto /*f*/, auto /*g*/) { return true; });
  }

  template <class T>
  T in_face(std::vector<T> const& at_points, std::int32_t f) const {
    return (1.0 / 3) * (at_points[skin_[f][0]] + at_points[skin_[f][1]] + at_points[skin_[f][2]]);
  }

  /// Over about 2 mm of a human heart, or one edge, which hides the teeth of a ragged cut.
  template <class T>
  void smooth(std::vector<T>& at_points) const {
    std::vector<int> around(at_points.size(), 0);
    for (std::int32_t f = 0; f < skin_.size(); ++f) {
      for (auto const v : skin_[f]) ++around[v];
    }
    for (double passes = 6e-5 * area_ / (edge_ * edge_); passes > 0; passes -= 1) {
      std::vector<T> means(at_points.size());
      for (std::int32_t f = 0; f < skin_.size(); ++f) {
        for (auto const v : skin_[f]) means[v] += (1.0 / around[v]) * in_face(at_points, f);
      }
      at_points = std::move(means);
    }
  }

  /// The share of the light at each point that the mesh takes away.
  std::vector<double> shade(std::vector<Triangle> const& boundary) const {
    TriangleTree const tree(points_, boundary);
    int const rays = std::clamp(600'000 / skin_.size(), 2, 24);
    std::vector<double> shades(points_.size(), 0);
    double turn = 0;
    for (std::size_t v = 0; v < points_.size(); ++v) {
      if (!(norm(normals_[v]) > 0)) continue;
      auto const up = normalized(normals_[v]);
      auto const x = any_perpendicular(up);
      for (int k = 0; k < rays; ++k) {
        turn += pi * (3 - std::sqrt(5.0));
        double const sine = std::sqrt((k + 0.5) / rays);
        auto const ray = sine * (std::cos(turn) * x + std::sin(turn) * cross(up, x)) +
                         std::sqrt(1 - sine * sine) * up;
        if (tree.is_hit(vec(points_[v]) + 0.5 * edge_ * up, ray)) shades[v] += 1.0 / rays;
      }
    }
    smooth(shades);
    return shades;
  }

  /// Floods from the darkest parts, so that two cavities do not run into each other.
  void find_cavities(std::vector<double> const& shades) {
    Buckets<std::int32_t> around(points_.size(), [&](auto const& put) {
      for (std::int32_t f = 0; f < skin_.size(); ++f) {
        for (auto const v : skin_[f]) put(v, f);
      }
    });
    std::priority_queue<std::pair<double, std::int32_t>> front;
    auto const take = [&](std::int32_t f, int cavity) {
      part_[f] = cavity;
      front.emplace(in_face(shades, f), f);
    };
    for (auto const& depth : patches([&](auto f) { return in_face(shades, f) > 0.7; })) {
      if (skin_.moments(depth).area < area_ / 50) continue;
      for (auto const f : depth) take(f, cavities_);
      ++cavities_;
    }
    while (!front.empty()) {
      auto const f = front.top().second;
      front.pop();
      for (auto const v : skin_[f]) {
        for (auto const g : around[v]) {
          if (part_[g] == outside && in_face(shades, g) > 0.4) take(g, part_[f]);
        }
      }
    }
  }

  void find_base() {
    std::vector<Triangle> lining;
    std::vector<bool> is_lining(points_.size(), false);
    for (std::int32_t f = 0; f < skin_.size(); ++f) {
      if (part_[f] < 0) continue;
      lining.push_back(skin_[f]);
      for (auto const v : skin_[f]) is_lining[v] = true;
    }
    auto const touches_lining = [&](std::int32_t f) {
      return is_lining[skin_[f][0]] || is_lining[skin_[f][1]] || is_lining[skin_[f][2]];
    };
    TriangleTree const tree(points_, lining);
    std::vector<bool> is_outside(points_.size(), false);
    for (auto const f : faces_of(outside)) {
      for (auto const v : skin_[f]) is_outside[v] = true;
    }
    PointTree const mouths(points_, [&](auto v) { return is_lining[v] && is_outside[v]; });
    std::vector<bool> faces_along(skin_.size(), false);
    for (auto const f : faces_of(outside)) {
      auto const centre = skin_.centre(f);
      auto const nearest = tree.nearest(centre, HUGE_VAL);
      // The groove between two ventricles faces along their linings too, but is far from a mouth.
      bool const is_at_mouth = mouths.nearest(centre).distance < 1.2 * nearest.distance + edge_;
      faces_along[f] = touches_lining(f) ||
                       (is_at_mouth && dot(normalized(in_face(normals_, f)),
                                           centre - nearest.place) < 0.7 * nearest.distance);
    }
    for (auto const& patch : patches([&](auto f) { return faces_along[f]; })) {
      if (std::none_of(patch.begin(), patch.end(), touches_lining)) continue;
      for (auto const f : patch) part_[f] = rim;
    }
    auto const rest = patches([&](auto f) { return part_[f] == outside; });
    for (std::size_t k = 1; k < rest.size(); ++k) {
      for (auto const f : rest[k]) part_[f] = rim;
    }
  }

  std::vector<Point> const& points_;
  Skin skin_;
  std::vector<Vec3<double>> normals_;  ///< at points, smoothed
  std::vector<int> part_;              ///< of each face: a `Part`, or the number of its cavity
  double area_ = 0;
  double edge_ = 0;
  int cavities_ = 0;
};

}  // namespace kordis::detail
