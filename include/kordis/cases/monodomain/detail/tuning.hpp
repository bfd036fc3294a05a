#pragma once

#include <algorithm>
#include <vector>

#include "kordis/cases/monodomain/detail/domain.hpp"

namespace kordis::detail {

/// Collective. Gives the plan the conductivities for its velocities.
template <class Exec>
void tune_conductions(Exec const& exec, Communicator const& comm, CasePlan& plan,
                      TissueDomain<Exec> const& domain,
                      std::vector<ChosenCells<Exec>> const& all_cells,
                      cases::Reporter const& reporter, cases::Summary& summary) {
  for (auto& conduction : plan.conductions) {
    if (!conduction.velocity_mm_per_ms) continue;
    Point const wanted = conduction.given();
    auto const [slow, fast] = std::minmax_element(wanted.begin(), wanted.end());
    if (!plan.is_box() && *fast > most_tunable_anisotropy * *slow) {
      reporter.warning(text(conduction.at.name(), ": one velocity is ", *fast / *slow,
                            " times another. On irregular tets the slower comes out too high, "
                            "by up to a tenth at 3 times; check it with probes"));
    }
    TuningOptions const options{plan.scheme.name, plan.tissue_with(conduction.sigma_S_per_m),
                                plan.stepping, plan.given.solver.mass, plan.solving()};
    auto const& cells = all_cells[conduction.cells];
    auto const on = [&](auto const& mesh) {
      return tune_velocities(exec, comm, mesh, cells.model, cells.options, wanted, options);
    };
    TunedConductivities const tuned = with_context(conduction.at.name(), [&] {
      return plan.is_box() ? on(plan.box()) : on(domain.spacings());
    });
    conduction.sigma_S_per_m = tuned.sigma_S_per_m;
    summary["tuning"].push_back({{"region", conduction.region},
                                 {"velocity_mm_per_ms", wanted},
                                 {"sigma_S_per_m", tuned.sigma_S_per_m},
                                 {"spacing_mm", tuned.spacing_mm}});
    reporter.note(text("tuned the conductivities of ", conduction.region, " to ",
                       vec(tuned.sigma_S_per_m), " S/m"));
  }
}

}  // namespace kordis::detail
