#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "kordis/cases/cell_choice.hpp"
#include "kordis/cases/detail/cell_choice.hpp"
#include "kordis/cases/monodomain/case.hpp"
#include "kordis/cases/monodomain/detail/case_source.hpp"
#include "kordis/study/detail/instances.hpp"

namespace kordis::detail {

using cases::MonodomainCase;

/// Whether it says more than a box of tissue can know.
inline bool needs_tets(MonodomainCase::Place const& where) {
  return !where.tags.empty() || !where.surfaces.empty() || !where.vertices.empty() ||
         !where.vertex_numbers.empty() || where.wall_depth || where.apicobasal ||
         where.rotational_deg || !where.aha_segments.empty() ||
         where.ventricle != MonodomainCase::Ventricle::both;
}

inline bool is_flat(MonodomainCase::Mesh const& mesh) {
  return mesh.box_mm && (*mesh.box_mm)[0] * (*mesh.box_mm)[1] * (*mesh.box_mm)[2] == 0;
}

inline SchemeTraits scheme_of(MonodomainCase const& given) {
  if (!given.solver.diffusion.empty()) return scheme_named(given.solver.diffusion, "value");
  return scheme_named(is_flat(given.mesh) ? "fd" : "fem-explicit");
}

/// A valid case, with its defaults settled and its cells and conductions numbered as labels need.
/// It refers to the case and its source.
struct CasePlan {
  struct Cells {
    CaseMember at;
    cases::CellChoice choice;
    cases::Prepace prepace;
  };
  struct Conduction {
    CaseMember at;
    std::string region;
    int cells;  ///< with which to tune
    Point sigma_S_per_m;
    std::optional<Point> velocity_mm_per_ms;  ///< to which the conductivities are yet to be tuned
    Point real_sigma_S_per_m;  ///< what a fine mesh would need, from which tuning departs

    Point const& given() const { return velocity_mm_per_ms ? *velocity_mm_per_ms : sigma_S_per_m; }
  };
  struct Place {
    CaseMember at;
    MonodomainCase::Place const* given;
  };
  struct Region {
    std::string name;
    Place where;
    Fibrosis fibrosis;
    int cells = 0;  ///< 0 leaves them as they are, and so for `conduction`
    int conduction = 0;
  };
  struct Stimulus {
    std::string name;
    Place where;
    Pulse pulse;
  };

  MonodomainCase const& given;
  CaseSource const& source;
  SchemeTraits scheme;
  MonodomainOptions stepping;
  std::vector<Cells> cells;             ///< those of the tissue first, and then regions'
  std::vector<Conduction> conductions;  ///< the same
  std::vector<Region> regions;
  std::vector<Stimulus> stimuli;

  CasePlan(MonodomainCase const& valid, CaseSource const& from)
      : given(valid), source(from), scheme(scheme_of(valid)) {
    stepping.dt_ms = given.solver.dt_ms;
    stepping.activation_threshold_mV = given.solver.activation_threshold_mV;
    stepping.repolarisation_threshold_mV = given.solver.repolarisation_threshold_mV;
    stepping.max_diffusion_substeps = given.solver.max_diffusion_substeps;
    stepping.splitting = given.solver.splitting;
    add(given.tissue.cells, member("tissue"));
    add(given.tissue.conduction, member("tissue"), "tissue", 0);
    for (auto const& one : given.regions) {
      auto const at = member("regions")[regions.size()];
      Region region{one.name.empty() ? text("region ", regions.size() + 1) : one.name,
                    {at / "where", &one.where},
                    {one.conducting ? one.fibrosis : 1, one.fibrosis_seed, one.fibrosis_size_mm}};
      if (one.cells) region.cells = add(*one.cells, at);
      if (one.conduction) region.conduction = add(*one.conduction, at, region.name, region.cells);
      regions.push_back(region);
    }
    for (auto const& one : given.stimuli) {
      stimuli.push_back({one.name.empty() ? text("stimulus ", stimuli.size()) : one.name,
                         {member("stimuli")[stimuli.size()] / "where", &one.where},
                         one.pulse});
    }
  }

