#pragma once

#include "kordis/calcium/myocyte.hpp"

namespace kordis {

inline DyadMyocyte::DyadMyocyte(Preset preset) {
  membrane.kmcsqn = 0.5;
  if (preset == Preset::basal) return;
  Km_RyR = preset == Preset::healthy ? 0.015 : 0.003;
  membrane.PCa *= 2.5;
  membrane.GNa *= 2.7;
  membrane.GKs *= 3.2;
  membrane.GK1 *= 0.4;
  membrane.kmtrpn *= 1.6;
  shift_m = -10;
  shift_h = -5;
  shift_d = -14;
  shift_f = -8;
  Kup_scale = 0.54;
  Knai_scale = 0.7;
  Ca_IKs = 3.8e-5;  // half-saturation, where the calcium factor is 1.3
  start_CaSR = 5.25;
  start_Nai = 6.15;
  start_CaMKt = 0.11;
}

// clang-format off
template <class Visit>
void DyadMyocyte::parameters(Visit&& visit) {
  visit("dyads_x", dyads_x); visit("dyads_y", dyads_y); visit("dyads_z", dyads_z);
  visit("seed", seed); visit("Km_RyR", Km_RyR); visit("g_RyR", g_RyR);
  visit("refractory_ms", refractory_ms); visit("recover_at_ms", recover_at_ms);
  visit("coupling", coupling); visit("tau_refill_ms", tau_refill_ms); visit("shift_m", shift_m);
  visit("shift_h", shift_h); visit("shift_d", shift_d); visit("shift_f", shift_f);
  visit("Kup_scale", Kup_scale); visit("Knai_scale", Knai_scale); visit("Ca_IKs", Ca_IKs);
  visit("start_CaSR", start_CaSR); visit("start_Nai", start_Nai);
  visit("start_CaMKt", start_CaMKt);
  membrane.parameters([&](char const* name, double& value) {
    for (double const* unused : {&membrane.length, &membrane.radius, &membrane.Jrel_scale,
                                 &membrane.bt, &membrane.GNa_ten_tusscher}) {
      if (&value == unused) return;
    }
    visit(name, value);
  });
}
// clang-format on

}  // namespace kordis
