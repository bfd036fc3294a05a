#pragma once

// The upstrokes of all cells as one graph, whose links join those that are steps of the same wave.

#include <cstdint>
#include <vector>

#include "kordis/core/detail/atomics.hpp"
#include "kordis/core/detail/search.hpp"
#include "kordis/parallel/detail/halo.hpp"
#include "kordis/study/verdict.hpp"

namespace kordis::detail {

/// Larger than any value that an upstroke is given.
inline constexpr double unset = never_ms;

template <class T>
KORDIS_INLINE void lower_to(T& held, T value) {
  if (value < held) Kokkos::atomic_fetch_min(&held, value);
}

struct Least {
  KORDIS_INLINE void operator()(double& held, double received) const {
    if (received < held) held = received;
  }
};

/// Upstroke k of a cell is number `cell * room + k`. Those of this rank's own cells come first.
template <class Exec>
struct UpstrokeLinks {
  Array<std::int64_t, Exec> offsets;
  Array<std::int32_t, Exec> neighbours;
  Rows<double, 3, Exec> positions;
  Array<double, Exec> time_ms;  ///< `unset` after a cell's last
  std::int64_t room = 1;
  double delay_ms = 0;  ///< the longest of a link

  KORDIS_INLINE std::int64_t own_cells() const { return length(offsets) - 1; }
  KORDIS_INLINE std::int64_t own() const { return own_cells() * room; }
  KORDIS_INLINE std::int64_t all() const { return length(time_ms); }
  /// Neighbours that fire within this time are in one front.
  KORDIS_INLINE double front_ms() const { return delay_ms / 10; }
  KORDIS_INLINE bool has(std::int64_t u) const { return time_ms(u) < unset; }

  KORDIS_INLINE std::int64_t first_from(std::int64_t cell, double from_ms) const {
    return detail::partition_point(cell * room, (cell + 1) * room,
                                   [&](std::int64_t u) { return time_ms(u) < from_ms; });
  }

  /// A place in the cell's row, which is empty if the cell has no upstroke.
  KORDIS_INLINE std::int64_t nearest(std::int64_t cell, double to_ms) const {
    std::int64_t const after = first_from(cell, to_ms);
    if (after == cell * room) return after;
    if (after == (cell + 1) * room) return after - 1;
    return time_ms(after) - to_ms < to_ms - time_ms(after - 1) ? after : after - 1;
  }

  /// Calls `visit(neighbour, v)` for each neighbour of an own upstroke's cell. Its upstroke `v` is
  /// linked to `u` if they are close, and each is the nearest to the other; otherwise `v` is -1.
  template <class Visit>
  KORDIS_INLINE void around(std::int64_t u, Visit const& visit) const {
    std::int64_t const cell = u / room;
    for (auto k = offsets(cell); k < offsets(cell + 1); ++k) {
      std::int64_t const v = nearest(neighbours(k), time_ms(u));
      bool const is_linked =
          math::fabs(time_ms(v) - time_ms(u)) <= delay_ms && nearest(cell, time_ms(v)) == u;
      visit(std::int64_t{neighbours(k)}, is_linked ? v : std::int64_t{-1});
    }
  }

  /// Whether a neighbour has no part in the wave.
  KORDIS_INLINE bool is_at_edge(std::int64_t u) const {
    bool found = false;
    around(u, [&](std::int64_t, std::int64_t v) { found = found || v < 0; });
    return found;
  }

  /// The distance to a neighbour, cut so that `reach_mm` is two cells at least on a coarse mesh.
  KORDIS_INLINE double step_mm(std::int64_t u, std::int64_t neighbour, double reach_mm) const {
    auto const step =
        load_row<double>(positions, neighbour) - load_row<double>(positions, u / room);
    return math::fmin(norm(step), reach_mm / 2);
  }
};

/// Disjoint sets of a rank's upstrokes and its ghosts', which threads may join at once.
template <class Exec>
struct UpstrokeSets {
  SharedArray<std::int64_t, Exec> above;

  KORDIS_INLINE std::int64_t root(std::int64_t u) const {
    for (;;) {
      std::int64_t const next = above(u);
      std::int64_t const beyond = above(next);
      if (next == beyond) return next;
      above(u) = beyond;
      u = beyond;
    }
  }

  KORDIS_INLINE void join(std::int64_t u, std::int64_t v) const {
    for (;;) {
      u = root(u);
      v = root(v);
      if (u == v) return;
      std::int64_t const high = u < v ? v : u;
      std::int64_t const low = u < v ? u : v;
      if (Kokkos::atomic_compare_exchange(device_pointer<Exec>(above) + high, high, low) == high)
        return;
    }
  }
};

/// Links, sets and what moves values between ranks. A field has a value for each upstroke, ghosts
/// included. All calls are collective.
template <class Exec>
class UpstrokeGraph {
 public:
  using Field = Array<double, Exec>;

  UpstrokeLinks<Exec> links;
  UpstrokeSets<Exec> sets;

