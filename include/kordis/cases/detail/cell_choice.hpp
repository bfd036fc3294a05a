#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

#include "kordis/cases/cell_choice.hpp"
#include "kordis/cases/report.hpp"
#include "kordis/cells/catalog.hpp"
#include "kordis/cells/detail/current_names.hpp"
#include "kordis/cells/detail/state_bounds.hpp"
#include "kordis/core/detail/linkage.hpp"
#include "kordis/io/detail/input_file.hpp"

namespace kordis::detail {

/// In the order of `CellMethod`.
inline constexpr std::array cell_method_names{"euler", "rush-larsen", "grl1", "grl2"};

inline constexpr char const* cell_state_format = "kordis-cell-state";
inline constexpr int cell_state_version = 1;

KORDIS_ONCE void write_cell_state(Path const& path, std::string const& model, ModelInfo const& info,
                                  std::vector<double> const& state, cases::Summary const& pacing);

/// Refuses a state that no cell could be in. `rates` tell the gates from other states.
KORDIS_ONCE std::vector<double> read_cell_state(Path const& path, std::string const& model,
                                                ModelInfo const& info,
                                                StateRates const& rates = {});

template <class Exec>
struct ChosenCells {
  NamedModel<Exec> model;
  CellOptions options;
};

/// Factors under any spelling of their currents, as the model spells them. Refuses an unknown name.
KORDIS_ONCE std::map<std::string, double> factors_in_model(
    std::map<std::string, double> const& given, std::string const& model, ModelInfo const& info);

/// Checks every name, and reads the saved state.
template <class Exec>
ChosenCells<Exec> choose_cells(ModelCatalog<Exec> const& catalog, cases::CellChoice const& choice) {
  ChosenCells<Exec> chosen{
      catalog.find(choice.model),
      {static_cast<CellMethod>(index_of("method", choice.method, cell_method_names)),
       choice.lookup_tables}};
  for (auto const& [name, value] : choice.parameters) chosen.model.set_parameter(name, value);
  chosen.options.current_factors =
      factors_in_model(choice.current_factors, chosen.model.name(), chosen.model.info());
  chosen.model.currents({}, chosen.options.current_factors);
  if (!choice.initial_state.empty()) {
    chosen.options.initial_state =
        read_cell_state(choice.initial_state, chosen.model.name(), chosen.model.info(),
                        [&](auto const& state) { return chosen.model.derivatives(state); });
  }
  return chosen;
}

}  // namespace kordis::detail

#ifndef KORDIS_COMPILED
#include "kordis/cases/detail/cell_choice_definitions.hpp"
#endif
