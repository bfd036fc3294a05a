#include "driver.hpp"
#include "image_options.hpp"
#include "kordis/cases/mesh/from_image.hpp"
#include "kordis/cases/mesh/job.hpp"
#include "kordis/cases/mesh/sample.hpp"

int main(int argc, char** argv) {
  kordis::cases::MeshJob job;
  kordis::cases::ImageMeshJob scan;
  bool meshes_a_scan = false;
  kordis::cases::SampleJob sampling;
  bool samples = false;
  int times = 1;
  driver::Program program;
  program.name = "kordis-mesh";
  program.purpose =
      "Inspect, convert, refine or make tetrahedral meshes, also from scans. Reads Gmsh (.msh), "
      "VTK (.vtu, .vtk), "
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
      command->add_option("--tag-array", job.arrays.tags, "The cell array that has the tags");
      command->add_option("--fiber-array", job.arrays.fiber, "The array that has the fibers");
      command->add_option("--sheet-array", job.arrays.sheet, "The one that has the sheets");
      return command;
    };
    reading("info", "Print a mesh's size, tags and quality", false);
    reading("convert", "Write a mesh in another format", true);
    reading("refine", "Split each tet into eight", true)
        ->callback([&] { job.refinements = times; })
        ->add_option("--times", times, "How often")
        ->capture_default_str();

    auto* make = app.add_subcommand("make", "Generate a tagged mesh");
    make->add_option("shape", job.shape, "slab, ventricle, biventricle or atrium")->required();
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

    auto* image = app.add_subcommand("from-image", "Mesh the labels of a segmentation");
    image->callback([&] { meshes_a_scan = true; });
    image->add_option("image", scan.image, "NIfTI or NRRD")->required();
    image->add_option("--labels", scan.meshing.labels, "The walls, which become the tets' tags")
        ->required()
        ->delimiter(',')
        ->allow_extra_args(false)
        ->type_name("N,N");
    image
        ->add_option("--lv-cavity", scan.meshing.lv_cavity,
                     "The left ventricle's blood, to name the surfaces")
        ->type_name("N");
    image->add_option("--rv-cavity", scan.meshing.rv_cavity, "The right one's")->type_name("N");
    image->add_option("--size", scan.meshing.size_mm, "Edge length in mm")->capture_default_str();
    driver::add_affine_option(*image, scan.affine);
    image->add_option("-o,--output", scan.output, "The mesh to write")->required();

    auto* sample = app.add_subcommand("sample", "Give a mesh the values of an image, as an array");
    sample->callback([&] { samples = true; });
    sample->add_option("mesh", sampling.mesh, "The mesh to read")->required();
    sample->add_option("image", sampling.image, "NIfTI or NRRD")->required();
    sample->add_option("--name", sampling.name, "The array's name")->required();
    sample->add_flag("--nearest", sampling.is_labels, "Take the nearest voxel's label");
    sample->add_option("--space", sampling.space, "The mesh's axes (default: the image's)")
        ->type_name("RAS|LPS");
    sample->add_option("--units", sampling.units, "The mesh's unit")->type_name("mm|um|cm|m");
    driver::add_affine_option(*sample, sampling.affine);
    sample->add_option("-o,--output", sampling.output, "The mesh to write")->required();
  };
  program.files = [&] {
    if (samples) return files_of(sampling);
    return meshes_a_scan ? files_of(scan) : files_of(job);
  };
  program.run = [&](driver::Context const& context) {
    if (samples) return kordis::cases::run_sample(sampling, context.reporter);
    if (meshes_a_scan) return kordis::cases::run_image_mesh(scan, context.reporter);
    return kordis::cases::run_mesh(job, context.reporter);
  };
  return driver::main(argc, argv, program);
}
