#pragma once

#include <algorithm>
#include <array>
#include <map>
#include <string>
#include <vector>

#include "kordis/cells/detail/evaluation.hpp"
#include "kordis/core/detail/require.hpp"

namespace kordis::detail {

template <class Model>
[[gnu::noinline]] std::array<double, Shape<Model>::currents> current_factors(
    std::map<std::string, double> const& by_name) {
  std::array<double, Shape<Model>::currents> factors{};
  factors.fill(1);
  for (auto const& [name, factor] : by_name) {
    require_not_negative("the factor on " + name, factor);
    factors.at(index_of("current", name, Model::current_names)) *= factor;
  }
  return factors;
}

template <class Model>
std::array<double, Shape<Model>::states> initial_state(Model const& model,
                                                       std::vector<double> const& given) {
  std::array<double, Shape<Model>::states> state = model.initial_state();
  if (!given.empty() && given.size() != state.size()) {
    throw InputError(
        text("the initial state has ", given.size(), " values, and the model ", state.size()));
  }
  std::copy(given.begin(), given.end(), state.begin());
  return state;
}

}  // namespace kordis::detail
