#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "kordis/cases/detail/drug_table.hpp"
#include "kordis/core/detail/linkage.hpp"
#include "kordis/core/detail/require.hpp"
#include "kordis/io/detail/csv.hpp"
#include "kordis/io/detail/input_file.hpp"

namespace kordis::detail {

inline constexpr std::size_t max_population_cells = 10'000'000;

/// One cell for each row of a table, with a factor on some currents and a value of some parameters.
struct PopulationTable {
  std::vector<std::string> names;
  std::map<std::string, std::vector<double>> factors;
  std::map<std::string, std::vector<double>> parameters;
  std::vector<std::string> titles;   ///< of all columns but that of the names
  std::vector<std::string> copies;   ///< of each row's fields in those, as CSV after a comma
  std::vector<std::string> lacking;  ///< currents that a drug blocks, and the model does not have
  std::vector<std::string> warnings;
};

/// What a population's columns may refer to, besides the currents.
struct PopulationSetting {
  std::vector<std::pair<std::string, double>> parameters = {};
  std::vector<std::string> keep = {};  ///< titles of columns that are only copied
  DrugTable const* drugs = nullptr;
  std::string drug = {};  ///< for all rows
  std::optional<double> dose = {};
};

/// docs/populations.md lists the columns.
KORDIS_ONCE PopulationTable parse_population(NamedText const& file,
                                             std::vector<std::string> const& currents,
                                             PopulationSetting const& setting = {});

}  // namespace kordis::detail

#ifndef KORDIS_COMPILED
#include "kordis/cases/cell/detail/population_table_definitions.hpp"
#endif