  /// Fetches the ghosts' times.
  UpstrokeGraph(Exec const& exec, UpstrokeLinks<Exec> const& with_own_times, HaloPlan const& halo)
      : links(with_own_times),
        sets{uninitialized<Array<std::int64_t, Exec>>(exec, "kordis::study::sets", links.all())},
        exec_(exec),
        comm_(halo.comm),
        to_ghosts_(exec, comm_, halo.shared, halo.ghosts, static_cast<int>(links.room)),
        to_owners_(exec, comm_, halo.ghosts, halo.shared, static_cast<int>(links.room)),
        scratch_(field()) {
    auto border = halo.shared.indices;
    border.insert(border.end(), halo.ghosts.indices.begin(), halo.ghosts.indices.end());
    border_ = to_device(exec, "kordis::study::border", border);
    update_ghosts(links.time_ms);
    separate();
  }

  Exec const& exec() const { return exec_; }
  Communicator const& comm() const { return comm_; }

  /// All `unset`.
  Field field() const {
    auto const values = uninitialized<Field>(exec_, "kordis::study::upstrokes", links.all());
    fill(exec_, values, unset);
    return values;
  }

  /// Calls `work(u)` for each upstroke of this rank's own cells.
  template <class Work>
  void for_each(char const* label, Work const& work) const {
    auto const time_ms = links.time_ms;
    Kokkos::parallel_for(
        label, range(exec_, links.own()), KOKKOS_LAMBDA(std::int64_t u) {
          if (time_ms(u) < unset) work(u);
        });
  }

  /// The least of a field on all ranks.
  double least(Field const& values) const {
    return least_on_all_ranks(
        exec_, comm_, "kordis::study::least", links.own(),
        KOKKOS_LAMBDA(std::int64_t u) { return values(u); });
  }

  void update_ghosts(Field const& values) const {
    if (comm_.size() > 1) to_ghosts_.run(exec_, by_cell(values), Overwrite{});
  }

  /// Makes each upstroke a set of its own.
  void separate() const {
    auto const above = sets.above;
    Kokkos::parallel_for(
        "kordis::study::separate", range(exec_, links.all()),
        KOKKOS_LAMBDA(std::int64_t u) { above(u) = u; });
  }

  /// Gives each upstroke the least value in its set, which may span ranks.
  void share_least(Field const& values) const {
    auto const in = sets;
    auto const lowest = scratch_;
    fill(exec_, lowest, unset);
    Kokkos::parallel_for(
        "kordis::study::least_of_set", range(exec_, links.all()), KOKKOS_LAMBDA(std::int64_t u) {
          if (values(u) < unset) lower_to(lowest(in.root(u)), values(u));
        });
    auto const border = border_;
    std::int64_t const room = links.room;
    for (bool changed = comm_.size() > 1; changed;) {
      Kokkos::parallel_for(
          "kordis::study::least_to_border", range(exec_, length(border) * room),
          KOKKOS_LAMBDA(std::int64_t i) {
            std::int64_t const u = border(i / room) * room + i % room;
            values(u) = lowest(in.root(u));
          });
      agree_on_least(values);
      changed = is_any(
          "kordis::study::least_from_border", length(border) * room, KOKKOS_LAMBDA(std::int64_t i) {
            std::int64_t const u = border(i / room) * room + i % room;
            double& held = lowest(in.root(u));
            if (!(values(u) < held)) return false;
            lower_to(held, values(u));
            return true;
          });
    }
    Kokkos::parallel_for(
        "kordis::study::share_least", range(exec_, links.all()),
        KOKKOS_LAMBDA(std::int64_t u) { values(u) = lowest(in.root(u)); });
  }

  /// Carries distances along the links between upstrokes whose `kind` is the same, as far as
  /// `reach_mm`. What lies farther stays `unset`.
  void spread_distance(Field const& distance_mm, Field const& kind, double reach_mm) const {
    auto const graph = links;
    auto const passed_on = scratch_;
    fill(exec_, passed_on, unset);
    for (bool changed = true; changed;) {
      changed = is_any(
          "kordis::study::spread_distance", links.own(), KOKKOS_LAMBDA(std::int64_t u) {
            double const here = distance_mm(u);
            if (!(here < passed_on(u))) return false;
            passed_on(u) = here;
            graph.around(u, [&](std::int64_t neighbour, std::int64_t v) {
              if (v < 0 || kind(v) != kind(u)) return;
              double const there = here + graph.step_mm(u, neighbour, reach_mm);
              if (there <= reach_mm) lower_to(distance_mm(v), there);
            });
            return true;
          });
      if (comm_.size() > 1) agree_on_least(distance_mm);
    }
  }

  /// Calls `holds(i)` once for each i below `count`, and tells whether it held on any rank.
  template <class Predicate>
  bool is_any(char const* label, std::int64_t count, Predicate const& holds) const {
    return least_on_all_ranks(
               exec_, comm_, label, count,
               KOKKOS_LAMBDA(std::int64_t i) { return holds(i) ? 0.0 : 1.0; }) == 0;
  }

 private:
  using ByCell = Kokkos::View<double**, Kokkos::LayoutRight, typename Exec::memory_space>;

  ByCell by_cell(Field const& values) const {
    return ByCell(device_pointer<Exec>(values), links.all() / links.room, links.room);
  }

  void agree_on_least(Field const& values) const {
    to_owners_.run(exec_, by_cell(values), Least{});
    update_ghosts(values);
  }

  Exec exec_;
  Communicator comm_;
  OneWayHalo<double, Exec> to_ghosts_;
  OneWayHalo<double, Exec> to_owners_;
  Field scratch_;
  Array<std::int32_t, Exec> border_;  ///< the cells that are on another rank too
};

}  // namespace kordis::detail
