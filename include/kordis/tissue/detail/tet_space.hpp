#pragma once

#include <cstdint>

#include "kordis/fem/assembly.hpp"
#include "kordis/tissue/conductivity.hpp"
#include "kordis/tissue/detail/nodal.hpp"

namespace kordis::detail {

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
                                        Partition const& partition, Tensor const& diffusivity) {
  CsrMatrix<Exec> stiffness;
  auto const mass =
      uninitialized<Array<double, Exec>>(exec, "kordis::tissue::mass", partition.local_points());
  check_collectively(partition.communicator(), [&] {
    require_extent("points", points, 0, partition.local_points());
    lumped_mass(exec, points, tets, mass);
    require_diffusivity(exec, points, tets, diffusivity);
    stiffness = assemble_stiffness(exec, points, tets, diffusivity);
  });
  return nodal_discretisation(exec, points, partition, stiffness, mass);
}

}  // namespace kordis::detail