  CaseMember member(std::string path) const { return {source, std::move(path)}; }

  bool is_box() const { return given.mesh.box_mm.has_value(); }
  bool is_on_grid() const { return is_box() && scheme.uses_grid(*given.mesh.box_mm); }
  bool scales_conductivities() const { return false; }
  bool has_cells_in_tets() const { return scheme.has(SchemeTraits::cells_are_tets); }

  /// For messages about what the mesh holds.
  std::string mesh_name() const {
    if (is_box()) return member("mesh").name();
    return given.mesh.data ? "mesh.data" : given.mesh.file.string();
  }

  /// After refinement. Unless the case says otherwise, the fiber is along x, and the sheet level
  /// and across it.
  TissueBox box() const {
    auto const& mesh = given.mesh;
    Point const fiber = mesh.fiber.value_or(Point{1, 0, 0});
    bool const upright = fiber[0] == 0 && fiber[1] == 0;
    return {mesh.box_mm.value_or(Point{}), std::ldexp(mesh.spacing_mm.value_or(0), -mesh.refine),
            fiber, mesh.sheet.value_or(Point{-fiber[1], upright ? 1 : fiber[0], 0})};
  }

  HelixDiffusivity box_directions() const {
    return {{}, box().fiber, box().sheet, given.mesh.fiber_turn_deg_per_mm.value_or(0)};
  }

  /// Whether any conductivity differs between two of fiber, sheet and normal.
  bool tells_apart(int a, int b) const {
    return std::any_of(conductions.begin(), conductions.end(),
                       [&](auto const& one) { return one.given()[a] != one.given()[b]; });
  }

  TissueProperties tissue_with(Point const& sigma_S_per_m) const {
    return {sigma_S_per_m, given.tissue.surface_to_volume_per_mm,
            given.tissue.capacitance_uF_per_cm2};
  }

  /// By an element's label.
  std::vector<TissueProperties> tissues() const {
    std::vector<TissueProperties> all;
    all.reserve(conductions.size());
    for (auto const& one : conductions) all.push_back(tissue_with(one.sigma_S_per_m));
    return all;
  }

  /// The same, without what tuning adds to make up for the mesh.
  std::vector<TissueProperties> real_tissues() const {
    std::vector<TissueProperties> all;
    all.reserve(conductions.size());
    for (auto const& one : conductions) all.push_back(tissue_with(one.real_sigma_S_per_m));
    return all;
  }

  SolverOptions solving() const { return {given.solver.tolerance, given.solver.max_iterations}; }

  /// The files that no output may replace.
  std::vector<Path> inputs() const {
    auto all = source.other_inputs;
    all.insert(all.end(), {source.file, given.mesh.file});
    for (auto const& one : cells) all.push_back(one.choice.initial_state);
    return all;
  }

  /// The count of steps nearest to a time, and at least one.
  std::int64_t steps_in(double time_ms) const {
    return std::llround(std::clamp(time_ms / stepping.dt_ms, 1.0, 1e15));
  }
  std::int64_t last_step() const {
    return static_cast<std::int64_t>(std::ceil(in_steps(given.solver.end_ms, stepping.dt_ms)));
  }

 private:
  int add(cases::TissueCells const& one, CaseMember const& owner) {
    cases::Prepace none;
    none.beats = 0;
    cells.push_back({owner / "cells.model",
                     {one.model, one.parameters, one.scale, one.initial_state,
                      cell_method_names.at(static_cast<std::size_t>(given.solver.cell_method)),
                      given.solver.lookup_tables},
                     one.prepace.value_or(none)});
    return static_cast<int>(cells.size()) - 1;
  }

  int add(cases::Conduction const& one, CaseMember const& owner, std::string const& name,
          int with_cells) {
    conductions.push_back({owner / "conduction.velocity_mm_per_ms", name, with_cells,
                           one.sigma_S_per_m, one.velocity_mm_per_ms, one.sigma_S_per_m});
    return static_cast<int>(conductions.size()) - 1;
  }
};

}  // namespace kordis::detail
