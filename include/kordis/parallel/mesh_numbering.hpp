#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "kordis/parallel/communicator.hpp"

namespace kordis {

/// Where one rank's points and tets stand in a whole mesh, on the host. Each tet is on one rank. A
/// point is on its owner, and on every rank whose tets use it.
struct MeshNumbering {
  /// The triangles that share a tag.
  struct Surface {
    std::string name;                                    ///< may be empty
    std::vector<std::array<std::int64_t, 3>> triangles;  ///< by the points' ids
  };

  Communicator comm;                    ///< the ranks
  std::int64_t points = 0;              ///< of the whole mesh
  std::int64_t tets = 0;                ///< of the whole mesh
  std::vector<std::int64_t> point_ids;  ///< each local point's number in the whole mesh
  std::vector<std::int64_t> tet_ids;    ///< the same for each local tet
  std::vector<int> owners;              ///< the rank that owns each local point
  std::map<int, Surface> surfaces;      ///< by tag; all are on rank 0
  std::string partitioner;              ///< what cut the mesh: metis, scotch or curve
};

}  // namespace kordis
