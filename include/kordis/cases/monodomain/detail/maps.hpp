#pragma once

// What a run of either kind makes of the values at its points.

#include <cmath>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "kordis/cases/monodomain/detail/domain.hpp"
#include "kordis/io/detail/opencarp/results.hpp"

namespace kordis::detail {

/// Collective. Rank 0 gets the maps, unless all ranks write them.
template <class Exec>
io::MeshData write_maps(CasePlan const& plan, TissueDomain<Exec> const& domain, NamedArrays maps,
                        std::optional<Path> const& folder) {
  auto const& comm = domain.partition().communicator();
  bool const to_file = folder && plan.given.output.maps;
  if (plan.has_maps_in_hdf5()) {
    if (!to_file) return {};
    auto grid = domain.xdmf_grid();
    grid.add(comm, maps, /*at_points=*/true, domain.partition().global_ids());
    write_xdmf(comm, *folder / "activation.xdmf", grid);
    return {};
  }
  auto whole = domain.whole_mesh();
  for (auto& entry : maps) entry.second.values = domain.gather(entry.second.values);
  if (comm.rank() == 0) whole.point_data = std::move(maps);
  on_root(comm, [&] {
    if (to_file) domain.write(*folder / "activation.vtu", whole);
    if (!folder || !plan.given.output.opencarp) return;
    write_carp_geometry(*folder / "mesh.pts", whole.mesh);
    for (auto const& [name, map] : whole.point_data) {
      if (name.find("_ms") != std::string::npos)
        write_carp_times(*folder / (name + ".dat"), map.values);
    }
  });
  return whole;
}

/// Collective. `models` is NaN in scar.
template <class Exec>
void report_activation(TissueDomain<Exec> const& domain, std::vector<double> const& times,
                       std::vector<double> const& models, cases::Reporter const& reporter,
                       cases::Summary& summary) {
  auto const& comm = domain.partition().communicator();
  std::int64_t activated = 0;
  std::int64_t in_scar = 0;
  double last_ms = -HUGE_VAL;
  for (std::size_t v = 0; v < times.size(); ++v) {
    if (domain.partition().owners()[v] != comm.rank()) continue;
    activated += std::isnan(times[v]) ? 0 : 1;
    in_scar += std::isnan(models[v]) ? 1 : 0;
    last_ms = std::fmax(last_ms, times[v]);
  }
  activated = all_reduce(comm, activated, Reduction::sum);
  in_scar = all_reduce(comm, in_scar, Reduction::sum);
  last_ms = activated > 0 ? all_reduce(comm, last_ms, Reduction::max) : std::nan("");
  summary.update(
      {{"activated_nodes", activated}, {"scar_nodes", in_scar}, {"last_activation_ms", last_ms}});
  reporter.note(text(activated, " of ", domain.points() - in_scar, " nodes activated",
                     activated > 0 ? text(", the last at ", last_ms, " ms") : ""));
}

/// Collective. Tets of scar are no part of the domain, which takes a probe among them to be
/// outside.
template <class Exec>
void add_case_probe(CasePlan const& plan, TissueDomain<Exec> const& domain, std::size_t k,
                    Probes<Exec>& probes) {
  Point const& position = plan.given.probes[k].position_mm;
  with_context(plan.member("probes")[k].name(), [&] {
    try {
      domain.add_probe(probes, position);
    } catch (InputError const&) {
      if (!domain.has_scar_at(position)) throw;
      throw InputError(text("the probe at ", vec(position),
                            " lies in scar, which has no voltage; move it onto tissue"));
    }
  });
}

}  // namespace kordis::detail
