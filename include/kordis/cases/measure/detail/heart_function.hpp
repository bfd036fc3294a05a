#pragma once

// Volumes against time, ejection fraction and mass, from the measured regions of a summary.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "kordis/cases/report.hpp"
#include "kordis/grid/heart_function.hpp"

namespace kordis::detail {

struct HeartLabels {
  std::vector<std::int64_t> cavity;
  std::vector<std::int64_t> wall;
  double density_g_per_ml;
};

/// In each frame, in millilitres.
inline std::vector<double> volumes_of(cases::Summary const& regions, int frames,
                                      std::vector<std::int64_t> const& labels) {
  std::vector<double> volumes(frames);
  for (auto const& region : regions) {
    if (std::count(labels.begin(), labels.end(), region["label"].get<std::int64_t>()) == 0)
      continue;
    volumes[region.value("frame", 0)] += region["volume_mm3"].get<double>() / 1000;
  }
  return volumes;
}

inline void report_heart(HeartLabels const& heart, int frames, std::vector<int> const& empty_frames,
                         cases::Summary& summary, cases::Reporter const& reporter) {
  std::vector<std::size_t> labelled;
  for (int frame = 0; frame < frames; ++frame) {
    if (!std::binary_search(empty_frames.begin(), empty_frames.end(), frame))
      labelled.push_back(frame);
  }
  std::size_t diastole = labelled.front();
  if (!heart.cavity.empty()) {
    auto cavity = volumes_of(summary["regions"], frames, heart.cavity);
    for (int const frame : empty_frames) cavity[frame] = std::nan("");
    summary["cavity_volume_ml"] = cavity;
    cavity.erase(
        std::remove_if(cavity.begin(), cavity.end(), [](double ml) { return std::isnan(ml); }),
        cavity.end());
    auto pump = heart_function(cavity);
    diastole = labelled[pump.end_diastolic_frame];
    pump.end_systolic_frame = labelled[pump.end_systolic_frame];
    if (labelled.size() > 1) {
      summary.update({{"end_diastolic_frame", diastole},
                      {"end_systolic_frame", pump.end_systolic_frame},
                      {"end_diastolic_volume_ml", pump.end_diastolic_volume_ml},
                      {"end_systolic_volume_ml", pump.end_systolic_volume_ml},
                      {"stroke_volume_ml", pump.stroke_volume_ml},
                      {"ejection_fraction_percent", pump.ejection_fraction_percent}});
      reporter.note(text("end diastole ", pump.end_diastolic_volume_ml, " mL (frame ", diastole,
                         "), end systole ", pump.end_systolic_volume_ml, " mL (frame ",
                         pump.end_systolic_frame, "), ejection fraction ",
                         pump.ejection_fraction_percent, " %"));
    } else {
      reporter.note(text("cavity ", cavity[0], " mL; an ejection fraction needs several frames"));
    }
  }
  if (heart.wall.empty()) return;
  double const mass =
      heart.density_g_per_ml * volumes_of(summary["regions"], frames, heart.wall)[diastole];
  summary["myocardial_mass_g"] = mass;
  reporter.note(
      text("myocardial mass ", mass, " g", frames > 1 ? text(" (frame ", diastole, ")") : ""));
}

}  // namespace kordis::detail
