#include <chrono>
#include <cstdlib>
#include <string>
#include <thread>

#include "kordis/parallel/mpi.hpp"
#include "world.hpp"

namespace driver {

World::World(int& argc, char**& argv) {
  int threading = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank_);

  // Kokkos assigns a node's GPUs by the local rank, which it finds only in some launchers'
  // variables.
  MPI_Comm node = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  int local_rank = 0;
  MPI_Comm_rank(node, &local_rank);
  MPI_Comm_free(&node);
  setenv("MPI_LOCALRANKID", std::to_string(local_rank).c_str(), 0);
}

World::~World() { MPI_Finalize(); }

kordis::Communicator World::communicator(bool gpu_aware) {
  // Tpetra has its own switch, which the user's environment may have set.
  setenv("TPETRA_ASSUME_GPU_AWARE_MPI", gpu_aware ? "1" : "0", 0);
  return kordis::from_mpi(MPI_COMM_WORLD, {gpu_aware});
}

int World::agree(int status) {
  // The library talks on a duplicate, so this cannot match a call that another rank is stuck in.
  static int worst = 0;  // outlives a request that is given up
  worst = status;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Iallreduce(MPI_IN_PLACE, &worst, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD, &request);
  constexpr double patience_s = 10;
  double const start = MPI_Wtime();
  while (status == 0 || MPI_Wtime() - start < patience_s) {
    int done = 0;
    MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    if (done != 0) return worst;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return -1;
}

void World::abort(int status) {
  MPI_Abort(MPI_COMM_WORLD, status);
  std::_Exit(status);
}

}  // namespace driver
