#pragma once

// Volumes against time, ejection fraction and mass, from the measured regions of a summary.

#include <algorithm>
#include <cstdint>
#include <vector>

#include "kordis/cases/report.hpp"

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

/// End diastole is the frame with the largest cavity, and end systole that with the smallest.
inline void report_heart(HeartLabels const& heart, int frames, cases::Summary& summary,
                         cases::Reporter const& reporter) {
  std::ptrdiff_t diastole = 0;
  if (!heart.cavity.empty()) {
    auto const cavity = volumes_of(summary["regions"], frames, heart.cavity);
    summary["cavity_volume_ml"] = cavity;
    diastole = std::max_element(cavity.begin(), cavity.end()) - cavity.begin();
    auto const systole = std::min_element(cavity.begin(), cavity.end()) - cavity.begin();
    double const stroke = cavity[diastole] - cavity[systole];
    if (frames > 1) {
      summary.update({{"end_diastolic_frame", diastole},
                      {"end_systolic_frame", systole},
                      {"end_diastolic_volume_ml", cavity[diastole]},
                      {"end_systolic_volume_ml", cavity[systole]},
                      {"stroke_volume_ml", stroke},
                      {"ejection_fraction_percent", 100 * stroke / cavity[diastole]}});
      reporter.note(text("end diastole ", cavity[diastole], " mL (frame ", diastole,
                         "), end systole ", cavity[systole], " mL (frame ", systole,
                         "), ejection fraction ", 100 * stroke / cavity[diastole], " %"));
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
