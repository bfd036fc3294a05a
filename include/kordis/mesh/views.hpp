#pragma once

#include <cstdint>

#include "kordis/core/detail/views.hpp"
#include "kordis/mesh/tet_mesh.hpp"

namespace kordis {

/// A mesh in the memory of `Exec`.
template <class Exec>
struct MeshViews {
  /// (n, 3), in mm.
  Kokkos::View<double* [3], Kokkos::LayoutRight, typename Exec::memory_space> points;
  /// (m, 4): the numbers of the corners, from 0.
  Kokkos::View<std::int32_t* [4], Kokkos::LayoutRight, typename Exec::memory_space> tets;
};

/// Copies a host mesh to where the kernels of `exec` can read it, and waits. Not collective.
template <class Exec>
MeshViews<Exec> copy_to_views(Exec const& exec, TetMesh const& mesh) {
  return {detail::rows_to_device(exec, "kordis::mesh::points", mesh.points),
          detail::rows_to_device(exec, "kordis::mesh::tets", mesh.tets)};
}

}  // namespace kordis
