#pragma once

#include <cmath>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "kordis/cells/detail/parameter_list.hpp"
#include "kordis/core/detail/require.hpp"

namespace kordis {

/// A model's parameters and their values, in its own order.
template <class Model>
std::vector<std::pair<std::string, double>> parameters_of(Model model) {
  auto const list = detail::list_parameters(model);
  std::vector<std::pair<std::string, double>> all;
  for (std::size_t k = 0; k < list.names.size(); ++k)
    all.emplace_back(list.names[k], *list.values[k]);
  return all;
}

/// Takes effect in the steppers and populations that are made from `model` afterwards.
/// \throws InputError for an unknown name, or a value that is not finite
template <class Model>
void set_parameter(Model& model, std::string_view name, double value) {
  auto const list = detail::list_parameters(model);
  double* const parameter = list.values[detail::index_of("parameter", name, list.names)];
  if (!std::isfinite(value)) throw InputError(detail::text("parameter ", name, " must be finite"));
  *parameter = value;
}

}  // namespace kordis
