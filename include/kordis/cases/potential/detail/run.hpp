#pragma once

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "kordis/cases/potential/detail/body.hpp"
#include "kordis/cases/potential/job.hpp"
#include "kordis/core/detail/stopwatch.hpp"
#include "kordis/io/vtk_image.hpp"

namespace kordis {
namespace detail {

inline void require_valid(cases::PotentialJob const& job) {
  if (job.shape.empty() == job.body.file.empty())
    throw InputError("give an image or a shape, and not both");
  if (!job.shape.empty() && (job.body.is_given() || job.as_mask || job.frame != 0))
    throw InputError("a label, iso-value, mask or frame needs an image");
  if (job.shape.empty() && job.spacing_mm) throw InputError("an image has its own spacing");
  if (job.body.iso && !job.touching.empty())
    throw InputError("values by label need a body that is a label");
  require_not_negative("the margin", job.margin_mm.value_or(0));
  require_positive("the stride", job.stride);
  for (auto const& probe : job.probes_mm) {
    if (!(norm(vec(probe)) < 1e100)) throw InputError("a probe is not at a finite place");
  }
  if (!job.output.empty() && lowercase(job.output.extension().string()) != ".vti") {
    throw InputError(job.output.string() + ": the output must be a .vti file");
  }
}

template <class Exec>
LaplaceProblem<Exec> pose_problem(Exec const& exec, Communicator const& comm,
                                  PotentialBody const& body, LaplaceDomain domain) {
  auto const heights = to_device(exec, "kordis::cases::heights", body.heights);
  auto const pose = [&](auto const& view) {
    return body.is_mask ? LaplaceProblem<Exec>(exec, body.grid, as_mask(below(view)), domain, comm)
                        : LaplaceProblem<Exec>(exec, body.grid, below(view), domain, comm);
  };
  using Memory = typename Exec::memory_space;
  auto const [x, y, z] = body.size;
  return body.dimensions == 2 ? pose(Kokkos::View<float**, Kokkos::LayoutLeft, Memory>(
                                    device_pointer<Exec>(heights), x, y))
                              : pose(Kokkos::View<float***, Kokkos::LayoutLeft, Memory>(
                                    device_pointer<Exec>(heights), x, y, z));
}

template <class Exec>
std::vector<double> boundary_values(LaplaceProblem<Exec> const& problem, PotentialBody const& body,
                                    cases::PotentialJob const& job) {
  std::vector<double> values;
  for (auto const& node : problem.nodes())
    values.push_back(job.value + dot(vec(job.gradient_per_mm), vec(node)));
  if (job.touching.empty()) return values;
  std::set<std::int64_t> touched;
  std::size_t n = 0;
  for (auto const& [low, high] : problem.node_voxels()) {
    auto const label = *touched.insert(body.label(body.height(low) < 0 ? high : low)).first;
    if (job.touching.count(label) > 0) values[n] = job.touching.at(label);
    ++n;
  }
  for (auto const& entry : job.touching) {
    if (touched.count(entry.first) > 0) continue;
    throw InputError(
        text("the body does not touch label ", entry.first, "; it touches ", join(touched)));
  }
  return values;
}

/// Collective. The ranks share each batch of points.
template <class Exec>
std::vector<double> potential_at(Exec const& exec, Communicator const& comm,
                                 LaplaceProblem<Exec> const& problem,
                                 std::vector<Point> const& points,
                                 std::function<void(double)> const& progress) {
  std::vector<double> values(points.size());
  std::size_t const ranks = comm.size();
  std::size_t const batch = ranks * std::max(4096, 4 * exec.concurrency());
  for (std::size_t first = 0; first < points.size(); first += batch) {
    progress(static_cast<double>(first) / static_cast<double>(points.size()));
    std::size_t const count = std::min(batch, points.size() - first);
    std::size_t const from = first + count * comm.rank() / ranks;
    std::size_t const to = first + count * (comm.rank() + 1) / ranks;
    std::vector<Point> const mine(points.data() + from, points.data() + to);  // host
    auto const found =
        uninitialized<Array<double, Exec>>(exec, "kordis::cases::potential", mine.size());
    problem.evaluate(exec, rows_to_device(exec, "kordis::cases::points", mine), found);
    auto const own = to_host(exec, found);
    std::copy(own.begin(), own.end(), values.data() + from);  // host
    comm.transport().all_reduce(&values[first], static_cast<int>(count), Reduction::sum);
  }
  if (points.size() > batch) progress(1);
  return values;
}

/// Linear values hold throughout any body, and have a known field outside a disk or ball.
inline std::optional<double> exact_potential(cases::PotentialJob const& job, Vec3d const& p) {
  if (!job.touching.empty()) return {};
  double const linear = dot(vec(job.gradient_per_mm), p);
  if (job.domain == LaplaceDomain::interior) return job.value + linear;
  if (lowercase(job.shape) == "disk") return job.value + linear / dot(p, p);
  if (lowercase(job.shape) == "ball") return (job.value + linear / dot(p, p)) / norm(p);
  return {};
}

/// The voxels of the output, and those of them that are in the domain.
struct PotentialImage {
  VoxelGrid grid;
  std::array<int, 3> size{};
  io::DataArray in_domain{1, {}, true};
  std::vector<Point> points;

