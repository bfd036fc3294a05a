#pragma once

// The part of the dyad-resolved myocyte that belongs to the whole cell: O'Hara-Rudy's gates and
// currents, sodium and potassium.

#include <cstdint>

#include "kordis/calcium/detail/dyads.hpp"
#include "kordis/calcium/myocyte.hpp"
#include "kordis/cells/detail/integrators.hpp"

namespace kordis::detail {

/// O'Hara-Rudy with some steady states moved.
struct ShiftedMembrane : OHaraRudy2011 {
  double shift_m, shift_h, shift_d, shift_f, Knai_scale, Ca_IKs;

  explicit ShiftedMembrane(DyadMyocyte const& cell)
      : OHaraRudy2011(prepared(cell.membrane)),
        shift_m(cell.shift_m),
        shift_h(cell.shift_h),
        shift_d(cell.shift_d),
        shift_f(cell.shift_f),
        Knai_scale(cell.Knai_scale),
        Ca_IKs(cell.Ca_IKs) {}

  template <class N, class Terms>
  KORDIS_INLINE void voltage_terms(N const& v, Terms& out) const {
    OHaraRudy2011::voltage_terms(v, out);
    move_steady_states<m, m>(v - shift_m, out);
    move_steady_states<hf, jp>(v - shift_h, out);
    move_steady_states<d, d>(v - shift_d, out);
    move_steady_states<ff, fcafp>(v - shift_f, out);
    out.columns[2 * voltage_gate_count + NaK_per_Knai] /= Knai_scale;
  }

 private:
  template <int First, int Last, class N, class Terms>
  KORDIS_INLINE void move_steady_states(N const& v, Terms& out) const {
    Terms moved;
    OHaraRudy2011::voltage_terms(v, moved);
    KORDIS_UNROLL
    for (int gate = First; gate <= Last; ++gate)
      out.columns[2 * (gate - 1)] = moved.columns[2 * (gate - 1)];
  }
};

/// What a cell stores beside its dyads. The gates come first.
struct CellColumn {
  enum Name {
    Nai = OHaraRudy2011::voltage_gate_count,
    Ki,
    Cai,
    CaMKa,
    Jrel,
    sparks,
    released,
    entered_l_type,
    entered,
    currents,
    count = currents + Shape<OHaraRudy2011>::currents
  };
  static constexpr std::array<char const*, currents - Nai> names{
      "Nai", "Ki", "Cai", "CaMKa", "Jrel", "sparks", "Ca_released", "Ca_entered_L", "Ca_entered"};
};

/// One cell's columns.
struct CellRow {
  double* first;
  std::int64_t stride;

