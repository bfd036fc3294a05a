#pragma once

#include "kordis/cells/ohara_rudy_2011.hpp"

namespace kordis {

/// The parameters of a ventricular myocyte whose calcium release units, the dyads, are resolved one
/// by one: after Gaur and Rudy, and Langguth et al. docs/calcium.md has its equations and limits.
/// `DyadPopulation` simulates it.
struct DyadMyocyte {
  /// The sets of parameters that docs/calcium.md validates.
  enum class Preset {
    basal,      ///< O'Hara-Rudy's currents, for pacing at 1 Hz
    healthy,    ///< under beta-adrenergic stimulation, for pacing at 2 Hz
    unhealthy,  ///< the same, with receptors five times as sensitive
  };

  /// Currents, CaMK, SERCA and buffers. Its own release and geometry are not used.
  OHaraRudy2011 membrane;

  double dyads_x = 100;        ///< along the cell; a whole number
  double dyads_y = 10;         ///< across it
  double dyads_z = 10;         ///< across it
  double seed = 1;             ///< a whole number below 2^53
  double Km_RyR = 0.010;       ///< mM of dyadic calcium at which receptors open at half speed
  double g_RyR = 4e-4;         ///< um^3/ms through one open receptor
  double refractory_ms = 475;  ///< for which a spark keeps inhibited receptors from recovering
  double recover_at_ms = 0;    ///< when all refractoriness ends early, once; 0 for never
  double coupling = 1;         ///< factor on diffusion between dyads
  double tau_refill_ms = 100;  ///< of the junctional SR
  double shift_m = 0;          ///< mV by which the steady state of fast sodium activation moves
  double shift_h = 0;          ///< the same for its inactivation
  double shift_d = 0;          ///< the same for L-type activation
  double shift_f = 0;          ///< the same for L-type inactivation
  double Kup_scale = 1;        ///< factor on the half-saturation of SERCA
  double Knai_scale = 1;       ///< factor on that of the Na/K pump by internal sodium
  double Ca_IKs = 0;           ///< mM that IKs sees; 0 for the myoplasm's mean
  double start_CaSR = 1.7;     ///< mM of free calcium in the SR at the start
  double start_Nai = 7.2;      ///< mM of sodium at the start
  double start_CaMKt = 0.012;  ///< the share of CaMK that is trapped at the start

  /// Sets all parameters to those of a preset.
  explicit DyadMyocyte(Preset preset = Preset::basal);

  /// Calls `visit(name, value)` with a reference to each parameter, the membrane's included.
  template <class Visit>
  void parameters(Visit&& visit);
};

}  // namespace kordis

#include "kordis/calcium/detail/myocyte.hpp"
