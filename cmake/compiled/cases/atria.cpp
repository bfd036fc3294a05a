#include "kordis/cases/fibers/detail/atria_definitions.hpp"

namespace kordis::cases {

template Summary run_atrial_fibers(Kokkos::DefaultExecutionSpace const&, Communicator const&,
                                   AtrialFiberJob const&,
                                   LinearSolver<Kokkos::DefaultExecutionSpace> const&,
                                   Reporter const&);
template Summary add_atrial_fibers(Kokkos::DefaultExecutionSpace const&, io::MeshData&,
                                   AtrialFiberJob const&,
                                   LinearSolver<Kokkos::DefaultExecutionSpace> const&,
                                   Reporter const&);

}  // namespace kordis::cases
