#pragma once

// Kordis::compiled has these functions for the default execution space, and for no other.

#include <filesystem>
#include <string>
#include <vector>

#include "kordis/cases/monodomain/case.hpp"
#include "kordis/cases/monodomain/options.hpp"
#include "kordis/cases/monodomain/results.hpp"
#include "kordis/core/detail/linkage.hpp"
#include "kordis/parallel/communicator.hpp"

namespace kordis::cases {

/// Fills a case from a TOML file, and validates it. Not collective: the caller reads the file.
///
/// \param file      see docs/case-file.md; its paths are relative to it
/// \param overrides each "table.key=value"
/// \return the case, whose regions have all that they take from [tissue]
/// \throws InputError with the file, line and key of a mistake
KORDIS_ONCE MonodomainCase read_monodomain_case(std::filesystem::path const& file,
                                                std::vector<std::string> const& overrides = {});

/// Checks all that can be checked without the mesh and the models, as a run does first.
/// Not collective.
/// \throws InputError that names the member, as in "regions[1].fibrosis is a share, from 0 to 1"
KORDIS_ONCE void validate(MonodomainCase const& given);

/// Runs a case. Collective. Rank 0 reads the mesh, and writes if there is a folder. A case with a
/// protocol gives the summary of its study alone, and leaves the rest in the folder.
///
/// \param exec     where the tissue runs
/// \param comm     the ranks
/// \param given    the same on all ranks, but for `mesh.data`
/// \param offered  the models and solvers that it may name
/// \param options  a folder, and when to stop
/// \param reporter hears notes, warnings and progress
/// \return the summary, maps and traces
/// \throws InputError on all ranks for a mistake in the case, its mesh or its checkpoint, for
///         a folder that is in use, and for a change that a resumed run cannot take
/// \throws RunError on all ranks if the voltage blows up, a solve fails, or the disk does
template <class Exec>
MonodomainResults run_monodomain_case(Exec const& exec, Communicator const& comm,
                                      MonodomainCase const& given, Offerings<Exec> const& offered,
                                      MonodomainRunOptions const& options = {},
                                      Reporter const& reporter = {});

/// The same for a case file, which rank 0 reads. Errors name the file and line, and the summary
/// also has "case_file", and under "case" every value that was read. Collective.
template <class Exec>
Summary run_monodomain(Exec const& exec, Communicator const& comm, MonodomainJob const& job,
                       Offerings<Exec> const& offered, Reporter const& reporter = {});

}  // namespace kordis::cases

#ifndef KORDIS_COMPILED
#include "kordis/cases/monodomain/detail/job_definitions.hpp"
#endif
