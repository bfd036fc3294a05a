#pragma once

// What a run would take, from its real set-up and a few timed steps.

#include <algorithm>
#include <cmath>
#include <string>

#include "kordis/cases/monodomain/detail/any_tissue.hpp"
#include "kordis/cases/monodomain/detail/cadence.hpp"
#include "kordis/cases/monodomain/detail/series.hpp"
#include "kordis/core/detail/memory.hpp"
#include "kordis/core/detail/stopwatch.hpp"

namespace kordis::detail {

inline std::string in_time(double seconds) {
  auto const rounded = [](double x) { return x < 10 ? std::round(10 * x) / 10 : std::round(x); };
  if (seconds < 120) return text(rounded(seconds), " s");
  return seconds < 7200 ? text(rounded(seconds / 60), " min") : text(rounded(seconds / 3600), " h");
}

/// Collective. Steps for about half a second. With `all_hot` no cell takes a long step.
template <class Exec>
double seconds_for_a_step(Exec const& exec, AnyTissue<Exec>& tissue, int long_step, bool all_hot) {
  auto const take = [&](std::int64_t count) {
    Stopwatch const clock;
    tissue.visit([&](auto& one) {
      for (std::int64_t k = 0; k < count; ++k) {
        if (all_hot) TissueAccess::make_all_hot(exec, one);
        one.advance(exec, long_step);
      }
    });
    exec.fence();
    return all_reduce(tissue.layout().comm, clock.seconds(), Reduction::max) /
           static_cast<double>(count * long_step);
  };
  // The voltages may be about to rise, and must stay near rest.
  constexpr double most_steps = 100;
  double const steps = std::min(0.5 / take(1), most_steps);
  return take(std::max<std::int64_t>(1, std::llround(steps / long_step)));
}

/// The most pulses that one stimulus has left, which stands for the count of beats.
inline double beats_expected(CasePlan const& plan, double from_ms, double to_ms) {
  std::ptrdiff_t most = 1;
  for (auto const& stimulus : plan.stimuli) {
    auto const starts = pulse_starts_ms(stimulus.pulse);
    most = std::max(most, std::count_if(starts.begin(), starts.end(), [&](double start_ms) {
                      return start_ms >= from_ms && start_ms < to_ms;
                    }));
  }
  return static_cast<double>(most);
}

/// Collective, and complete on rank 0. It spoils the tissue's state.
template <class Exec>
cases::Summary estimate_run(Exec const& exec, CasePlan const& plan,
                            TissueDomain<Exec> const& domain, AnyTissue<Exec>& tissue,
                            double setup_seconds, double free_device_bytes,
                            cases::Reporter const& reporter) {
  auto const& comm = tissue.layout().comm;
  auto const& given = plan.given;
  std::int64_t const first = tissue.steps();
  auto const steps = static_cast<double>(plan.last_step() - first);
  double const span_ms = steps * plan.stepping.dt_ms;
  double const beats = beats_expected(plan, tissue.time_ms(), given.solver.end_ms);
  auto const columns = [&](StatePart part) {
    return static_cast<double>(
        tissue.visit([&](auto const& one) { return one.saved_columns(exec, part); }));
  };
  double const state_columns = 1 + columns(StatePart::voltage) + columns(StatePart::cells) +
                               columns(StatePart::upstrokes) + 2 * beats;

  tissue.visit([&](auto& one) { one.advance(exec, plan.whole(first) - first); });
  double const at_rest = seconds_for_a_step(exec, tissue, plan.long_step(), false);
  double const busy =
      plan.stepping.adaptive ? seconds_for_a_step(exec, tissue, plan.long_step(), true) : at_rest;
  constexpr double hot_ms_in_a_beat = 25;
  double const hot_share = std::min(1.0, beats * hot_ms_in_a_beat / std::max(span_ms, 1.0));
  double const seconds = steps * (at_rest + hot_share * (busy - at_rest));

  auto const cells = static_cast<double>(tissue.layout().global_cells);
  double const record_bytes = 16 * beats * cells;
  double const resident =
      all_reduce(comm, proc_bytes("/proc/self/status", "VmHWM:", 0), Reduction::sum);
  double const on_device =
      all_reduce(comm, runs_on_host<Exec> ? 0 : free_device_bytes - device_info(exec).free_bytes,
                 Reduction::max);
  auto const frames = static_cast<double>(frame_cadence(plan).count(first, plan.last_step()));
  double const series_bytes = frames > 0 ? series_files({}, plan, domain)->bytes_for(frames) : 0;
  cases::Summary estimate;
  on_root(comm, [&] {
    auto const mesh = domain.summary();
    double const points = mesh["points"];
    double const map_bytes = 8 * points * (3 * beats + 4);
    double const checkpoint_bytes = 8 * cells * state_columns;
    double const checkpoints = static_cast<double>(given.checkpoint.times_ms.size()) +
                               (given.checkpoint.interval_ms ? 2 : 0);
    auto const traces =
        static_cast<double>(given.probes.size() * (1 + given.output.probe_variables.size()) +
                            2 * plan.electrodes.size());
    double const disk =
        series_bytes + checkpoints * checkpoint_bytes +
        14 * traces * span_ms / given.output.trace_interval_ms + (given.output.pictures ? 4e5 : 0) +
        (given.output.maps ? map_bytes + 24 * points +
                                 (plan.has_maps_in_hdf5() ? 20 : 45) * mesh.value("tets", points)
                           : 0);
    double const memory = resident + map_bytes + (runs_on_host<Exec> ? record_bytes : 0);
    estimate = {{"memory_bytes", memory},
                {"disk_bytes", disk},
                {"checkpoint_bytes", checkpoint_bytes},
                {"setup_seconds", setup_seconds},
                {"time_loop_seconds", seconds},
                {"most_time_loop_seconds", steps * busy}};
    reporter.note(text("memory: about ", in_bytes(memory), " on all ranks together"));
    if (!runs_on_host<Exec>) {
      double const each = on_device + record_bytes / comm.size();
      estimate["device_bytes"] = each;
      reporter.note(text("  and ", in_bytes(each), " on each device"));
    }
    reporter.note(
        text("disk: about ", in_bytes(disk), "; a checkpoint is ", in_bytes(checkpoint_bytes)));
    reporter.note(text("time: ", in_time(setup_seconds), " to set up, and about ", in_time(seconds),
                       " for ", span_ms, " ms on ", comm.size(), " rank(s)",
                       plan.stepping.adaptive
                           ? ", or " + in_time(steps * busy) + " if no cell can take long steps"
                           : ""));
  });
  return estimate;
}

}  // namespace kordis::detail
