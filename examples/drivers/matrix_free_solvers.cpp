#include "solvers.hpp"
#ifdef KORDIS_HAVE_TRILINOS
#include "kordis/potential/belos.hpp"
#endif

namespace driver {

kordis::MatrixFreeSolver make_matrix_free_solver(std::string const& name,
                                                 kordis::SolverOptions const& options) {
  if (name == "gmres") return kordis::gmres_solver(options);
#ifdef KORDIS_HAVE_TRILINOS
  if (name == "belos") return kordis::belos_gmres_solver(options);
#endif
  throw kordis::InputError("this build has no solver named '" + name + "'; use gmres");
}

}  // namespace driver
