#pragma once

#include "kordis/parallel/grid_block.hpp"
#include "kordis/tissue/detail/explicit_scheme.hpp"
#include "kordis/tissue/detail/grid_space.hpp"
#include "kordis/tissue/diffusion.hpp"

namespace kordis {

/// Collective. Centred differences with explicit steps, on a grid of one to three dimensions.
/// `diffusivity(position)` is called in a kernel at the centre of each voxel, and gives a
/// `SymmetricTensor<double>` in mm^2/ms, as `HelixDiffusivity` does. Zero leaves the voxel out.
/// \throws InputError on all ranks for a tensor that is not valid
template <class Real = double, class Exec, class Tensor>
Diffusion<Exec, Real> finite_differences(Exec const& exec, GridBlock const& block,
                                         Tensor const& diffusivity) {
  CsrMatrix<Exec> no_mass;
  return detail::make_explicit<Real>(
      exec, detail::grid_discretisation(exec, block, diffusivity, detail::at_corners, no_mass));
}

}  // namespace kordis
