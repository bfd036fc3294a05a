#pragma once

#include <array>

namespace kordis {

/// In the order of `twelve_leads`.
inline constexpr std::array twelve_lead_names{"I",  "II", "III", "aVR", "aVL", "aVF",
                                              "V1", "V2", "V3",  "V4",  "V5",  "V6"};

/// From the potentials at the right arm, left arm and left leg, and at V1 to V6. The tenth
/// electrode, on the right leg, is the ground and enters no lead.
inline std::array<double, 12> twelve_leads(std::array<double, 9> const& potentials) {
  double const right = potentials[0];
  double const left = potentials[1];
  double const foot = potentials[2];
  std::array<double, 12> leads{left - right,
                               foot - right,
                               foot - left,
                               right - (left + foot) / 2,
                               left - (right + foot) / 2,
                               foot - (right + left) / 2};
  for (int k = 0; k < 6; ++k) leads[6 + k] = potentials[3 + k] - (right + left + foot) / 3;
  return leads;
}

}  // namespace kordis
