#pragma once

// Shares for ranks of unlike speed, from a trial on each.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <vector>

#include "kordis/cases/monodomain/detail/plan.hpp"
#include "kordis/core/detail/stopwatch.hpp"
#include "kordis/parallel/detail/shares.hpp"
#include "kordis/study/detail/schemes.hpp"
#include "kordis/tissue/monodomain.hpp"

namespace kordis::detail {

/// A cube of the case's cells at rest, on this rank alone. It is weakly coupled, so that diffusion
/// needs no substeps.
template <class Real, class Exec>
Monodomain<Exec, Real> trial_tissue(Exec const& exec, CasePlan const& plan,
                                    ChosenCells<Exec> const& cells, int side) {
  double const side_mm = side - 1;
  MonodomainOptions options;
  options.dt_ms = plan.stepping.dt_ms;
  return {exec,
          finite_differences<Real>(exec, GridBlock({side_mm, side_mm, side_mm}, 1),
                                   HelixDiffusivity({}, {1, 1, 1})),
          cells.model.template population<Real>(cells.options), options};
}

/// Collective. This rank's cell steps a second, while all others work too.
template <class Real, class Exec>
double trial_rate(Exec const& exec, Communicator const& comm, CasePlan const& plan,
                  ChosenCells<Exec> const& cells) {
  // A device reaches its rate only with many cells, and a few with dyads keep a CPU busy.
  constexpr double enough_seconds_for_a_step = 5e-4;
  constexpr double most_bytes = runs_on_host<Exec> ? 1e8 : 1e9;
  constexpr double trial_seconds = 1;
  constexpr double bytes_in_assembly = 700;
  std::optional<Monodomain<Exec, Real>> tissue;
  auto const step_seconds = [&] {
    Stopwatch const clock;
    tissue->advance(exec, 1);
    exec.fence();
    return clock.seconds();
  };
  check_collectively(comm, [&] {
    double const bytes = cells.model.info().bytes_per_cell + bytes_in_assembly;
    for (int side = 3;; side += side / 2) {
      tissue.reset();
      tissue.emplace(trial_tissue<Real>(exec, plan, cells, side));
      step_seconds();
      if (std::min(step_seconds(), step_seconds()) > enough_seconds_for_a_step ||
          std::pow(1.5 * side, 3) * bytes > most_bytes)
        break;
    }
  });
  double rate = 0;
  check_collectively(comm, [&] {
    Stopwatch const clock;
    std::int64_t const first = tissue->steps();
    while (clock.seconds() < trial_seconds) step_seconds();
    rate = static_cast<double>(length(tissue->cell_ids()) * (tissue->steps() - first)) /
           clock.seconds();
  });
  return rate;
}

/// Collective. In proportion to the ranks' rates.
template <class Exec>
std::vector<double> measure_rank_shares(Exec const& exec, Communicator const& comm,
                                        CasePlan const& plan, ChosenCells<Exec> const& cells) {
  if (comm.size() == 1) return {1};
  double const rate = plan.given.solver.single_precision
                          ? trial_rate<float>(exec, comm, plan, cells)
                          : trial_rate<double>(exec, comm, plan, cells);
  return normalized_shares(all_gather(comm, rate), comm.size());
}

}  // namespace kordis::detail
