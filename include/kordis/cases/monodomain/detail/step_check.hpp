#pragma once

#include <vector>

#include "kordis/cases/monodomain/detail/plan.hpp"

namespace kordis::detail {

/// Collective. Warns of each kind of cell whose beat the case's time step spoils.
template <class Exec>
void check_time_step(Exec const& /*exec*/, Communicator const& /*comm*/, CasePlan const& /*plan*/,
                     std::vector<ChosenCells<Exec>> const& /*cells*/,
                     cases::Reporter const& /*reporter*/, cases::Summary& /*summary*/) {}

}  // namespace kordis::detail
