#pragma once

#include <Kokkos_Core.hpp>
#include <array>
#include <cmath>

#include "kordis/cells/cell_type.hpp"
#include "kordis/cells/detail/ten_tusscher_sodium.hpp"
#include "kordis/cells/ohara_rudy_2011.hpp"

namespace kordis {

/// Human ventricle, ToR-ORd: Tomek et al., eLife 8:e48890 (2019), in which chloride is constant.
/// The stimulus is carried by potassium. The initial state is the authors' paced one.
class ToRORd2019 {
  /// The model that it was made from, and whose equations it uses where it kept them.
  using Parent = OHaraRudy2011;

 public:
  // clang-format off
  /// The states. V is in mV, and concentrations are in mM. IKr's channels pass from a closed state,
  /// which holds the remainder, through Kr_C2 and Kr_C1 to Kr_O, and inactivate to Kr_I.
  enum State {
    V, m, h, j, hp, jp, mL, hL, hLp, a, iF, iS, ap, iFp, iSp, d, ff, fs, fcaf, fcas, jca, ffp, fcafp,
    xs1, xs2, Kr_C2, Kr_C1, Kr_O, Kr_I, nca_ss, nca_i, CaMKt, Jrelnp, Jrelp,
    Cai, Cass, Cansr, Cajsr, Nai, Nass, Ki, Kss };
  /// In the order of `State`.
  static constexpr std::array<char const*, 42> state_names{
      "V", "m", "h", "j", "hp", "jp", "mL", "hL", "hLp", "a", "iF", "iS", "ap", "iFp", "iSp", "d",
      "ff", "fs", "fcaf", "fcas", "jca", "ffp", "fcafp", "xs1", "xs2", "Kr_C2", "Kr_C1", "Kr_O",
      "Kr_I", "nca_ss", "nca_i", "CaMKt", "Jrelnp", "Jrelp", "Cai", "Cass", "Cansr", "Cajsr", "Nai",
      "Nass", "Ki", "Kss"};
  /// How many states after V are gates that depend on the voltage alone.
  static constexpr int voltage_gate_count = 24;

  /// The currents, in A/F. INaCa, ICaL, ICaNa and ICaK are sums over the myoplasm and the subspace.
  /// ICaNa and ICaK pass through the L-type channel, so a factor on ICaL scales them as well.
  enum Current {
    INa, INaL, Ito, ICaL, ICaNa, ICaK, IKr, IKs, IK1, INaCa, INaK, INab, IKb, IpCa, ICab,
    IClCa, IClb, IKATP };
  /// In the order of `Current`.
  static constexpr std::array<char const*, 18> current_names{
      "INa", "INaL", "Ito", "ICaL", "ICaNa", "ICaK", "IKr", "IKs", "IK1", "INaCa", "INaK", "INab",
      "IKb", "IpCa", "ICab", "IClCa", "IClb", "IKATP"};

  /// What depends on the voltage alone, besides the gates. The last are those of O'Hara and Rudy's
  /// exchanger and pump.
  enum Term {
    AiF, Afcaf, K1_open, Kb_open,
    monovalent_inside, monovalent_outside, divalent_inside, divalent_outside,
    Kr_C3_C2, Kr_C2_tau, Kr_C1_O, Kr_O_C1, Kr_O_I, Kr_I_O, Kr_C1_I, Kr_I_C1, first_of_transport };
  /// How many other terms are tabulated.
  static constexpr int voltage_term_count =
      first_of_transport + (Parent::voltage_term_count - Parent::NaCa_hna);

  /// Of the usual pulse.
  static constexpr double stimulus_duration_ms = 1;
  /// Of the usual pulse.
  static constexpr double stimulus_amplitude_A_per_F = 53;

