#pragma once

#include <map>
#include <string>
#include <vector>

namespace kordis {

/// How a cell's states take a step.
enum class CellMethod {
  forward_euler,  ///< for every state; it needs a very short step
  rush_larsen,    ///< exponential for gates, implicit for stiff groups, else forward Euler
  grl1,           ///< generalised Rush-Larsen: exponential for every state, linearised in itself
  grl2,           ///< the same about the middle of the step, which is of second order
};

/// What all cells of a stepper or a population share.
struct CellOptions {
  CellMethod method = CellMethod::rush_larsen;  ///< of each step
  /// Interpolate what depends on the voltage alone, instead of evaluating it.
  bool lookup_tables = true;
  /// Factors on currents, by the model's `current_names`.
  std::map<std::string, double> current_factors = {};
  /// In the order of the model's `state_names`; empty for its own.
  std::vector<double> initial_state = {};
};

}  // namespace kordis
