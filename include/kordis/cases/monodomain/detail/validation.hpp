#pragma once

// The one check of a case's values, wherever they came from. The reader checks only how a file
// spells them.

#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include "kordis/cases/detail/mesh_units.hpp"
#include "kordis/cases/monodomain/detail/activation_checks.hpp"
#include "kordis/cases/monodomain/detail/plan.hpp"
#include "kordis/cases/monodomain/detail/read_tissue.hpp"

namespace kordis::detail {

inline void validate_direction(std::optional<Point> const& direction, CaseMember const& at) {
  if (!direction) return;
  at.require_finite(*direction);
  at.require(norm(vec(*direction)) > 0, "has zero length; give a direction such as [1, 0, 0]");
}

inline void validate_mesh(MonodomainCase::Mesh const& mesh, CaseMember const& at) {
  if ((mesh.box_mm ? 1 : 0) + (mesh.file.empty() ? 0 : 1) + (mesh.data ? 1 : 0) != 1) {
    throw InputError(at.name() + (at.is_in_memory() ? " needs exactly one of box_mm, file and data"
                                                    : ": [mesh] needs either file or box_mm"));
  }
  (at / "thickness_mm").require_positive(mesh.thickness_mm);
  (at / "segment_area_mm2").require_positive(mesh.segment_area_mm2);
  if (mesh.box_mm) {
    at.require(mesh.thickness_mm == 1 && mesh.segment_area_mm2 == 1,
               "is a box, whose thickness_mm and segment_area_mm2 are 1");
    (at / "units").require(mesh.units.empty(), "applies to a file; a box is in millimetres");
    (at / "weld").require(!mesh.weld, "applies to a file; a box is in one piece");
    (at / "box_mm").require_finite(*mesh.box_mm);
    (at / "fiber_turn_deg_per_mm").require_finite(mesh.fiber_turn_deg_per_mm.value_or(0));
    (at / "spacing_mm").require(mesh.spacing_mm.has_value(), "is missing");
    (at / "spacing_mm").require_positive(mesh.spacing_mm.value_or(0));
  } else {
    (at / "spacing_mm").require(!mesh.spacing_mm, "applies to a box; a file can use refine");
    (at / "fiber_turn_deg_per_mm").require(!mesh.fiber_turn_deg_per_mm, "applies to a box");
  }
  if (!mesh.units.empty()) {
    (at / "units").require(!mesh.data, "applies to a file; data is in millimetres");
    with_context((at / "units").name(), [&] { index_of("value", mesh.units, length_units); });
  }
  (at / "tag_array").require(mesh.tag_array.empty() || !mesh.file.empty(), "needs mesh.file");
  (at / "fiber_array")
      .require(mesh.fiber_array.empty() || (!mesh.file.empty() && !mesh.fiber),
               "needs mesh.file, and no mesh.fiber");
  (at / "sheet_array")
      .require(mesh.sheet_array.empty() || (!mesh.file.empty() && !mesh.sheet),
               "needs mesh.file, and no mesh.sheet");
  (at / "refine").require_from(0, mesh.refine);
  validate_direction(mesh.fiber, at / "fiber");
  validate_direction(mesh.sheet, at / "sheet");
}

inline void validate_range(std::optional<MonodomainCase::Range> const& ends, CaseMember const& at,
                           bool wraps = false) {
  if (!ends) return;
  auto const [low, high] = *ends;
  at.require(std::isfinite(low) && std::isfinite(high) && (wraps || low <= high), range_advice);
}

inline void validate_place(MonodomainCase::Place const& where, CaseMember const& at, bool in_box) {
  for (int d = 0; d < 3 && where.box_mm; ++d) {
    (at / "box_mm")
        .require(where.box_mm->low[d] <= where.box_mm->high[d],
                 "must have its lowest corner first");
  }
  if (where.center_mm || where.radius_mm != 0) {
    (at / "center_mm").require(where.center_mm.has_value(), "is missing");
    (at / "center_mm").require_finite(where.center_mm.value_or(Point{}));
    (at / "radius_mm").require_positive(where.radius_mm);
  }
  validate_range(where.wall_depth, at / "wall_depth");
  validate_range(where.apicobasal, at / "apicobasal");
  constexpr bool wraps = true;
  validate_range(where.rotational_deg, at / "rotational_deg", wraps);
  for (auto const& [array, ends] : where.ranges) {
    validate_range(ends, at / "ranges" / array);
    (at / "ranges" / array)
        .require(lowercase(array) != "rotational_deg", "wraps round; it has a key of its own");
  }
  for (int const segment : where.aha_segments) {
    auto const list = at / "aha_segments";
    list.require(segment >= 1 && segment <= 17, "must be whole numbers from 1 to 17");
    list.require(where.ventricle != MonodomainCase::Ventricle::right, "are of the left ventricle");
  }
  if (in_box && needs_tets(where)) {
    throw InputError(at.name() +
                     ": in a box, give a place by box_mm, or center_mm and radius_mm; the other "
                     "ways need mesh.file");
  }
}

inline void validate_cells(cases::TissueCells const& cells, CaseMember const& at) {
  for (auto const& [name, value] : cells.scale) (at / "scale" / name).require_finite(value);
  for (auto const& [name, value] : cells.parameters)
    (at / "parameters" / name).require_finite(value);
  if (!cells.prepace) return;
  (at / "prepace.beats").require_from(0, cells.prepace->beats);
  (at / "prepace.bcl_ms").require_positive(cells.prepace->bcl_ms);
}

inline void validate_conduction(cases::Conduction const& one, CaseMember const& at) {
  for (double const sigma : one.sigma_S_per_m) (at / "sigma_S_per_m").require_positive(sigma);
  if (!one.velocity_mm_per_ms) return;
  auto const velocities = at / "velocity_mm_per_ms";
  for (double const velocity : *one.velocity_mm_per_ms) {
    velocities.require_positive(velocity);
    velocities.require(velocity >= 0.01 && velocity <= 10,
                       "must be from 0.01 to 10; 1 mm/ms is 100 cm/s");
  }
}

inline void validate_tissue(MonodomainCase::Tissue const& tissue, CaseMember const& at) {
  validate_cells(tissue.cells, at / "cells");
  validate_conduction(tissue.conduction, at / "conduction");
  (at / "surface_to_volume_per_mm").require_positive(tissue.surface_to_volume_per_mm);
  (at / "capacitance_uF_per_cm2").require_positive(tissue.capacitance_uF_per_cm2);
}

inline void validate_region(MonodomainCase::Region const& one, CaseMember const& at, bool in_box) {
  validate_place(one.where, at / "where", in_box);
  if (one.cells) validate_cells(*one.cells, at / "cells");
  if (one.conduction) validate_conduction(*one.conduction, at / "conduction");
  (at / "fibrosis").require(one.fibrosis >= 0 && one.fibrosis <= 1, "is a share, from 0 to 1");
  (at / "fibrosis_seed").require_from(0, one.fibrosis_seed);
  (at / "fibrosis_size_mm").require_not_negative(one.fibrosis_size_mm);
}

inline void validate_drug(MonodomainCase::Modifier const& one, CaseMember const& at) {
  for (auto const& [current, ic50] : one.ic50)
    require_positive(text((at / "ic50").name(), ".", current), ic50);
  for (auto const& [current, hill] : one.hill) {
    require_positive(text((at / "hill").name(), ".", current), hill);
    (at / "hill").require(one.ic50.count(current) > 0, text("has ", current, ", and ic50 has not"));
  }
  (at / "drug")
      .require(one.drug_table.empty() || !one.drug.empty(), "is missing; drug_table needs it");
  (at / "drug").require(!one.drug_table.empty() || one.drug.empty(), "needs a drug_table");
  bool const is_drug = !one.ic50.empty() || !one.drug.empty();
  (at / "dose").require(one.dose || !is_drug, "is missing; give it in the unit of the IC50s");
  (at / "dose").require(!one.dose || is_drug, "needs ic50, or a drug from a drug_table");
  (at / "dose").require_not_negative(one.dose.value_or(0));
}

inline void validate_modifier(MonodomainCase::Modifier const& one, CaseMember const& at,
                              bool in_box) {
  validate_place(one.where, at / "where", in_box);
  for (auto const& [current, factor] : one.scale)
    require_not_negative(text((at / "scale").name(), ".", current), factor);
  for (double const factor : one.sigma_scale) {
    (at / "sigma_scale")
        .require(factor > 0 && std::isfinite(factor),
                 "must be positive and finite; a region with conducting = false makes scar");
  }
  validate_drug(one, at);
  if (!at.is_in_memory() && one.scale.empty() && !one.dose && !(at / "sigma_scale").is_written())
    throw InputError(at.name() + ": [[modifier]] needs scale, sigma_scale, ic50 or drug");
  if (!one.grade) return;
  auto const by = at / "grade.by";
  auto const name = lowercase(one.grade->by);
  by.require(!name.empty(), "is missing");
  by.require(name != "rotational_deg", "cannot be an angle, which wraps round");
  by.require(name != "distance" || one.where.center_mm, "is a distance, which needs center_mm");
  by.require(!in_box || position_grade(*one.grade) >= 0,
             "must be one of " + join(position_grades) + " in a box; arrays need mesh.file");
  (at / "grade.from").require_finite(one.grade->from);
  (at / "grade.to").require_finite(one.grade->to - one.grade->from);
  (at / "grade.to").require(one.grade->to != one.grade->from, "must differ from grade.from");
}

inline void validate_stimulus(MonodomainCase::Stimulus const& one, CaseMember const& at,
                              bool in_box) {
  validate_place(one.where, at / "where", in_box);
  if (is_everywhere(one.where) && one.times.empty())
    throw InputError(at.name() + ": [[stimulus]] needs a place, by any of " + join(place_keys));
  validate_pulse(one.pulse, at / "pulse");
}

inline void validate_scheme(MonodomainCase const& given, CaseMember const& at) {
  auto const scheme = with_context(at.name(), [&] { return scheme_of(given); });
  at.require(given.mesh.box_mm || scheme.has(SchemeTraits::on_tets),
             text("is ", scheme.name, ", which needs mesh.box_mm and not a file"));
  std::vector<char const*> on_grids;
  for (auto const& other : Schemes::traits) {
    if (other.has(SchemeTraits::on_grids)) on_grids.insert(on_grids.begin(), other.name);
  }
  at.require(!is_flat(given.mesh) || scheme.has(SchemeTraits::on_grids),
             "needs tets; for a line or a sheet use " + join(on_grids, " or "));
}

inline void validate_stepping(MonodomainCase const& given, CaseMember const& at) {
  auto const scheme = scheme_of(given);
  bool const is_nodal_and_explicit =
      !scheme.has(SchemeTraits::solves) && !scheme.has(SchemeTraits::cells_are_tets);
  auto const& solver = given.solver;
  (at / "mass")
      .require(solver.mass != MassMatrix::corrected || is_nodal_and_explicit,
               text("can be corrected with fem-explicit or fd, but not with ", scheme.name));
  (at / "adaptive")
      .require(!solver.adaptive || is_nodal_and_explicit,
               text("works with fem-explicit or fd, but not with ", scheme.name));
  (at / "adaptive")
      .require(!solver.adaptive || solver.splitting == Splitting::godunov,
               "works with splitting = godunov, but not with strang");
  (at / "long_step_ms")
      .require(solver.long_step_ms > 0 && solver.long_step_ms <= longest_long_step_ms,
               "must be above 0 and at most 1");
}

inline void validate_solver(MonodomainCase::Solver const& solver, CaseMember const& at) {
  (at / "tolerance").require_positive(solver.tolerance);
  (at / "max_iterations").require_from(1, solver.max_iterations);
  (at / "stability_check_steps").require_from(0, solver.stability_check_steps);
  (at / "dt_ms").require_positive(solver.dt_ms);
  (at / "max_diffusion_substeps").require_from(1, solver.max_diffusion_substeps);
  (at / "activation_threshold_mV").require_finite(solver.activation_threshold_mV);
  (at / "repolarisation_threshold_mV").require_finite(solver.repolarisation_threshold_mV);
  (at / "end_ms")
      .require(solver.end_ms / solver.dt_ms <= 4e9, "needs more than the limit of 4e9 steps");
}

inline void validate_points(std::vector<MonodomainCase::NamedPoint> const& points,
                            CaseMember const& at, bool ignores_case) {
  std::set<std::string> names;
  for (std::size_t k = 0; k < points.size(); ++k) {
    auto const& name = points[k].name;
    (at[k] / "position_mm").require_finite(points[k].position_mm);
    if (!names.insert(ignores_case ? lowercase(name) : name).second)
      throw InputError(text(at[k].name(), ": there are two ", at.path(), " named '", name, "'"));
  }
}

inline void validate_output(MonodomainCase const& given, double end_ms, CaseMember const& at) {
  auto const& output = given.output;
  (at / "trace_interval_ms").require_positive(output.trace_interval_ms);
  (at / "max_upstrokes").require_from(1, output.max_upstrokes);
  auto const traces = static_cast<double>(
      given.probes.size() * (1 + output.probe_variables.size()) + given.electrodes.size());
  double const samples = traces * end_ms / std::max(output.trace_interval_ms, given.solver.dt_ms);
  (at / "trace_interval_ms")
      .require(samples <= 5e7, "gives more than the limit of 5e7 samples; make it longer");
  if (output.series_interval_ms) {
    (at / "series_interval_ms").require_positive(*output.series_interval_ms);
  } else {
    (at / "series_interval_ms")
        .require(!output.series_window_ms && !output.series_surface_only &&
                     output.series_variables.empty(),
                 "is missing");
  }
  if (output.opencarp) {
    (at / "opencarp")
        .require(!given.mesh.box_mm || !scheme_of(given).uses_grid(*given.mesh.box_mm),
                 "needs a scheme on tets");
    (at / "opencarp")
        .require(!has_maps_in_hdf5(given) && !output.series_surface_only &&
                     output.series_variables.empty(),
                 "needs format = \"vtu\", and no series_surface_only or series_variables");
  }
  validate_range(output.series_window_ms, at / "series_window_ms");
}

inline void validate_protocol(MonodomainCase const& given, CaseSource const& source) {
  auto const& protocol = given.protocol;
  CaseMember const at(source, "protocol");
  bool const in_box = given.mesh.box_mm.has_value();
  CaseMember(source, "solver.end_ms")
      .require(given.solver.end_ms == 0, "does not go with a protocol, which has watch_ms");
  CaseMember(source, "checkpoint.times_ms")
      .require(given.checkpoint.times_ms.empty(), "does not go with a protocol");
  if (!given.stimuli.empty())
    throw InputError(CaseMember(source, "stimuli")[0].name() + ": a protocol does all the pacing");
  if (protocol.sites.size() > 500) throw InputError(at.name() + ": the limit is 500 sites");
  for (std::size_t k = 0; k < protocol.sites.size(); ++k) {
    auto const site = (at / "sites")[k];
    validate_place(protocol.sites[k].where, site / "where", in_box);
    if (is_everywhere(protocol.sites[k].where))
      throw InputError(site.name() + ": a site needs a place, by any of " + join(place_keys));
  }
  std::set<int> segments;
  for (int const segment : protocol.aha_segments) {
    (at / "aha_segments").require(!in_box, "needs mesh.file; in a box, list the sites");
    (at / "aha_segments")
        .require(segment >= 1 && segment <= 17 && segments.insert(segment).second,
                 "must be whole numbers from 1 to 17, each once");
  }
  (at / "radius_mm").require_positive(protocol.radius_mm);
  validate_pulse(protocol.pulse, at / "pulse");
  auto const& pulses = protocol.extrastimuli;
  (at / "extrastimuli.count").require(pulses.count >= 1 && pulses.count <= 3, "must be 1, 2 or 3");
  with_context(at.name(), [&] { coupling_intervals_ms(pulses); });
  (at / "extrastimuli.shortest_ms")
      .require(pulses.shortest_ms >= protocol.pulse.duration_ms + 2,
               "must be at least 2 ms longer than a pulse");
  (at / "watch_ms").require_positive(protocol.watch_ms);
  double const end_ms =
      pulse_starts_ms(protocol.pulse).back() + pulses.count * pulses.longest_ms + protocol.watch_ms;
  (at / "watch_ms")
      .require(end_ms / given.solver.dt_ms <= 4e9, "needs more than the limit of 4e9 steps");
  (at / "groups").require_from(0, protocol.groups);
  validate_output(given, end_ms, {source, "output"});
}

inline void validate_case(MonodomainCase const& given, CaseSource const& source) {
  auto const at = [&](char const* path) { return CaseMember(source, path); };
  bool const in_box = given.mesh.box_mm.has_value();
  validate_mesh(given.mesh, at("mesh"));
  validate_tissue(given.tissue, at("tissue"));
  for (std::size_t k = 0; k < given.regions.size(); ++k)
    validate_region(given.regions[k], at("regions")[k], in_box);
  for (std::size_t k = 0; k < given.modifiers.size(); ++k)
    validate_modifier(given.modifiers[k], at("modifiers")[k], in_box);
  validate_scheme(given, at("solver.diffusion"));
  if (!has_protocol(given) && !(source.is_eikonal && given.solver.end_ms == 0))
    at("solver.end_ms").require_positive(given.solver.end_ms);
  validate_purkinje(given, at("purkinje"));
  validate_eikonal(given.eikonal, at("eikonal"));
  validate_body(given, at("ecg"));
  validate_spiral(given, at("spiral"), source.is_eikonal);
  validate_playback(given, at("output"));
  if (has_delays(given) && !source.is_eikonal) {
    auto const scheme = scheme_of(given);
    at("solver.diffusion")
        .require(!scheme.has(SchemeTraits::cells_are_tets) &&
                     !(in_box && scheme.uses_grid(*given.mesh.box_mm)),
                 "must be fem-explicit or fem-cn on a mesh, for [purkinje] or a stimulus' times");
  }
  validate_solver(given.solver, at("solver"));
  if (has_protocol(given)) validate_protocol(given, source);
  validate_stepping(given, at("solver"));
  for (std::size_t k = 0; k < given.stimuli.size(); ++k)
    validate_stimulus(given.stimuli[k], at("stimuli")[k], in_box);
  constexpr bool ignores_case = true;
  validate_points(given.probes, at("probes"), !ignores_case);
  validate_points(given.electrodes, at("electrodes"), ignores_case);
  at("ecg.bath_S_per_m").require_positive(given.ecg.bath_S_per_m);
  at("ecg.electrode_radius_mm").require_positive(given.ecg.electrode_radius_mm);
  validate_output(given, given.solver.end_ms, at("output"));
  if (auto const interval_ms = given.checkpoint.interval_ms)
    at("checkpoint.interval_ms").require_positive(*interval_ms);
  for (double const time_ms : given.checkpoint.times_ms)
    at("checkpoint.times_ms").require_positive(time_ms);
}

}  // namespace kordis::detail
