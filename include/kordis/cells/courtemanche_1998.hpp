#pragma once

#include <Kokkos_Core.hpp>
#include <array>
#include <cmath>

namespace kordis {

/// Human atrium: Courtemanche, Ramirez and Nattel, Am J Physiol Heart Circ Physiol 275:H301 (1998).
/// As published, no ion carries the stimulus, so the concentrations drift under long pacing.
class Courtemanche1998 {
 public:
  // clang-format off
  /// The states, by the paper's names; its u, v and w gate the release. V is in mV, and
  /// concentrations are in mM.
  enum State {
    V, m, h, j, oa, oi, ua, ui, xr, xs, d, f, w_rel, fCa, u_rel, v_rel, Cai, Carel, Caup, Nai, Ki };
  /// In the order of `State`.
  static constexpr std::array<char const*, 21> state_names{
      "V", "m", "h", "j", "oa", "oi", "ua", "ui", "xr", "xs", "d", "f", "w_rel", "fCa", "u_rel",
      "v_rel", "Cai", "Carel", "Caup", "Nai", "Ki"};
  /// How many states after V are gates that depend on the voltage alone.
  static constexpr int voltage_gate_count = 12;

  /// The currents, in A/F.
  enum Current { INa, IK1, Ito, IKur, IKr, IKs, ICaL, INaCa, INaK, IpCa, IbCa, IbNa };
  /// In the order of `Current`.
  static constexpr std::array<char const*, 12> current_names{
      "INa", "IK1", "Ito", "IKur", "IKr", "IKs", "ICaL", "INaCa", "INaK", "IpCa", "IbCa", "IbNa"};

  /// What depends on the voltage alone, besides the gates.
  enum Term { K1_open, Kur_open, Kr_open, NaCa_forward, NaCa_reverse, NaK_rate };
  /// How many other terms are tabulated.
  static constexpr int voltage_term_count = 6;

  /// Of the usual pulse.
  static constexpr double stimulus_duration_ms = 2;
  /// Of the usual pulse.
  static constexpr double stimulus_amplitude_A_per_F = 20;

  ///@{
  /// The temperature in K, outer concentrations in mM, the capacitance in pF, and the volume in um^3.
  double T = 310, Ko = 5.4, Nao = 140, Cao = 1.8, Cm = 100, Vcell = 20100;
  ///@}
  ///@{
  /// Conductances in nS/pF, a factor on that of IKur, and one on the speed of Ito's and IKur's gates.
  double GNa = 7.8, GK1 = 0.09, Gto = 0.1652, GKr = 0.029411765, GKs = 0.12941176, GCaL = 0.12375;
  double GbCa = 0.001131, GbNa = 0.0006744375, GKur_scale = 1, KQ10 = 3;
  ///@}
  ///@{
  /// The pumps and the exchanger, in A/F and mM.
  double INaK_max = 0.59933874, KmNai = 10, KmKo = 1.5, IpCa_max = 0.275;
  double INaCa_max = 1600, KmNa = 87.5, KmCa = 1.38, ksat = 0.1, gamma = 0.35;
  ///@}
  ///@{
  /// Release, uptake, leak and transfer of calcium, in mM and ms.
  double krel = 30, Iup_max = 0.005, Kup = 0.00092, Caup_max = 15, tau_tr = 180;
  ///@}
  ///@{
  /// The buffers' totals and half-saturations, in mM.
  double Cmdn_max = 0.05, KmCmdn = 0.00238, Trpn_max = 0.07, KmTrpn = 0.0005;
  double Csqn_max = 10, KmCsqn = 0.8;
  ///@}

  /// Calls `visit(name, value)` for each parameter.
  template <class Visit>
  void parameters(Visit&& visit) {
    visit("T", T); visit("Ko", Ko); visit("Nao", Nao); visit("Cao", Cao); visit("Cm", Cm);
    visit("Vcell", Vcell); visit("GNa", GNa); visit("GK1", GK1); visit("Gto", Gto);
    visit("GKr", GKr); visit("GKs", GKs); visit("GCaL", GCaL); visit("GbCa", GbCa);
    visit("GbNa", GbNa); visit("GKur_scale", GKur_scale); visit("KQ10", KQ10);
    visit("INaK_max", INaK_max); visit("KmNai", KmNai); visit("KmKo", KmKo);
    visit("IpCa_max", IpCa_max); visit("INaCa_max", INaCa_max); visit("KmNa", KmNa);
    visit("KmCa", KmCa); visit("ksat", ksat); visit("gamma", gamma); visit("krel", krel);
    visit("Iup_max", Iup_max); visit("Kup", Kup); visit("Caup_max", Caup_max);
    visit("tau_tr", tau_tr); visit("Cmdn_max", Cmdn_max); visit("KmCmdn", KmCmdn);
    visit("Trpn_max", Trpn_max); visit("KmTrpn", KmTrpn); visit("Csqn_max", Csqn_max);
    visit("KmCsqn", KmCsqn);
  }

