#include "driver.hpp"
#include "image_options.hpp"
#include "kordis/cases/measure/job.hpp"

int main(int argc, char** argv) {
  kordis::cases::MeasureJob job;
  std::vector<std::string> periodic;
  driver::Program program;
  program.name = "kordis-measure";
  program.purpose = "Measure volumes, areas and moments in a segmentation or a sampled field.";
  program.example = "kordis-measure cine.nii.gz --cavity 1 --wall 2 -o volumes.csv";
  program.add_options = [&](CLI::App& app) {
    auto const list = [&](char const* name, auto& values, char const* what) {
      return app.add_option(name, values, what)
          ->delimiter(',')
          ->allow_extra_args(false)
          ->type_name("N[,...]");
    };
    app.add_option("images", job.inputs, "NIfTI or NRRD files; several are a series")->required();
    app.add_option("-o,--output", job.output, "Write the results")->type_name("FILE.json|.csv");
    list("--label", job.labels, "Only these labels (default: all but 0)");
    app.add_option("--iso", job.iso, "Measure where the image is below this")->type_name("VALUE");
    app.add_flag("--above", job.above, "Or above it");
    app.add_option("--genus", job.integrals.genus, "Of the derivative stencil, 1 to 7")
        ->capture_default_str();
    app.add_option("--smoothing", job.integrals.smoothing,
                   "For a mask's normals (default: from the spacing)")
        ->type_name("MM");
    list("--periodic", periodic, "The image's axes that wrap around")
        ->check(CLI::IsMember({"x", "y", "z"}))
        ->type_name("AXIS[,...]");
    driver::add_affine_option(app, job.affine);
    app.add_option("--space", job.space, "Axes of the results (default: the file's own)")
        ->transform(CLI::IsMember({"RAS", "LPS"}, CLI::ignore_case));
    app.add_option("--frame-interval", job.frame_interval_ms, "The time between frames")
        ->type_name("MS");
    list("--cavity", job.cavity, "Labels of the blood pool, for the ejection fraction");
    list("--wall", job.wall, "Labels of the myocardium, for its mass");
    app.add_option("--density", job.density_g_per_ml, "Of the myocardium, in g/mL")
        ->capture_default_str();
    app.add_option("--meet", job.meet.file,
                   "Add the length of the curve where each surface meets that of a body in this "
                   "image (default: the same image)");
    driver::add_body_options(app, "--meet-", job.meet);
    app.add_option("--cut", job.cut.file, "Count that curve only inside a body in this image");
    driver::add_body_options(app, "--cut-", job.cut);
  };
  program.files = [&] {
    auto files = job.inputs;
    files.insert(files.end(), {job.output, job.meet.file, job.cut.file});
    return files;
  };
  program.run = [&](driver::Context const& context) {
    for (auto const& axis : periodic) job.edges[axis[0] - 'x'] = kordis::GridEdge::periodic;
    return kordis::cases::run_measure(context.exec, context.comm, job, context.reporter);
  };
  return driver::main(argc, argv, program);
}
