#pragma once

#include <Kokkos_Core.hpp>
#include <array>
#include <cmath>

#include "kordis/cells/cell_type.hpp"
#include "kordis/cells/detail/ten_tusscher_sodium.hpp"

namespace kordis {

/// Human ventricle: O'Hara, Virag, Varro and Rudy, PLoS Comput Biol 7:e1002061 (2011).
/// The stimulus is carried by potassium. The initial state is the published, unpaced one.
class OHaraRudy2011 {
 public:
  // clang-format off
  /// The states, by the paper's names. V is in mV, and concentrations are in mM.
  enum State {
    V, m, hf, hs, j, hsp, jp, mL, hL, hLp, a, iF, iS, ap, iFp, iSp,
    d, ff, fs, fcaf, fcas, jca, ffp, fcafp, xrf, xrs, xs1, xs2, xk1,
    nca, CaMKt, Jrelnp, Jrelp, Cai, Cass, Cansr, Cajsr, Nai, Nass, Ki, Kss };
  /// In the order of `State`.
  static constexpr std::array<char const*, 41> state_names{
      "V", "m", "hf", "hs", "j", "hsp", "jp", "mL", "hL", "hLp", "a", "iF", "iS", "ap", "iFp",
      "iSp", "d", "ff", "fs", "fcaf", "fcas", "jca", "ffp", "fcafp", "xrf", "xrs", "xs1", "xs2",
      "xk1", "nca", "CaMKt", "Jrelnp", "Jrelp", "Cai", "Cass", "Cansr", "Cajsr", "Nai", "Nass",
      "Ki", "Kss"};
  /// How many states after V are gates that depend on the voltage alone.
  static constexpr int voltage_gate_count = 28;

  /// The currents, in A/F. INaCa is the sum of the myoplasm's and the subspace's exchangers. ICaNa and ICaK pass through
  /// the L-type channel, so a factor on ICaL scales them as well.
  enum Current {
    INa, INaL, Ito, ICaL, ICaNa, ICaK, IKr, IKs, IK1, INaCa, INaK, INab, IKb, IpCa, ICab };
  /// In the order of `Current`.
  static constexpr std::array<char const*, 15> current_names{
      "INa", "INaL", "Ito", "ICaL", "ICaNa", "ICaK", "IKr", "IKs", "IK1", "INaCa", "INaK", "INab",
      "IKb", "IpCa", "ICab"};

  /// What depends on the voltage alone, besides the gates.
  enum Term {
    AiF, Afcaf, Axrf, Kr_open, K1_open, Kb_open,
    monovalent_inside, monovalent_outside, divalent_inside, divalent_outside,
    NaCa_hna, NaCa_h8, NaCa_k3, NaCa_wca, NaK_per_Knai, NaK_b2, NaK_a3 };
  /// How many other terms are tabulated.
  static constexpr int voltage_term_count = 17;

  /// Of the usual pulse.
  static constexpr double stimulus_duration_ms = 0.5;
  /// Of the usual pulse.
  static constexpr double stimulus_amplitude_A_per_F = 80;

  /// The layer that the cell is from.
  CellType type;
  /// The published INa conducts too slowly in tissue. This swaps in that of `TenTusscher2006`,
  /// with the conductance `GNa_ten_tusscher`: hf, hs and hsp are then its h, and j and jp its j.
  bool ten_tusscher_sodium = false;

  ///@{
  /// The temperature in K, outer concentrations in mM, and the cell's size in cm.
  double T = 310, Nao = 140, Cao = 1.8, Ko = 5.4, length = 0.01, radius = 0.0011;
  ///@}
  ///@{
  /// Conductances in mS/uF, IKs' relative permeability to sodium, and hL's time constant in ms.
  double GNa = 75, GNa_ten_tusscher = 14.838;
  double GNaL, Gto, GKr, GKs, GK1, GKb, PKNa = 0.01833, thL = 200;
  ///@}
  ///@{
  /// Permeabilities, in cm/s.
  double PCa, PNab = 3.75e-10, PCab = 2.5e-8;
  ///@}
  ///@{
  /// The exchanger, the pumps, and CaMK, in the paper's units.
  double Gncx, Pnak, GpCa = 0.0005, Kmn = 0.002;
  double KmCaMK = 0.15, aCaMK = 0.05, bCaMK = 0.00068, CaMKo = 0.05, KmCaM = 0.0015;
  ///@}
  ///@{
  /// Factors on the SR's fluxes, and the time constant of release in ms.
  double Jrel_scale, Jup_scale, Jleak_scale = 1, bt = 4.75;
  ///@}
  ///@{
  /// The buffers' totals and half-saturations, in mM.
  double cmdnmax, kmcmdn = 0.00238, trpnmax = 0.07, kmtrpn = 0.0005;
  double BSRmax = 0.047, KmBSR = 0.00087, BSLmax = 1.124, KmBSL = 0.0087;
  double csqnmax = 10, kmcsqn = 0.8;
  ///@}