  /// In the order of `State`.
  std::array<double, 21> initial_state() const {
    return {-81.18, 0.002908, 0.9649, 0.9775, 0.03043, 0.9992, 0.004966, 0.9986, 3.296e-5, 0.01869,
            0.0001367, 0.9996, 0.9992, 0.7755, 0, 1, 0.0001013, 1.488, 1.488, 11.17, 139};
  }
  // clang-format on

  /// Computes constants from the parameters. Steppers call it on their own copy.
  void prepare() {
    RT_F_ = 8.3143 * T / F;
    ENa_at_1mM_ = RT_F_ * std::log(Nao);
    EK_at_1mM_ = RT_F_ * std::log(Ko);
    ECa_at_1mM_ = RT_F_ / 2 * std::log(Cao);
    NaK_sigma_ = std::expm1(Nao / 67.3) / 7;
    mM_per_charge_ = Cm / (vi * Vcell * F);
    per_KmNai_ = 1 / KmNai;
    leak_rate_ = Iup_max / Caup_max;
    transfer_rate_ = 1 / tau_tr;
  }

  /// Gives `out` the gates and terms at a voltage in mV; see "Writing a model" in the manual.
  template <class N, class Terms>
  KOKKOS_FORCEINLINE_FUNCTION void voltage_terms(N const& v, Terms& out) const {
    // Dividing by a literal would cost a division in every cell.
    auto const e = [&](double centre, double slope) { return exp((v - centre) * (1 / slope)); };
    auto const sigmoid = [&](double centre, double slope) { return 1 / (1 + e(centre, -slope)); };
    // (v - centre) / (1 - exp(-(v - centre) / slope)), without 0/0
    auto const ramp = [&](double centre, double slope) {
      return slope * x_over_expm1((centre - v) * (1 / slope));
    };

    auto const is_low = v < -40;
    out.gate_from_rates(m, 0.32 * ramp(-47.13, 10), 0.08 * e(0, -11));
    out.gate_from_rates(h, select(is_low, 0.135 * e(-80, -6.8), 0),
                        select(is_low, 3.56 * exp(0.079 * v) + 3.1e5 * exp(0.35 * v),
                               1 / 0.13 * sigmoid(-10.66, 11.1)));
    N const alpha_j = (-127140 * exp(0.2444 * v) - 3.474e-5 * exp(-0.04391 * v)) * (v + 37.78) *
                      sigmoid(-79.23, -1 / 0.311);
    out.gate_from_rates(j, select(is_low, alpha_j, 0),
                        select(is_low, 0.1212 * exp(-0.01052 * v) * sigmoid(-40.14, 1 / 0.1378),
                               0.3 * exp(-2.535e-7 * v) * sigmoid(-32, 10)));

    N const activation = 0.65 / (e(-10, -8.5) + e(30, -59)) + 0.65 / (2.5 + e(-82, 17));
    N const oi_rate = 1 / (18.53 + e(-113.7, 10.95)) + 1 / (35.56 + e(-1.26, -7.44));
    N const ui_rate = 1 / (21 + e(185, -28)) + e(158, 16);
    out.gate(oa, sigmoid(-20.47, 17.54), 1 / (KQ10 * activation));
    out.gate(oi, sigmoid(-43.1, -5.3), 1 / (KQ10 * oi_rate));
    out.gate(ua, sigmoid(-30.3, 9.6), 1 / (KQ10 * activation));
    out.gate(ui, sigmoid(99.45, -27.48), 1 / (KQ10 * ui_rate));

    out.gate(xr, sigmoid(-14.1, 6.5),
             1 / (0.0003 * ramp(-14.1, 5) - 7.3898e-5 * ramp(3.3328, -5.1237)));
    out.gate(xs, sqrt(sigmoid(19.9, 12.7)),
             0.5 / (4e-5 * ramp(19.9, 17) - 3.5e-5 * ramp(19.9, -9)));

    out.gate(d, sigmoid(-10, 8), sigmoid(-10, 6.24) / (0.035 * ramp(-10, 6.24)));
    out.gate(f, sigmoid(-28, -6.9), 9 / (0.0197 * exp(-square(0.0337 * (v + 10))) + 0.02));
    out.gate(w_rel, sigmoid(40, -17), 6 / ((1 + 0.3 * e(7.9, -5)) * ramp(7.9, 5)));

    out.term(K1_open, GK1 * sigmoid(-80, -1 / 0.07));
    out.term(Kur_open, GKur_scale * (0.005 + 0.05 * sigmoid(15, 13)));
    out.term(Kr_open, GKr * sigmoid(-15, -22.4));

    N const u = v / RT_F_;
    N const reverse = exp((gamma - 1) * u);
    N const exchange =
        INaCa_max / ((KmNa * KmNa * KmNa + Nao * Nao * Nao) * (KmCa + Cao) * (1 + ksat * reverse));
    out.term(NaCa_forward, exchange * exp(gamma * u) * Cao);
    out.term(NaCa_reverse, exchange * reverse * (Nao * Nao * Nao));
    out.term(NaK_rate,
             INaK_max * Ko /
                 ((Ko + KmKo) * (1 + 0.1245 * exp(-0.1 * u) + 0.0365 * NaK_sigma_ * exp(-u))));
  }

