#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "kordis/cases/cell/detail/outputs.hpp"
#include "kordis/cases/cell/detail/population_table.hpp"
#include "kordis/cases/cell/options.hpp"
#include "kordis/cells/population_pacing.hpp"
#include "kordis/core/detail/linkage.hpp"
#include "kordis/parallel/communicator.hpp"

namespace kordis::detail {

/// Rows `first` up to `last`, with those traced that the job names.
KORDIS_ONCE PopulationCells cells_of_rows(PopulationTable const& table, cases::CellJob const& job,
                                          std::size_t first, std::size_t last);

/// Collective. The outcomes of all ranks in their order on rank 0, and none on the others.
KORDIS_ONCE std::vector<PacedOutcome> gather_outcomes(Communicator const& comm,
                                                      std::vector<PacedOutcome> mine);

/// Writes a row for each cell, the traces and the plot. Tells the user and the summary of them.
KORDIS_ONCE void write_population(cases::CellJob const& job, PopulationTable const& table,
                                  std::vector<PacedOutcome> const& outcomes,
                                  TraceColumns const& columns, cases::Reporter const& reporter,
                                  cases::Summary& summary);

}  // namespace kordis::detail

#ifndef KORDIS_COMPILED
#include "kordis/cases/cell/detail/population_results_definitions.hpp"
#endif
