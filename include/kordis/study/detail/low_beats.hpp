#pragma once

#include <algorithm>
#include <cstdint>

#include "kordis/core/detail/views.hpp"
#include "kordis/tissue/monodomain.hpp"

namespace kordis::detail {

/// Finds the cells that have a beat under the activation threshold, and so leave no upstroke. These
/// stay depolarised for much longer than a front or a pulse takes to reach the threshold.
template <class Exec>
class LowBeats {
 public:
  static constexpr double interval_ms = 10;  ///< between calls of `look`

  LowBeats(Exec const& exec, std::int64_t cells, MonodomainOptions const& options)
      : looks_(zeros<Array<std::int32_t, Exec>>(exec, "kordis::study::low_beats", cells)),
        level_mV_(
            std::max(lowest_plateau_mV,
                     (options.activation_threshold_mV + options.repolarisation_threshold_mV) / 2)),
        threshold_mV_(options.activation_threshold_mV) {}

  /// Not collective, and does not wait for the device.
  template <class Real>
  void look(Exec const& exec, Monodomain<Exec, Real> const& tissue) const {
    auto const voltage = TissueAccess::voltage(tissue);
    auto const record = TissueAccess::upstrokes(tissue);
    auto const looks = looks_;
    auto const level = static_cast<Real>(level_mV_);
    // A spiral starts with cells above this that have had no upstroke.
    auto const threshold = static_cast<Real>(threshold_mV_);
    Kokkos::parallel_for(
        "kordis::study::look_for_low_beats", range(exec, length(looks)),
        KOKKOS_LAMBDA(std::int64_t cell) {
          if (looks(cell) == enough_looks) return;
          bool const is_low = voltage(cell) > level && voltage(cell) < threshold &&
                              record(cell, Upstrokes::excited) == 0;
          looks(cell) = is_low ? looks(cell) + 1 : 0;
        });
  }

  /// Of this rank's cells that have had such a beat.
  std::int64_t count(Exec const& exec) const {
    auto const looks = looks_;
    std::int64_t found = 0;
    Kokkos::parallel_reduce(
        "kordis::study::count_low_beats", range(exec, length(looks)),
        KOKKOS_LAMBDA(std::int64_t cell, std::int64_t & sum) {
          sum += looks(cell) == enough_looks ? 1 : 0;
        },
        found);
    return found;
  }

 private:
  /// A wave holds the cells just beyond a block at about this, without exciting them.
  static constexpr double lowest_plateau_mV = -35;
  static constexpr std::int32_t enough_looks = 3;

  Array<std::int32_t, Exec> looks_;  ///< in a row that found the cell low, until there are enough
  double level_mV_;
  double threshold_mV_;
};

}  // namespace kordis::detail