  /// The layer that the cell is from.
  CellType type;
  ///@{
  /// The temperature in K, concentrations in mM, and the cell's size in cm.
  double T = 310, Nao = 140, Cao = 1.8, Ko = 5, Clo = 150, Cli = 24, length = 0.01, radius = 0.0011;
  ///@}
  ///@{
  /// Conductances in mS/uF, IKs' relative permeability to sodium, hL's time constant in ms, and the
  /// share of the ATP-sensitive channels that can open.
  double GNa = 11.7802, GNaL = 0.0279, Gto = 0.16, GKr = 0.0321, GKs = 0.0011, GK1 = 0.6992;
  double GKb = 0.0189, GClCa = 0.2843, GClb = 0.00198, GKATP = 4.3195;
  double PKNa = 0.01833, thL = 200, fKATP = 0;
  ///@}
  ///@{
  /// Permeabilities in cm/s, and the shares of L-type channels and exchangers in the subspace.
  double PCa = 8.3757e-5, PNab = 1.9239e-9, PCab = 5.9194e-8;
  double ICaL_fraction_ss = 0.8, INaCa_fraction_ss = 0.35;
  ///@}
  ///@{
  /// The exchanger, the pumps, and CaMK, in the paper's units.
  double Gncx = 0.0034, Pnak = 15.4509, GpCa = 0.0005, Kmn = 0.002;
  double KmCaMK = 0.15, aCaMK = 0.05, bCaMK = 0.00068, CaMKo = 0.05, KmCaM = 0.0015;
  ///@}
  ///@{
  /// Factors on the SR's fluxes, and the time constant of release in ms.
  double Jrel_scale = 1, Jup_scale = 1, Jleak_scale = 1, bt = 4.75;
  ///@}
  ///@{
  /// The buffers' totals and half-saturations, in mM.
  double cmdnmax = 0.05, kmcmdn = 0.00238, trpnmax = 0.07, kmtrpn = 0.0005;
  double BSRmax = 0.047, KmBSR = 0.00087, BSLmax = 1.124, KmBSL = 0.0087;
  double csqnmax = 10, kmcsqn = 0.8;
  ///@}

  /// Calls `visit(name, value)` for each parameter.
  template <class Visit>
  void parameters(Visit&& visit) {
    visit("T", T); visit("Nao", Nao); visit("Cao", Cao); visit("Ko", Ko); visit("Clo", Clo);
    visit("Cli", Cli); visit("length", length); visit("radius", radius); visit("GNa", GNa);
    visit("GNaL", GNaL); visit("Gto", Gto); visit("GKr", GKr); visit("GKs", GKs); visit("GK1", GK1);
    visit("GKb", GKb); visit("GClCa", GClCa); visit("GClb", GClb); visit("GKATP", GKATP);
    visit("PKNa", PKNa); visit("thL", thL); visit("fKATP", fKATP); visit("PCa", PCa);
    visit("PNab", PNab); visit("PCab", PCab); visit("ICaL_fraction_ss", ICaL_fraction_ss);
    visit("INaCa_fraction_ss", INaCa_fraction_ss); visit("Gncx", Gncx); visit("Pnak", Pnak);
    visit("GpCa", GpCa); visit("Kmn", Kmn); visit("KmCaMK", KmCaMK); visit("aCaMK", aCaMK);
    visit("bCaMK", bCaMK); visit("CaMKo", CaMKo); visit("KmCaM", KmCaM);
    visit("Jrel_scale", Jrel_scale); visit("Jup_scale", Jup_scale);
    visit("Jleak_scale", Jleak_scale); visit("bt", bt); visit("cmdnmax", cmdnmax);
    visit("kmcmdn", kmcmdn); visit("trpnmax", trpnmax); visit("kmtrpn", kmtrpn);
    visit("BSRmax", BSRmax); visit("KmBSR", KmBSR); visit("BSLmax", BSLmax); visit("KmBSL", KmBSL);
    visit("csqnmax", csqnmax); visit("kmcsqn", kmcsqn);
  }

