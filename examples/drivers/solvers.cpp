#include "solvers.hpp"

#include "kordis/solvers/pcg.hpp"
#ifdef KORDIS_HAVE_KOKKOS_KERNELS
#include "kordis/solvers/kokkos_kernels.hpp"
#endif
#ifdef KORDIS_HAVE_TRILINOS
#include <Teuchos_XMLParameterListCoreHelpers.hpp>

#include "kordis/solvers/muelu.hpp"
#endif

namespace driver {

kordis::LinearSolver<Kokkos::DefaultExecutionSpace> make_solver(
    std::string const& name, kordis::SolverOptions const& options, std::string const& muelu_xml) {
  if (name != "muelu" && !muelu_xml.empty())
    throw kordis::InputError("--muelu-xml needs --solver muelu");
  if (name == "pcg") return kordis::pcg_solver(options);
#ifdef KORDIS_HAVE_KOKKOS_KERNELS
  if (name == "pcg-csr") return kordis::pcg_csr_solver(options);
#endif
#ifdef KORDIS_HAVE_TRILINOS
  if (name != "muelu") throw kordis::InputError("there is no solver named '" + name + "'");
  Teuchos::ParameterList parameters;
  try {
    if (!muelu_xml.empty()) parameters = *Teuchos::getParametersFromXmlFile(muelu_xml);
  } catch (std::exception const& error) {
    throw kordis::InputError(muelu_xml + ": not a Teuchos parameter list: " + error.what());
  }
  return kordis::muelu_solver(options, parameters);
#else
  throw kordis::InputError("the solver " + name + " needs " +
                           (name == "pcg-csr" ? "Kokkos Kernels" : "Trilinos") +
                           ", which this build lacks; use pcg");
#endif
}

}  // namespace driver
