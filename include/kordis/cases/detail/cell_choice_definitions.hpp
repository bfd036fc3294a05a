#pragma once

#include <array>
#include <string>
#include <vector>

#include "kordis/cases/detail/cell_choice.hpp"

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
                                                ModelInfo const& info) {
  auto const fail = [&](std::string const& problem) {
    throw InputError(path.string() + ": " + problem);
  };
  std::vector<double> state;
  try {
    auto const saved = cases::Summary::parse(read_text_file(path), nullptr, true, true);
    if (!saved.contains("format") || saved["format"] != cell_state_format)
      fail("not a saved cell state");
    if (saved.at("version") != cell_state_version) {
      fail("its version is " + saved["version"].dump() + "; it was written by a newer Kordis");
    }
    if (saved.at("model") != model)
      fail("is a state of " + saved["model"].dump() + ", not of " + model);
    for (auto const& name : info.state_names) {
      auto const& states = saved.at("states");
      if (!states.contains(name) || !states[name].is_number())
        fail("has no number for the state " + name);
      state.push_back(states[name].get<double>());
    }
  } catch (cases::Summary::exception const& error) {
    std::string const message = error.what();
    fail(message.substr(message.find(']') + 2));
  }
  return state;
}

}  // namespace kordis::detail
