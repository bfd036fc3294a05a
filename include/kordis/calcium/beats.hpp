#pragma once

#include <cmath>
#include <functional>
#include <optional>
#include <vector>

#include "kordis/cells/pacing.hpp"

namespace kordis {

/// A cell's calcium at one time. Contents and totals are in mmol for each litre of myoplasm.
struct CalciumSample {
  double time_ms = 0;        ///< since the start
  double myoplasm_mM = 0;    ///< `Cai` of a `DyadPopulation`
  double network_mM = 0;     ///< `Cansr`
  double junctional_mM = 0;  ///< `Cajsr`
  double content_mM = 0;     ///< `Ca_SR`
  double released_mM = 0;    ///< `Ca_released`, a total since the start
  double entered_mM = 0;     ///< `Ca_entered_L`, likewise
  double sparks = 0;         ///< `sparks`, likewise
};

/// An action potential or a clamp step. Its extremes are taken until it repolarises.
struct CalciumBeat {
  /// What started it.
  enum class Kind {
    paced,      ///< a stimulus, at most 10 ms before
    triggered,  ///< the cell itself
    clamped,    ///< a new level of a clamp
  };

  Kind kind = Kind::paced;            ///< what started it
  double held_mV = NAN;               ///< if it is clamped
  Biomarkers voltage;                 ///< unless it is clamped
  CalciumSample start;                ///< when it began
  CalciumSample peak;                 ///< when the myoplasm had most
  CalciumSample end;                  ///< when the next began, or the clamp or the run ended
  double least_junctional_mM = 0;     ///< of `CalciumSample::junctional_mM`
  double least_content_mM = 0;        ///< of `CalciumSample::content_mM`
  double peak_release_mM_per_ms = 0;  ///< of `Jrel`
};

/// Cuts one cell's run into beats: rises from below -70 mV through -20 mV, and levels of a clamp.
/// It works on the host, and no member is collective.
class CalciumBeats {
 public:
  /// Call this after each time step.
  ///
  /// \param before_mV  the voltage when the step began
  /// \param now_mV     and when it ended
  /// \param time_ms    when it ended
  /// \param dt_ms      its length
  /// \param stimulated whether a stimulus depolarised the cell in it
  /// \param held_mV    the clamp's level, if there is one
  /// \param sample     gives the calcium now; it is called only when a beat begins or ends
  void step(double before_mV, double now_mV, double time_ms, double dt_ms, bool stimulated,
            std::optional<double> held_mV, std::function<CalciumSample()> const& sample);

  /// Offers a sample, and `Jrel` at that time, for the extremes of the beat that is under way.
  void observe(CalciumSample const& now, double release_mM_per_ms);

  /// Ends the beat that is under way, if there is one.
  void finish(CalciumSample const& end);

  /// Those that have ended, in order.
  std::vector<CalciumBeat> const& beats() const { return beats_; }

 private:
  std::vector<CalciumBeat> beats_;
  std::optional<CalciumBeat> open_;
  detail::BeatMonitor monitor_{};
  std::optional<double> held_mV_;
  double lowest_mV_ = HUGE_VAL;
  double stimulated_ms_ = -HUGE_VAL;
  double dt_ms_ = 0;
};

}  // namespace kordis

#include "kordis/calcium/detail/beats.hpp"
