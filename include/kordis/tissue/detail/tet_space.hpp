#pragma once

#include <cstdint>

#include "kordis/fem/assembly.hpp"
#include "kordis/tissue/conductivity.hpp"
#include "kordis/tissue/detail/nodal.hpp"

namespace kordis::detail {

template <class Tensor>
void require_elements(Tensor const& /*callers_own*/, std::int64_t /*count*/) {}

template <class Vectors>
void require_elements(FiberDiffusivity<Vectors> const& tensor, std::int64_t count) {
  tensor.require_elements(count);
}

template <class Exec, class Points, class Tets, class Tensor>
void require_diffusivity(Exec const& exec, Points const& points, Tets const& tets,
                         Tensor const& tensor) {
  require_elements(tensor, length(tets));
  auto const bad = first_where(
      exec, length(tets), KOKKOS_LAMBDA(std::int64_t e) { return !is_usable(tensor(e)); });
  if (bad >= 0)
    throw InputError(text("the tet at ", locate_tet(exec, points, tets, bad), bad_tensor_advice));
}

/// Collective. Linear elements.
template <class Exec, class Points, class Tets, class Tensor>
Discretisation<Exec> tet_discretisation(Exec const& exec, Points const& points, Tets const& tets,
                                        Partition const& partition, Tensor const& diffusivity,
                                        CrossSections const& sections) {
  CsrMatrix<Exec> stiffness;
  auto const mass =
      uninitialized<Array<double, Exec>>(exec, "kordis::tissue::mass", partition.local_points());
  check_collectively(partition.communicator(), [&] {
    require_positive("a sheet's thickness", sections.sheet_thickness_mm);
    require_positive("a segment's cross-section", sections.segment_area_mm2);
    require_extent("points", points, 0, partition.local_points());
    lumped_mass(exec, points, tets, mass, sections);
    require_diffusivity(exec, points, tets, diffusivity);
    stiffness = assemble_stiffness(exec, points, tets, diffusivity, sections);
  });
  return nodal_discretisation<Exec>(
      exec, as_rows<double, 3>(exec, "kordis::tissue::points", points), partition, stiffness, mass);
}

}  // namespace kordis::detail
