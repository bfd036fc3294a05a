#pragma once

// The two objects through which a cell model states its equations; docs/cells.md describes them.
// Every index is a constant once a model is inlined, so their arrays live in registers.

#include <array>
#include <cstdint>
#include <type_traits>

#include "kordis/core/detail/pack.hpp"

namespace kordis::detail {

template <class Model>
struct Shape {
  static constexpr int states = static_cast<int>(Model::state_names.size());
  static constexpr int currents = static_cast<int>(Model::current_names.size());
  static constexpr int gates = Model::voltage_gate_count;
  static constexpr int terms = Model::voltage_term_count;
  /// What depends on the voltage alone: two numbers for each gate, then the terms.
  static constexpr int columns = 2 * gates + terms;
  static_assert(gates >= 0 && gates < states, "state 0 is the voltage, and the gates follow it");
};

constexpr int at_least_one(int count) { return count > 0 ? count : 1; }

template <class Model, class = void>
inline constexpr bool has_prepare = false;
template <class Model>
inline constexpr bool has_prepare<Model, std::void_t<decltype(&Model::prepare)>> = true;

template <class Model>
Model prepared(Model model) {
  if constexpr (has_prepare<Model>) model.prepare();
  return model;
}

/// What a model's `voltage_terms` fills in.
template <class Model, class T, class Entry = T>
class VoltageTerms {
 public:
  KORDIS_INLINE void gate(int state, T const& steady, T const& tau) {
    put(2 * (state - 1), steady);
    put(2 * (state - 1) + 1, 1 / tau);
  }
  KORDIS_INLINE void gate_from_rates(int state, T const& alpha, T const& beta) {
    put(2 * (state - 1), alpha / (alpha + beta));
    put(2 * (state - 1) + 1, alpha + beta);
  }
  KORDIS_INLINE void term(int index, T const& value) {
    put(2 * Shape<Model>::gates + index, value);
  }

  Entry columns[at_least_one(Shape<Model>::columns)];

 private:
  KORDIS_INLINE void put(int column, T const& value) {
    if constexpr (std::is_same_v<Entry, T>) {
      columns[column] = value;
    } else {
      columns[column] = value[0];
    }
  }
};

/// The share of its distance to the steady state that a gate covers in one step.
template <class T>
KORDIS_INLINE T gate_step(T const& decay_rate, T const& dt, bool exponential) {
  return exponential ? -expm1(-dt * decay_rate) : dt * decay_rate;
}

template <class Model, class T>
KORDIS_OUTLINED void evaluate_voltage_terms(Model const& model, T const& voltage,
                                            VoltageTerms<Model, T>& out) {
  model.voltage_terms(voltage, out);
}

/// Inlined, so that the compiler drops the other columns.
template <class Model, class T>
KORDIS_INLINE T evaluate_column(Model const& model, int c, T const& voltage) {
  VoltageTerms<Model, T> all;
  model.voltage_terms(voltage, all);
  return all.columns[c];
}

/// Voltage terms straight from the model's equations.
template <class Model, class T>
class DirectTerms {
 public:
  KORDIS_INLINE DirectTerms(Model const& model, T const& voltage) : model_(model) {
    evaluate_voltage_terms(model, voltage, values_);
  }
  KORDIS_INLINE T column(int c) const { return values_.columns[c]; }

  KORDIS_INLINE T column_at(int c, T const& voltage) const {
    return evaluate_column(model_, c, voltage);
  }
  KORDIS_INLINE static bool missed() { return false; }

 private:
  Model const& model_;
  VoltageTerms<Model, T> values_;
};

/// Factors on a model's currents: one for all cells, times a column of per-cell ones if it has one.
template <class Model, class Real>
struct CurrentFactors {
  Real uniform[at_least_one(Shape<Model>::currents)];
  int column[at_least_one(Shape<Model>::currents)];  ///< or -1
};

/// Where the values of one pack of cells are. Each is contiguous across the pack.
template <class Real>
struct PackMemory {
  Real* voltage;
  Real* states;
  std::int64_t state_stride;
  Real const* stimulus;  ///< or null
  Real const* factors;
  std::int64_t factor_stride;
  bool is_long = false;  ///< whether they try a long step
};

/// What a model's `rates` reads and fills in.
template <class Model, class T, class Terms>
class CellEquations {
  using Real = typename T::Value;
  static constexpr int states = Shape<Model>::states;

 public:
  using Number = T;

  KORDIS_INLINE CellEquations(T const (&y)[states], T const& stimulus, Terms& terms,
                              CurrentFactors<Model, Real> const& factors,
                              PackMemory<Real> const& memory)
      : y_(y), stimulus_(stimulus), terms_(terms), factors_(factors), memory_(memory) {}

  KORDIS_INLINE T state(int index) const { return y_[index]; }
  KORDIS_INLINE T stimulus() const { return stimulus_; }
  KORDIS_INLINE T term(int index) const { return terms_.column(2 * Shape<Model>::gates + index); }
  KORDIS_INLINE T term(int index, T const& voltage) {
    return terms_.column_at(2 * Shape<Model>::gates + index, voltage);
  }

  KORDIS_INLINE T scale(int current) const {
    T const uniform = factors_.uniform[current];
    int const column = factors_.column[current];
    if (column < 0) return uniform;
    return uniform * T::load(memory_.factors + column * afresh(memory_.factor_stride));
  }
  KORDIS_INLINE T current(int index, T const& value) {
    currents[index] = scale(index) * value;
    return currents[index];
  }

  KORDIS_INLINE void rate(int state, T const& value) {
    is_gate[state] = false;
    drive[state] = value;
    decay_rate[state] = 0;
  }
  KORDIS_INLINE void gate(int state, T const& steady, T const& tau) {
    is_gate[state] = true;
    drive[state] = steady - y_[state];
    decay_rate[state] = 1 / tau;
  }

  /// The step over which a model solves for its stiff states; 0 when their plain rates are wanted.
  KORDIS_INLINE T implicit_step() const { return implicit_step_; }
  KORDIS_INLINE void set_implicit_step(Real step) { implicit_step_ = step; }
  /// A state's change over `implicit_step()`, divided by that step.
  KORDIS_INLINE void mean_rate(int state, T const& value) {
    rate(state, value);
    is_mean[state] = true;
  }

  // The results. A gate's drive is its distance to the steady state; another state's is its rate.
  bool is_gate[states];
  bool is_mean[states] = {};
  T drive[states];
  T decay_rate[states];
  T currents[at_least_one(Shape<Model>::currents)];

 private:
  T const (&y_)[states];
  T stimulus_;
  Real implicit_step_ = 0;
  Terms& terms_;
  CurrentFactors<Model, Real> const& factors_;
  PackMemory<Real> const& memory_;
};

}  // namespace kordis::detail
