#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "kordis/cases/detail/mesh_input.hpp"
#include "kordis/cases/detail/refine_data.hpp"
#include "kordis/cases/detail/shared_input.hpp"
#include "kordis/cases/monodomain/detail/conduction_system.hpp"
#include "kordis/cases/monodomain/detail/mesh_places.hpp"
#include "kordis/mesh/generate.hpp"
#include "kordis/pictures/detail/anatomy.hpp"
#include "kordis/study/detail/directions.hpp"

namespace kordis::detail {

/// One rank's share of a case's mesh.
struct TissueMesh {
  struct Directions {
    std::vector<double> values;  ///< three for each local tet, three for all, or none
    bool per_tet = false;

    bool is_absent() const { return !per_tet && values.empty(); }

    /// Collective. Leaves one direction if all are that one.
    void drop_repeats(Communicator const& comm) {
      if (!per_tet) return;
      std::vector<double> least(6, HUGE_VAL);
      for (std::size_t k = 0; k < values.size(); ++k) {
        least[k % 3] = std::min(least[k % 3], values[k]);
        least[3 + k % 3] =
            std::min(least[3 + k % 3], std::isnan(values[k]) ? -HUGE_VAL : -values[k]);
      }
      comm.transport().all_reduce(least.data(), 6, Reduction::min);
      if (least[0] == -least[3] && least[1] == -least[4] && least[2] == -least[5])
        *this = {{least[0], least[1], least[2]}};
    }
  };