  /// Calls `visit(name, value)` for each parameter.
  template <class Visit>
  void parameters(Visit&& visit) {
    visit("T", T); visit("Nao", Nao); visit("Cao", Cao); visit("Ko", Ko); visit("length", length);
    visit("radius", radius); visit("GNa", GNa); visit("GNa_ten_tusscher", GNa_ten_tusscher);
    visit("GNaL", GNaL); visit("Gto", Gto); visit("GKr", GKr); visit("GKs", GKs); visit("GK1", GK1);
    visit("GKb", GKb); visit("PKNa", PKNa); visit("thL", thL); visit("PCa", PCa);
    visit("PNab", PNab); visit("PCab", PCab); visit("Gncx", Gncx); visit("Pnak", Pnak);
    visit("GpCa", GpCa); visit("Kmn", Kmn); visit("KmCaMK", KmCaMK); visit("aCaMK", aCaMK);
    visit("bCaMK", bCaMK); visit("CaMKo", CaMKo); visit("KmCaM", KmCaM);
    visit("Jrel_scale", Jrel_scale); visit("Jup_scale", Jup_scale);
    visit("Jleak_scale", Jleak_scale); visit("bt", bt); visit("cmdnmax", cmdnmax);
    visit("kmcmdn", kmcmdn); visit("trpnmax", trpnmax); visit("kmtrpn", kmtrpn);
    visit("BSRmax", BSRmax); visit("KmBSR", KmBSR); visit("BSLmax", BSLmax); visit("KmBSL", KmBSL);
    visit("csqnmax", csqnmax); visit("kmcsqn", kmcsqn);
  }

  /// With the published parameters of this layer.
  explicit OHaraRudy2011(CellType cell_type = CellType::endo)
      : type(cell_type),
        GNaL(0.0075 * epi_or_m(0.6, 1)),
        Gto(0.02 * epi_or_m(4, 4)),
        GKr(0.046 * epi_or_m(1.3, 0.8)),
        GKs(0.0034 * epi_or_m(1.4, 1)),
        GK1(0.1908 * epi_or_m(1.2, 1.3)),
        GKb(0.003 * epi_or_m(0.6, 1)),
        PCa(0.0001 * epi_or_m(1.2, 2.5)),
        Gncx(0.0008 * epi_or_m(1.1, 1.4)),
        Pnak(30 * epi_or_m(0.9, 0.7)),
        Jrel_scale(epi_or_m(1, 1.7)),
        Jup_scale(epi_or_m(1.3, 1)),
        cmdnmax(0.05 * epi_or_m(1.3, 1)) {}

  /// In the order of `State`.
  std::array<double, 41> initial_state() const {
    return {-87, 0, 1, 1, 1, 1, 1, 0, 1, 1, 0, 1, 1, 0, 1, 1,
            0, 1, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0, 1,
            0, 0, 0, 0, 1e-4, 1e-4, 1.2, 1.2, 7, 7, 145, 145};
  }
  // clang-format on

  /// Computes constants from the parameters. Steppers call it on their own copy.
  void prepare() {
    RT_F_ = 8314 * T / F;
    ENa_at_1mM_ = RT_F_ * std::log(Nao);
    EK_at_1mM_ = RT_F_ * std::log(Ko);
    EKs_at_1mM_ = RT_F_ * std::log(Ko + PKNa * Nao);
    GNa_ = ten_tusscher_sodium ? GNa_ten_tusscher : GNa;
    GKr_ = GKr * std::sqrt(Ko / 5.4);
    GK1_ = GK1 * std::sqrt(Ko);

    // The paper's code takes pi as 3.14, which cancels here.
    double const area_per_volume = 4 * (radius + length) / (1000 * radius * length);
    myo_per_charge_ = area_per_volume / (F * vmyo);
    ss_per_charge_ = area_per_volume / (F * vss);

    double const h10 = kasymm + 1 + Nao / kna1 * (1 + Nao / kna2);
    NaCa_k1_ = Cao * kcaon / h10;
    NaCa_k8_per_h8_ = Nao * Nao / (h10 * kna1 * kna2) * wna;
  }

