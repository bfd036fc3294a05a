#pragma once

#include <vector>

#include "kordis/cases/monodomain/detail/plan.hpp"
#include "kordis/cells/pacing.hpp"

namespace kordis::detail {

/// Gives each kind of cell that asks for it the state of a paced one.
template <class Exec>
void prepace(Exec const& exec, CasePlan const& plan, std::vector<ChosenCells<Exec>>& cells) {
  for (std::size_t k = 0; k < cells.size(); ++k) {
    auto const& given = plan.cells[k].prepace;
    if (given.beats == 0) continue;
    auto const place = plan.cells[k].at.name();
    auto const& model = cells[k].model;
    auto& options = cells[k].options;
    auto const info = model.info();
    PacingProtocol protocol;
    protocol.cycle_lengths_ms = {given.bcl_ms};
    protocol.beats = given.beats;
    protocol.start_ms = 0;
    protocol.duration_ms = info.stimulus_duration_ms;
    protocol.amplitude_A_per_F = info.stimulus_amplitude_A_per_F;
    protocol.dt_ms = plan.stepping.dt_ms;
    auto cell = with_context(
        place, [&] { return PacedCells<Exec, double>(exec, model.population(options), protocol); });
    cell.advance(exec, plan.steps_in(given.beats * given.bcl_ms));
    if (double const time_ms = cell.history(exec, 0).diverged_ms; time_ms >= 0)
      throw RunError(
          text(place, ": the prepaced cell blew up at ", time_ms, " ms. Use a shorter time step"));
    options.initial_state = cell.state(exec, 0);
  }
}

}  // namespace kordis::detail
