#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <list>
#include <string>
#include <vector>

#include "kordis/cells/detail/current_names.hpp"
#include "kordis/cells/detail/paced_group.hpp"
#include "kordis/cells/pace_population.hpp"
#include "kordis/core/detail/memory.hpp"

namespace kordis {
namespace detail {

inline constexpr double max_paced_steps = 1e12;

inline void require_few_steps(double duration_ms, double dt_ms) {
  if (duration_ms / dt_ms > max_paced_steps)
    throw InputError("the run needs more than the limit of 1e12 steps");
}

/// All packs of all queued launches, as one launch. Those of cells that have ended cost nothing,
/// so threads take work from each other.
template <class Exec>
void launch_queue([[maybe_unused]] Exec const& exec, [[maybe_unused]] PacingQueue const& queue) {
  if constexpr (runs_on_host<Exec>) {
    std::vector<std::int64_t> first{0};
    for (auto const& launch : queue) first.push_back(first.back() + launch.packs);
    Kokkos::parallel_for(
        "kordis::cells::pace", range<Kokkos::Schedule<Kokkos::Dynamic>>(exec, first.back()),
        [&](std::int64_t pack) {
          auto const k = std::upper_bound(first.begin(), first.end(), pack) - first.begin() - 1;
          queue[k].kernel(pack - first[k]);
        });
  }
  exec.fence();
}

/// Takes a population through its beats, as many groups at a time as suit the memory.
template <class Exec, class Real>
class PopulationRun {
 public:
  PopulationRun(Exec const& exec, NamedModel<Exec> const& model, PopulationCells const& cells,
                PopulationPacing const& pacing)
      : exec_(exec),
        model_(model),
        pacing_(pacing),
        plan_(model, cells, pacing),
        stride_(steps_in(std::min(pacing.sample_ms, 2 * pacing.bcl_ms))) {
    require_room(cells);
    outcomes_.resize(cells.count);
  }

  /// Once only.
  std::vector<PacedOutcome> run() {
    for (auto group = plan_.groups.begin(); group != plan_.groups.end();) {
      for (busy_ = 0; group != plan_.groups.end() && groups_.size() < most_groups &&
                      busy_ + group->cells.size() <= PopulationPlan::most_cells;
           ++group) {
        groups_.emplace_back(exec_, model_, plan_, *group, pacing_, outcomes_);
        busy_ += group->cells.size();
      }
      for (int beat = 1; !groups_.empty(); ++beat) take_beat(beat);
      done_ += busy_;
    }
    if (pacing_.progress) pacing_.progress(1);
    return std::move(outcomes_);
  }

 private:
  static constexpr std::size_t most_groups = 64;

  std::int64_t steps_in(double span_ms) const {
    return std::max<std::int64_t>(1, std::llround(span_ms / pacing_.dt_ms));
  }
  std::int64_t end_of(int beat) const {
    return static_cast<std::int64_t>(std::ceil(in_steps(beat * pacing_.bcl_ms, pacing_.dt_ms)));
  }

  void require_room(PopulationCells const& cells) const {
    auto const real = [](auto count) { return static_cast<double>(count); };
    auto const& info = plan_.info;
    double const at_once = std::min(real(cells.count), real(PopulationPlan::most_cells));
    double const each = sizeof(PacedCell) + 4 * info.bytes_per_cell +
                        3 * sizeof(double) * real(info.current_names.size());
    double const traces = sizeof(double) * real(cells.traced.size()) *
                          real(end_of(1) / stride_ + 1) * real(plan_.trace_columns.size() + 1);
    double const on_device = at_once * each + traces;
    double const on_host = real(cells.count) * (sizeof(PacedOutcome) + 3 * sizeof(Biomarkers));
    std::string const advice = "Trace fewer cells or sample them less often, or take fewer cells";
    require_memory(exec_, "the population", on_device, advice);
    require_memory("the population", on_host + traces + (runs_on_host<Exec> ? on_device : 0),
                   advice);
  }

