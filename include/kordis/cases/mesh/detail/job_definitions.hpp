#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "kordis/cases/detail/mesh_input.hpp"
#include "kordis/cases/detail/mesh_output.hpp"
#include "kordis/cases/detail/refine_data.hpp"
#include "kordis/cases/mesh/detail/geometry.hpp"
#include "kordis/cases/mesh/detail/report.hpp"
#include "kordis/cases/mesh/job.hpp"
#include "kordis/core/detail/memory.hpp"
#include "kordis/core/detail/stopwatch.hpp"

namespace kordis {

namespace detail {

/// Sizes that are odd get a warning. This one may be a mouse's in mm or a human's in cm.
inline void remark_on_size(TetMesh const& mesh, cases::MeshJob const& job,
                           cases::Reporter const& reporter) {
  if (!job.units.empty())
    return warn_of_odd_size(mesh, job.input, unit_of_mesh(job.input, job.units), reporter);
  double const size = longest_side(mesh);
  if (unit_of_mesh(job.input) == "mm" && size >= 1 && size < 16) {
    reporter.note(
        text("if the file is in cm, the mesh is ", 10 * size, " mm long; then give --units cm"));
  }
}

inline void require_room_to_refine(io::MeshData const& data, int times) {
  if (times == 0) return;
  double const tets =
      static_cast<double>(data.mesh.tets.size()) * std::pow(children_of_element(data.mesh), times);
  require_mesh_fits(tets, "refine fewer times");
  // A fine mesh has a point for every six tets.
  double bytes_per_tet = 30;
  for (auto const& entry : data.cell_data) bytes_per_tet += 8.0 * entry.second.components;
  for (auto const& entry : data.point_data) bytes_per_tet += 8.0 * entry.second.components / 6;
  require_memory("the refined mesh", bytes_per_tet * tets, "Refine fewer times");
}

}  // namespace detail

namespace cases {

KORDIS_ONCE std::vector<std::filesystem::path> files_of(MeshJob const& job) {
  auto files = detail::mesh_files_to_read(job.input);
  for (auto const& file : detail::mesh_files_to_write(job.output)) files.push_back(file);
  return files;
}

KORDIS_ONCE io::MeshData read_in_mm(std::filesystem::path const& file, std::string const& units,
                                    Reporter const& reporter) {
  return detail::read_in_millimetres(file, units, reporter);
}

KORDIS_ONCE void write_from_mm(std::filesystem::path const& file, io::MeshData data,
                               Reporter const& reporter) {
  detail::write_from_millimetres(file, std::move(data), reporter);
}

KORDIS_ONCE Summary run_mesh(MeshJob const& job, Reporter const& reporter) {
  using namespace detail;
  bool const reads = !job.input.empty();
  bool const writes = !job.output.empty();
  auto const inputs = mesh_files_to_read(job.input);
  if (writes) require_mesh_writable(job.output, inputs);
  require_not_negative("the number of refinements", job.refinements);

  Stopwatch clock;
  io::MeshData data = reads
                          ? read_whole_in_millimetres(job.input, job.units, reporter, job.arrays)
                          : io::MeshData{make_shape(job.shape, job.size_mm, job.scale, job.box_mm)};
  Summary seconds{{reads ? "read" : "make", clock.lap()}};
  std::size_t const welded = reads && job.weld ? weld_mesh(data, job.input, reporter) : 0;
  Summary const pieces = report_pieces(data.mesh, reads ? job.input : Path(job.shape), reporter);
  with_context(reads ? job.input.string() : job.shape, [&] {
    require_room_to_refine(data, job.refinements);
    refine_with_data(data, job.refinements);
  });

  auto const& mesh = data.mesh;
  Summary summary = describe(mesh);
  reporter.note(text(mesh.points.size(), " points, ", mesh.tets.size(),
                     has_sheets(mesh)
                         ? text(" triangles and segments, area ", sheet_area(mesh), " mm^2")
                         : text(" tets, volume ", summary["volume_mm3"].get<double>(), " mm^3"),
                     ", mean edge ", summary["mean_edge_mm"].get<double>(), " mm"));
  if (reads) summary["input_units"] = unit_of_mesh(job.input, job.units);
  summary.update(pieces);
  summary["welded_points"] = welded;
  reporter.note(text("  pieces: ", pieces["pieces"].get<std::size_t>(),
                     "; doubled points: ", pieces["doubled_points"].get<std::size_t>()));
  report_tags(mesh, summary, reporter);
  report_arrays(data, summary, reporter);
  auto const is_bath = bath_tets(data);
  if (auto const bath = std::count(is_bath.begin(), is_bath.end(), true); bath > 0) {
    summary["bath_tets"] = bath;
    reporter.note(text("  ", bath, " tets are bath, with a zero fiber"));
  }
  if (writes) {
    require_mesh_writable(job.output, inputs, mesh);
    clock.lap();
    write_from_millimetres(job.output, std::move(data), reporter);
    seconds["write"] = clock.lap();
    reporter.note("wrote " + name_with_companions(job.output));
    if (welded > 0) warn_of_new_numbers(job.output, reporter);
  } else {
    report_quality(mesh, summary, reporter);
    if (reads) remark_on_size(mesh, job, reporter);
  }
  summary["seconds"] = seconds;
  return summary;
}

}  // namespace cases

}  // namespace kordis
