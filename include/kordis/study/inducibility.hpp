#pragma once

// Programmed stimulation at one site: which premature pulses to try next, given what has come of
// those before. It runs on the host, and knows nothing of how a trial is run.

#include <cmath>
#include <map>
#include <optional>
#include <vector>

#include "kordis/core/detail/require.hpp"
#include "kordis/core/detail/steps.hpp"

namespace kordis {

/// The premature pulses after a train. Each coupling interval runs from the start of one pulse to
/// that of the next.
struct Extrastimuli {
  int count = 3;             ///< 1 for S2 alone, up to 3 for S2 to S4
  double longest_ms = 400;   ///< the first interval that is tried
  double shortest_ms = 200;  ///< none is shorter
  double decrement_ms = 10;  ///< from one trial to the next
};

/// What came of a trial's last pulse.
enum class TrialOutcome {
  not_captured,  ///< it started no wave
  captured,      ///< it started one, and nothing outlasted it
  induced,       ///< activity outlasted the pacing
  inconclusive   ///< the run could not tell; the search goes on as after a capture
};

/// A trial: the intervals of S2, and of any S3 and S4.
using CouplingIntervals = std::vector<double>;

/// How far a search has come.
struct IntervalSearch {
  std::vector<CouplingIntervals> done;  ///< the known trials that it needed, in its order
  /// The first is needed next, and the others may be, so they can run beside it. They differ in
  /// their last interval alone. Empty when the search is over.
  std::vector<CouplingIntervals> next;
};

/// The intervals that each premature pulse may have, longest first.
/// \throws InputError unless there are from 1 to 1000, all positive
inline std::vector<double> coupling_intervals_ms(Extrastimuli const& pulses) {
  detail::require_positive("the shortest interval", pulses.shortest_ms);
  detail::require_positive("the decrement", pulses.decrement_ms);
  double const steps =
      std::floor(detail::in_steps(pulses.longest_ms - pulses.shortest_ms, pulses.decrement_ms));
  if (!(steps >= 0)) throw InputError("the longest interval is less than the shortest");
  if (steps >= 1000) throw InputError("there are more intervals than the limit of 1000");
  std::vector<double> intervals;
  for (int k = 0; k <= steps; ++k) intervals.push_back(pulses.longest_ms - k * pulses.decrement_ms);
  return intervals;
}

/// S2 is shortened until it fails to capture. Unless an S2 induced, it is then kept at the shortest
/// interval that captured, and S3 is shortened in the same way; and so for S4. Known trials that
/// the search does not reach have no effect on it.
/// \throws InputError for a count that is not from 1 to 3, or as `coupling_intervals_ms` does
inline IntervalSearch search_intervals(Extrastimuli const& pulses,
                                       std::map<CouplingIntervals, TrialOutcome> const& known) {
  if (pulses.count < 1 || pulses.count > 3) throw InputError("there are 1 to 3 premature pulses");
  auto const intervals = coupling_intervals_ms(pulses);
  IntervalSearch search;
  CouplingIntervals trial;
  for (int pulse = 0; pulse < pulses.count; ++pulse) {
    trial.emplace_back();
    std::optional<double> shortest_capture;
    bool has_induced = false;
    for (double const interval : intervals) {
      trial.back() = interval;
      auto const found = known.find(trial);
      if (found == known.end()) {
        search.next.push_back(trial);
        continue;
      }
      if (search.next.empty()) search.done.push_back(trial);
      if (found->second == TrialOutcome::not_captured) break;
      has_induced = has_induced || found->second == TrialOutcome::induced;
      shortest_capture = interval;
    }
    if (!search.next.empty() || has_induced || !shortest_capture) break;
    trial.back() = *shortest_capture;
  }
  return search;
}

}  // namespace kordis
