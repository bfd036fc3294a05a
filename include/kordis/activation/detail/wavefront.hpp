#pragma once

// Lowers times until none can fall. Only the order of the points differs between one thread and
// many.

#include <cstdint>
#include <functional>
#include <queue>
#include <utility>
#include <vector>

#include "kordis/activation/detail/arrival.hpp"
#include "kordis/fem/detail/checks.hpp"
#include "kordis/fem/detail/incidence.hpp"
#include "kordis/fem/detail/tensors.hpp"

namespace kordis::detail {

template <class Exec>
struct TravelTimes {
  Array<TimedElement, Exec> elements;
  Incidence<Exec> around;
  double band_ms = 0;  ///< the points within so long of the earliest take their turns together

  template <class TimeOf, class IsDue, class Lower>
  KORDIS_INLINE void spread(std::int32_t v, TimeOf const& time_of, IsDue const& is_due,
                            Lower const& lower) const {
    double const start = time_of(v);
    for (auto k = around.offsets(v); k < around.offsets(v + 1); ++k) {
      auto const& element = elements(around.tets(k));
      if (element.squared_ms[0] < unreached_ms)
        spread_in_element(element, v, start, time_of, is_due, lower);
    }
  }
};

KORDIS_INLINE bool is_scar(SymmetricTensor<double> const& v) { return v.xx + v.yy + v.zz == 0; }

template <class Exec, class Points, class Elements, class Tensor>
TravelTimes<Exec> travel_times(Exec const& exec, Points const& points, Elements const& elements,
                               Tensor const& squared_velocity) {
  require_simplices<Exec>(points, elements);
  auto const around = incidence(exec, elements, length(points));
  auto const timed = uninitialized<Array<TimedElement, Exec>>(exec, "kordis::activation::elements",
                                                              length(elements));
  auto const bad = first_where(
      exec, length(elements), KOKKOS_LAMBDA(std::int64_t e) {
        auto const corners = corners_of(elements, e);
        auto const velocity = squared_velocity(e);
        auto const slowness = inverse(velocity);
        bool is_sound = true;
        KORDIS_UNROLL
        for (int a = 0; a < 4; ++a) {
          timed(e).point[a] = static_cast<std::int32_t>(corners.point[a]);
          KORDIS_UNROLL
          for (int b = 0; b < a; ++b) {
            auto const edge = load_row<double>(points, corners.point[a]) -
                              load_row<double>(points, corners.point[b]);
            double const square = is_scar(velocity) ? unreached_ms : dot(edge, slowness * edge);
            timed(e).squared_ms[edge_between(a, b)] = square;
            is_sound = is_sound && square >= 0 && square <= unreached_ms;
          }
        }
        return !is_sound;
      });
  if (bad >= 0) {
    throw InputError(text("the element at ", locate_tet(exec, points, elements, bad),
                          " has no valid velocities: give it a fiber of non-zero length, and a "
                          "sheet that is not parallel to that"));
  }
  double crossings_per_ms = 0;
  Kokkos::parallel_reduce(
      "kordis::activation::mean_crossing", range(exec, length(timed)),
      KOKKOS_LAMBDA(std::int64_t e, double& sum) {
        if (timed(e).squared_ms[0] > 0) sum += 1 / math::sqrt(timed(e).squared_ms[0]);
      },
      crossings_per_ms);
  return {timed, around, 0.25 * static_cast<double>(length(timed)) / (crossings_per_ms + 1e-100)};
}

/// The times of all sets, one after another, and which of them have changed.
template <class Exec>
struct Wavefront {
  using Times = Kokkos::View<double**, Kokkos::LayoutLeft, typename Exec::memory_space>;
  Times times;
  Array<std::int32_t, Exec> turns;  ///< the round in which each has its turn; 0 for none
};

/// For one thread: always the earliest point next, so that most need one turn.
template <class Exec>
void advance_in_order(TravelTimes<Exec> const& travel, Wavefront<Exec> const& front) {
  using Entry = std::pair<double, std::int32_t>;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> queue;
  auto const points = static_cast<std::int32_t>(length(front.times));
  for (int set = 0; set < front.times.extent_int(1) && points > 0; ++set) {
    double* const times = &front.times(0, set);
    std::int32_t* const is_due = &front.turns(std::int64_t{set} * points);
    for (std::int32_t v = 0; v < points; ++v) {
      if (is_due[v] != 0) queue.emplace(times[v], v);
    }
    while (!queue.empty()) {
      auto const [time, v] = queue.top();
      queue.pop();
      if (time != times[v]) continue;
      is_due[v] = 0;
      travel.spread(
          v, [&](std::int32_t w) { return times[w]; },
          [&](std::int32_t w, double /*time*/) { return is_due[w] != 0; },
          [&](std::int32_t w, double earlier) {
            times[w] = earlier;
            is_due[w] = 1;
            queue.emplace(earlier, w);
          });
    }
  }
}

/// For many threads: in each round, all points in a band of time behind the front.
template <class Exec>
void advance_in_bands(Exec const& exec, TravelTimes<Exec> const& travel,
                      Wavefront<Exec> const& front) {
  using List = Array<std::int64_t, Exec>;
  auto const turns = front.turns;
  auto const times = front.times;
  std::int64_t const points = length(times);
  auto list = uninitialized<List>(exec, "kordis::activation::front", length(turns));
  auto next = uninitialized<List>(exec, "kordis::activation::front", length(turns));
  auto const counts = zeros<List>(exec, "kordis::activation::counts", 2);
  Kokkos::parallel_for(
      "kordis::activation::list_sources", range(exec, length(turns)),
      KOKKOS_LAMBDA(std::int64_t item) {
        if (turns(item) != 0) list(fetch_and_add<Exec>(&counts(1), std::int64_t{1})) = item;
      });
  double limit = -unreached_ms;
  for (std::int32_t round = 1;; ++round) {
    std::int64_t const count = read_one(exec, counts, round % 2);
    if (count == 0) break;
    double earliest = unreached_ms;
    Kokkos::parallel_reduce(
        "kordis::activation::advance_front", range(exec, count),
        KOKKOS_LAMBDA(std::int64_t i, double& least) {
          if (i == 0) counts(round % 2) = 0;
          std::int64_t const set = list(i) / points;
          auto const v = static_cast<std::int32_t>(list(i) % points);
          // A stale time is only later than the true one, whose writer gives it another turn.
          double volatile const* const known = &times(0, set);
          std::int32_t volatile const* const turn = &turns(set * points);
          auto const enlist = [&](std::int32_t w, double time) {
            least = time < least ? time : least;
            if (Kokkos::atomic_exchange(&turns(set * points + w), round + 1) != round + 1)
              next(fetch_and_add<Exec>(&counts(1 - round % 2), std::int64_t{1})) = set * points + w;
          };
          if (known[v] > limit) return enlist(v, known[v]);
          travel.spread(
              v, [&](std::int32_t w) -> double { return known[w]; },
              [&](std::int32_t w, double time) { return time > limit && turn[w] >= round; },
              [&](std::int32_t w, double earlier) {
                Kokkos::atomic_fetch_min(&times(w, set), earlier);
                enlist(w, earlier);
              });
        },
        Kokkos::Min<double>(earliest));
    limit = math::fmax(limit, earliest + travel.band_ms);
    std::swap(list, next);
  }
  fill(exec, turns, 0);
}

}  // namespace kordis::detail
