#pragma once

// Meshes that no rank holds whole. All functions here are collective, and throw on every rank.

#include <filesystem>
#include <string>
#include <vector>

#include "kordis/core/detail/linkage.hpp"
#include "kordis/io/mesh_data.hpp"
#include "kordis/parallel/mesh_numbering.hpp"
#include "kordis/parallel/partition.hpp"
#include "kordis/parallel/partitioning.hpp"

namespace kordis::io {

/// One rank's share of a mesh and of its arrays, on the host and ordered for locality.
/// `copy_to_views(exec, local.mesh)` and `partition()` give what kernels take.
struct MeshShare {
  /// This rank's points, tets, tags and rows of the arrays. Every rank has the same arrays and
  /// names of volumes. The surfaces are in `numbering`.
  MeshData local;
  MeshNumbering numbering;  ///< where those stand in the whole mesh

  /// Who owns each local point, as kernels take it. Collective.
  Partition partition() const {
    auto const& ids = numbering.point_ids;
    return Partition(detail::PartitionData{
        ids, numbering.owners, detail::plan_halo(numbering.comm, ids, numbering.owners)});
  }
};

/// How a mesh is shared out.
struct ShareOptions {
  Partitioning effort = Partitioning::fine;  ///< how fine the partition is
  std::vector<double> rank_shares = {};      ///< the ranks' relative sizes, or none for equal ones
  /// Whether ranks get their shares of the tets, as before refinement, instead of the points.
  bool balances_tets = false;
  std::vector<std::string> skipped_arrays = {};  ///< the names of those that are not wanted
};

/// Shares out a mesh that rank 0 gives; the other ranks give an empty one.
/// \throws InputError if the shares do not fit the ranks
KORDIS_ONCE MeshShare share_mesh(Communicator const& comm, MeshData whole,
                                 ShareOptions const& options = {});

/// Reads a mesh as `read_mesh` does. All ranks read a part of an .xdmf file that Kordis wrote, and
/// partition it together. Rank 0 reads any other file.
/// \throws InputError with the file and the cause, if it is unreadable
KORDIS_ONCE MeshShare read_mesh_share(Communicator const& comm, std::filesystem::path const& path,
                                      ShareOptions const& options = {});

/// Halves every edge `times` over, on each rank. The result is that of `kordis::refine` on the
/// whole mesh, number for number. A tet's children get its rows. A new point gets the mean of its
/// edge's ends, or in an array of integers the value of the end with the lower id.
/// \throws InputError if a rank would have over 2e9 tets
KORDIS_ONCE void refine(MeshShare& share, int times = 1);

/// The whole mesh in its own order on rank 0, and an empty one elsewhere.
/// \throws InputError past 2e9 tets
KORDIS_ONCE MeshData gather_mesh(MeshShare share);

/// Writes a mesh as `write_mesh` does. All ranks write a part of an .xdmf file. For any other
/// format rank 0 gathers the mesh.
/// \throws InputError if the file cannot be made
/// \throws RunError if the disk fails
KORDIS_ONCE void write_mesh_share(std::filesystem::path const& path, MeshShare share);

}  // namespace kordis::io

#ifndef KORDIS_COMPILED
#include "kordis/io/detail/mesh_share_definitions.hpp"
#endif
