#pragma once

#include <Kokkos_Core.hpp>
#include <array>
#include <cmath>

namespace kordis {

/// Guinea pig ventricle: Luo and Rudy, Circ Res 68:1501 (1991).
/// The membrane has 1 uF/cm^2, so the paper's uA/cm^2 are A/F.
class LuoRudy1991 {
 public:
  // clang-format off
  /// The states, by the paper's names. V is in mV, and concentrations are in mM.
  enum State { V, m, h, j, d, f, X, Cai };
  /// In the order of `State`.
  static constexpr std::array<char const*, 8> state_names{"V", "m", "h", "j", "d", "f", "X", "Cai"};
  /// How many states after V are gates that depend on the voltage alone.
  static constexpr int voltage_gate_count = 6;

  /// The currents, in A/F.
  enum Current { INa, Isi, IK, IK1, IKp, Ib };
  /// In the order of `Current`.
  static constexpr std::array<char const*, 6> current_names{"INa", "Isi", "IK", "IK1", "IKp", "Ib"};

  /// What depends on the voltage alone, besides the gates. Potassium concentrations are
  /// fixed, so each includes its driving force.
  enum Term { K_when_open, K1_current, Kp_current };
  /// How many other terms are tabulated.
  static constexpr int voltage_term_count = 3;

  /// Of the usual pulse.
  static constexpr double stimulus_duration_ms = 2;
  /// Of the usual pulse.
  static constexpr double stimulus_amplitude_A_per_F = 25.5;

  ///@{
  /// The temperature in K, and concentrations in mM.
  double T = 310, Ko = 5.4, Ki = 145, Nao = 140, Nai = 18;
  ///@}
  ///@{
  /// Conductances, in mS/cm^2.
  double GNa = 23, Gsi = 0.09, GK = 0.282, GK1 = 0.6047, GKp = 0.0183, Gb = 0.03921;
  ///@}
  ///@{
  /// IK's permeability to sodium over that to potassium, and Ib's reversal potential in mV.
  double PRNaK = 0.01833, Eb = -59.87;
  ///@}

  /// Calls `visit(name, value)` for each parameter.
  template <class Visit>
  void parameters(Visit&& visit) {
    visit("T", T); visit("Ko", Ko); visit("Ki", Ki); visit("Nao", Nao); visit("Nai", Nai);
    visit("GNa", GNa); visit("Gsi", Gsi); visit("GK", GK); visit("GK1", GK1); visit("GKp", GKp);
    visit("Gb", Gb); visit("PRNaK", PRNaK); visit("Eb", Eb);
  }
  // clang-format on

  /// In the order of `State`.
  std::array<double, 8> initial_state() const {
    return {-83.853, 0.00187018, 0.9804713, 0.98767124, 0.00316354, 0.99427859, 0.16647703, 0.0002};
  }

  /// Computes constants from the parameters. Steppers call it on their own copy.
  void prepare() {
    double const RT_F = 8314 * T / 96484.6;
    ENa_ = RT_F * std::log(Nao / Nai);
    EK_ = RT_F * std::log((Ko + PRNaK * Nao) / (Ki + PRNaK * Nai));
    EK1_ = RT_F * std::log(Ko / Ki);
    Ko_factor_ = std::sqrt(Ko / 5.4);
  }

  /// Gives `out` the gates and terms at a voltage in mV; see "Writing a model" in the manual.
  template <class N, class Terms>
  KOKKOS_FORCEINLINE_FUNCTION void voltage_terms(N const& v, Terms& out) const {
    auto const e = [&](double rate, double shift) { return exp(rate * (v + shift)); };

    out.gate_from_rates(m, 3.2 * x_over_expm1(-0.1 * (v + 47.13)), 0.08 * e(-1.0 / 11, 0));
    auto const low = v < -40;
    out.gate_from_rates(h, select(low, 0.135 * e(-1 / 6.8, 80), 0),
                        select(low, 3.56 * e(0.079, 0) + 3.1e5 * e(0.35, 0),
                               1 / (0.13 * (1 + e(-1 / 11.1, 10.66)))));
    N const alpha_j = (-1.2714e5 * e(0.2444, 0) - 3.474e-5 * e(-0.04391, 0)) * (v + 37.78) /
                      (1 + e(0.311, 79.23));
    out.gate_from_rates(j, select(low, alpha_j, 0),
                        select(low, 0.1212 * e(-0.01052, 0) / (1 + e(-0.1378, 40.14)),
                               0.3 * e(-2.535e-7, 0) / (1 + e(-0.1, 32))));

    out.gate_from_rates(d, 0.095 * e(-0.01, -5) / (1 + e(-0.072, -5)),
                        0.07 * e(-0.017, 44) / (1 + e(0.05, 44)));
    out.gate_from_rates(f, 0.012 * e(-0.008, 28) / (1 + e(0.15, 28)),
                        0.0065 * e(-0.02, 30) / (1 + e(-0.2, 30)));

    out.gate_from_rates(X, 0.0005 * e(0.083, 50) / (1 + e(0.057, 50)),
                        0.0013 * e(-0.06, 20) / (1 + e(-0.04, 20)));
    N const Xi = select(v > -100, 2.837 * 0.04 / (x_over_expm1(0.04 * (v + 77)) * e(0.04, 35)), 1);
    out.term(K_when_open, GK * Ko_factor_ * Xi * (v - EK_));

    N const drive = v - EK1_;
    N const alpha_K1 = 1.02 / (1 + exp(0.2385 * (drive - 59.215)));
    N const beta_K1 = (0.49124 * exp(0.08032 * (drive + 5.476)) + exp(0.06175 * (drive - 594.31))) /
                      (1 + exp(-0.5143 * (drive + 4.753)));
    out.term(K1_current, GK1 * Ko_factor_ * alpha_K1 / (alpha_K1 + beta_K1) * drive);
    out.term(Kp_current, GKp * drive / (1 + e(-1 / 5.98, -7.488)));
  }

  /// Gives `cell` the currents, and the rate per ms of V and of each state after the gates.
  template <class Cell>
  KOKKOS_FORCEINLINE_FUNCTION void rates(Cell& cell) const {
    using N = typename Cell::Number;
    auto const y = [&](State state) { return cell.state(state); };
    N const v = y(V);
    N const Esi = 7.7 - 13.0287 * log(y(Cai));

    N const i_Na = cell.current(INa, GNa * cube(y(m)) * y(h) * y(j) * (v - ENa_));
    N const i_si = cell.current(Isi, Gsi * y(d) * y(f) * (v - Esi));
    N const i_K = cell.current(IK, y(X) * cell.term(K_when_open));
    N const i_K1 = cell.current(IK1, cell.term(K1_current));
    N const i_Kp = cell.current(IKp, cell.term(Kp_current));
    N const i_b = cell.current(Ib, Gb * (v - Eb));

    cell.rate(V, cell.stimulus() - (i_Na + i_si + i_K + i_K1 + i_Kp + i_b));
    cell.rate(Cai, -1e-4 * i_si + 0.07 * (1e-4 - y(Cai)));
  }

 private:
  double ENa_ = 0, EK_ = 0, EK1_ = 0, Ko_factor_ = 0;
};

}  // namespace kordis
