#pragma once

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "kordis/cases/detail/long_work.hpp"
#include "kordis/cases/detail/step_report.hpp"
#include "kordis/cases/monodomain/detail/plan.hpp"

namespace kordis::detail {

/// The first of each set of equal kinds. A myocyte with dyads is too costly and too noisy to try.
template <class Exec>
std::vector<std::size_t> kinds_to_try(CasePlan const& plan,
                                      std::vector<ChosenCells<Exec>> const& cells) {
  std::set<std::tuple<std::string, decltype(ModelInfo::parameters), std::map<std::string, double>,
                      std::vector<double>>>
      seen;
  std::set<std::string> places;
  std::vector<std::size_t> kinds;
  for (std::size_t k = 0; k < cells.size(); ++k) {
    auto const& model = cells[k].model;
    auto const& options = cells[k].options;
    // A place comes again for the copy that tuning uses.
    if (!places.insert(plan.cells[k].at.path()).second || model.derivatives({}).empty()) continue;
    if (seen.emplace(model.name(), model.info().parameters, options.current_factors,
                     options.initial_state)
            .second)
      kinds.push_back(k);
  }
  return kinds;
}

/// Collective. Warns of each model whose beat the case's time step spoils, with its worst kind.
template <class Exec>
void check_time_step(Exec const& exec, Communicator const& comm, CasePlan const& plan,
                     std::vector<ChosenCells<Exec>> const& cells, cases::Reporter const& reporter,
                     cases::Summary& summary) {
  double const dt_ms = plan.stepping.dt_ms;
  auto const kinds = kinds_to_try(plan, cells);
  LongWork work(comm, reporter, "trying the time step on single cells");
  std::vector<StepCheck> found;
  while (found.size() < kinds.size()) {
    work.reached(static_cast<double>(found.size()) / static_cast<double>(kinds.size()));
    StepCheck mine;
    check_collectively(comm, [&] {
      std::size_t const turn = found.size() + comm.rank();
      if (turn >= kinds.size()) return;
      mine = check_step(exec, cells[kinds[turn]].model, cells[kinds[turn]].options, dt_ms);
    });
    for (auto const& one : all_gather(comm, mine)) found.push_back(one);
  }
  work.reached(1);

  std::map<std::string, std::size_t> worst;
  for (std::size_t k = 0; k < kinds.size(); ++k) {
    std::size_t& known = worst.emplace(cells[kinds[k]].model.name(), k).first->second;
    if (found[known].usable_step_ms > 0 &&
        !(found[k].usable_step_ms >= found[known].usable_step_ms))
      known = k;
  }
  for (auto const& [model, k] : worst) {
    summary["step_check"][model] = step_summary(found[k]);
    summary["step_check"][model]["cell_substeps"] =
        cell_substeps(cells[kinds[k]].model.info(), dt_ms);
    if (found[k].is_good) continue;
    reporter.warning(plan.cells[kinds[k]].at.name() + ": " +
                     step_warning(model, dt_ms, found[k], "solver.dt_ms = "));
  }
}

/// Not collective. Warns of cells that cannot take the case's long steps, or that these spoil.
template <class Exec>
void check_long_step(Exec const& exec, CasePlan const& plan,
                     std::vector<ChosenCells<Exec>> const& cells, cases::Reporter const& reporter) {
  if (!plan.stepping.adaptive) return;
  auto const adaptive = plan.member("solver.adaptive").name();
  if (plan.long_step() == 1) {
    return reporter.warning(adaptive + " gains little, as solver.long_step_ms is not twice dt_ms");
  }
  auto const kinds = kinds_to_try(plan, cells);
  if (kinds.empty() || plan.given.solver.cell_method == CellMethod::forward_euler)
    return reporter.warning(adaptive + " gains little, as these cells always take short steps");
  for (auto const k : kinds) {
    auto const words = long_step_warning(exec, cells[k].model, cells[k].options,
                                         plan.stepping.dt_ms, plan.stepping.long_step_ms);
    if (!words.empty())
      reporter.warning(plan.cells[k].at.name() + ": " + words + ". Shorten solver.long_step_ms");
  }
}

}  // namespace kordis::detail
