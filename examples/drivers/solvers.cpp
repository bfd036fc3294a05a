#include "solvers.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "kordis/solvers/pcg.hpp"
#ifdef KORDIS_HAVE_KOKKOS_KERNELS
#include "kordis/solvers/kokkos_kernels.hpp"
#endif
#ifdef KORDIS_HAVE_TRILINOS
#include <Teuchos_XMLParameterListCoreHelpers.hpp>

#include "kordis/solvers/muelu.hpp"
#endif

namespace driver {

#ifdef KORDIS_HAVE_TRILINOS
namespace {

/// Teuchos recurses once for each level.
bool is_nested_too_deeply(std::string const& xml) {
  constexpr int most_levels = 64;
  auto const end_of = [&](char const* mark, std::size_t from) {
    return std::min(xml.find(mark, from), xml.size());
  };
  int levels = 0;
  for (std::size_t at = end_of("<", 0); at < xml.size(); at = end_of("<", at)) {
    if (xml.compare(at, 4, "<!--") == 0) {
      at = end_of("-->", at);
      continue;
    }
    char const kind = xml[at + 1];
    for (; at < xml.size() && xml[at] != '>'; ++at) {
      if (xml[at] == '"' || xml[at] == '\'') at = end_of(xml[at] == '"' ? "\"" : "'", at + 1);
    }
    if (at >= xml.size() || kind == '?' || kind == '!' || xml[at - 1] == '/') continue;
    levels = std::max(0, levels + (kind == '/' ? -1 : 1));
    if (levels > most_levels) return true;
  }
  return false;
}

Teuchos::ParameterList read_parameters(std::string const& file) {
  std::error_code absent;
  std::ifstream in;
  if (std::filesystem::is_regular_file(file, absent)) in.open(file);
  if (!in.is_open()) throw kordis::InputError(file + ": cannot open it as a regular file");
  std::ostringstream xml;
  xml << in.rdbuf();
  if (is_nested_too_deeply(xml.str()))
    throw kordis::InputError(file + ": is nested more deeply than the limit of 64 levels");
  try {
    return *Teuchos::getParametersFromXmlFile(file);
  } catch (std::exception const& error) {
    throw kordis::InputError(file + ": not a Teuchos parameter list: " + error.what());
  }
}

}  // namespace
#endif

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
  return kordis::muelu_solver(
      options, muelu_xml.empty() ? Teuchos::ParameterList() : read_parameters(muelu_xml));
#else
  throw kordis::InputError("the solver " + name + " needs " +
                           (name == "pcg-csr" ? "Kokkos Kernels" : "Trilinos") +
                           ", which this build lacks; use pcg");
#endif
}

}  // namespace driver
