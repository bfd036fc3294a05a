#pragma once

#include <cstdint>
#include <vector>

#include "kordis/cases/monodomain/detail/labels.hpp"
#include "kordis/cases/monodomain/detail/plan.hpp"

namespace kordis::detail {

/// Narrows a selection by a place's box and sphere. `mesh` is points and tets, or a block.
template <class Exec, class... Mesh>
void keep_in_shapes(Exec const& exec, MonodomainCase::Place const& where,
                    Selection<Exec> const& selection, Mesh const&... mesh) {
  if (where.box_mm) keep_inside(exec, mesh..., *where.box_mm, selection);
  if (where.center_mm)
    keep_inside(exec, mesh..., Sphere{vec(*where.center_mm), where.radius_mm}, selection);
}

/// Collective. Applies the case's regions in their order, and marks its stimuli. `mesh` calls the
/// kernels of study/ for tets or for a grid.
template <class Exec, class Mesh>
DomainLabels label_domain(Exec const& exec, CasePlan const& plan, Mesh const& mesh,
                          cases::Reporter const& reporter) {
  using Labels = Array<std::int32_t, Exec>;
  bool const in_tets = plan.has_cells_in_tets();
  auto const conduction =
      zeros<Labels>(exec, "kordis::cases::conduction", plan.regions.empty() ? 0 : mesh.elements());
  auto const cells = zeros<Labels>(exec, "kordis::cases::cells",
                                   in_tets ? mesh.elements() : mesh.partition().local_points());
  constexpr bool with_elements = true;
  for (auto const& region : plan.regions) {
    auto const selection = mesh.select(region.where, with_elements);
    if (!has_elements(exec, mesh.partition().communicator(), selection))
      reporter.warning(region.where.at.name() + ": " + region.name + " holds no element");
    if (region.conduction > 0) set_region(exec, selection.elements, region.conduction, conduction);
    if (region.fibrosis.share > 0) mesh.scar(selection.elements, region.fibrosis, conduction);
    if (region.cells > 0)
      set_region(exec, in_tets ? selection.elements : selection.points, region.cells, cells);
  }
  if (!plan.regions.empty() && !in_tets) mesh.remove_cells(conduction, cells);

  DomainLabels labels;
  labels.conduction = to_host(exec, conduction);
  labels.cells.cells = to_host(exec, cells);
  for (auto const& stimulus : plan.stimuli) {
    auto const selection = mesh.select(stimulus.where, in_tets);
    auto& marks = labels.cells.stimulated.emplace_back(
        to_host(exec, in_tets ? selection.elements : selection.points));
    for (std::size_t i = 0; i < marks.size(); ++i) {
      if (labels.cells.cells[i] == no_tissue) marks[i] = 0;
    }
  }
  return labels;
}

}  // namespace kordis::detail
