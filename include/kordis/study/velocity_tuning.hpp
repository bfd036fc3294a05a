#pragma once

#include <string>

#include "kordis/cells/catalog.hpp"
#include "kordis/solvers/linear_solver.hpp"
#include "kordis/study/cable_spacings.hpp"
#include "kordis/tissue/conductivity.hpp"
#include "kordis/tissue/fem_crank_nicolson.hpp"
#include "kordis/tissue/monodomain.hpp"

namespace kordis {

/// Past this ratio of velocities, irregular tets leak more across the fibers than a cable can show.
inline constexpr double most_tunable_anisotropy = 2.2;

/// How the tissue will be run. All of it changes the velocity of a wave.
struct TuningOptions {
  std::string scheme = "fem-explicit";       ///< or "fem-cn", "fv" or "fd"
  TissueProperties tissue = {};              ///< its conductivities are not used
  MonodomainOptions stepping = {};           ///< diffusion may take any number of substeps here
  MassMatrix mass = MassMatrix::consistent;  ///< for "fem-cn"
  SolverOptions solving = {};                ///< for "fem-cn"
};

/// A box of tissue, as `GridBlock` or `make_slab` makes it.
struct TissueBox {
  Point size_mm = {};       ///< sides of zero make a sheet or a line
  double spacing_mm = 0;    ///< along each axis the nearest that fits is taken
  Point fiber = {1, 0, 0};  ///< of any length
  Point sheet = {0, 1, 0};  ///< of any length
};

/// What tuning found, along fiber, sheet and normal.
struct TunedConductivities {
  Point sigma_S_per_m = {};  ///< for `TissueProperties`
  Point spacing_mm = {};     ///< at which the trial waves ran
};

/// Finds the conductivities that give plane waves these velocities on a mesh of tets, by running
/// waves along cables that err as the mesh does. Collective: every rank runs the same small trials,
/// and all get one answer.
///
/// \param exec               where the trials run
/// \param comm               the ranks
/// \param mesh               from `cable_spacings`
/// \param model              of the cells
/// \param cells              their method, scalings and state
/// \param velocity_mm_per_ms along fiber, sheet and normal; equal ones get equal conductivities
/// \param options            the scheme and the time step
/// \return conductivities whose trial waves are within 0.2% of the velocities
/// \throws InputError on all ranks for a bad option, or if no conductivity gives a velocity
template <class Exec>
TunedConductivities tune_velocities(Exec const& exec, Communicator const& comm,
                                    CableSpacings const& mesh, NamedModel<Exec> const& model,
                                    CellOptions const& cells, Point const& velocity_mm_per_ms,
                                    TuningOptions const& options = {});

/// The same for a box, in small copies of it. It is a grid if it is flat or the scheme is "fd".
template <class Exec>
TunedConductivities tune_velocities(Exec const& exec, Communicator const& comm,
                                    TissueBox const& box, NamedModel<Exec> const& model,
                                    CellOptions const& cells, Point const& velocity_mm_per_ms,
                                    TuningOptions const& options = {});

}  // namespace kordis

#include "kordis/study/detail/velocity_tuning_definitions.hpp"
