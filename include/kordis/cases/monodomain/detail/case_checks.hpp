#pragma once

// What is wrong with a case that its values alone do not show.

#include <algorithm>
#include <cmath>

#include "kordis/cases/monodomain/detail/plan.hpp"
#include "kordis/core/detail/memory.hpp"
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
                         summary.contains("tets") ? text(", ", summary["tets"], " tets") : "",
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

/// Collective. Supposes that the ranks get equal shares of the cells.
template <class Exec>
void require_memory_for(Exec const& exec, Communicator const& comm, double cells,
                        double bytes_per_cell) {
  double const share = static_cast<double>(ranks_sharing_memory(exec, comm)) / comm.size();
  constexpr double for_diffusion = 150;  // the least that any scheme takes
  check_collectively(comm, [&] {
    require_memory(
        exec,
        text("a tissue of ", static_cast<std::int64_t>(cells), " cells",
             share < 1 ? (runs_on_host<Exec> ? ", on each machine," : ", on each device,") : ""),
        share * cells * (bytes_per_cell + for_diffusion),
        text("Use more ", runs_on_host<Exec> ? "machines" : "devices", ", or a smaller case"));
  });
}

}  // namespace kordis::detail
