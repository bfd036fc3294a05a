#pragma once

#include <cstdint>
#include <utility>

#include "kordis/cases/fibers/detail/files.hpp"
#include "kordis/cases/fibers/job.hpp"
#include "kordis/core/detail/require.hpp"
#include "kordis/core/detail/stopwatch.hpp"
#include "kordis/fibers/point_frames.hpp"
#include "kordis/parallel/distributed_mesh.hpp"

namespace kordis {

namespace detail {

/// Collective. Gives rank 0 one column of a view at points.
template <class Exec, class Columns>
std::vector<double> gather_column(Exec const& exec, ScatterPlan const& plan, Columns const& columns,
                                  int k) {
  return plan.gather(to_host(exec, converted<double>(exec, "kordis::cases::column",
                                                     Kokkos::subview(columns, Kokkos::ALL, k))));
}

}  // namespace detail

namespace cases {

template <class Exec>
Summary run_fibers(Exec const& exec, Communicator const& comm, FiberJob const& job,
                   LinearSolver<Exec> const& solver, Reporter const& reporter) {
  using namespace detail;
  Stopwatch clock;
  FiberFiles files(job, solver.name(), reporter);
  on_root(comm, [&] { files.read(); });
  files.record_seconds("read", clock.lap());

  Stopwatch const compute;
  auto const mesh = distribute_mesh(exec, comm, files.mesh(), Partitioning::rough);
  auto const surfaces =
      to_device(exec, "kordis::cases::surfaces", mesh.point_plan.scatter(files.surface_flags()));
  files.record_seconds("partition", clock.lap());

  FieldOptions const options = files.field_options();
  auto const fields = uninitialized<Rows<double, FiberField::count, Exec>>(
      exec, "kordis::cases::fields", length(mesh.points));
  files.record(with_context(job.input.string(), [&] {
    return solve_fiber_fields(exec, mesh.points, mesh.tets, mesh.partition, surfaces, solver,
                              fields, options);
  }));
  clock.lap();

  auto const coordinates = uninitialized<Rows<double, Coordinate::count, Exec>>(
      exec, "kordis::cases::coordinates", length(mesh.points));
  files.record(ventricular_coordinates(exec, mesh.points, mesh.tets, mesh.partition, fields,
                                       coordinates, job.coordinates));
  exec.fence();
  files.record_seconds("coordinates", clock.lap());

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
    files.record(
        tet_frames(exec, mesh.points, mesh.tets, mesh.partition, fields, frames, job.fibers));
  }
  exec.fence();
  files.record_seconds("frames", clock.lap());
  files.record_seconds("compute", compute.seconds());

  auto const& plan = job.at_points ? mesh.point_plan : mesh.tet_plan;
  auto const gather = [&](char const* name, Vectors& view) {
    auto values = to_host(exec, std::exchange(view, {}));
    files.add_with_frames(name, {/*components=*/3, plan.gather(std::move(values), 3)});
  };
  gather("fiber", frames.fiber);
  gather("sheet", frames.sheet);
  gather("normal", frames.normal);
  auto const region = plan.gather(to_host(exec, frames.region));
  files.add_with_frames("region",
                        {/*components=*/1, {region.begin(), region.end()}, /*is_integer=*/true});
  for (int k = 0; k < FiberField::count; ++k) {
    files.add_at_points(fiber_field_names[k],
                        {/*components=*/1, gather_column(exec, mesh.point_plan, fields, k)});
  }
  for (int k = 0; k < Coordinate::count; ++k) {
    files.add_at_points(coordinate_names[k],
                        {/*components=*/1, gather_column(exec, mesh.point_plan, coordinates, k),
                         /*is_integer=*/k == Coordinate::aha_segment});
  }
  on_root(comm, [&] {
    files.check_fibers();
    files.write();
  });
  files.record_seconds("write", clock.lap());
  return files.finish(partitioner);
}

#ifdef KORDIS_COMPILED
extern template Summary run_fibers(Kokkos::DefaultExecutionSpace const&, Communicator const&,
                                   FiberJob const&,
                                   LinearSolver<Kokkos::DefaultExecutionSpace> const&,
                                   Reporter const&);
#endif

}  // namespace cases

}  // namespace kordis
