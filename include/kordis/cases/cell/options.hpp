#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "kordis/cases/cell_choice.hpp"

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

  std::filesystem::path drug_table;  ///< the IC50s and Hill coefficients of drugs
  std::string drug;                  ///< of that table, for all cells
  std::optional<double> dose;        ///< for all cells, in the unit of that table's IC50s
  std::filesystem::path traces;      ///< CSV: the last cycle of a population's cells
  std::vector<std::string> traced;   ///< the names of those cells; all by default
  std::vector<std::string> keep;     ///< a population's columns of numbers that are only copied
  std::vector<std::string> qnet_currents;  ///< those of `kordis::qnet_currents` by default
  bool adaptive = false;  ///< a population's cells take long steps while they change slowly
};

}  // namespace kordis::cases
