#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include "kordis/mesh/detail/disjoint_sets.hpp"
#include "kordis/mesh/detail/topology.hpp"
#include "kordis/mesh/detail/triangle_tree.hpp"

namespace kordis::detail {

/// A mesh's boundary faces, and how they hang together.
class Skin {
 public:
  using Faces = std::vector<std::int32_t>;

  /// Sums over some faces.
  struct Moments {
    double area = 0;
    Vec3<double> centre;
    Vec3<double> normal;  ///< the mean, which is short if they are curved
    double volume = 0;    ///< of their cone from the centre; negative for a cavity
  };

  /// Keeps a reference to the points. `boundary` is as `boundary_faces` gives it.
  Skin(std::vector<Point> const& points, std::vector<Triangle> boundary)
      : points_(points), faces_(std::move(boundary)), starts_(points_.size() + 1, 0) {
    for (auto const& face : faces_) ++starts_[ascending(face)[0] + 1];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    using End = std::pair<std::int32_t, std::int32_t>;  // an edge's higher end, and its face
    Buckets<End> edges(points_.size(), [&](auto const& put) {
      for (std::int32_t f = 0; f < size(); ++f) {
        auto const [a, b, c] = ascending(faces_[f]);
        put(a, {b, f});
        put(a, {c, f});
        put(b, {c, f});
      }
    });
    neighbours_.reserve(3 * faces_.size() / 2);
    for (std::size_t v = 0; v < points_.size(); ++v) {
      auto const [first, last] = edges[v];
      std::sort(first, last);
      for (auto const* end = first; last - end > 1; ++end) {
        if (end[0].first == end[1].first) neighbours_.push_back({end[0].second, end[1].second});
      }
    }
  }

  std::int32_t size() const { return static_cast<std::int32_t>(faces_.size()); }
  Triangle const& operator[](std::int32_t f) const { return faces_[f]; }

  Vec3<double> centre(std::int32_t f) const { return centroid(points_, faces_[f]); }
  Vec3<double> normal(std::int32_t f) const { return normalized(area_vector(points_, faces_[f])); }

  /// The face with these corners, or -1.
  std::int32_t find(Triangle const& triangle) const {
    // They are in the order of their sorted corners.
    auto const wanted = ascending(triangle);
    auto const last = faces_.begin() + starts_[wanted[0] + 1];
    auto const found = std::lower_bound(
        faces_.begin() + starts_[wanted[0]], last, wanted,
        [](Triangle const& face, Triangle const& corners) { return ascending(face) < corners; });
    if (found == last || ascending(*found) != wanted) return -1;
    return static_cast<std::int32_t>(found - faces_.begin());
  }

  /// The faces that `has(f)`, in groups that are connected across edges which `joins(f, g)`. Those
  /// with the most faces come first.
  template <class Has, class Joins>
  std::vector<Faces> patches(Has const& has, Joins const& joins) const {
    HostDisjointSets sets(faces_.size());
    for (auto const& [f, g] : neighbours_) {
      if (has(f) && has(g) && joins(f, g)) sets.join(f, g);
    }
    std::vector<Faces> groups;
    std::vector<std::int32_t> group_of(faces_.size());
    for (std::int32_t f = 0; f < size(); ++f) {
      if (!has(f)) continue;
      auto const root = sets.root(f);
      if (root == f) {
        group_of[f] = static_cast<std::int32_t>(groups.size());
        groups.emplace_back();
      }
      groups[group_of[root]].push_back(f);
    }
    sort_by_size(groups);
    return groups;
  }

  Moments moments(Faces const& some) const {
    Moments sum;
    for (auto const f : some) {
      auto const area = 0.5 * area_vector(points_, faces_[f]);
      sum.area += norm(area);
      sum.centre += norm(area) * centre(f);
      sum.normal += area;
      sum.volume += dot(area, centre(f));
    }
    if (!(sum.area > 0)) return {};
    auto const middle = (1 / sum.area) * sum.centre;
    return {sum.area, middle, (1 / sum.area) * sum.normal,
            (sum.volume - dot(sum.normal, middle)) / 3};
  }

 private:
  static Triangle ascending(Triangle const& t) {
    auto const low = std::min(t[0], std::min(t[1], t[2]));
    auto const high = std::max(t[0], std::max(t[1], t[2]));
    return {low, t[0] ^ t[1] ^ t[2] ^ low ^ high, high};
  }

  static void sort_by_size(std::vector<Faces>& groups) {
    std::sort(groups.begin(), groups.end(), [](Faces const& a, Faces const& b) {
      return a.size() != b.size() ? a.size() > b.size() : a[0] < b[0];
    });
  }

  std::vector<Point> const& points_;
  std::vector<Triangle> faces_;
  std::vector<std::int32_t> starts_;  ///< of the faces whose lowest corner is each point
  std::vector<std::array<std::int32_t, 2>> neighbours_;
};

}  // namespace kordis::detail
