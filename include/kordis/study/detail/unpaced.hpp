#pragma once

// Finds the upstrokes that no pulse explains, and the waves of them that are large enough to count.

#include <algorithm>
#include <cstdint>

#include "kordis/study/detail/wave_sources.hpp"

namespace kordis::detail {

/// What explains an upstroke. All from `reentry` on are unpaced.
enum class Cause : std::uint8_t {
  pulse,
  /// The wave of a pulse has come to a cell that the same pulse forced. That is how a spiral
  /// begins, but also how a late wave leaves a large electrode, so it proves nothing.
  under_electrode,
  reentry,
  focus,
  concealed
};

/// A cell's upstrokes so far, set against the beats of the pacing. Each beat explains one.
struct BeatAccount {
  std::int64_t used = 0;
  std::int64_t latest = -1;  ///< beats do not overtake each other, so none before it is to come
  std::int64_t twice = -1;   ///< the latest that has explained a second, concealed wave
};

/// The cell's last upstroke before `u` that is of the same wave, or -1.
template <class Exec>
KORDIS_INLINE std::int64_t last_visit(UpstrokeLinks<Exec> const& links, Waves<Exec> const& waves,
                                      std::int64_t u) {
  for (auto v = u - 1; v >= u - u % links.room && links.time_ms(v) >= waves.origin_ms(u); --v) {
    if (waves.name(v) == waves.name(u)) return v;
  }
  return -1;
}

/// Collective. The cause of each own upstroke.
///
/// A wave that peaks under the threshold leaves no trace, and seems to begin where it grows again.
/// It is taken for paced if it begins beside cells that are no part of it, and a beat is still to
/// come. `first_candidate(b)` is lowered to the first beat that a travelling one may be, if b is
/// the last.
template <class Exec>
Array<Cause, Exec> find_causes(UpstrokeGraph<Exec> const& graph, GivenPulses<Exec> const& given,
                               Waves<Exec> const& waves, Array<double, Exec> const& travels,
                               Array<double, Exec> const& first_candidate) {
  auto const links = graph.links;
  auto const emerges = graph.field();
  graph.for_each(
      "kordis::study::find_emerging", KOKKOS_LAMBDA(std::int64_t u) {
        if (waves.beat(u) < unset || links.time_ms(u) > waves.origin_ms(u) + links.delay_ms) return;
        links.around(u, [&](std::int64_t, std::int64_t v) {
          if (v < 0 || waves.name(v) != waves.name(u)) emerges(u) = links.time_ms(u);
        });
      });
  graph.share_least(emerges);
  auto const untraced = KOKKOS_LAMBDA(std::int64_t u, BeatAccount & account) {
    double const origin_ms = waves.origin_ms(u);
    std::int64_t const last = given.beat_at(origin_ms);
    bool const is_anywhere = last >= 0 && given.beats(last).is_anywhere;
    // Two electrodes that share a beat start two waves, and the one may be concealed.
    bool const is_second = last >= 0 && account.latest == last && account.twice < last &&
                           given.beats(last).train < 0 && !is_anywhere && account.used <= last;
    if ((account.latest >= last && !is_second) || (emerges(u) == unset && !is_anywhere)) {
      double const soon_ms = origin_ms + links.front_ms();
      bool const is_plain = !is_anywhere && emerges(u) > soon_ms && links.time_ms(u) <= soon_ms;
      return is_plain ? Cause::focus : Cause::concealed;
    }
    bool const is_prompt = origin_ms <= given.beats(last).start_ms + given.latency_ms;
    account = {account.used + 1,
               is_second || (is_anywhere && is_prompt) ? last : account.latest + 1,
               is_second ? last : account.twice};
    if (links.time_ms(u) == origin_ms && travels(u) < unset)
      lower_to(first_candidate(last), static_cast<double>(account.latest));
    return Cause::pulse;
  };
  auto const causes = zeros<Array<Cause, Exec>>(graph.exec(), "kordis::study::causes", links.own());
  Kokkos::parallel_for(
      "kordis::study::find_causes", range(graph.exec(), links.own_cells()),
      KOKKOS_LAMBDA(std::int64_t cell) {
        BeatAccount account;
        for (auto u = cell * links.room; u < (cell + 1) * links.room && links.has(u); ++u) {
          auto const beat = waves.beat(u) < unset ? static_cast<std::int64_t>(waves.beat(u)) : -1;
          if (waves.drive(u) == Drive::forced) {
            if (account.latest < beat - 1) account.latest = beat - 1;
          } else if (auto const v = last_visit(links, waves, u); v >= 0) {
            causes(u) = waves.drive(v) == Drive::forced ? Cause::under_electrode : Cause::reentry;
          } else if (beat < 0) {
            causes(u) = untraced(u, account);
          } else if (account.used > given.beat_at(links.time_ms(u))) {
            causes(u) = Cause::reentry;
          } else {
            account = {account.used + 1, account.latest < beat ? beat : account.latest,
                       account.twice};
          }
        }
      });
  return causes;
}

/// Collective. Set in the graph's sets whose `unpaced` upstrokes fill a ball of this radius, as far
/// as it holds cells that can fire. Notches along a border are many, but lie in a thin sheet.
template <class Exec>
Array<double, Exec> find_thick(UpstrokeGraph<Exec> const& graph, Array<double, Exec> const& unpaced,
                               double radius_mm) {
  auto const links = graph.links;
  auto const depth_mm = graph.field();
  graph.for_each(
      "kordis::study::find_rims", KOKKOS_LAMBDA(std::int64_t u) {
        if (unpaced(u) != 1) return;
        links.around(u, [&](std::int64_t neighbour, std::int64_t v) {
          if (links.has(neighbour * links.room) && (v < 0 || unpaced(v) != 1))
            depth_mm(u) = math::fmin(depth_mm(u), links.step_mm(u, neighbour, radius_mm));
        });
      });
  graph.spread_distance(depth_mm, unpaced, radius_mm);
  Kokkos::parallel_for(
      "kordis::study::find_thick", range(graph.exec(), links.all()), KOKKOS_LAMBDA(std::int64_t u) {
        depth_mm(u) =
            u < links.own() && unpaced(u) == 1 && depth_mm(u) == unset ? 0 : double{unset};
      });
  graph.share_least(depth_mm);
  return depth_mm;
}

/// Collective. Set in the graph's sets whose `unpaced` upstrokes span this much, or half of a
/// tissue that is smaller. An island in fibrosis has no rim, and so is thick however small it is.
template <class Exec>
Array<double, Exec> find_long(UpstrokeGraph<Exec> const& graph, Array<double, Exec> const& unpaced,
                              double size_mm) {
  auto const links = graph.links;
  auto const span_mm = graph.field();
  double tissue_mm = 0;
  for (int axis = 0; axis < 3; ++axis) {
    Array<double, Exec> const ends[] = {graph.field(), graph.field()};
    double whole_mm = 0;
    for (int side = 0; side < 2; ++side) {
      auto const end = ends[side];
      auto const place = KOKKOS_LAMBDA(std::int64_t cell) {
        return (side == 0 ? 1 : -1) * links.positions(cell, axis);
      };
      graph.for_each(
          "kordis::study::find_ends", KOKKOS_LAMBDA(std::int64_t u) {
            if (unpaced(u) == 1) end(u) = place(u / links.room);
          });
      graph.share_least(end);
      whole_mm -= least_on_all_ranks(graph.exec(), graph.comm(), "kordis::study::tissue_ends",
                                     links.own_cells(), place);
    }
    tissue_mm = std::max(tissue_mm, whole_mm);
    auto const low = ends[0];
    auto const high = ends[1];
    graph.for_each(
        "kordis::study::find_spans", KOKKOS_LAMBDA(std::int64_t u) {
          span_mm(u) = math::fmax(axis == 0 ? -1 : span_mm(u), -high(u) - low(u));
        });
  }
  double const least_mm = std::min(size_mm, tissue_mm / 2);
  graph.for_each(
      "kordis::study::find_long",
      KOKKOS_LAMBDA(std::int64_t u) { span_mm(u) = span_mm(u) >= least_mm ? 0 : double{unset}; });
  return span_mm;
}

/// Collective. For each own upstroke of an unpaced wave that counts, when that wave began; `unset`
/// for the others. Makes the graph's sets those waves.
template <class Exec>
Array<double, Exec> find_unpaced_waves(UpstrokeGraph<Exec> const& graph,
                                       Array<Cause, Exec> const& causes, double size_mm) {
  auto const links = graph.links;
  auto const sets = graph.sets;
  // 1 where it is certain, and 2 under an electrode.
  auto const unpaced = graph.field();
  graph.for_each(
      "kordis::study::find_unpaced", KOKKOS_LAMBDA(std::int64_t u) {
        if (causes(u) != Cause::pulse) unpaced(u) = causes(u) == Cause::under_electrode ? 2 : 1;
      });
  if (graph.least(unpaced) != 1) return graph.field();
  graph.update_ghosts(unpaced);
  graph.separate();
  graph.for_each(
      "kordis::study::join_unpaced", KOKKOS_LAMBDA(std::int64_t u) {
        if (unpaced(u) == unset) return;
        links.around(u, [&](std::int64_t, std::int64_t v) {
          if (v >= 0 && unpaced(v) < unset) sets.join(u, v);
        });
      });
  auto const is_long = find_long(graph, unpaced, size_mm);
  auto const is_thick = find_thick(graph, unpaced, size_mm / 2);
  auto const began_ms = graph.field();
  graph.for_each(
      "kordis::study::time_unpaced", KOKKOS_LAMBDA(std::int64_t u) {
        if (is_long(u) < unset && is_thick(u) < unset) began_ms(u) = links.time_ms(u);
      });
  graph.share_least(began_ms);
  return began_ms;
}

}  // namespace kordis::detail