  /// With the published parameters of this layer.
  explicit ToRORd2019(CellType cell_type = CellType::endo) : type(cell_type) {
    if (type == CellType::epi) {
      GNaL *= 0.6; Gto *= 2; GKr *= 1.3; GKs *= 1.4; GK1 *= 1.2; GKb *= 0.6; PCa *= 1.2;
      Gncx *= 1.1; Pnak *= 0.9; Jup_scale = 1.3; cmdnmax *= 1.3;
    } else if (type == CellType::m) {
      Gto *= 2; GKr *= 0.8; GK1 *= 1.3; PCa *= 2; Gncx *= 1.4; Pnak *= 0.7; Jrel_scale = 1.7;
    }
  }

  /// In the order of `State`.
  std::array<double, 42> initial_state() const {
    if (type == CellType::epi) {
      return {-89.14, 0.00074303, 0.836, 0.8359, 0.6828, 0.8357, 0.00015166, 0.5401, 0.3034,
              0.00092716, 0.9996, 0.9996, 0.0004724, 0.9996, 0.9996, 0, 1, 0.9485, 1, 0.9999, 1, 1,
              1, 0.2309, 0.00016975, 0.00082869, 0.00067941, 0.00027561, 9.5416e-6, 0.00030853,
              0.00053006, 0.0129, 2.8189e-24, 0, 6.6309e-5, 5.7672e-5, 1.8119, 1.8102, 12.8363,
              12.8366, 142.6951, 142.6951};
    }
    if (type == CellType::m) {
      return {-89.1704, 0.00073818, 0.8365, 0.8363, 0.6838, 0.8358, 0.00015079, 0.5327, 0.2834,
              0.00092527, 0.9996, 0.5671, 0.00047143, 0.9996, 0.6261, 0, 1, 0.92, 1, 0.9998, 1, 1,
              1, 0.2653, 0.00016921, 0.00082672, 0.0006956, 0.00054206, 1.8784e-5, 0.00051399,
              0.0012, 0.0192, 0, 0, 8.166e-5, 6.5781e-5, 1.9557, 1.9593, 15.0038, 15.0043, 143.0403,
              143.0402};
    }
    return {-88.7638, 0.00080572, 0.8286, 0.8284, 0.6707, 0.8281, 0.0001629, 0.5255, 0.2872,
            0.00095098, 0.9996, 0.5936, 0.00048454, 0.9996, 0.6538, 8.1084e-9, 1, 0.939, 1, 0.9999,
            1, 1, 1, 0.248, 0.00017707, 0.00085109, 0.00070344, 0.00037585, 1.3289e-5, 0.00066462,
            0.0012, 0.0111, 1.6129e-22, 1.2475e-20, 8.1583e-5, 7.0305e-5, 1.5211, 1.5214, 12.1025,
            12.1029, 142.3002, 142.3002};
  }
  // clang-format on

  /// Computes constants from the parameters. Steppers call it on their own copy.
  void prepare() {
    parent_ = Parent(type);
    parent_.T = T;
    parent_.Nao = Nao;
    parent_.Cao = Cao;
    parent_.Ko = Ko;
    parent_.length = length;
    parent_.radius = radius;
    parent_.PKNa = PKNa;
    parent_.thL = thL;
    parent_.Gncx = Gncx;
    parent_.Pnak = Pnak;
    parent_.GpCa = GpCa;
    parent_.prepare();

    ECl_ = parent_.RT_F_ * std::log(Cli / Clo);
    Ko_factor_ = std::sqrt(Ko / 5);
    // At 2 mM of ATP, which blocks half at 0.25 mM.
    GKATP_ = fKATP * GKATP * std::pow(Ko / 5, 0.24) / (1 + 8 * 8);
    davies_constant_ = 1.82e6 * std::pow(74 * T, -1.5);
    double const strength = (Nao + Ko + Clo + 4 * Cao) / 2000;
    double const root = std::sqrt(strength);
    outer_activity_ = std::exp(davies_constant_ * (0.3 * strength - root / (1 + root)));
    active_Cao_ = std::pow(outer_activity_, 4) * Cao;
  }

