#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "kordis/cases/cell_choice.hpp"
#include "kordis/cases/detail/cell_choice.hpp"
#include "kordis/cases/monodomain/case.hpp"
#include "kordis/cases/monodomain/detail/case_source.hpp"
#include "kordis/io/detail/lead_fields.hpp"
#include "kordis/study/detail/instances.hpp"

namespace kordis::detail {

using cases::MonodomainCase;

/// Whether it says more than a box of tissue can know.
inline bool needs_tets(MonodomainCase::Place const& where) {
  return !where.tags.empty() || !where.surfaces.empty() || !where.vertices.empty() ||
         !where.vertex_numbers.empty() || where.wall_depth || where.apicobasal ||
         where.rotational_deg || !where.aha_segments.empty() ||
         where.ventricle != MonodomainCase::Ventricle::both || !where.ranges.empty();
}

inline bool is_everywhere(MonodomainCase::Place const& where) {
  return !where.box_mm && !where.center_mm && !needs_tets(where);
}

/// What a modifier can be graded by without an array: the three axes, and then a distance.
inline constexpr std::array position_grades{"x", "y", "z", "distance"};

/// A place in that list, or -1 for an array.
inline int position_grade(cases::Grading const& grading) {
  auto const* const found =
      std::find(position_grades.begin(), position_grades.end(), lowercase(grading.by));
  return found == position_grades.end() ? -1 : static_cast<int>(found - position_grades.begin());
}

inline bool has_protocol(MonodomainCase const& given) {
  return !given.protocol.sites.empty() || !given.protocol.aha_segments.empty();
}

inline bool has_body(MonodomainCase::Ecg const& ecg) {
  return ecg.has_generic_torso || !ecg.torso.empty() || !ecg.lead_fields.empty();
}

/// Whether a pulse comes at different times in different places.
inline bool has_delays(MonodomainCase const& given) {
  return given.purkinje || std::any_of(given.stimuli.begin(), given.stimuli.end(),
                                       [](auto const& one) { return !one.times.empty(); });
}

inline bool is_flat(MonodomainCase::Mesh const& mesh) {
  return mesh.box_mm && (*mesh.box_mm)[0] * (*mesh.box_mm)[1] * (*mesh.box_mm)[2] == 0;
}

inline bool has_maps_in_hdf5(MonodomainCase const& given) {
  using Format = MonodomainCase::Output::Format;
  return given.output.format == Format::xdmf || (given.output.format == Format::as_mesh &&
                                                 lowercase_extension(given.mesh.file) == ".xdmf");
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
  struct Modifier {
    std::string name;
    CaseMember at;
    Place where;
    MonodomainCase::Modifier const* given;

    bool is_uniform() const { return is_everywhere(given->where) && !given->grade; }
    bool scales_conductivities() const { return given->sigma_scale != Point{1, 1, 1}; }
  };
  struct Stimulus {
    std::string name;
    Place where;
    Pulse pulse;
    std::string delays = {};  ///< their name in `CellLabels::arrays`, if it has any
  };

  MonodomainCase const& given;
  CaseSource const& source;
  bool is_eikonal;
  SchemeTraits scheme;
  MonodomainOptions stepping;
  std::vector<double> rank_shares;      ///< as given, or as measured
  std::vector<Cells> cells;             ///< the tissue's, then regions', then any for tuning alone
  std::vector<Conduction> conductions;  ///< the tissue's, and then regions'
  std::vector<Region> regions;
  std::vector<Modifier> modifiers;
  std::vector<Stimulus> stimuli;  ///< the case's, and then that of a tree in a monodomain run
  /// Once the mesh is read, those of the `body` come first, and have no position.
  std::vector<MonodomainCase::NamedPoint> electrodes;
  BodyFields body;
  /// The summary's "tuning" of the run of a study that this one branches from. That run has also
  /// prepaced and tried the cells, so this one does not.
  std::optional<cases::Summary> earlier_tuning;

  CasePlan(MonodomainCase const& valid, CaseSource const& from)
      : given(valid),
        source(from),
        is_eikonal(from.is_eikonal),
        scheme(is_eikonal ? FemExplicitEntry::traits : scheme_of(valid)),
        electrodes(valid.electrodes) {
    rank_shares = given.solver.rank_shares;
    stepping.dt_ms = given.solver.dt_ms;
    stepping.activation_threshold_mV = given.solver.activation_threshold_mV;
    stepping.repolarisation_threshold_mV = given.solver.repolarisation_threshold_mV;
    stepping.max_diffusion_substeps = given.solver.max_diffusion_substeps;
    stepping.splitting = given.solver.splitting;
    stepping.adaptive = given.solver.adaptive;
    stepping.long_step_ms = given.solver.long_step_ms;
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
    for (auto const& one : given.modifiers) {
      auto const at = member("modifiers")[modifiers.size()];
      modifiers.push_back({one.name.empty() ? text("modifier ", modifiers.size() + 1) : one.name,
                           at,
                           {at / "where", &one.where},
                           &one});
    }
    for (auto const& one : given.stimuli) {
      stimuli.push_back({one.name.empty() ? text("stimulus ", stimuli.size()) : one.name,
                         {member("stimuli")[stimuli.size()] / "where", &one.where},
                         one.pulse,
                         one.times.empty() ? "" : text("delays ", stimuli.size())});
    }
    static MonodomainCase::Place const everywhere;
    if (given.purkinje && !is_eikonal)
      stimuli.push_back({"purkinje", {member("purkinje"), &everywhere}, {}, "junctions"});
  }

  CaseMember member(std::string path) const { return {source, std::move(path)}; }

  bool is_box() const { return given.mesh.box_mm.has_value(); }
  bool is_on_grid() const { return is_box() && scheme.uses_grid(*given.mesh.box_mm); }
  bool scales_conductivities() const {
    return std::any_of(modifiers.begin(), modifiers.end(),
                       [](auto const& one) { return one.scales_conductivities(); });
  }
  bool may_have_scar() const {
    return std::any_of(regions.begin(), regions.end(),
                       [](auto const& one) { return one.fibrosis.share > 0; });
  }
  bool has_maps_in_hdf5() const { return detail::has_maps_in_hdf5(given); }
  bool has_series_in_hdf5() const {
    return has_maps_in_hdf5() || !given.output.series_variables.empty();
  }
  bool has_ecg() const { return !given.electrodes.empty() || has_body(given.ecg); }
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
    auto const sources = given.ecg.intracellular_S_per_m.value_or(Point{});
    return std::any_of(conductions.begin(), conductions.end(),
                       [&](auto const& one) { return one.given()[a] != one.given()[b]; }) ||
           std::any_of(given.modifiers.begin(), given.modifiers.end(),
                       [&](auto const& one) { return one.sigma_scale[a] != one.sigma_scale[b]; }) ||
           (sources[a] != sources[b]);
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

  /// The same, without what tuning adds to make up for the mesh. They are the ECG's sources.
  std::vector<TissueProperties> real_tissues() const {
    std::vector<TissueProperties> all;
    all.reserve(conductions.size());
    auto const& usual = conductions.front().real_sigma_S_per_m;
    for (auto const& one : conductions) {
      auto sigma = one.real_sigma_S_per_m;
      for (int d = 0; d < 3; ++d)
        sigma[d] *= given.ecg.intracellular_S_per_m.value_or(usual)[d] / usual[d];
      all.push_back(tissue_with(sigma));
    }
    return all;
  }

  CrossSections sections() const { return {given.mesh.thickness_mm, given.mesh.segment_area_mm2}; }

  SolverOptions solving() const {
    return {given.solver.tolerance, given.solver.max_iterations, given.solver.solves_in_float};
  }

  /// The files that no output may replace.
  std::vector<Path> inputs() const {
    auto all = source.other_inputs;
    all.insert(all.end(), {source.file, given.mesh.file, given.ecg.torso, given.ecg.lead_fields});
    for (auto const& one : given.stimuli) all.push_back(one.times);
    if (given.purkinje)
      all.insert(all.end(), {given.purkinje->left_file, given.purkinje->right_file});
    if (lowercase_extension(given.mesh.file) == ".xdmf")
      all.push_back(Path(given.mesh.file).replace_extension(".h5"));
    for (auto const& one : cells) all.push_back(one.choice.initial_state);
    for (auto const& one : given.modifiers) all.push_back(one.drug_table);
    return all;
  }

  /// The count of steps nearest to a time, and at least one.
  std::int64_t steps_in(double time_ms) const {
    return std::llround(std::clamp(time_ms / stepping.dt_ms, 1.0, 1e15));
  }
  /// In steps. The state can be saved only at its multiples.
  int long_step() const {
    return stepping.adaptive ? steps_in_long_step(stepping.long_step_ms, stepping.dt_ms) : 1;
  }
  /// The first such multiple from `step` on.
  std::int64_t whole(std::int64_t step) const {
    return (step + long_step() - 1) / long_step() * long_step();
  }
  std::int64_t last_step() const {
    return whole(
        static_cast<std::int64_t>(std::ceil(in_steps(given.solver.end_ms, stepping.dt_ms))));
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
