#include "tissue.hpp"

#include "kordis/cases/monodomain/job.hpp"
#include "solvers.hpp"

namespace driver {

void add_overrides(CLI::App& app, std::vector<std::string>& overrides) {
  // As a list option it would take apart values such as [1, 0, 0].
  app.add_option("--set", "Change a value of the case; may be repeated")
      ->type_name("table.key=value")
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
      ->each([&overrides](std::string const& setting) { overrides.push_back(setting); });
  app.add_flag_callback(
      "--weld", [&overrides] { overrides.emplace_back("mesh.weld=true"); },
      "Join a mesh's points that lie on one another");
}

kordis::cases::Offerings<Exec> offerings(kordis::ModelCatalog<> const& models) {
  auto const solver = [](auto const& name, auto const& options) {
    return make_solver(name, options);
  };
  return {models, solver, make_solver(default_solver, {})};
}

TissueProgram::TissueProgram() {
  job.should_stop = [this] { return stop_.is_made(); };
}

void TissueProgram::add_options(CLI::App& app) {
  app.add_option("case", job.case_file, "A TOML case file")->required();
  app.add_option("-o,--output", job.output_folder, "The folder for the results");
  app.add_flag("--dry-run", job.dry_run,
               "Only set up, and say what memory, disk and time the run would take");
  app.parse_complete_callback([this] {
    if (job.output_folder.empty() && !job.dry_run) throw CLI::RequiredError("--output");
  });
  add_overrides(app, job.overrides);
  app.add_flag("--resume", job.resume, "Continue from the folder's last checkpoint, if it has one");
  app.add_option("--from", job.from, "Branch from another run's checkpoint")->type_name("FILE");
  stop_.add_option(app, "Then write a checkpoint and exit with 3");
}

kordis::cases::Summary TissueProgram::run(Context const& context,
                                          kordis::ModelCatalog<> const& models) {
  auto summary = kordis::cases::run_monodomain(context.exec, context.comm, job, offerings(models),
                                               context.reporter);
  stopped_ = !summary.value("finished", true);
  return summary;
}

}  // namespace driver
