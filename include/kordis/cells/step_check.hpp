#pragma once

#include <optional>

#include "kordis/cells/catalog.hpp"
#include "kordis/cells/pacing.hpp"

namespace kordis {

/// The pulse of the trial beat, and how far a good step may leave that beat from the exact one.
struct StepCheckOptions {
  std::optional<double> duration_ms = {};        ///< of the pulse; the model's own by default
  std::optional<double> amplitude_A_per_F = {};  ///< the same
  double peak_mV = 10;                           ///< in the highest voltage
  double apd90_share = 0.02;                     ///< of APD90
  double calcium_share = 0.05;                   ///< of the highest "Cai"
};

/// The figures by which a step is judged; NaN where a beat has none.
struct TrialBeat {
  double peak_mV = Biomarkers::none;      ///< none if the cell blew up
  double apd90_ms = Biomarkers::none;     ///< or how long the beat had lasted when the trial ended
  double peak_cai_mM = Biomarkers::none;  ///< the highest "Cai"
};

/// What `check_step` finds.
struct StepCheck {
  bool is_good = false;  ///< whether the step keeps the beat within the bounds
  /// The step itself if it is good, and otherwise a round one that is, or none.
  double usable_step_ms = Biomarkers::none;
  TrialBeat at_step;  ///< at the step; or at a longer one, if even that is good
  TrialBeat exact;    ///< extrapolated from two short steps; none if no two agree
};

/// Finds out whether a time step spoils one beat of a single cell.
///
/// Steps from 0.02 down to 0.0005 ms are tried until one agrees with the next, which gives the
/// exact beat. A step that short is good, and a longer one is tried itself. So most checks take
/// two action potentials of one cell. A trial ends at APD90, or after 1 s, or 3 s without a pulse.
///
/// \param exec    where the trials run
/// \param model   of the cell
/// \param cells   the method, the factors on currents and the initial state
/// \param dt_ms   the step to judge
/// \param options the pulse and the tolerances
/// \throws InputError for a step that is not positive, or options that do not fit the model
///
/// Not collective. Waits for the device.
template <class Exec>
StepCheck check_step(Exec const& exec, NamedModel<Exec> const& model, CellOptions const& cells,
                     double dt_ms, StepCheckOptions const& options = {});

}  // namespace kordis

#include "kordis/cells/detail/step_trials.hpp"
