#pragma once

#include "kordis/parallel/grid_block.hpp"
#include "kordis/tissue/detail/grid_space.hpp"
#include "kordis/tissue/detail/implicit_scheme.hpp"
#include "kordis/tissue/detail/tet_space.hpp"
#include "kordis/tissue/diffusion.hpp"

namespace kordis {

/// Collective. Linear tets with Crank-Nicolson steps, which have no stability limit.
/// The other arguments, and the errors, are those of `fem_explicit`.
template <class Real = double, class Exec, class Points, class Tets, class Tensor>
Diffusion<Exec, Real> fem_crank_nicolson(Exec const& exec, Points const& points, Tets const& tets,
                                         Partition const& partition, Tensor const& diffusivity,
                                         LinearSolver<Exec> const& solver,
                                         MassMatrix mass = MassMatrix::consistent,
                                         CrossSections const& sections = {}) {
  detail::require_implicit_mass(mass);
  auto const space =
      detail::tet_discretisation(exec, points, tets, partition, diffusivity, sections);
  return detail::make_implicit<Real>(exec, space, partition,
                                     mass == MassMatrix::consistent
                                         ? assemble_mass(exec, points, tets, sections)
                                         : CsrMatrix<Exec>{},
                                     solver);
}

/// The same on a grid, whose elements are segments, bilinear quadrilaterals or trilinear bricks.
/// The other arguments, and the errors, are those of `finite_differences`.
template <class Real = double, class Exec, class Tensor>
Diffusion<Exec, Real> fem_crank_nicolson(Exec const& exec, GridBlock const& block,
                                         Tensor const& diffusivity,
                                         LinearSolver<Exec> const& solver,
                                         MassMatrix mass = MassMatrix::consistent) {
  detail::require_implicit_mass(mass);
  CsrMatrix<Exec> consistent;
  auto const space =
      detail::grid_discretisation(exec, block, diffusivity, detail::at_gauss_points, &consistent);
  if (mass == MassMatrix::lumped) consistent = {};
  return detail::make_implicit<Real>(exec, space, block.partition(), consistent, solver);
}

}  // namespace kordis
