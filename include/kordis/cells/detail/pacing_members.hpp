#pragma once

#include <algorithm>
#include <cmath>
#include <utility>

#include "kordis/cells/pacing.hpp"

namespace kordis {
namespace detail {

inline Biomarkers biomarkers(BeatMonitor const& beat, double dt_ms) {
  Biomarkers figures;
  figures.captured = beat.peak_mV - beat.rest_mV >= BeatMonitor::least_amplitude_mV;
  auto const duration = [&](double end_ms) {
    return figures.captured && end_ms >= 0 ? end_ms - beat.upstroke_ms : Biomarkers::none;
  };
  figures.rest_mV = beat.rest_mV;
  figures.peak_mV = beat.peak_mV;
  figures.apd50_ms = duration(beat.half_ms);
  figures.apd90_ms = duration(beat.recovered_ms);
  if (beat.peak_calcium > 0) figures.peak_cai_mM = beat.peak_calcium;
  figures.max_upstroke_mV_per_ms = beat.steepest / dt_ms;
  figures.upstroke_ms = beat.upstroke_ms;
  figures.early_afterdepolarisation = beat.early_afterdepolarisation;
  figures.delayed_afterdepolarisation = beat.delayed_afterdepolarisation;
  figures.triangulation_ms = figures.apd90_ms - figures.apd50_ms;
  return figures;
}

inline void add_transient(CalciumMonitor const& calcium, Biomarkers& figures) {
  constexpr double least_rise = 1.01;
  if (calcium.rest > 0) figures.rest_cai_mM = calcium.rest;
  if (!figures.captured || !(figures.peak_cai_mM > least_rise * calcium.rest)) return;
  if (calcium.half_ms >= 0) figures.catd50_ms = calcium.half_ms - figures.upstroke_ms;
  if (calcium.recovered_ms >= 0) figures.catd90_ms = calcium.recovered_ms - figures.upstroke_ms;
}

inline CellHistory history_of(PacedCell const& paced, std::int64_t steps,
                              PacingProtocol const& protocol) {
  constexpr double longest_own_cycle_ms = 3000;
  double const now_ms =
      paced.stopped_ms >= 0 ? paced.stopped_ms : static_cast<double>(steps) * protocol.dt_ms;
  auto const monitor = [&](int beat) { return paced.monitors[beat % PacedCell::kept]; };
  // A pulse that starts within a step of now has not yet failed, and nor has a pacemaker's next
  // beat.
  int beats = paced.beats;
  if (beats > 1 && (protocol.amplitude_A_per_F == 0
                        ? now_ms - monitor(beats - 2).upstroke_ms < longest_own_cycle_ms
                        : now_ms - monitor(beats - 1).onset_ms < 1.5 * protocol.dt_ms))
    --beats;
  CellHistory history;
  if (paced.diverged_ms >= 0) history.diverged_ms = paced.diverged_ms;
  for (int beat = std::max(0, beats - 3); beat < beats; ++beat) {
    history.beats.push_back(biomarkers(monitor(beat), protocol.dt_ms));
    add_transient(paced.transients[beat % PacedCell::kept], history.beats.back());
  }
  return history;
}

}  // namespace detail

template <class Exec, class Real>
PacedCells<Exec, Real>::PacedCells(Exec const& exec, std::unique_ptr<Population<Exec, Real>> cells,
                                   PacingProtocol protocol)
    : cells_(std::move(cells)), protocol_(std::move(protocol)) {
  using namespace detail;
  require_positive("the time step", protocol_.dt_ms);
  require_positive("the number of beats", protocol_.beats);
  require_not_negative("the stimulus' start", protocol_.start_ms);
  require_positive("the stimulus' duration", protocol_.duration_ms);
  if (!std::isfinite(protocol_.amplitude_A_per_F))
    throw InputError("the stimulus' amplitude must be finite");
  std::vector<PacedCell> paced(protocol_.cycle_lengths_ms.size());
  std::vector<std::int64_t> ids(paced.size());
  for (std::size_t i = 0; i < paced.size(); ++i) {
    double const cycle_ms = protocol_.cycle_lengths_ms[i];
    if (!(cycle_ms >= protocol_.duration_ms + 2 * protocol_.dt_ms)) {
      throw InputError(text("a cycle length of ", cycle_ms,
                            " ms is too short for the stimulus and the time step"));
    }
    paced[i].cycle_steps = in_steps(cycle_ms, protocol_.dt_ms);
    paced[i].next_start = in_steps(protocol_.start_ms, protocol_.dt_ms);
    ids[i] = static_cast<std::int64_t>(i);
  }
  paced_ = to_device(exec, "kordis::cells::paced", paced);
  ids_ = to_device(exec, "kordis::cells::ids", ids);
  voltage_ = zeros<Array<Real, Exec>>(exec, "kordis::cells::voltage", paced.size());
  stimulus_ = zeros<Array<Real, Exec>>(exec, "kordis::cells::stimulus", paced.size());
  calcium_ = zeros<Array<double, Exec>>(exec, "kordis::cells::calcium", paced.size());
  cells_->start(exec, voltage_, protocol_.dt_ms);
  if (protocol_.long_step_ms != 0) {
    int const count = steps_in_long_step(protocol_.long_step_ms, protocol_.dt_ms);
    if (count > 1 && cells_->allow_long_steps(exec, count * protocol_.dt_ms)) long_step_ = count;
  }
  for (auto const& name : cells_->variable_names()) {
    if (name == "Cai") calcium_column_ = variables_;
    ++variables_;
  }
  observe_and_pace(exec, pacer(), length(ids_), steps_, {});
}

template <class Exec, class Real>
void PacedCells<Exec, Real>::advance(Exec const& exec, std::int64_t steps,
                                     detail::PacingQueue* queue) {
  if (steps <= 0) return;
  // Calcium peaks slowly, so a sample every fifth of a millisecond finds its height.
  auto const between_samples = std::max<std::int64_t>(1, std::llround(0.2 / protocol_.dt_ms));
  if (cells_->pace(
          exec, {voltage_,
                 stimulus_,
                 {pacer(), steps_, steps, between_samples, calcium_column_, queue, long_step_}})) {
    steps_ += steps;
    return;
  }
  std::int64_t const count = detail::length(ids_);
  for (; steps > 0; --steps) {
    cells_->advance(exec, {voltage_, stimulus_, ids_, 0, count, steps_});
    bool const is_sampled = ++steps_ % between_samples == 0 && calcium_column_ >= 0;
    if (is_sampled) cells_->read(exec, "Cai", calcium_);
    detail::observe_and_pace(exec, pacer(), count, steps_,
                             detail::slice(calcium_, 0, is_sampled ? count : 0));
  }
}

template <class Exec, class Real>
CellHistory PacedCells<Exec, Real>::history(Exec const& exec, std::int64_t cell) const {
  return detail::history_of(detail::read_one(exec, paced_, checked(cell)), steps_, protocol_);
}

template <class Exec, class Real>
std::vector<CellHistory> PacedCells<Exec, Real>::histories(Exec const& exec) const {
  std::vector<CellHistory> all;
  for (auto const& paced : detail::to_host(exec, paced_))
    all.push_back(detail::history_of(paced, steps_, protocol_));
  return all;
}

template <class Exec, class Real>
std::vector<double> PacedCells<Exec, Real>::state(Exec const& exec, std::int64_t cell) const {
  auto const which = detail::to_device(exec, "kordis::cells::which",
                                       std::vector{static_cast<std::int32_t>(checked(cell))});
  auto const row = detail::zeros<typename Population<Exec, Real>::SavedStates>(
      exec, "kordis::cells::state", 1, variables_);
  cells_->save_block(exec, which, 0, row);
  auto values = detail::to_host(exec, row);
  values.insert(values.begin(), detail::read_one(exec, voltage_, cell));
  return values;
}

template <class Exec, class Real>
void PacedCells<Exec, Real>::read_states(Exec const& exec, Cells const& cells,
                                         States const& states) const {
  detail::require_shape("states", states, detail::length(cells), variables_ + 1);
  detail::copy_block<detail::to_block>(
      exec, voltage_, cells, 0, States(Kokkos::subview(states, Kokkos::ALL, std::pair(0, 1))));
  cells_->save_block(exec, cells, 0,
                     Kokkos::subview(states, Kokkos::ALL, std::pair(1, variables_ + 1)));
}

template <class Exec, class Real>
void PacedCells<Exec, Real>::stop(Exec const& exec, Cells const& cells) {
  auto const paced = paced_;
  auto const stimulus = stimulus_;
  double const now_ms = static_cast<double>(steps_) * protocol_.dt_ms;
  Kokkos::parallel_for(
      "kordis::cells::stop", detail::range(exec, detail::length(cells)),
      KOKKOS_LAMBDA(std::int64_t k) {
        std::int64_t const i = cells(k);
        if (i < 0 || i >= detail::length(paced) || paced(i).has_ended()) return;
        paced(i).stopped_ms = now_ms;
        stimulus(i) = 0;
      });
}

template <class Exec, class Real>
std::int64_t PacedCells<Exec, Real>::checked(std::int64_t cell) const {
  if (cell < 0 || cell >= detail::length(ids_))
    throw InputError(detail::text("there is no cell ", cell));
  return cell;
}

template <class Exec, class Real>
detail::Pacer<Real> PacedCells<Exec, Real>::pacer() const {
  return {detail::device_pointer<Exec>(paced_),
          detail::device_pointer<Exec>(voltage_),
          detail::device_pointer<Exec>(stimulus_),
          protocol_.dt_ms,
          detail::in_steps(protocol_.duration_ms, protocol_.dt_ms),
          protocol_.amplitude_A_per_F,
          protocol_.beats};
}

}  // namespace kordis
