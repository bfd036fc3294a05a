#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "kordis/cases/detail/refine_data.hpp"
#include "kordis/cases/fibers/detail/input_definitions.hpp"
#include "kordis/cases/fibers/detail/pictures.hpp"
#include "kordis/cases/fibers/job.hpp"
#include "kordis/core/detail/stopwatch.hpp"

namespace kordis {

namespace detail {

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

KORDIS_ONCE FiberFiles::FiberFiles(Communicator comm, cases::FiberJob const& job,
                                   io::MeshData* in_memory, std::string solver,
                                   cases::Reporter const& reporter)
    : comm_(std::move(comm)),
      job_(job),
      in_memory_(in_memory),
      solver_(std::move(solver)),
      reporter_(reporter) {}

KORDIS_ONCE FiberFiles::~FiberFiles() = default;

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
  for (std::size_t k = 0; k < report.solves.size(); ++k) {
    seconds_["fields"][report.solves[k].field] = report.seconds_of_solves[k];
    record(report.solves[k]);
  }
  record_seconds("assemble", report.assemble_seconds);
  record_seconds("solver_setup", report.setup_seconds);
  record_seconds("solve", report.solve_seconds);
}

KORDIS_ONCE void FiberFiles::record(FieldReport::Solve const& solve) {
  summary_["solves"][solve.field] = {{"iterations", solve.report.iterations},
                                     {"relative_residual", solve.report.relative_residual}};
  reporter_.note(text("  ", solve.field, ": ", solve.report.iterations, " iterations"));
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

KORDIS_ONCE void FiberFiles::add_with_frames(char const* name, io::DataArray array) {
  (job_.at_points ? share_.local.point_data : share_.local.cell_data)[name] = std::move(array);
}

KORDIS_ONCE void FiberFiles::check_fibers() {
  Stopwatch const checking;
  auto const& mesh = share_.local.mesh;
  auto const& numbering = share_.numbering;
  bool const at_points = job_.at_points;
  auto const& fibers = (at_points ? share_.local.point_data : share_.local.cell_data).at("fiber");
  auto const& ids = at_points ? numbering.point_ids : numbering.tet_ids;
  auto const tried = rows_for_helix(at_points ? numbering.points : numbering.tets);
  std::vector<bool> may_be_tried(1U << 18U);
  for (std::size_t const row : tried) may_be_tried[row % (1U << 18U)] = true;
  // The check knows the angles of the walls alone.
  auto const is_in_tract = [&](std::size_t i) {
    if (job_.fibers.rule != FiberRule::doste) return false;
    return share_.local.point_data.at("outflow").values[at_points ? i : mesh.tets[i][0]] > 0.05;
  };
  warn_of_idle_volumes(share_, reporter_);
  std::vector<PlacedFiber> samples;
  for (std::size_t i = 0; i < ids.size(); ++i) {
    if (!may_be_tried[ids[i] % (1U << 18U)] || (at_points && numbering.owners[i] != comm_.rank()) ||
        !std::binary_search(tried.begin(), tried.end(), ids[i]) || is_in_tract(i))
      continue;
    samples.push_back({ids[i],
                       at_points ? vec(mesh.points[i]) : centroid(mesh.points, mesh.tets[i]),
                       vector_at(fibers, i)});
  }
  samples = gather_lists(comm_, std::move(samples));
  on_root(comm_, [&] {
    std::sort(samples.begin(), samples.end(), [](auto& a, auto& b) { return a.row < b.row; });
    helix_ = check_helix_at(std::exchange(wall_points_, {}), std::exchange(wall_, {}), samples,
                            job_.fibers);
    summary_["helix"] = report_helix(helix_, reporter_);
  });
  record_seconds("check_helix", checking.seconds());
}

KORDIS_ONCE void FiberFiles::write() {
  Rind rind;
  io::MeshData shown;
  if (!job_.picture.empty()) {
    rind = gather_rind(share_.local.mesh, share_.numbering);
    shown = with_arrays(rind, share_, {"fiber", "phi_epi", "phi_lv", "phi_rv", "psi_ab"});
  }
  if (in_memory_ == nullptr && is_xdmf(job_.output) && job_.volumes.empty()) {
    io::write_mesh_share(job_.output, std::exchange(share_, {}));
  } else {
    auto data = io::gather_mesh(std::exchange(share_, {}));
    on_root(comm_, [&] {
      if (volumes_) data = std::move(*volumes_).put_back(data, job_.refine);
      if (in_memory_ != nullptr) {
        *in_memory_ = std::move(data);
        return;
      }
      if (with_bath_) refine_with_data(*with_bath_, job_.refine);
      if (writes_only_directions(job_)) data = directions_of(data, std::move(with_bath_));
      write_from_millimetres(job_.output, std::move(data), reporter_);
    });
  }
  on_root(comm_, [&] {
    if (in_memory_ == nullptr && summary_["welded_points"] != 0)
      warn_of_new_numbers(job_.output, reporter_);
    if (!job_.picture.empty()) write_fiber_picture(job_.picture, shown, rind.outer);
    if (!job_.plot.empty()) write_helix_plot(job_.plot, helix_);
  });
}

KORDIS_ONCE cases::Summary FiberFiles::finish(double seconds) {
  record_seconds("write", seconds - seconds_["compute"].get<double>());
  reporter_.note(text("computed in ", seconds_["compute"].get<double>(), " s",
                      in_memory_ != nullptr ? "" : "; wrote " + name_with_companions(job_.output)));
  summary_["solver"] = solver_;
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