  /// Gives `out` the gates and terms at a voltage in mV; see "Writing a model" in the manual.
  template <class N, class Terms>
  KOKKOS_FORCEINLINE_FUNCTION void voltage_terms(N const& v, Terms& out) const {
    // Dividing by a literal would cost a division in every cell.
    auto const e = [&](double centre, double slope) { return exp((v - centre) * (1 / slope)); };
    auto const sigmoid = [&](double centre, double slope) { return 1 / (1 + e(centre, -slope)); };

    N const tm = 1 / (6.765 * e(-11.64, 34.77) + 8.552 * e(-77.42, -5.955));
    if (ten_tusscher_sodium) {
      auto const sodium = detail::ten_tusscher_sodium_gates(v);
      out.gate(m, sodium.m_steady, sodium.m_tau);
      out.gate(hf, sodium.available, sodium.h_tau);
      out.gate(hs, sodium.available, sodium.h_tau);
      out.gate(hsp, sodium.available, sodium.h_tau);
      out.gate(j, sodium.available, sodium.j_tau);
      out.gate(jp, sodium.available, sodium.j_tau);
    } else {
      N const hss = sigmoid(-82.9, -6.086);
      N const ths = 1 / (0.009794 * e(-17.95, -28.05) + 0.3343 * e(-5.73, 56.66));
      N const tj = 2.038 + 1 / (0.02136 * e(-100.6, -8.281) + 0.3052 * e(-0.9941, 38.45));
      out.gate(m, sigmoid(-39.57, 9.871), tm);
      out.gate(hf, hss, 1 / (1.432e-5 * e(-1.196, -6.285) + 6.149 * e(-0.5096, 20.27)));
      out.gate(hs, hss, ths);
      out.gate(hsp, sigmoid(-89.1, -6.086), 3 * ths);
      out.gate(j, hss, tj);
      out.gate(jp, hss, 1.46 * tj);
    }

    out.gate(mL, sigmoid(-42.85, 5.264), tm);
    out.gate(hL, sigmoid(-87.61, -7.488), thL);
    out.gate(hLp, sigmoid(-93.81, -7.488), 3 * thL);

    N const ta = 1.0515 / (1 / 1.2089 * sigmoid(18.4099, 29.3814) + 3.5 * sigmoid(-100, -29.3814));
    N const iss = sigmoid(-43.94, -5.711);
    N const delta_epi = 1 - (type == CellType::epi ? 0.95 : 0) * sigmoid(-70, -5);
    N const tiF = delta_epi * (4.562 + 1 / (0.3933 * e(-100, -100) + 0.08004 * e(-50, 16.59)));
    N const tiS =
        delta_epi * (23.62 + 1 / (0.001416 * e(-96.52, -59.05) + 1.78e-8 * e(-114.1, 8.079)));
    // The cap keeps the exponential finite in float, long after its effect has vanished.
    N const develop = 1.354 + 1e-4 / (e(167.4, 15.89) + exp(min((12.23 - v) * (1 / 0.2154), 60)));
    N const recover = 1 - 0.5 * sigmoid(-70, -20);
    out.gate(a, sigmoid(14.34, 14.82), ta);
    out.gate(iF, iss, tiF);
    out.gate(iS, iss, tiS);
    out.gate(ap, sigmoid(24.34, 14.82), ta);
    out.gate(iFp, iss, develop * recover * tiF);
    out.gate(iSp, iss, develop * recover * tiS);
    out.term(AiF, sigmoid(213.6, -151.2));

    N const fss = sigmoid(-19.58, -3.696);
    N const tff = 7 + 1 / (0.0045 * (e(-20, -10) + e(-20, 10)));
    N const tfcaf = 7 + 1 / (0.04 * (e(4, -7) + e(4, 7)));
    out.gate(d, sigmoid(-3.94, 4.23), 0.6 + 1 / (exp(-0.05 * (v + 6)) + exp(0.09 * (v + 14))));
    out.gate(ff, fss, tff);
    out.gate(fs, fss, 1000 + 1 / (0.000035 * (e(-5, -4) + e(-5, 6))));
    out.gate(fcaf, fss, tfcaf);
    out.gate(fcas, fss, 100 + 1 / (0.00012 * (e(0, -3) + e(0, 7))));
    out.gate(jca, fss, 75);
    out.gate(ffp, fss, 2.5 * tff);
    out.gate(fcafp, fss, 2.5 * tfcaf);
    out.term(Afcaf, 0.3 + 0.6 * sigmoid(10, -10));

    N const xrss = sigmoid(-8.337, 6.789);
    out.gate(xrf, xrss, 12.98 + 1 / (0.3652 * e(31.66, 3.869) + 4.123e-5 * e(47.78, -20.38)));
    out.gate(xrs, xrss, 1.865 + 1 / (0.06629 * e(34.7, 7.355) + 1.128e-5 * e(29.74, -25.94)));
    out.term(Axrf, sigmoid(-54.81, -38.21));
    out.term(Kr_open, GKr_ * sigmoid(-55, -75) * sigmoid(10, -30));

    N const xsss = sigmoid(-11.6, 8.932);
    out.gate(xs1, xsss, 817.3 + 1 / (2.326e-4 * e(-48.28, 17.8) + 0.001292 * e(-210, -230)));
    out.gate(xs2, xsss, 1 / (0.01 * e(50, 20) + 0.0193 * e(-66.54, -31)));

    N const ko = Ko;
    out.gate(xk1, 1 / (1 + exp(-(v + 2.5538 * ko + 144.59) / (1.5692 * ko + 3.8115))),
             122.2 / (e(-127.2, -20.36) + e(-236.8, 69.33)));
    out.term(K1_open, GK1_ / (1 + exp((v + 105.8 - 2.6 * ko) * (1 / 9.493))));
    out.term(Kb_open, GKb * sigmoid(14.48, 18.34));

    // A Goldman-Hodgkin-Katz flux is `inside * c_in - outside * c_out`, in a form with no 0/0.
    N const u = v / RT_F_;
    out.term(monovalent_inside, F * x_over_expm1(-u));
    out.term(monovalent_outside, F * x_over_expm1(u));
    out.term(divalent_inside, 2 * F * x_over_expm1(-2 * u));
    out.term(divalent_outside, 2 * F * 0.341 * x_over_expm1(2 * u) * Cao);

    N const hna = exp(qna * u);
    N const nao = Nao;
    N const h9 = 1 / (1 + nao * (1 / kna3) * (1 + 1 / hna));
    N const h8 = nao * (1 / kna3) * h9 / hna;
    out.term(NaCa_hna, hna);
    out.term(NaCa_h8, h8);
    out.term(NaCa_k3, h9 * wca + h8 * wnaca);
    out.term(NaCa_wca, wca * exp(-qca * u));

    N const bound_Na = nao * (1 / Knao0) * exp((delta - 1) / 3 * u);
    N const bound_K = ko * (1 / Kko);
    N const outer = 1 / (cube(1 + bound_Na) + square(1 + bound_K) - 1);
    out.term(NaK_per_Knai, 1 / Knai0 * exp(-delta / 3 * u));
    out.term(NaK_b2, k2m * cube(bound_Na) * outer);
    out.term(NaK_a3, k3p * square(bound_K) * outer);
  }

