#pragma once

// The double layer on a surface's nodes: docs/potential.md has the equations.

#include <cstdint>

#include "kordis/core/detail/pack.hpp"
#include "kordis/core/detail/views.hpp"
#include "kordis/core/detail/words.hpp"
#include "kordis/potential/detail/faces.hpp"

namespace kordis::detail {

/// The angle under which a segment is seen from the origin, over 2 pi.
KORDIS_INLINE double segment_share(Vec3d const& centre, Vec3d const& side) {
  Vec3d const a = centre - 0.5 * side;
  Vec3d const b = centre + 0.5 * side;
  return math::atan2(norm(cross(a, b)), dot(a, b)) / (2 * pi);
}

/// The solid angle of a parallelogram, over 4 pi: two triangles, by Van Oosterom and Strackee.
KORDIS_INLINE double panel_share(Vec3d const& centre, Vec3d const& u, Vec3d const& v) {
  Vec3d const a = centre - 0.5 * (u + v);
  Vec3d const c = centre + 0.5 * (u + v);
  double const volume = math::fabs(dot(centre, cross(u, v)));
  double const to_a = norm(a);
  double const to_c = norm(c);
  auto const cosine = [&](Vec3d const& b) {
    return norm(b) * (to_a * to_c + dot(a, c)) + dot(a, b) * to_c + dot(b, c) * to_a;
  };
  double const first = cosine(a + u);
  double const second = cosine(a + v);
  // Rounding may tip half a turn over to minus half a turn.
  return math::fabs(math::atan2(volume * (first + second), first * second - volume * volume)) /
         (2 * pi);
}

struct HoleSource {
  Vec3d centre;
  double radius;  ///< the mean distance of the hole's nodes
};

/// The threads that share the sums for one target: one alone, or a team.
struct OneThread {
  KORDIS_INLINE static int rank() { return 0; }
  KORDIS_INLINE static int size() { return 1; }
  KORDIS_INLINE static double sum(double value) { return value; }
  KORDIS_INLINE static double least(double value) { return value; }
};

template <class Team>
struct TeamOfThreads {
  Team const& team;

  KORDIS_INLINE int rank() const { return team.team_rank(); }
  KORDIS_INLINE int size() const { return team.team_size(); }
  KORDIS_INLINE double sum(double value) const {
    team.team_reduce(Kokkos::Sum<double>(value));
    return value;
  }
  KORDIS_INLINE double least(double value) const {
    team.team_reduce(Kokkos::Min<double>(value));
    return value;
  }
};

/// Nodes as kernels read them: one padded row for each quantity.
template <int Width>
struct DoubleLayer {
  using Real = Pack<double, Width>;
  static constexpr int position_rows = 0;
  static constexpr int area_rows = 3;  ///< the normal out of the domain, times area over 2 or 4 pi
  static constexpr int density_row = 6;
  static constexpr int rows = 7;

  double* data;
  std::int64_t count;
  std::int64_t padded;
  int dimensions;
  bool is_interior;
  double nearest;  ///< closer pairs count as this far apart
  double reach;    ///< of the local fit to the density
  double extent;   ///< twice the body's width or more
  HoleSource const* holes;
  double const* strengths;
  int hole_count;
  CrossedFace const* panels;  ///< if the nodes stand for whole faces
  Vec3d step[3];
  Vec3d sorted_by;  ///< the gradient of the index in whose order the nodes come, give or take 1

  KORDIS_INLINE Real load(int row, std::int64_t j) const {
    return Real::load(data + row * padded + j);
  }
  KORDIS_INLINE Vec3d vector(int row, std::int64_t j) const {
    return {data[row * padded + j], data[(row + 1) * padded + j], data[(row + 2) * padded + j]};
  }
  KORDIS_INLINE Vec3d position(std::int64_t j) const { return vector(position_rows, j); }
  KORDIS_INLINE double& density(std::int64_t j) const { return data[density_row * padded + j]; }

  /// From a point to a pack of nodes.
  struct Apart {
    Real x, y, z, square;
  };

  KORDIS_INLINE Apart apart(Vec3d const& p, std::int64_t j) const {
    Real const x = load(position_rows, j) - p.x;
    Real const y = load(position_rows + 1, j) - p.y;
    Real const z = load(position_rows + 2, j) - p.z;
    return {x, y, z, x * x + y * y + z * z};
  }

  /// The kernel times the nodes' weights.
  KORDIS_INLINE Real weight(Apart const& r, std::int64_t j) const {
    Real const facing =
        r.x * load(area_rows, j) + r.y * load(area_rows + 1, j) + r.z * load(area_rows + 2, j);
    Real const square = max(r.square, Real(nearest * nearest));
    return facing / (dimensions == 2 ? square : square * sqrt(square));
  }

