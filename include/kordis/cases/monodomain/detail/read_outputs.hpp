#pragma once

// The tables of a case that say what to write.

#include <string>
#include <vector>

#include "kordis/cases/monodomain/detail/read_activation.hpp"
#include "kordis/io/detail/electrode_list.hpp"

namespace kordis::detail {

inline std::vector<MonodomainCase::NamedPoint> read_points(CaseTable const& root, char const* key,
                                                           CaseSource& source) {
  auto const table = root.table(key);
  std::vector<MonodomainCase::NamedPoint> points;
  for (auto const& name : table.keys()) {
    source.origins[text(key, "[", points.size(), "]")] = table.place(name);
    points.push_back({name, table.position(name)});
  }
  return points;
}

inline void read_ecg_table(CaseTable const& root, MonodomainCase& out, CaseSource& source) {
  auto const keys = all_keys({{"electrodes", "bath_S_per_m", "electrode_radius_mm"}, body_keys});
  auto const table = root.table("ecg", keys);
  note_origins(source, "ecg", table, keys);
  read_key(table, "bath_S_per_m", out.ecg.bath_S_per_m);
  read_key(table, "electrode_radius_mm", out.ecg.electrode_radius_mm);
  read_body(table, out.ecg);
  if (!table.has("electrodes")) return;
  source.other_inputs.push_back(table.path("electrodes"));
  for (auto const& one : read_electrode_list(source.other_inputs.back())) {
    source.origins[text("electrodes[", out.electrodes.size(), "]")] = one.place;
    out.electrodes.push_back({one.name, one.position});
  }
}

inline MonodomainCase::Output read_output_table(CaseTable const& root, CaseSource& source) {
  CaseTable::Keys const series_keys{"series_interval_ms",
                                    "series_window_ms",
                                    "series_surface_only",
                                    "series_variables",
                                    "movie",
                                    "phase",
                                    "phase_delay_ms",
                                    "phase_center_mV",
                                    "phase_reach_mm"};
  auto const keys = all_keys({{"trace_interval_ms", "probe_variables", "max_upstrokes", "maps",
                               "pictures", "format", "opencarp"},
                              series_keys});
  auto const table = root.table("output", keys);
  note_origins(source, "output", table, keys);
  MonodomainCase::Output output;
  read_key(table, "trace_interval_ms", output.trace_interval_ms);
  if (table.has("probe_variables")) output.probe_variables = table.names("probe_variables");
  read_key(table, "max_upstrokes", output.max_upstrokes);
  read_key(table, "maps", output.maps);
  read_key(table, "pictures", output.pictures);
  if (table.has("opencarp")) read_key(table, "opencarp", output.opencarp);
  if (table.has("format"))
    output.format = static_cast<MonodomainCase::Output::Format>(
        1 + table.choice("format", std::array{"vtu", "xdmf"}));
  if (!table.has_any(series_keys)) return output;
  output.series_interval_ms = table.number("series_interval_ms");
  output.series_window_ms = read_range(table, "series_window_ms");
  read_key(table, "series_surface_only", output.series_surface_only);
  if (table.has("series_variables")) output.series_variables = table.names("series_variables");
  if (table.has("movie")) read_key(table, "movie", output.movie);
  if (!table.has_any({"phase", "phase_delay_ms", "phase_center_mV", "phase_reach_mm"}))
    return output;
  read_key(table, "phase", output.phase);
  read_key(table, "phase_delay_ms", output.phase_delay_ms);
  read_key(table, "phase_center_mV", output.phase_center_mV);
  read_key(table, "phase_reach_mm", output.phase_reach_mm);
  return output;
}

inline MonodomainCase::Checkpoint read_checkpoint_table(CaseTable const& root, CaseSource& source) {
  CaseTable::Keys const keys{"interval_ms", "times_ms", "from"};
  auto const table = root.table("checkpoint", keys);
  note_origins(source, "checkpoint", table, keys);
  MonodomainCase::Checkpoint checkpoint;
  if (table.has("interval_ms")) checkpoint.interval_ms = table.number("interval_ms");
  if (table.has("times_ms")) checkpoint.times_ms = table.numbers("times_ms");
  if (table.has("from")) checkpoint.from = table.path("from");
  return checkpoint;
}

}  // namespace kordis::detail
