#pragma once

#include <algorithm>
#include <filesystem>
#include <iterator>
#include <optional>
#include <string>
#include <vector>

#include "kordis/cases/detail/mesh_input.hpp"
#include "kordis/cases/detail/mesh_output.hpp"
#include "kordis/cases/detail/surface_choice.hpp"
#include "kordis/cases/fibers/detail/pictures.hpp"
#include "kordis/cases/report.hpp"
#include "kordis/fibers/coordinates.hpp"
#include "kordis/fibers/fields.hpp"
#include "kordis/fibers/point_frames.hpp"
#include "kordis/parallel/distributed_mesh.hpp"

namespace kordis {
namespace cases {

/// From a mesh file to one with its fibers: VTU, Gmsh, or openCARP's .pts, .elem and .lon.
struct FiberJob {
  std::filesystem::path input;
  std::filesystem::path output;
  std::string units;  ///< of the input; empty for the format's usual one
  /// Tags, names or files of vertex lists; found by name or shape if empty.
  std::vector<std::string> base, epi, lv, rv;
  std::optional<Point> apex;  ///< in the file's unit
  FiberOptions fibers;
  bool at_points = false;  ///< instead of in tets
  CoordinateOptions coordinates;
  std::filesystem::path picture;  ///< of the fibers, or empty
  std::filesystem::path plot;     ///< of helix angle against depth, or empty
};

}  // namespace cases

namespace detail {

inline std::vector<Path> input_files(cases::FiberJob const& job) {
  auto files = mesh_files_to_read(job.input);
  for (auto const& choices : {job.base, job.epi, job.lv, job.rv}) {
    std::copy_if(choices.begin(), choices.end(), std::back_inserter(files), file_exists);
  }
  return files;
}

inline bool writes_carp(cases::FiberJob const& job) {
  return output_mesh_format(job.output) == MeshFormat::carp;
}

inline void check_outputs(cases::FiberJob const& job) {
  if (writes_carp(job) && job.at_points) {
    throw InputError(job.output.string() + ": openCARP takes a fiber for each tet; use --at cells");
  }
  if (output_mesh_format(job.output) == MeshFormat::gmsh && !job.at_points) {
    throw InputError(job.output.string() +
                     ": Gmsh output has arrays only at points; use --at points, or .vtu");
  }
  require_mesh_writable(job.output, input_files(job));
  for (auto const& picture : {job.picture, job.plot}) {
    if (picture.empty()) continue;
    if (lowercase(picture.extension().string()) != ".png") {
      throw InputError(picture.string() + ": pictures are written as .png");
    }
    require_writable_apart({picture}, input_files(job));
  }
  if (cases::is_same_file(job.plot, job.picture)) {
    throw InputError(job.plot.string() + ": the picture and the plot need a file each");
  }
}

/// What openCARP's files hold: the tissue's directions, in a mesh that has its bath again.
inline io::MeshData for_carp(io::MeshData const& tissue, std::optional<io::MeshData> with_bath) {
  NamedArrays directions;
  for (char const* name : {"fiber", "sheet"}) directions[name] = tissue.cell_data.at(name);
  if (!with_bath) return {tissue.mesh, {}, std::move(directions)};
  auto const places = unmarked_rows(bath_tets(*with_bath));
  for (auto& entry : directions) {
    std::vector<double> values(3 * with_bath->mesh.tets.size(), 0);
    for (std::size_t e = 0; e < places.size(); ++e) {
      std::copy_n(&entry.second.values[3 * e], 3, &values[std::size_t{3} * places[e]]);
    }
    entry.second.values = std::move(values);
  }
  return {std::move(with_bath->mesh), {}, std::move(directions)};
}

inline cases::Summary describe(WallAngles const& wall) {
  return {{"alpha_endo", wall.alpha_endo_deg},
          {"alpha_epi", wall.alpha_epi_deg},
          {"beta_endo", wall.beta_endo_deg},
          {"beta_epi", wall.beta_epi_deg}};
}

/// Collective. Gives rank 0 each column of a view at points as an array.
template <class Exec, class Columns, class Names>
void gather_columns(Exec const& exec, ScatterPlan const& plan, Columns const& columns,
                    Names const& names, io::MeshData& data) {
  int k = 0;
  for (char const* name : names) {
    auto const column = converted<double>(exec, "kordis::cases::column",
                                          Kokkos::subview(columns, Kokkos::ALL, k++));
    data.point_data[name] = {1, plan.gather(to_host(exec, column))};
  }
}

inline void report_fields(FieldReport const& report, cases::Summary& summary,
                          cases::Reporter const& reporter) {
  if (report.apex) {
    summary["apex_mm"] = *report.apex;
    reporter.note(text("apex at ", vec(*report.apex), " mm"));
  }
  for (auto const& [field, solve] : report.solves) {
    summary["solves"][field] = {{"iterations", solve.iterations},
                                {"relative_residual", solve.relative_residual}};
    reporter.note(text("  ", field, ": ", solve.iterations, " iterations"));
  }
}

}  // namespace detail

namespace cases {

/// Those that the job reads and writes, as far as its names tell.
inline std::vector<std::filesystem::path> files_of(FiberJob const& job) {
  auto files = detail::input_files(job);
  for (auto const& file : detail::mesh_files_to_write(job.output)) files.push_back(file);
  files.insert(files.end(), {job.picture, job.plot});
  return files;
}

/// Collective. Rank 0 reads and writes.
template <class Exec>
Summary run_fibers(Exec const& exec, Communicator const& comm, FiberJob const& job,
                   LinearSolver<Exec> const& solver, Reporter const& reporter = {}) {
  using namespace detail;
  Stopwatch clock;
  io::MeshData data;
  std::optional<io::MeshData> with_bath;
  std::vector<std::uint8_t> flags;
  Summary summary;
  on_root(comm, [&] {
    check_outputs(job);
    data = read_whole_in_millimetres(job.input, job.units, reporter);
    if (writes_carp(job) && !data.tissue_points.empty()) with_bath = data;
    leave_out_bath(data, job.input, reporter);
    summary = describe(data.mesh);
    summary["input_units"] = unit_of_mesh(job.input, job.units);
    summary["angles_deg"] = {{"lv", describe(job.fibers.left)},
                             {"rv", describe(job.fibers.right)},
                             {"septum", describe(job.fibers.septum)}};
    reporter.note(text(data.mesh.points.size(), " points, ", data.mesh.tets.size(),
                       " tets; solver ", solver.name()));
    with_context(job.input.string(), [&] {
      SurfaceChoice const choice(data, {job.base, job.epi, job.lv, job.rv});
      choice.report(summary, reporter);
      flags = choice.flags();
    });
    auto const frames = job.at_points ? data.mesh.points.size() : data.mesh.tets.size();
    require_mesh_writable(job.output, input_files(job), (with_bath ? *with_bath : data).mesh,
                          9 * static_cast<double>(frames));
  });
  Summary seconds{{"read", clock.lap()}};

  Stopwatch const compute;
  auto const mesh = distribute_mesh(exec, comm, data.mesh, Partitioning::rough);
  auto const surfaces = to_device(exec, "kordis::cases::surfaces", mesh.point_plan.scatter(flags));
  seconds["partition"] = clock.lap();

  FieldOptions options;
  if (job.apex)
    options.apex = point(millimetres_per(unit_of_mesh(job.input, job.units)) * vec(*job.apex));
  auto const fields = uninitialized<Rows<double, FiberField::count, Exec>>(
      exec, "kordis::cases::fields", length(mesh.points));
  FieldReport const report = with_context(job.input.string(), [&] {
    return solve_fiber_fields(exec, mesh.points, mesh.tets, mesh.partition, surfaces, solver,
                              fields, options);
  });
  report_fields(report, summary, reporter);
  seconds["assemble"] = report.assemble_seconds;
  seconds["solver_setup"] = report.setup_seconds;
  seconds["solve"] = report.solve_seconds;
  clock.lap();

  auto const coordinates = uninitialized<Rows<double, Coordinate::count, Exec>>(
      exec, "kordis::cases::coordinates", length(mesh.points));
  auto const axes = ventricular_coordinates(exec, mesh.points, mesh.tets, mesh.partition, fields,
                                            coordinates, job.coordinates);
  summary["long_axis"] = point(axes.to_base);
  summary["septum_direction"] = point(axes.to_septum);
  exec.fence();
  seconds["coordinates"] = clock.lap();

  using Vectors = Rows<double, 3, Exec>;
  std::int64_t const places = job.at_points ? length(mesh.points) : length(mesh.tets);
  auto const vectors = [&] {
    return uninitialized<Vectors>(exec, "kordis::cases::frames", places);
  };
  FrameViews frames{
      vectors(), vectors(), vectors(),
      uninitialized<Array<std::uint8_t, Exec>>(exec, "kordis::cases::region", places)};
  if (job.at_points) {
    point_frames(exec, mesh.points, mesh.tets, mesh.partition, fields, frames, job.fibers);
  } else {
    summary["flat_tets"] =
        tet_frames(exec, mesh.points, mesh.tets, mesh.partition, fields, frames, job.fibers)
            .flat_tets;
  }
  exec.fence();
  seconds["frames"] = clock.lap();
  seconds["compute"] = compute.seconds();

  auto const& plan = job.at_points ? mesh.point_plan : mesh.tet_plan;
  auto const array = [&](char const* name) -> io::DataArray& {
    // Frames that the input brought must not outlive ours in the other place.
    (job.at_points ? data.cell_data : data.point_data).erase(name);
    return (job.at_points ? data.point_data : data.cell_data)[name];
  };
  auto const gather = [&](char const* name, Vectors& view) {
    auto values = to_host(exec, std::exchange(view, {}));
    array(name) = {3, plan.gather(std::move(values), 3)};
  };
  gather("fiber", frames.fiber);
  gather("sheet", frames.sheet);
  gather("normal", frames.normal);
  auto const region = plan.gather(to_host(exec, frames.region));
  array("region") = {1, {region.begin(), region.end()}, true};
  gather_columns(exec, mesh.point_plan, fields, fiber_field_names, data);
  gather_columns(exec, mesh.point_plan, coordinates, coordinate_names, data);
  data.point_data[coordinate_names[Coordinate::aha_segment]].is_integer = true;
  on_root(comm, [&] {
    if (writes_carp(job)) {
      write_from_millimetres(job.output, for_carp(data, std::move(with_bath)), reporter);
    } else {
      warn_of_losses(job.output, data, reporter);
      io::write_mesh(job.output, data);
    }
    if (!job.picture.empty()) write_fiber_picture(job.picture, data);
    if (!job.plot.empty()) write_helix_plot(job.plot, data);
  });
  seconds["write"] = clock.lap();

  reporter.note(text("computed in ", seconds["compute"].get<double>(), " s; wrote ",
                     name_with_companions(job.output)));
  summary["solver"] = solver.name();
  summary["partitioner"] = partitioner;
  summary["seconds"] = seconds;
  return summary;
}

}  // namespace cases
}  // namespace kordis