  // The currents, in A/F and before scaling. `drive` is the voltage less the reversal potential,
  // and `camk` the share of channels that CaMK has phosphorylated.

  /// INa.
  template <class Cell, class N>
  KOKKOS_FORCEINLINE_FUNCTION N fast_sodium(Cell& cell, N const& drive, N const& camk) const {
    N const h = mix<N>(0.99, cell.state(hf), cell.state(hs));
    N const hp = mix<N>(0.99, cell.state(hf), cell.state(hsp));
    return GNa_ * cube(cell.state(m)) * mix(camk, hp * cell.state(jp), h * cell.state(j)) * drive;
  }

  /// INaL.
  template <class Cell, class N>
  KOKKOS_FORCEINLINE_FUNCTION N late_sodium(Cell& cell, N const& drive, N const& camk) const {
    return GNaL * cell.state(mL) * mix(camk, cell.state(hLp), cell.state(hL)) * drive;
  }

  /// Ito.
  template <class Cell, class N>
  KOKKOS_FORCEINLINE_FUNCTION N transient_outward(Cell& cell, N const& drive, N const& camk) const {
    N const i = mix(cell.term(AiF), cell.state(iF), cell.state(iS));
    N const ip = mix(cell.term(AiF), cell.state(iFp), cell.state(iSp));
    return Gto * mix(camk, cell.state(ap) * ip, cell.state(a) * i) * drive;
  }

