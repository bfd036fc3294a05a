#pragma once

#include <string>
#include <vector>

#include "kordis/cases/monodomain/detail/protocol/run.hpp"
#include "kordis/cases/monodomain/detail/read_case.hpp"
#include "kordis/cases/monodomain/detail/run.hpp"
#include "kordis/cases/monodomain/detail/validation.hpp"
#include "kordis/cases/monodomain/job.hpp"
#include "kordis/io/detail/input_file.hpp"

namespace kordis::detail {

template <class Exec>
cases::MonodomainResults run_plan(Exec const& exec, Communicator const& comm, CasePlan const& plan,
                                  cases::Offerings<Exec> const& offered,
                                  cases::MonodomainRunOptions const& options,
                                  cases::Reporter const& reporter) {
  if (!has_protocol(plan.given))
    return MonodomainRun<Exec>(exec, comm, plan, offered, options, reporter).run();
  cases::MonodomainResults results;
  results.summary = ProtocolRun<Exec>(exec, comm, plan, offered, options, reporter).run();
  return results;
}

}  // namespace kordis::detail

namespace kordis::cases {

KORDIS_ONCE MonodomainCase read_monodomain_case(std::filesystem::path const& file,
                                                std::vector<std::string> const& overrides) {
  detail::CaseSource source;
  return detail::parse_monodomain_case(detail::read_text_file(file), file, overrides, source);
}

KORDIS_ONCE MonodomainCase case_from_toml(std::string const& toml, std::optional<io::MeshData> mesh,
                                          bool is_eikonal) {
  detail::CaseSource source;
  source.is_eikonal = is_eikonal;
  return detail::parse_monodomain_case(toml, "case", {}, source, std::move(mesh));
}

template <class Exec>
struct SteppedRun<Exec>::State {
  MonodomainCase given;
  Offerings<Exec> offered;
  detail::CaseSource source = {};
  std::unique_ptr<detail::MonodomainRun<Exec>> run = {};
};

template <class Exec>
SteppedRun<Exec>::SteppedRun(Exec const& exec, Communicator const& comm, MonodomainCase given,
                             Offerings<Exec> offered, MonodomainRunOptions const& options,
                             Reporter const& reporter)
    : state_(std::make_shared<State>(State{std::move(given), std::move(offered)})) {
  using namespace detail;
  check_collectively(comm, [&] {
    validate(state_->given);
    if (has_protocol(state_->given) || options.dry_run ||
        (options.resume && !options.output_folder))
      throw InputError(
          "a run in steps takes no protocol or dry run, and resumes only from a folder");
  });
  state_->run = std::make_unique<MonodomainRun<Exec>>(
      exec, comm, CasePlan(state_->given, state_->source), state_->offered, options, reporter);
  if (!state_->run->begin()) throw Stopped("stopped before the first step");
}

template <class Exec>
typename SteppedRun<Exec>::State& SteppedRun<Exec>::state() const {
  if (!state_) throw InputError("the run is over");
  return *state_;
}

template <class Exec>
bool SteppedRun<Exec>::advance_to(double time_ms) {
  detail::require_not_negative("the time", time_ms);
  return !state().run->advance(time_ms);
}

template <class Exec>
double SteppedRun<Exec>::time_ms() const {
  return state().run->time_ms();
}

template <class Exec>
std::vector<double> SteppedRun<Exec>::read(std::string const& variable) const {
  return state().run->read(variable);
}

template <class Exec>
MonodomainResults SteppedRun<Exec>::finish() {
  auto& run = *state().run;
  auto const last = std::move(state_);
  run.advance();
  return run.finish();
}

KORDIS_ONCE void validate(MonodomainCase const& given) { detail::validate_case(given, {}); }

template <class Exec>
MonodomainResults run_monodomain_case(Exec const& exec, Communicator const& comm,
                                      MonodomainCase const& given, Offerings<Exec> const& offered,
                                      MonodomainRunOptions const& options,
                                      Reporter const& reporter) {
  using namespace detail;
  check_collectively(comm, [&] {
    validate(given);
    if (options.resume && !options.output_folder)
      throw InputError("resume needs an output_folder; to branch without one, set checkpoint.from");
  });
  CaseSource const in_memory;
  return run_plan(exec, comm, CasePlan(given, in_memory), offered, options, reporter);
}

template <class Exec>
Summary run_monodomain(Exec const& exec, Communicator const& comm, MonodomainJob const& job,
                       Offerings<Exec> const& offered, Reporter const& reporter) {
  using namespace detail;
  try {
    CaseSource source;
    auto given = read_case_together(comm, job.case_file, job.overrides, source);
    if (!job.from.empty()) given.checkpoint.from = job.from;
    MonodomainRunOptions const options{job.output_folder, job.resume, job.should_stop, job.dry_run};
    return run_plan(exec, comm, CasePlan(given, source), offered, options, reporter).summary;
  } catch (InputError const&) {
    if (comm.rank() == 0 && !job.resume && !job.dry_run &&
        file_exists(job.output_folder / "summary.json"))
      reporter.warning(job.output_folder.string() + " still holds the results of an earlier run");
    throw;
  }
}

}  // namespace kordis::cases
