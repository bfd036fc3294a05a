#pragma once

#include <string>
#include <utility>
#include <vector>

namespace kordis {

/// What a model says about itself.
struct ModelInfo {
  std::vector<std::string> state_names;                    ///< the first is "V"
  std::vector<std::string> current_names;                  ///< that factors can scale
  std::vector<std::pair<std::string, double>> parameters;  ///< names and values
  std::vector<double> initial_state;                       ///< in the order of `state_names`
  double stimulus_duration_ms = 1;                         ///< of the usual pulse
  double stimulus_amplitude_A_per_F = 50;                  ///< of the usual pulse
  double bytes_per_cell = 0;                               ///< in double precision
};

}  // namespace kordis