  /// The L-type channels' permeability to calcium, in cm/s.
  template <class Cell, class N>
  KOKKOS_FORCEINLINE_FUNCTION N l_type_permeability(Cell& cell, N const& camk) const {
    auto const y = [&](State state) { return cell.state(state); };
    auto const available = [&](State f_fast, State fca_fast) {
      return mix(y(nca), y(jca) * mix(cell.term(Afcaf), y(fca_fast), y(fcas)),
                 mix<N>(0.6, y(f_fast), y(fs)));
    };
    return PCa * y(d) * mix(camk, 1.1 * available(ffp, fcafp), available(ff, fcaf));
  }

  /// The current of a sodium or potassium permeability of 1 cm/s.
  template <class Cell, class N>
  KOKKOS_FORCEINLINE_FUNCTION N monovalent_flux(Cell& cell, N const& inside, double outside) const {
    return cell.term(monovalent_inside) * inside - cell.term(monovalent_outside) * outside;
  }

  /// The current of a calcium permeability of 1 cm/s.
  template <class Cell, class N>
  KOKKOS_FORCEINLINE_FUNCTION N calcium_flux(Cell& cell, N const& inside) const {
    return cell.term(divalent_inside) * inside - cell.term(divalent_outside);
  }

  /// IKr.
  template <class Cell, class N>
  KOKKOS_FORCEINLINE_FUNCTION N rapid_rectifier(Cell& cell, N const& drive) const {
    return cell.term(Kr_open) * mix(cell.term(Axrf), cell.state(xrf), cell.state(xrs)) * drive;
  }

  /// IKs, at this calcium in mM.
  template <class Cell, class N>
  KOKKOS_FORCEINLINE_FUNCTION N slow_rectifier(Cell& cell, N const& drive, N const& ca) const {
    N const KsCa = 1 + 0.6 / (1 + exp(-1.4 * log(ca * (1 / 3.8e-5))));
    return GKs * KsCa * cell.state(xs1) * cell.state(xs2) * drive;
  }

  /// IK1.
  template <class Cell, class N>
  KOKKOS_FORCEINLINE_FUNCTION N inward_rectifier(Cell& cell, N const& drive) const {
    return cell.term(K1_open) * cell.state(xk1) * drive;
  }

  /// The Na/Ca exchanger's net charge flux is `charge / weight`. Both are linear in calcium.
  template <class N>
  struct ExchangerCycle {
    N charge;  ///< moved outward
    N weight;  ///< the sum over the cycle's four states
  };

  /// The cycle at these concentrations in mM.
  template <class Cell, class N>
  KOKKOS_FORCEINLINE_FUNCTION ExchangerCycle<N> exchanger_cycle(Cell& cell, N const& na,
                                                                N const& ca) const {
    N const hna = cell.term(NaCa_hna);
    N const h1 = 1 + na * (1 / kna3) * (1 + hna);
    N const h4 = 1 + na * (1 / kna1) * (1 + na * (1 / kna2));
    N const per_both = 1 / (h1 * h4);
    N const h3 = h4 * per_both;
    N const h6 = h1 * per_both;
    N const h2 = na * (1 / kna3) * hna * h3;
    N const h5 = square(na) * (1 / (kna1 * kna2)) * h6;

    N const k1 = NaCa_k1_;
    N const k2 = kcaoff;
    N const k3 = cell.term(NaCa_k3);
    N const k3pp = cell.term(NaCa_h8) * wnaca;
    N const k4pp = h2 * wnaca;
    N const k4 = h3 * cell.term(NaCa_wca) + k4pp;
    N const k5 = kcaoff;
    N const k6 = h6 * ca * kcaon;
    N const k7 = h5 * h2 * wna;
    N const k8 = cell.term(NaCa_h8) * NaCa_k8_per_h8_;

    N const x1 = k2 * k4 * (k7 + k6) + k5 * k7 * (k2 + k3);
    N const x2 = k1 * k7 * (k4 + k5) + k4 * k6 * (k1 + k8);
    N const x3 = k1 * k3 * (k7 + k6) + k8 * k6 * (k2 + k3);
    N const x4 = k2 * k8 * (k4 + k5) + k3 * k5 * (k1 + k8);
    N const sodium = 3 * (x4 * k7 - x1 * k8) + x3 * k4pp - x2 * k3pp;
    N const calcium = x2 * k2 - x1 * k1;
    return {sodium + 2 * calcium, x1 + x2 + x3 + x4};
  }

