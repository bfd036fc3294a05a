#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "kordis/cases/fibers/detail/files.hpp"
#include "kordis/cases/fibers/job.hpp"
#include "kordis/core/detail/require.hpp"
#include "kordis/core/detail/stopwatch.hpp"
#include "kordis/fibers/point_frames.hpp"
#include "kordis/parallel/distributed_mesh.hpp"

namespace kordis {

namespace detail {

/// Adds each column of a view to the arrays, under its name.
template <class Exec, class Columns>
void add_columns(Exec const& exec, Columns const& columns, char const* const* names,
                 std::map<std::string, io::DataArray>& arrays) {
  for (int k = 0; k < columns.extent_int(1); ++k) {
    arrays[names[k]] = {/*components=*/1,
                        to_host(exec, converted<double>(exec, "kordis::cases::column",
                                                        Kokkos::subview(columns, Kokkos::ALL, k)))};
  }
}

/// Collective. Gives the share its fields, coordinates and frames.
template <class Exec>
void compute_fibers(Exec const& exec, cases::FiberJob const& job, LinearSolver<Exec> const& solver,
                    FiberFiles& files) {
  Stopwatch clock;
  Stopwatch const compute;
  auto const flags = files.share_out();
  auto const surfaces = to_device(exec, "kordis::cases::surfaces", flags.surfaces);
  auto& local = files.share().local;
  auto const mesh = views_of(exec, local.mesh);
  auto const partition = files.share().partition();
  files.record_seconds("partition", clock.lap());

  FieldOptions const options = files.field_options();
  auto fields = uninitialized<Rows<double, FiberField::count, Exec>>(exec, "kordis::cases::fields",
                                                                     length(mesh.points));
  files.record(with_context(job.input.string(), [&] {
    return solve_fiber_fields(exec, mesh.points, mesh.tets, partition, surfaces, solver, fields,
                              options);
  }));
  clock.lap();

  auto coordinates = uninitialized<Rows<double, Coordinate::count, Exec>>(
      exec, "kordis::cases::coordinates", length(mesh.points));
  files.record(ventricular_coordinates(exec, mesh.points, mesh.tets, partition, fields, coordinates,
                                       job.coordinates));
  exec.fence();
  files.record_seconds("coordinates", clock.lap());

  using Vectors = Rows<double, 3, Exec>;
  bool const has_tracts = job.fibers.rule == FiberRule::doste;
  auto const tracts = uninitialized<Rows<double, TractField::count, Exec>>(
      exec, "kordis::cases::tracts", has_tracts ? length(mesh.points) : 0);
  if (has_tracts) {
    auto const solves = with_context(job.input.string(), [&] {
      return solve_outflow_tracts(exec, mesh.points, mesh.tets, partition, fields,
                                  to_device(exec, "kordis::cases::valves", flags.valves), solver,
                                  tracts);
    });
    for (auto const& solve : solves) files.record(solve);
    auto& axis = local.point_data["long_axis"] = {/*components=*/3, {}};
    auto& outflow = local.point_data["outflow"] = {};
    auto const rows = to_host(exec, tracts);
    for (std::size_t k = 0; k < rows.size(); ++k)
      (k % TractField::count == TractField::outflow ? outflow : axis).values.push_back(rows[k]);
    files.record_seconds("outflow_tracts", clock.lap());
  }

  std::int64_t const places = job.at_points ? length(mesh.points) : length(mesh.tets);
  std::array<std::vector<double>, 3> axes;
  auto const vectors = [&](std::vector<double>& host) {
    if constexpr (std::is_same_v<typename Exec::memory_space, Kokkos::HostSpace>) {
      host.resize(3 * places);
      return Vectors(host.data(), places);
    } else {
      return uninitialized<Vectors>(exec, "kordis::cases::frames", places);
    }
  };
  FrameViews const frames{
      vectors(axes[0]), vectors(axes[1]), vectors(axes[2]),
      uninitialized<Array<std::uint8_t, Exec>>(exec, "kordis::cases::region", places)};
  if (has_tracts && job.at_points) {
    doste_point_frames(exec, mesh.points, mesh.tets, partition, fields, tracts, frames, job.fibers);
  } else if (has_tracts) {
    files.record(doste_tet_frames(exec, mesh.points, mesh.tets, partition, fields, tracts, frames,
                                  job.fibers));
  } else if (job.at_points) {
    point_frames(exec, mesh.points, mesh.tets, partition, fields, frames, job.fibers);
  } else {
    files.record(tet_frames(exec, mesh.points, mesh.tets, partition, fields, frames, job.fibers));
  }
  exec.fence();
  files.record_seconds("frames", clock.lap());
  files.record_seconds("compute", compute.seconds());

  add_columns(exec, std::exchange(fields, {}), fiber_field_names, local.point_data);
  add_columns(exec, std::exchange(coordinates, {}), coordinate_names, local.point_data);
  local.point_data[coordinate_names[Coordinate::aha_segment]].is_integer = true;
  auto const add = [&](char const* name, Vectors const& view, std::vector<double>& host) {
    files.add_with_frames(name,
                          {/*components=*/3, host.empty() ? to_host(exec, view) : std::move(host)});
  };
  add("fiber", frames.fiber, axes[0]);
  add("sheet", frames.sheet, axes[1]);
  add("normal", frames.normal, axes[2]);
  auto const region = to_host(exec, frames.region);
  files.add_with_frames("region",
                        {/*components=*/1, {region.begin(), region.end()}, /*is_integer=*/true});
}

template <class Exec>
cases::Summary run_fiber_job(Exec const& exec, Communicator const& comm, io::MeshData* in_memory,
                             cases::FiberJob const& job, LinearSolver<Exec> const& solver,
                             cases::Reporter const& reporter) {
  Stopwatch clock;
  FiberFiles files(comm, job, in_memory, solver.name(), reporter);
  files.read();
  files.record_seconds("read", clock.lap());
  compute_fibers(exec, job, solver, files);
  files.check_fibers();
  files.write();
  return files.finish(clock.lap());
}

}  // namespace detail

namespace cases {

template <class Exec>
Summary run_fibers(Exec const& exec, Communicator const& comm, FiberJob const& job,
                   LinearSolver<Exec> const& solver, Reporter const& reporter) {
  return detail::run_fiber_job(exec, comm, nullptr, job, solver, reporter);
}

template <class Exec>
Summary add_fibers(Exec const& exec, Communicator const& comm, io::MeshData& mesh,
                   FiberJob const& job, LinearSolver<Exec> const& solver,
                   Reporter const& reporter) {
  auto in_mm = job;
  in_mm.units = "mm";
  return detail::run_fiber_job(exec, comm, &mesh, in_mm, solver, reporter);
}

#ifdef KORDIS_COMPILED
extern template Summary add_fibers(Kokkos::DefaultExecutionSpace const&, Communicator const&,
                                   io::MeshData&, FiberJob const&,
                                   LinearSolver<Kokkos::DefaultExecutionSpace> const&,
                                   Reporter const&);
extern template Summary run_fibers(Kokkos::DefaultExecutionSpace const&, Communicator const&,
                                   FiberJob const&,
                                   LinearSolver<Kokkos::DefaultExecutionSpace> const&,
                                   Reporter const&);
#endif

}  // namespace cases

}  // namespace kordis
