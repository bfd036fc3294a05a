#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "kordis/core/detail/text.hpp"

namespace kordis::detail {

/// The same for all spellings of a current, such as IKr, i_Kr and I_kr, or INab and IbNa.
inline std::string current_key(std::string_view name) {
  std::string key = lowercase(name);
  key.erase(std::remove(key.begin(), key.end(), '_'), key.end());
  if (key == "inab") return "ibna";
  return key == "icab" ? "ibca" : key;
}

/// A current as a model spells it, or nothing.
inline std::string spelling_among(std::vector<std::string> const& currents,
                                  std::string const& name) {
  if (std::count(currents.begin(), currents.end(), name) > 0) return name;
  for (auto const& current : currents) {
    if (current_key(current) == current_key(name)) return current;
  }
  return {};
}

}  // namespace kordis::detail
