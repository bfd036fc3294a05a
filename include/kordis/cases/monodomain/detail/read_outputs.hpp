#pragma once

// The tables of a case that say what to write.

#include <algorithm>
#include <string>
#include <vector>

#include "kordis/cases/monodomain/detail/read_tissue.hpp"
#include "kordis/io/detail/electrode_list.hpp"

namespace kordis::detail {

inline std::vector<MonodomainCase::Place> read_places(CaseTable const& table) {
  std::vector<MonodomainCase::Place> places;
  for (auto const& name : table.keys())
    places.push_back({table.place(name), name, table.position(name)});
  return places;
}

inline void read_probes_and_electrodes(CaseTable const& root, MonodomainCase& out) {
  out.probes = read_places(root.table("probes"));
  out.electrodes = read_places(root.table("electrodes"));
  auto const table = root.table("ecg", {"electrodes", "bath_S_per_m"});
  out.ecg.bath_S_per_m = table.positive("bath_S_per_m", out.ecg.bath_S_per_m);
  if (table.has("electrodes")) {
    for (auto const& one : read_electrode_list(out.inputs.emplace_back(table.path("electrodes"))))
      out.electrodes.push_back({one.place, one.name, one.position});
  }
  std::map<std::string, int> uses;
  for (auto const& one : out.electrodes) {
    if (++uses[lowercase(one.name)] > 1)
      throw InputError(one.place + ": there are two electrodes named '" + one.name + "'");
  }
}

inline void read_output_table(CaseTable const& root, MonodomainCase& out) {
  auto const table =
      root.table("output", {"trace_interval_ms", "probe_variables", "max_upstrokes",
                            "series_interval_ms", "series_window_ms", "series_surface_only"});
  auto& output = out.output;
  output.trace_interval_ms = table.positive("trace_interval_ms", output.trace_interval_ms);
  if (table.has("probe_variables")) output.probe_variables = table.names("probe_variables");
  output.max_upstrokes = table.whole("max_upstrokes", 1, output.max_upstrokes);
  auto const traces = static_cast<double>(out.probes.size() * (1 + output.probe_variables.size()) +
                                          out.electrodes.size());
  if (traces * out.end_ms / std::max(output.trace_interval_ms, out.stepping.dt_ms) > 5e7)
    table.fail("trace_interval_ms", "gives more than the limit of 5e7 samples; make it longer");
  if (!table.has_any({"series_interval_ms", "series_window_ms", "series_surface_only"})) return;
  output.series_interval_ms = table.positive("series_interval_ms");
  output.series_window_ms =
      read_range(table, "series_window_ms").value_or(Selection::Range{0, out.end_ms});
  output.series_surface_only = table.flag("series_surface_only", false);
}

inline void read_checkpoint_table(CaseTable const& root, MonodomainCase& out) {
  auto const table = root.table("checkpoint", {"interval_ms", "times_ms", "from"});
  auto& checkpoints = out.checkpoints;
  if (table.has("interval_ms")) checkpoints.interval_ms = table.positive("interval_ms");
  if (table.has("times_ms")) checkpoints.times_ms = table.numbers("times_ms");
  for (double const time_ms : checkpoints.times_ms)
    require_positive(table.place("times_ms"), time_ms);
  if (table.has("from")) checkpoints.from = table.path("from");
}

}  // namespace kordis::detail
