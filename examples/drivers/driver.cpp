#include "driver.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <iostream>
#include <new>
#include <optional>
#include <string>
#include <vector>

#include "console.hpp"
#include "kordis/cases/folder_lock.hpp"
#include "kordis/core/error.hpp"
#include "kordis/core/version.hpp"
#include "kordis/parallel/devices.hpp"
#include "record.hpp"
#include "solvers.hpp"
#include "world.hpp"

namespace driver {
namespace {

enum Status { success = 0, run_failed = 1, bad_input = 2 };

struct Outcome {
  int status = success;
  std::string message;
};

struct CommonOptions {
  bool quiet = false;
  bool gpu_aware = false;
  std::string summary;
  std::string progress = isatty(STDERR_FILENO) != 0 ? "bar" : "lines";

  void add_to(CLI::App& app) {
    app.add_flag("-q,--quiet", quiet, "Print only warnings and errors");
    app.add_option("--summary", summary, "Write the run's figures as JSON")->type_name("FILE.json");
    app.add_option("--progress", progress, "Default: a bar on a terminal, else lines")
        ->check(CLI::IsMember({"bar", "lines", "none"}));
    app.add_flag("--gpu-aware-mpi", gpu_aware, "Hand device memory straight to MPI");
  }

  Console::Progress progress_style() const {
    if (progress == "bar") return Console::Progress::bar;
    return progress == "lines" ? Console::Progress::lines : Console::Progress::none;
  }
};

/// Adds any cap of this process to a message about memory, as the machine may have plenty.
std::string with_memory_caps(std::string message) {
  if (message.find("out of memory") == std::string::npos &&
      message.find("llocat") == std::string::npos)
    return message;
  auto const add = [&](auto resource, char const* option) {
    rlimit cap{};
    if (getrlimit(resource, &cap) != 0 || cap.rlim_cur == RLIM_INFINITY) return;
    message += "; this process is limited to " + std::to_string(cap.rlim_cur / 1000000) +
               " MB by ulimit " + option;
  };
  add(RLIMIT_AS, "-v");
  add(RLIMIT_DATA, "-d");
  return message;
}

/// Or else the first files to be opened would take their numbers, and get the messages.
void occupy_closed_streams() {
  for (int const stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDONLY);
  }
}

/// For some drivers the standard output is the result.
void require_printed() {
  if (!std::cout.flush()) throw kordis::RunError("cannot write to the standard output");
}

template <class Work>
Outcome attempt(Work const& work) {
  try {
    work();
    require_printed();
    return {};
  } catch (CLI::ParseError const& error) {
    return {bad_input, std::string(error.what()) + "; see --help"};
  } catch (kordis::InputError const& error) {
    return {bad_input, error.what()};
  } catch (std::bad_alloc const&) {
    return {run_failed, with_memory_caps("out of memory")};
  } catch (std::exception const& error) {
    return {run_failed, with_memory_caps(error.what())};
  }
}

/// Ends one stage on all ranks, with one message if any failed.
int settle(World const& world, std::string const& name, Outcome const& outcome) {
  int const worst = World::agree(outcome.status);
  if (worst == success) return success;
  bool const speaks =
      worst < 0 || World::agree(world.rank() == 0 ? outcome.status : success) == success
          ? outcome.status != success
          : world.rank() == 0;
  if (speaks) std::cerr << name + ": error: " + outcome.message + "\n" << std::flush;
  if (worst < 0) World::abort(outcome.status);
  return worst;
}

/// Returns false if the user only asked for help or the version.
bool parse(CLI::App& app, std::vector<char*> const& arguments, bool prints) {
  try {
    app.parse(static_cast<int>(arguments.size()), arguments.data());
    return true;
  } catch (CLI::Success const& request) {
    if (prints) app.exit(request);
    return false;
  }
}

void write_record(Summary const& summary, kordis::cases::FileLog const& log,
                  Context const& context) {
  auto const path = record_path(summary["run"]["settings"], log);
  if (path.empty()) return;
  for (auto const& files : {log.read(), log.written()}) {
    for (auto const& file : files) {
      if (!kordis::cases::is_same_file(file, path)) continue;
      return context.reporter.warning(
          path.string() + " is one of the run's files, so there is no record of the run");
    }
  }
  std::optional<kordis::cases::FolderLock> lock;
  if (path.filename() == "run.json") {
    lock.emplace(path.parent_path());
    // The run has cleared any earlier record away.
    if (std::error_code absent; std::filesystem::exists(path, absent)) {
      return context.reporter.warning(path.string() +
                                      " is not Kordis' own, so there is no record of the run");
    }
  }
  kordis::cases::write_summary(path, summary);
}

void report_device(Context const& context) {
  if (Kokkos::SpaceAccessibility<Exec, Kokkos::HostSpace>::accessible) return;
  std::string const name = kordis::device_name(context.exec);
  context.reporter.note("running on " + name);
  if (kordis::ranks_sharing_memory(context.exec, context.comm) == 1) return;
  context.reporter.warning("ranks share a device, " + name +
                           ", and so take turns on it; start one rank for each device");
}

void run(Program const& program, CommonOptions const& options, CLI::App& app,
         std::vector<std::string> const& command, bool is_root) {
  Console console(options.quiet, options.progress_style());
  Context context{Exec(), World::communicator(options.gpu_aware),
                  is_root ? console.reporter() : kordis::cases::Reporter{}};
  if (!program.uses_all_ranks && context.comm.size() > 1) {
    context.reporter.warning(program.name + " uses one rank; the others wait");
    context.comm = {};
    if (!is_root) return;
  }
  report_device(context);
  auto const settings = settings_of(app);
  kordis::cases::FileLog const log;
  auto summary = program.run(context);
  if (!is_root) return;
  summary["version"] = kordis::version();
  summary["back_end"] = kordis::describe_back_end(context.exec);
  summary["device"] = kordis::device_name(context.exec);
  summary["ranks"] = context.comm.size();
  summary["run"] = describe_run(program.name, command, settings, log);
  for (auto const& input : other_inputs(program.files(), log))
    summary["run"]["inputs"].push_back(input);
  write_record(summary, log, context);
  if (options.summary.empty()) return;
  // Only now are the files known that a case file names.
  for (auto const& input : log.read()) kordis::cases::check_output(options.summary, input);
  kordis::cases::write_summary(options.summary, summary);
}

void check_summary(Program const& program, std::filesystem::path const& summary) {
  for (auto const& file : program.files()) {
    if (kordis::cases::is_same_file(file, summary)) {
      throw kordis::InputError(summary.string() +
                               ": the summary would overwrite another of the run's files");
    }
  }
  std::error_code reported_below;
  if (summary.has_parent_path())
    std::filesystem::create_directories(summary.parent_path(), reported_below);
  kordis::cases::check_output(summary);
}

}  // namespace

