#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <vector>

#include "kordis/cells/detail/pacer.hpp"
#include "kordis/cells/population.hpp"

namespace kordis {

/// The figures of one beat; NaN where it has none. APDx runs from the steepest upstroke until the
/// voltage has fallen x% of the way from peak to rest.
struct Biomarkers {
  /// The value of a figure that a beat does not have.
  static constexpr double none = std::numeric_limits<double>::quiet_NaN();
  double rest_mV = none;                     ///< the voltage when the pulse starts
  double peak_mV = none;                     ///< the highest voltage
  double apd50_ms = none;                    ///< the duration to 50% repolarisation
  double apd90_ms = none;                    ///< the duration to 90% repolarisation
  double peak_cai_mM = none;                 ///< the highest "Cai", if the model has one
  double max_upstroke_mV_per_ms = none;      ///< the steepest rise
  double upstroke_ms = none;                 ///< when that was
  bool captured = false;                     ///< the voltage rose by 40 mV or more
  bool early_afterdepolarisation = false;    ///< it rose by 2 mV again before it had recovered
  bool delayed_afterdepolarisation = false;  ///< it rose by 5 mV after that
  double triangulation_ms = none;            ///< APD90 less APD50
  double rest_cai_mM = none;                 ///< "Cai" when the pulse starts
  /// From the steepest upstroke until "Cai" has fallen half of the way from its peak to its rest.
  double catd50_ms = none;
  double catd90_ms = none;  ///< the same for 90% of the way
};

/// What has become of one paced cell.
struct CellHistory {
  std::vector<Biomarkers> beats;          ///< the last three at most, oldest first
  double diverged_ms = Biomarkers::none;  ///< when the voltage blew up
};

/// Cell i gets `beats` pulses, at `start_ms` plus multiples of its cycle length. With an
/// amplitude of 0 the beats are the cell's own, and each starts at the lowest voltage before it.
struct PacingProtocol {
  std::vector<double> cycle_lengths_ms;  ///< one for each cell
  int beats = 1;                         ///< pulses for each cell
  double start_ms = 10;                  ///< of the first pulse
  double duration_ms = 1;                ///< of each pulse
  double amplitude_A_per_F = 52;         ///< a positive one depolarises
  double dt_ms = 0.01;                   ///< the time step
  /// Above 0, cells that change slowly take steps of up to this length, which is at most 1 ms. Such
  /// a step ends within one call of `advance`, and the cells of a SIMD pack take it together.
  double long_step_ms = 0;
};

/// Paces uncoupled cells and measures their beats on the device. A cell that blows up is marked,
/// and the others go on. Nothing here is collective.
template <class Exec = Kokkos::DefaultExecutionSpace, class Real = double>
class PacedCells {
 public:
  /// The numbers of some cells, on the device.
  using Cells = Kokkos::View<std::int32_t const*, typename Exec::memory_space>;
  /// A row for each of them, on the device.
  using States = typename Population<Exec, Real>::SavedStates;

  /// Starts `cells`, with one for each of the protocol's cycle lengths.
  /// \throws InputError for a protocol that cannot be kept
  PacedCells(Exec const& exec, std::unique_ptr<Population<Exec, Real>> cells,
             PacingProtocol protocol);

  /// The steps taken so far.
  std::int64_t steps() const { return steps_; }

  /// Takes `steps` more: in one launch, for a pointwise model. Allocates nothing and does not wait.
  void advance(Exec const& exec, std::int64_t steps) { advance(exec, steps, nullptr); }

  /// One cell's latest beats. Waits for the device.
  /// \throws InputError if there is no such cell
  CellHistory history(Exec const& exec, std::int64_t cell) const;

  /// The same for all cells, in one copy from the device.
  std::vector<CellHistory> histories(Exec const& exec) const;

  /// One cell's voltage in mV, and then its other variables. Waits for the device.
  /// \throws InputError if there is no such cell
  std::vector<double> state(Exec const& exec, std::int64_t cell) const;

  /// The same for several cells, on the device: row i of `states`, which has a column for each of
  /// the model's states, gets cell `cells(i)`. Allocates nothing and does not wait.
  /// \throws InputError if `states` has another shape
  void read_states(Exec const& exec, Cells const& cells, States const& states) const;

  /// Ends the pacing of some cells. Their histories stay as they are, and their states lose their
  /// meaning, as they may no longer be stepped. Does not wait.
  void stop(Exec const& exec, Cells const& cells);

  /// \cond
  void advance(Exec const& exec, std::int64_t steps, detail::PacingQueue* queue);
  /// \endcond

 private:
  std::int64_t checked(std::int64_t cell) const;
  detail::Pacer<Real> pacer() const;

  std::unique_ptr<Population<Exec, Real>> cells_;
  PacingProtocol protocol_;
  detail::Array<detail::PacedCell, Exec> paced_;
  detail::Array<std::int64_t, Exec> ids_;
  detail::Array<double, Exec> calcium_;
  detail::Array<Real, Exec> voltage_;
  detail::Array<Real, Exec> stimulus_;
  int variables_ = 0;
  int calcium_column_ = -1;
  int long_step_ = 1;  ///< in steps
  std::int64_t steps_ = 0;
};

#ifdef KORDIS_COMPILED
extern template class PacedCells<Kokkos::DefaultExecutionSpace, double>;
extern template class PacedCells<Kokkos::DefaultExecutionSpace, float>;
#endif

}  // namespace kordis

#include "kordis/cells/detail/pacing_members.hpp"
