#pragma once

#include "kordis/tissue/detail/explicit_scheme.hpp"
#include "kordis/tissue/detail/given_space.hpp"
#include "kordis/tissue/detail/implicit_scheme.hpp"
#include "kordis/tissue/diffusion.hpp"

namespace kordis {

/// Explicit steps of M dV/dt = -K V with the caller's own matrices, from elements of any kind. The
/// cells are the points. Collective. None of the arguments is used after this returns.
///
/// \param exec        where the tissue will run
/// \param points      (local points, 3), in mm; they place stimuli and the ECG's sources
/// \param partition   who owns each point
/// \param stiffness   K, the integrals of grad u . D grad v over this rank's elements, in mm^3/ms:
///                    symmetric, with a row for each local point that sums to zero
/// \param lumped_mass (local points), the diagonal of M from the same elements, in mm^3
/// \throws InputError on all ranks if a matrix is not as described, or a point that conducts has
///         no positive mass
template <class Real = double, class Exec, class Points, class Mass>
Diffusion<Exec, Real> explicit_diffusion(Exec const& exec, Points const& points,
                                         Partition const& partition,
                                         CsrMatrix<Exec> const& stiffness,
                                         Mass const& lumped_mass) {
  static_assert(detail::usable_views<Exec, 1, Mass>);
  return detail::make_explicit<Real>(
      exec, detail::given_discretisation(
                exec, points, partition, stiffness,
                detail::converted<double>(exec, "kordis::tissue::mass", lumped_mass)));
}

/// The same with Crank-Nicolson steps, which have no stability limit. `mass` is M, with exactly the
/// entries that `stiffness` has; its row sums must be positive where a point conducts.
template <class Real = double, class Exec, class Points>
Diffusion<Exec, Real> implicit_diffusion(Exec const& exec, Points const& points,
                                         Partition const& partition,
                                         CsrMatrix<Exec> const& stiffness,
                                         CsrMatrix<Exec> const& mass,
                                         LinearSolver<Exec> const& solver) {
  auto const lumped = detail::checked_row_sums(exec, partition, stiffness, mass);
  return detail::make_implicit<Real>(
      exec, detail::given_discretisation(exec, points, partition, stiffness, lumped), partition,
      mass, solver);
}

}  // namespace kordis
