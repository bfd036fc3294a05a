#pragma once

// The pulses of a run so far, as kernels look them up.

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "kordis/study/detail/upstroke_graph.hpp"

namespace kordis::detail {

/// An upstroke is timed within a step, so it may seem to be this far outside the pulse that forced
/// it.
inline constexpr double pulse_margin_ms = 1;

struct GivenPulse {
  double start_ms;  ///< with the margin, as is the end
  double end_ms;
  double last_ms;           ///< the end of its latency, or the start of the next in its train
  std::int64_t first_cell;  ///< of its electrode, in the list of them all
  std::int64_t first_pair;  ///< of a pulse and a cell under it, counted through all pulses
  bool is_first;            ///< of its train
};

/// A chance for each cell to fire once. Pulses that are closer than the shortest cycle share one,
/// and a pulse that is longer has several.
struct Beat {
  double start_ms;
  bool is_anywhere;    ///< the place of one of its pulses is unknown
  std::int64_t train;  ///< that gives it, or -1 if several do
};

template <class Exec>
struct GivenPulses {
  Array<GivenPulse, Exec> pulses;
  Array<std::int32_t, Exec> cells;
  Array<Beat, Exec> beats;
  std::int64_t pairs = 0;
  double cycle_ms = 0;    ///< the shortest
  double latency_ms = 0;  ///< the longest from the end of a pulse to its wave

  /// The last one by then, or -1.
  KORDIS_INLINE std::int64_t beat_at(double time_ms) const {
    return detail::partition_point(0, length(beats),
                                   [&](std::int64_t b) { return beats(b).start_ms <= time_ms; }) -
           1;
  }

  /// The last pulse of a train, up to `p`, that can have started a wave at this time; or -1.
  KORDIS_INLINE std::int64_t pulse_behind(std::int64_t p, double time_ms) const {
    for (; pulses(p).start_ms > time_ms; --p) {
      if (pulses(p).is_first) return -1;
    }
    return time_ms <= pulses(p).end_ms + latency_ms ? p : -1;
  }

  /// That of a wave which the pulse starts at this time.
  KORDIS_INLINE double beat_of(GivenPulse const& pulse, double time_ms) const {
    double const at_ms = math::fmin(time_ms, pulse.end_ms);
    return static_cast<double>(beat_at(at_ms < pulse.start_ms + cycle_ms ? pulse.start_ms : at_ms));
  }
};

/// Calls `work(p, u)` for each upstroke under the electrode of a pulse `p`, until its `last_ms`.
template <class Exec, class Work>
void for_each_after_pulse(Exec const& exec, char const* label, UpstrokeLinks<Exec> const& links,
                          GivenPulses<Exec> const& given, Work const& work) {
  Kokkos::parallel_for(
      label, range(exec, given.pairs), KOKKOS_LAMBDA(std::int64_t pair) {
        auto const is_before = [&](std::int64_t k) { return given.pulses(k).first_pair <= pair; };
        std::int64_t const p = detail::partition_point(0, length(given.pulses), is_before) - 1;
        GivenPulse const pulse = given.pulses(p);
        std::int64_t const cell = given.cells(pulse.first_cell + pair - pulse.first_pair);
        for (auto u = links.first_from(cell, pulse.start_ms);
             u < (cell + 1) * links.room && links.time_ms(u) < pulse.last_ms; ++u) {
          work(p, u);
        }
      });
}

/// `starts` are in any order.
inline std::vector<Beat> merged_beats(std::vector<Beat> starts, double cycle_ms) {
  std::sort(starts.begin(), starts.end(),
            [](Beat const& a, Beat const& b) { return a.start_ms < b.start_ms; });
  std::vector<Beat> beats;
  for (auto const& one : starts) {
    if (beats.empty() || one.start_ms >= beats.back().start_ms + cycle_ms) beats.push_back(one);
    beats.back().is_anywhere = beats.back().is_anywhere || one.is_anywhere;
    if (beats.back().train != one.train) beats.back().train = -1;
  }
  return beats;
}

/// The pulses of `PulseTrain`s that start before `now_ms`, train after train. Not collective.
template <class Exec, class Trains>
GivenPulses<Exec> given_pulses(Exec const& exec, Trains const& trains, double now_ms,
                               double cycle_ms, double latency_ms) {
  std::int64_t all_cells = 0;
  for (auto const& train : trains) all_cells += train.cells ? length(*train.cells) : 0;
  auto const cells =
      uninitialized<Array<std::int32_t, Exec>>(exec, "kordis::study::electrodes", all_cells);
  std::vector<GivenPulse> pulses;
  std::vector<Beat> starts;
  std::int64_t first_cell = 0;
  std::int64_t pairs = 0;
  std::int64_t number = 0;
  for (auto const& train : trains) {
    std::int64_t const count = train.cells ? length(*train.cells) : 0;
    if (train.cells) copy_rows(exec, *train.cells, slice(cells, first_cell, first_cell + count));
    auto const& at_ms = train.starts_ms;
    for (std::size_t k = 0; k < at_ms.size() && at_ms[k] < now_ms; ++k, pairs += count) {
      double const start_ms = at_ms[k] - pulse_margin_ms;
      double const duration_ms = std::min(train.duration_ms, now_ms - at_ms[k]);
      double const end_ms = at_ms[k] + duration_ms + pulse_margin_ms;
      double const next_ms =
          k + 1 < at_ms.size() && at_ms[k + 1] < now_ms ? at_ms[k + 1] - pulse_margin_ms : never_ms;
      pulses.push_back(
          {start_ms, end_ms, std::min(end_ms + latency_ms, next_ms), first_cell, pairs, k == 0});
      for (std::int64_t j = 0; static_cast<double>(j) * cycle_ms < duration_ms; ++j)
        starts.push_back({start_ms + static_cast<double>(j) * cycle_ms, !train.cells, number});
    }
    first_cell += count;
    ++number;
  }
  return {to_device(exec, "kordis::study::pulses", pulses),
          cells,
          to_device(exec, "kordis::study::beats", merged_beats(std::move(starts), cycle_ms)),
          pairs,
          cycle_ms,
          latency_ms};
}

}  // namespace kordis::detail
