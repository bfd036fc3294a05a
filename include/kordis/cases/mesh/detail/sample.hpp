#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>
#include <vector>

#include "kordis/cases/detail/mesh_input.hpp"
#include "kordis/cases/detail/mesh_output.hpp"
#include "kordis/cases/mesh/detail/report.hpp"
#include "kordis/cases/mesh/detail/whole_volume.hpp"
#include "kordis/cases/mesh/sample.hpp"
#include "kordis/meshing/sample_image.hpp"

namespace kordis {
namespace detail {

inline std::vector<double> sample_on_host(cases::SampleJob const& job, io::Image const& image,
                                          std::vector<Point> const& points) {
  using Host = Kokkos::DefaultHostExecutionSpace;
  std::vector<double> values(points.size());
  with_whole_volume(image, job.image, [&](auto const& samples) {
    sample_image(Host(), image.grid, samples,
                 Rows<double const, 3, Host>(points.front().data(), points.size()),
                 Array<double, Host>(values.data(), values.size()),
                 job.is_labels ? ImageInterpolation::nearest : ImageInterpolation::linear);
    Host().fence();
  });
  return values;
}

}  // namespace detail

namespace cases {

inline std::vector<std::filesystem::path> files_of(SampleJob const& job) {
  auto files = detail::mesh_files_to_read(job.mesh);
  files.push_back(job.image);
  for (auto const& file : detail::mesh_files_to_write(job.output)) files.push_back(file);
  return files;
}

inline Summary run_sample(SampleJob const& job, Reporter const& reporter) {
  using namespace detail;
  constexpr std::array spaces{"RAS", "LPS"};
  std::string const space = job.space.empty() ? "" : spaces[index_of("space", job.space, spaces)];
  if (job.name.empty()) throw InputError("the array needs a name");
  auto inputs = mesh_files_to_read(job.mesh);
  inputs.push_back(job.image);
  require_mesh_writable(job.output, inputs);
  auto data = read_whole_in_millimetres(job.mesh, job.units, reporter);
  if (data.point_data.count(job.name) + data.cell_data.count(job.name) > 0)
    throw InputError(
        text(job.mesh.string(), ": already has an array '", job.name, "'; choose another name"));
  auto const image = load_image(job.image, job.affine, space, reporter);
  if (space.empty() && !image.space.empty())
    reporter.note("the mesh is taken to have the image's axes, which are " + image.space);

  if (job.is_labels) ImageVolume{image, job.image}.labels();
  auto values = sample_on_host(job, image, data.mesh.points);
  Extremes range;
  for (double const value : values) range.add(value);
  auto const is_missing = [](double value) { return std::isnan(value); };
  auto const missing =
      static_cast<std::size_t>(std::count_if(values.begin(), values.end(), is_missing));
  char const* const advice =
      "Check that the two are registered, and the mesh's --space and --units";
  if (missing == values.size())
    throw InputError(text(job.mesh.string(), ": lies outside ", job.image.string(), ". ", advice));
  if (missing > 0) {
    auto const first = std::find_if(values.begin(), values.end(), is_missing) - values.begin();
    reporter.warning(text(missing, " of ", values.size(),
                          " points are outside the image or on NaN, and get NaN; one is at ",
                          vec(data.mesh.points[first]), " mm. ", advice));
  }
  reporter.note(text(printable(job.name), " is from ", range.least, " to ", range.most));
  Summary summary = describe(data.mesh);
  summary.update({{"image", describe_image(job.image, image)},
                  {"range", {range.least, range.most}},
                  {"points_outside", missing}});
  data.point_data[job.name] = {1, std::move(values), /*is_integer=*/job.is_labels && missing == 0};
  inputs.push_back(image.data_file);
  require_mesh_writable(job.output, inputs, data.mesh);
  write_from_millimetres(job.output, std::move(data), reporter);
  reporter.note("wrote " + name_with_companions(job.output));
  return summary;
}

}  // namespace cases
}  // namespace kordis
