#include "driver.hpp"
#include "image_options.hpp"
#include "kordis/cases/potential/job.hpp"
#include "solvers.hpp"

int main(int argc, char** argv) {
  kordis::cases::PotentialJob job;
  bool exterior = false;
  std::optional<double> value;
  std::vector<double> gradient;
  std::vector<double> probes;
  std::vector<double> touching;
  std::string solver = driver::default_matrix_free_solver;
  kordis::SolverOptions solving = kordis::gmres_defaults;
  driver::Program program;
  program.name = "kordis-potential";
  program.purpose = "Solve Laplace's equation inside or outside a body, by a boundary integral.";
  program.example = "kordis-potential heart.nii.gz --label 2 --touching 1=0 --value 1 -o depth.vti";
  program.add_options = [&](CLI::App& app) {
    auto const triple = [&](char const* name, std::vector<double>& values, char const* what) {
      return app.add_option(name, values, what)
          ->type_size(3)
          ->allow_extra_args(false)
          ->type_name("X Y Z");
    };
    app.add_option("image", job.body.file, "A NIfTI or NRRD file that holds the body");
    driver::add_body_options(app, "--", job.body);
    app.add_flag("--as-mask", job.as_mask,
                 "For a noisy image: take the faces of the voxels for the surface");
    app.add_option("--frame", job.frame, "The image's frame or layer")->capture_default_str();
    driver::add_affine_option(app, job.affine);
    app.add_option("--shape", job.shape, "In place of an image; its radius is 1 mm")
        ->type_name("disk|ring|ball|shell|torus");
    app.add_option("--spacing", job.spacing_mm, "For a shape (default: 0.05 in 2D, 0.125 in 3D)")
        ->type_name("MM");
    app.add_flag("--exterior", exterior, "Solve outside the body");
    app.add_option("--value", value,
                   "The potential on the surface (default: x, if nothing else is given)");
    triple("--gradient", gradient, "Add this times the position, per mm")->expected(1);
    app.add_option("--touching", touching, "The potential where the body touches a label")
        ->delimiter('=')
        ->type_size(2)
        ->allow_extra_args(false)
        ->type_name("LABEL=VALUE");
    triple("--probe", probes, "Report the potential here; may be repeated");
    app.add_option("-o,--output", job.output, "Write the potential at voxels")
        ->type_name("FILE.vti");
    app.add_option("--margin", job.margin_mm,
                   "Around the body (default: half its width, if exterior)")
        ->type_name("MM");
    app.add_option("--stride", job.stride, "Write only every such voxel")->capture_default_str();
    app.add_option("--solver", solver, "Belos' GMRES, or Kordis' own")
        ->check(CLI::IsMember({"belos", "gmres"}))
        ->capture_default_str();
    app.add_option("--tolerance", solving.tolerance, "Relative residual")->capture_default_str();
    app.add_option("--max-iterations", solving.max_iterations, "Limit for the solve")
        ->capture_default_str();
  };
  program.files = [&] { return std::vector{job.body.file, job.output}; };
  program.run = [&](driver::Context const& context) {
    if (exterior) job.domain = kordis::LaplaceDomain::exterior;
    if (!value && gradient.empty() && touching.empty()) gradient = {1, 0, 0};
    job.value = value.value_or(0);
    std::copy_n(gradient.begin(), std::min<std::size_t>(3, gradient.size()),
                job.gradient_per_mm.begin());
    for (std::size_t k = 1; k < touching.size(); k += 2) {
      if (touching[k - 1] != std::round(touching[k - 1]))
        throw kordis::InputError("--touching: a label is a whole number");
      job.touching[std::llround(touching[k - 1])] = touching[k];
    }
    for (std::size_t k = 2; k < probes.size(); k += 3)
      job.probes_mm.push_back({probes[k - 2], probes[k - 1], probes[k]});
    return kordis::cases::run_potential(context.exec, context.comm, job,
                                        driver::make_matrix_free_solver(solver, solving),
                                        context.reporter);
  };
  return driver::main(argc, argv, program);
}
