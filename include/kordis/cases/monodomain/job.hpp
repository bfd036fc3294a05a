#pragma once

// Kordis::compiled has these functions for the default execution space, and for no other.

#include <filesystem>
#include <memory>
#include <optional>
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

/// The same from the text of such a file, whose paths are relative to the working folder.
///
/// \param toml       the text
/// \param mesh       in place of `mesh.file` or `mesh.box_mm`, if it is given
/// \param is_eikonal whether it is for `run_eikonal_case`, and so needs no end
KORDIS_ONCE MonodomainCase case_from_toml(std::string const& toml,
                                          std::optional<io::MeshData> mesh = {},
                                          bool is_eikonal = false);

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

/// A run of a case that the caller takes forward and reads as it goes. All calls are collective,
/// and throw as `run_monodomain_case` does.
template <class Exec>
class SteppedRun {
 public:
  /// Sets the case up. The arguments are those of `run_monodomain_case`, with no protocol or dry
  /// run.
  SteppedRun(Exec const& exec, Communicator const& comm, MonodomainCase given,
             Offerings<Exec> offered, MonodomainRunOptions const& options = {},
             Reporter const& reporter = {});

  /// Goes on to this time, rounded up to a whole long step. Returns false at the run's end.
  bool advance_to(double time_ms);

  /// How far it is.
  double time_ms() const;

  /// "V" in mV, or a variable of the cells, at the whole mesh's points. Only rank 0 gets values.
  std::vector<double> read(std::string const& variable) const;

  /// Runs to the end, and gives the results. No call may follow.
  MonodomainResults finish();

 private:
  struct State;
  State& state() const;

  std::shared_ptr<State> state_;
};

}  // namespace kordis::cases

#ifndef KORDIS_COMPILED
#include "kordis/cases/monodomain/detail/job_definitions.hpp"
#endif
