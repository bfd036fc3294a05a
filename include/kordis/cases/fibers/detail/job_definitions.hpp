#pragma once

#include <algorithm>
#include <iterator>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "kordis/cases/detail/mesh_input.hpp"
#include "kordis/cases/detail/mesh_output.hpp"
#include "kordis/cases/fibers/detail/check_report.hpp"
#include "kordis/cases/fibers/detail/files.hpp"
#include "kordis/cases/fibers/detail/pictures.hpp"
#include "kordis/cases/fibers/job.hpp"
#include "kordis/core/detail/stopwatch.hpp"

namespace kordis {

namespace detail {

inline std::vector<Path> input_files(cases::FiberJob const& job) {
  auto files = mesh_files_to_read(job.input);
  for (auto const& choices : {job.base, job.epi, job.lv, job.rv, job.apex_surface}) {
    std::copy_if(choices.begin(), choices.end(), std::back_inserter(files), file_exists);
  }
  return files;
}

inline bool writes_only_directions(cases::FiberJob const& job) {
  return output_mesh_format(job.output).arrays == MeshFormat::Arrays::tet_directions;
}

inline void check_outputs(cases::FiberJob const& job) {
  auto const& format = output_mesh_format(job.output);
  std::string const start = job.output.string() + ": " + format.name;
  if (writes_only_directions(job) && job.at_points)
    throw InputError(start + " takes a fiber for each tet; use --at cells");
  if (format.arrays == MeshFormat::Arrays::at_points && !job.at_points) {
    throw InputError(start + " output has arrays only at points; use --at points, or .vtu");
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
inline io::MeshData directions_of(io::MeshData const& tissue,
                                  std::optional<io::MeshData> with_bath) {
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

KORDIS_ONCE FiberFiles::FiberFiles(cases::FiberJob const& job, std::string solver,
                                   cases::Reporter const& reporter)
    : job_(job), solver_(std::move(solver)), reporter_(reporter) {}

KORDIS_ONCE FiberFiles::~FiberFiles() = default;

KORDIS_ONCE void FiberFiles::read() {
  check_outputs(job_);
  if (job_.apex && !job_.apex_surface.empty())
    throw InputError("the apex is a point or a surface; give --apex or --apex-surface");
  data_ = read_whole_in_millimetres(job_.input, job_.units, reporter_);
  std::size_t const welded = job_.weld ? weld_mesh(data_, job_.input, reporter_) : 0;
  if (writes_only_directions(job_) && !data_.tissue_points.empty()) with_bath_ = data_;
  leave_out_bath(data_, job_.input, reporter_);
  summary_ = describe(mesh());
  Stopwatch const checking;
  summary_.update(report_pieces(mesh(), job_.input, reporter_));
  summary_["welded_points"] = welded;
  summary_["input_units"] = unit_of_mesh(job_.input, job_.units);
  summary_["angles_deg"] = {{"lv", describe(job_.fibers.left)},
                            {"rv", describe(job_.fibers.right)},
                            {"septum", describe(job_.fibers.septum)}};
  reporter_.note(
      text(mesh().points.size(), " points, ", mesh().tets.size(), " tets; solver ", solver_));
  with_context(job_.input.string(), [&] {
    FiberSurfaces const surfaces(data_, {job_.base, job_.epi, job_.lv, job_.rv, job_.apex_surface},
                                 job_.apex.has_value());
    SurfaceReport(mesh(), surfaces, reporter_).write(summary_);
    flags_ = surfaces.flags();
    wall_ = surfaces.check().wall;
  });
  record_seconds("check_mesh", checking.seconds());
  auto const frames = job_.at_points ? mesh().points.size() : mesh().tets.size();
  require_mesh_writable(job_.output, input_files(job_), (with_bath_ ? *with_bath_ : data_).mesh,
                        9 * static_cast<double>(frames));
}

KORDIS_ONCE FieldOptions FiberFiles::field_options() const {
  FieldOptions options;
  if (job_.apex)
    options.apex = point(millimetres_per(unit_of_mesh(job_.input, job_.units)) * vec(*job_.apex));
  return options;
}

KORDIS_ONCE void FiberFiles::record(FieldReport const& report) {
  if (report.apex) {
    summary_["apex_mm"] = *report.apex;
    reporter_.note(text("apex at ", vec(*report.apex), " mm"));
  }
  for (auto const& [field, solve] : report.solves) {
    summary_["solves"][field] = {{"iterations", solve.iterations},
                                 {"relative_residual", solve.relative_residual}};
    reporter_.note(text("  ", field, ": ", solve.iterations, " iterations"));
  }
  record_seconds("assemble", report.assemble_seconds);
  record_seconds("solver_setup", report.setup_seconds);
  record_seconds("solve", report.solve_seconds);
}

KORDIS_ONCE void FiberFiles::record(HeartAxes const& axes) {
  summary_["long_axis"] = point(axes.to_base);
  summary_["septum_direction"] = point(axes.to_septum);
}

KORDIS_ONCE void FiberFiles::record(FrameReport const& report) {
  summary_["flat_tets"] = report.flat_tets;
}

KORDIS_ONCE void FiberFiles::record_seconds(char const* stage, double seconds) {
  seconds_[stage] = seconds;
}

KORDIS_ONCE void FiberFiles::add_at_points(char const* name, io::DataArray array) {
  data_.point_data[name] = std::move(array);
}

KORDIS_ONCE void FiberFiles::add_with_frames(char const* name, io::DataArray array) {
  // Frames that the input brought must not outlive ours in the other place.
  (job_.at_points ? data_.cell_data : data_.point_data).erase(name);
  (job_.at_points ? data_.point_data : data_.cell_data)[name] = std::move(array);
}

KORDIS_ONCE void FiberFiles::check_fibers() {
  Stopwatch const checking;
  auto const& fibers = (job_.at_points ? data_.point_data : data_.cell_data).at("fiber").values;
  helix_ = check_helix(mesh(), wall_, fibers, job_.fibers, job_.at_points);
  summary_["helix"] = report_helix(helix_, reporter_);
  record_seconds("check_helix", checking.seconds());
}

KORDIS_ONCE void FiberFiles::write() {
  if (writes_only_directions(job_)) {
    write_from_millimetres(job_.output, directions_of(data_, std::move(with_bath_)), reporter_);
  } else if (unit_of_mesh(job_.output) != "mm") {
    write_from_millimetres(job_.output, data_, reporter_);
  } else {
    warn_of_losses(job_.output, data_, reporter_);
    io::write_mesh(job_.output, data_);
  }
  if (summary_["welded_points"] != 0) warn_of_new_numbers(job_.output, reporter_);
  if (!job_.picture.empty()) write_fiber_picture(job_.picture, data_);
  if (!job_.plot.empty()) write_helix_plot(job_.plot, helix_);
}

KORDIS_ONCE cases::Summary FiberFiles::finish(std::string const& partitioned_by) {
  reporter_.note(text("computed in ", seconds_["compute"].get<double>(), " s; wrote ",
                      name_with_companions(job_.output)));
  summary_["solver"] = solver_;
  summary_["partitioner"] = partitioned_by;
  summary_["seconds"] = seconds_;
  return summary_;
}

}  // namespace detail

namespace cases {

KORDIS_ONCE std::vector<std::filesystem::path> files_of(FiberJob const& job) {
  auto files = detail::input_files(job);
  for (auto const& file : detail::mesh_files_to_write(job.output)) files.push_back(file);
  files.insert(files.end(), {job.picture, job.plot});
  return files;
}

}  // namespace cases

}  // namespace kordis
