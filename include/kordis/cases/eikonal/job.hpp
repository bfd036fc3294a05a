#pragma once

// Kordis::compiled has these functions for the default execution space, and for no other.

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "kordis/cases/monodomain/job.hpp"

namespace kordis::cases {

/// From a case file to activation times, an ECG and their pictures in a folder.
struct EikonalJob {
  std::filesystem::path case_file;          ///< in TOML; see docs/activation.md
  std::filesystem::path output_folder;      ///< which is made if it is not there
  std::vector<std::string> overrides = {};  ///< each "table.key=value"
};

/// Activates a case's tissue by the eikonal equation, and plays one beat. Collective.
///
/// \param exec          where it runs
/// \param comm          the ranks
/// \param given         as for `run_monodomain_case`, but `solver.end_ms` may be 0 for the whole
/// beat \param offered       the models and solvers that it may name
/// \param output_folder for the
/// files; without one nothing is written
/// \param reporter      hears notes and warnings \return the
/// summary, the maps on rank 0, and the traces
/// \throws InputError on all ranks for a mistake in the
/// case or its files
/// \throws RunError on all ranks if a solve or the disk fails
template <class Exec>
MonodomainResults run_eikonal_case(Exec const& exec, Communicator const& comm,
                                   MonodomainCase const& given, Offerings<Exec> const& offered,
                                   std::optional<std::filesystem::path> const& output_folder = {},
                                   Reporter const& reporter = {});

/// Does what kordis-eikonal does. Collective, with the same errors.
template <class Exec>
Summary run_eikonal(Exec const& exec, Communicator const& comm, EikonalJob const& job,
                    Offerings<Exec> const& offered, Reporter const& reporter = {});

}  // namespace kordis::cases

#ifndef KORDIS_COMPILED
#include "kordis/cases/eikonal/detail/job_definitions.hpp"
#endif
