#pragma once

#include <mpi.h>

#include <memory>

#include "kordis/parallel/communicator.hpp"
#include "kordis/parallel/detail/mpi_transport.hpp"

namespace kordis {

/// How Kordis uses MPI.
struct MpiOptions {
  /// Whether MPI can read device memory. If not, halos pass through pinned host memory.
  bool gpu_aware = false;
};

/// The ranks of `comm`. Kordis talks on a duplicate, so its messages never meet the caller's, and
/// any later error of MPI's there is thrown as a `RunError`. Collective.
/// \throws InputError before `MPI_Init`, or for `MPI_COMM_NULL`
inline Communicator from_mpi(MPI_Comm comm, MpiOptions options = {}) {
  int initialized = 0;
  detail::check_mpi("MPI_Initialized", MPI_Initialized(&initialized));
  if (initialized == 0) throw InputError("from_mpi: call MPI_Init first");
  if (comm == MPI_COMM_NULL) throw InputError("from_mpi: the communicator is MPI_COMM_NULL");
  return Communicator(std::make_shared<detail::MpiTransport>(comm, options.gpu_aware));
}

/// That duplicate, which lives as long as any copy of `comm`, or `MPI_COMM_SELF` for a process
/// alone. Its errors return. Do not free it, nor send with tags 0 to 2 on it. Not collective.
inline MPI_Comm to_mpi(Communicator const& comm) {
  auto const* const mpi = dynamic_cast<detail::MpiTransport const*>(&comm.transport());
  return mpi != nullptr ? mpi->handle() : MPI_COMM_SELF;
}

}  // namespace kordis
