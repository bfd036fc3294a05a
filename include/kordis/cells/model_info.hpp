#pragma once

#include <string>
#include <utility>
#include <vector>

#include "kordis/cells/detail/substeps.hpp"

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
  /// The longest step at which the model is known to be accurate, or 0 if it states none.
  double longest_step_ms = 0;
};

/// Into how many equal parts a model's cells divide a step of `dt_ms`, so that none is longer than
/// its `longest_step_ms`. Steppers and populations do so by themselves.
/// \throws InputError for a step that is not positive, or that needs over a million parts
inline int cell_substeps(ModelInfo const& model, double dt_ms) {
  return detail::substeps(dt_ms, model.longest_step_ms);
}

}  // namespace kordis
