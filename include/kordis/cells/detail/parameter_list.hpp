#pragma once

#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace kordis::detail {

struct ParameterList {
  std::vector<std::string> names;
  std::vector<double*> values;

  void operator()(char const* name, double& value) {
    names.emplace_back(name);
    values.push_back(&value);
  }
};

template <class Model, class = void>
inline constexpr bool has_parameters = false;
template <class Model>
inline constexpr bool has_parameters<Model, std::void_t<decltype(std::declval<Model&>().parameters(
                                                std::declval<ParameterList&>()))>> = true;

template <class Model>
ParameterList list_parameters([[maybe_unused]] Model& model) {
  ParameterList list;
  if constexpr (has_parameters<Model>) model.parameters(list);
  return list;
}

}  // namespace kordis::detail
