#pragma once

#include "kordis/tissue/conductivity.hpp"
#include "kordis/tissue/detail/explicit_scheme.hpp"
#include "kordis/tissue/detail/tet_space.hpp"
#include "kordis/tissue/diffusion.hpp"

namespace kordis {

/// Linear elements with explicit steps; the cells are the points. Collective.
/// None of the arguments is used after this returns.
///
/// \param exec        where the tissue will run
/// \param points      (local points, 3), in mm
/// \param tets        (local tets, 4) in either orientation; or triangles and segments, as
/// fem/simplex.hpp describes \param partition   who owns each point
/// \param diffusivity
/// `diffusivity(e)` is called in kernels, and gives tet e's
///                    `SymmetricTensor<double>` in mm^2/ms, as `FiberDiffusivity` does
/// \param mass        lumped or corrected
/// \param sections    of any triangles and segments
/// \throws InputError on all ranks for wrong extents, a flat tet, or a tensor that is not valid
template <class Real = double, class Exec, class Points, class Tets, class Tensor>
Diffusion<Exec, Real> fem_explicit(Exec const& exec, Points const& points, Tets const& tets,
                                   Partition const& partition, Tensor const& diffusivity,
                                   MassMatrix mass = MassMatrix::lumped,
                                   CrossSections const& sections = {}) {
  detail::require_explicit_mass(mass);
  auto const space =
      detail::tet_discretisation(exec, points, tets, partition, diffusivity, sections);
  if (mass == MassMatrix::lumped) return detail::make_explicit<Real>(exec, space);
  // An element's consistent mass is at least a fifth of its lumped one.
  constexpr double gain = 2 - 1.0 / 5;
  return detail::make_explicit<Real>(
      exec, space,
      detail::mass_correction(exec, space, partition, assemble_mass(exec, points, tets, sections),
                              gain));
}

}  // namespace kordis
