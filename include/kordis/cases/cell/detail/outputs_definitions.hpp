#pragma once

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "kordis/cases/cell/detail/outputs.hpp"
#include "kordis/cells/beat_faults.hpp"

namespace kordis::detail {

inline Biomarkers last_beat_of(CellHistory const& history) {
  return history.beats.empty() || history.diverged_ms >= 0 ? Biomarkers{} : history.beats.back();
}

KORDIS_ONCE Figures figures_of(CellHistory const& history) {
  Biomarkers const beat = last_beat_of(history);
  return {
      {"rest_mV", beat.rest_mV},         {"peak_mV", beat.peak_mV},
      {"apd50_ms", beat.apd50_ms},       {"apd90_ms", beat.apd90_ms},
      {"peak_cai_mM", beat.peak_cai_mM}, {"max_upstroke_mV_per_ms", beat.max_upstroke_mV_per_ms}};
}

KORDIS_ONCE Flags flags_of(CellHistory const& history) {
  BeatFaults const faults = beat_faults(history);
  return {{"early_afterdepolarisation", faults.early_afterdepolarisation},
          {"delayed_afterdepolarisation", faults.delayed_afterdepolarisation},
          {"alternans", faults.alternans},
          {"repolarisation_failure", faults.repolarisation_failure},
          {"no_capture", faults.no_capture},
          {"diverged", faults.diverged}};
}

KORDIS_ONCE Figures more_figures_of(CellHistory const& history, double qnet_uC_per_uF) {
  Biomarkers const beat = last_beat_of(history);
  return {{"triangulation_ms", beat.triangulation_ms},
          {"rest_cai_mM", beat.rest_cai_mM},
          {"catd50_ms", beat.catd50_ms},
          {"catd90_ms", beat.catd90_ms},
          {"qnet_uC_per_uF", qnet_uC_per_uF}};
}

KORDIS_ONCE TraceColumns::TraceColumns(ModelInfo const& info,
                                       std::vector<std::string> const& wanted) {
  auto known = info.state_names;
  known.insert(known.end(), info.current_names.begin(), info.current_names.end());
  std::size_t const states = info.state_names.size();
  auto const add = [&](std::size_t index) {
    if (std::count(indices.begin(), indices.end(), index) > 0) return;
    indices.push_back(index);
    names.push_back(known[index]);
    titles.push_back(known[index] + (index == 0              ? "_mV"
                                     : known[index] == "Cai" ? "_mM"
                                     : index >= states       ? "_A_per_F"
                                                             : ""));
  };
  for (std::size_t i = 0; i < states; ++i) {
    if (i == 0 || known[i] == "Cai") add(i);
  }
  for (auto const& name : wanted) {
    if (name != "all") add(index_of("state or current", name, known));
    for (std::size_t i = 0; name == "all" && i < known.size(); ++i) add(i);
  }
}

KORDIS_ONCE void require_room_for_trace(Path const& file, double rows, std::size_t columns) {
  constexpr double most_numbers = 1e10;
  constexpr double least_bytes_each = 5;
  double const numbers = rows * static_cast<double>(columns + 1);
  if (numbers > most_numbers) {
    throw InputError(text(file.string(), ": the trace would have ", numbers,
                          " numbers, and the limit is ", most_numbers, ". Give a longer --sample"));
  }
  require_disk_space(file, least_bytes_each * numbers);
}

}  // namespace kordis::detail