  /// Gives `out` the gates and terms at a voltage in mV; see "Writing a model" in the manual.
  template <class N, class Terms>
  KOKKOS_FORCEINLINE_FUNCTION void voltage_terms(N const& v, Terms& out) const {
    // The compiler drops what is not passed on.
    ParentsTerms<N> kept;
    parent_.voltage_terms(v, kept);
    auto const keep = [&](State gate, Parent::State as) {
      out.gate(gate, kept.steady[as], kept.tau[as]);
    };
    auto const sigmoid = [&](double centre, double slope) {
      return 1 / (1 + exp((centre - v) * (1 / slope)));
    };
    auto const bell = [&](double centre, double width) {
      return exp(-square((v - centre) * (1 / width)));
    };

    auto const sodium = detail::ten_tusscher_sodium_gates(v);
    N const tm = 0.1292 * bell(-45.79, 15.54) + 0.06487 * bell(4.823, 51.12);
    out.gate(m, sodium.m_steady, tm);
    out.gate(h, sodium.available, sodium.h_tau);
    out.gate(j, sodium.available, sodium.j_tau);
    out.gate(hp, square(sigmoid(-77.55, -7.43)), sodium.h_tau);
    out.gate(jp, sodium.available, 1.46 * sodium.j_tau);
    out.gate(mL, kept.steady[Parent::mL], tm);
    // The cap keeps the gate above 1e-15, as subnormal numbers are slow.
    N const dss = 1.0763 * exp(-min(1.007 * exp(-0.0829 * v), 34));
    out.gate(d, select(v < 31.4978, dss, 1), kept.tau[Parent::d]);
    out.gate(jca, sigmoid(-18.08, -2.7916), 75);
    keep(hL, Parent::hL);
    keep(hLp, Parent::hLp);
    keep(a, Parent::a);
    keep(iF, Parent::iF);
    keep(iS, Parent::iS);
    keep(ap, Parent::ap);
    keep(iFp, Parent::iFp);
    keep(iSp, Parent::iSp);
    keep(ff, Parent::ff);
    keep(fs, Parent::fs);
    keep(fcaf, Parent::fcaf);
    keep(fcas, Parent::fcas);
    keep(ffp, Parent::ffp);
    keep(fcafp, Parent::fcafp);
    keep(xs1, Parent::xs1);
    keep(xs2, Parent::xs2);

    N const u = v / parent_.RT_F_;
    out.term(AiF, kept.value[Parent::AiF]);
    out.term(Afcaf, kept.value[Parent::Afcaf]);
    out.term(Kb_open, GKb * sigmoid(10.8968, 23.9871));
    out.term(monovalent_inside, kept.value[Parent::monovalent_inside]);
    out.term(monovalent_outside, kept.value[Parent::monovalent_outside]);
    out.term(divalent_inside, kept.value[Parent::divalent_inside]);
    out.term(divalent_outside, 2 * Parent::F * x_over_expm1(2 * u) * active_Cao_);
    for (int k = Parent::NaCa_hna; k < Parent::voltage_term_count; ++k)
      out.term(transport_term(k), kept.value[k]);

    N const C3_C2 = 0.1161 * exp(0.299 * u);
    N const C1_O = 0.0578 * exp(0.971 * u);
    N const O_C1 = 0.000349 * exp(-1.062 * u);
    N const O_I = 0.2533 * exp(0.5953 * u);
    N const I_O = 0.06525 * exp(-0.8209 * u);
    N const C1_I = 5.2e-5 * exp(1.525 * u);
    out.term(Kr_C3_C2, C3_C2);
    out.term(Kr_C2_tau, 1 / (C3_C2 + 0.2442 * exp(-1.604 * u) + C2_C1));
    out.term(Kr_C1_O, C1_O);
    out.term(Kr_O_C1, O_C1);
    out.term(Kr_O_I, O_I);
    out.term(Kr_I_O, I_O);
    out.term(Kr_C1_I, C1_I);
    out.term(Kr_I_C1, O_C1 * I_O * C1_I / (C1_O * O_I));

    // This term is read at V - EK.
    N const alpha_K1 = 4.094 * sigmoid(49.934, -1 / 0.1217);
    N const beta_K1 = (15.72 * exp(0.0674 * (v - 3.257)) + exp(0.0618 * (v - 594.31))) *
                      sigmoid(-14.207, 1 / 0.1629);
    out.term(K1_open, GK1 * Ko_factor_ * alpha_K1 / (alpha_K1 + beta_K1));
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

    auto const [i_Na, i_K] = channel_currents(cell, camk);
    N const i_Cl = cell.current(IClCa, GClCa * ca_ss / (ca_ss + 0.1) * (v - ECl_)) +
                   cell.current(IClb, GClb * (v - ECl_));

    N const in_ss = ICaL_fraction_ss;
    auto const ss = l_type(cell, camk, in_ss, nca_ss, ca_ss, y(Nass), y(Kss));
    auto const myo = l_type(cell, camk, 1 - in_ss, nca_i, ca, na, y(Ki));
    N const l_scale = cell.scale(ICaL);
    N const i_L = cell.current(ICaL, ss.calcium + myo.calcium) +
                  cell.current(ICaNa, l_scale * (ss.sodium + myo.sodium)) +
                  cell.current(ICaK, l_scale * (ss.potassium + myo.potassium));
    N const l_sodium = l_scale * cell.scale(ICaNa);
    N const l_potassium = l_scale * cell.scale(ICaK);
    N const i_CaL_ss = l_scale * ss.calcium;
    N const i_Ca =
        cell.current(IpCa, parent_.calcium_pump(ca)) + cell.current(ICab, PCab * myo.calcium_flux);

    TransportTerms<Cell> const transport{cell};
    N const i_NaK = cell.current(INaK, parent_.sodium_pump(transport, na, y(Ki)));
    N const exchange_myo = (1 - N(INaCa_fraction_ss)) * parent_.exchanger(transport, na, ca);
    N const exchange_ss = INaCa_fraction_ss * parent_.exchanger(transport, y(Nass), ca_ss);
    N const i_NaCa = cell.current(INaCa, exchange_myo + exchange_ss);
    N const i_NaCa_myo = cell.scale(INaCa) * exchange_myo;
    N const i_NaCa_ss = cell.scale(INaCa) * exchange_ss;

    cell.rate(V, cell.stimulus() - (i_Na + i_K + i_Cl + i_L + i_Ca + i_NaK + i_NaCa));
    rapid_rectifier_chain(cell);

    N const load = square(square(square(ca_jsr * (1 / 1.7))));
    N const Jrel_steady = -0.5 * i_CaL_ss * bt * Jrel_scale * load / (1 + load);
    N const tau_rel = bt * ca_jsr / (ca_jsr + 0.0123);
    cell.gate(Jrelnp, Jrel_steady, max(tau_rel, 0.001));
    cell.gate(Jrelp, 1.25 * Jrel_steady, max(1.25 * tau_rel, 0.001));

    N const Jrel = 1.5378 * Parent::mix(camk, y(Jrelp), y(Jrelnp));
    N const plain = ca + 0.00092;
    N const phosphorylated = ca + (0.00092 - 0.00017);
    N const Jup = 0.005425 * ca * Jup_scale * Parent::mix(camk, 2.75 * plain, phosphorylated) /
                      (plain * phosphorylated) -
                  0.0048825 / 15 * y(Cansr) * Jleak_scale;
    N const Jtr = (y(Cansr) - ca_jsr) * (1.0 / 60);
    N const JdiffNa = (y(Nass) - na) * 0.5;
    N const JdiffK = (y(Kss) - y(Ki)) * 0.5;
    N const Jdiff = (ca_ss - ca) * (1 / 0.2);

    constexpr double ss_per_myo = Parent::vss / Parent::vmyo;
    N const to_myo = parent_.myo_per_charge_;
    N const to_ss = parent_.ss_per_charge_;
    cell.rate(Nai, ss_per_myo * JdiffNa -
                       to_myo * (i_Na + l_sodium * myo.sodium + 3 * (i_NaCa_myo + i_NaK)));
    cell.rate(Nass, -JdiffNa - to_ss * (l_sodium * ss.sodium + 3 * i_NaCa_ss));
    cell.rate(Ki, ss_per_myo * JdiffK +
                      to_myo * (cell.stimulus() + 2 * i_NaK - i_K - l_potassium * myo.potassium));
    cell.rate(Kss, -JdiffK - to_ss * l_potassium * ss.potassium);

    cell.rate(Cai, Parent::free_share<N>(ca, cmdnmax, kmcmdn, trpnmax, kmtrpn) *
                       (ss_per_myo * Jdiff - Parent::vnsr / Parent::vmyo * Jup +
                        to_myo * (i_NaCa_myo - 0.5 * (i_Ca + l_scale * myo.calcium))));
    cell.rate(Cass, Parent::free_share<N>(ca_ss, BSRmax, KmBSR, BSLmax, KmBSL) *
                        (Parent::vjsr / Parent::vss * Jrel - Jdiff +
                         to_ss * (i_NaCa_ss - 0.5 * i_CaL_ss)));
    cell.rate(Cansr, Jup - Parent::vjsr / Parent::vnsr * Jtr);
    N const csqn = square(ca_jsr + kmcsqn);
    cell.rate(Cajsr, csqn / (csqn + N(csqnmax) * kmcsqn) * (Jtr - Jrel));
  }

