#pragma once

#include <array>
#include <string>

#include "kordis/potential/gmres.hpp"
#include "kordis/solvers/linear_solver.hpp"

namespace driver {

// clang-format off
inline constexpr std::array solver_names{
#ifdef KORDIS_HAVE_TRILINOS
    "muelu",
#endif
    "pcg",
#ifdef KORDIS_HAVE_KOKKOS_KERNELS
    "pcg-csr",
#endif
};
// clang-format on
inline constexpr char const* default_solver = solver_names[0];

#ifdef KORDIS_HAVE_TRILINOS
inline constexpr char const* default_matrix_free_solver = "belos";
#else
inline constexpr char const* default_matrix_free_solver = "gmres";
#endif

/// One of `solver_names`.
kordis::LinearSolver<Kokkos::DefaultExecutionSpace> make_solver(
    std::string const& name, kordis::SolverOptions const& options,
    std::string const& muelu_xml = "");

/// "belos" or "gmres".
kordis::MatrixFreeSolver make_matrix_free_solver(std::string const& name,
                                                 kordis::SolverOptions const& options);

}  // namespace driver
