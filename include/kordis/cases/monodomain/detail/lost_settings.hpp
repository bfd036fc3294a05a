#pragma once

// Warnings of what a valid case says, and the run does not do.

#include <algorithm>
#include <cmath>
#include <map>
#include <string>
#include <vector>

#include "kordis/cases/monodomain/detail/plan.hpp"
#include "kordis/cells/pacing.hpp"

namespace kordis::detail {

inline void warn_of_idle_keys(CasePlan const& plan, cases::Reporter const& reporter) {
  // A file can also spell out a default.
  auto const warn = [&](CaseMember const& key, bool differs, std::string const& why) {
    if (differs || key.is_written()) reporter.warning(key.name() + " has no effect " + why);
  };
  auto const& given = plan.given;
  auto const& solver = given.solver;
  MonodomainCase::Solver const usual;
  auto const at = plan.member("solver");
  auto const applies_to = [&](char const* schemes) {
    return text("with ", plan.scheme.name, "; it is for solver.diffusion = ", schemes);
  };
  if (!plan.scheme.has(SchemeTraits::solves)) {
    auto const why = applies_to("fem-cn");
    if (solver.mass == usual.mass || plan.has_cells_in_tets())
      warn(at / "mass", solver.mass != usual.mass, why);
    warn(at / "linear_solver", solver.linear_solver != usual.linear_solver, why);
    warn(at / "solves_in_float", solver.solves_in_float, why);
    warn(at / "tolerance", solver.tolerance != usual.tolerance, why);
    warn(at / "max_iterations", solver.max_iterations != usual.max_iterations, why);
  } else {
    warn(at / "max_diffusion_substeps",
         solver.max_diffusion_substeps != usual.max_diffusion_substeps,
         applies_to("fem-explicit, fd or fv"));
  }
  if (!plan.has_cells_in_tets()) {
    warn(at / "stability_check_steps", solver.stability_check_steps != usual.stability_check_steps,
         applies_to("fv"));
  }
  if (!solver.adaptive) {
    warn(at / "long_step_ms", solver.long_step_ms != usual.long_step_ms, "without solver.adaptive");
  }
  if (!plan.has_ecg()) {
    MonodomainCase::Ecg const usual_ecg;
    auto const ecg = plan.member("ecg");
    warn(ecg / "bath_S_per_m", given.ecg.bath_S_per_m != usual_ecg.bath_S_per_m,
         "without electrodes");
    warn(ecg / "electrode_radius_mm",
         given.ecg.electrode_radius_mm != usual_ecg.electrode_radius_mm, "without electrodes");
  }
  if (given.probes.empty()) {
    warn(plan.member("output.probe_variables"), !given.output.probe_variables.empty(),
         "without probes");
  }
  for (std::size_t k = 0; k < given.regions.size(); ++k) {
    auto const& region = given.regions[k];
    auto const owner = plan.member("regions")[k];
    if (!region.conducting) {
      if (region.fibrosis > 0) warn(owner / "fibrosis", true, "beside conducting = false");
      if (region.conduction) warn(owner / "conduction", true, "on conduction, as it is scar");
    } else if (region.fibrosis == 0 && !(owner / "fibrosis").is_written()) {
      warn(owner / "fibrosis_seed", region.fibrosis_seed != 0, "without fibrosis");
      warn(owner / "fibrosis_size_mm", region.fibrosis_size_mm != 0, "without fibrosis");
    }
  }
}

/// The settings of `under` that `over` lacks or, with `or_changes`, gives another value.
inline std::vector<std::string> settings_lost(cases::TissueCells const& under,
                                              cases::TissueCells const& over, bool or_changes) {
  std::vector<std::string> lost;
  auto const compare = [&](char const* table, auto const& before, auto const& after, bool changes) {
    for (auto const& entry : before) {
      auto const found = std::find_if(after.begin(), after.end(), [&](auto const& other) {
        return lowercase(other.first) == lowercase(entry.first);
      });
      if (found == after.end() || (changes && found->second != entry.second))
        lost.push_back(text(table, ".", entry.first, " = ", entry.second));
    }
  };
  auto scale = under.scale;
  for (auto const& [current, factor] : under.scale) {
    if (factor == 1) scale.erase(current);
  }
  compare("scale", scale, over.scale, or_changes);
  compare("parameters", under.parameters, over.parameters, false);
  return lost;
}

inline constexpr char const* modifier_advice =
    ". A [[modifier]] multiplies whatever cells a place has";

inline void warn_of_hidden_scalings(CasePlan const& plan, cases::Reporter const& reporter) {
  constexpr bool or_changes = true;
  for (std::size_t k = 0; k < plan.regions.size(); ++k) {
    auto const& cells = plan.given.regions[k].cells;
    if (!cells) continue;
    auto const lost = settings_lost(plan.given.tissue.cells, *cells, or_changes);
    if (lost.empty()) continue;
    reporter.warning(text(plan.regions[k].where.at.name(), ": ", plan.regions[k].name,
                          " hides the tissue's ", join(lost),
                          ", as its own cells take the place of the tissue's", modifier_advice));
  }
}

/// Region `over` covers part of the earlier region `under`, and both have cells.
inline void warn_of_replaced_cells(CasePlan const& plan, std::size_t under, std::size_t over,
                                   cases::Reporter const& reporter) {
  auto const& tissue = plan.given.tissue.cells;
  auto const before = plan.given.regions[under].cells.value_or(tissue);
  auto const after = plan.given.regions[over].cells.value_or(tissue);
  auto const is_of = [](cases::TissueCells const& a, cases::TissueCells const& b) {
    return lowercase(a.model) == lowercase(b.model);
  };
  std::vector<std::string> lost;
  bool const names_model = (plan.member("regions")[over] / "cells.model").is_written() ||
                           !is_of(after, tissue) ||
                           (plan.source.file.empty() && after.scale == tissue.scale &&
                            after.parameters == tissue.parameters);
  if (!names_model && !is_of(before, after)) lost.push_back("model " + before.model);
  auto const told_before = settings_lost(tissue, after, false);
  for (auto const& setting : settings_lost(before, after, false)) {
    if (std::count(told_before.begin(), told_before.end(), setting) == 0) lost.push_back(setting);
  }
  if (lost.empty()) return;
  reporter.warning(text(plan.regions[over].where.at.name(), ": ", plan.regions[over].name,
                        " replaces cells of ", plan.regions[under].name, " with its own of ",
                        after.model, ", which lose the ", join(lost), modifier_advice));
}

/// One cell's rest and upstroke, which decide how fast a wave runs.
template <class Exec>
Biomarkers first_upstroke(Exec const& exec, NamedModel<Exec> const& model, CellOptions options,
                          double dt_ms) {
  constexpr double settling_ms = 40;
  constexpr double upstroke_ms = 15;
  auto const info = model.info();
  PacingProtocol protocol;
  protocol.cycle_lengths_ms = {1000};
  protocol.start_ms = settling_ms;
  protocol.duration_ms = info.stimulus_duration_ms;
  protocol.amplitude_A_per_F = info.stimulus_amplitude_A_per_F;
  protocol.dt_ms = std::min(dt_ms, 0.02);
  options.initial_state = {};
  PacedCells<Exec, double> cell(exec, model.population(options), protocol);
  cell.advance(exec, std::llround((settling_ms + upstroke_ms) / protocol.dt_ms));
  auto const beats = cell.history(exec, 0).beats;
  return beats.empty() ? Biomarkers{} : beats.back();
}

/// Not collective. `cells` are those with which `conduction` is tuned, and `plain` their model as
/// it is published.
template <class Exec>
void warn_of_cancelled_scalings(Exec const& exec, CasePlan const& plan,
                                CasePlan::Conduction const& conduction,
                                ChosenCells<Exec> const& cells, NamedModel<Exec> const& plain,
                                cases::Reporter const& reporter) {
  auto const& choice = plan.cells[conduction.cells].choice;
  cases::TissueCells changed;
  changed.scale = choice.current_factors;
  changed.parameters = choice.parameters;
  auto const settings = settings_lost(changed, {}, false);
  if (settings.empty()) return;
  auto options = cells.options;
  auto const with = first_upstroke(exec, cells.model, options, plan.stepping.dt_ms);
  options.current_factors = {};
  auto const without = first_upstroke(exec, plain, options, plan.stepping.dt_ms);
  // A velocity goes roughly as the root of the upstroke's slope, so this is 2% of it.
  double const slope = with.max_upstroke_mV_per_ms / without.max_upstroke_mV_per_ms;
  if (!(std::abs(slope - 1) > 0.04 || std::abs(with.rest_mV - without.rest_mV) > 1)) return;
  reporter.warning(text(conduction.at.name(), ": tuning cancels what ", join(settings),
                        " would do to the velocity in ", conduction.region,
                        ", as it changes the conductivities to make up for that. A [[modifier]] "
                        "acts after tuning"));
}

}  // namespace kordis::detail
