#pragma once

// What `mesh_input.hpp` does for a whole mesh, for one that no rank holds whole.

#include <string>
#include <type_traits>
#include <vector>

#include "kordis/cases/report.hpp"
#include "kordis/core/detail/linkage.hpp"
#include "kordis/io/detail/mesh_share.hpp"
#include "kordis/mesh/views.hpp"
#include "kordis/parallel/detail/rind.hpp"

namespace kordis::detail {

/// Collective. For a file that `is_read_together`.
KORDIS_ONCE io::MeshShare read_share_in_millimetres(Communicator const& comm, Path const& file,
                                                    std::string const& unit,
                                                    io::ShareOptions const& options,
                                                    cases::Reporter const& reporter);

/// Collective. The rind's mesh, which it gives up, with those of these arrays that the share has.
KORDIS_ONCE io::MeshData with_arrays(Rind& rind, io::MeshShare const& share,
                                     std::vector<std::string> const& names);

/// Collective. Refuses first what cannot fit, if the work needs so many bytes for each tet.
KORDIS_ONCE void refine_within_memory(io::MeshShare& share, int times, double bytes_per_tet);

/// Collective.
KORDIS_ONCE cases::Summary describe(io::MeshShare const& share);

/// On the host these are the mesh's own memory, so it must outlive them unchanged.
template <class Exec>
MeshViews<Exec> views_of(Exec const& exec, TetMesh& mesh) {
  if constexpr (std::is_same_v<typename Exec::memory_space, Kokkos::HostSpace>) {
    return {
        Rows<double, 3, Exec>(reinterpret_cast<double*>(mesh.points.data()), mesh.points.size()),
        Rows<std::int32_t, 4, Exec>(reinterpret_cast<std::int32_t*>(mesh.tets.data()),
                                    mesh.tets.size())};
  } else {
    return copy_to_views(exec, mesh);
  }
}

}  // namespace kordis::detail

#ifndef KORDIS_COMPILED
#include "kordis/cases/detail/shared_input_definitions.hpp"
#endif