  /// The Na/Ca exchange current of that cycle, as calcium activates it.
  template <class N>
  KOKKOS_FORCEINLINE_FUNCTION N exchanger(ExchangerCycle<N> const& cycle, N const& ca) const {
    return Gncx * square(ca) * cycle.charge / ((square(ca) + KmCaAct * KmCaAct) * cycle.weight);
  }

  /// The Na/Ca exchange current if every exchanger faced these concentrations.
  template <class Cell, class N>
  KOKKOS_FORCEINLINE_FUNCTION N exchanger(Cell& cell, N const& na, N const& ca) const {
    return exchanger(exchanger_cycle(cell, na, ca), ca);
  }

  /// INaK, at these concentrations in mM.
  template <class Cell, class N>
  KOKKOS_FORCEINLINE_FUNCTION N sodium_pump(Cell& cell, N const& na, N const& k) const {
    N const bound_Na = na * cell.term(NaK_per_Knai);
    N const bound_K = k * (1 / Kki);
    N const inner = 1 / (cube(1 + bound_Na) + square(1 + bound_K) - 1);
    N const P = eP / (1 + H / Khp + na * (1 / Knap) + k * (1 / Kxkur));

    N const a1 = k1p * cube(bound_Na) * inner;
    N const a2 = k2p;
    N const a3 = cell.term(NaK_a3);
    N const a4 = k4p * MgATP / (Kmgatp + MgATP);
    N const b1 = k1m * MgADP;
    N const b2 = cell.term(NaK_b2);
    N const b3 = k3m * H / (1 + MgATP / Kmgatp) * P;
    N const b4 = k4m * square(bound_K) * inner;

    N const x1 = a1 * a2 * (a4 + b3) + b4 * b3 * (b2 + a2);
    N const x2 = b1 * b4 * (b2 + a3) + a2 * a3 * (a1 + b4);
    N const x3 = a3 * a4 * (a2 + b1) + b2 * b1 * (b3 + a4);
    N const x4 = b3 * b2 * (b4 + a1) + a4 * a1 * (a3 + b2);
    return Pnak * (3 * (x1 * a3 - x2 * b3) + 2 * (x4 * b1 - x3 * a1)) / (x1 + x2 + x3 + x4);
  }

  /// IpCa, at this calcium in mM.
  template <class N>
  KOKKOS_FORCEINLINE_FUNCTION N calcium_pump(N const& ca) const {
    return GpCa * ca / (ca + 0.0005);
  }

  /// SERCA's uptake less the leak, in mM/ms of the network SR.
  template <class N>
  KOKKOS_FORCEINLINE_FUNCTION N net_uptake(N const& ca, N const& ca_nsr, N const& camk) const {
    N const plain = ca + 0.00092;
    N const phosphorylated = ca + (0.00092 - 0.00017);
    return 0.004375 * ca * Jup_scale * mix(camk, 2.75 * plain, phosphorylated) /
               (plain * phosphorylated) -
           0.0039375 / 15 * ca_nsr * Jleak_scale;
  }

  /// What `channel_currents` gives.
  template <class N>
  struct ChannelCurrents {
    N sodium;     ///< A/F
    N potassium;  ///< A/F
  };

