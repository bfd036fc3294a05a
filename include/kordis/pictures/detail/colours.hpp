#pragma once

#include <algorithm>
#include <string>

#include "kordis/core/vec3.hpp"

namespace kordis::detail {

/// Red, green and blue from 0 to 255.
using Colour = Vec3<double>;

inline constexpr Colour ink{24, 28, 40};
inline constexpr Colour no_value_colour{175, 175, 175};
inline constexpr Colour scar_colour{48, 42, 38};

/// A colour that stands for no number, and what a legend says of it.
struct Swatch {
  std::string meaning;
  Colour colour;
};

/// Between evenly spaced colours, from the first at 0 to the last at 1.
template <int Count>
Colour blend(Colour const (&stops)[Count], double t) {
  double const place = (Count - 1) * std::clamp(t, 0.0, 1.0);
  int const below = std::min(Count - 2, static_cast<int>(place));
  return stops[below] + (place - below) * (stops[below + 1] - stops[below]);
}

/// From dark red at 0 through yellow and green to dark blue at 1, as activation maps are drawn.
inline Colour spectrum(double t) {
  constexpr Colour stops[] = {{160, 20, 50},   {235, 90, 60},  {252, 180, 90}, {245, 240, 140},
                              {140, 210, 150}, {60, 160, 190}, {65, 70, 160}};
  return blend(stops, t);
}

/// The scale of every picture of the membrane's voltage.
inline constexpr double lowest_shown_mV = -100, highest_shown_mV = 50;

/// One pale blue up to -75 mV, where healthy cells rest, and then through yellow to dark red.
inline Colour voltage_colour(double voltage_mV) {
  constexpr double resting_mV = -75;
  constexpr Colour stops[] = {{214, 228, 242}, {253, 232, 150}, {250, 175, 75},
                              {236, 105, 50},  {196, 40, 55},   {135, 15, 75}};
  return blend(stops, (voltage_mV - resting_mV) / (highest_shown_mV - resting_mV));
}

}  // namespace kordis::detail
