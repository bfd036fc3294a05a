#pragma once

#include "kordis/tissue/detail/volume_space.hpp"
#include "kordis/tissue/diffusion.hpp"

namespace kordis {

/// What `finite_volumes` checks.
struct FiniteVolumeOptions {
  /// For how many steps random voltages must decay at set-up. A growing mode is slow, so it takes
  /// thousands to show; 0 skips the check, for a mesh and conductivities that have passed it.
  int stability_check_steps = 2000;
};

/// Collective. Explicit finite volumes with up to 16 neighbours; the cells are the tets. A point's
/// value is the mean of the tets around it. The other arguments are those of `fem_explicit`.
/// \throws InputError on all ranks as that does, or if the scheme is unstable on this mesh
template <class Real = double, class Exec, class Points, class Tets, class Tensor>
Diffusion<Exec, Real> finite_volumes(Exec const& exec, Points const& points, Tets const& tets,
                                     Partition const& partition, Tensor const& diffusivity,
                                     FiniteVolumeOptions const& options = {}) {
  auto tensors = detail::checked_tensors(exec, points, tets, partition, diffusivity);
  auto const space = detail::volume_discretisation<Exec>(
      exec, detail::as_rows<double, 3>(exec, "kordis::tissue::points", points),
      detail::as_rows<std::int32_t, 4>(exec, "kordis::tissue::tets", tets), partition,
      std::move(tensors));
  auto diffusion = detail::make_explicit<Real>(exec, space);
  detail::require_decay(exec, diffusion.scheme(), space.mass, options.stability_check_steps);
  return diffusion;
}

}  // namespace kordis