 private:
  template <class N>
  struct ParentsTerms {
    N steady[Parent::voltage_gate_count + 1];
    N tau[Parent::voltage_gate_count + 1];
    N value[Parent::voltage_term_count];

    KOKKOS_FORCEINLINE_FUNCTION void gate(int state, N const& its_steady, N const& its_tau) {
      steady[state] = its_steady;
      tau[state] = its_tau;
    }
    KOKKOS_FORCEINLINE_FUNCTION void term(int index, N const& its_value) {
      value[index] = its_value;
    }
  };

  KOKKOS_FORCEINLINE_FUNCTION static int transport_term(int parents) {
    return first_of_transport + (parents - Parent::NaCa_hna);
  }

  /// A cell, as the parent's exchanger and pump read it.
  template <class Cell>
  struct TransportTerms {
    Cell const& cell;

    KOKKOS_FORCEINLINE_FUNCTION typename Cell::Number term(int parents) const {
      return cell.term(transport_term(parents));
    }
  };

  /// The sums, after scaling, over all sodium and potassium channels but the L-type.
  template <class Cell, class N>
  KOKKOS_FORCEINLINE_FUNCTION Parent::ChannelCurrents<N> channel_currents(Cell& cell,
                                                                          N const& camk) const {
    auto const y = [&](State state) { return cell.state(state); };
    N const RT_F = parent_.RT_F_;
    N const drive_Na = y(V) - parent_.ENa_at_1mM_ + RT_F * log(y(Nai));
    N const drive_K = y(V) - parent_.EK_at_1mM_ + RT_F * log(y(Ki));
    N const drive_Ks = y(V) - parent_.EKs_at_1mM_ + RT_F * log(y(Ki) + PKNa * y(Nai));

    N const fast = cube(y(m)) * Parent::mix(camk, y(hp) * y(jp), y(h) * y(j));
    N const late = y(mL) * Parent::mix(camk, y(hLp), y(hL));
    N const transient = Parent::mix(camk, y(ap) * Parent::mix(cell.term(AiF), y(iFp), y(iSp)),
                                    y(a) * Parent::mix(cell.term(AiF), y(iF), y(iS)));
    N const KsCa = 1 + 0.6 / (1 + exp(-1.4 * log(y(Cai) * (1 / 3.8e-5))));
    N const i_Na = cell.current(INa, GNa * fast * drive_Na) +
                   cell.current(INaL, GNaL * late * drive_Na) +
                   cell.current(INab, PNab * (cell.term(monovalent_inside) * y(Nai) -
                                              cell.term(monovalent_outside) * Nao));
    N const i_K = cell.current(Ito, Gto * transient * drive_K) +
                  cell.current(IKr, N(GKr) * Ko_factor_ * y(Kr_O) * drive_K) +
                  cell.current(IKs, GKs * KsCa * y(xs1) * y(xs2) * drive_Ks) +
                  cell.current(IK1, cell.term(K1_open, drive_K) * drive_K) +
                  cell.current(IKb, cell.term(Kb_open) * drive_K) +
                  cell.current(IKATP, GKATP_ * drive_K);
    return {i_Na, i_K};
  }

