#pragma once

// Lead fields in a bounded body (Potse 2018). An electrode's field Z solves
// -div(sigma grad Z) = delta once. Its potential is then minus the integral of
// grad Z . sigma_i grad V over the heart, whose mesh need not match the body's.

#include <vector>

#include "kordis/solvers/linear_solver.hpp"
#include "kordis/tissue/conductivity.hpp"

namespace kordis {

/// Collective. The field of each electrode, against the mean of them all.
///
/// \param exec          where to run
/// \param points        (n, 3): this rank's points of the body, in mm
/// \param tets          (m, 4): this rank's
/// \param partition     which points the ranks share
/// \param sigma         `sigma(e)` is called in kernels, and gives tet e's bulk conductivity as a
///                      `SymmetricTensor<double>` in S/m
/// \param electrodes_mm two or more. Each is moved to the nearest place in the body.
/// \param solver        such as `pcg_solver` or `muelu_solver`
/// \param fields        (n, electrodes), written, in 1 / (mm S/m)
/// \return how far each electrode was moved, in mm
/// \throws InputError for a wrong extent, a flat tet, or a body in several pieces
/// \throws RunError if a solve does not converge
template <class Exec, class Points, class Tets, class Tensor, class Fields>
std::vector<double> solve_lead_fields(Exec const& exec, Points const& points, Tets const& tets,
                                      Partition const& partition, Tensor const& sigma,
                                      std::vector<Point> const& electrodes_mm,
                                      LinearSolver<Exec> const& solver, Fields const& fields);

/// The weights that turn the heart's voltages into an electrode's potential, as those of
/// `lead_field` do. Not collective: the ranks' weights add up.
///
/// \param exec          where to run
/// \param intracellular `assemble_stiffness` of this rank's part of the heart, with sigma_i in S/m
/// \param field         (n): the electrode's field at the heart's points, by `interpolate_in_tets`
/// \param weights       (n), written
/// \throws InputError if the extents disagree
template <class Exec, class Field, class Weights>
void lead_weights(Exec const& exec, CsrMatrix<Exec> const& intracellular, Field const& field,
                  Weights const& weights);

/// The potentials in mV from the voltages (n) at one time, and the `weights` (n, k) of k
/// electrodes. Not collective: the ranks' `potentials` (k) add up. Allocates nothing, and does not
/// wait.
/// \throws InputError if the extents disagree
template <class Exec, class Weights, class Voltages>
void weighted_potentials(Exec const& exec, Weights const& weights, Voltages const& voltage,
                         Kokkos::View<double*, typename Exec::memory_space> const& potentials);

}  // namespace kordis

#include "kordis/ecg/detail/torso.hpp"
