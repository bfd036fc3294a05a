#pragma once

// From the fiber job's files to each rank's share of the mesh, with its surfaces.

#include <algorithm>
#include <cmath>
#include <iterator>
#include <string>
#include <utility>
#include <vector>

#include "kordis/cases/detail/mesh_input.hpp"
#include "kordis/cases/detail/mesh_output.hpp"
#include "kordis/cases/fibers/detail/check_report.hpp"
#include "kordis/cases/fibers/detail/chosen_volumes.hpp"
#include "kordis/cases/fibers/detail/files.hpp"
#include "kordis/cases/fibers/detail/valve_rings.hpp"
#include "kordis/cases/fibers/job.hpp"
#include "kordis/core/detail/stopwatch.hpp"
#include "kordis/io/detail/table/vertex_numbers.hpp"
#include "kordis/io/detail/xdmf/writer.hpp"

namespace kordis::detail {

inline std::vector<Path> list_files(cases::FiberJob const& job) {
  std::vector<Path> files;
  for (auto const& choices : {job.base, job.epi, job.lv, job.rv, job.apex_surface, job.valves[0],
                              job.valves[1], job.valves[2], job.valves[3]})
    std::copy_if(choices.begin(), choices.end(), std::back_inserter(files), file_exists);
  return files;
}

inline std::vector<Path> input_files(cases::FiberJob const& job) {
  auto files = mesh_files_to_read(job.input);
  for (auto const& list : list_files(job)) files.push_back(list);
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

inline cases::Summary describe(WallAngles const& wall) {
  return {{"alpha_endo", wall.alpha_endo_deg},
          {"alpha_epi", wall.alpha_epi_deg},
          {"beta_endo", wall.beta_endo_deg},
          {"beta_epi", wall.beta_epi_deg}};
}

KORDIS_ONCE io::ShareOptions FiberFiles::share_options() const {
  return {Partitioning::rough,
          {},
          /*balances_tets=*/job_.refine > 0,
          {"fiber", "sheet", "normal", "region"}};
}

inline void require_tets(TetMesh const& mesh, Path const& file) {
  if (has_sheets(mesh))
    throw InputError(
        file.string() +
        ": the mesh has no tets, which a ventricle needs. For atria, use --rule piersanti");
}

KORDIS_ONCE void FiberFiles::read() {
  on_root(comm_, [&] {
    if (in_memory_ == nullptr) check_outputs(job_);
    require_not_negative("the number of refinements", job_.refine);
    if (job_.apex && !job_.apex_surface.empty())
      throw InputError("the apex is a point or a surface; give --apex or --apex-surface");
    if (job_.fibers.rule != FiberRule::doste && job_.valves != ValveChoices{})
      throw InputError("the valves' rings are for --rule doste; for another, add them to --base");
  });
  auto const lists = list_files(job_);
  is_shared_ = in_memory_ == nullptr && !job_.weld && job_.volumes.empty() &&
               job_.tag_array.empty() && std::none_of(lists.begin(), lists.end(), is_vtp) &&
               is_read_together(comm_, job_.input);
  is_shared_ ? read_together() : on_root(comm_, [&] { read_on_root(); });
  if (in_memory_ != nullptr) return;
  on_root(comm_, [&] {
    // A fine mesh has a point for every six tets.
    double const growth = std::pow(8.0, job_.refine);
    double const tets = growth * summary_["tets"].get<double>();
    double const points =
        std::max(summary_["points"].get<double>(), job_.refine > 0 ? tets / 6 : 0);
    auto const& format = output_mesh_format(job_.output);
    if (tets / comm_.size() > max_mesh_items) return;
    if (!is_xdmf(job_.output)) require_mesh_fits(tets, "write .xdmf");
    require_mesh_writable(job_.output, input_files(job_), (with_bath_ ? *with_bath_ : whole_).mesh);
    require_disk_space(job_.output,
                       format.bytes_per_point * points + format.bytes_per_tet * tets +
                           format.bytes_per_array_value * 9 * (job_.at_points ? points : tets));
  });
}

KORDIS_ONCE void FiberFiles::read_on_root() {
  if (in_memory_ != nullptr) require_sound_mesh(*in_memory_, job_.input.string());
  whole_ = in_memory_ != nullptr
               ? std::move(*in_memory_)
               : read_whole_in_millimetres(job_.input, job_.units, reporter_, {job_.tag_array});
  require_tets(whole_.mesh, job_.input);
  std::size_t const welded = job_.weld ? weld_mesh(whole_, job_.input, reporter_) : 0;
  if (job_.volumes.empty()) {
    if (in_memory_ == nullptr && writes_only_directions(job_) && !whole_.tissue_points.empty())
      with_bath_ = whole_;
    leave_out_bath(whole_, job_.input, reporter_);
  } else {
    with_context(job_.input.string(),
                 [&] { volumes_ = std::make_unique<ChosenVolumes>(whole_, job_.volumes); });
  }
  summary_ = describe(whole_.mesh);
  Stopwatch const checking;
  summary_.update(report_pieces(whole_.mesh, job_.input, reporter_));
  summary_["welded_points"] = welded;
  settle_surfaces(whole_, boundary_faces(whole_.mesh), {});
  record_seconds("check_mesh", checking.seconds());
}

KORDIS_ONCE void FiberFiles::read_together() {
  share_ = read_share_in_millimetres(comm_, job_.input, job_.units, share_options(), reporter_);
  summary_ = describe(share_);
  Stopwatch const checking;
  auto& numbering = share_.numbering;
  // A list may have points inside the volume, which the checks must see.
  Ids listed;
  on_root(comm_, [&] {
    for (auto const& file : list_files(job_)) {
      if (find_surface(surface_names(numbering), file.string())) continue;
      for (auto const v : read_point_numbers(file, numbering.points)) listed.push_back(v);
    }
  });
  auto rind = gather_rind(share_.local.mesh, numbering, listed);
  on_root(comm_, [&] {
    require_tets(rind.mesh, job_.input);
    summary_.update(report_pieces(rind, job_.input, reporter_));
    summary_["welded_points"] = 0;
    io::MeshData data{std::move(rind.mesh)};
    if (!listed.empty()) {
      data.point_numbers.assign(numbering.points, -1);
      for (std::size_t v = 0; v < rind.point_ids.size(); ++v)
        data.point_numbers[rind.point_ids[v]] = static_cast<std::int32_t>(v);
    }
    settle_surfaces(data, std::move(rind.outer.faces), rind.point_ids);
    numbering.surfaces = surfaces_by_id(data.mesh, rind.point_ids);
  });
  record_seconds("check_mesh", checking.seconds());
}

/// On rank 0. `ids` are those of the points of `data`, or empty if it is the whole mesh.
KORDIS_ONCE void FiberFiles::settle_surfaces(io::MeshData& data, std::vector<Triangle> faces,
                                             Ids const& ids) {
  summary_["input_units"] = unit_of_mesh(job_.input, job_.units);
  summary_["angles_deg"] = {{"lv", describe(job_.fibers.left)},
                            {"rv", describe(job_.fibers.right)},
                            {"septum", describe(job_.fibers.septum)}};
  reporter_.note(
      text(summary_["points"], " points, ", summary_["tets"], " tets; solver ", solver_));
  with_context(job_.input.string(), [&] {
    auto base = job_.base;
    for (auto const& ring : job_.valves) {
      if (job_.base.empty()) base.insert(base.end(), ring.begin(), ring.end());
    }
    FiberSurfaces const surfaces(
        data, std::move(faces), {base, job_.epi, job_.lv, job_.rv, job_.apex_surface},
        job_.apex.has_value(), volumes_ ? volumes_->cut() : std::vector<Triangle>());
    SurfaceReport(data.mesh, surfaces, reporter_).write(summary_);
    for (int k = 0; k < FiberSurfaces::count; ++k) {
      tags_[k] = surfaces[k].tags;
      for (auto const v : surfaces.untagged_points(k))
        listed_[k].push_back(ids.empty() ? v : ids[v]);
    }
    wall_ = surfaces.check().wall;
    if (job_.fibers.rule != FiberRule::doste) return;
    summary_["angles_deg"]["outflow"] = describe(job_.fibers.outflow);
    auto const valves = settle_valves(data, surfaces, job_.valves);
    for (unsigned k = 0; k < valve_names.size(); ++k) {
      auto& ring = listed_[FiberSurfaces::count + k];
      Vec3<double> sum;
      for (std::size_t v = 0; v < valves.size(); ++v) {
        if ((valves[v] >> k & 1U) == 0) continue;
        ring.push_back(ids.empty() ? static_cast<std::int64_t>(v) : ids[v]);
        sum += vec(data.mesh.points[v]);
      }
      if (ring.empty()) continue;
      auto const centre = (1.0 / static_cast<double>(ring.size())) * sum;
      summary_["valves"][valve_names[k]] = {{"points", ring.size()}, {"centre_mm", point(centre)}};
      reporter_.note(
          text("  ", valve_words[k], " ring: ", ring.size(), " points around ", centre, " mm"));
    }
  });
  wall_points_ = data.mesh.points;
}

KORDIS_ONCE FiberFiles::Flags FiberFiles::share_out() {
  if (!is_shared_) share_ = io::share_mesh(comm_, std::exchange(whole_, {}), share_options());
  auto& arrays = share_.local.point_data;
  auto const& numbering = share_.numbering;
  // Refinement gives 1 only to a point between two listed ones. No file has such names.
  auto const list_name = [](std::size_t k) { return text('\0', k); };
  for (std::size_t k = 0; k < listed_.size(); ++k) {
    if (all_reduce(comm_, listed_[k].size(), Reduction::max) == 0) continue;
    auto const marks = marks_at(numbering, listed_[k]);
    arrays[list_name(k)].values.assign(marks.begin(), marks.end());
  }
  std::int64_t const old_points = numbering.points;
  constexpr double least_bytes_per_tet = 110;
  with_context(job_.input.string(),
               [&] { refine_within_memory(share_, job_.refine, least_bytes_per_tet); });
  if (job_.refine > 0) {
    summary_.update(describe(share_));
    reporter_.note(text("refined to ", numbering.points, " points and ", numbering.tets, " tets"));
  }
  summary_["partitioner"] = numbering.partitioner;

  Flags flags;
  flags.surfaces.resize(numbering.point_ids.size());
  flags.valves = flags.surfaces;
  std::optional<std::vector<std::uint8_t>> is_outer;
  for (std::size_t k = 0; k < listed_.size(); ++k) {
    bool const is_valve = k >= FiberSurfaces::count;
    if (is_valve && job_.fibers.rule != FiberRule::doste) break;
    auto marks = marks_on_surfaces(numbering, tags_[k]);
    if (auto const list = arrays.extract(list_name(k))) {
      if (!is_outer) is_outer = marks_on_boundary(share_.local.mesh, numbering);
      for (std::size_t v = 0; v < marks.size(); ++v) {
        bool const counts = numbering.point_ids[v] < old_points || (*is_outer)[v] != 0;
        if (counts && list.mapped().values[v] == 1) marks[v] = 1;
      }
    }
    auto& all = is_valve ? flags.valves : flags.surfaces;
    for (std::size_t v = 0; v < marks.size(); ++v) all[v] |= marks[v] << k % FiberSurfaces::count;
  }
  return flags;
}

}  // namespace kordis::detail
