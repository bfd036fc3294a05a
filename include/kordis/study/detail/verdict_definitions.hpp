#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <iterator>
#include <optional>
#include <vector>

#include "kordis/core/detail/search.hpp"
#include "kordis/study/detail/cubes.hpp"
#include "kordis/study/verdict.hpp"

namespace kordis {
namespace detail {

inline constexpr double one_beat_ms = 50;
/// Later than any upstroke.
inline constexpr double never_ms = 1e300;

inline std::vector<LatticeCube> sorted_set(std::vector<LatticeCube> cubes) {
  std::sort(cubes.begin(), cubes.end());
  cubes.erase(std::unique(cubes.begin(), cubes.end()), cubes.end());
  return cubes;
}

/// With the 26 neighbours of each, sorted.
inline std::vector<LatticeCube> dilated(std::vector<LatticeCube> cubes) {
  for (int d = 0; d < 3; ++d) {
    std::vector<LatticeCube> more;
    for (auto cube : cubes) {
      --cube.index[d];
      for (int k = 0; k < 3; ++k, ++cube.index[d]) more.push_back(cube);
    }
    cubes = sorted_set(std::move(more));
  }
  return cubes;
}

/// Collective. The second layer around the cubes of all ranks, sorted.
inline std::vector<LatticeCube> shell_around(Communicator const& comm,
                                             std::vector<LatticeCube> cubes) {
  auto const inner = dilated(all_gather_lists(comm, sorted_set(std::move(cubes))));
  auto const outer = dilated(inner);
  std::vector<LatticeCube> shell;
  std::set_difference(outer.begin(), outer.end(), inner.begin(), inner.end(),
                      std::back_inserter(shell));
  return shell;
}

/// Collective. The least `value(i)` on all ranks, or `never_ms`. NaN does not count.
template <class Exec, class Value>
double least_on_all_ranks(Exec const& exec, Communicator const& comm, char const* label,
                          std::int64_t count, Value const& value) {
  double least = never_ms;
  Kokkos::parallel_reduce(
      label, range(exec, count),
      KOKKOS_LAMBDA(std::int64_t i, double& so_far) {
        double const one = value(i);
        if (one < so_far) so_far = one;
      },
      Kokkos::Min<double>(least));
  return all_reduce(comm, std::min(least, never_ms), Reduction::min);
}

template <class Exec, class Column, class Table>
void require_record(Communicator const& comm, UpstrokeRecord<Column, Table> const& record) {
  static_assert(usable_views<Exec, 1, Column> && usable_views<Exec, 2, Table>);
  check_collectively(comm, [&] {
    require_extent("upstrokes.latest_ms", record.latest_ms, 0, length(record.count));
    require_extent("upstrokes.previous_ms", record.previous_ms, 0, length(record.count));
    require_extent("upstrokes.activation_ms", record.activation_ms, 0, length(record.count));
    if (record.activation_ms.extent(1) == 0)
      throw InputError("argument 'upstrokes.activation_ms' has no columns");
  });
}

/// Collective. The first upstroke of any of `cells` from this time on.
template <class Exec, class Table>
double first_upstroke_ms(Exec const& exec, Communicator const& comm, Table const& activation_ms,
                         Array<std::int32_t, Exec> const& cells, double from_ms) {
  return least_on_all_ranks(
      exec, comm, "kordis::study::first_upstroke", length(cells), KOKKOS_LAMBDA(std::int64_t i) {
        double first = never_ms;
        for (int k = 0; k < activation_ms.extent_int(1); ++k) {
          double const time_ms = activation_ms(cells(i), k);
          if (time_ms >= from_ms && time_ms < first) first = time_ms;
        }
        return first;
      });
}

/// Collective. From when on the record may lack an upstroke of one of `cells`.
template <class Exec, class Column, class Table>
double record_end_ms(Exec const& exec, Communicator const& comm,
                     UpstrokeRecord<Column, Table> const& record,
                     Array<std::int32_t, Exec> const& cells) {
  int const kept = record.activation_ms.extent_int(1);
  return least_on_all_ranks(
      exec, comm, "kordis::study::record_end", length(cells), KOKKOS_LAMBDA(std::int64_t i) {
        double const last_kept_ms = record.activation_ms(cells(i), kept - 1);
        return record.count(cells(i)) > kept ? last_kept_ms : double{never_ms};
      });
}

inline int count_paced_beats(std::vector<JudgedPulse> const& pulses) {
  std::vector<double> starts;
  for (auto const& pulse : pulses) {
    if (pulse.captured.value_or(true)) starts.push_back(pulse.start_ms);
  }
  std::sort(starts.begin(), starts.end());
  int beats = 0;
  double beat_ms = -2 * one_beat_ms;
  for (double const start : starts) {
    if (start <= beat_ms + one_beat_ms) continue;
    beat_ms = start;
    ++beats;
  }
  return beats;
}

/// Collective. How many `value(i)` are above 0 and at most `most`.
template <class Exec, class Value>
std::int64_t count_up_to(Exec const& exec, Communicator const& comm, std::int64_t count,
                         Value const& value, double most) {
  std::int64_t found = 0;
  Kokkos::parallel_reduce(
      "kordis::study::count_up_to", range(exec, count),
      KOKKOS_LAMBDA(std::int64_t i, std::int64_t & sum) {
        double const one = value(i);
        if (one > 0 && one <= most) ++sum;
      },
      found);
  return all_reduce(comm, found, Reduction::sum);
}

/// Collective. The upper median of the positive `value(i)`, or NaN. Positive doubles are ordered as
/// their bits are, so a bisection of those is exact, and no value has to leave its device.
template <class Exec, class Value>
double median_of_positive(Exec const& exec, Communicator const& comm, std::int64_t count,
                          Value const& value) {
  std::int64_t const all = count_up_to(exec, comm, count, value, HUGE_VAL);
  if (all == 0) return std::nan("");
  auto const as_double = [](std::int64_t bits) {
    double number = 0;
    std::memcpy(&number, &bits, sizeof number);
    return number;
  };
  std::int64_t low = 0;
  std::int64_t high = 0x7FF0000000000000;  // infinity
  while (low < high) {
    std::int64_t const middle = low + (high - low) / 2;
    bool const is_enough = count_up_to(exec, comm, count, value, as_double(middle)) > all / 2;
    is_enough ? high = middle : low = middle + 1;
  }
  return as_double(low);
}

}  // namespace detail

template <class Exec, class Positions, class Marks>
PacingSite<Exec> pacing_site(Exec const& exec, Communicator const& comm, Positions const& positions,
                             Marks const& marks, double mean_edge_mm) {
  using namespace detail;
  static_assert(usable_views<Exec, 2, Positions> && usable_views<Exec, 1, Marks>);
  check_collectively(comm, [&] {
    require_shape("positions", positions, length(marks), 3);
    require_not_negative("mean_edge_mm", mean_edge_mm);
  });
  double const side_mm = std::max(1.0, 1.5 * mean_edge_mm);
  auto const inside = indices_where(
      exec, "kordis::study::site", length(marks),
      KOKKOS_LAMBDA(std::int64_t cell) { return marks(cell) != 0; });
  auto const cubes =
      uninitialized<Array<LatticeCube, Exec>>(exec, "kordis::study::cubes", length(inside));
  Kokkos::parallel_for(
      "kordis::study::site_cubes", range(exec, length(inside)), KOKKOS_LAMBDA(std::int64_t i) {
        cubes(i) = LatticeCube::around(load_row<double>(positions, inside(i)), side_mm);
      });
  auto const layer =
      to_device(exec, "kordis::study::cubes", shell_around(comm, to_host(exec, cubes)));
  auto const shell = indices_where(
      exec, "kordis::study::shell", length(marks), KOKKOS_LAMBDA(std::int64_t cell) {
        auto const cube = LatticeCube::around(load_row<double>(positions, cell), side_mm);
        std::int64_t const at = detail::partition_point(
            0, length(layer), [&](std::int64_t k) { return layer(k) < cube; });
        return at < length(layer) && layer(at) == cube;
      });
  exec.fence();
  return {inside, shell};
}

template <class Exec, class Column, class Table>
std::optional<bool> is_captured(Exec const& exec, Communicator const& comm,
                                UpstrokeRecord<Column, Table> const& upstrokes,
                                PacingSite<Exec> const& site, double start_ms, double duration_ms,
                                double now_ms) {
  using namespace detail;
  constexpr double latency_ms = 10;
  constexpr double exit_ms = 50;
  require_record<Exec>(comm, upstrokes);
  auto const& times = upstrokes.activation_ms;
  double const fired_ms = first_upstroke_ms(exec, comm, times, site.inside, start_ms);
  double deadline_ms = start_ms + duration_ms + latency_ms;
  if (fired_ms <= deadline_ms) {
    deadline_ms = fired_ms + exit_ms;
    bool const has_shell = all_reduce(comm, length(site.shell), Reduction::sum) > 0;
    if (!has_shell || first_upstroke_ms(exec, comm, times, site.shell, fired_ms) <= deadline_ms)
      return true;
  }
  if (now_ms < deadline_ms || record_end_ms(exec, comm, upstrokes, site.inside) < deadline_ms ||
      record_end_ms(exec, comm, upstrokes, site.shell) < deadline_ms)
    return std::nullopt;
  return false;
}

template <class Exec, class Column, class Table>
Verdict judge_rhythm(Exec const& exec, Communicator const& comm,
                     UpstrokeRecord<Column, Table> const& upstrokes,
                     std::vector<JudgedPulse> const& pulses, double now_ms) {
  using namespace detail;
  require_record<Exec>(comm, upstrokes);
  int const beats = count_paced_beats(pulses);
  double last_pulse_ms = 0;
  for (auto const& pulse : pulses) last_pulse_ms = std::max(last_pulse_ms, pulse.start_ms);

  std::int64_t const cells = length(upstrokes.count);
  auto const unpaced = KOKKOS_LAMBDA(std::int64_t cell) {
    double const surplus = static_cast<double>(upstrokes.count(cell)) - beats;
    return surplus <= 0 || upstrokes.latest_ms(cell) < last_pulse_ms ? 0.0 : surplus;
  };
  double const extra = -least_on_all_ranks(
      exec, comm, "kordis::study::extra_beats", cells,
      KOKKOS_LAMBDA(std::int64_t cell) { return -unpaced(cell); });
  double const latest_ms = -least_on_all_ranks(
      exec, comm, "kordis::study::last_upstroke", cells,
      KOKKOS_LAMBDA(std::int64_t cell) { return -static_cast<double>(upstrokes.latest_ms(cell)); });

  Verdict verdict;
  verdict.paced_beats = beats;
  verdict.outlasts_pacing = extra > 0;
  verdict.sustained = extra > 0 && latest_ms > now_ms - one_beat_ms;
  verdict.extra_beats = static_cast<int>(std::max(extra, 0.0));
  verdict.last_upstroke_ms = latest_ms < 0 ? std::nan("") : latest_ms;
  verdict.cycle_length_ms = median_of_positive(
      exec, comm, cells, KOKKOS_LAMBDA(std::int64_t cell) {
        double const last_ms = upstrokes.latest_ms(cell);
        return unpaced(cell) > 0 ? last_ms - upstrokes.previous_ms(cell) : 0.0;
      });
  return verdict;
}

template <class Exec, class Real>
TissueUpstrokes<Exec> upstroke_record(Monodomain<Exec, Real> const& tissue) {
  using namespace detail;
  auto const& table = TissueAccess::upstrokes(tissue);
  std::size_t const cells = table.extent(0);
  std::size_t const stride = table.stride(1);
  auto const column = [&](int k) { return device_pointer<Exec>(table) + k * stride; };
  TissueUpstrokes<Exec> record;
  using Column = decltype(record.count);
  record.count = Column(column(Upstrokes::count), cells);
  record.latest_ms = Column(column(Upstrokes::latest_ms), cells);
  record.previous_ms = Column(column(Upstrokes::previous_ms), cells);
  // Activation and repolarisation alternate.
  std::size_t const kept = (table.extent(1) - Upstrokes::kept) / 2;
  record.activation_ms = decltype(record.activation_ms)(
      column(Upstrokes::activation(0)),
      Kokkos::LayoutStride(cells, 1, kept, 2 * std::max<std::size_t>(stride, 1)));
  return record;
}

template <class Exec, class Real, class Marks>
PacingSite<Exec> pacing_site(Exec const& exec, Monodomain<Exec, Real> const& tissue,
                             Marks const& marks, double mean_edge_mm) {
  using namespace detail;
  static_assert(usable_views<Exec, 1, Marks>);
  auto const& layout = TissueAccess::layout(tissue);
  check_collectively(layout.comm, [&] { require_extent("marks", marks, 0, layout.items); });
  auto const in_cells =
      uninitialized<Array<ValueOf<Marks>, Exec>>(exec, "kordis::study::marks", layout.owned);
  gather_rows(exec, layout.item_of_cell, marks, in_cells, 0, layout.owned);
  return pacing_site(exec, layout.comm, tissue.cell_positions(), in_cells, mean_edge_mm);
}

template <class Exec, class Real>
std::optional<bool> is_captured(Exec const& exec, Monodomain<Exec, Real> const& tissue,
                                PacingSite<Exec> const& site, double start_ms, double duration_ms) {
  return is_captured(exec, detail::TissueAccess::layout(tissue).comm, upstroke_record(tissue), site,
                     start_ms, duration_ms, tissue.time_ms());
}

template <class Exec, class Real>
Verdict judge_rhythm(Exec const& exec, Monodomain<Exec, Real> const& tissue,
                     std::vector<JudgedPulse> const& pulses) {
  return judge_rhythm(exec, detail::TissueAccess::layout(tissue).comm, upstroke_record(tissue),
                      pulses, tissue.time_ms());
}

}  // namespace kordis
