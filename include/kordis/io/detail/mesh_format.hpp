#pragma once

#include <string>
#include <vector>

#include "kordis/core/detail/linkage.hpp"
#include "kordis/io/detail/files.hpp"
#include "kordis/io/detail/format_traits.hpp"
#include "kordis/io/mesh_data.hpp"

namespace kordis::detail {

/// Null if the extension is no format's.
KORDIS_ONCE MeshFormat const* format_by_extension(Path const& path);

/// Gives an extension to the name of a mesh whose format needs none.
KORDIS_ONCE Path with_mesh_extension(Path const& path);

/// Throws if there is none.
KORDIS_ONCE MeshFormat const& mesh_format(Path const& path);

/// Throws if there is none that can be written.
KORDIS_ONCE MeshFormat const& output_mesh_format(Path const& path);

/// The files that a mesh of this name has, or would have, but for its surfaces.
KORDIS_ONCE std::vector<Path> main_mesh_files(Path const& path);

KORDIS_ONCE std::vector<Path> mesh_files_to_read(Path const& name);
KORDIS_ONCE std::vector<Path> mesh_files_to_write(Path const& path, TetMesh const& mesh = {});

/// Throws unless the tags, corners and arrays fit the mesh.
KORDIS_ONCE void require_consistent(io::MeshData const& data);

}  // namespace kordis::detail

#ifndef KORDIS_COMPILED
#include "kordis/io/detail/mesh_format_definitions.hpp"
#endif
