#pragma once

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "kordis/cases/detail/cell_choice.hpp"
#include "kordis/io/detail/nesting.hpp"
#include "kordis/io/detail/scanner.hpp"

namespace kordis::detail {

KORDIS_ONCE void write_cell_state(Path const& path, std::string const& model, ModelInfo const& info,
                                  std::vector<double> const& state, cases::Summary const& pacing) {
  cases::Summary saved{{"format", cell_state_format},
                       {"version", cell_state_version},
                       {"model", model},
                       {"pacing", pacing}};
  for (std::size_t i = 0; i < state.size(); ++i) saved["states"][info.state_names[i]] = state[i];
  cases::write_summary(path, saved);
}

KORDIS_ONCE std::vector<double> read_cell_state(Path const& path, std::string const& model,
                                                ModelInfo const& info, StateRates const& rates) {
  auto const fail = [&](std::string const& problem) {
    throw InputError(path.string() + ": " + problem);
  };
  constexpr double most_bytes = 1e6;
  std::error_code unknown;
  if (auto const bytes = std::filesystem::file_size(path, unknown); !unknown && bytes > most_bytes)
    fail("is larger than the limit of 1 MB for a saved cell state");
  std::string const content = read_text_file(path);
  require_shallow(content, path.string());
  // The parser would keep the last of two equal keys.
  using Event = cases::Summary::parse_event_t;
  std::vector<std::set<std::string>> keys;
  auto const watch = [&](int /*depth*/, Event event, cases::Summary& item) {
    if (event == Event::object_start) keys.emplace_back();
    if (event == Event::object_end) keys.pop_back();
    if (event == Event::key && !keys.back().insert(item.get<std::string>()).second)
      fail("has " + excerpt(item.get<std::string>()) + " twice");
    return true;
  };
  std::vector<double> state;
  try {
    auto const saved = cases::Summary::parse(content, watch, true, true);
    if (!saved.contains("format") || saved["format"] != cell_state_format)
      fail("not a saved cell state");
    if (saved.at("version") != cell_state_version) {
      fail("its version is " + saved["version"].dump() + "; it was written by a newer Kordis");
    }
    if (saved.at("model") != model)
      fail("is a state of " + saved["model"].dump() + ", not of " + model);
    auto const& names = info.state_names;
    auto const& states = saved.at("states");
    if (!states.is_object()) fail("its states must be numbers by name");
    for (auto const& entry : states.items()) {
      if (std::count(names.begin(), names.end(), entry.key()) == 0)
        fail(unknown_name("state", entry.key().substr(0, 100), names));
    }
    for (auto const& entry : saved.items()) {
      if (std::count(names.begin(), names.end(), entry.key()) > 0)
        fail("the state " + entry.key() + " stands outside \"states\"");
    }
    for (auto const& name : names) {
      if (!states.contains(name) || !states[name].is_number())
        fail("has no number for the state " + name);
      state.push_back(states[name].get<double>());
    }
  } catch (cases::Summary::exception const& error) {
    std::string const message = error.what();
    fail(message.substr(message.find(']') + 2));
  }
  with_context(path.string(), [&] { require_possible_state(info, rates, state); });
  return state;
}

KORDIS_ONCE std::map<std::string, double> factors_in_model(
    std::map<std::string, double> const& given, std::string const& model, ModelInfo const& info) {
  std::map<std::string, double> factors;
  std::map<std::string, std::string> spellings;
  for (auto const& [name, factor] : given) {
    if (!scale_by_name(name, factor, model, info.current_names, factors))
      throw InputError(unknown_name("current", name, info.current_names));
    require_not_negative("the factor on " + name, factor);
    // A region's factor replaces the tissue's only under the same name.
    auto const& first =
        spellings.emplace(spelling_among(info.current_names, name), name).first->second;
    if (lowercase(first) != lowercase(name))
      throw InputError(text(first, " and ", name, " are one current; spell it in one way"));
  }
  return factors;
}

}  // namespace kordis::detail
