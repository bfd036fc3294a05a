#pragma once

#include <algorithm>
#include <cmath>

#include "kordis/calcium/beats.hpp"
#include "kordis/cases/report.hpp"

namespace kordis::detail {

inline std::ptrdiff_t count_beats(CalciumBeats const& run, CalciumBeat::Kind kind) {
  return std::count_if(run.beats().begin(), run.beats().end(),
                       [&](CalciumBeat const& beat) { return beat.kind == kind; });
}

inline cases::Summary summarise_beats(CalciumBeats const& run) {
  constexpr char const* kinds[] = {"paced", "triggered", "clamped"};
  auto all = cases::Summary::array();
  for (auto const& beat : run.beats()) {
    auto const& start = beat.start;
    cases::Summary entry{{"kind", kinds[static_cast<int>(beat.kind)]}, {"start_ms", start.time_ms}};
    if (beat.kind == CalciumBeat::Kind::clamped) {
      entry["voltage_mV"] = beat.held_mV;
    } else {
      entry.update({{"rest_mV", beat.voltage.rest_mV},
                    {"peak_mV", beat.voltage.peak_mV},
                    {"apd50_ms", beat.voltage.apd50_ms},
                    {"apd90_ms", beat.voltage.apd90_ms}});
    }
    entry.update({{"start_cai_mM", start.myoplasm_mM},
                  {"peak_cai_mM", beat.peak.myoplasm_mM},
                  {"time_to_peak_ms", beat.peak.time_ms - start.time_ms},
                  {"start_cansr_mM", start.network_mM},
                  {"start_cajsr_mM", start.junctional_mM},
                  {"least_cajsr_mM", beat.least_junctional_mM},
                  {"start_sr_content_mM", start.content_mM},
                  {"least_sr_content_mM", beat.least_content_mM},
                  {"peak_release_mM_per_ms", beat.peak_release_mM_per_ms},
                  {"released_mM", beat.end.released_mM - start.released_mM},
                  {"l_type_entry_mM", beat.end.entered_mM - start.entered_mM},
                  {"sparks", std::llround(beat.end.sparks - start.sparks)}});
    all.push_back(entry);
  }
  return all;
}

}  // namespace kordis::detail
