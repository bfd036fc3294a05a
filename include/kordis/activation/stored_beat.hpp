#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "kordis/activation/reaction_eikonal.hpp"
#include "kordis/parallel/partition.hpp"

namespace kordis {

/// One action potential, which many points can play back at their own times and lengths.
template <class Exec = Kokkos::DefaultExecutionSpace>
class StoredActionPotential {
 public:
  /// From voltages at equal intervals, the first of which is `start_ms` after the activation.
  /// Before the first and after the last, it keeps their values.
  /// \throws InputError unless it rises by 40 mV, and then falls by 90% of that
  StoredActionPotential(Exec const& exec, std::vector<double> const& voltage_mV, double start_ms,
                        double interval_ms);

  /// From the activation until the voltage has fallen 90% of the way from its peak to rest.
  KORDIS_INLINE double apd90_ms() const { return apd90_ms_; }

  /// The voltage in mV, for use in a kernel.
  ///
  /// \param since_ms  the time since the activation; NaN gives the voltage at rest
  /// \param apd90_ms  the point's own duration, to which all after the notch is stretched
  /// \param spread_ms the voltage is the mean from so long before until so long after
  KORDIS_INLINE double operator()(double since_ms, double apd90_ms, double spread_ms = 0) const;

 private:
  KORDIS_INLINE double integral_to(double time_ms) const;

  Kokkos::View<double* [2], Kokkos::LayoutRight, typename Exec::memory_space> table_;
  double start_ms_;
  double per_ms_;
  double apd90_ms_ = 0;
};

/// Fires one of these `cells` as `ReactionEikonal` does, until it is back at rest.
/// \throws InputError if it does not fire, or has not repolarised after 2 s
template <class Exec>
StoredActionPotential<Exec> record_action_potential(Exec const& exec,
                                                    std::unique_ptr<Population<Exec>> cells,
                                                    double dt_ms = 0.02);

/// Half the time that the front takes to cross the tissue which each point stands for. As the
/// `spread_ms` of a stored action potential, it keeps an ECG smooth on a coarse mesh. Collective.
///
/// \param exec          where to run
/// \param points        (n, 3): this rank's, in mm
/// \param elements      this rank's, as fem/simplex.hpp describes
/// \param partition     which points the ranks share
/// \param activation_ms (n)
/// \param spread_ms     (n), written
/// \throws InputError on all ranks for a wrong extent
template <class Exec, class Points, class Elements, class Times, class Spreads>
void upstroke_spreads(Exec const& exec, Points const& points, Elements const& elements,
                      Partition const& partition, Times const& activation_ms,
                      Spreads const& spread_ms);

/// The voltage at each point at one time. All views are (n). Not collective. Allocates nothing.
///
/// \param exec          where to run
/// \param shape         the action potential
/// \param activation_ms NaN for a point that stays at rest
/// \param apd90_ms      each over 30 ms
/// \param spread_ms     from `upstroke_spreads`, or empty for the voltage at the point itself
/// \param time_ms       now
/// \param voltage       written, in mV
/// \throws InputError if the extents disagree
template <class Exec, class Values, class Voltages>
void play_action_potentials(Exec const& exec, StoredActionPotential<Exec> const& shape,
                            Values const& activation_ms, Values const& apd90_ms,
                            Values const& spread_ms, double time_ms, Voltages const& voltage);

}  // namespace kordis

#include "kordis/activation/detail/stored_beat.hpp"
