#pragma once

// Phase maps, and what is read from them in fibrillation. Nothing here is collective.

#include <cstdint>
#include <vector>

#include "kordis/core/vec3.hpp"

namespace kordis {

/// The phase of each point in its action potential, by a delay (Gray et al. 1998).
///
/// \param exec      where to run
/// \param voltage   (n), in mV
/// \param earlier   (n): the voltage about 10 ms before
/// \param centre_mV a voltage that every action potential passes on its way up and down
/// \param phase     (n), written, from -pi to pi. It grows with time, and is NaN where a voltage
/// is. \throws InputError if the extents disagree
template <class Exec, class Voltages, class Phases>
void delay_phase(Exec const& exec, Voltages const& voltage, Voltages const& earlier,
                 double centre_mV, Phases const& phase);

/// How often the phase turns on the way round each triangle. It is 1 or -1 around a singularity,
/// and 0 elsewhere or if a phase is NaN. On a closed surface whose triangles face one side, they
/// add to 0.
///
/// \param exec      where to run
/// \param triangles (m, 3), whose corners must be rows of `phase`
/// \param phase     (n), in radians
/// \param charges   (m), written
/// \throws InputError if the extents disagree
template <class Exec, class Triangles, class Phases, class Charges>
void phase_charges(Exec const& exec, Triangles const& triangles, Phases const& phase,
                   Charges const& charges);

/// The peak of each point's spectrum from 1 to 20 Hz, under a Hann window.
///
/// \param exec         where to run
/// \param samples      (n, t): each point's voltage at equal intervals
/// \param interval_ms  at most 20
/// \param frequency_Hz (n), written; NaN where the voltage moves by under 10 mV, or is NaN
/// \throws InputError if the extents disagree, or there are under eight samples
template <class Exec, class Samples, class Frequencies>
void dominant_frequency(Exec const& exec, Samples const& samples, double interval_ms,
                        Frequencies const& frequency_Hz);

/// Follows phase singularities from frame to frame, on the host.
class SingularityTracker {
 public:
  /// One singularity in one frame.
  struct Sighting {
    double time_ms;     ///< of the frame
    Point position_mm;  ///< where
    int charge;         ///< 1 or -1
  };
  /// The sightings of one singularity, in the order of time.
  using Track = std::vector<Sighting>;

  /// A track goes on with the nearest singularity of its charge within `reach_mm`, and may miss two
  /// frames. Opposite ones within a quarter of that cancel, as they are noise at a front.
  /// \throws InputError unless it is positive
  explicit SingularityTracker(double reach_mm = 8);

  /// Takes all singularities of the next frame.
  void add_frame(std::vector<Sighting> found);

  /// In the order of their births.
  std::vector<Track> const& tracks() const { return tracks_; }

 private:
  struct Open {
    std::size_t track;
    int missed;
  };

  double reach_mm_;
  std::vector<Track> tracks_;
  std::vector<Open> open_;
};

}  // namespace kordis

#include "kordis/study/detail/phase.hpp"
