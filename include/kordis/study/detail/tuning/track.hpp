#pragma once

// A track is a short bar of tissue with one fiber direction, along which a plane wave runs.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <optional>
#include <vector>

#include "kordis/fem/simplex.hpp"
#include "kordis/fem/tet.hpp"
#include "kordis/mesh/tet_mesh.hpp"
#include "kordis/study/detail/directions.hpp"
#include "kordis/study/detail/schemes.hpp"

namespace kordis::detail {

/// A box whose sides lie along fiber, sheet and normal.
struct Bar {
  Vec3<double> centre;
  Vec3<double> along[3];
  double half_mm[3];

  KORDIS_INLINE Vec3<double> in_axes(Vec3<double> const& v) const {
    return {dot(along[0], v), dot(along[1], v), dot(along[2], v)};
  }
  KORDIS_INLINE Vec3<double> place_of(Vec3<double> const& p) const { return in_axes(p - centre); }
  KORDIS_INLINE bool holds(Vec3<double> const& p) const {
    auto const at = place_of(p);
    return math::fabs(at.x) <= half_mm[0] && math::fabs(at.y) <= half_mm[1] &&
           math::fabs(at.z) <= half_mm[2];
  }
};

/// What every rank knows of a track.
struct Course {
  Bar bar;
  int axis;              ///< of the bar, along which the wave runs
  double spacing_mm;     ///< of the elements
  double unit_mm;        ///< over which a wave forgets what lies behind it; see `track_unit_mm`
  Point timed_mm = {};   ///< the wave is timed this far to each side of the bar's middle
  double run_in_mm = 0;  ///< and no nearer than this to the start

  double length_mm() const { return 2 * bar.half_mm[axis]; }
  double from_start_mm(Vec3<double> const& p) const {
    return bar.place_of(p)[axis] + bar.half_mm[axis];
  }
  double paced_mm() const { return 1.5 * unit_mm; }

  /// The wave is timed in two stretches, away from both ends. Elsewhere this is -1.
  int stretch_of(Vec3<double> const& p) const {
    double const at_mm = from_start_mm(p);
    for (int k = 0; k < 3; ++k) {
      if (k != axis && std::abs(bar.place_of(p)[k]) > timed_mm[k]) return -1;
    }
    // An end of the bar speeds the wave up for about two units.
    double const first = std::max({0.26 * length_mm(), 3 * unit_mm, run_in_mm});
    double const last = length_mm() - std::max(0.14 * length_mm(), 2 * unit_mm);
    if (at_mm < first || at_mm > last) return -1;
    return at_mm < (first + last) / 2 ? 0 : 1;
  }

  /// Moves the ends to the first and the last of these points.
  void fit_to(std::vector<Point> const& points) {
    double low = length_mm();
    double high = 0;
    for (auto const& p : points) {
      low = std::min(low, from_start_mm(vec(p)));
      high = std::max(high, from_start_mm(vec(p)));
    }
    bar.centre += ((low + high - length_mm()) / 2) * bar.along[axis];
    bar.half_mm[axis] = (high - low) / 2;
  }
};

/// An element, or on a fine mesh a little more than the foot of the wave, which is D / v long.
inline double track_unit_mm(double element_mm, double foot_mm) {
  return std::max(element_mm, 1.5 * foot_mm);
}

/// What a bar's ragged sides do to a wave spreads inwards at the velocity of that direction. So it
/// is this much wider along axis `side`, and the wave is timed before that arrives.
inline double widening(Point const& velocities, int axis, int side) {
  return std::clamp(velocities[side] / velocities[axis], 1.0, 4.0);
}

/// Turns activation times in one stretch of a track into the square of the slowness.
///
/// A piece's sides are ragged, and may be oblique to the wave. No current crosses them, so the
/// eikonal equation with diffusion still gives: the mean of grad T . M grad T is 1, where M holds
/// the squared velocities. By Hill's lemma that mean is the fitted gradient times M times the mean
/// gradient, in which the jitter of single nodes has averaged out.
struct TimedStretch {
  std::vector<std::int32_t> nodes;
  std::vector<Vec3<double>> places;   ///< in the bar's axes, from their own mean
  std::vector<Vec3<double>> weights;  ///< of the times, in the mean gradient

  double share_activated(std::vector<double> const& times) const {
    auto const has_fired = [&](std::int32_t v) { return times[v] >= 0; };
    return static_cast<double>(std::count_if(nodes.begin(), nodes.end(), has_fired)) /
           static_cast<double>(std::max<std::size_t>(nodes.size(), 1));
  }

