#include "tissue.hpp"

#include <charconv>
#include <csignal>

#include "kordis/cases/monodomain/job.hpp"
#include "solvers.hpp"

namespace driver {
namespace {

volatile std::sig_atomic_t signalled = 0;

double seconds_in(std::string const& time) {
  double seconds = 0;
  char const* at = time.data();
  char const* const end = at + time.size();
  for (int fields = 1; fields <= 3; ++fields) {
    double field = 0;
    auto const read = std::from_chars(at, end, field);
    if (read.ec != std::errc() || !(field >= 0)) break;
    seconds = 60 * seconds + field;
    std::string_view const rest(read.ptr, end - read.ptr);
    if (rest.empty() || (fields == 1 && rest == "s")) return seconds;
    if (fields == 1 && (rest == "m" || rest == "h")) return seconds * (rest == "m" ? 60 : 3600);
    if (rest[0] != ':') break;
    at = read.ptr + 1;
  }
  throw CLI::ValidationError("'" + time + "' is no time like 600, 90m, 2h or 23:50:00");
}

}  // namespace

TissueProgram::TissueProgram() {
  struct sigaction action {};
  action.sa_handler = [](int) { signalled = 1; };
  action.sa_flags = SA_RESTART;
  for (int const signal : {SIGTERM, SIGUSR1}) sigaction(signal, &action, nullptr);
}

void TissueProgram::add_options(CLI::App& app) {
  app.add_option("case", job.case_file, "A TOML case file")->required();
  app.add_option("-o,--output", job.output_folder, "The folder for the results")->required();
  // As a list option it would take apart values such as [1, 0, 0].
  app.add_option("--set", "Change a value of the case; may be repeated")
      ->type_name("table.key=value")
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
      ->each([this](std::string const& setting) { job.overrides.push_back(setting); });
  app.add_flag("--resume", job.resume, "Continue from the folder's last checkpoint, if it has one");
  app.add_option("--from", job.from, "Branch from another run's checkpoint")->type_name("FILE");
  app.add_option("--max-walltime",
                 "Then write a checkpoint and exit with 3: seconds, 90m, 2h or 23:50:00")
      ->type_name("TIME")
      ->each([this](std::string const& time) { walltime_s_ = seconds_in(time); });
}

kordis::cases::Summary TissueProgram::run(Context const& context,
                                          kordis::ModelCatalog<> const& models) {
  job.should_stop = [this] {
    std::chrono::duration<double> const taken = std::chrono::steady_clock::now() - start_;
    return signalled != 0 || (walltime_s_ && taken.count() >= *walltime_s_);
  };
  auto const solver = [](auto const& name, auto const& options) {
    return make_solver(name, options);
  };
  auto summary = kordis::cases::run_monodomain(context.exec, context.comm, job, {models, solver},
                                               context.reporter);
  stopped_ = summary["finished"] == false;
  return summary;
}

}  // namespace driver
