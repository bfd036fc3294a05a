#include "kordis/cases/fibers/job.hpp"

namespace kordis::cases {

template Summary run_fibers(Kokkos::DefaultExecutionSpace const&, Communicator const&,
                            FiberJob const&, LinearSolver<Kokkos::DefaultExecutionSpace> const&,
                            Reporter const&);
template Summary add_fibers(Kokkos::DefaultExecutionSpace const&, Communicator const&,
                            io::MeshData&, FiberJob const&,
                            LinearSolver<Kokkos::DefaultExecutionSpace> const&, Reporter const&);

}  // namespace kordis::cases