  /// `velocities` are relative to that along the wave.
  double squared_slowness(std::vector<double> const& times, Vec3<double> const& velocities) const {
    double count = 0;
    double mean_time = 0;
    Vec3<double> middle;
    for_activated(times, [&](std::size_t i, double time) {
      count += 1;
      mean_time += time;
      middle += places[i];
    });
    mean_time /= count;
    middle = (1 / count) * middle;
    Tensor3 spread{0, 0, 0, 0, 0, 0};
    Vec3<double> moment;
    for_activated(times, [&](std::size_t i, double time) {
      spread = plus_outer(spread, 1, places[i] - middle);
      moment += (time - mean_time) * (places[i] - middle);
    });
    // A sheet or a line has no spread across it.
    double const tiny = 1e-5 * (spread.xx + spread.yy + spread.zz);
    spread.xx += tiny;
    spread.yy += tiny;
    spread.zz += tiny;
    auto const fitted = inverse(spread) * moment;
    auto mean = fitted;
    for_activated(times, [&](std::size_t i, double time) {
      mean += (time - mean_time - dot(fitted, places[i] - middle)) * weights[i];
    });
    double sum = 0;
    for (int k = 0; k < 3; ++k) sum += velocities[k] * velocities[k] * fitted[k] * mean[k];
    return sum;
  }

 private:
  template <class Work>
  void for_activated(std::vector<double> const& times, Work const& work) const {
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      if (times[nodes[i]] >= 0) work(i, times[nodes[i]]);
    }
  }
};

/// Collects the elements of a track into its stretches.
class StretchBuilder {
 public:
  StretchBuilder(Course const& course, std::size_t points)
      : course_(course), sums_{Sums(points), Sums(points)} {}

  /// An element with this centre and volume has a basis function at `node` with this gradient.
  void add(Vec3<double> const& centre, double volume, std::int64_t node,
           Vec3<double> const& gradient) {
    int const k = course_.stretch_of(centre);
    if (k < 0) return;
    auto& sum = sums_[k][node];
    sum = sum.value_or(Vec3<double>{}) + volume * course_.bar.in_axes(gradient);
    corner_volumes_[k] += volume;
  }

  /// `places` are where the nodes' times are taken.
  std::array<TimedStretch, 2> take(std::vector<Point> const& places, int corners) const {
    std::array<TimedStretch, 2> stretches;
    for (int k = 0; k < 2; ++k) {
      for (std::size_t v = 0; v < places.size(); ++v) {
        auto const& sum = sums_[k][v];
        if (!sum) continue;
        stretches[k].nodes.push_back(static_cast<std::int32_t>(v));
        stretches[k].places.push_back(course_.bar.place_of(vec(places[v])));
        stretches[k].weights.push_back((corners / corner_volumes_[k]) * *sum);
      }
    }
    return stretches;
  }

 private:
  using Sums = std::vector<std::optional<Vec3<double>>>;

  Course course_;
  std::array<Sums, 2> sums_;
  std::array<double, 2> corner_volumes_ = {};
};

struct Track {
  Course course;
  SchemeTraits scheme;
  TetMesh mesh = {};                           ///< empty for a grid
  Point grid_mm = {};                          ///< its sides
  std::vector<std::int32_t> voxels = {};       ///< `no_tissue` outside the bar
  std::array<TimedStretch, 2> stretches = {};  ///< which have no nodes on ranks that do not run it
};

/// The largest connected part of these tets, with only its own points.
inline TetMesh largest_part(std::vector<Point> const& points, std::vector<Tet> const& tets) {
  std::vector<std::int32_t> parent(points.size());
  std::iota(parent.begin(), parent.end(), 0);
  auto const root_of = [&](std::int32_t v) {
    while (parent[v] != v) v = parent[v] = parent[parent[v]];
    return v;
  };
  for (auto const& tet : tets) {
    for (auto const v : tet) parent[root_of(v)] = root_of(tet[0]);
  }
  std::vector<std::int64_t> sizes(points.size());
  for (auto const& tet : tets) ++sizes[root_of(tet[0])];
  auto const largest = std::max_element(sizes.begin(), sizes.end()) - sizes.begin();
  TetMesh part;
  std::vector<std::int32_t> numbers(points.size(), -1);
  for (auto tet : tets) {
    if (root_of(tet[0]) != largest) continue;
    for (auto& v : tet) {
      if (numbers[v] < 0) {
        numbers[v] = static_cast<std::int32_t>(part.points.size());
        part.points.push_back(points[v]);
      }
      v = numbers[v];
    }
    part.tets.push_back(tet);
  }
  return part;
}

