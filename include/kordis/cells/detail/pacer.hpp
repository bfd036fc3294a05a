#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "kordis/cells/detail/beat_monitor.hpp"
#include "kordis/core/detail/steps.hpp"
#include "kordis/core/detail/views.hpp"

namespace kordis::detail {

struct PacedCell {
  static constexpr int kept = 4;  ///< three beats, and one that may only just have begun
  double cycle_steps = 0;
  double pulse_start = 0;  ///< in steps
  double next_start = 0;
  double voltage = 0;
  double diverged_ms = -1;
  double stopped_ms = -1;
  double calcium = 0;  ///< the last sample
  double calcium_ms = 0;
  int beats = 0;
  bool has_fallen = false;          ///< in a cell without pulses
  BeatMonitor monitors[kept];       ///< a ring
  CalciumMonitor transients[kept];  ///< the same

  KORDIS_INLINE int slot() const { return (beats + kept - 1) % kept; }
  KORDIS_INLINE BeatMonitor& current() { return monitors[slot()]; }
  KORDIS_INLINE void begin(double time_ms) {
    current().begin(time_ms, voltage);
    transients[slot()] = {calcium};
  }
  KORDIS_INLINE bool has_ended() const { return diverged_ms >= 0 || stopped_ms >= 0; }
};

/// Measures uncoupled cells' beats, and gives them their pulses.
template <class Real>
struct Pacer {
  PacedCell* cells;
  Real const* voltage;
  Real* stimulus;
  double dt_ms;
  double pulse_steps;
  double amplitude;
  int beats;

  /// Takes in cell i after `steps` steps, and sets its stimulus for the next one. `calcium` is 0
  /// between samples. It was last seen `span` steps ago.
  KORDIS_INLINE void operator()(std::int64_t i, std::int64_t steps, double calcium,
                                int span = 1) const {
    auto const step = static_cast<double>(steps);
    PacedCell& cell = cells[i];
    double const now = voltage[i];
    if (cell.has_ended()) return;
    if (!(math::fabs(now) < voltage_limit_mV)) {
      cell.diverged_ms = step * dt_ms;
      return;
    }
    if (cell.beats > 0) {
      BeatMonitor& beat = cell.current();
      beat.observe(cell.voltage, now, step * dt_ms, span * dt_ms, span);
      if (calcium > 0) {
        if (calcium > beat.peak_calcium) beat.peak_calcium = calcium;
        cell.transients[cell.slot()].observe(cell.calcium, calcium, beat.peak_calcium,
                                             cell.calcium_ms, step * dt_ms);
      }
    }
    if (calcium > 0) {
      cell.calcium = calcium;
      cell.calcium_ms = step * dt_ms;
    }
    bool const falls = now < cell.voltage;
    cell.voltage = now;
    if (amplitude == 0 && cell.beats > 0) return follow_own_beats(cell, falls, step * dt_ms);
    if (cell.beats < beats && cell.next_start < step + 1) {
      ++cell.beats;
      cell.begin(step * dt_ms);
      cell.pulse_start = cell.next_start;
      cell.next_start += cell.cycle_steps;
    }
    double const end = cell.pulse_start + pulse_steps;
    double const share =
        (end < step + 1 ? end : step + 1) - (cell.pulse_start > step ? cell.pulse_start : step);
    stimulus[i] = static_cast<Real>(cell.beats > 0 && share > 0 ? share * amplitude : 0);
  }

  /// Whether cell i has no pulse from now until `steps` steps are over.
  KORDIS_INLINE bool is_unpaced_until(std::int64_t i, std::int64_t steps) const {
    PacedCell const& cell = cells[i];
    if (cell.has_ended() || (amplitude == 0 && cell.beats > 0)) return true;
    return stimulus[i] == 0 &&
           (cell.beats >= beats || cell.next_start >= static_cast<double>(steps));
  }

