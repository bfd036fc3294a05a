#pragma once

#include <map>
#include <string>
#include <vector>

#include "kordis/core/detail/linkage.hpp"
#include "kordis/core/detail/require.hpp"
#include "kordis/io/detail/csv.hpp"
#include "kordis/io/detail/input_file.hpp"

namespace kordis::detail {

/// One cell for each row of a table, with a factor on some of its currents.
struct PopulationTable {
  std::vector<std::string> names;
  std::map<std::string, std::vector<double>> factors;
};

/// The columns are `name`, `dose`, and for any current X: `X`, `X_ic50` and `X_hill`.
KORDIS_ONCE PopulationTable parse_population(NamedText const& file,
                                             std::vector<std::string> const& currents);

inline PopulationTable read_population(Path const& path, std::vector<std::string> const& currents) {
  return parse_population(read_named_text(path), currents);
}

}  // namespace kordis::detail

#ifndef KORDIS_COMPILED
#include "kordis/cases/cell/detail/population_table_definitions.hpp"
#endif
