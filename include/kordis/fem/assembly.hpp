#pragma once

#include "kordis/fem/detail/isotropic.hpp"
#include "kordis/fem/simplex.hpp"
#include "kordis/sparse/csr.hpp"

namespace kordis {

/// K_ij = integral of grad(phi_i) . D grad(phi_j), with one row for each point.
///
/// \param exec   where to run
/// \param points (n, 3), in mm
/// \param tets   (m, 4) in either orientation; or triangles and segments, as fem/simplex.hpp
/// describes
/// \param tensor `tensor(e)` is called in the kernel, and returns D in tet e as a
///               `SymmetricTensor<double>`; leave it out for the Laplacian
/// \param sections of any triangles and segments
/// \return an n by n matrix with sorted columns, which does not depend on the number of threads
/// \throws InputError for a wrong extent, a corner that is no point, or a tet without volume
///
/// Not collective: a row has the terms of the given tets only.
template <class Real = double, class Exec, class Points, class Tets,
          class Tensor = detail::Isotropic>
CsrMatrix<Exec, Real> assemble_stiffness(Exec const& exec, Points const& points, Tets const& tets,
                                         Tensor const& tensor = {},
                                         CrossSections const& sections = {});

/// M_ij = integral of phi_i phi_j, in mm^3. The arguments and the places of the entries are those
/// of `assemble_stiffness`. Not collective.
/// \throws InputError for a wrong extent, or a corner that is no point
template <class Real = double, class Exec, class Points, class Tets>
CsrMatrix<Exec, Real> assemble_mass(Exec const& exec, Points const& points, Tets const& tets,
                                    CrossSections const& sections = {});

/// Each point's equal share of the volumes of the elements around it. Not collective.
///
/// \param exec   where to run
/// \param points (n, 3), in mm
/// \param tets   (m, 4) in either orientation; or triangles and segments, as fem/simplex.hpp
/// describes \param mass   (n), written, in mm^3
/// \param sections of any triangles and segments
/// \throws InputError for a wrong extent, or a corner that is no point
template <class Exec, class Points, class Tets, class Mass>
void lumped_mass(Exec const& exec, Points const& points, Tets const& tets, Mass const& mass,
                 CrossSections const& sections = {});

}  // namespace kordis

#include "kordis/fem/detail/assembly.hpp"
