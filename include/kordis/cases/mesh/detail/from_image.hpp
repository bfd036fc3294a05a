#pragma once

#include <cmath>
#include <map>
#include <utility>
#include <vector>

#include "kordis/cases/detail/image_input.hpp"
#include "kordis/cases/detail/mesh_input.hpp"
#include "kordis/cases/detail/mesh_output.hpp"
#include "kordis/cases/mesh/detail/report.hpp"
#include "kordis/cases/mesh/detail/whole_volume.hpp"
#include "kordis/cases/mesh/from_image.hpp"
#include "kordis/core/detail/stopwatch.hpp"

namespace kordis {
namespace detail {

inline void report_departures(LabelMesh const& made, cases::Summary& summary,
                              cases::Reporter const& reporter) {
  auto const add = [&](char const* key, std::vector<LabelMesh::Place> const& places,
                       char const* unit, char const* what, char const* advice) {
    summary[key] = cases::Summary::array();
    for (auto const& place : places)
      summary[key].push_back({{"position_mm", place.position_mm}, {"size", place.size}});
    if (places.empty()) return;
    reporter.warning(text(places.size(), what, "; the largest has ", places[0].size, unit, ", at ",
                          vec(places[0].position_mm), " mm", advice));
  };
  add("specks", made.specks, " mm^3", " speck(s) are left out", "");
  add("thin_walls", made.thin_walls, " mm^3",
      " wall(s) are too thin for these tets or voxels, and were thickened",
      ". They may still have pinholes; a smaller size helps if they are two voxels thick");
  add("holes", made.holes, " mm of rim", " opening(s) of a cavity are far from its base",
      ". Mend the wall there before you make fibers");
}

inline void report_volumes(LabelMesh const& made, cases::Summary& summary,
                           cases::Reporter const& reporter) {
  auto const& mesh = made.mesh;
  std::map<int, double> volumes;
  for (std::size_t e = 0; e < mesh.tets.size(); ++e)
    volumes[mesh.tet_tags[e]] += signed_volume(mesh.points, mesh.tets[e]);
  for (auto const& [label, in_image] : made.image_volumes_mm3) {
    summary["labels"].push_back(
        {{"label", label}, {"volume_mm3", volumes[label]}, {"image_volume_mm3", in_image}});
    auto const words = text("label ", label, " has ", volumes[label], " mm^3 in the mesh, and ",
                            in_image, " in the image");
    std::abs(volumes[label] / in_image - 1) > 0.05 ? reporter.warning(words)
                                                   : reporter.note("  " + words);
  }
}

}  // namespace detail

namespace cases {

inline std::vector<std::filesystem::path> files_of(ImageMeshJob const& job) {
  auto files = detail::mesh_files_to_write(job.output);
  files.insert(files.begin(), job.image);
  return files;
}

inline Summary run_image_mesh(ImageMeshJob const& job, Reporter const& reporter) {
  using namespace detail;
  require_mesh_writable(job.output, {job.image});
  Stopwatch clock;
  auto const image = load_image(job.image, job.affine, "", reporter);
  ImageVolume const volume{image, job.image};
  volume.require_finite();
  volume.labels();
  Summary seconds{{"read", clock.lap()}};

  auto made = with_whole_volume(image, job.image, [&](auto const& labels) {
    return kordis::mesh_labels(image.grid, labels, job.meshing);
  });
  seconds["mesh"] = clock.lap();
  for (int const label : job.meshing.labels) {
    auto const name = image.names.find({0, label});
    if (name != image.names.end()) made.mesh.volume_names[label] = name->second;
  }

  Summary summary = describe(made.mesh);
  summary["image"] = describe_image(job.image, image);
  reporter.note(text(made.mesh.points.size(), " points and ", made.mesh.tets.size(), " tets",
                     image.space.empty() ? "" : ", in " + image.space + " coordinates"));
  summary.update(report_pieces(made.mesh, job.output, reporter));
  report_tags(made.mesh, summary, reporter);
  report_volumes(made, summary, reporter);
  report_departures(made, summary, reporter);
  report_quality(made.mesh, summary, reporter);
  require_mesh_writable(job.output, {job.image, image.data_file}, made.mesh);
  clock.lap();
  write_from_millimetres(job.output, {std::move(made.mesh)}, reporter);
  seconds["write"] = clock.lap();
  reporter.note("wrote " + name_with_companions(job.output));
  summary["seconds"] = seconds;
  return summary;
}

}  // namespace cases
}  // namespace kordis