  /// The sums, after scaling, over all sodium and potassium channels but the L-type.
  template <class Cell, class N>
  KOKKOS_FORCEINLINE_FUNCTION ChannelCurrents<N> channel_currents(Cell& cell, N const& v,
                                                                  N const& na, N const& k,
                                                                  N const& ca,
                                                                  N const& camk) const {
    N const drive_Na = v - ENa_at_1mM_ + RT_F_ * log(na);
    N const drive_K = v - EK_at_1mM_ + RT_F_ * log(k);
    N const drive_Ks = v - EKs_at_1mM_ + RT_F_ * log(k + PKNa * na);

    N const i_Na = cell.current(INa, fast_sodium(cell, drive_Na, camk)) +
                   cell.current(INaL, late_sodium(cell, drive_Na, camk)) +
                   cell.current(INab, PNab * monovalent_flux(cell, na, Nao));
    N const i_K = cell.current(Ito, transient_outward(cell, drive_K, camk)) +
                  cell.current(IKr, rapid_rectifier(cell, drive_K)) +
                  cell.current(IKs, slow_rectifier(cell, drive_Ks, ca)) +
                  cell.current(IK1, inward_rectifier(cell, drive_K)) +
                  cell.current(IKb, cell.term(Kb_open) * drive_K);
    return {i_Na, i_K};
  }

  /// Gives `cell` the currents, and the rate per ms of V and of each state after the gates.
  template <class Cell>
  KOKKOS_FORCEINLINE_FUNCTION void rates(Cell& cell) const {
    using N = typename Cell::Number;
    auto const y = [&](State state) { return cell.state(state); };
    N const v = y(V);
    N const ca = y(Cai);
    N const ca_ss = y(Cass);
    N const ca_jsr = y(Cajsr);
    N const na = y(Nai);

    N const CaMKb = CaMKo * (1 - y(CaMKt)) * ca_ss / (ca_ss + KmCaM);
    N const CaMKa = CaMKb + y(CaMKt);
    N const camk = CaMKa / (CaMKa + KmCaMK);
    cell.rate(CaMKt, aCaMK * CaMKb * CaMKa - bCaMK * y(CaMKt));

    auto const [i_Na, i_K] = channel_currents(cell, v, na, y(Ki), ca, camk);
    N const i_Ca =
        cell.current(IpCa, calcium_pump(ca)) + cell.current(ICab, PCab * calcium_flux(cell, ca));
    N const i_NaK = cell.current(INaK, sodium_pump(cell, na, y(Ki)));

    N const permeability = l_type_permeability(cell, camk);
    N const monovalent = 0.75 * cell.scale(ICaL) * permeability;
    N const i_CaL = cell.current(ICaL, permeability * calcium_flux(cell, ca_ss));
    N const i_CaNa =
        cell.current(ICaNa, 0.00125 * monovalent * monovalent_flux(cell, y(Nass), Nao));
    N const i_CaK = cell.current(ICaK, 3.574e-4 * monovalent * monovalent_flux(cell, y(Kss), Ko));
    N const ca4 = square(square(ca_ss));
    N const anca_k2n = k2n * ca4 / (k2n * ca4 + y(jca) * square(square(ca_ss + Kmn)));
    cell.rate(nca, y(jca) * (anca_k2n - y(nca)));

    N const exchange_myo = 0.8 * exchanger(cell, na, ca);
    N const exchange_ss = 0.2 * exchanger(cell, y(Nass), ca_ss);
    N const i_NaCa = cell.current(INaCa, exchange_myo + exchange_ss);
    N const i_NaCa_myo = cell.scale(INaCa) * exchange_myo;
    N const i_NaCa_ss = cell.scale(INaCa) * exchange_ss;

    cell.rate(V, cell.stimulus() - (i_Na + i_K + i_Ca + i_NaK + i_CaL + i_CaNa + i_CaK + i_NaCa));

    N const load = square(square(square(ca_jsr * (1 / 1.5))));
    N const Jrel_steady = -0.5 * i_CaL * bt * Jrel_scale * load / (1 + load);
    N const tau_rel = bt * ca_jsr / (ca_jsr + 0.0123);
    cell.gate(Jrelnp, Jrel_steady, max(tau_rel, 0.001));
    cell.gate(Jrelp, 1.25 * Jrel_steady, max(1.25 * tau_rel, 0.001));

    N const Jrel = mix(camk, y(Jrelp), y(Jrelnp));
    N const Jup = net_uptake(ca, y(Cansr), camk);
    N const Jtr = (y(Cansr) - ca_jsr) * (1.0 / 100);
    N const JdiffNa = (y(Nass) - na) * 0.5;
    N const JdiffK = (y(Kss) - y(Ki)) * 0.5;
    N const Jdiff = (ca_ss - ca) * (1 / 0.2);

    cell.rate(Nai, vss / vmyo * JdiffNa - myo_per_charge_ * (i_Na + 3 * (i_NaCa_myo + i_NaK)));
    cell.rate(Nass, -JdiffNa - ss_per_charge_ * (i_CaNa + 3 * i_NaCa_ss));
    cell.rate(Ki, vss / vmyo * JdiffK + myo_per_charge_ * (cell.stimulus() + 2 * i_NaK - i_K));
    cell.rate(Kss, -JdiffK - ss_per_charge_ * i_CaK);

    cell.rate(Cai, free_share<N>(ca, cmdnmax, kmcmdn, trpnmax, kmtrpn) *
                       (vss / vmyo * Jdiff - vnsr / vmyo * Jup +
                        myo_per_charge_ * (i_NaCa_myo - 0.5 * i_Ca)));
    cell.rate(Cass, free_share<N>(ca_ss, BSRmax, KmBSR, BSLmax, KmBSL) *
                        (vjsr / vss * Jrel - Jdiff + ss_per_charge_ * (i_NaCa_ss - 0.5 * i_CaL)));
    cell.rate(Cansr, Jup - vjsr / vnsr * Jtr);
    N const csqn = square(ca_jsr + kmcsqn);
    cell.rate(Cajsr, csqn / (csqn + N(csqnmax) * kmcsqn) * (Jtr - Jrel));
  }

