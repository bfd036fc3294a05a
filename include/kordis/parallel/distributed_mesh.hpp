#pragma once

#include <utility>
#include <vector>

#include "kordis/core/detail/views.hpp"
#include "kordis/parallel/detail/partitioner.hpp"
#include "kordis/parallel/partition.hpp"
#include "kordis/parallel/partitioning.hpp"
#include "kordis/parallel/scatter_plan.hpp"

namespace kordis {

/// One rank's share of a mesh, on the device and ordered for locality. Its points' global ids are
/// their numbers in the whole mesh.
template <class Exec>
struct DistributedMesh {
  detail::Rows<double, 3, Exec> points;      ///< (local points, 3), in mm
  detail::Rows<std::int32_t, 4, Exec> tets;  ///< (local tets, 4), by local point
  Partition partition;                       ///< who owns each point
  ScatterPlan point_plan;                    ///< moves arrays over points to and from rank 0
  ScatterPlan tet_plan;                      ///< the same for arrays over tets
};

/// Partitions a mesh that rank 0 holds, and gives each rank its share. It uses METIS if the build
/// found it, and a space-filling curve otherwise. Collective.
///
/// \param exec   where the shares go
/// \param comm   the ranks
/// \param mesh   the whole mesh on rank 0, and an empty one elsewhere
/// \param effort how fine the partition is
/// \param shares the ranks' relative sizes, or none for equal ones
/// \throws InputError on all ranks if `shares` does not fit them
template <class Exec>
DistributedMesh<Exec> distribute_mesh(Exec const& exec, Communicator const& comm,
                                      TetMesh const& mesh, Partitioning effort = Partitioning::fine,
                                      std::vector<double> const& shares = {}) {
  auto piece = detail::cut_mesh(comm, mesh, effort, shares);
  return {detail::rows_to_device(exec, "kordis::parallel::points", piece.points),
          detail::rows_to_device(exec, "kordis::parallel::tets", piece.tets),
          Partition(exec, comm, detail::to_device(exec, "kordis::parallel::ids", piece.global_ids),
                    detail::to_device(exec, "kordis::parallel::owners", piece.owners)),
          std::move(piece.point_plan), std::move(piece.tet_plan)};
}

}  // namespace kordis
