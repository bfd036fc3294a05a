#pragma once

// The summary lists the settings in the order in which they are read here.

#include <optional>
#include <string>
#include <vector>

#include "kordis/cases/detail/case_file.hpp"
#include "kordis/cases/monodomain/detail/protocol/read.hpp"
#include "kordis/cases/monodomain/detail/read_activation.hpp"
#include "kordis/cases/monodomain/detail/read_modifiers.hpp"
#include "kordis/cases/monodomain/detail/read_outputs.hpp"
#include "kordis/cases/monodomain/detail/read_tissue.hpp"
#include "kordis/cases/monodomain/detail/validation.hpp"

namespace kordis::detail {

inline MonodomainCase::Mesh read_mesh_table(CaseTable const& root, CaseSource& source) {
  CaseTable::Keys const keys{
      "file",         "units",           "box_mm",      "spacing_mm",
      "refine",       "fiber",           "sheet",       "fiber_turn_deg_per_mm",
      "weld",         "tag_array",       "fiber_array", "sheet_array",
      "thickness_mm", "segment_area_mm2"};
  auto const table = root.table("mesh", keys);
  note_origins(source, "mesh", table, keys);
  MonodomainCase::Mesh mesh;
  if (table.has("file")) mesh.file = table.path("file");
  if (table.has_any({"file", "units"})) mesh.units = table.string("units", "");
  // Only a key that is left out means the usual unit.
  if (table.has("units") && mesh.units.empty()) table.choice("units", length_units);
  if (table.has("box_mm")) mesh.box_mm = table.position("box_mm");
  if (table.has_any({"box_mm", "fiber_turn_deg_per_mm"}))
    mesh.fiber_turn_deg_per_mm = table.number("fiber_turn_deg_per_mm", 0);
  if (table.has("spacing_mm")) mesh.spacing_mm = table.number("spacing_mm");
  read_key(table, "refine", mesh.refine);
  if (table.has_any({"file", "weld"})) read_key(table, "weld", mesh.weld);
  if (table.has("fiber")) mesh.fiber = table.position("fiber");
  if (table.has("sheet")) mesh.sheet = table.position("sheet");
  if (table.has("tag_array")) mesh.tag_array = table.string("tag_array");
  if (table.has("fiber_array")) mesh.fiber_array = table.string("fiber_array");
  if (table.has("sheet_array")) mesh.sheet_array = table.string("sheet_array");
  if (table.has("thickness_mm")) read_key(table, "thickness_mm", mesh.thickness_mm);
  if (table.has("segment_area_mm2")) read_key(table, "segment_area_mm2", mesh.segment_area_mm2);
  return mesh;
}

inline void read_solver_table(CaseTable const& root, MonodomainCase& out, CaseSource& source) {
  CaseTable::Keys const keys{"diffusion",
                             "precision",
                             "dt_ms",
                             "end_ms",
                             "cell_method",
                             "lookup_tables",
                             "max_diffusion_substeps",
                             "activation_threshold_mV",
                             "splitting",
                             "mass",
                             "linear_solver",
                             "tolerance",
                             "max_iterations",
                             "stability_check_steps",
                             "rank_shares",
                             "repolarisation_threshold_mV",
                             "stop_when_quiet",
                             "adaptive",
                             "long_step_ms",
                             "solves_in_float"};
  auto const table = root.table("solver", keys);
  note_origins(source, "solver", table, keys);
  auto& solver = out.solver;
  if (table.has("diffusion"))
    solver.diffusion = Schemes::names[table.choice("diffusion", Schemes::names)];
  table.noted("diffusion", scheme_of(out).name);
  solver.splitting =
      static_cast<Splitting>(table.choice("splitting", std::array{"godunov", "strang"}));
  solver.mass = static_cast<MassMatrix>(
      table.choice("mass", std::array{"consistent", "lumped", "corrected"}));
  constexpr std::array solvers{"pcg", "pcg-csr", "muelu"};
  solver.linear_solver = solvers[table.choice("linear_solver", solvers)];
  read_key(table, "tolerance", solver.tolerance);
  read_key(table, "max_iterations", solver.max_iterations);
  read_key(table, "stability_check_steps", solver.stability_check_steps);
  if (table.is_text("rank_shares")) {
    table.choice("rank_shares", std::array{"auto"});
    solver.measures_rank_shares = true;
  } else if (table.has("rank_shares")) {
    solver.rank_shares = table.numbers("rank_shares");
  }
  read_key(table, "solves_in_float", solver.solves_in_float);
  solver.single_precision = table.choice("precision", std::array{"double", "float", "single"}) != 0;
  if (table.has("cell_method")) {
    solver.cell_method = static_cast<CellMethod>(table.choice("cell_method", cell_method_names));
  } else {
    table.noted("cell_method", cell_method_names[static_cast<std::size_t>(solver.cell_method)]);
  }
  read_key(table, "lookup_tables", solver.lookup_tables);
  read_key(table, "stop_when_quiet", solver.stop_when_quiet);
  read_key(table, "dt_ms", solver.dt_ms);
  read_key(table, "max_diffusion_substeps", solver.max_diffusion_substeps);
  read_key(table, "activation_threshold_mV", solver.activation_threshold_mV);
  read_key(table, "repolarisation_threshold_mV", solver.repolarisation_threshold_mV);
  read_key(table, "adaptive", solver.adaptive);
  read_key(table, "long_step_ms", solver.long_step_ms);
  if (table.has("end_ms") || !(root.has("protocol") || source.is_eikonal))
    solver.end_ms = table.number("end_ms");
}

/// A valid case, and its `source`.
inline MonodomainCase parse_monodomain_case(std::string const& content, Path const& file,
                                            std::vector<std::string> const& overrides,
                                            CaseSource& source,
                                            std::optional<io::MeshData> mesh = {}) {
  auto const document = parse_case(content, file.string(), overrides);
  source.file = file;
  CaseTable const root(
      &document, "", file.string(),
      {"mesh", "tissue", "region", "modifier", "solver", "stimulus", "probes", "electrodes", "ecg",
       "output", "checkpoint", "protocol", "purkinje", "eikonal", "spiral"},
      source.settings);
  MonodomainCase out;
  out.mesh = read_mesh_table(root, source);
  out.mesh.data = std::move(mesh);
  // A file without a mesh should hear of that first, and not of a key that it also lacks.
  validate_mesh(out.mesh, {source, "mesh"});
  out.tissue = read_tissue_table(root, source);
  read_regions(root, out, source);
  read_modifiers(root, out, source);
  read_solver_table(root, out, source);
  read_stimuli(root, out, source);
  read_purkinje_table(root, out, source);
  read_eikonal_table(root, out, source);
  read_spiral_table(root, out, source);
  read_protocol(root, out, source);
  out.probes = read_points(root, "probes", source);
  out.electrodes = read_points(root, "electrodes", source);
  read_ecg_table(root, out, source);
  out.output = read_output_table(root, source);
  out.checkpoint = read_checkpoint_table(root, source);
  validate_case(out, source);
  return out;
}

/// Collective. Rank 0 reads the file.
inline MonodomainCase read_case_together(Communicator const& comm, Path const& file,
                                         std::vector<std::string> const& overrides,
                                         CaseSource& source) {
  std::string content;
  on_root(comm, [&] { content = read_text_file(file); });
  content = broadcast(comm, content);
  MonodomainCase given;
  check_collectively(comm,
                     [&] { given = parse_monodomain_case(content, file, overrides, source); });
  return given;
}

}  // namespace kordis::detail
