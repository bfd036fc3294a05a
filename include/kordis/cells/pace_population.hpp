#pragma once

#include <string>
#include <vector>

#include "kordis/cells/catalog.hpp"
#include "kordis/cells/population_pacing.hpp"

namespace kordis {

/// The currents of qNet (Dutta et al. 2017) that a model has: INaL, ICaL, Ito, IKr, IKs and IK1.
/// None if it lacks ICaL, IKr or IK1.
inline std::vector<std::string> qnet_currents(ModelInfo const& info);

/// Paces uncoupled cells, and measures each one's last beat.
///
/// With a pointwise model a cell's outcome does not depend on the others, so ranks may each take a
/// part of the cells. Another model gives no charge and no traces.
/// Cells share a launch and its SIMD lanes if they have the same parameters, or if all columns of
/// parameters just scale a current, as conductances do. Otherwise each set of parameters has its
/// own tables, and the sets share a host's threads, but take turns on a GPU.
///
/// \throws InputError for an unknown name, a column of the wrong length, a protocol that cannot be
///         kept, or too little memory
///
/// Not collective. Waits for the device.
template <class Real = double, class Exec>
std::vector<PacedOutcome> pace_population(Exec const& exec, NamedModel<Exec> const& model,
                                          PopulationCells const& cells,
                                          PopulationPacing const& pacing);

}  // namespace kordis

#include "kordis/cells/detail/population_run.hpp"