  PotentialImage(PotentialBody const& body, cases::PotentialJob const& job) : grid(body.grid) {
    for (int d = 0; d < 3; ++d) {
      size[d] = (body.size[d] - 1) / job.stride + 1;
      grid.steps[d] = point(job.stride * vec(grid.steps[d]));
    }
    for (int k = 0; k < size[2]; ++k) {
      for (int j = 0; j < size[1]; ++j) {
        for (int i = 0; i < size[0]; ++i) {
          bool const is_inside = body.height({i * job.stride, j * job.stride, k * job.stride}) < 0;
          in_domain.values.push_back(is_inside == (job.domain == LaplaceDomain::interior) ? 1 : 0);
          if (in_domain.values.back() == 1) points.push_back(point(voxel_centre(grid, i, j, k)));
        }
      }
    }
  }

  void write(Path const& path, std::vector<double> const& values) const {
    io::DataArray potential;
    auto next = values.begin();
    for (double const is_in : in_domain.values)
      potential.values.push_back(is_in == 1 ? *next++ : NAN);
    io::write_vtk_image(path, grid, size, {{"potential", potential}, {"domain", in_domain}});
  }
};

inline PotentialBody load_body(cases::PotentialJob const& job, io::Image& image,
                               cases::Summary& summary, cases::Reporter const& reporter) {
  double const share = job.domain == LaplaceDomain::exterior ? 0.5 : 0;
  if (!job.shape.empty())
    return built_in_body(job.shape, job.spacing_mm, job.margin_mm.value_or(2 * share));
  image = load_image(job.body.file, job.affine, "", reporter);
  summary["image"] = describe_image(job.body.file, image);
  if (job.frame < 0 || job.frame >= image.frames * image.layers) {
    throw InputError(text(job.body.file.string(), ": there is no frame ", job.frame,
                          "; the last is ", image.frames * image.layers - 1));
  }
  ImageVolume const volume{image, job.body.file, job.frame};
  VoxelRule rule = choose_body(volume, job.body);
  rule.is_mask |= job.as_mask;
  return body_in_image(volume, rule, job.margin_mm, share);
}

}  // namespace detail

namespace cases {

template <class Exec>
Summary run_potential(Exec const& exec, Communicator const& comm, PotentialJob const& job,
                      MatrixFreeSolver const& solver, Reporter const& reporter) {
  using detail::text;
  detail::require_valid(job);
  Summary summary = Summary::object();
  io::Image image;
  detail::PotentialBody body;
  detail::check_collectively(comm,
                             [&] { body = detail::load_body(job, image, summary, reporter); });
  detail::on_root(comm, [&] {
    if (job.output.empty()) return;
    for (auto const& input : {job.body.file, image.data_file}) check_output(job.output, input);
  });

  detail::Stopwatch clock;
  auto problem = detail::pose_problem(exec, comm, body, job.domain);
  auto const values = detail::boundary_values(problem, body, job);
  reporter.note(text(values.size(), " nodes on the surface, in ", body.dimensions, "D"));
  double const setup_seconds = clock.lap();
  auto const report = problem.solve(exec, values, solver);
  if (!report.converged) {
    throw RunError(
        text("the solver did not converge: the residual is ", report.relative_residual, " after ",
             report.iterations, " iterations",
             job.body.iso && !body.is_mask ? "; if the image is noisy, use --as-mask" : ""));
  }
  double const solve_seconds = clock.lap();
  reporter.note(text(solver.name, " took ", report.iterations, " iterations"));
  summary.update({{"dimensions", body.dimensions},
                  {"nodes", values.size()},
                  {"solver", solver.name},
                  {"iterations", report.iterations},
                  {"relative_residual", report.relative_residual},
                  {"probes", Summary::array()}});

  auto const probed = detail::potential_at(exec, comm, problem, job.probes_mm, [](double) {});
  for (std::size_t k = 0; k < probed.size(); ++k) {
    summary["probes"].push_back({{"position_mm", job.probes_mm[k]}, {"potential", probed[k]}});
    std::string const place = text(detail::vec(job.probes_mm[k]));
    std::isnan(probed[k]) ? reporter.warning("the probe at " + place + " is not in the domain")
                          : reporter.note(text("potential at ", place, ": ", probed[k]));
  }
  if (!job.output.empty() || !job.shape.empty()) {
    detail::PotentialImage const voxels(body, job);
    auto const field = detail::potential_at(exec, comm, problem, voxels.points, reporter.progress);
    if (detail::exact_potential(job, {1, 0, 0})) {
      double largest = 0;
      for (std::size_t k = 0; k < field.size() && !std::isnan(largest); ++k) {
        largest = std::max(
            std::abs(field[k] -
                     detail::exact_potential(job, detail::vec(voxels.points[k])).value_or(0)),
            largest);
      }
      summary["largest_error"] = largest;
      reporter.note(text("largest error against the exact solution: ", largest));
    }
    detail::on_root(comm, [&] {
      if (job.output.empty()) return;
      voxels.write(job.output, field);
      reporter.note("wrote " + job.output.string());
    });
  }
  summary["seconds"] = {
      {"setup", setup_seconds}, {"solve", solve_seconds}, {"output", clock.lap()}};
  return summary;
}

}  // namespace cases
}  // namespace kordis
