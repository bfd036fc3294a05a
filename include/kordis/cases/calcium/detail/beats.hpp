#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "kordis/cases/report.hpp"
#include "kordis/cells/pacing.hpp"

namespace kordis::detail {

/// Below this voltage a cell is at rest, and can fire again.
inline constexpr double resting_below_mV = -70;

/// Means over a cell's dyads in mM, and totals since the start.
struct CalciumSample {
  double time_ms, myoplasm, network, junctional, content, released, entered, sparks;
};

/// Cuts a run into action potentials and clamp steps. Each lasts until the next.
class CalciumBeats {
 public:
  /// The voltage went from `before` to `now` in the step that ends at `time_ms`. `sample()` gives
  /// the calcium at that time.
  template <class Sample>
  void step(double before, double now, double time_ms, double dt_ms, bool stimulated,
            std::optional<double> held_mV, Sample const& sample) {
    constexpr double fires_mV = -20;
    constexpr double longest_latency_ms = 10;
    if (stimulated) stimulated_ms_ = time_ms;
    lowest_mV_ = std::min(lowest_mV_, before);
    bool const fires = !held_mV && lowest_mV_ < resting_below_mV && now > fires_mV;
    if (fires || held_mV != held_mV_) {
      auto const calcium = sample();
      finish(calcium);
      if (fires || held_mV) {
        bool const paced = time_ms - stimulated_ms_ < longest_latency_ms;
        open_ = {held_mV ? "clamped"
                 : paced ? "paced"
                         : "triggered",
                 {},
                 calcium,
                 calcium,
                 calcium};
        open_->voltage.begin(time_ms, lowest_mV_);
      }
      lowest_mV_ = HUGE_VAL;
    }
    held_mV_ = held_mV;
    if (open_) open_->voltage.observe(before, now, time_ms, dt_ms);
    dt_ms_ = dt_ms;
  }

  /// After repolarisation, a release belongs to the beat that it may trigger.
  void observe(CalciumSample const& now, double release_mM_per_ms) {
    if (!open_ || (!held_mV_ && open_->voltage.recovered_ms >= 0)) return;
    if (now.myoplasm > open_->peak.myoplasm) open_->peak = now;
    open_->least.junctional = std::min(open_->least.junctional, now.junctional);
    open_->least.content = std::min(open_->least.content, now.content);
    open_->fastest_release = std::max(open_->fastest_release, release_mM_per_ms);
  }

  /// Ends the beat that is under way.
  void finish(CalciumSample const& end) {
    if (!open_) return;
    auto const& start = open_->start;
    cases::Summary beat{{"kind", open_->kind}, {"start_ms", start.time_ms}};
    if (held_mV_) {
      beat["voltage_mV"] = *held_mV_;
    } else {
      auto const shape = biomarkers(open_->voltage, dt_ms_);
      beat.update({{"rest_mV", shape.rest_mV},
                   {"peak_mV", shape.peak_mV},
                   {"apd50_ms", shape.apd50_ms},
                   {"apd90_ms", shape.apd90_ms}});
    }
    beat.update({{"start_cai_mM", start.myoplasm},
                 {"peak_cai_mM", open_->peak.myoplasm},
                 {"time_to_peak_ms", open_->peak.time_ms - start.time_ms},
                 {"start_cansr_mM", start.network},
                 {"start_cajsr_mM", start.junctional},
                 {"least_cajsr_mM", open_->least.junctional},
                 {"start_sr_content_mM", start.content},
                 {"least_sr_content_mM", open_->least.content},
                 {"peak_release_mM_per_ms", open_->fastest_release},
                 {"released_mM", end.released - start.released},
                 {"l_type_entry_mM", end.entered - start.entered},
                 {"sparks", std::llround(end.sparks - start.sparks)}});
    beats_.push_back(beat);
    open_.reset();
  }

  cases::Summary const& summary() const { return beats_; }

  std::ptrdiff_t count(std::string const& kind) const {
    return std::count_if(beats_.begin(), beats_.end(),
                         [&](auto const& beat) { return beat["kind"] == kind; });
  }

 private:
  struct Beat {
    char const* kind;
    BeatMonitor voltage;
    CalciumSample start, peak, least;
    double fastest_release = 0;
  };

  std::optional<Beat> open_;
  std::optional<double> held_mV_;
  double lowest_mV_ = HUGE_VAL;
  double stimulated_ms_ = -HUGE_VAL;
  double dt_ms_ = 0;
  cases::Summary beats_ = cases::Summary::array();
};

}  // namespace kordis::detail
