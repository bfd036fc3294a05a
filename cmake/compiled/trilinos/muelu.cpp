#include "kordis/solvers/detail/muelu_cg.hpp"

namespace kordis {

template LinearSolver<detail::DefaultExec> muelu_solver(SolverOptions const&,
                                                        Teuchos::ParameterList const&);

}  // namespace kordis
