#pragma once

// Generalised Rush-Larsen (Sundnes, Artebrant, Skavhaug and Tveito 2009): each state follows the
// exact solution of its own equation, linearised in that state with the others held. That would
// not keep the sums of a model's stiff groups, so those take an implicit step in each stage.

#include "kordis/cells/detail/integrators.hpp"

namespace kordis::detail {

/// Each state's rate, and the derivative of that rate by the same state.
template <class Model, class T>
struct Linearised {
  T rate[Shape<Model>::states];
  T slope[Shape<Model>::states];
  bool is_gate[Shape<Model>::states] = {};
  bool is_mean[Shape<Model>::states] = {};  ///< whether the model has solved for the state
};

KORDIS_INLINE int stage_count(CellMethod method) { return method == CellMethod::grl2 ? 2 : 1; }

/// Gates state their slope. The others get it from a difference, at one more evaluation each; the
/// loops are arranged so that the model is inlined only once.
template <class T, class Terms, class Model, class Real>
KORDIS_INLINE bool linearise(StepConstants<Model, Real> const& constants,
                             PackMemory<Real> const& memory, T (&y)[Shape<Model>::states],
                             Linearised<Model, T>& out) {
  constexpr int states = Shape<Model>::states;
  constexpr int gates = Shape<Model>::gates;
  constexpr double root_epsilon = sizeof(Real) == 8 ? 1.5e-8 : 3.5e-4;
  T const stimulus = load_stimulus<Model, T>(constants, memory);
  T const voltage_nudge = 100 * root_epsilon;
  Real const dt = memory.is_long ? constants.long_dt : constants.dt;
  auto& is_gate = out.is_gate;

  // The first pass evaluates at y, marked -1, and then nudges each state after the gates. Only the
  // second, which nudges the voltage, needs new voltage terms.
  for (int pass = 0; pass < 2; ++pass) {
    TermSource<Terms> source;
    Terms terms = source.at(constants, pass == 0 ? y[0] : y[0] + voltage_nudge);
    for (int k = pass - 1; k < (pass == 0 ? states : 1); k = k < 0 ? gates + 1 : k + 1) {
      if (k >= 0 && (is_gate[k] || out.is_mean[k])) continue;
      int const nudged = k < 0 ? 0 : k;
      T const kept = y[nudged];
      if (k >= 0) y[k] += k == 0 ? voltage_nudge : root_epsilon * max(abs(kept), 1e-4);
      CellEquations<Model, T, Terms> cell(y, stimulus, terms, constants.factors, memory);
      cell.set_implicit_step(dt / static_cast<Real>(stage_count(constants.method)));
      constants.model.rates(cell);
      T const nudge = y[nudged] - kept;
      y[nudged] = kept;
      if (k >= 0) {
        out.slope[k] = (cell.drive[k] - out.rate[k]) / nudge;
        continue;
      }
      KORDIS_UNROLL
      for (int i = 0; i < states; ++i) {
        bool const by_voltage = i != 0 && i <= gates;
        is_gate[i] = by_voltage || cell.is_gate[i];
        T const decay_rate = by_voltage ? terms.column(2 * i - 1) : cell.decay_rate[i];
        T const drive = by_voltage ? terms.column(2 * i - 2) - y[i] : cell.drive[i];
        out.rate[i] = is_gate[i] ? drive * decay_rate : drive;
        out.slope[i] = -decay_rate;
        out.is_mean[i] = cell.is_mean[i];
      }
    }
    if (terms.missed()) return false;
  }
  return true;
}

/// Returns false, having changed nothing, if a voltage is outside the table or a long step is too
/// long. Its table holds rates, and so serves any step.
template <class T, class Terms, class Model, class Real>
KORDIS_OUTLINED bool generalised_step(StepConstants<Model, Real> const& constants,
                                      PackMemory<Real> const& memory) {
  constexpr int states = Shape<Model>::states;
  T start[states];
  T y[states];
  T change[states];
  load_states<Model>(memory, start);
  for (int i = 0; i < states; ++i) change[i] = 0;
  int const stages = stage_count(constants.method);
  Real const dt = memory.is_long ? constants.long_dt : constants.dt;
  for (int left = stages; left > 0; --left) {
    for (int i = 0; i < states; ++i) y[i] = start[i] + change[i];
    Linearised<Model, T> at;
    if (!linearise<T, Terms>(constants, memory, y, at)) return false;
    T const span = dt / static_cast<Real>(left);
    for (int i = 0; i < states; ++i) {
      if (at.is_mean[i]) {
        change[i] += dt / static_cast<Real>(stages) * at.rate[i];
      } else {
        change[i] =
            span * (at.rate[i] - at.slope[i] * change[i]) / x_over_expm1(at.slope[i] * span);
      }
      if (memory.is_long && !at.is_gate[i] && any(excess_change(i, start[i], change[i], T(dt)) > 0))
        return false;
    }
  }
  for (int i = 0; i < states; ++i) store_sum<Model>(memory, i, start[i], change[i]);
  return true;
}

}  // namespace kordis::detail
