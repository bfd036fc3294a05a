#pragma once

#include <cmath>
#include <type_traits>

#include "kordis/core/detail/require.hpp"
#include "kordis/core/detail/steps.hpp"

namespace kordis::detail {

/// The model's `longest_step_ms`, or 0 if it states none.
template <class Model, class = void>
inline constexpr double longest_step_of = 0;
template <class Model>
inline constexpr double longest_step_of<Model, std::void_t<decltype(Model::longest_step_ms)>> =
    Model::longest_step_ms;

template <class Model, class = void>
inline constexpr bool needs_double = false;
template <class Model>
inline constexpr bool needs_double<Model, std::void_t<decltype(Model::needs_double)>> =
    Model::needs_double;

inline int substeps(double dt_ms, double longest_step_ms) {
  require_positive("the time step", dt_ms);
  if (!(longest_step_ms > 0 && dt_ms > longest_step_ms)) return 1;
  double const count = std::ceil(in_steps(dt_ms, longest_step_ms));
  if (count > 1e6) {
    throw InputError(text("a time step of ", dt_ms, " ms is over a million of the cell model's, ",
                          "which are ", longest_step_ms, " ms long"));
  }
  return static_cast<int>(count);
}

}  // namespace kordis::detail
