#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kordis/cases/detail/case_file.hpp"
#include "kordis/cases/detail/mesh_units.hpp"
#include "kordis/cases/monodomain/detail/read_outputs.hpp"
#include "kordis/cases/monodomain/detail/read_tissue.hpp"

namespace kordis::detail {

inline std::optional<Point> read_direction(CaseTable const& table, std::string_view key) {
  if (!table.has(key)) return std::nullopt;
  if (!(norm(vec(table.position(key))) > 0))
    table.fail(key, "has zero length; give a direction such as [1, 0, 0]");
  return table.position(key);
}

inline MonodomainCase::Mesh read_mesh_table(CaseTable const& root) {
  auto const table = root.table("mesh", {"file", "units", "box_mm", "spacing_mm", "refine", "fiber",
                                         "sheet", "fiber_turn_deg_per_mm"});
  MonodomainCase::Mesh mesh;
  mesh.place = table.place();
  if (table.has("file") == table.has("box_mm")) {
    throw InputError(table.place() + ": [mesh] needs either file or box_mm");
  }
  if (table.has("file")) {
    if (table.has("spacing_mm"))
      table.fail("spacing_mm", "applies to a box; a file can use refine");
    if (table.has("fiber_turn_deg_per_mm")) table.fail("fiber_turn_deg_per_mm", "applies to a box");
    mesh.file = table.path("file");
    table.choice("units", length_units);
    mesh.units = table.string("units", "");
  } else {
    if (table.has("units")) table.fail("units", "applies to a file; a box is in millimetres");
    mesh.box_mm = table.position("box_mm");
    mesh.turn_deg_per_mm = table.number("fiber_turn_deg_per_mm", 0);
    mesh.spacing_mm = table.positive("spacing_mm");
  }
  mesh.refinements = table.whole("refine", 0, 0);
  mesh.fiber = read_direction(table, "fiber");
  mesh.sheet = read_direction(table, "sheet");
  return mesh;
}

inline void read_scheme(CaseTable const& table, MonodomainCase& out) {
  bool const flat = out.mesh.is_flat();
  out.scheme = flat && !table.has("diffusion")
                   ? Scheme::fd
                   : static_cast<Scheme>(table.choice("diffusion", scheme_names));
  if (out.scheme == Scheme::fd && !out.mesh.file.empty())
    table.fail("diffusion", "is fd, which needs mesh.box_mm and not a file");
  if (flat && out.scheme != Scheme::fd && out.scheme != Scheme::fem_cn) {
    table.fail("diffusion", "needs tets; for a line or a sheet use fd or fem-cn");
  }
  table.noted("diffusion", scheme_names[static_cast<int>(out.scheme)]);
  out.stepping.splitting =
      static_cast<Splitting>(table.choice("splitting", std::array{"godunov", "strang"}));
  out.mass = static_cast<MassMatrix>(table.choice("mass", std::array{"consistent", "lumped"}));
  constexpr std::array solvers{"pcg", "pcg-csr", "muelu"};
  out.linear_solver = solvers[table.choice("linear_solver", solvers)];
  out.solving = {table.positive("tolerance", 1e-6), table.whole("max_iterations", 1, 1000)};
  out.volumes.stability_check_steps =
      table.whole("stability_check_steps", 0, out.volumes.stability_check_steps);
  if (table.has("rank_shares")) out.shares = table.numbers("rank_shares");
}

inline void read_solver_table(CaseTable const& root, MonodomainCase& out) {
  auto const table = root.table(
      "solver", {"diffusion", "precision", "dt_ms", "end_ms", "cell_method", "lookup_tables",
                 "max_diffusion_substeps", "activation_threshold_mV", "splitting", "mass",
                 "linear_solver", "tolerance", "max_iterations", "stability_check_steps",
                 "rank_shares", "repolarisation_threshold_mV", "stop_when_quiet"});
  read_scheme(table, out);
  out.single_precision = table.choice("precision", std::array{"double", "float", "single"}) != 0;
  for (auto& cells : out.cells) {
    cells.choice.method = table.has("cell_method")
                              ? cell_method_names[table.choice("cell_method", cell_method_names)]
                              : table.noted("cell_method", cells.choice.method);
    cells.choice.lookup_tables = table.flag("lookup_tables", true);
  }
  out.stops_when_quiet = table.flag("stop_when_quiet", false);
  auto& stepping = out.stepping;
  stepping.dt_ms = table.positive("dt_ms", stepping.dt_ms);
  stepping.max_diffusion_substeps =
      table.whole("max_diffusion_substeps", 1, stepping.max_diffusion_substeps);
  stepping.activation_threshold_mV =
      table.number("activation_threshold_mV", stepping.activation_threshold_mV);
  stepping.repolarisation_threshold_mV =
      table.number("repolarisation_threshold_mV", stepping.repolarisation_threshold_mV);
  out.end_ms = table.positive("end_ms");
  if (out.end_ms / stepping.dt_ms > 4e9)
    table.fail("end_ms", "needs more than the limit of 4e9 steps");
}

inline MonodomainCase read_monodomain_case(std::string const& content, Path const& file,
                                           std::vector<std::string> const& overrides) {
  auto const document = parse_case(content, file.string(), overrides);
  MonodomainCase out;
  CaseTable const root(&document, "", file.string(),
                       {"mesh", "tissue", "region", "solver", "stimulus", "probes", "electrodes",
                        "ecg", "output", "checkpoint"},
                       out.settings);
  out.mesh = read_mesh_table(root);
  read_tissue_and_regions(root, out);
  read_solver_table(root, out);
  read_stimuli(root, out);
  read_probes_and_electrodes(root, out);
  read_output_table(root, out);
  read_checkpoint_table(root, out);
  out.inputs.insert(out.inputs.end(), {file, out.mesh.file});
  for (auto const& cells : out.cells) out.inputs.push_back(cells.choice.initial_state);
  return out;
}

}  // namespace kordis::detail
