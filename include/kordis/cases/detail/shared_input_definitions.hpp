#pragma once

#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "kordis/cases/detail/mesh_input.hpp"
#include "kordis/cases/detail/shared_input.hpp"
#include "kordis/core/detail/memory.hpp"
#include "kordis/parallel/detail/group_graph.hpp"
#include "kordis/parallel/devices.hpp"

namespace kordis::detail {

KORDIS_ONCE io::MeshShare read_share_in_millimetres(Communicator const& comm, Path const& file,
                                                    std::string const& unit,
                                                    io::ShareOptions const& options,
                                                    cases::Reporter const& reporter) {
  double const factor = millimetres_per(unit_of_mesh(file, unit));
  auto share = io::read_mesh_share(comm, file, options);
  for (auto& p : share.local.mesh.points) p = point(factor * vec(p));
  use_our_direction_names(share.local, file);
  auto const box = bounds_on_all_ranks(comm, share.local.mesh.points);
  if (comm.rank() != 0) return share;
  for (auto const& note : share.local.notes) reporter.warning(note);
  TetMesh corners;
  corners.points = {box.low, box.high};
  if (unit.empty()) warn_of_odd_size(corners, file, unit_of_mesh(file), reporter);
  return share;
}

KORDIS_ONCE io::MeshData with_arrays(Rind& rind, io::MeshShare const& share,
                                     std::vector<std::string> const& names) {
  auto const& numbering = share.numbering;
  io::MeshData data{std::move(rind.mesh)};
  auto const take = [&](NamedArrays const& from, std::int64_t rows, Ids const& had,
                        Ids const& wanted, NamedArrays& to) {
    for (auto const& name : names) {
      auto const found = from.find(name);
      if (found == from.end()) continue;
      auto const& [components, values, is_integer] = found->second;
      to[name] = {components,
                  Slabs::even(numbering.comm, rows).move(had, values, wanted, components),
                  is_integer};
    }
  };
  take(share.local.point_data, numbering.points, numbering.point_ids, rind.point_ids,
       data.point_data);
  take(share.local.cell_data, numbering.tets, numbering.tet_ids, rind.tet_ids, data.cell_data);
  return data;
}

KORDIS_ONCE void refine_within_memory(io::MeshShare& share, int times, double bytes_per_tet) {
  if (times == 0) return;
  auto const& comm = share.numbering.comm;
  double const tets = static_cast<double>(share.numbering.tets) * std::pow(8.0, times);
  require_mesh_fits(tets / comm.size(), "refine fewer times");
  int const ranks = ranks_sharing_memory(Kokkos::DefaultHostExecutionSpace(), comm);
  check_collectively(comm, [&] {
    require_memory(text("a mesh of ", static_cast<std::int64_t>(tets), " tets",
                        ranks < comm.size() ? ", on each machine," : ""),
                   bytes_per_tet * tets * ranks / comm.size(),
                   "Refine it less, or use more memory or machines", ranks);
  });
  io::refine(share, times);
}

KORDIS_ONCE cases::Summary describe(io::MeshShare const& share) {
  auto const& mesh = share.local.mesh;
  auto const& numbering = share.numbering;
  double const part = static_cast<double>(mesh.tets.size()) / static_cast<double>(numbering.tets);
  std::vector<double> sums{volume(mesh), part * mean_edge_length(mesh), sheet_area(mesh)};
  sum_over_ranks(numbering.comm, sums);
  cases::Summary summary{{"points", numbering.points},
                         {"tets", numbering.tets},
                         {"volume_mm3", sums[0]},
                         {"mean_edge_mm", sums[1]}};
  if (sums[2] > 0) summary["area_mm2"] = sums[2];
  return summary;
}

}  // namespace kordis::detail