/// Lays a curved sheet into the bar's plane, where one fiber direction fits all its triangles.
/// Nothing is left if that plane lacks the fiber or the wave's way.
inline void flatten(Course const& course, TetMesh& piece) {
  auto const& bar = course.bar;
  auto const normal_of = [&](Tet const& one) {
    return bar.in_axes(area_vector(piece.points, {one[0], one[1], one[2]}));
  };
  Point areas{};
  for (auto const& one : piece.tets) {
    for (int k = 0; k < 3; ++k) areas[k] += std::abs(normal_of(one)[k]);
  }
  auto const up = static_cast<int>(std::max_element(areas.begin(), areas.end()) - areas.begin());
  auto const is_steep = [&](Tet const& one) {
    return up == 0 || up == course.axis ||
           std::abs(normal_of(one)[up]) < 0.8 * norm(normal_of(one));
  };
  piece.tets.erase(std::remove_if(piece.tets.begin(), piece.tets.end(), is_steep),
                   piece.tets.end());
  for (auto& p : piece.points) p = point(vec(p) - bar.place_of(vec(p))[up] * bar.along[up]);
}

/// Of those tets whose corners all lie in the bar.
inline Track track_of_tets(Course course, SchemeTraits const& scheme, TetMesh whole) {
  auto const sticks_out = [&](Tet const& tet) {
    return !std::all_of(tet.begin(), tet.end(),
                        [&](auto v) { return course.bar.holds(vec(whole.points[v])); });
  };
  whole.tets.erase(std::remove_if(whole.tets.begin(), whole.tets.end(), sticks_out),
                   whole.tets.end());
  auto part = largest_part(whole.points, whole.tets);
  course.fit_to(part.points);
  Track track{course, scheme, std::move(part)};
  auto const& points = track.mesh.points;
  StretchBuilder builder(course, points.size());
  std::vector<Vec3<double>> centres(points.size());
  std::vector<double> counts(points.size());
  for (auto const& tet : track.mesh.tets) {
    auto const at = [&](int k) { return vec(points[tet[k]]); };
    LinearSimplex<double> const shape(corner_count(tet), at(0), at(1), at(2), at(3));
    auto const centre = centroid(points, tet);
    for (int k = 0; k < corner_count(tet); ++k) {
      builder.add(centre, shape.volume, tet[k], shape.basis_gradient[k]);
      centres[tet[k]] += centre;
      counts[tet[k]] += 1;
    }
  }
  auto places = points;
  // With finite volumes, a point's time is the mean of the tets around it.
  for (std::size_t v = 0; v < places.size() && scheme.has(SchemeTraits::cells_are_tets); ++v)
    places[v] = point((1 / counts[v]) * centres[v]);
  track.stretches = builder.take(places, has_sheets(track.mesh) ? 3 : 4);
  return track;
}

/// Of those voxels of a grid with these sides whose corners all lie in the bar.
inline Track track_of_voxels(Course const& course, SchemeTraits const& scheme,
                             Point const& grid_mm) {
  auto const voxel = Voxel::of(whole_grid(grid_mm, course.spacing_mm), 0.5);
  auto const& nodes = voxel.grid.whole;
  Track track{course, scheme, {}, grid_mm, std::vector<std::int32_t>(nodes.count(), no_tissue)};
  std::vector<Point> places(nodes.count());
  StretchBuilder builder(course, places.size());
  int corners = 0;
  for (std::int64_t v = 0; v < nodes.count(); ++v) {
    int lowest[3];
    nodes.locate(v, lowest);
    places[v] = point(voxel.grid.position(lowest));
    std::vector<std::pair<int, std::int64_t>> inside;
    corners = 0;
    for (int corner = 0; corner < 8; ++corner) {
      if (!voxel.has(corner)) continue;
      ++corners;
      int const node[3] = {lowest[0] + (corner & 1), lowest[1] + (corner >> 1 & 1),
                           lowest[2] + (corner >> 2)};
      if (nodes.holds(node) && course.bar.holds(voxel.grid.position(node)))
        inside.emplace_back(corner, nodes.number(node));
    }
    if (static_cast<int>(inside.size()) < corners) continue;
    track.voxels[v] = 0;
    for (auto const& [corner, node] : inside) {
      Vec3<double> gradient;
      voxel.basis(corner, 0, gradient);
      builder.add(voxel.centre(lowest), 1, node, gradient);
    }
  }
  track.stretches = builder.take(places, corners);
  return track;
}

}  // namespace kordis::detail
