#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "kordis/core/error.hpp"

namespace kordis {

/// How a ventricle pumps. End diastole is the frame with the largest cavity, and end systole that
/// with the smallest.
struct HeartFunction {
  std::size_t end_diastolic_frame = 0;   ///< from 0; the first, if several are alike
  std::size_t end_systolic_frame = 0;    ///< likewise
  double end_diastolic_volume_ml = 0;    ///< of the cavity
  double end_systolic_volume_ml = 0;     ///< of the cavity
  double stroke_volume_ml = 0;           ///< their difference
  double ejection_fraction_percent = 0;  ///< NaN if the cavity is always empty
};

/// From the cavity's volume in each frame of a beat. Not collective.
/// \throws InputError if there is no frame
inline HeartFunction heart_function(std::vector<double> const& cavity_ml) {
  if (cavity_ml.empty()) throw InputError("a heart's function needs at least one frame");
  auto const largest = std::max_element(cavity_ml.begin(), cavity_ml.end());
  auto const smallest = std::min_element(cavity_ml.begin(), cavity_ml.end());
  HeartFunction heart;
  heart.end_diastolic_frame = largest - cavity_ml.begin();
  heart.end_systolic_frame = smallest - cavity_ml.begin();
  heart.end_diastolic_volume_ml = *largest;
  heart.end_systolic_volume_ml = *smallest;
  heart.stroke_volume_ml = *largest - *smallest;
  heart.ejection_fraction_percent = 100 * heart.stroke_volume_ml / *largest;
  return heart;
}

}  // namespace kordis
