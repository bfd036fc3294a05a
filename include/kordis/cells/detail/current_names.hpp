#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "kordis/core/detail/text.hpp"

namespace kordis::detail {

/// The same for IKr, i_Kr and I_kr.
inline std::string plain_name(std::string_view name) {
  std::string plain = lowercase(name);
  plain.erase(std::remove(plain.begin(), plain.end(), '_'), plain.end());
  return plain;
}

/// The same for all names of a current, such as INab and IbNa.
inline std::string current_key(std::string_view name) {
  static std::map<std::string, std::string> const synonyms{{"inab", "ibna"}, {"icab", "ibca"},
                                                           {"ica", "ical"},  {"icalca", "ical"},
                                                           {"iki", "ik1"},   {"incx", "inaca"}};
  std::string const plain = plain_name(name);
  auto const found = synonyms.find(plain);
  return found == synonyms.end() ? plain : found->second;
}

/// A current as a model spells it, or nothing. The closest spelling wins.
inline std::string spelling_among(std::vector<std::string> const& currents,
                                  std::string const& name) {
  if (std::count(currents.begin(), currents.end(), name) > 0) return name;
  for (auto* const key_of : {plain_name, current_key}) {
    for (auto const& current : currents) {
      if (key_of(current) == key_of(name)) return current;
    }
  }
  return {};
}

/// The currents of a model that a factor on `name` scales, or none. A CellML file may list the
/// sodium and potassium that pass the L-type channel apart from its calcium, and a block of the
/// channel must stop those too. The built-in models see to that themselves.
inline std::vector<std::string> currents_scaled_by(std::string const& name,
                                                   std::string const& model,
                                                   std::vector<std::string> const& currents) {
  auto const ours = spelling_among(currents, name);
  if (ours.empty()) return {};
  std::vector<std::string> scaled{ours};
  bool const is_loaded = model.find('@') != std::string::npos;
  if (!is_loaded || current_key(name) != "ical") return scaled;
  for (char const* part : {"ICaNa", "ICaK", "ICaLNa", "ICaLK"}) {
    if (auto const found = spelling_among(currents, part); !found.empty()) scaled.push_back(found);
  }
  return scaled;
}

/// Multiplies the `factors` of those currents. Returns false if there are none.
inline bool scale_by_name(std::string const& name, double factor, std::string const& model,
                          std::vector<std::string> const& currents,
                          std::map<std::string, double>& factors) {
  auto const scaled = currents_scaled_by(name, model, currents);
  for (auto const& current : scaled) factors.try_emplace(current, 1).first->second *= factor;
  return !scaled.empty();
}

}  // namespace kordis::detail
