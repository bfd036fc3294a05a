#pragma once

// A model says nothing of what its states and parameters mean, so that is found out from its rates
// at states of our choosing.

#include <string>
#include <vector>

#include "kordis/cells/model_info.hpp"
#include "kordis/core/detail/text.hpp"

namespace kordis::detail {

/// Whether state i is named after `ion`, in lower case, and starts above 0.
inline bool is_concentration_of(ModelInfo const& info, std::size_t i, char const* ion) {
  return info.initial_state[i] > 0 && lowercase(info.state_names[i]).rfind(ion, 0) == 0;
}

inline bool is_concentration(ModelInfo const& info, std::size_t i) {
  return is_concentration_of(info, i, "ca") || is_concentration_of(info, i, "na") ||
         is_concentration_of(info, i, "k") || is_concentration_of(info, i, "cl") ||
         is_concentration_of(info, i, "mg");
}

/// Whether state i could be a gate, or another share of something.
inline bool may_be_share(ModelInfo const& info, std::size_t i) {
  double const first = info.initial_state[i];
  return i > 0 && first >= 0 && first <= 1 && !is_concentration(info, i);
}

/// The initial state at many voltages, with low and high calcium, and with all that may be shares
/// at each of `levels` in turn.
inline std::vector<std::vector<double>> trial_states(ModelInfo const& info,
                                                     std::vector<double> const& levels) {
  std::vector<std::vector<double>> all;
  for (double const level : levels) {
    for (double const calcium : {1.0, 1000.0}) {
      auto state = info.initial_state;
      for (std::size_t i = 1; i < state.size(); ++i) {
        if (may_be_share(info, i)) state[i] = level;
        if (is_concentration_of(info, i, "ca")) state[i] *= calcium;
      }
      // Rates often have a removable singularity at a round voltage.
      for (int k = -12; k <= 8; ++k) {
        state[0] = 10 * k + 0.37;
        all.push_back(state);
      }
    }
  }
  return all;
}

}  // namespace kordis::detail
