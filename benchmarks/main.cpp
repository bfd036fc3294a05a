#include "kordis/core/version.hpp"
#include "measure.hpp"

#ifdef KORDIS_HAVE_TRILINOS
#include <Teuchos_GlobalMPISession.hpp>
#endif

int main(int argc, char** argv) {
#ifdef KORDIS_HAVE_TRILINOS
  Teuchos::GlobalMPISession const mpi_for_muelu(&argc, &argv, nullptr);
#endif
  Kokkos::ScopeGuard const kokkos(argc, argv);
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  benchmark::AddCustomContext("kordis",
                              kordis::version() + ", " + kordis::describe_back_end(Exec()));
  add_limit_benchmarks();
  add_activation_benchmarks();
  add_calcium_benchmarks();
  add_cell_benchmarks();
  add_fiber_benchmarks();
  add_grid_benchmarks();
  add_sparse_benchmarks();
  add_study_benchmarks();
  add_tissue_benchmarks();
  // These take minutes, and so run only by name.
  if (benchmark::GetBenchmarkFilter().find("yurtoglu") != std::string::npos)
    add_yurtoglu_benchmarks();
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
}
