#pragma once

// A case without a mesh: one myocyte with dyads.

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "kordis/calcium/population.hpp"
#include "kordis/cases/detail/case_file.hpp"
#include "kordis/cases/monodomain/detail/read_tissue.hpp"
#include "kordis/tissue/detail/stimuli.hpp"

namespace kordis::detail {

struct CalciumCase {
  struct Stimulus {
    Pulse pulse;
    std::vector<PulseSpan> spans;
  };

  std::string model_place;
  std::string model_name;
  DyadMyocyte model;
  DyadLattice lattice;
  CellOptions options;
  Path initial_state;
  std::string dt_place;
  double dt_ms = 0;
  std::int64_t steps = 0;
  std::vector<Stimulus> stimuli;
  double trace_interval_ms = 0;
  std::string variables_place;
  std::vector<std::string> variables;
  std::array<int, 2> scan_line{};  ///< its y and z among the dyads
  cases::Summary settings;

  std::int64_t steps_in(double ms) const {
    return std::max<std::int64_t>(1, std::llround(std::min(ms / dt_ms, 1e18)));
  }
};

inline void read_myocyte(CaseTable const& root, CalciumCase& out) {
  auto const table = root.table("tissue", {"model", "scale", "parameters", "initial_state"});
  int const preset = table.choice("model", dyad_model_names);
  out.model_place = table.place("parameters");
  out.model_name = dyad_model_names[preset];
  out.model = DyadMyocyte(static_cast<DyadMyocyte::Preset>(preset));
  auto const parameters = table.table("parameters");
  for (auto const& name : parameters.keys()) {
    double const value = parameters.number(name);
    with_context(parameters.place(name), [&] {
      set_parameter(out.model, name, value);
      out.lattice = checked_lattice(out.model);
    });
  }
  out.lattice = checked_lattice(out.model);
  out.options.current_factors = table.named_numbers("scale");
  with_context(table.place("scale"),
               [&] { current_factors<OHaraRudy2011>(out.options.current_factors); });
  if (!table.has("initial_state")) return;
  out.initial_state = table.path("initial_state");
  out.options.initial_state =
      read_cell_state(out.initial_state, out.model_name, DyadPopulation<>::describe(out.model));
}

inline void read_calcium_output(CaseTable const& root, CalciumCase& out) {
  auto const table = root.table("output", {"trace_interval_ms", "probe_variables", "scan_line"});
  out.trace_interval_ms = table.positive("trace_interval_ms", 0.5);
  out.variables_place = table.place("probe_variables");
  if (table.has("probe_variables")) out.variables = table.names("probe_variables");
  int const* const across = out.lattice.size + 1;
  out.scan_line = {across[0] / 2, across[1] / 2};
  if (!table.has("scan_line")) return;
  auto const given = table.numbers("scan_line");
  for (std::size_t k = 0; k < 2; ++k) {
    if (given.size() != 2 || given[k] != std::floor(given[k]) || given[k] < 0 ||
        given[k] >= across[k]) {
      table.fail("scan_line", text("must be the y and z of a row of dyads, from [0, 0] to [",
                                   across[0] - 1, ", ", across[1] - 1, "]"));
    }
    out.scan_line[k] = static_cast<int>(given[k]);
  }
}

inline CalciumCase read_calcium_case(toml::table const& document, Path const& file) {
  CalciumCase out;
  CaseTable const root(&document, "", file.string(),
                       {"mesh", "tissue", "solver", "stimulus", "output"}, out.settings);
  read_myocyte(root, out);
  auto const solver = root.table("solver", {"dt_ms", "end_ms", "lookup_tables"});
  out.dt_place = solver.place("dt_ms");
  out.dt_ms = solver.positive("dt_ms", 0.05);
  double const steps = std::ceil(in_steps(solver.positive("end_ms"), out.dt_ms));
  if (steps > 4e9) solver.fail("end_ms", "needs more than the limit of 4e9 steps");
  out.steps = std::max<std::int64_t>(1, static_cast<std::int64_t>(steps));
  out.options.lookup_tables = solver.flag("lookup_tables", true);
  for (auto const& table :
       root.tables("stimulus", {"name", "start_ms", "duration_ms", "amplitude_A_per_F",
                                "voltage_mV", "count", "period_ms", "s2_ms", "s3_ms", "s4_ms"})) {
    auto const pulse = read_pulse(table);
    out.stimuli.push_back({pulse, pulse_spans(pulse, out.dt_ms)});
  }
  read_calcium_output(root, out);
  return out;
}

}  // namespace kordis::detail