  KORDIS_INLINE double& operator[](int column) const { return first[column * stride]; }
  KORDIS_INLINE double& current(int index) const { return (*this)[CellColumn::currents + index]; }
};

/// What the kernels of one step hand on to each other.
struct CellExchange {
  DyadDrive drive;
  double sodium, potassium;                    ///< A/F that do not depend on the dyads
  double sodium_per_open, potassium_per_open;  ///< A/F for each open L-type channel in a dyad
  double sums[DyadSum::count];
};

using MembraneConstants = StepConstants<ShiftedMembrane, double>;

template <class Cell>
KORDIS_INLINE DyadDrive drive_of_dyads(ShiftedMembrane const& model, Cell& cell, double na,
                                       double dt) {
  using M = OHaraRudy2011;
  using T = typename Cell::Number;
  auto const y = [&](M::State state) { return cell.state(state)[0]; };
  auto const open = [&](double fast_share, M::State fast, M::State slow) {
    return y(M::d) * (y(slow) + fast_share * (y(fast) - y(slow)));
  };
  double const fast_share = cell.term(M::Afcaf)[0];
  double const inside = DyadGeometry::flux_per_current * cell.term(M::divalent_inside)[0];
  double const outside = DyadGeometry::flux_per_current * cell.term(M::divalent_outside)[0];
  double const channel = cell.scale(M::ICaL)[0] * model.PCa / l_type_channels;
  double const background = cell.scale(M::ICab)[0] * model.PCab;
  double const exchangers = cell.scale(M::INaCa)[0];
  auto const none = model.exchanger_cycle(cell, T(na), T(0));
  auto const one = model.exchanger_cycle(cell, T(na), T(1));
  constexpr double cleft_activity = 0.01;
  return {{{open(0.6, M::ff, M::fs), y(M::jca) * open(fast_share, M::fcaf, M::fcas)},
           {open(0.6, M::ffp, M::fs), y(M::jca) * open(fast_share, M::fcafp, M::fcas)}},
          y(M::jca) / 1000,
          -math::expm1(-dt * y(M::jca)),
          channel * outside,
          channel * cleft_activity * inside,
          background * outside,
          background * inside,
          cell.scale(M::IpCa)[0],
          {exchangers * none.charge[0], none.weight[0]},
          {exchangers * (one.charge - none.charge)[0], (one.weight - none.weight)[0]}};
}

KORDIS_INLINE bool is_in_table(MembraneConstants const& constants, double voltage) {
  using T = Pack<double, 1>;
  return !make_terms<TermsFor<ShiftedMembrane, T, true>>(constants, T(voltage)).missed();
}

/// Advances the gates, and finds the currents that do not depend on the dyads. Returns false,
/// having changed nothing, if the voltage is outside the table.
template <bool Tabulated>
KORDIS_OUTLINED bool begin_cell_step(MembraneConstants const& constants, double voltage,
                                     CellRow const& row, PackMemory<double> const& factors,
                                     CellExchange& out) {
  using M = ShiftedMembrane;
  using T = Pack<double, 1>;
  using Terms = TermsFor<M, T, Tabulated>;
  M const& model = constants.model;
  auto terms = make_terms<Terms>(constants, T(voltage));
  if (terms.missed()) return false;
  T y[Shape<M>::states] = {};
  KORDIS_UNROLL
  for (int gate = 0; gate < M::voltage_gate_count; ++gate) {
    T const stored = terms.column(2 * gate + 1);
    y[gate + 1] = row[gate] + (terms.column(2 * gate) - row[gate]) *
                                  (Tabulated ? stored : gate_step<T>(stored, constants.dt, true));
    row[gate] = y[gate + 1][0];
  }

  CellEquations<M, T, Terms> cell(y, 0, terms, constants.factors, factors);
  T const na = row[CellColumn::Nai];
  T const k = row[CellColumn::Ki];
  T const ca = row[CellColumn::Cai];
  T const camk = row[CellColumn::CaMKa] / (row[CellColumn::CaMKa] + model.KmCaMK);
  auto const channels =
      model.channel_currents(cell, T(voltage), na, k, model.Ca_IKs > 0 ? model.Ca_IKs : ca, camk);
  T const pump = cell.current(M::INaK, model.sodium_pump(cell, na, k));
  cell.current(M::ICab, model.PCab * model.calcium_flux(cell, ca));
  constexpr int known[] = {M::INa, M::INaL, M::Ito,  M::IKr,  M::IKs,
                           M::IK1, M::IKb,  M::INab, M::INaK, M::ICab};
  KORDIS_UNROLL
  for (int const current : known) row.current(current) = cell.currents[current][0];

  T const channel = 0.75 * model.PCa / l_type_channels * cell.scale(M::ICaL);
  out.drive = drive_of_dyads(model, cell, na[0], constants.dt);
  out.sodium = (channels.sodium + 3 * pump)[0];
  out.potassium = (channels.potassium - 2 * pump)[0];
  out.sodium_per_open =
      cell.current(M::ICaNa, 0.00125 * channel * model.monovalent_flux(cell, na, model.Nao))[0];
  out.potassium_per_open =
      cell.current(M::ICaK, 3.574e-4 * channel * model.monovalent_flux(cell, k, model.Ko))[0];
  return true;
}

/// Takes in the dyads' sums, and returns the change of the voltage.
KORDIS_INLINE double end_cell_step(CellExchange const& in, CellRow const& row, double stimulus,
                                   double dyads, double dt) {
  using M = OHaraRudy2011;
  constexpr double kappa = DyadGeometry::flux_per_current;
  constexpr double per_myoplasm = 1 / DyadGeometry::myoplasm;
  double const per_dyad = 1 / dyads;
  auto const mean = [&](DyadSum::Name sum) { return in.sums[sum] * per_dyad; };
  row.current(M::ICaL) = 0 - mean(DyadSum::l_type_entry) * (1 / kappa);
  row.current(M::ICaNa) = in.sodium_per_open * mean(DyadSum::l_type_open);
  row.current(M::ICaK) = in.potassium_per_open * mean(DyadSum::l_type_open);
  row.current(M::INaCa) = mean(DyadSum::exchange);
  row.current(M::IpCa) = mean(DyadSum::pump);

  double const sodium = in.sodium + row.current(M::ICaNa) + 3 * row.current(M::INaCa);
  double const potassium = in.potassium + row.current(M::ICaK) - stimulus;
  double const calcium = row.current(M::ICaL) + row.current(M::ICab) + row.current(M::IpCa) -
                         2 * row.current(M::INaCa);
  row[CellColumn::Nai] -= dt * (2 * kappa * per_myoplasm) * sodium;
  row[CellColumn::Ki] -= dt * (2 * kappa * per_myoplasm) * potassium;
  row[CellColumn::Cai] = mean(DyadSum::calcium);
  row[CellColumn::CaMKa] = mean(DyadSum::camk);
  row[CellColumn::Jrel] = mean(DyadSum::release) * per_myoplasm;
  row[CellColumn::sparks] += in.sums[DyadSum::sparks];
  row[CellColumn::released] += dt * row[CellColumn::Jrel];
  row[CellColumn::entered_l_type] += dt * per_myoplasm * mean(DyadSum::l_type_entry);
  row[CellColumn::entered] -= dt * (kappa * per_myoplasm) * calcium;
  return -dt * (sodium + potassium + calcium);
}

}  // namespace kordis::detail
