#include "cellml.hpp"
#include "kordis/cases/eikonal/job.hpp"
#include "tissue.hpp"

int main(int argc, char** argv) {
  kordis::cases::EikonalJob job;
  driver::Program program;
  program.name = "kordis-eikonal";
  program.purpose = "Find activation times by the eikonal equation, and the ECG of one beat.";
  program.example = "kordis-eikonal sinus.toml -o results --set mesh.file=fibers.vtu";
  program.add_options = [&](CLI::App& app) {
    app.add_option("case", job.case_file, "A TOML case file")->required();
    app.add_option("-o,--output", job.output_folder, "The folder for the results")->required();
    driver::add_overrides(app, job.overrides);
  };
  program.files = [&] { return std::vector{job.case_file}; };
  program.run = [&](driver::Context const& context) {
    return kordis::cases::run_eikonal(context.exec, context.comm, job,
                                      driver::offerings(driver::models_and_files(context.reporter)),
                                      context.reporter);
  };
  return driver::main(argc, argv, program);
}
