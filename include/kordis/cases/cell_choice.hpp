#pragma once

#include <filesystem>
#include <map>
#include <string>

namespace kordis::cases {

/// A cell model and its settings, as a user names them.
struct CellChoice {
  std::string model;                              ///< its name in the catalog, such as "tp06-epi"
  std::map<std::string, double> parameters;       ///< by name, in the model's units
  std::map<std::string, double> current_factors;  ///< by the name of the current that each scales
  std::filesystem::path initial_state;            ///< a saved state, or empty
  std::string method = "rush-larsen";             ///< or euler, grl1, grl2
  bool lookup_tables = true;  ///< whether functions of the voltage are tabulated
};

}  // namespace kordis::cases
