#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "kordis/cases/cell_choice.hpp"
#include "kordis/cases/report.hpp"
#include "kordis/cells/catalog.hpp"

namespace kordis::cases {

/// Paces one cell, or a population of them. An empty path is not read or written.
struct CellJob {
  CellChoice cells;               ///< the model, and what is changed in it
  bool single_precision = false;  ///< step in float
  double dt_ms = 0.01;            ///< the time step
  std::optional<int> beats;       ///< 1 by default; with `steady`, the most, and 2000 by default
  double bcl_ms = 1000;           ///< the cycle length
  double stimulus_start_ms = 10;  ///< in each cycle
  std::optional<double> stimulus_duration_ms;        ///< the model's own by default
  std::optional<double> stimulus_amplitude_A_per_F;  ///< the model's own by default

  std::optional<double> steady;  ///< stop when no state changes by more, relatively, in a beat
  std::optional<std::array<double, 3>> s2_ms;  ///< first, last and step of the S1-S2 intervals
  std::filesystem::path population;            ///< a table with a row for each cell

  std::filesystem::path output;  ///< CSV: the trace, the restitution curve, or a row for each cell
  std::filesystem::path plot;    ///< PNG of the same
  std::filesystem::path save_state;  ///< JSON: the state at the end of the last cycle
  std::vector<std::string> record;   ///< states and currents, or "all"
  double sample_ms = 0.1;            ///< between the trace's rows
};

/// Runs a job with one of `models`, and returns the figures that docs/cells.md lists. Not
/// collective.
/// \throws InputError for a bad option or file
/// \throws RunError if a single cell blows up, or the disk fails
template <class Exec>
Summary run_cell(Exec const& exec, CellJob const& job, ModelCatalog<Exec> const& models,
                 Reporter const& reporter = {});

/// The states, currents and parameters that the chosen model offers. Not collective.
/// \throws InputError for an unknown name in `choice`
template <class Exec>
Summary describe_model(CellChoice const& choice, ModelCatalog<Exec> const& models,
                       Reporter const& reporter = {});

}  // namespace kordis::cases

#include "kordis/cases/cell/detail/run.hpp"
