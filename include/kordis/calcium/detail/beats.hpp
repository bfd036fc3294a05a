#pragma once

#include <algorithm>

#include "kordis/calcium/beats.hpp"
#include "kordis/calcium/detail/lattice.hpp"

namespace kordis {

inline void CalciumBeats::step(double before_mV, double now_mV, double time_ms, double dt_ms,
                               bool stimulated, std::optional<double> held_mV,
                               std::function<CalciumSample()> const& sample) {
  constexpr double fires_mV = -20;
  constexpr double longest_latency_ms = 10;
  if (stimulated) stimulated_ms_ = time_ms;
  lowest_mV_ = std::min(lowest_mV_, before_mV);
  bool const fires = !held_mV && lowest_mV_ < detail::resting_below_mV && now_mV > fires_mV;
  if (fires || held_mV != held_mV_) {
    auto const calcium = sample();
    finish(calcium);
    if (fires || held_mV) {
      using Kind = CalciumBeat::Kind;
      bool const paced = time_ms - stimulated_ms_ < longest_latency_ms;
      CalciumBeat beat;
      beat.kind = held_mV ? Kind::clamped : (paced ? Kind::paced : Kind::triggered);
      beat.held_mV = held_mV.value_or(NAN);
      beat.start = beat.peak = calcium;
      beat.least_junctional_mM = calcium.junctional_mM;
      beat.least_content_mM = calcium.content_mM;
      open_ = beat;
      monitor_ = {};
      monitor_.begin(time_ms, lowest_mV_);
    }
    lowest_mV_ = HUGE_VAL;
  }
  held_mV_ = held_mV;
  if (open_) monitor_.observe(before_mV, now_mV, time_ms, dt_ms);
  dt_ms_ = dt_ms;
}

inline void CalciumBeats::observe(CalciumSample const& now, double release_mM_per_ms) {
  // After repolarisation, a release belongs to the beat that it may trigger.
  if (!open_ || (!held_mV_ && monitor_.recovered_ms >= 0)) return;
  if (now.myoplasm_mM > open_->peak.myoplasm_mM) open_->peak = now;
  open_->least_junctional_mM = std::min(open_->least_junctional_mM, now.junctional_mM);
  open_->least_content_mM = std::min(open_->least_content_mM, now.content_mM);
  open_->peak_release_mM_per_ms = std::max(open_->peak_release_mM_per_ms, release_mM_per_ms);
}

inline void CalciumBeats::finish(CalciumSample const& end) {
  if (!open_) return;
  if (!held_mV_) open_->voltage = detail::biomarkers(monitor_, dt_ms_);
  open_->end = end;
  beats_.push_back(*open_);
  open_.reset();
}

}  // namespace kordis
