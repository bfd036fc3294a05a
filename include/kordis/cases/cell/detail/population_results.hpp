#pragma once

#include <map>
#include <string>
#include <vector>

#include "kordis/cases/cell/detail/outputs.hpp"
#include "kordis/cases/cell/detail/population_table.hpp"
#include "kordis/core/detail/linkage.hpp"
#include "kordis/io/detail/output_file.hpp"

namespace kordis::detail {

/// Writes a row for each cell, and counts the cells that raise each flag. `plot` may be empty.
KORDIS_ONCE std::map<std::string, int> write_population(Path const& csv, Path const& plot,
                                                        PopulationTable const& table,
                                                        std::vector<CellHistory> const& histories);

}  // namespace kordis::detail

#ifndef KORDIS_COMPILED
#include "kordis/cases/cell/detail/population_results_definitions.hpp"
#endif
