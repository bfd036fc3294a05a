#pragma once

#include "kordis/parallel/grid_block.hpp"
#include "kordis/tissue/detail/explicit_scheme.hpp"
#include "kordis/tissue/detail/grid_space.hpp"
#include "kordis/tissue/diffusion.hpp"

namespace kordis {

/// Collective. Centred differences with explicit steps, on a grid of one to three dimensions.
/// `diffusivity(position)` is called in a kernel at the centre of each voxel, and gives a
/// `SymmetricTensor<double>` in mm^2/ms, as `HelixDiffusivity` does. Zero leaves the voxel out.
/// `mass` is lumped, or corrected along each axis as that of linear segments is.
/// \throws InputError on all ranks for a tensor that is not valid
template <class Real = double, class Exec, class Tensor>
Diffusion<Exec, Real> finite_differences(Exec const& exec, GridBlock const& block,
                                         Tensor const& diffusivity,
                                         MassMatrix mass = MassMatrix::lumped) {
  detail::require_explicit_mass(mass);
  bool const is_lumped = mass == MassMatrix::lumped;
  CsrMatrix<Exec> along_axes;
  auto const space = detail::grid_discretisation(exec, block, diffusivity, detail::at_corners,
                                                 is_lumped ? nullptr : &along_axes);
  if (is_lumped) return detail::make_explicit<Real>(exec, space);
  double gain = 1;
  for (int d = 0; d < 3; ++d) gain += block.shape().whole.size(d) > 1 ? 2.0 / 3 : 0;
  return detail::make_explicit<Real>(
      exec, space, detail::mass_correction(exec, space, block.partition(), along_axes, gain));
}

}  // namespace kordis
