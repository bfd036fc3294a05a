#include "cellml.hpp"
#include "kordis/cases/calcium/job.hpp"
#include "tissue.hpp"

int main(int argc, char** argv) {
  driver::TissueProgram tissue;
  std::optional<std::uint64_t> seed;
  driver::Program program;
  program.name = "kordis-calcium";
  program.purpose =
      "Simulate a myocyte that resolves every calcium release unit, or tissue made of them.";
  program.example = "kordis-calcium calcium-unhealthy.toml -o results --seed 2";
  program.add_options = [&](CLI::App& app) {
    tissue.add_options(app);
    app.add_option("--seed", seed, "Of the random numbers, in place of the case's")
        ->check(CLI::Range(std::int64_t{0}, (std::int64_t{1} << 53) - 1).description(""));
  };
  program.files = [&] { return std::vector{tissue.job.case_file}; };
  program.run = [&](driver::Context const& context) {
    kordis::cases::CalciumJob const job(context.comm, tissue.job, seed);
    auto const run_tissue = [&](kordis::cases::MonodomainJob const& seeded) {
      auto models = driver::models_and_files(context.reporter);
      kordis::add_calcium_models(models);
      tissue.job = seeded;
      return tissue.run(context, models);
    };
    return job.run(context.exec, run_tissue, context.reporter);
  };
  return tissue.exit_status(driver::main(argc, argv, program));
}
