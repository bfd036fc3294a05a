#pragma once

#include "kordis/cells/detail/evaluation.hpp"
#include "kordis/cells/detail/long_steps.hpp"
#include "kordis/cells/detail/lookup_table.hpp"
#include "kordis/cells/detail/row_terms.hpp"
#include "kordis/cells/options.hpp"

namespace kordis::detail {

/// How a cell's states other than the voltage are stored.
template <class Model, class Real>
struct Storage {
  static constexpr int states = Shape<Model>::states;
  static constexpr int gates = Shape<Model>::gates;
  /// In float a concentration's change in one step is less than its last digit. So each state
  /// after the gates has a second column, which carries what rounding has lost.
  static constexpr int remainders = std::is_same_v<Real, float> ? states - 1 - gates : 0;
  static constexpr int columns = states - 1 + remainders;
};

/// What stays the same from step to step.
template <class Model, class Real>
struct StepConstants {
  Model model;
  Real dt;  ///< of one substep
  CellMethod method;
  Real const* table;  ///< or null
  CurrentFactors<Model, Real> factors;
  Real uniform_stimulus;
  int substeps = 1;
  Real long_dt = 0;
  Real const* long_table = nullptr;
};

/// The constants that differ between a short step and a long one.
template <class Model, class Real>
struct StepInUse {
  Model const& model;
  Real dt;
  CellMethod method;
  Real const* table;

  KORDIS_INLINE StepInUse(StepConstants<Model, Real> const& all, bool is_long)
      : model(all.model),
        dt(is_long ? all.long_dt : all.dt),
        method(all.method),
        table(is_long ? all.long_table : all.table) {}
};

template <class Model, class T, class Real>
KORDIS_INLINE void load_states(PackMemory<Real> const& memory, T (&y)[Shape<Model>::states]) {
  y[0] = T::load(memory.voltage);
  KORDIS_UNROLL
  for (int i = 1; i < Shape<Model>::states; ++i) {
    y[i] = T::load(memory.states + (i - 1) * memory.state_stride);
  }
}

template <class Model, class T, class Real>
KORDIS_INLINE T load_stimulus(StepConstants<Model, Real> const& constants,
                              PackMemory<Real> const& memory) {
  return memory.stimulus != nullptr ? T::load(memory.stimulus) : T(constants.uniform_stimulus);
}

template <class Model, class T, class Real>
KORDIS_INLINE void store_sum(PackMemory<Real> const& memory, int state, T const& old,
                             T const& change) {
  using Stored = Storage<Model, Real>;
  Real* const place =
      state == 0 ? memory.voltage : memory.states + (state - 1) * memory.state_stride;
  if (Stored::remainders > 0 && state > Stored::gates) {
    Real* const remainder = place + Stored::remainders * memory.state_stride;
    T const due = change + T::load(remainder);
    T const sum = old + due;
    (due - (sum - old)).store(remainder);
    sum.store(place);
  } else {
    (old + change).store(place);
  }
}

template <class Model, class T, bool Tabulated>
using TermsFor = std::conditional_t<Tabulated, TabulatedTerms<Model, T>, DirectTerms<Model, T>>;

template <class Terms, class Constants, class T>
KORDIS_INLINE Terms make_terms(Constants const& constants, T const& voltage) {
  if constexpr (std::is_same_v<Terms, DirectTerms<std::decay_t<decltype(constants.model)>, T>>) {
    return Terms(constants.model, voltage);
  } else {
    return Terms(constants.table, voltage);
  }
}

/// Where a step takes its voltage terms from, with the memory that those need.
template <class Terms>
struct TermSource {
  template <class Constants, class T>
  KORDIS_INLINE Terms at(Constants const& constants, T const& voltage) {
    return make_terms<Terms>(constants, voltage);
  }
};

template <class Model, class T>
struct TermSource<RowTerms<Model, T>> {
  typename RowTerms<Model, T>::OwnRow own;

  template <class Constants>
  KORDIS_INLINE RowTerms<Model, T> at(Constants const& constants, T const& voltage) {
    return {constants, voltage, own};
  }
};

/// One step of forward Euler, or of Rush-Larsen, which is exact for a gate at a fixed voltage
/// and lets the model solve for its stiff groups.
/// Returns false, having changed nothing, if a voltage is outside the table or a long step is too
/// long.
template <class T, class Terms, class Model, class Real>
KORDIS_OUTLINED bool one_stage_step(StepConstants<Model, Real> const& constants,
                                    PackMemory<Real> const& where) {
  constexpr int states = Shape<Model>::states;
  constexpr int gates = Shape<Model>::gates;
  constexpr bool holds_rates = std::is_same_v<Terms, DirectTerms<Model, T>>;
  PackMemory<Real> memory = where;  // a copy cannot alias the stores
  StepInUse<Model, Real> const step(constants, memory.is_long);
  T const dt = step.dt;
  TermSource<Terms> source;
  Terms terms = source.at(step, T::load(memory.voltage));
  T y[states];
  memory.state_stride = afresh(where.state_stride);
  load_states<Model>(memory, y);
  CellEquations<Model, T, Terms> cell(y, load_stimulus<Model, T>(constants, memory), terms,
                                      constants.factors, memory);
  cell.set_implicit_step(constants.method != CellMethod::forward_euler ? step.dt : Real(0));
  constants.model.rates(cell);
  if (terms.missed()) return false;
  if (memory.is_long) {
    T excess = excess_change(0, y[0], cell.drive[0] * dt, dt);
    KORDIS_UNROLL
    for (int i = gates + 1; i < states; ++i) {
      if (!cell.is_gate[i]) excess = max(excess, excess_change(i, y[i], cell.drive[i] * dt, dt));
    }
    if (any(excess > 0)) return false;
  }

  bool const exponential = constants.method != CellMethod::forward_euler;
  memory.state_stride = afresh(where.state_stride);
  // A GPU stores the other states before the gates, which frees their registers. A CPU is a
  // twentieth faster in the order of the states.
  auto const store_other = [&](int i) {
    store_sum<Model>(
        memory, i, y[i],
        cell.drive[i] * (cell.is_gate[i] ? gate_step(cell.decay_rate[i], dt, exponential) : dt));
  };
  store_other(0);
  KORDIS_UNROLL
  for (int i = gates + 1; i < states; ++i) {
    if (T::width == 1) store_other(i);
  }

  // A GPU reads the gates again, and so does not hold them while the currents are computed. A
  // store might alias the table, so it loads several gates' entries before it stores one.
  constexpr int at_once = T::width == 1 ? 6 : 1;
  KORDIS_UNROLL
  for (int first = 0; first < gates; first += at_once) {
    T next[at_once];
    KORDIS_UNROLL
    for (int k = 0; k < at_once; ++k) {
      int const gate = first + k < gates ? first + k : first;
      T const old =
          T::width > 1 ? y[gate + 1] : T::load(memory.states + gate * memory.state_stride);
      T const stored = terms.column(2 * gate + 1);
      next[k] = old + (terms.column(2 * gate) - old) *
                          (holds_rates ? gate_step(stored, dt, exponential) : stored);
    }
    KORDIS_UNROLL
    for (int k = 0; k < at_once; ++k) {
      if (first + k < gates) next[k].store(memory.states + (first + k) * memory.state_stride);
    }
  }
  KORDIS_UNROLL
  for (int i = gates + 1; i < states; ++i) {
    if (T::width > 1) store_other(i);
  }
  return true;
}

}  // namespace kordis::detail
