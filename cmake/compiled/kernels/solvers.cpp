#include "kordis/solvers/detail/coarse_level.hpp"
#include "kordis/solvers/detail/smoother.hpp"
#include "kordis/solvers/linear_solver.hpp"
#include "kordis/solvers/pcg.hpp"

namespace kordis {

template class LinearSolver<detail::DefaultExec>;
template LinearSolver<detail::DefaultExec> pcg_solver(SolverOptions const&);

}  // namespace kordis

namespace kordis::detail {

template class ChebyshevSmoother<DefaultExec>;
template class CoarseLevel<DefaultExec>;

}  // namespace kordis::detail
