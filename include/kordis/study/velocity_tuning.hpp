#pragma once

#include <functional>
#include <string>

#include "kordis/cells/catalog.hpp"
#include "kordis/solvers/linear_solver.hpp"
#include "kordis/tissue/conductivity.hpp"
#include "kordis/tissue/fem_crank_nicolson.hpp"
#include "kordis/tissue/monodomain.hpp"

namespace kordis {

/// How the tissue will be run, all of which changes the velocity of a wave, and how to tune it.
struct TuningOptions {
  std::string scheme = "fem-explicit";       ///< or "fem-cn", "fv" or "fd"
  TissueProperties tissue = {};              ///< its conductivities are not used
  MonodomainOptions stepping = {};           ///< diffusion may take any number of substeps here
  MassMatrix mass = MassMatrix::consistent;  ///< which an explicit scheme takes as lumped
  SolverOptions solving = {};                ///< for "fem-cn"
  bool single_precision = false;             ///< runs the trials in floats, which is faster
  /// If false, and there is one fiber and one sheet everywhere, equal velocities may get unequal
  /// conductivities. A lattice needs that, as it errs differently in each direction.
  bool equal_stay_equal = true;
  /// Where no conductivity gives a velocity, one that is off by at most this share will do.
  double allowed_miss = 0;
  /// Gets an estimate of the share that is done, equally often on all ranks. It may throw to stop.
  std::function<void(double)> progress = {};
};

/// A box of tissue, as `GridBlock` or `make_slab` makes it.
struct TissueBox {
  Point size_mm = {};                ///< sides of zero make a sheet or a line
  double spacing_mm = 0;             ///< along each axis the nearest that fits is taken
  Point fiber = {1, 0, 0};           ///< of any length
  Point sheet = {0, 1, 0};           ///< of any length
  double fiber_turn_deg_per_mm = 0;  ///< as in `HelixDiffusivity`
};

/// What tuning found, along fiber, sheet and normal.
struct TunedConductivities {
  Point sigma_S_per_m = {};  ///< for `TissueProperties`
  Point spacing_mm = {};     ///< at which the trial waves ran
  /// What gives the velocities as the spacing and the step vanish. The ECG's sources need these.
  Point real_sigma_S_per_m = {};
  /// The mean velocity of the last trial waves. It is NaN where only a cable stood in for the mesh.
  Point reached_mm_per_ms = {};
  Point slowest_mm_per_ms = {};  ///< of those waves, which ran in several places; 0 if one blocked
  Point fastest_mm_per_ms = {};  ///< the same
};

/// Finds the conductivities that give plane waves these velocities on a mesh of tets, by running
/// waves in up to 24 pieces of it. Collective. The ranks share out the pieces, and the answer
/// does not depend on how many they are.
///
/// \param exec               where the views are, and the trials run
/// \param points             (local points, 3), in mm
/// \param tets               (local tets, 4)
/// \param partition          gives the points' global ids
/// \param fiber              (local tets, 3), or (1, 3) for all; of any length
/// \param sheet              the same, or empty if the last two velocities are equal
/// \param marks              (local tets), not zero where the velocities are to hold; or empty
/// \param model              of the cells
/// \param cells              their method, scalings and state
/// \param velocity_mm_per_ms along fiber, sheet and normal
/// \param options            the scheme and the time step
/// \return conductivities at which the mean of the pieces is within 0.5% of the velocities
/// \throws InputError on all ranks for a bad argument, or if no conductivity gives a velocity
template <class Exec, class Points, class Tets, class Vectors, class Marks>
TunedConductivities tune_velocities(Exec const& exec, Points const& points, Tets const& tets,
                                    Partition const& partition, Vectors const& fiber,
                                    Vectors const& sheet, Marks const& marks,
                                    NamedModel<Exec> const& model, CellOptions const& cells,
                                    Point const& velocity_mm_per_ms,
                                    TuningOptions const& options = {});

/// The same for a box, in pieces of its lattice. It is a grid if it is flat or the scheme is "fd".
template <class Exec>
TunedConductivities tune_velocities(Exec const& exec, Communicator const& comm,
                                    TissueBox const& box, NamedModel<Exec> const& model,
                                    CellOptions const& cells, Point const& velocity_mm_per_ms,
                                    TuningOptions const& options = {});

}  // namespace kordis

#include "kordis/study/detail/velocity_tuning_definitions.hpp"
