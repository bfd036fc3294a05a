#pragma once

#include <Kokkos_Core.hpp>
#include <array>
#include <cmath>

#include "kordis/cells/cell_type.hpp"
#include "kordis/cells/detail/ten_tusscher_sodium.hpp"

namespace kordis {

/// Human ventricle: ten Tusscher and Panfilov, Am J Physiol Heart Circ Physiol 291:H1088 (2006).
/// The stimulus is carried by potassium.
class TenTusscher2006 {
 public:
  // clang-format off
  /// The states, by the paper's names. V is in mV, and concentrations are in mM.
  enum State { V, m, h, j, xr1, xr2, xs, r, s, d, f, f2, fCass, Rbar, Cai, Casr, Cass, Nai, Ki };
  /// In the order of `State`.
  static constexpr std::array<char const*, 19> state_names{
      "V", "m", "h", "j", "xr1", "xr2", "xs", "r", "s", "d", "f", "f2", "fCass", "Rbar",
      "Cai", "Casr", "Cass", "Nai", "Ki"};
  /// How many states after V are gates that depend on the voltage alone.
  static constexpr int voltage_gate_count = 11;

  /// The currents, in A/F.
  enum Current { INa, IK1, Ito, IKr, IKs, ICaL, INaCa, INaK, IpCa, IpK, IbCa, IbNa };
  /// In the order of `Current`.
  static constexpr std::array<char const*, 12> current_names{
      "INa", "IK1", "Ito", "IKr", "IKs", "ICaL", "INaCa", "INaK", "IpCa", "IpK", "IbCa", "IbNa"};

  /// What depends on the voltage alone, besides the gates.
  enum Term { CaL_inside, CaL_outside, NaCa_forward, NaCa_reverse, NaK_rate, pK_open, K1_open };
  /// How many other terms are tabulated.
  static constexpr int voltage_term_count = 7;

  /// Of the usual pulse.
  static constexpr double stimulus_duration_ms = 1;
  /// Of the usual pulse.
  static constexpr double stimulus_amplitude_A_per_F = 52;

  /// The layer that the cell is from.
  CellType type;
  ///@{
  /// The temperature in K, and outer concentrations in mM.
  double T = 310, Ko = 5.4, Nao = 140, Cao = 2;
  ///@}
  ///@{
  /// The capacitance and the three volumes. Only their ratios matter.
  double Cm = 0.185, Vc = 0.016404, Vsr = 0.001094, Vss = 5.468e-5;
  ///@}
  ///@{
  /// Conductances in nS/pF, and IKs' relative permeability to sodium.
  double GNa = 14.838, GK1 = 5.405, GKr = 0.153, GKs, Gto;
  double GpK = 0.0146, GbNa = 0.00029, GbCa = 0.000592, pKNa = 0.03;
  ///@}
  ///@{
  /// The L-type channel, the pumps and the exchanger, in the paper's units.
  double GCaL = 3.98e-5, GpCa = 0.1238, KpCa = 0.0005;
  double kNaCa = 1000, gamma = 0.35, KmCa = 1.38, KmNai = 87.5, ksat = 0.1, alpha = 2.5;
  double PNaK = 2.724, KmK = 1, KmNa = 40;
  ///@}
  ///@{
  /// Uptake, release, leak and transfer of calcium, in mM and ms.
  double Vmaxup = 0.006375, Kup = 0.00025, Vrel = 0.102, Vleak = 0.00036, Vxfer = 0.0038;
  double k1 = 0.15, k2 = 0.045, k3 = 0.06, k4 = 0.005, EC = 1.5, maxsr = 2.5, minsr = 1;
  ///@}
  ///@{
  /// The buffers' totals and half-saturations, in mM.
  double Bufc = 0.2, Kbufc = 0.001, Bufsr = 10, Kbufsr = 0.3, Bufss = 0.4, Kbufss = 0.00025;
  ///@}

