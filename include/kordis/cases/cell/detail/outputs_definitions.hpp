#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "kordis/cases/cell/detail/outputs.hpp"

namespace kordis::detail {

KORDIS_ONCE Figures figures_of(CellHistory const& history) {
  Biomarkers const beat =
      history.beats.empty() || history.diverged_ms >= 0 ? Biomarkers{} : history.beats.back();
  return {
      {"rest_mV", beat.rest_mV},         {"peak_mV", beat.peak_mV},
      {"apd50_ms", beat.apd50_ms},       {"apd90_ms", beat.apd90_ms},
      {"peak_cai_mM", beat.peak_cai_mM}, {"max_upstroke_mV_per_ms", beat.max_upstroke_mV_per_ms}};
}

KORDIS_ONCE Flags flags_of(CellHistory const& history) {
  constexpr double alternans_ms = 5;
  constexpr double depolarised_mV = -50;
  auto const& beats = history.beats;
  bool const diverged = history.diverged_ms >= 0;
  auto const lately = [&](auto const& holds) {
    return !diverged &&
           std::any_of(beats.end() - std::min<std::ptrdiff_t>(2, beats.size()), beats.end(), holds);
  };
  bool alternans = false;
  if (beats.size() == 3 && !diverged) {
    double const first = beats[1].apd90_ms - beats[0].apd90_ms;
    double const second = beats[2].apd90_ms - beats[1].apd90_ms;
    alternans = first * second < 0 && std::min(std::abs(first), std::abs(second)) > alternans_ms;
  }
  return {{"early_afterdepolarisation",
           lately([](auto const& b) { return b.early_afterdepolarisation; })},
          {"delayed_afterdepolarisation",
           lately([](auto const& b) { return b.delayed_afterdepolarisation; })},
          {"alternans", alternans},
          {"repolarisation_failure", lately([&](auto const& b) {
             return b.rest_mV > depolarised_mV || (b.captured && std::isnan(b.apd90_ms));
           })},
          {"no_capture", lately([](auto const& b) { return !b.captured; })},
          {"diverged", diverged}};
}

}  // namespace kordis::detail
