#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "kordis/cells/population.hpp"
#include "kordis/core/detail/views.hpp"
#include "kordis/tissue/detail/activation.hpp"
#include "kordis/tissue/detail/local_steps.hpp"
#include "kordis/tissue/detail/step_timer.hpp"
#include "kordis/tissue/detail/stimuli.hpp"
#include "kordis/tissue/diffusion.hpp"
#include "kordis/tissue/step_seconds.hpp"
#include "kordis/tissue/stimulus.hpp"

namespace kordis {
namespace detail {
struct TissueAccess;
}

/// How a step is split between the cells and diffusion.
enum class Splitting {
  godunov,  ///< cells, then diffusion
  strang,   ///< half a step of diffusion on each side of the cells; of second order if both are
};

/// How a `Monodomain` steps, and what it counts as an upstroke.
struct MonodomainOptions {
  double dt_ms = 0.02;                 ///< the time step
  double activation_threshold_mV = 0;  ///< a cell activates as it rises through this
  /// Diffusion takes as many substeps as its stability needs, and refuses to take more than this.
  int max_diffusion_substeps = 100;
  Splitting splitting = Splitting::godunov;  ///< of each step
  /// A cell can have a new upstroke once it is halfway from the other threshold to this one. Within
  /// 50 ms of its last it must fall further, unless it is stimulated, so a notch is no upstroke.
  double repolarisation_threshold_mV = -70;
  /// Takes steps of `dt_ms` only near a front or a stimulus, and substeps of diffusion only where
  /// they are needed. It conserves charge. It needs an explicit scheme and Godunov's splitting.
  bool adaptive = false;
  /// The step elsewhere, of at most 1 ms. It is rounded down to a count of steps from 1 to 40.
  double long_step_ms = detail::usual_long_step_ms;
};

/// All that changes as a `Monodomain` runs, with a row for each of this rank's cells.
template <class Exec>
struct TissueState {
  /// On the device.
  using Table = Kokkos::View<double**, Kokkos::LayoutLeft, typename Exec::memory_space>;
  std::int64_t steps = 0;  ///< taken so far
  Table voltage;           ///< in mV; if adaptive, a second column has it a long step ago
  Table cells;             ///< what the population saves
  Table upstrokes;         ///< the record of activation
};

/// Names a table of a `TissueState`.
enum class StatePart {
  voltage,   ///< `TissueState::voltage`
  cells,     ///< `TissueState::cells`
  upstrokes  ///< `TissueState::upstrokes`
};

/// dV/dt = div(D grad V) - I_ion + I_stim with no flux through the boundary.
///
/// A field is a rank-1 view with an entry for each of the caller's local points, in the caller's
/// order. Unless it says otherwise, a call that takes an execution space is collective, and throws
/// an `InputError` on all ranks for a view of the wrong length or an unknown name.
template <class Exec, class Real = double>
class Monodomain {
 public:
  /// A contiguous array on the device.
  template <class T>
  using Values = Kokkos::View<T*, typename Exec::memory_space>;
  /// Rows of cells, on the device.
  using Table = typename TissueState<Exec>::Table;

  /// Starts `cells`, with one for each unknown of `diffusion`.
  /// \throws InputError if the step needs more substeps than `options` allow, or if they are
  ///         adaptive and the scheme is not explicit
  Monodomain(Exec const& exec, Diffusion<Exec, Real> diffusion,
             std::unique_ptr<Population<Exec, Real>> cells, MonodomainOptions const& options = {});

  /// Stimulates the cells at whose position `region` is true, such as a `Box` or a `Sphere`.
  /// Returns how many there are on all ranks.
  /// \throws InputError if there are none, or the pulse is not valid
  template <class Region>
  std::int64_t add_stimulus(Exec const& exec, Region const& region, Pulse const& pulse);

  /// The same where `marks` is not zero. It has an entry for each local point, or for each tet with
  /// finite volumes.
  template <class Marks>
  std::int64_t add_stimulus_at(Exec const& exec, Marks const& marks, Pulse const& pulse);

  /// The same where `delays_ms` is not NaN, and so much later at each place. It must not be
  /// negative.
  template <class Delays>
  std::int64_t add_delayed_stimulus(Exec const& exec, Delays const& delays_ms, Pulse const& pulse);

  /// Takes `steps` steps. Allocates nothing, unless Belos solves. On one rank an explicit scheme
  /// never waits for the device, and a step is two launches, or three while a stimulus changes;
  /// each further region and substep adds one, and so do a corrected mass and adaptive steps.
  /// \throws RunError, with the place and time, if the voltage has blown up. A device may not have
  ///         got that far; then a later call throws, and at the latest the next that reads.
  void advance(Exec const& exec, std::int64_t steps = 1);

  /// The same, and says where this rank's time went. That costs a CPU next to nothing, but it waits
  /// for a device after each part, so there time only a sample of the steps. Some ranks may call
  /// this while others call `advance`.
  StepSeconds advance_timed(Exec const& exec, std::int64_t steps = 1);

  /// The steps taken so far.
  std::int64_t steps() const { return steps_; }

  /// The time that they cover.
  double time_ms() const { return static_cast<double>(steps_) * dt_ms_; }

  /// In each step. With adaptive steps only the stiffest cells take them, up to a power of two.
  int diffusion_substeps() const { return substeps_; }