  /// Gives `cell` the currents, and the rate per ms of V and of each state after the gates.
  template <class Cell>
  KOKKOS_FORCEINLINE_FUNCTION void rates(Cell& cell) const {
    using N = typename Cell::Number;
    auto const y = [&](State state) { return cell.state(state); };
    N const v = y(V);
    N const ca = y(Cai);
    N const ca_rel = y(Carel);
    N const na = y(Nai);

    N const drive_Na = v - ENa_at_1mM_ + RT_F_ * log(na);
    N const drive_K = v - EK_at_1mM_ + RT_F_ * log(y(Ki));
    N const drive_Ca = v - ECa_at_1mM_ + RT_F_ / 2 * log(ca);

    N const i_Na = cell.current(INa, GNa * cube(y(m)) * y(h) * y(j) * drive_Na) +
                   cell.current(IbNa, GbNa * drive_Na);
    N const i_K = cell.current(IK1, cell.term(K1_open) * drive_K) +
                  cell.current(Ito, Gto * cube(y(oa)) * y(oi) * drive_K) +
                  cell.current(IKur, cell.term(Kur_open) * cube(y(ua)) * y(ui) * drive_K) +
                  cell.current(IKr, cell.term(Kr_open) * y(xr) * drive_K) +
                  cell.current(IKs, GKs * square(y(xs)) * drive_K);
    N const i_CaL = cell.current(ICaL, GCaL * y(d) * y(f) * y(fCa) * (v - 65));
    N const i_Ca = i_CaL + cell.current(IpCa, IpCa_max * ca / (ca + 0.0005)) +
                   cell.current(IbCa, GbCa * drive_Ca);
    N const i_NaCa =
        cell.current(INaCa, cell.term(NaCa_forward) * cube(na) - cell.term(NaCa_reverse) * ca);
    N const bound_Na = na * per_KmNai_ * sqrt(na * per_KmNai_);
    N const i_NaK = cell.current(INaK, cell.term(NaK_rate) * bound_Na / (1 + bound_Na));

    cell.rate(V, cell.stimulus() - (i_Na + i_K + i_Ca + i_NaCa + i_NaK));
    cell.rate(Nai, -mM_per_charge_ * (i_Na + 3 * (i_NaK + i_NaCa)));
    cell.rate(Ki, mM_per_charge_ * (2 * i_NaK - i_K));
    cell.gate(fCa, 0.00035 / (ca + 0.00035), 2);

    N const release = krel * square(y(u_rel)) * y(v_rel) * y(w_rel) * (ca_rel - ca);
    // The paper's flux signal Fn, times 1e12 so that float can hold it.
    N const signal = vrel * Vcell * release - Cm * (0.5 / F) * (0.5 * i_CaL - 0.2 * i_NaCa);
    // The cap keeps the gates above 1e-15, as subnormal numbers are slow.
    auto const step = [](N const& above) {
      return 1 / (1 + exp(min(above * (-1 / 0.001367), 34)));
    };
    N const triggered = step(signal - 0.34175);
    cell.gate(u_rel, triggered, 8);
    cell.gate(v_rel, step(0.06835 - signal), 1.91 + 2.09 * triggered);

    N const net_uptake = Iup_max * ca / (ca + Kup) - leak_rate_ * y(Caup);
    N const transfer = transfer_rate_ * (y(Caup) - ca_rel);
    N const trpn = square(ca + KmTrpn);
    N const cmdn = square(ca + KmCmdn);
    N const csqn = square(ca_rel + KmCsqn);
    N const free_share =
        trpn * cmdn / (trpn * cmdn + N(Trpn_max) * KmTrpn * cmdn + N(Cmdn_max) * KmCmdn * trpn);
    cell.rate(Cai, free_share * (mM_per_charge_ * (i_NaCa - 0.5 * i_Ca) + vrel / vi * release -
                                 vup / vi * net_uptake));
    cell.rate(Carel, csqn / (csqn + N(Csqn_max) * KmCsqn) * (transfer - release));
    cell.rate(Caup, net_uptake - vrel / vup * transfer);
  }

 private:
  static constexpr double F = 96.4867;
  // Shares of the cell's volume.
  static constexpr double vi = 0.68, vup = 0.0552, vrel = 0.0048;

  double RT_F_ = 0, ENa_at_1mM_ = 0, EK_at_1mM_ = 0, ECa_at_1mM_ = 0, NaK_sigma_ = 0;
  double mM_per_charge_ = 0, per_KmNai_ = 0, leak_rate_ = 0, transfer_rate_ = 0;
};

}  // namespace kordis
