#include "driver.hpp"
#include "kordis/cases/mesh/job.hpp"

int main(int argc, char** argv) {
  kordis::cases::MeshJob job;
  int times = 1;
  driver::Program program;
  program.name = "kordis-mesh";
  program.purpose =
      "Inspect, convert, refine or make tetrahedral meshes. Reads Gmsh (.msh), VTK (.vtu, .vtk), "
      "openCARP (.pts, .elem) and TetGen (.node, .ele); writes .vtu, .msh and openCARP.";
  program.example = "kordis-mesh make biventricle --size 1.5 -o heart.msh";
  program.uses_all_ranks = false;
  program.add_options = [&](CLI::App& app) {
    app.require_subcommand(1);
    auto const reading = [&](char const* name, char const* purpose, bool writes) {
      auto* command = app.add_subcommand(name, purpose);
      command->add_option("input", job.input, "The mesh to read")->required();
      if (writes)
        command
            ->add_option("output,-o,--output", job.output, "Written in mm; openCARP's files in um")
            ->required();
      command->add_option("--units", job.units, "The input's unit (default mm; um for openCARP)")
          ->type_name("mm|um|cm|m");
      command->add_flag("--weld", job.weld, "Join points that lie on one another");
      return command;
    };
    reading("info", "Print a mesh's size, tags and quality", false);
    reading("convert", "Write a mesh in another format", true);
    reading("refine", "Split each tet into eight", true)
        ->callback([&] { job.refinements = times; })
        ->add_option("--times", times, "How often")
        ->capture_default_str();

    auto* make = app.add_subcommand("make", "Generate a tagged mesh");
    make->add_option("shape", job.shape, "slab, ventricle or biventricle")->required();
    make->add_option("--size", job.size_mm, "Edge length in mm")->required();
    make->add_option("--scale", job.scale, "Factor on the shape's dimensions")
        ->capture_default_str();
    // Under nvcc, CLI11 cannot fill a std::array.
    make->add_option_function<std::vector<double>>(
            "--box",
            [&](auto const& sides) {
              job.box_mm = {sides[0], sides[1], sides[2]};
            },
            "A slab's sides in mm (default 20 7 3)")
        ->expected(3)
        ->allow_extra_args(false)
        ->type_name("X Y Z");
    make->add_option("-o,--output", job.output, "The mesh to write")->required();
  };
  program.files = [&] { return files_of(job); };
  program.run = [&](driver::Context const& context) {
    return kordis::cases::run_mesh(job, context.reporter);
  };
  return driver::main(argc, argv, program);
}
