#pragma once

#include "kordis/cases/cell/options.hpp"
#include "kordis/cases/report.hpp"
#include "kordis/cells/catalog.hpp"
#include "kordis/parallel/communicator.hpp"

namespace kordis::cases {

/// Runs a job with one of `models`, and returns the figures that docs/cells.md lists. Not
/// collective.
/// \throws InputError for a bad option or file
/// \throws RunError if a single cell blows up, the disk fails, or the reporter asks for a stop. But
///         a stopped cell that saves its state does so, and gives `finished` as false.
template <class Exec>
Summary run_cell(Exec const& exec, CellJob const& job, ModelCatalog<Exec> const& models,
                 Reporter const& reporter = {});

/// The same, collectively. The ranks share a population's rows, and rank 0 paces a single cell.
template <class Exec>
Summary run_cell(Exec const& exec, Communicator const& comm, CellJob const& job,
                 ModelCatalog<Exec> const& models, Reporter const& reporter = {});

/// The states, currents and parameters that the chosen model offers. Not collective.
/// \throws InputError for an unknown name in `choice`
template <class Exec>
Summary describe_model(CellChoice const& choice, ModelCatalog<Exec> const& models,
                       Reporter const& reporter = {});

}  // namespace kordis::cases

#include "kordis/cases/cell/detail/run.hpp"