int main(int argc, char** argv, Program const& program) {
  occupy_closed_streams();
  World const world(argc, argv);
  bool const is_root = world.rank() == 0;
  std::vector<std::string> const command(argv, argv + argc);
  // A limit on file sizes then gives an error, as a full disk does, and not a silent death.
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));

  // Kokkos would also act on options such as --help, so it is shown only its own.
  std::string no_warnings = "--kokkos-disable-warnings";
  std::vector<char*> ours{argv[0]};
  std::vector<char*> for_kokkos{argv[0], no_warnings.data()};
  for (int k = 1; k < argc; ++k) {
    (std::string(argv[k]).rfind("--kokkos-", 0) == 0 ? for_kokkos : ours).push_back(argv[k]);
  }
  int kokkos_count = static_cast<int>(for_kokkos.size());
  for_kokkos.push_back(nullptr);
  Kokkos::ScopeGuard const kokkos(kokkos_count, for_kokkos.data());
  // What Kokkos leaves is unknown to it, and so to the parser below.
  for (int k = 1; k < kokkos_count; ++k) {
    if (for_kokkos[k] != no_warnings) ours.push_back(for_kokkos[k]);
  }

  CLI::App app(program.purpose, program.name);
  CommonOptions options;
  bool proceed = false;
  int const status =
      settle(world, program.name, attempt([&] {
               app.fallthrough()->footer("Example:\n  " + program.example);
               app.set_version_flag("--version", program.name + " " + kordis::version() + " (" +
                                                     kordis::describe_back_end(Exec()) +
                                                     ", solver " + default_solver + ")");
               program.add_options(app);
               options.add_to(app);
               proceed = parse(app, ours, is_root);
               if (proceed && is_root && !options.summary.empty())
                 check_summary(program, options.summary);
             }));
  if (status != success || !proceed) return status;
  return settle(world, program.name,
                attempt([&] { run(program, options, app, command, is_root); }));
}

}  // namespace driver
