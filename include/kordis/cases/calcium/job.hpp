#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "kordis/cases/calcium/detail/case.hpp"
#include "kordis/cases/monodomain/options.hpp"
#include "kordis/cases/report.hpp"
#include "kordis/parallel/communicator.hpp"

namespace kordis {

namespace cases {

/// A case of myocytes with dyads: tissue if it has a [mesh], and else one cell.
class CalciumJob {
 public:
  /// Collective. Reads the case on rank 0, and checks it on all.
  ///
  /// \param comm the ranks that will run it
  /// \param job  the case file, its overrides and the output folder
  /// \param seed takes the place of every seed in the case
  /// \throws InputError if the case is bad, or has no cells with dyads
  CalciumJob(Communicator comm, MonodomainJob job, std::optional<std::uint64_t> seed = {});

  /// Whether the case has a [mesh].
  bool is_tissue() const { return !cell_; }

  /// Collective. Runs the case, and writes its results. One cell runs on rank 0.
  ///
  /// \param exec       where one cell runs
  /// \param run_tissue `run_monodomain`, with a catalog from `add_calcium_models`
  /// \param reporter   hears of one cell's progress
  /// \return the content of summary.json, on rank 0
  /// \throws InputError if the cells do not fit in memory, or one cell is to use a checkpoint
  /// \throws RunError if a cell blows up, or one cell is stopped; it first writes what it has
  template <class Exec>
  Summary run(Exec const& exec, std::function<Summary(MonodomainJob const&)> const& run_tissue,
              Reporter const& reporter = {}) const;

 private:
  Communicator comm_;
  MonodomainJob job_;
  std::optional<detail::CalciumCase> cell_;
};

}  // namespace cases
}  // namespace kordis

#include "kordis/cases/calcium/detail/job.hpp"
