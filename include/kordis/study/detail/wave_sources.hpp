#pragma once

// Gathers upstrokes into waves, each of which goes back to one beat of the pacing, or to none.

#include <cstdint>
#include <numeric>

#include "kordis/study/detail/given_pulses.hpp"

namespace kordis::detail {

/// What a pulse has done to an upstroke under its electrode.
enum class Drive : std::uint8_t {
  none,
  forced,  ///< it came during the pulse, which can lift even a refractory cell over the threshold
  late     ///< it came after the pulse, at the beginning of a wave
};

/// Fields of an `UpstrokeGraph`, whose sets are these waves.
template <class Exec>
struct Waves {
  Array<double, Exec> name;       ///< the same throughout a wave, and in no other
  Array<double, Exec> origin_ms;  ///< the wave's first upstroke
  Array<double, Exec> beat;       ///< that started it, or `unset`
  Array<Drive, Exec> drive;       ///< of own upstrokes
};

template <class Exec>
void share_in_waves(UpstrokeGraph<Exec> const& graph, Waves<Exec> const& waves) {
  graph.share_least(waves.name);
  graph.share_least(waves.origin_ms);
  graph.share_least(waves.beat);
}

/// Joins each upstroke that no pulse has forced to the neighbour's that excited it.
template <class Exec>
void join_to_parents(UpstrokeGraph<Exec> const& graph, Waves<Exec> const& waves) {
  auto const links = graph.links;
  auto const sets = graph.sets;
  auto const counts = all_gather(graph.comm(), links.own());
  std::int64_t const first_name =
      std::accumulate(counts.begin(), counts.begin() + graph.comm().rank(), std::int64_t{0});
  // Of the neighbours in the front, the earliest lies upstream. One that fired long before may be
  // across a line of block, and so is the last resort.
  double const front_ms = links.front_ms();
  graph.for_each(
      "kordis::study::join_to_parents", KOKKOS_LAMBDA(std::int64_t u) {
        waves.name(u) = static_cast<double>(first_name + u);
        waves.origin_ms(u) = links.time_ms(u);
        if (waves.drive(u) == Drive::forced) return;
        std::int64_t parent = u;
        double best = unset;
        links.around(u, [&](std::int64_t, std::int64_t v) {
          double const delay_ms = v < 0 ? 0 : links.time_ms(u) - links.time_ms(v);
          double const order = delay_ms <= front_ms ? -delay_ms : delay_ms;
          if (delay_ms <= 0 || order >= best) return;
          best = order;
          parent = v;
        });
        sets.join(u, parent);
      });
  share_in_waves(graph, waves);
}

/// Gives a pulse the waves that begin at its electrode soon after it.
template <class Exec>
void claim_late_waves(UpstrokeGraph<Exec> const& graph, GivenPulses<Exec> const& given,
                      Waves<Exec> const& waves) {
  auto const links = graph.links;
  // Negated, so that the latest pulse wins.
  auto const claim = graph.field();
  for_each_after_pulse(
      graph.exec(), "kordis::study::claim_late_waves", links, given,
      KOKKOS_LAMBDA(std::int64_t p, std::int64_t u) {
        double const origin_ms = waves.origin_ms(u);
        if (waves.beat(u) < unset || links.time_ms(u) > origin_ms + links.delay_ms) return;
        std::int64_t const cause = given.pulse_behind(p, origin_ms);
        if (cause < 0) return;
        waves.drive(u) = Drive::late;
        lower_to(claim(u), -given.beat_of(given.pulses(cause), origin_ms));
      });
  graph.share_least(claim);
  Kokkos::parallel_for(
      "kordis::study::name_late_waves", range(graph.exec(), links.all()),
      KOKKOS_LAMBDA(std::int64_t u) {
        if (claim(u) < unset) waves.beat(u) = -claim(u);
      });
}

/// The upstroke of another wave that `u` meets first, if that wave may have started its own; or -1.
template <class Exec>
KORDIS_INLINE std::int64_t first_met(UpstrokeLinks<Exec> const& links,
                                     GivenPulses<Exec> const& given, Waves<Exec> const& waves,
                                     std::int64_t u) {
  std::int64_t met = -1;
  double const origin_ms = waves.origin_ms(u);
  if (waves.beat(u) < unset || links.time_ms(u) > origin_ms + given.latency_ms) return met;
  links.around(u, [&](std::int64_t, std::int64_t v) {
    if (v < 0 || waves.name(v) == waves.name(u)) return;
    bool const is_too_late =
        links.time_ms(v) > origin_ms + given.latency_ms ||
        (waves.beat(v) < unset &&
         given.beats(static_cast<std::int64_t>(waves.beat(v))).start_ms > origin_ms);
    if (!is_too_late && (met < 0 || links.time_ms(v) < links.time_ms(met))) met = v;
  });
  return met;
}

/// A cell may cross the threshold before the one that excited it does, where that has a low spike
/// or a heavy load. So a wave without a pulse is part of the first that it meets, if it does so
/// soon. This is Boruvka's method: each round halves the number of such waves.
template <class Exec>
void join_strays(UpstrokeGraph<Exec> const& graph, GivenPulses<Exec> const& given,
                 Waves<Exec> const& waves) {
  auto const links = graph.links;
  auto const sets = graph.sets;
  for (;;) {
    auto const meeting_ms = graph.field();
    graph.for_each(
        "kordis::study::find_meetings", KOKKOS_LAMBDA(std::int64_t u) {
          std::int64_t const v = first_met(links, given, waves, u);
          if (v >= 0) meeting_ms(u) = math::fmax(links.time_ms(u), links.time_ms(v));
        });
    if (graph.least(meeting_ms) == unset) return;
    graph.share_least(meeting_ms);
    graph.for_each(
        "kordis::study::join_strays", KOKKOS_LAMBDA(std::int64_t u) {
          if (links.time_ms(u) > meeting_ms(u)) return;
          std::int64_t const v = first_met(links, given, waves, u);
          if (v >= 0 && links.time_ms(v) <= meeting_ms(u)) sets.join(u, v);
        });
    share_in_waves(graph, waves);
  }
}

/// Collective. Makes the graph's sets the waves.
template <class Exec>
Waves<Exec> trace_waves(UpstrokeGraph<Exec> const& graph, GivenPulses<Exec> const& given) {
  auto const links = graph.links;
  auto const sets = graph.sets;
  Waves<Exec> const waves{
      graph.field(), graph.field(), graph.field(),
      zeros<Array<Drive, Exec>>(graph.exec(), "kordis::study::drive", links.own())};
  for_each_after_pulse(
      graph.exec(), "kordis::study::find_forced", links, given,
      KOKKOS_LAMBDA(std::int64_t p, std::int64_t u) {
        if (links.time_ms(u) > given.pulses(p).end_ms) return;
        waves.drive(u) = Drive::forced;
        lower_to(waves.beat(u), given.beat_of(given.pulses(p), links.time_ms(u)));
      });
  join_to_parents(graph, waves);
  claim_late_waves(graph, given, waves);
  join_strays(graph, given, waves);
  graph.for_each(
      "kordis::study::join_beats", KOKKOS_LAMBDA(std::int64_t u) {
        if (waves.beat(u) == unset) return;
        links.around(u, [&](std::int64_t, std::int64_t v) {
          if (v >= 0 && waves.beat(v) == waves.beat(u)) sets.join(u, v);
        });
      });
  share_in_waves(graph, waves);
  return waves;
}

/// Collective. Set in the waves that get farther than `reach_mm` from where they began, or excite
/// all the tissue that they can reach.
template <class Exec>
Array<double, Exec> find_travelling(UpstrokeGraph<Exec> const& graph, Waves<Exec> const& waves,
                                    double reach_mm) {
  auto const links = graph.links;
  auto const travels = graph.field();
  graph.for_each(
      "kordis::study::find_beginnings", KOKKOS_LAMBDA(std::int64_t u) {
        if (waves.drive(u) != Drive::none || links.time_ms(u) == waves.origin_ms(u)) travels(u) = 0;
      });
  graph.spread_distance(travels, waves.name, reach_mm);
  Kokkos::parallel_for(
      "kordis::study::find_far", range(graph.exec(), links.all()), KOKKOS_LAMBDA(std::int64_t u) {
        travels(u) = u < links.own() && links.has(u) && travels(u) == unset ? 0 : double{unset};
      });
  graph.share_least(travels);
  auto const stops = graph.field();
  graph.for_each(
      "kordis::study::find_stops", KOKKOS_LAMBDA(std::int64_t u) {
        if (travels(u) == unset && links.is_at_edge(u)) stops(u) = 0;
      });
  graph.share_least(stops);
  graph.for_each(
      "kordis::study::find_travelling", KOKKOS_LAMBDA(std::int64_t u) {
        if (stops(u) == unset) travels(u) = 0;
      });
  return travels;
}

}  // namespace kordis::detail
