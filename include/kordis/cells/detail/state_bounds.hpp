#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <vector>

#include "kordis/cells/detail/trial_states.hpp"
#include "kordis/core/error.hpp"

namespace kordis::detail {

/// A model's rates at a state. It gives none if they are not known.
using StateRates = std::function<std::vector<double>(std::vector<double> const&)>;

/// Whether the rate of state i at `bound`, which is 0 or 1, never leads out of that range.
inline bool is_held_by(ModelInfo const& info, StateRates const& rates, std::size_t i, double bound,
                       std::vector<double> const& levels) {
  bool is_seen = false;
  for (auto& state : trial_states(info, levels)) {
    state[i] = bound;
    auto const all = rates(state);
    if (!std::isfinite(all[i])) continue;
    if (bound == 0 ? all[i] < 0 : all[i] > 0) return false;
    is_seen = true;
  }
  return is_seen;
}

/// Why state i cannot have this value, or null.
inline char const* impossible_value(ModelInfo const& info, StateRates const& rates, std::size_t i,
                                    double value) {
  double const first = info.initial_state[i];
  if (!std::isfinite(value)) return "it must be finite";
  if (i == 0) return std::abs(value) > 250 ? "a voltage lies between -250 and 250 mV" : nullptr;
  if (is_concentration(info, i)) {
    // A store that empties, as ToR-ORd's junctional SR does in M cells, may overshoot a little.
    if (value < -1e-3 * first) return "a concentration cannot be negative";
    bool const is_steady_ion = first >= 1 && !is_concentration_of(info, i, "ca");
    bool const is_far = info.state_names[i] == "Cai"
                            ? value > std::max(0.05, 300 * first)
                            : value > (is_steady_ion ? 50 * first : std::max(500.0, 1e5 * first));
    return is_far || (is_steady_ion && value < first / 50)
               ? "that is far from any value of this concentration; check its unit"
               : nullptr;
  }
  // An explicit step may overshoot a little.
  double const excess = std::abs(value - 0.5) - 0.5;
  if (!may_be_share(info, i) || excess <= 0.01) return nullptr;
  // A state of a Markov chain is held only while the others leave it room.
  auto const levels = excess > 10 ? std::vector{0.0} : std::vector{0.0, 0.5, 1.0};
  bool const has_rates = rates && !rates(info.initial_state).empty();
  return !has_rates || is_held_by(info, rates, i, value < 0 ? 0 : 1, levels)
             ? "it is a gate or a share, and lies between 0 and 1"
             : nullptr;
}

/// Refuses a state that no cell of the model could be in. Without `rates`, all that start
/// between 0 and 1 and are no concentrations count as gates.
inline void require_possible_state(ModelInfo const& info, StateRates const& rates,
                                   std::vector<double> const& state) {
  for (std::size_t i = 0; i < state.size(); ++i) {
    if (char const* const cause = impossible_value(info, rates, i, state[i])) {
      throw InputError(text("the state ", info.state_names[i], " is ", state[i], ", but ", cause,
                            ". The model starts it at ", info.initial_state[i]));
    }
  }
  if (!rates) return;
  auto const usual = rates(info.initial_state);
  auto const given = rates(state);
  for (std::size_t i = 0; i < given.size(); ++i) {
    if (std::isfinite(usual[i]) && !std::isfinite(given[i])) {
      throw InputError(text("the rate of ", info.state_names[i],
                            " is not finite in this state; is a concentration 0?"));
    }
  }
}

}  // namespace kordis::detail