  /// Calls `visit(name, value)` for each parameter.
  template <class Visit>
  void parameters(Visit&& visit) {
    visit("T", T); visit("Ko", Ko); visit("Nao", Nao); visit("Cao", Cao); visit("Cm", Cm);
    visit("Vc", Vc); visit("Vsr", Vsr); visit("Vss", Vss); visit("GNa", GNa); visit("GK1", GK1);
    visit("GKr", GKr); visit("GKs", GKs); visit("Gto", Gto); visit("GpK", GpK); visit("GbNa", GbNa);
    visit("GbCa", GbCa); visit("pKNa", pKNa); visit("GCaL", GCaL); visit("GpCa", GpCa);
    visit("KpCa", KpCa); visit("kNaCa", kNaCa); visit("gamma", gamma); visit("KmCa", KmCa);
    visit("KmNai", KmNai); visit("ksat", ksat); visit("alpha", alpha); visit("PNaK", PNaK);
    visit("KmK", KmK); visit("KmNa", KmNa); visit("Vmaxup", Vmaxup); visit("Kup", Kup);
    visit("Vrel", Vrel); visit("Vleak", Vleak); visit("Vxfer", Vxfer); visit("k1", k1);
    visit("k2", k2); visit("k3", k3); visit("k4", k4); visit("EC", EC); visit("maxsr", maxsr);
    visit("minsr", minsr); visit("Bufc", Bufc); visit("Kbufc", Kbufc); visit("Bufsr", Bufsr);
    visit("Kbufsr", Kbufsr); visit("Bufss", Bufss); visit("Kbufss", Kbufss);
  }

  /// With the published parameters of this layer.
  explicit TenTusscher2006(CellType cell_type = CellType::epi)
      : type(cell_type),
        GKs(type == CellType::m ? 0.098 : 0.392),
        Gto(type == CellType::endo ? 0.073 : 0.294) {}

  /// In the order of `State`.
  std::array<double, 19> initial_state() const {
    if (type == CellType::m) {
      return {-85.423, 0.00165, 0.749, 0.6788, 0.0165, 0.473, 0.0174, 2.347e-8, 0.999998, 3.288e-5,
              0.7026, 0.9526, 0.9942, 0.8978, 0.000153, 4.272, 0.00042, 10.132, 138.52};
    }
    if (type == CellType::endo) {
      return {-86.709, 0.00155, 0.7573, 0.7225, 0.00448, 0.476, 0.0087, 2.235e-8, 0.3212, 3.164e-5,
              0.8009, 0.9778, 0.9953, 0.9068, 0.00013, 3.715, 0.00036, 10.355, 138.4};
    }
    return {-85.23, 0.00172, 0.7444, 0.7045, 0.00621, 0.4712, 0.0095, 2.42e-8, 0.999998, 3.373e-5,
            0.7888, 0.9755, 0.9953, 0.9073, 0.000126, 3.64, 0.00036, 8.604, 136.89};
  }
  // clang-format on

  /// Computes constants from the parameters. Steppers call it on their own copy.
  void prepare() {
    RT_F_ = 8314.472 * T / F;
    ENa_at_1mM_ = RT_F_ * std::log(Nao);
    EK_at_1mM_ = RT_F_ * std::log(Ko);
    EKs_at_1mM_ = RT_F_ * std::log(Ko + pKNa * Nao);
    ECa_at_1mM_ = RT_F_ / 2 * std::log(Cao);
    Ko_factor_ = std::sqrt(Ko / 5.4);
    mM_per_charge_ = Cm / (Vc * F);
    sr_per_c_ = Vsr / Vc;
    c_per_ss_ = Vc / Vss;
  }