  /// Without pulses a beat starts at the lowest voltage after the one before, and ends at APD90.
  KORDIS_INLINE static void follow_own_beats(PacedCell& cell, bool falls, double time_ms) {
    BeatMonitor& beat = cell.current();
    bool const has_fired = beat.peak_mV - beat.rest_mV >= BeatMonitor::least_amplitude_mV;
    if (falls && (!cell.has_fallen || (!has_fired && cell.voltage < beat.rest_mV))) {
      cell.has_fallen = true;
      cell.begin(time_ms);
    } else if (!has_fired) {
      beat.onset_ms = time_ms;
    } else if (beat.recovered_ms >= 0) {
      ++cell.beats;
      cell.begin(time_ms);
    }
  }
};

/// A launch on the host that has been put off, so that small ones can share the threads.
struct QueuedPacing {
  std::int64_t packs;
  std::function<void(std::int64_t pack)> kernel;
};
using PacingQueue = std::vector<QueuedPacing>;

template <class Real>
struct PacedSteps {
  Pacer<Real> pacer;
  std::int64_t taken;
  std::int64_t count;
  std::int64_t between_samples;  ///< of calcium
  int calcium_column;            ///< among the variables, or -1
  PacingQueue* queue = nullptr;  ///< for the host alone
  int long_step = 1;             ///< in steps
};

/// What `Population::pace` is asked for.
template <class Exec, class Real>
struct Pacing {
  Array<Real, Exec> voltage;
  Array<Real, Exec> stimulus;
  PacedSteps<Real> steps;
};

/// Uncoupled cells need nothing of each other, so a thread takes its pack through many steps.
template <class Kernel, class Real, int Width>
struct PacingKernel {
  Kernel kernel;
  PacedSteps<Real> steps;

  KORDIS_INLINE void operator()(std::int64_t pack) const {
    auto const& memory = kernel.memory();
    bool has_ended = true;
    for (std::int64_t i = pack * Width; i < (pack + 1) * Width && i < memory.last; ++i)
      has_ended = has_ended && steps.pacer.cells[i].has_ended();
    if (has_ended) return;
    std::int64_t const first = pack * Width;
    std::int64_t const last = first + Width < memory.last ? first + Width : memory.last;
    std::int64_t const end = steps.taken + steps.count;
    std::int64_t to_sample = steps.between_samples - steps.taken % steps.between_samples;
    std::int64_t next_try = steps.long_step > 1 ? 0 : end;
    KORDIS_KEEP_ROLLED
    for (std::int64_t step = steps.taken; step < end;) {
      bool is_long = step >= next_try && step + steps.long_step <= end;
      if (is_long) next_try = step + steps.long_step;
      for (std::int64_t i = first; is_long && i < last; ++i)
        is_long = steps.pacer.is_unpaced_until(i, next_try);
      if (!kernel.advance(pack, is_long)) continue;
      int const span = is_long ? steps.long_step : 1;
      step += span;
      to_sample -= span;
      bool const is_sampled = to_sample <= 0 && steps.calcium_column >= 0;
      if (is_sampled) to_sample = steps.between_samples;
      for (std::int64_t i = first; i < last; ++i)
        steps.pacer(i, step, is_sampled ? *memory.states.at(i, steps.calcium_column) : 0, span);
    }
  }
};

/// Launches a `PacingKernel`, or on the host adds it to its queue, if it has one.
template <class Bounds, class Exec, class Kernel>
void launch_paced(Exec const& exec, std::int64_t packs, Kernel const& kernel) {
  static std::string const label = "kordis::cells::pace";
  if constexpr (runs_on_host<Exec>) {
    if (kernel.steps.queue != nullptr) return kernel.steps.queue->push_back({packs, kernel});
  }
  Kokkos::parallel_for(label, range<Bounds>(exec, packs), kernel);
}

/// `calcium` may be empty.
template <class Exec, class Real>
void observe_and_pace(Exec const& exec, Pacer<Real> const& pacer, std::int64_t cells,
                      std::int64_t steps, Array<double, Exec> const& calcium) {
  static std::string const label = "kordis::cells::observe_and_pace";
  Kokkos::parallel_for(
      label, range(exec, cells),
      KOKKOS_LAMBDA(std::int64_t i) { pacer(i, steps, length(calcium) > 0 ? calcium(i) : 0); });
}

}  // namespace kordis::detail