  /// What the faces near `p` give beyond their nodes' terms, for the density less `local`. The
  /// search starts at node `i`, which is the nearest.
  template <class Threads>
  KORDIS_OUTLINED double near_panels(Threads const& threads, Vec3d const& p, std::int64_t i,
                                     double local) const {
    double const span = reach * norm(sorted_by) + 2;
    double sum = 0;
    for (int way = -1; way < 2; way += 2) {
      for (std::int64_t j = (way < 0 ? i - 1 : i) + way * threads.rank(); j >= 0 && j < count;
           j += way * threads.size()) {
        Vec3d const r = position(j) - p;
        if (way * dot(r, sorted_by) > span) break;
        double const square = dot(r, r);
        if (square >= reach * reach) continue;
        double const facing = dot(r, vector(area_rows, j));
        if (facing == 0) continue;
        Vec3d const u = step[(panels[j].axis + 1) % dimensions];
        double const exact = dimensions == 2 ? segment_share(r, u)
                                             : panel_share(r, u, step[(panels[j].axis + 2) % 3]);
        double const kept = math::fmax(square, nearest * nearest);
        double const rough = facing / (dimensions == 2 ? kept : kept * math::sqrt(kept));
        sum += ((facing > 0 ? exact : -exact) - rough) * (density(j) - local);
      }
    }
    return threads.sum(sum);
  }

  /// Each is about 1 on its own hole. Outside a 2D body the sum must stay bounded.
  KORDIS_INLINE double sources(Vec3d const& p) const {
    double sum = 0;
    for (int k = 0; k < hole_count; ++k) {
      double const distance = math::fmax(norm(p - holes[k].centre), nearest);
      double shape = 1;
      if (dimensions == 3) {
        shape = holes[k].radius / distance;
      } else if (is_interior || k > 0) {
        double const far = is_interior ? extent : math::fmax(norm(p - holes[0].centre), nearest);
        shape = math::log(far / distance) / math::log(extent / holes[k].radius);
      }
      sum += strengths[k] * shape;
    }
    return sum;
  }

  /// The potential at nodes `first` and on. Several share each load of the others.
  template <int Targets, class Threads>
  KORDIS_INLINE void at_nodes(Threads const& threads, std::int64_t first,
                              double (&values)[Targets]) const {
    Vec3d p[Targets];
    double own[Targets];
    Real sums[Targets];
    for (int t = 0; t < Targets; ++t) {
      std::int64_t const i = first + t < count ? first + t : first;
      p[t] = position(i);
      own[t] = density(i);
      sums[t] = 0;
    }
    for (std::int64_t j = threads.rank() * Width; j < padded; j += threads.size() * Width) {
      KORDIS_UNROLL
      for (int t = 0; t < Targets; ++t) {
        sums[t] += weight(apart(p[t], j), j) * (load(density_row, j) - own[t]);
      }
    }
    for (int t = 0; t < Targets; ++t) {
      values[t] = threads.sum(sum_of_lanes(sums[t])) + (is_interior ? own[t] : 0) + sources(p[t]);
      if (panels != nullptr && first + t < count)
        values[t] += near_panels(threads, p[t], first + t, own[t]);
    }
  }

  template <class Threads>
  KORDIS_INLINE std::int64_t nearest_node(Threads const& threads, Vec3d const& p) const {
    Real least = HUGE_VAL;
    Real where = 0;
    for (std::int64_t j = threads.rank() * Width; j < padded; j += threads.size() * Width) {
      Real const square = apart(p, j).square;
      where = select(square < least, Real(static_cast<double>(j)), where);
      least = min(square, least);
    }
    int best = 0;
    for (int lane = 1; lane < Width; ++lane) best = least[lane] < least[best] ? lane : best;
    bool const is_nearest = threads.least(least[best]) == least[best];
    auto const node = static_cast<std::int64_t>(
        threads.least(is_nearest ? where[best] + best : static_cast<double>(count)));
    return node < count ? node : count - 1;
  }

  KORDIS_INLINE Real window(Real const& square) const {
    Real const left = max(1 - square * (1 / (reach * reach)), Real(0));
    return left * left;
  }

