#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "kordis/core/detail/linkage.hpp"
#include "kordis/core/error.hpp"
#include "kordis/io/mesh_data.hpp"

namespace kordis::io {

/// Reads a list of points of a mesh.
///
/// \param path numbers of points, which count from 0 in the order of the mesh's file: plain, as a
///             table's column, or under openCARP's header. A .surf, .tri or .vtp file gives its
///             faces' corners.
/// \param data the mesh, as `read_mesh` gave it
/// \return the points' numbers in `data`, without those that the mesh's reader left out
/// \throws InputError with the file, the line and the cause, if the list is ambiguous, is empty or
///         has a point that the mesh lacks
///
/// Not collective.
KORDIS_ONCE std::vector<std::int32_t> read_vertex_list(std::filesystem::path const& path,
                                                       MeshData const& data);

}  // namespace kordis::io

#ifndef KORDIS_COMPILED
#include "kordis/io/detail/table/vertex_list_definitions.hpp"
#endif
