#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <vector>

#include "kordis/cases/monodomain/detail/plan.hpp"

namespace kordis::detail {

/// Collective. The conductivity that gives these cells a wave of 1 mm/ms on a fine mesh.
template <class Exec>
double sigma_of_unit_velocity(Exec const& exec, Communicator const& comm, CasePlan const& plan,
                              ChosenCells<Exec> const& cells) {
  constexpr double velocity = 0.5;
  TuningOptions options{"fd", plan.tissue_with({1, 1, 1})};
  options.stepping.dt_ms = plan.stepping.dt_ms;
  options.allowed_miss = 1;
  TissueBox const cable{{10, 0, 0}, 0.1};
  return tune_velocities(exec, comm, cable, cells.model, cells.options,
                         {velocity, velocity, velocity}, options)
             .real_sigma_S_per_m[0] /
         (velocity * velocity);
}

/// Collective. Gives each conduction its real conductivities, and in place of the others those
/// whose diffusivities are the squares of its velocities.
template <class Exec>
void settle_velocities(Exec const& exec, Communicator const& comm, CasePlan& plan,
                       std::vector<ChosenCells<Exec>> const& cells, cases::Summary& summary) {
  bool const needs_real = plan.has_ecg() && !plan.given.ecg.intracellular_S_per_m;
  bool const has_all =
      std::all_of(plan.conductions.begin(), plan.conductions.end(),
                  [](auto const& one) { return one.velocity_mm_per_ms.has_value(); });
  std::map<int, double> by_cells;
  double const per_sigma = diffusivities(plan.tissue_with({1, 1, 1})).x;
  for (auto& one : plan.conductions) {
    auto const [unit, is_new] = by_cells.try_emplace(one.cells, 1);
    if (is_new && (needs_real || !has_all))
      unit->second = with_context(one.at.name(), [&] {
        return sigma_of_unit_velocity(exec, comm, plan, cells[one.cells]);
      });
    Point velocity{};
    for (int d = 0; d < 3; ++d) {
      velocity[d] = one.velocity_mm_per_ms ? (*one.velocity_mm_per_ms)[d]
                                           : std::sqrt(one.sigma_S_per_m[d] / unit->second);
      one.real_sigma_S_per_m[d] = unit->second * velocity[d] * velocity[d];
      one.sigma_S_per_m[d] = velocity[d] * velocity[d] / per_sigma;
    }
    summary["velocities"].push_back({{"region", one.region}, {"velocity_mm_per_ms", velocity}});
  }
}

}  // namespace kordis::detail