  /// Gives `out` the gates and terms at a voltage in mV; see "Writing a model" in the manual.
  template <class N, class Terms>
  KOKKOS_FORCEINLINE_FUNCTION void voltage_terms(N const& v, Terms& out) const {
    // Dividing by a literal would cost a division in every cell.
    auto const sigmoid = [&](double centre, double slope) {
      return 1 / (1 + exp((centre - v) * (1 / slope)));
    };
    auto const bell = [&](double centre, double width) {
      return exp(square(v - centre) * (-1 / width));
    };

    auto const sodium = detail::ten_tusscher_sodium_gates(v);
    out.gate(m, sodium.m_steady, sodium.m_tau);
    out.gate(h, sodium.available, sodium.h_tau);
    out.gate(j, sodium.available, sodium.j_tau);

    out.gate(xr1, sigmoid(-26, 7), 450 * sigmoid(-45, 10) * 6 * sigmoid(-30, -11.5));
    out.gate(xr2, sigmoid(-88, -24), 3 * sigmoid(-60, 20) * 1.12 * sigmoid(60, -20));
    out.gate(xs, sigmoid(-5, 14), 1400 * sqrt(sigmoid(5, 6)) * sigmoid(35, -15) + 80);

    out.gate(r, sigmoid(20, 6), 9.5 * bell(-40, 1800) + 0.8);
    if (type == CellType::endo) {
      out.gate(s, sigmoid(-28, -5), 1000 * bell(-67, 1000) + 8);
    } else {
      out.gate(s, sigmoid(-20, -5), 85 * bell(-45, 320) + 5 * sigmoid(20, -5) + 3);
    }

    out.gate(d, sigmoid(-8, 7.5),
             (1.4 * sigmoid(-35, 13) + 0.25) * 1.4 * sigmoid(-5, -5) + sigmoid(50, 20));
    out.gate(f, sigmoid(-20, -7),
             1102.5 * bell(-27, 225) + 200 * sigmoid(13, 10) + 180 * sigmoid(-30, -10) + 20);
    out.gate(f2, 0.67 * sigmoid(-35, -7) + 0.33,
             562 * bell(-27, 240) + 31 * sigmoid(25, 10) + 80 * sigmoid(-30, -10));

    N const u = v / RT_F_;
    N const shifted = 2 * (v - 15) / RT_F_;
    N const driving = GCaL * 2 * F * x_over_expm1(shifted);
    out.term(CaL_inside, driving * 0.25 * exp(shifted));
    out.term(CaL_outside, driving * Cao);

    N const reverse = exp((gamma - 1) * u);
    N const exchange =
        kNaCa / ((KmNai * KmNai * KmNai + Nao * Nao * Nao) * (KmCa + Cao) * (1 + ksat * reverse));
    out.term(NaCa_forward, exchange * exp(gamma * u) * Cao);
    out.term(NaCa_reverse, exchange * reverse * (Nao * Nao * Nao * alpha));
    out.term(NaK_rate, PNaK * Ko / ((Ko + KmK) * (1 + 0.1245 * exp(-0.1 * u) + 0.0353 * exp(-u))));
    out.term(pK_open, GpK * sigmoid(25, 5.98));

    // This term is read at V - EK.
    N const alpha_K1 = 0.1 * sigmoid(200, -1 / 0.06);
    N const beta_K1 = (3 * exp(0.0002 * (v + 100)) + exp(0.1 * (v - 10))) * sigmoid(0, 2);
    out.term(K1_open, GK1 * Ko_factor_ * alpha_K1 / (alpha_K1 + beta_K1));
  }