  /// The trapezoidal rule needs short steps only for the upstroke and the notch.
  std::int64_t between_charges(std::int64_t into_cycle) const {
    double const to_pulse_ms =
        plan_.protocol.start_ms - static_cast<double>(into_cycle) * pacing_.dt_ms;
    if (to_pulse_ms > 0) return steps_in(std::min(1.0, to_pulse_ms));
    double const after_ms = -to_pulse_ms - plan_.protocol.duration_ms;
    return steps_in(after_ms < 4 ? 0.05 : after_ms < 30 ? 0.25 : 1);
  }

  void take_beat(int beat) {
    std::int64_t const start = end_of(beat - 1);
    std::int64_t const steps = end_of(beat) - start;
    std::int64_t const never = steps + 1;
    std::int64_t next_charge = never;
    std::int64_t next_row = never;
    for (auto& group : groups_) {
      group.begin_beat(beat, steps / stride_ + 1);
      if (group.wants_charge()) next_charge = 0;
      if (group.wants_traces()) next_row = 0;
    }
    // About a tenth of a second for one thread. A group's cells fill at least one pack.
    auto const launch = std::max<std::int64_t>(
        100, 2'000'000 / static_cast<std::int64_t>(busy_ + 8 * groups_.size()));
    for (std::int64_t now = 0, last_charge = 0;;) {
      if (now == next_charge) {
        next_charge = std::min(steps, now + between_charges(now));
        double const span_ms = static_cast<double>(next_charge - last_charge) / 2 * pacing_.dt_ms;
        for (auto const& group : groups_) group.sample_charge(span_ms);
        last_charge = now;
      }
      if (now == next_row) {
        for (auto const& group : groups_)
          group.sample_traces(now / stride_, static_cast<double>(now) * pacing_.dt_ms);
        next_row += stride_;
      }
      if (now == steps) break;
      report(start + now);
      std::int64_t const next = std::min({now + launch, next_charge, next_row, steps});
      PacingQueue queue;
      for (auto& group : groups_) group.advance(next - now, queue);
      launch_queue(exec_, queue);
      now = next;
    }
    for (auto& group : groups_) group.end_beat(beat);
    groups_.remove_if([](auto const& group) { return group.is_done(); });
  }

  void report(std::int64_t steps) const {
    if (!pacing_.progress) return;
    double const share = static_cast<double>(steps) / static_cast<double>(end_of(pacing_.beats));
    pacing_.progress((static_cast<double>(done_) + share * static_cast<double>(busy_)) /
                     static_cast<double>(outcomes_.size()));
  }

  Exec exec_;
  NamedModel<Exec> const& model_;
  PopulationPacing const& pacing_;
  PopulationPlan plan_;
  std::int64_t stride_;  ///< steps between a trace's rows
  std::vector<PacedOutcome> outcomes_;
  std::list<PacedGroup<Exec, Real>> groups_;
  std::size_t done_ = 0;  ///< cells
  std::size_t busy_ = 0;
};

}  // namespace detail

inline std::vector<std::string> qnet_currents(ModelInfo const& info) {
  std::vector<std::string> found;
  for (std::string const name : {"INaL", "ICaL", "Ito", "IKr", "IKs", "IK1"}) {
    if (auto const ours = detail::spelling_among(info.current_names, name); !ours.empty()) {
      found.push_back(ours);
    } else if (name == "ICaL" || name == "IKr" || name == "IK1") {
      return {};
    }
  }
  return found;
}

template <class Real, class Exec>
std::vector<PacedOutcome> pace_population(Exec const& exec, NamedModel<Exec> const& model,
                                          PopulationCells const& cells,
                                          PopulationPacing const& pacing) {
  using namespace detail;
  require_not_negative("the number of cells", static_cast<double>(cells.count));
  require_positive("the time step", pacing.dt_ms);
  require_positive("the cycle length", pacing.bcl_ms);
  require_positive("the number of beats", pacing.beats);
  require_positive("the sampling interval", pacing.sample_ms);
  if (pacing.steady) require_positive("the steady state's tolerance", *pacing.steady);
  if (pacing.start_ms >= pacing.bcl_ms)
    throw InputError("the stimulus must start within the first cycle");
  require_few_steps(pacing.beats * pacing.bcl_ms, pacing.dt_ms);
  return PopulationRun<Exec, Real>(exec, model, cells, pacing).run();
}

}  // namespace kordis
