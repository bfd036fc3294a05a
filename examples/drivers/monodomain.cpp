#include "cellml.hpp"
#include "tissue.hpp"

int main(int argc, char** argv) {
  driver::TissueProgram tissue;
  driver::Program program;
  program.name = "kordis-monodomain";
  program.purpose = "Simulate the electrical activity of cardiac tissue.";
  program.example =
      "mpirun -n 4 kordis-monodomain niederer.toml -o results --set mesh.spacing_mm=0.1";
  program.add_options = [&](CLI::App& app) { tissue.add_options(app); };
  program.files = [&] { return std::vector{tissue.job.case_file}; };
  program.run = [&](driver::Context const& context) {
    return tissue.run(context, driver::models_and_files(context.reporter));
  };
  return tissue.exit_status(driver::main(argc, argv, program));
}