 private:
  friend class ToRORd2019;

  /// The paper's factor on an endocardial value.
  double epi_or_m(double epi, double mid) const {
    if (type == CellType::endo) return 1;
    return type == CellType::epi ? epi : mid;
  }

  template <class N>
  KOKKOS_FORCEINLINE_FUNCTION static N mix(N const& share, N const& first, N const& rest) {
    return rest + share * (first - rest);
  }

  /// The share of added calcium that stays free beside two fast buffers.
  template <class N>
  KOKKOS_FORCEINLINE_FUNCTION static N free_share(N const& ca, N const& total1, N const& K1,
                                                  N const& total2, N const& K2) {
    N const first = square(ca + K1);
    N const second = square(ca + K2);
    return first * second / (first * second + total1 * K1 * second + total2 * K2 * first);
  }

  static constexpr double F = 96485;
  // Shares of the cell's volume.
  static constexpr double vmyo = 0.68, vnsr = 0.0552, vjsr = 0.0048, vss = 0.02;
  static constexpr double k2n = 1000;
  // The Na/Ca exchanger's cycle.
  static constexpr double kna1 = 15, kna2 = 5, kna3 = 88.12, kasymm = 12.5, KmCaAct = 150e-6;
  static constexpr double wna = 6e4, wca = 6e4, wnaca = 5e3, kcaon = 1.5e6, kcaoff = 5e3;
  static constexpr double qna = 0.5224, qca = 0.167;
  // The Na/K pump's cycle. H is the published value.
  static constexpr double k1p = 949.5, k1m = 182.4, k2p = 687.2, k2m = 39.4;
  static constexpr double k3p = 1899, k3m = 79300, k4p = 639, k4m = 40;
  static constexpr double Knai0 = 9.073, Knao0 = 27.78, delta = -0.155, Kki = 0.5, Kko = 0.3582;
  static constexpr double MgADP = 0.05, MgATP = 9.8, Kmgatp = 1.698e-7;
  static constexpr double H = 1e-7, eP = 4.2, Khp = 1.698e-7, Knap = 224, Kxkur = 292;

  double RT_F_ = 0, ENa_at_1mM_ = 0, EK_at_1mM_ = 0, EKs_at_1mM_ = 0;
  double GNa_ = 0, GKr_ = 0, GK1_ = 0, myo_per_charge_ = 0, ss_per_charge_ = 0;
  double NaCa_k1_ = 0, NaCa_k8_per_h8_ = 0;
};

}  // namespace kordis