  template <class N>
  struct LTypeCurrents {
    N calcium, sodium, potassium;  ///< A/F, before scaling
    N calcium_flux;                ///< the current of a permeability of 1 cm/s
  };

  /// Of the `share` of channels that face these concentrations. Also gives the rate of their `nca`.
  template <class Cell, class N>
  KOKKOS_FORCEINLINE_FUNCTION LTypeCurrents<N> l_type(Cell& cell, N const& camk, N const& share,
                                                      State nca, N const& ca, N const& na,
                                                      N const& k) const {
    auto const y = [&](State state) { return cell.state(state); };
    N const bound = 500 * square(square(ca));
    cell.rate(nca, y(jca) * (bound / (bound + y(jca) * square(square(ca + Kmn))) - y(nca)));
    auto const available = [&](State f_fast, State fca_fast) {
      return Parent::mix(y(nca), y(jca) * Parent::mix(cell.term(Afcaf), y(fca_fast), y(fcas)),
                         Parent::mix<N>(0.6, y(f_fast), y(fs)));
    };
    N const permeability =
        share * PCa * y(d) * Parent::mix(camk, 1.1 * available(ffp, fcafp), available(ff, fcaf));

    // Davies' activity of a monovalent ion, with the natural exponential as published.
    N const strength = (na + k + Cli + 4 * ca) * (1.0 / 2000);
    N const root = sqrt(strength);
    N const activity = exp(davies_constant_ * (0.3 * strength - root / (1 + root)));
    N const inside = cell.term(monovalent_inside) * activity;
    N const outside = cell.term(monovalent_outside) * outer_activity_;
    N const calcium_flux =
        cell.term(divalent_inside) * square(square(activity)) * ca - cell.term(divalent_outside);
    return {permeability * calcium_flux, 0.00125 * permeability * (inside * na - outside * Nao),
            3.574e-4 * permeability * (inside * k - outside * Ko), calcium_flux};
  }

