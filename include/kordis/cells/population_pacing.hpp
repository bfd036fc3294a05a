#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "kordis/cells/options.hpp"
#include "kordis/cells/pacing.hpp"

namespace kordis {

/// How the cells of a population differ, on the host. Each column has a value for each cell.
struct PopulationCells {
  std::int64_t count = 0;                                      ///< of cells
  std::map<std::string, std::vector<double>> factors = {};     ///< on currents, by name
  std::map<std::string, std::vector<double>> parameters = {};  ///< in the model's units, by name
  std::vector<std::int64_t> traced = {};  ///< the cells whose last cycle is kept
};

/// How all of them are paced, and what is measured.
struct PopulationPacing {
  CellOptions cells;                        ///< the method, and what all cells share
  double dt_ms = 0.01;                      ///< the time step
  double bcl_ms = 1000;                     ///< the cycle length
  int beats = 1;                            ///< with `steady`, the most
  double start_ms = 10;                     ///< of the pulse in each cycle
  std::optional<double> duration_ms;        ///< of the pulse; the model's own by default
  std::optional<double> amplitude_A_per_F;  ///< the same
  /// Once no state of a cell changes by more than this share in a beat, its next beat is its last.
  std::optional<double> steady;
  std::vector<std::string> charge_currents;  ///< whose sum is integrated, such as `qnet_currents`
  std::vector<std::string> trace_columns;    ///< states and currents
  double sample_ms = 0.1;                    ///< between a trace's rows
  /// Gets the share of the most work that is done, every second or sooner. It may throw.
  std::function<void(double)> progress;
  double long_step_ms = 0;  ///< as in `PacingProtocol`
};

/// What has become of one cell. One that has diverged has its history and its beats alone.
struct PacedOutcome {
  CellHistory history;                        ///< of its last beats
  int beats = 0;                              ///< how many it took
  double change_per_beat = Biomarkers::none;  ///< the largest share by which a state last changed
  bool is_steady = false;                     ///< whether it met `PopulationPacing::steady`
  /// The charge that `charge_currents` carried outwards in the last cycle; none without a pulse.
  double charge_uC_per_uF = Biomarkers::none;
  /// Row after row: the time in ms since the last cycle began, and then the `trace_columns`.
  std::vector<double> trace;
};

}  // namespace kordis
