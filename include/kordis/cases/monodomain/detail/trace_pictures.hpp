#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

#include "kordis/cases/monodomain/results.hpp"
#include "kordis/pictures/detail/plot.hpp"

namespace kordis::detail {

inline constexpr std::size_t most_traces_plotted = 12;

/// More than four panels stand in several columns, so that the plot fits a page.
inline void write_trace_plot(Path const& png, std::vector<Panel> const& panels,
                             std::size_t traces) {
  if (panels.empty()) return;
  std::string x_title = "time (ms)";
  if (traces > panels.size())
    x_title += text("; the first ", panels.size(), " of ", traces, " traces");
  write_plot(png, panels, x_title, (panels.size() + 3) / 4);
}

/// The first `probes` columns are voltages, and each further variable has as many.
inline void write_probe_plot(Path const& png, cases::Traces const& traces, std::size_t probes) {
  std::vector<Panel> panels;
  for (std::size_t k = 0; k < std::min(traces.names.size(), most_traces_plotted); ++k) {
    auto const& probe = traces.names[k % probes];
    if (k < probes) {
      panels.push_back(voltage_panel("V at " + probe + " (mV)", traces.time_ms, traces.columns[k]));
    } else {
      auto const variable = traces.names[k].substr(probe.size() + 1);
      panels.push_back({variable + " at " + probe + (variable == "Cai" ? " (mM)" : ""),
                        traces.time_ms, traces.columns[k]});
    }
    if (k < probes && !traces.time_ms.empty()) panels.back().if_empty = "in scar";
  }
  write_trace_plot(png, panels, traces.names.size());
}

/// The twelve leads, which come first, as a clinic lays them out; or else the electrodes.
inline void write_ecg_plot(Path const& png, cases::Traces const& traces, bool has_twelve) {
  std::vector<Panel> panels;
  for (std::size_t k = 0; k < std::min(traces.names.size(), most_traces_plotted); ++k) {
    auto const& name = traces.names[k];
    auto const title = name.rfind("phi_", 0) == 0 ? "Potential at " + name.substr(4) : name;
    panels.push_back({title + " (mV)", traces.time_ms, traces.columns[k]});
    panels.back().cover = {0};
  }
  if (has_twelve) return write_plot(png, panels, "time (ms)", /*columns=*/4);
  write_trace_plot(png, panels, traces.names.size());
}

}  // namespace kordis::detail