  /// Gives `cell` the currents, and the rate per ms of V and of each state after the gates.
  template <class Cell>
  KOKKOS_FORCEINLINE_FUNCTION void rates(Cell& cell) const {
    using N = typename Cell::Number;
    auto const y = [&](State state) { return cell.state(state); };
    N const v = y(V);
    N const ca = y(Cai);
    N const ca_sr = y(Casr);
    N const ca_ss = y(Cass);
    N const na = y(Nai);

    N const drive_K = v - EK_at_1mM_ + RT_F_ * log(y(Ki));
    N const drive_Na = v - ENa_at_1mM_ + RT_F_ * log(na);
    N const drive_Ks = v - EKs_at_1mM_ + RT_F_ * log(y(Ki) + pKNa * na);
    N const drive_Ca = v - ECa_at_1mM_ + RT_F_ / 2 * log(ca);

    N const k_o = Ko_factor_;
    N const i_Na = cell.current(INa, GNa * cube(y(m)) * y(h) * y(j) * drive_Na);
    N const i_bNa = cell.current(IbNa, GbNa * drive_Na);
    N const i_K = cell.current(IK1, cell.term(K1_open, drive_K) * drive_K) +
                  cell.current(Ito, Gto * y(r) * y(s) * drive_K) +
                  cell.current(IKr, GKr * k_o * y(xr1) * y(xr2) * drive_K) +
                  cell.current(IKs, GKs * square(y(xs)) * drive_Ks) +
                  cell.current(IpK, cell.term(pK_open) * drive_K);
    N const i_CaL =
        cell.current(ICaL, y(d) * y(f) * y(f2) * y(fCass) *
                               (cell.term(CaL_inside) * ca_ss - cell.term(CaL_outside)));
    N const i_NaCa =
        cell.current(INaCa, cell.term(NaCa_forward) * cube(na) - cell.term(NaCa_reverse) * ca);
    N const i_NaK = cell.current(INaK, cell.term(NaK_rate) * na / (na + KmNa));
    N const i_Ca =
        cell.current(IpCa, GpCa * ca / (ca + KpCa)) + cell.current(IbCa, GbCa * drive_Ca);

    cell.rate(V, cell.stimulus() - (i_Na + i_bNa + i_K + i_CaL + i_NaCa + i_NaK + i_Ca));
    cell.rate(Nai, -mM_per_charge_ * (i_Na + i_bNa + 3 * (i_NaK + i_NaCa)));
    cell.rate(Ki, mM_per_charge_ * (cell.stimulus() + 2 * i_NaK - i_K));

    N const uninhibited = 1 / (1 + square(ca_ss * (1 / 0.05)));
    cell.gate(fCass, 0.6 * uninhibited + 0.4, 80 * uninhibited + 2);

    N const load = maxsr - (maxsr - minsr) * square(ca_sr) / (square(ca_sr) + EC * EC);
    N const opening = k1 * square(ca_ss);
    N const release = Vrel * y(Rbar) * opening / (k3 * load + opening) * (ca_sr - ca_ss);
    cell.rate(Rbar, k4 * (1 - y(Rbar)) - k2 * load * ca_ss * y(Rbar));

    N const net_uptake = Vmaxup * square(ca) / (square(ca) + Kup * Kup) - Vleak * (ca_sr - ca);
    N const transfer = Vxfer * (ca_ss - ca);
    auto const free_share = [](N const& c, N const& total, N const& K) {
      return square(c + K) / (square(c + K) + total * K);
    };
    N const half_mM = mM_per_charge_ / 2;
    cell.rate(Cai, free_share(ca, Bufc, Kbufc) *
                       (transfer - sr_per_c_ * net_uptake - half_mM * (i_Ca - 2 * i_NaCa)));
    cell.rate(Casr, free_share(ca_sr, Bufsr, Kbufsr) * (net_uptake - release));
    cell.rate(Cass, free_share(ca_ss, Bufss, Kbufss) * c_per_ss_ *
                        (sr_per_c_ * release - transfer - half_mM * i_CaL));
  }

 private:
  static constexpr double F = 96485.3415;
  double RT_F_ = 0, Ko_factor_ = 0, mM_per_charge_ = 0, sr_per_c_ = 0, c_per_ss_ = 0;
  double ENa_at_1mM_ = 0, EK_at_1mM_ = 0, EKs_at_1mM_ = 0, ECa_at_1mM_ = 0;
};

}  // namespace kordis