  /// Near `p` a linear density is taken out, as by symmetry its true integral is zero. On whole
  /// faces the density is constant, and the slopes are zero.
  template <class Threads>
  KORDIS_INLINE double at_point(Threads const& threads, Vec3d const& p, Vec3d const* slopes) const {
    std::int64_t const i = nearest_node(threads, p);
    Vec3d const off = p - position(i);
    Vec3d const slope = slopes[i];
    bool const is_near = dot(off, off) < reach * reach;
    double const local = density(i) + (is_near ? dot(slope, off) : 0);
    Real sum = 0;
    Real winding = 0;
    for (std::int64_t j = threads.rank() * Width; j < padded; j += threads.size() * Width) {
      Apart const r = apart(p, j);
      Real const w = weight(r, j);
      Real excess = load(density_row, j) - local;
      if (is_near) excess -= window(r.square) * (r.x * slope.x + r.y * slope.y + r.z * slope.z);
      sum += w * excess;
      winding += w;
    }
    double const whole = is_interior ? 1 : 0;
    bool const is_astray =
        9 * dot(off, off) > reach * reach && threads.sum(sum_of_lanes(winding)) < whole - 0.5;
    if (is_astray) return NAN;
    double const distant = threads.sum(sum_of_lanes(sum));
    return distant + whole * local + sources(p) +
           (panels != nullptr && is_near ? near_panels(threads, p, i, local) : 0);
  }
};

template <class Exec>
using LayerFor = DoubleLayer<pack_width<Exec, double>>;

/// Too few targets to fill a GPU get a team each. With more, threads of their own are faster, as
/// neighbours then read the same node at once.
template <class Exec>
bool wants_teams(Exec const& exec, std::int64_t targets) {
  return 2 * targets < exec.concurrency();
}

template <class Exec>
void layer_at_nodes_in_teams(Exec const& exec, LayerFor<Exec> const& layer, std::int64_t first,
                             std::int64_t last, Array<double, Exec> const& values) {
  using Policy = Kokkos::TeamPolicy<Exec, LightWeight>;
  using Team = typename Policy::member_type;
  constexpr int targets = 4;
  if (last <= first) return;
  Kokkos::parallel_for(
      "kordis::potential::product",
      Policy(exec, static_cast<int>((last - first + targets - 1) / targets), Kokkos::AUTO),
      KOKKOS_LAMBDA(Team const& team) {
        std::int64_t const i = first + std::int64_t{team.league_rank()} * targets;
        double found[targets];
        layer.at_nodes(TeamOfThreads<Team>{team}, i, found);
        if (team.team_rank() > 0) return;
        for (int t = 0; t < targets && i + t < last; ++t) values(i + t) = found[t];
      });
}

/// Sets `values(i)` for nodes from `first` up to `last`.
template <class Exec>
void layer_at_nodes(Exec const& exec, LayerFor<Exec> const& layer, std::int64_t first,
                    std::int64_t last, Array<double, Exec> const& values) {
  if constexpr (!runs_on_host<Exec>) {
    if (wants_teams(exec, last - first))
      return layer_at_nodes_in_teams(exec, layer, first, last, values);
  }
  constexpr int targets = runs_on_host<Exec> ? 4 : 1;
  Kokkos::parallel_for(
      "kordis::potential::product", range(exec, (last - first + targets - 1) / targets),
      KOKKOS_LAMBDA(std::int64_t group) {
        std::int64_t const i = first + group * targets;
        double found[targets];
        layer.at_nodes(OneThread{}, i, found);
        for (int t = 0; t < targets && i + t < last; ++t) values(i + t) = found[t];
      });
}

template <class Exec, class Points, class Values>
void layer_at_points_in_teams(Exec const& exec, LayerFor<Exec> const& layer,
                              Array<Vec3d, Exec> const& slopes, Points const& points,
                              Values const& values) {
  using Policy = Kokkos::TeamPolicy<Exec, LightWeight>;
  using Team = typename Policy::member_type;
  if (length(points) == 0) return;
  Kokkos::parallel_for(
      "kordis::potential::evaluate", Policy(exec, points.extent_int(0), Kokkos::AUTO),
      KOKKOS_LAMBDA(Team const& team) {
        int const i = team.league_rank();
        double const found = layer.at_point(TeamOfThreads<Team>{team}, load_row<double>(points, i),
                                            device_pointer<Exec>(slopes));
        if (team.team_rank() == 0) values(i) = static_cast<ValueOf<Values>>(found);
      });
}

template <class Exec, class Points, class Values>
void layer_at_points(Exec const& exec, LayerFor<Exec> const& layer,
                     Array<Vec3d, Exec> const& slopes, Points const& points, Values const& values) {
  if constexpr (!runs_on_host<Exec>) {
    if (wants_teams(exec, length(points)))
      return layer_at_points_in_teams(exec, layer, slopes, points, values);
  }
  Kokkos::parallel_for(
      "kordis::potential::evaluate", range(exec, length(points)), KOKKOS_LAMBDA(std::int64_t i) {
        values(i) = static_cast<ValueOf<Values>>(
            layer.at_point(OneThread{}, load_row<double>(points, i), device_pointer<Exec>(slopes)));
      });
}

}  // namespace kordis::detail
