#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "kordis/cases/detail/long_work.hpp"
#include "kordis/cases/monodomain/detail/plan.hpp"
#include "kordis/cells/pacing.hpp"

namespace kordis::detail {

/// Collective. The last state of one cell that is paced as `plan.cells[k]` asks.
template <class Exec>
std::vector<double> prepaced_state(Exec const& exec, Communicator const& comm, CasePlan const& plan,
                                   std::size_t k, ChosenCells<Exec> const& cells,
                                   cases::Reporter const& reporter) {
  auto const& given = plan.cells[k].prepace;
  auto const place = plan.cells[k].at.name();
  auto const info = cells.model.info();
  PacingProtocol protocol;
  protocol.cycle_lengths_ms = {given.bcl_ms};
  protocol.beats = given.beats;
  protocol.start_ms = 0;
  protocol.duration_ms = info.stimulus_duration_ms;
  protocol.amplitude_A_per_F = info.stimulus_amplitude_A_per_F;
  protocol.dt_ms = plan.stepping.dt_ms;
  protocol.long_step_ms = plan.stepping.adaptive ? plan.stepping.long_step_ms : 0;
  std::unique_ptr<PacedCells<Exec, double>> cell;
  check_collectively(comm, [&] {
    with_context(place, [&] {
      cell = std::make_unique<PacedCells<Exec, double>>(exec, cells.model.population(cells.options),
                                                        protocol);
    });
  });
  LongWork work(comm, reporter,
                text("prepacing ", cells.model.name(), " for ", given.beats, " beats"));
  std::int64_t const steps = plan.steps_in(given.beats * given.bcl_ms);
  constexpr std::int64_t at_once = 20000;
  while (cell->steps() < steps) {
    check_collectively(comm, [&] {
      cell->advance(exec, std::min(at_once, steps - cell->steps()));
      if (double const time_ms = cell->history(exec, 0).diverged_ms; time_ms >= 0)
        throw RunError(text(place, ": the prepaced cell blew up at ", time_ms,
                            " ms. Use a shorter time step"));
    });
    work.reached(static_cast<double>(cell->steps()) / static_cast<double>(steps));
  }
  return cell->state(exec, 0);
}

/// Collective. Gives each kind of cell that asks for it the state of a paced one, and returns these
/// states. Those that rank 0 knows from an earlier part of the run are not found again.
template <class Exec>
std::vector<std::vector<double>> prepace(Exec const& exec, Communicator const& comm,
                                         CasePlan const& plan,
                                         std::vector<ChosenCells<Exec>>& cells,
                                         std::vector<std::vector<double>> states,
                                         cases::Reporter const& reporter) {
  states.resize(cells.size());
  for (std::size_t k = 0; k < cells.size(); ++k) {
    if (plan.cells[k].prepace.beats == 0 || plan.earlier_tuning) continue;
    states[k] = broadcast(comm, states[k]);
    if (states[k].empty()) states[k] = prepaced_state(exec, comm, plan, k, cells[k], reporter);
    cells[k].options.initial_state = states[k];
  }
  return states;
}

}  // namespace kordis::detail
