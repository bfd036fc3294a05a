#pragma once

// What is wrong with a case that its values alone do not show.

#include <algorithm>
#include <cmath>

#include "kordis/cases/monodomain/detail/cadence.hpp"
#include "kordis/cases/monodomain/detail/plan.hpp"
#include "kordis/core/detail/memory.hpp"
#include "kordis/io/detail/hdf5/file.hpp"
#include "kordis/mesh/detail/topology.hpp"
#include "kordis/parallel/detail/grid_shape.hpp"
#include "kordis/parallel/devices.hpp"

namespace kordis::detail {

inline void warn_of_uneven_spacing(MonodomainCase::Mesh const& box,
                                   cases::Reporter const& reporter) {
  for (double const side : box.box_mm.value_or(Point{})) {
    double const cubes = side > 0 ? in_steps(side, box.spacing_mm.value_or(side)) : 0;
    if (cubes == std::round(cubes)) continue;
    reporter.warning(text("the spacing does not divide the side of ", side, " mm, which gets ",
                          side / std::max(1.0, std::round(cubes)), " mm"));
  }
}

/// Compares the mean edge with the width of a front in the slowest direction.
inline void report_resolution(CasePlan const& plan, cases::Summary& summary,
                              cases::Reporter const& reporter) {
  double const edge_mm = summary["mean_edge_mm"].get<double>();
  for (auto const& conduction : plan.conductions) {
    auto const& given = conduction.given();
    double const least = *std::min_element(given.begin(), given.end());
    bool const is_tuned = conduction.velocity_mm_per_ms.has_value();
    // Tuning widens the front; what counts is the width that a fine mesh would give.
    double const front_mm =
        is_tuned ? front_width_at_velocity_mm(least)
                 : front_width_mm(diffusivities(plan.tissue_with({least, least, least})).x);
    if (&conduction == &plan.conductions.front()) {
      summary["front_width_mm"] = front_mm;
      reporter.note(text(summary["points"], " nodes",
                         summary.contains("tets")
                             ? text(", ", summary["tets"],
                                    summary.contains("area_mm2") ? " elements of sheets" : " tets")
                             : "",
                         "; mean edge ", edge_mm, " mm, front width ", front_mm, " mm"));
    }
    if (edge_mm <= 3 * front_mm) continue;
    reporter.warning(text("the mesh is coarse for ", conduction.region, ": its mean edge of ",
                          edge_mm, " mm is over three times the width of the front",
                          is_tuned
                              ? ". Tuning restores the velocity of plane waves along the three "
                                "axes, but not the shape of the front, nor where conduction "
                                "blocks, which decides reentry. Refine it to check a verdict"
                              : ", so conduction will be too slow and may block. Refine it, or "
                                "give velocity_mm_per_ms in place of the conductivities"));
  }
}

/// Counts that would make a run endless, or fill the memory or the disk. docs/runs.md states them.
inline void require_within_limits(CasePlan const& plan) {
  for (auto const& cells : plan.cells) {
    double const steps = cells.prepace.beats * cells.prepace.bcl_ms / plan.stepping.dt_ms;
    auto const& path = cells.at.path();
    plan.member(path.substr(0, path.rfind('.')) + ".prepace.beats")
        .require(steps <= 4e9, text("needs ", steps, " steps, and the limit is 4e9"));
  }
  std::size_t pulses = 0;
  for (auto const& stimulus : plan.stimuli) pulses += 1 + stimulus.pulse.intervals_ms.size();
  if (pulses > 10'000'000)
    throw InputError(
        plan.source.in_file(text("the stimuli have ", pulses, " pulses, and the limit is 1e7")));
  auto const frames = frame_cadence(plan).count(0, plan.last_step());
  plan.member("output.series_interval_ms")
      .require(frames <= 10'000'000, text("gives ", frames, " frames, and the limit is 1e7"));
  if (plan.has_maps_in_hdf5()) require_hdf5(plan.member("output.format").name());
  if (plan.has_series_in_hdf5()) require_hdf5(plan.member("output.series_variables").name());
  plan.member("solver.stability_check_steps")
      .require(plan.given.solver.stability_check_steps <= 1'000'000, "is past the limit of 1e6");
}

struct DomainSize {
  double points = 0;
  double tets = 0;
  double grid_entries = 0;  ///< of the stencils of all nodes
};

inline DomainSize size_of_grid(GridShape const& grid) {
  DomainSize size{static_cast<double>(grid.whole.count()), 0, 1};
  for (int d = 0; d < 3; ++d) size.grid_entries *= 3.0 * grid.whole.size(d) - 2;
  return size;
}

/// Before anything is made. Empty for a box of too many tets, which its generator refuses.
inline DomainSize size_of_box(CasePlan const& plan) {
  auto const& mesh = plan.given.mesh;
  DomainSize size{1, 6};
  for (double const side : mesh.box_mm.value_or(Point{})) {
    double const cubes = std::max(1.0, std::round(side / mesh.spacing_mm.value_or(1)));
    size.points *= std::ldexp(cubes, mesh.refine) + 1;
    size.tets *= std::ldexp(cubes, mesh.refine);
  }
  return size.tets <= max_mesh_items ? size : DomainSize{};
}

/// A run's peak in host memory, with its mesh and outputs, and without the program itself. The
/// figures are a little under those that were measured on tets and on grids.
inline double peak_bytes(CasePlan const& plan, DomainSize const& size, double bytes_per_cell) {
  bool const has_mass =
      plan.scheme.has(SchemeTraits::solves) || plan.given.solver.mass == MassMatrix::corrected;
  if (plan.is_on_grid()) {
    return std::max(100 * size.points + (has_mass ? 36 : 20) * size.grid_entries,
                    (bytes_per_cell + 300) * size.points);
  }
  // Scar is known only later, and has no cells.
  double const living = plan.may_have_scar() ? 0.5 : 1;
  if (plan.has_cells_in_tets()) return size.tets * (60 + living * (450 + bytes_per_cell));
  return 60 * size.tets + living * size.points * (bytes_per_cell + (has_mass ? 610 : 400));
}

/// Collective. Supposes that the ranks get equal shares, and returns the need of them all.
template <class Exec>
double require_memory_for(Exec const& exec, Communicator const& comm, CasePlan const& plan,
                          DomainSize const& size, double bytes_per_cell, bool has_mesh) {
  constexpr double cell_in_diffusion = 150;
  constexpr double tet_in_whole_mesh = 24;
  constexpr double tet_in_all_meshes = 70;
  int const ranks = ranks_sharing_memory(exec, comm);
  double const share = static_cast<double>(ranks) / comm.size();
  double const cells = plan.has_cells_in_tets() ? size.tets : size.points;
  double bytes = cells * (bytes_per_cell + cell_in_diffusion);
  if (runs_on_host<Exec>) {
    // Each stimulus marks its cells.
    bytes =
        peak_bytes(plan, size, bytes_per_cell) + cells * static_cast<double>(plan.stimuli.size());
  }
  check_collectively(comm, [&] {
    require_memory(
        exec,
        text("a tissue of ", static_cast<std::int64_t>(cells), " cells",
             share < 1 ? (runs_on_host<Exec> ? ", on each machine," : ", on each device,") : ""),
        share * bytes,
        runs_on_host<Exec> ? "Use more memory or machines, or a smaller case"
                           : "Use more devices, or a smaller case",
        ranks, has_mesh ? share * tet_in_all_meshes * size.tets : 0);
    if (comm.rank() != 0 || has_mesh) return;
    require_memory(text("a mesh of ", static_cast<std::int64_t>(size.tets), " tets, on rank 0,"),
                   size.tets * tet_in_whole_mesh, "Use a larger spacing");
  });
  return bytes;
}

}  // namespace kordis::detail
