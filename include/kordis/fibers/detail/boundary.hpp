#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <utility>

#include "kordis/core/detail/views.hpp"
#include "kordis/fem/detail/checks.hpp"
#include "kordis/fem/detail/components.hpp"
#include "kordis/fibers/surfaces.hpp"
#include "kordis/parallel/partition.hpp"

namespace kordis::detail {

inline constexpr unsigned wall_surfaces = OnSurface::epi | OnSurface::lv | OnSurface::rv;

/// Surface flags that agree between ranks, with each point on at most one surface of the wall.
template <class Exec>
struct Boundary {
  Array<std::uint8_t, Exec> flags;
  unsigned present = 0;

  bool has(unsigned surface) const { return (present & surface) != 0; }

  /// 1 on any of `surfaces`, and 0 elsewhere.
  Array<double, Exec> indicator(Exec const& exec, unsigned surfaces) const {
    auto const on = flags;
    auto const values =
        uninitialized<Array<double, Exec>>(exec, "kordis::fibers::field", length(on));
    Kokkos::parallel_for(
        "kordis::fibers::indicator", range(exec, length(on)),
        KOKKOS_LAMBDA(std::int64_t v) { values(v) = (on(v) & surfaces) != 0 ? 1 : 0; });
    return values;
  }
};

template <class Exec, class Surfaces>
Boundary<Exec> make_boundary(Exec const& exec, Partition const& partition,
                             Surfaces const& surfaces) {
  auto const flags = converted<std::uint8_t>(exec, "kordis::fibers::surfaces", surfaces);
  combine_shared(exec, partition.data().halo, flags, BitOr{});
  // The low byte collects the flags as given, and the next one those that are kept.
  unsigned seen = 0;
  Kokkos::parallel_reduce(
      "kordis::fibers::settle_surfaces", range(exec, length(flags)),
      KOKKOS_LAMBDA(std::int64_t v, unsigned& all) {
        unsigned const given = flags(v);
        unsigned kept = given;
        if ((kept & OnSurface::epi) != 0) kept &= ~unsigned(OnSurface::lv | OnSurface::rv);
        if ((kept & OnSurface::lv) != 0) kept &= ~unsigned(OnSurface::rv);
        if ((kept & OnSurface::base) != 0) kept &= ~unsigned(OnSurface::apex);
        flags(v) = static_cast<std::uint8_t>(kept);
        all |= given | kept << 8U;
      },
      Kokkos::BOr<unsigned>(seen));
  for (unsigned const other : all_gather(partition.communicator(), seen)) seen |= other;

  Boundary<Exec> boundary{flags, seen >> 8U};
  std::pair<unsigned, char const*> const names[] = {{OnSurface::base, "base"},
                                                    {OnSurface::epi, "epicardium"},
                                                    {OnSurface::lv, "left endocardium"},
                                                    {OnSurface::rv, "right endocardium"},
                                                    {OnSurface::apex, "apex"}};
  for (auto const& [flag, name] : names) {
    if (boundary.has(flag)) continue;
    if ((seen & flag) != 0) {
      throw InputError(text("every point of the ", name, " is also on another surface; ",
                            "two surfaces seem to be the same"));
    }
    if (flag <= OnSurface::lv) throw InputError(text("the ", name, " has no points"));
  }
  return boundary;
}

/// Collective. Without a boundary value, a field in a loose component would be arbitrary. `wanted`
/// has the surfaces of which each component must touch one, and `flags` says which points are on
/// them.
template <class Exec, class Points, class Tets, class Flags>
void require_touching(Exec const& exec, Points const& points, Tets const& tets,
                      Partition const& partition, Array<std::int32_t, Exec> const& component,
                      Flags const& flags,
                      std::initializer_list<std::pair<unsigned, char const*>> wanted) {
  auto const reached = converted<std::uint8_t>(exec, "kordis::fibers::reached", flags);
  spread_flags(exec, component, partition, reached);
  for (auto const& entry : wanted) {
    unsigned const surfaces = entry.first;
    std::int64_t const loose = first_where(
        exec, length(tets),
        KOKKOS_LAMBDA(std::int64_t e) { return (reached(tets(e, 0)) & surfaces) == 0; });
    check_collectively(partition.communicator(), [&] {
      if (loose < 0) return;
      throw InputError(text("the mesh has a disconnected piece at ",
                            locate_tet(exec, points, tets, loose), " that does not touch ",
                            entry.second, ", so its fibers are undefined; remove or join it"));
    });
  }
}

struct FoundPoint {
  std::int64_t local;  ///< its number on one rank, and -1 on all others
  double score;
  Point position;
};

/// Collective. The point with the highest `score(point)` above `floor`.
template <class Exec, class Points, class Score>
std::optional<FoundPoint> best_point(Exec const& exec, Points const& points,
                                     Partition const& partition, double floor, Score const& score) {
  Best const mine = best_of(exec, length(points), floor, score);
  FoundPoint found{mine.index, mine.score, {}};
  if (mine.index >= 0) {
    auto const row = Kokkos::subview(points, mine.index, Kokkos::ALL);
    auto const position = to_host(exec, converted<double>(exec, "kordis::fibers::point", row));
    found.position = {position[0], position[1], position[2]};
  }
  auto const& comm = partition.communicator();
  auto const all = all_gather(comm, found);
  int winner = 0;
  for (int r = 1; r < comm.size(); ++r) {
    if (all[r].score > all[winner].score) winner = r;
  }
  if (all[winner].local < 0) return std::nullopt;
  return FoundPoint{winner == comm.rank() ? found.local : -1, all[winner].score,
                    all[winner].position};
}

/// Minus the distance to `target`, for the points that have all the `required` flags.
template <class Exec, class Points>
struct Closeness {
  static constexpr double nowhere = std::numeric_limits<double>::lowest();
  Points points;
  Array<std::uint8_t, Exec> flags;
  unsigned required;
  Vec3<double> target;

  KORDIS_INLINE double operator()(std::int64_t v) const {
    if ((flags(v) & required) != required) return nowhere;
    return -norm(load_row<double>(points, v) - target);
  }
};

template <class Exec, class Points>
FoundPoint nearest_apex(Exec const& exec, Points const& points, Partition const& partition,
                        Boundary<Exec> const& boundary, Point const& given) {
  using Score = Closeness<Exec, Points>;
  auto const target = vec(given);
  auto const nearest_on = [&](unsigned surfaces) {
    return best_point(exec, points, partition, Score::nowhere,
                      Score{points, boundary.flags, surfaces, target});
  };
  auto const apex = nearest_on(0);
  auto const base = nearest_on(OnSurface::base);
  if (!apex || !base) throw InputError(text("the apex ", target, " is not a finite point"));
  if (apex->score == base->score) {
    throw InputError(text("the point nearest the apex ", target, " is ", vec(apex->position),
                          ", which lies on the base"));
  }
  if (-apex->score > 0.25 * norm(vec(apex->position) - vec(base->position))) {
    throw InputError(text("the apex ", target, " is far from the mesh: the nearest point is ",
                          vec(apex->position), ". Check its coordinates and their unit"));
  }
  return *apex;
}

}  // namespace kordis::detail