  io::MeshShare share;  ///< with the arrays of `keep_for_places`
  Directions fiber;
  Directions sheet;
  std::optional<Anatomy> anatomy;  ///< for the pictures, on rank 0
  std::string candidates;          ///< for the directions, in words and on rank 0
  PurkinjeTree purkinje;
  bool has_sheets = false;  ///< on any rank
  bool has_tets = true;     ///< likewise
};

/// Before the name of an array that becomes one of `CellLabels::arrays`.
inline constexpr std::string_view lasting_array = "lasting ";

inline io::ArrayNames array_names(MonodomainCase::Mesh const& mesh) {
  return {mesh.tag_array, mesh.fiber_array, mesh.sheet_array};
}

/// Leaves the arrays that places need, and in tets the directions that the case takes from there.
template <class Listed>
void keep_for_tissue(io::MeshData& data, CasePlan const& plan, Listed const& listed,
                     PurkinjeTree const& tree = {}) {
  auto timing = timing_arrays(data, plan, tree);
  NamedArrays directions;
  auto const take = [&](std::string const& name) {
    if (find_vectors(data.cell_data, name) != nullptr) {
      directions[name] = {3, std::move(data.cell_data[name].values)};
    } else if (auto const* const at_points = find_vectors(data.point_data, name)) {
      directions[name] = {3, directions_in_tets(data.mesh.tets, at_points->values)};
    }
  };
  if (!plan.given.mesh.fiber) take("fiber");
  if (!plan.given.mesh.sheet && plan.tells_apart(1, 2)) take("sheet");
  keep_for_places(data, plan, listed);
  data.cell_data.merge(directions);
  for (auto& [name, array] : timing) data.point_data[text(lasting_array, name)] = std::move(array);
}

inline io::MeshData mesh_of(CasePlan const& plan, cases::Reporter const& reporter) {
  auto const& given = plan.given.mesh;
  if (given.data) return adopt_mesh(*given.data, plan.mesh_name(), given.weld, reporter);
  if (!given.box_mm)
    return read_in_millimetres(given.file, given.units, reporter, given.weld, array_names(given));
  return {with_context(plan.mesh_name(),
                       [&] { return make_slab(*given.box_mm, given.spacing_mm.value_or(0)); })};
}

/// Collective.
inline void read_tissue_together(Communicator const& comm, CasePlan const& plan,
                                 io::ShareOptions options, cases::Reporter const& reporter,
                                 TissueMesh& tissue) {
  auto const& given = plan.given.mesh;
  options.balances_tets = options.balances_tets || plan.has_cells_in_tets();
  options.skipped_arrays = {"normal"};
  if (!plan.tells_apart(1, 2)) options.skipped_arrays.emplace_back("sheet");
  auto& share = tissue.share =
      read_share_in_millimetres(comm, given.file, given.units, options, reporter);
  {
    auto rind = gather_rind(share.local.mesh, share.numbering);
    on_root(comm, [&] { report_pieces(rind, given.file, reporter); });
    auto const outer = with_arrays(rind, share, {"psi_ab", "phi_lv", "phi_rv"});
    on_root(comm, [&] { tissue.anatomy = find_anatomy(outer.mesh, outer.point_data); });
  }
  tissue.candidates = list_directions(share.local);
  keep_for_tissue(share.local, plan, [&](CasePlan::Place const& place) {
    return listed_vertices(share.numbering, place);
  });
}

/// Collective.
inline TissueMesh load_tissue_mesh(Communicator const& comm, CasePlan const& plan,
                                   Partitioning effort, cases::Reporter const& reporter) {
  auto const& given = plan.given.mesh;
  io::ShareOptions const options{effort, plan.rank_shares,
                                 /*balances_tets=*/given.refine > 0};
  TissueMesh tissue;
  if (!given.file.empty() && !given.weld && !has_delays(plan.given) && array_names(given).empty() &&
      is_read_together(comm, given.file)) {
    read_tissue_together(comm, plan, options, reporter, tissue);
  } else {
    io::MeshData whole;
    on_root(comm, [&] {
      whole = mesh_of(plan, reporter);
      tissue.anatomy = find_anatomy(whole.mesh, whole.point_data);
      tissue.candidates = list_directions(whole);
      if (plan.given.purkinje) tissue.purkinje = tree_of(whole, plan, *plan.given.purkinje);
      keep_for_tissue(
          whole, plan, [&](CasePlan::Place const& place) { return listed_vertices(whole, place); },
          tissue.purkinje);
    });
    if (plan.given.purkinje) tissue.purkinje = broadcast(comm, tissue.purkinje);
    tissue.share = io::share_mesh(comm, std::move(whole), options);
  }
  int most_corners = 0;
  for (auto const& one : tissue.share.local.mesh.tets)
    most_corners = std::max(most_corners, corner_count(one));
  most_corners = all_reduce(comm, most_corners, Reduction::max);
  tissue.has_tets = most_corners == 4;
  tissue.has_sheets = all_reduce(comm, has_sheets(tissue.share.local.mesh), Reduction::max);
  plan.member("solver.diffusion")
      .require(!tissue.has_sheets || !plan.has_cells_in_tets(),
               "must be fem-explicit or fem-cn on triangles and segments");
  with_context(plan.member("mesh").name(), [&] {
    constexpr double least_bytes_per_tet = 100;
    if (!tissue.has_sheets || given.refine == 0)
      return refine_within_memory(tissue.share, given.refine, least_bytes_per_tet);
    auto whole = io::gather_mesh(std::move(tissue.share));
    on_root(comm, [&] {
      require_memory("the refined mesh",
                     least_bytes_per_tet * std::pow(4.0, given.refine) *
                         static_cast<double>(whole.mesh.tets.size()),
                     "Refine it less");
      refine_with_data(whole, given.refine);
    });
    tissue.share = io::share_mesh(comm, std::move(whole), options);
  });

  auto const take = [&](char const* name) {
    auto const array = tissue.share.local.cell_data.extract(name);
    return array ? TissueMesh::Directions{std::move(array.mapped().values), /*per_tet=*/true}
                 : TissueMesh::Directions{};
  };
  tissue.fiber = take("fiber");
  tissue.sheet = take("sheet");
  auto const box = plan.box();
  if (given.fiber || plan.is_box()) tissue.fiber = {{box.fiber.begin(), box.fiber.end()}};
  if ((given.sheet || plan.is_box()) && plan.tells_apart(1, 2))
    tissue.sheet = {{box.sheet.begin(), box.sheet.end()}};
  if (tissue.fiber.is_absent()) {
    if ((most_corners > 2 && plan.tells_apart(0, 1)) ||
        (tissue.has_tets && plan.tells_apart(0, 2))) {
      throw InputError(plan.mesh_name() +
                       ": has no array 'fiber'. Make one with kordis-fibers, or set mesh.fiber, or "
                       "name another with mesh.fiber_array; " +
                       broadcast(comm, tissue.candidates));
    }
    tissue.fiber.values = {1, 0, 0};
  }
  if (tissue.has_tets && tissue.sheet.is_absent() && plan.tells_apart(1, 2)) {
    throw InputError(plan.mesh_name() +
                     ": has no array 'sheet', which unequal sheet and normal "
                     "conductivities need. Make one with kordis-fibers, or set mesh.sheet, or name "
                     "another with mesh.sheet_array; " +
                     broadcast(comm, tissue.candidates));
  }
  return tissue;
}

}  // namespace kordis::detail
