#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <vector>

#include "kordis/study/detail/unpaced.hpp"
#include "kordis/study/rhythm.hpp"

namespace kordis {
namespace detail {

/// The entries of a row are `stride` apart, and zeros among them are no neighbours.
struct RowEntries {
  std::int64_t first;
  std::int64_t last;
  std::int64_t stride;
};

/// Collective. `graph` has its halo and its own cells' positions.
template <class Exec, class Matrix, class Entries>
void add_neighbours(Exec const& exec, std::int64_t cells, Matrix const& matrix,
                    Entries const& entries_of, CellGraph<Exec>& graph) {
  auto const offsets =
      uninitialized<Array<std::int64_t, Exec>>(exec, "kordis::study::offsets", cells + 1);
  for (bool const fills : {false, true}) {
    auto const neighbours = graph.neighbours;
    Kokkos::parallel_for(
        "kordis::study::find_neighbours", range(exec, cells), KOKKOS_LAMBDA(std::int64_t cell) {
          RowEntries const row = entries_of(cell);
          std::int64_t count = 0;
          for (auto k = row.first; k < row.last; k += row.stride) {
            if (matrix.values(k) == 0 || matrix.columns(k) == cell) continue;
            if (fills) neighbours(offsets(cell) + count) = matrix.columns(k);
            ++count;
          }
          if (!fills) offsets(cell) = count;
        });
    if (fills) break;
    graph.neighbours = uninitialized<Array<std::int32_t, Exec>>(exec, "kordis::study::neighbours",
                                                                counts_to_offsets(exec, offsets));
  }
  graph.offsets = offsets;
  update_ghosts(exec, graph.halo, graph.positions);
  exec.fence();
}

template <class Exec, class Positions>
CellGraph<Exec> unlinked_cells(Exec const& exec, Positions const& positions,
                               std::int64_t with_ghosts, HaloPlan const& halo) {
  auto const all = zeros<Rows<double, 3, Exec>>(exec, "kordis::study::positions", with_ghosts);
  copy_rows(exec, positions, all);
  return {{}, {}, all, halo};
}

/// A record in the one form that the tracing is compiled for.
template <class Exec>
struct PlainRecord {
  UpstrokeLinks<Exec> links;      ///< with the own cells' times
  Array<double, Exec> untraced;   ///< how many more upstrokes each cell has had
  Array<double, Exec> latest_ms;  ///< of each cell, as is the next
  Array<double, Exec> previous_ms;
  double end_ms;  ///< until when the record is whole
};

/// Collective.
template <class Exec, class Column, class Table>
PlainRecord<Exec> plain_record(Exec const& exec, CellGraph<Exec> const& graph,
                               UpstrokeRecord<Column, Table> const& record, double now_ms,
                               RhythmOptions const& options) {
  auto const& comm = graph.halo.comm;
  std::int64_t const cells = length(record.count);
  int const kept = record.activation_ms.extent_int(1);
  double const overflow_ms = least_on_all_ranks(
      exec, comm, "kordis::study::record_end", cells, KOKKOS_LAMBDA(std::int64_t cell) {
        double const last_kept_ms = record.activation_ms(cell, kept - 1);
        return record.count(cell) > kept ? last_kept_ms : double{never_ms};
      });
  double const most = -least_on_all_ranks(
      exec, comm, "kordis::study::most_upstrokes", cells, KOKKOS_LAMBDA(std::int64_t cell) {
        return -math::fmin(1.0 * record.count(cell), 1.0 * kept);
      });
  auto const room = static_cast<std::int64_t>(std::max(most, 1.0));
  auto const time_ms = uninitialized<Array<double, Exec>>(exec, "kordis::study::upstrokes",
                                                          length(graph.positions) * room);
  auto const untraced = uninitialized<Array<double, Exec>>(exec, "kordis::study::untraced", cells);
  double const cycle_ms = options.shortest_cycle_ms;
  fill(exec, time_ms, unset);
  Kokkos::parallel_for(
      "kordis::study::copy_upstrokes", range(exec, cells), KOKKOS_LAMBDA(std::int64_t cell) {
        auto const count = static_cast<std::int64_t>(record.count(cell));
        std::int64_t u = cell * room;
        std::int64_t k = 0;
        for (; k < count && k < kept && record.activation_ms(cell, k) <= overflow_ms; ++k) {
          double const at_ms = record.activation_ms(cell, k);
          if (k == 0 || at_ms >= time_ms(u - 1) + cycle_ms) time_ms(u++) = at_ms;
        }
        untraced(cell) = static_cast<double>(count - k);
      });
  return {
      {graph.offsets, graph.neighbours, graph.positions, time_ms, room, options.longest_delay_ms},
      untraced,
      converted<double>(exec, "kordis::study::latest", record.latest_ms),
      converted<double>(exec, "kordis::study::previous", record.previous_ms),
      std::min(overflow_ms, now_ms)};
}

/// Collective. Whether the wave of each given pulse was seen to leave its electrode.
template <class Exec>
std::vector<double> seen_captures(UpstrokeGraph<Exec> const& graph, GivenPulses<Exec> const& given,
                                  Waves<Exec> const& waves, Array<double, Exec> const& travels) {
  auto const links = graph.links;
  auto const seen =
      zeros<Array<double, Exec>>(graph.exec(), "kordis::study::captured", length(given.pulses));
  for_each_after_pulse(
      graph.exec(), "kordis::study::find_captures", links, given,
      KOKKOS_LAMBDA(std::int64_t p, std::int64_t u) {
        if (travels(u) == unset) return;
        if (links.time_ms(u) <= given.pulses(p).end_ms) seen(p) = 1;
        if (waves.drive(u) != Drive::late) return;
        double const origin_ms = waves.origin_ms(u);
        std::int64_t const cause = given.pulse_behind(p, origin_ms);
        if (cause >= 0 && waves.beat(u) == given.beat_of(given.pulses(cause), origin_ms))
          seen(cause) = 1;
      });
  auto all = to_host(graph.exec(), seen);
  sum_over_ranks(graph.comm(), all);
  return all;
}

/// Fills in the captures and the paced beats. See `find_causes` for `first_candidate`.
template <class Trains>
void report_captures(Trains const& trains, std::vector<GivenPulse> const& pulses,
                     std::vector<Beat> const& beats, std::vector<double> const& seen,
                     std::vector<double> const& first_candidate, double decided_ms, double now_ms,
                     Rhythm& rhythm) {
  struct Tally {
    int pulses = 0;
    bool is_seen = false;
    bool is_candidate = false;
  };
  std::vector<Tally> tallies(beats.size());
  std::vector<std::size_t> beat_of;
  beat_of.reserve(pulses.size());
  for (std::size_t p = 0; p < pulses.size(); ++p) {
    auto const is_before = [&](Beat const& beat) { return beat.start_ms <= pulses[p].start_ms; };
    beat_of.push_back(std::partition_point(beats.begin(), beats.end(), is_before) - beats.begin() -
                      1);
    auto& tally = tallies[beat_of.back()];
    ++tally.pulses;
    tally.is_seen = tally.is_seen || seen[p] > 0;
  }
  double first = unset;
  for (auto b = beats.size(); b-- > 0;) {
    first = tallies[b].is_seen ? unset : std::min(first, first_candidate[b]);
    tallies[b].is_candidate = first <= static_cast<double>(b);
    if (first_candidate[b] < unset && !beats[b].is_anywhere) rhythm.has_concealed_waves = true;
  }
  std::vector<JudgedPulse> judged;
  for (auto const& train : trains) {
    auto& answers = rhythm.captured.emplace_back(train.starts_ms.size());
    for (std::size_t k = 0; k < answers.size() && train.starts_ms[k] < now_ms; ++k) {
      std::size_t const p = judged.size();
      auto const& tally = tallies[beat_of[p]];
      bool const is_only_candidate =
          tally.pulses == 1 && first_candidate[beat_of[p]] == static_cast<double>(beat_of[p]);
      if (seen[p] > 0 || is_only_candidate) {
        answers[k] = true;
      } else if (!tally.is_candidate && pulses[p].end_ms <= decided_ms) {
        answers[k] = false;
      }
      judged.push_back({train.starts_ms[k], answers[k]});
    }
  }
  rhythm.verdict.paced_beats = count_paced_beats(judged);
}

/// Collective. Of equally early upstrokes it is the one at the lowest position, on any ranks.
template <class Exec>
UnpacedBeat first_unpaced(UpstrokeGraph<Exec> const& graph, Array<Cause, Exec> const& causes,
                          Array<double, Exec> const& began_ms) {
  auto const links = graph.links;
  double const first_ms = graph.least(began_ms);
  auto const key = graph.field();
  double found[4];
  double best = 0;
  for (int part = 0; part < 4; ++part) {
    graph.for_each(
        "kordis::study::first_unpaced", KOKKOS_LAMBDA(std::int64_t u) {
          bool const is_left =
              part > 0 ? key(u) == best : began_ms(u) < unset && links.time_ms(u) == first_ms;
          key(u) = unset;
          if (is_left)
            key(u) = part < 3 ? links.positions(u / links.room, part) : static_cast<int>(causes(u));
        });
    found[part] = best = graph.least(key);
  }
  UnpacedBeat beat{first_ms, {found[0], found[1], found[2]}, BeatCause::reentry};
  if (found[3] == static_cast<int>(Cause::focus)) beat.cause = BeatCause::focus;
  if (found[3] == static_cast<int>(Cause::concealed)) beat.cause = BeatCause::concealed;
  return beat;
}

/// Collective. Fills in what the unpaced waves do after the last pulse.
template <class Exec>
void report_outlasting(UpstrokeGraph<Exec> const& graph, PlainRecord<Exec> const& record,
                       Array<double, Exec> const& began_ms, double pulse_ms, Verdict& verdict) {
  auto const links = graph.links;
  auto const extra =
      uninitialized<Array<double, Exec>>(graph.exec(), "kordis::study::extra", links.own_cells());
  verdict.outlasts_pacing = graph.is_any(
      "kordis::study::find_outlasting", links.own_cells(), KOKKOS_LAMBDA(std::int64_t cell) {
        bool outlasts = false;
        double count = 0;
        std::int64_t const first = links.first_from(cell, pulse_ms);
        for (auto u = first; u < (cell + 1) * links.room; ++u) {
          if (began_ms(u) == unset) continue;
          ++count;
          // An older wave may only be on its way to meet the last paced one, which ends it.
          outlasts = outlasts || u > first || began_ms(u) >= pulse_ms;
        }
        extra(cell) = count > 0 ? count + record.untraced(cell) : 0;
        return outlasts;
      });
  if (!verdict.outlasts_pacing) return;
  verdict.extra_beats = static_cast<int>(-least_on_all_ranks(
      graph.exec(), graph.comm(), "kordis::study::extra_beats", length(extra),
      KOKKOS_LAMBDA(std::int64_t cell) { return -extra(cell); }));
  auto const latest_ms = record.latest_ms;
  auto const previous_ms = record.previous_ms;
  verdict.cycle_length_ms = median_of_positive(
      graph.exec(), graph.comm(), length(extra), KOKKOS_LAMBDA(std::int64_t cell) {
        return extra(cell) > 0 ? latest_ms(cell) - previous_ms(cell) : 0.0;
      });
}

template <class Exec>
void require_trains(Exec const& exec, std::vector<PulseTrain<Exec>> const& trains,
                    std::int64_t cells) {
  for (std::size_t k = 0; k < trains.size(); ++k) {
    auto const& starts_ms = trains[k].starts_ms;
    require_positive("a train's duration_ms", trains[k].duration_ms);
    for (double const start_ms : starts_ms) require_not_negative("a train's start", start_ms);
    if (!std::is_sorted(starts_ms.begin(), starts_ms.end()))
      throw InputError(text("argument 'trains': the starts of train ", k, " do not ascend"));
    auto const under = trains[k].cells.value_or(Array<std::int32_t, Exec>());
    auto const is_no_cell = KOKKOS_LAMBDA(std::int64_t i) {
      return under(i) < 0 || under(i) >= cells;
    };
    if (auto const bad = first_where(exec, length(under), is_no_cell); bad >= 0) {
      throw InputError(text("argument 'trains': train ", k, " has cell ",
                            read_one(exec, under, bad), ", and the rank has ", cells, " cells"));
    }
  }
}

/// Collective.
template <class Exec>
Rhythm trace_plain_record(Exec const& exec, HaloPlan const& halo, PlainRecord<Exec> const& record,
                          std::vector<PulseTrain<Exec>> const& trains, double now_ms,
                          RhythmOptions const& options) {
  auto const& comm = halo.comm;
  check_collectively(comm, [&] { require_trains(exec, trains, record.links.own_cells()); });
  UpstrokeGraph<Exec> const graph(exec, record.links, halo);
  auto const given =
      given_pulses(exec, trains, now_ms, options.shortest_cycle_ms, 2 * options.longest_delay_ms);
  auto const pulses = to_host(exec, given.pulses);
  Rhythm rhythm;
  if (record.end_ms < now_ms) rhythm.overflow_ms = record.end_ms;

  Array<Cause, Exec> causes;
  {
    auto const waves = trace_waves(graph, given);
    auto const travels = find_travelling(graph, waves, options.least_size_mm / 2);
    auto const candidates =
        to_device(exec, "kordis::study::candidates", std::vector(given.beats.extent(0), unset));
    causes = find_causes(graph, given, waves, travels, candidates);
    auto first = to_host(exec, candidates);
    auto const beats = static_cast<int>(first.size());
    comm.transport().all_reduce(first.data(), beats, Reduction::min);  // host
    report_captures(trains, pulses, to_host(exec, given.beats),
                    seen_captures(graph, given, waves, travels), first,
                    record.end_ms - options.longest_delay_ms, now_ms, rhythm);
  }

  auto& verdict = rhythm.verdict;
  verdict.cycle_length_ms = std::nan("");
  auto const began_ms = find_unpaced_waves(graph, causes, options.least_size_mm);
  if (graph.least(began_ms) < unset) {
    rhythm.first_unpaced = first_unpaced(graph, causes, began_ms);
    double pulse_ms = -never_ms;
    for (auto const& pulse : pulses)
      pulse_ms = std::max({pulse_ms, pulse.start_ms, pulse.end_ms - options.shortest_cycle_ms});
    report_outlasting(graph, record, began_ms, pulse_ms, verdict);
  }
  auto const latest_ms = record.latest_ms;
  double const last_ms = -least_on_all_ranks(
      exec, comm, "kordis::study::last_upstroke", length(latest_ms),
      KOKKOS_LAMBDA(std::int64_t cell) { return -latest_ms(cell); });
  verdict.last_upstroke_ms = last_ms < 0 ? std::nan("") : last_ms;
  verdict.sustained = verdict.outlasts_pacing && last_ms > now_ms - one_beat_ms;
  return rhythm;
}

}  // namespace detail

template <class Exec, class Positions>
CellGraph<Exec> cell_graph(Exec const& exec, DistributedMatrix<Exec> const& matrix,
                           Positions const& positions) {
  using namespace detail;
  static_assert(usable_views<Exec, 2, Positions>);
  check_collectively(matrix.communicator(),
                     [&] { require_shape("positions", positions, matrix.rows(), 3); });
  auto graph = unlinked_cells(exec, positions, matrix.columns(), matrix.data().halo);
  auto const offsets = matrix.local().offsets;
  auto const entries_of = KOKKOS_LAMBDA(std::int64_t row) {
    return RowEntries{offsets(row), offsets(row + 1), 1};
  };
  add_neighbours(exec, matrix.rows(), matrix.local(), entries_of, graph);
  return graph;
}

template <class Exec, class Real>
CellGraph<Exec> cell_graph(Exec const& exec, Monodomain<Exec, Real> const& tissue) {
  using namespace detail;
  auto const& layout = TissueAccess::layout(tissue);
  auto const& couplings = TissueAccess::couplings(tissue);
  auto graph = unlinked_cells(exec, tissue.cell_positions(), layout.with_ghosts, layout.halo);
  auto const slices = couplings.offsets;
  auto const entries_of = KOKKOS_LAMBDA(std::int64_t row) {
    constexpr int height = SlicedEll<Exec, Real>::height;
    return RowEntries{slices(row / height) + row % height, slices(row / height + 1), height};
  };
  add_neighbours(exec, layout.owned, couplings, entries_of, graph);
  return graph;
}

template <class Exec, class Column, class Table>
Rhythm trace_rhythm(Exec const& exec, CellGraph<Exec> const& graph,
                    UpstrokeRecord<Column, Table> const& upstrokes,
                    std::vector<PulseTrain<Exec>> const& trains, double now_ms,
                    RhythmOptions const& options) {
  using namespace detail;
  require_record<Exec>(graph.halo.comm, upstrokes);
  check_collectively(graph.halo.comm, [&] {
    require_extent("upstrokes.count", upstrokes.count, 0, length(graph.offsets) - 1);
    require_not_negative("now_ms", now_ms);
    require_positive("least_size_mm", options.least_size_mm);
    require_positive("longest_delay_ms", options.longest_delay_ms);
    require_positive("shortest_cycle_ms", options.shortest_cycle_ms);
  });
  return trace_plain_record(exec, graph.halo, plain_record(exec, graph, upstrokes, now_ms, options),
                            trains, now_ms, options);
}

template <class Exec, class Real>
Rhythm trace_rhythm(Exec const& exec, Monodomain<Exec, Real> const& tissue,
                    std::vector<PulseTrain<Exec>> const& trains, RhythmOptions const& options) {
  return trace_rhythm(exec, cell_graph(exec, tissue), upstroke_record(tissue), trains,
                      tissue.time_ms(), options);
}

#ifdef KORDIS_COMPILED
namespace detail {
using UsualTrains = std::vector<PulseTrain<DefaultExec>>;
extern template Rhythm trace_plain_record(DefaultExec const&, HaloPlan const&,
                                          PlainRecord<DefaultExec> const&, UsualTrains const&,
                                          double, RhythmOptions const&);
}  // namespace detail
extern template Rhythm trace_rhythm(detail::DefaultExec const&,
                                    CellGraph<detail::DefaultExec> const&,
                                    TissueUpstrokes<detail::DefaultExec> const&,
                                    detail::UsualTrains const&, double, RhythmOptions const&);
extern template CellGraph<detail::DefaultExec> cell_graph(
    detail::DefaultExec const&, Monodomain<detail::DefaultExec, double> const&);
extern template CellGraph<detail::DefaultExec> cell_graph(
    detail::DefaultExec const&, Monodomain<detail::DefaultExec, float> const&);
#endif

}  // namespace kordis