  /// How many steps a long step has; 1 unless they are adaptive. Saving the state, setting the
  /// voltage and adding a stimulus throw an `InputError` unless `steps()` is a multiple of this.
  /// Between such times, a cell that changes slowly reads as it will be up to a long step later.
  int steps_in_long_step() const { return local_ ? local_->count() : 1; }

  /// Writes "V" in mV, or a variable of the cells such as "Cai", to a field.
  template <class Field>
  void read(Exec const& exec, std::string_view variable, Field const& out) const;

  /// Sets the voltage from a field, in mV.
  template <class Field>
  void set_voltage(Exec const& exec, Field const& voltage);

  /// Makes room for the times of this many upstrokes of each cell; at first there is room for one.
  void keep_upstrokes(Exec const& exec, int count);

  /// The most that any cell has had, kept or not.
  int most_upstrokes(Exec const& exec) const;

  /// Whether every cell is below the repolarisation threshold.
  bool is_quiet(Exec const& exec) const;

  /// When the voltage rose through the threshold, between steps; NaN where it has not.
  /// Upstrokes count from 0.
  /// \throws InputError for an upstroke that is not kept
  template <class Field>
  void read_activation_ms(Exec const& exec, Field const& out, int upstroke = 0) const;

  /// When it then fell through the repolarisation threshold; NaN if the next upstroke came first.
  template <class Field>
  void read_repolarisation_ms(Exec const& exec, Field const& out, int upstroke = 0) const;

  /// The positions of this rank's cells, (cells, 3) in mm. The view lives as long as the tissue.
  Kokkos::View<double const* [3], Kokkos::LayoutRight, typename Exec::memory_space> cell_positions()
      const;

  /// The global id of each of this rank's cells.
  Values<std::int64_t const> cell_ids() const { return layout().global_ids; }

  /// Writes the integral of div(D grad V) over each of this rank's cells, in mV mm^3/ms. These are
  /// the sources of the ECG. Allocates nothing, and on one rank does not wait for the device.
  void read_sources(Exec const& exec, Values<double> const& out) const;

  /// A copy of the whole state.
  TissueState<Exec> save(Exec const& exec) const;

  /// Continues exactly from a state of a tissue on the same partition. Stimuli are not part of it.
  void load(Exec const& exec, TissueState<Exec> const& state);

  /// The width of one table of the state. This and the next three move the state in small blocks,
  /// and so need no second copy of it.
  std::int64_t saved_columns(Exec const& exec, StatePart part) const;

  /// Sets `block(i, c)` to entry (`cells(i)`, `first_column` + c) of one table. Rows with a
  /// negative cell, and columns past the table's, are left as they are. Not collective.
  void save_block(Exec const& exec, StatePart part, Values<std::int32_t const> const& cells,
                  std::int64_t first_column, Table const& block) const;

  /// Forgets all upstrokes, makes room for a record of this width, and sets the count of steps.
  /// Cells that no block then covers keep their present state. Not collective.
  void begin_load(Exec const& exec, std::int64_t steps, std::int64_t upstroke_columns);

  /// The reverse of `save_block`, after `begin_load`. Not collective.
  void load_block(Exec const& exec, StatePart part, Values<std::int32_t const> const& cells,
                  std::int64_t first_column, Table const& block);

 private:
  friend struct detail::TissueAccess;

  detail::CellLayout<Exec> const& layout() const { return diffusion_.scheme().layout(); }
  Values<Real> owned_voltage() const { return detail::slice(voltage_, 0, layout().owned); }
  std::int64_t add_site(Exec const& exec, Values<std::int32_t> const& cells, Pulse const& pulse,
                        Values<double> const& delays_ms = {});
  void take_steps(Exec const& exec, std::int64_t steps, detail::StepTimer& timer);
  void step_all(Exec const& exec, detail::StepTimer& timer);
  void step_locally(Exec const& exec, detail::StepTimer& timer);
  void require_whole_long_step(char const* action) const;
  template <detail::BlockCopy Direction>
  void copy_voltage_before(Exec const& exec, Values<std::int32_t const> const& cells,
                           std::int64_t first_column, Table const& block) const;
  int kept(int upstroke) const;
  void require_points(std::int64_t entries) const;
  Values<double> at_points(Exec const& exec, Values<double> const& in_cells) const;
  Values<double> variable_at_points(Exec const& exec, std::string_view variable) const;
  Values<double> record_at_points(Exec const& exec, int column) const;
  void set_voltage_from(Exec const& exec, Values<double> const& at_points);
  template <class Field>
  void write_field(Exec const& exec, Values<double> const& values, Field const& out) const;
  void throw_if_alarmed(Exec const& exec) const;
  void require_sound(Exec const& exec) const;

  Diffusion<Exec, Real> diffusion_;
  std::unique_ptr<Population<Exec, Real>> cells_;
  double dt_ms_;
  int halves_;
  int substeps_;
  std::int64_t steps_ = 0;
  Values<Real> voltage_;
  detail::Stimuli<Exec, Real> stimuli_;
  detail::ActivationRecorder<Exec, Real> recorder_;
  std::unique_ptr<detail::LocalSteps<Exec, Real>> local_;  ///< null unless adaptive
  mutable bool has_thrown_ = false;
};

#ifdef KORDIS_COMPILED
extern template class Monodomain<Kokkos::DefaultExecutionSpace, double>;
extern template class Monodomain<Kokkos::DefaultExecutionSpace, float>;
#endif

}  // namespace kordis

#include "kordis/tissue/detail/monodomain_members.hpp"
#include "kordis/tissue/detail/monodomain_state.hpp"
