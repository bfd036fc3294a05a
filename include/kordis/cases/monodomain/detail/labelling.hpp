#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>
#include <vector>

#include "kordis/cases/monodomain/detail/labels.hpp"
#include "kordis/cases/monodomain/detail/lost_settings.hpp"
#include "kordis/cases/monodomain/detail/plan.hpp"
#include "kordis/study/modifiers.hpp"

namespace kordis::detail {

/// Narrows a selection by a place's box and sphere. `mesh` is points and tets, or a block.
template <class Exec, class... Mesh>
void keep_in_shapes(Exec const& exec, MonodomainCase::Place const& where,
                    Selection<Exec> const& selection, Mesh const&... mesh) {
  if (where.box_mm) keep_inside(exec, mesh..., *where.box_mm, selection);
  if (where.center_mm)
    keep_inside(exec, mesh..., Sphere{vec(*where.center_mm), where.radius_mm}, selection);
}

/// One of `position_grades`.
struct PositionCoordinate {
  int which;
  Vec3<double> centre;

  KORDIS_INLINE double operator()(Vec3<double> const& p) const {
    return which < 3 ? p[which] : norm(p - centre);
  }
};

/// Collective. Region `over` gives its cells to the marked elements. `region_of` has the last such
/// region of each element, or -1.
inline void note_overlaps(Communicator const& comm, CasePlan const& plan, std::size_t over,
                          std::vector<std::uint8_t> const& marks, std::vector<int>& region_of,
                          cases::Reporter const& reporter) {
  std::vector<double> sizes(over + 1);
  std::vector<double> shared(over + 1);
  for (std::size_t e = 0; e < marks.size(); ++e) {
    if (region_of[e] >= 0) sizes[region_of[e]] += 1;
    if (marks[e] == 0) continue;
    if (region_of[e] >= 0) shared[region_of[e]] += 1;
    sizes[over] += 1;
    region_of[e] = static_cast<int>(over);
  }
  sum_over_ranks(comm, sizes);
  sum_over_ranks(comm, shared);
  // Layers that only meet share the few elements whose centre is on their border.
  constexpr double at_border = 0.02;
  for (std::size_t under = 0; under < over; ++under) {
    if (shared[under] > at_border * std::min(sizes[under], sizes[over]))
      warn_of_replaced_cells(plan, under, over, reporter);
  }
}

/// Collective.
template <class Exec, class Mesh>
Strengths<Exec> strengths_of(Exec const& exec, CasePlan::Modifier const& modifier,
                             Mesh const& mesh) {
  constexpr bool with_elements = true;
  auto const strengths = full_strengths(exec, mesh.select(modifier.where, with_elements));
  if (auto const& grading = modifier.given->grade) {
    Grade const grade{grading->from, grading->to};
    auto const centre = vec(modifier.given->where.center_mm.value_or(Point{}));
    mesh.grade(grading->by, {position_grade(*grading), centre}, grade, strengths);
  }
  return strengths;
}

/// Collective.
template <class Exec, class Mesh>
void label_modifiers(Exec const& exec, CasePlan const& plan, Mesh const& mesh,
                     cases::Reporter const& reporter, DomainLabels& labels) {
  auto const& comm = mesh.partition().communicator();
  auto const ones = std::vector<double>(plan.scales_conductivities() ? 3 * mesh.elements() : 0, 1);
  auto const scales = as_device_rows<3>(exec, ones);
  for (auto const& modifier : plan.modifiers) {
    auto const strengths = strengths_of(exec, modifier, mesh);
    auto in_elements = to_host(exec, strengths.elements);
    auto in_cells = plan.has_cells_in_tets() ? in_elements : to_host(exec, strengths.points);
    auto const holds_any = [&](std::vector<double> const& values, bool (*test)(double)) {
      return all_reduce(comm, std::any_of(values.begin(), values.end(), test), Reduction::max);
    };
    auto const is_unknown = [](double strength) { return std::isnan(strength); };
    if (holds_any(in_cells, is_unknown) ||
        (modifier.scales_conductivities() && holds_any(in_elements, is_unknown))) {
      throw InputError((modifier.at / "grade.by").name() +
                       " is NaN in part of the modifier's place; keep to the rest with ranges");
    }
    if (modifier.scales_conductivities()) {
      if (!holds_any(in_elements, [](double strength) { return strength > 0; }))
        reporter.warning(text(modifier.at.name(), ": ", modifier.name, " reaches no element"));
      for (int d = 0; d < 3; ++d) {
        apply_modifier(exec, strengths.elements, modifier.given->sigma_scale[d],
                       Kokkos::subview(scales, Kokkos::ALL, d));
      }
    }
    labels.cells.modified.push_back(std::move(in_cells));
  }
  labels.sigma_scales = to_host(exec, scales);
}

/// Collective. Leaves out the cells that are scar.
template <class Exec, class Mesh>
std::vector<std::uint8_t> stimulated_cells(Exec const& exec, CasePlan const& plan, Mesh const& mesh,
                                           CasePlan::Stimulus const& stimulus,
                                           DomainLabels const& labels) {
  bool const in_tets = plan.has_cells_in_tets();
  auto const selection = mesh.select(stimulus.where, in_tets);
  auto marks = to_host(exec, in_tets ? selection.elements : selection.points);
  if (plan.regions.empty()) return marks;
  auto const& label = in_tets ? labels.conduction : labels.cells.cells;
  enum Finding { nothing, scar, tissue };
  int found = nothing;
  for (std::size_t i = 0; i < marks.size(); ++i) {
    if (marks[i] == 0) continue;
    found = std::max<int>(found, label[i] == no_tissue ? scar : tissue);
    if (label[i] == no_tissue) marks[i] = 0;
  }
  if (all_reduce(mesh.partition().communicator(), found, Reduction::max) == scar) {
    throw InputError(text(stimulus.where.at.name(), ": ", stimulus.name,
                          " lies in scar, which has no cells; move it, or make it larger"));
  }
  return marks;
}

/// Collective. Applies the case's regions in their order, and marks its modifiers and stimuli.
/// `mesh` calls the kernels of study/ for tets or for a grid.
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
  auto const& comm = mesh.partition().communicator();
  std::vector<int> region_of(length(conduction), -1);
  for (std::size_t k = 0; k < plan.regions.size(); ++k) {
    auto const& region = plan.regions[k];
    auto const selection = mesh.select(region.where, with_elements);
    if (!has_elements(exec, comm, selection))
      reporter.warning(region.where.at.name() + ": " + region.name + " holds no element");
    if (region.conduction > 0) set_region(exec, selection.elements, region.conduction, conduction);
    if (region.fibrosis.share > 0) mesh.scar(selection.elements, region.fibrosis, conduction);
    if (region.cells == 0) continue;
    set_region(exec, in_tets ? selection.elements : selection.points, region.cells, cells);
    note_overlaps(comm, plan, k, to_host(exec, selection.elements), region_of, reporter);
  }
  if (!plan.regions.empty() && !in_tets) mesh.remove_cells(conduction, cells);

  DomainLabels labels;
  labels.conduction = to_host(exec, conduction);
  labels.cells.cells = to_host(exec, cells);
  if (!plan.regions.empty()) {
    auto const& label = in_tets ? labels.conduction : labels.cells.cells;
    auto const is_tissue = [](auto one) { return one != no_tissue; };
    if (!all_reduce(comm, std::any_of(label.begin(), label.end(), is_tissue), Reduction::max))
      throw InputError(plan.regions.back().where.at.name() + ": the regions leave no tissue");
  }
  label_modifiers(exec, plan, mesh, reporter, labels);
  for (auto const& stimulus : plan.stimuli)
    labels.cells.stimulated.push_back(stimulated_cells(exec, plan, mesh, stimulus, labels));
  return labels;
}

}  // namespace kordis::detail