  /// Only the exchange between C2 and the remainder is fast, so C2 is stepped as a gate.
  template <class Cell>
  KOKKOS_FORCEINLINE_FUNCTION void rapid_rectifier_chain(Cell& cell) const {
    using N = typename Cell::Number;
    N const C1 = cell.state(Kr_C1);
    N const O = cell.state(Kr_O);
    N const inactive = cell.state(Kr_I);
    N const opening = cell.term(Kr_C1_O) * C1 - cell.term(Kr_O_C1) * O;
    N const from_open = cell.term(Kr_O_I) * O - cell.term(Kr_I_O) * inactive;
    N const from_closed = cell.term(Kr_C1_I) * C1 - cell.term(Kr_I_C1) * inactive;
    N const tau = cell.term(Kr_C2_tau);
    cell.gate(Kr_C2, tau * (cell.term(Kr_C3_C2) * (1 - C1 - O - inactive) + C1_C2 * C1), tau);
    cell.rate(Kr_C1, C2_C1 * cell.state(Kr_C2) - C1_C2 * C1 - opening - from_closed);
    cell.rate(Kr_O, opening - from_open);
    cell.rate(Kr_I, from_open + from_closed);
  }

  static constexpr double C2_C1 = 0.154375, C1_C2 = 0.1911;

  Parent parent_;
  double ECl_ = 0, Ko_factor_ = 0, GKATP_ = 0;
  double davies_constant_ = 0, outer_activity_ = 0, active_Cao_ = 0;
};

}  // namespace kordis
