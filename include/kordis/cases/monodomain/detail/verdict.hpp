#pragma once

// Judges a run from its cells' upstrokes; docs/studies.md defines the terms.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <set>
#include <vector>

#include "kordis/cases/monodomain/detail/monodomain_case.hpp"

namespace kordis::detail {

/// A host copy of a rank's recorded upstrokes.
struct UpstrokeTable {
  std::size_t cells;
  int kept;
  std::vector<double> columns;

  double operator()(std::size_t cell, int column) const { return columns[column * cells + cell]; }

  /// The first upstroke of any of `among` from this time on; infinite if there is none.
  double first_from(std::vector<std::int32_t> const& among, double from_ms) const {
    double first = std::numeric_limits<double>::infinity();
    for (auto const cell : among) {
      auto const consider = [&](int column) {
        if ((*this)(cell, column) >= from_ms) first = std::min(first, (*this)(cell, column));
      };
      for (int k = 0; k < kept; ++k) consider(Upstrokes::activation(k));
    }
    return first;
  }
};

/// A rank's cells under a stimulus, and those in a shell around it, which a wave must reach.
struct PacingSite {
  std::vector<std::int32_t> inside;
  std::vector<std::int32_t> shell;
};

/// Collective. The shell is the second layer of cubes of side `reach_mm` around the site.
inline PacingSite pacing_site(Communicator const& comm, std::vector<Vec3<double>> const& positions,
                              std::vector<std::int32_t> inside, double reach_mm) {
  using Cube = std::array<std::int64_t, 3>;
  auto const cube_of = [&](std::size_t cell) {
    Cube cube{};
    for (int d = 0; d < 3; ++d) cube[d] = std::llround(std::floor(positions[cell][d] / reach_mm));
    return cube;
  };
  std::set<Cube> taken;
  for (auto const cell : inside) taken.insert(cube_of(cell));
  for (auto const& list :
       all_to_all(comm, std::vector(comm.size(), std::vector(taken.begin(), taken.end()))))
    taken.insert(list.begin(), list.end());
  auto const grown = [](std::set<Cube> const& cubes) {
    std::set<Cube> more;
    for (auto const& [x, y, z] : cubes) {
      for (int k = 0; k < 27; ++k) more.insert({x + k % 3 - 1, y + k / 3 % 3 - 1, z + k / 9 - 1});
    }
    return more;
  };
  auto const near = grown(taken);
  auto const far = grown(near);
  PacingSite site{std::move(inside), {}};
  for (std::size_t cell = 0; cell < positions.size(); ++cell) {
    if (far.count(cube_of(cell)) > near.count(cube_of(cell)))
      site.shell.push_back(static_cast<std::int32_t>(cell));
  }
  return site;
}

/// Collective. Null while it is too early to tell, or if the upstrokes were not kept.
inline cases::Summary is_captured(Communicator const& comm, UpstrokeTable const& upstrokes,
                                  PacingSite const& site, double start_ms, double duration_ms,
                                  double now_ms) {
  constexpr double latency_ms = 10;
  constexpr double exit_ms = 50;
  auto const first_from = [&](auto const& among, double from_ms) {
    return all_reduce(comm, upstrokes.first_from(among, from_ms), Reduction::min);
  };
  double const fired_ms = first_from(site.inside, start_ms);
  bool const has_shell = all_reduce(comm, site.shell.size(), Reduction::sum) > 0;
  double deadline_ms = start_ms + duration_ms + latency_ms;
  if (fired_ms <= deadline_ms) {
    deadline_ms = fired_ms + exit_ms;
    if (!has_shell || first_from(site.shell, fired_ms) <= deadline_ms) return true;
  }
  bool lost = false;
  for (auto const* cells : {&site.inside, &site.shell}) {
    for (auto const cell : *cells) {
      lost = lost || (upstrokes(cell, Upstrokes::count) > upstrokes.kept &&
                      upstrokes(cell, Upstrokes::activation(upstrokes.kept - 1)) < deadline_ms);
    }
  }
  if (all_reduce(comm, lost, Reduction::max) || now_ms < deadline_ms) return nullptr;
  return false;
}

/// Collective. `pulses` has "start_ms" and "captured" for each that was given.
inline cases::Summary judge_rhythm(Communicator const& comm, UpstrokeTable const& upstrokes,
                                   cases::Summary const& pulses, double now_ms, bool is_quiet) {
  constexpr double one_beat_ms = 50;
  std::set<double> starts;
  double last_pulse_ms = 0;
  for (auto const& pulse : pulses) {
    last_pulse_ms = std::max(last_pulse_ms, pulse["start_ms"].get<double>());
    if (pulse["captured"] != false) starts.insert(pulse["start_ms"].get<double>());
  }
  int beats = 0;
  double beat_ms = -2 * one_beat_ms;
  for (double const start : starts) {
    if (start <= beat_ms + one_beat_ms) continue;
    beat_ms = start;
    ++beats;
  }

  double extra = 0;
  double latest_ms = -1;
  std::vector<std::vector<double>> cycles(comm.size());
  for (std::size_t cell = 0; cell < upstrokes.cells; ++cell) {
    double const time_ms = upstrokes(cell, Upstrokes::latest_ms);
    double const surplus = upstrokes(cell, Upstrokes::count) - beats;
    latest_ms = std::fmax(latest_ms, time_ms);
    if (surplus <= 0 || time_ms < last_pulse_ms) continue;
    extra = std::max(extra, surplus);
    if (double const cycle = time_ms - upstrokes(cell, Upstrokes::previous_ms); cycle > 0)
      cycles[0].push_back(cycle);
  }
  extra = all_reduce(comm, extra, Reduction::max);
  latest_ms = all_reduce(comm, latest_ms, Reduction::max);
  std::vector<double> all;
  for (auto const& list : all_to_all(comm, std::move(cycles)))
    all.insert(all.end(), list.begin(), list.end());
  std::sort(all.begin(), all.end());
  return {{"paced_beats", beats},
          {"outlasts_pacing", extra > 0},
          {"sustained", extra > 0 && latest_ms > now_ms - one_beat_ms},
          {"extra_beats", static_cast<int>(extra)},
          {"cycle_length_ms", all.empty() ? std::nan("") : all[all.size() / 2]},
          {"last_upstroke_ms", latest_ms < 0 ? std::nan("") : latest_ms},
          {"quiet_at_end", is_quiet}};
}

inline std::string verdict_in_words(cases::Summary const& verdict) {
  if (verdict["outlasts_pacing"] == false) {
    return verdict["quiet_at_end"] == true
               ? "no activity outlasts the pacing"
               : "no activity has outlasted the pacing so far; the tissue is not yet quiet";
  }
  double const cycle_ms = verdict["cycle_length_ms"].get<double>();
  return text("activity outlasts the pacing by ", verdict["extra_beats"], " beat(s)",
              cycle_ms > 0 ? text(" at a cycle length of ", cycle_ms, " ms") : "",
              verdict["sustained"] == true ? ", and goes on" : ", and has ended");
}

}  // namespace kordis::detail
