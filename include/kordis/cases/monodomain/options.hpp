#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "kordis/cells/catalog.hpp"
#include "kordis/solvers/linear_solver.hpp"

namespace kordis::cases {

/// From a case file to maps, traces, pictures and summary.json in a folder.
struct MonodomainJob {
  std::filesystem::path case_file;      ///< in TOML; see docs/case-file.md
  std::filesystem::path output_folder;  ///< which is made if it is not there
  std::vector<std::string> overrides;   ///< each "table.key=value"
  bool resume = false;                  ///< from the folder's last checkpoint, if it has one
  std::filesystem::path from = {};      ///< or else branch from this one, in place of the case's
  /// Asked several times a second. If it is true on any rank, the run writes a checkpoint and
  /// returns, and its summary has "finished": false. A long set-up is given up, with no checkpoint.
  std::function<bool()> should_stop = {};
  bool dry_run = false;  ///< as in `MonodomainRunOptions`
};

/// What a run of a `MonodomainCase` does besides computing.
struct MonodomainRunOptions {
  /// For maps, traces, pictures, series, checkpoints and summary.json. Without one, nothing is
  /// written. The run locks it, and clears an earlier run's results away; see docs/runs.md.
  std::optional<std::filesystem::path> output_folder = {};
  bool resume = false;  ///< from the folder's last checkpoint, if it has one
  /// As in `MonodomainJob`. Without a folder the run just returns.
  std::function<bool()> should_stop = {};
  /// Only sets up and times a few steps, and writes nothing. The summary's "estimate" then has the
  /// memory, disk and time that the run would take.
  bool dry_run = false;
};

/// The models and linear solvers that a case can name.
template <class Exec>
struct Offerings {
  ModelCatalog<Exec> models;  ///< such as `built_in_models()`
  /// Makes the solver of this name, or throws an `InputError`. If empty, there is only "pcg".
  std::function<LinearSolver<Exec>(std::string const& name, SolverOptions const&)> solver = {};
  /// For the lead fields in a torso, which rank 0 solves alone. Without it, it is `pcg_solver`.
  std::optional<LinearSolver<Exec>> body_solver = {};
};

}  // namespace kordis::cases
