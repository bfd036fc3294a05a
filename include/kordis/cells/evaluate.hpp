#pragma once

#include <array>

#include "kordis/cells/detail/evaluation.hpp"

namespace kordis {

/// One cell's states, in the order of `state_names`.
template <class Model>
using CellState = std::array<double, detail::Shape<Model>::states>;

/// A number for each current, in the order of `current_names`.
template <class Model>
using CurrentValues = std::array<double, detail::Shape<Model>::currents>;

/// What `evaluate_cell` gives.
template <class Model>
struct CellRates {
  CellState<Model> derivatives;   ///< per ms, in the order of `state_names`
  CurrentValues<Model> currents;  ///< A/F, in the order of `current_names`
};

/// The model's equations for one cell, on the host, in double and without tables.
/// `factors`, if given, scale the currents.
template <class Model>
CellRates<Model> evaluate_cell(Model const& model, CellState<Model> const& state,
                               double stimulus_A_per_F = 0,
                               CurrentValues<Model> const* factors = nullptr) {
  using Shape = detail::Shape<Model>;
  using T = detail::Pack<double, 1>;
  using Terms = detail::DirectTerms<Model, T>;
  Model const ready = detail::prepared(model);
  T y[Shape::states];
  for (int i = 0; i < Shape::states; ++i) y[i] = state[i];
  detail::CurrentFactors<Model, double> scaling{};
  for (int k = 0; k < Shape::currents; ++k) {
    scaling.uniform[k] = factors != nullptr ? (*factors)[k] : 1;
    scaling.column[k] = -1;
  }
  detail::PackMemory<double> const unused{};
  Terms terms(ready, y[0]);
  detail::CellEquations<Model, T, Terms> cell(y, stimulus_A_per_F, terms, scaling, unused);
  ready.rates(cell);

  CellRates<Model> rates{};
  for (int i = 0; i < Shape::states; ++i) {
    if (i >= 1 && i <= Shape::gates) {
      rates.derivatives[i] = ((terms.column(2 * i - 2) - y[i]) * terms.column(2 * i - 1))[0];
    } else {
      rates.derivatives[i] = (cell.drive[i] * (cell.is_gate[i] ? cell.decay_rate[i] : 1))[0];
    }
  }
  for (int k = 0; k < Shape::currents; ++k) rates.currents[k] = cell.currents[k][0];
  return rates;
}

}  // namespace kordis
