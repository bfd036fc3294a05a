#pragma once

#include <string>

#include "kordis/cases/eikonal/detail/run.hpp"
#include "kordis/cases/eikonal/job.hpp"
#include "kordis/cases/monodomain/detail/read_case.hpp"

namespace kordis::cases {

template <class Exec>
MonodomainResults run_eikonal_case(Exec const& exec, Communicator const& comm,
                                   MonodomainCase const& given, Offerings<Exec> const& offered,
                                   std::optional<std::filesystem::path> const& output_folder,
                                   Reporter const& reporter) {
  detail::CaseSource in_memory;
  in_memory.is_eikonal = true;
  detail::check_collectively(comm, [&] { detail::validate_case(given, in_memory); });
  return detail::EikonalRun<Exec>(exec, comm, given, in_memory, offered, output_folder, reporter)
      .run();
}

template <class Exec>
Summary run_eikonal(Exec const& exec, Communicator const& comm, EikonalJob const& job,
                    Offerings<Exec> const& offered, Reporter const& reporter) {
  detail::CaseSource source;
  source.is_eikonal = true;
  auto const given = detail::read_case_together(comm, job.case_file, job.overrides, source);
  return detail::EikonalRun<Exec>(exec, comm, given, source, offered, job.output_folder, reporter)
      .run()
      .summary;
}

}  // namespace kordis::cases
