#pragma once

#include <filesystem>

#include "kordis/core/detail/linkage.hpp"
#include "kordis/core/error.hpp"
#include "kordis/io/array_names.hpp"
#include "kordis/io/mesh_data.hpp"

namespace kordis::io {

/// Reads Gmsh (.msh), VTK (.vtu, .vtk), openCARP (.pts, .elem, .lon or their binary forms), TetGen
/// (.node, .ele, .face) or, with `Kordis::hdf5`, XDMF (.xdmf).
///
/// \param path any file of a set, or the set's name without an extension
/// \return the mesh in the file's own unit and order. Repeated tets, unused points and other kinds
///         of element are left out, with a note.
/// \throws InputError with the file, the place and the cause, if it is unreadable or has no tets
///
/// Not collective. Kokkos need not be initialised.
KORDIS_ONCE MeshData read_mesh(std::filesystem::path const& path);

/// The same, with the tags and directions of the arrays that are named.
/// \throws InputError also if there is no such array, with those that would do
KORDIS_ONCE MeshData read_mesh(std::filesystem::path const& path, ArrayNames const& names);

/// Writes a mesh in the format of the name's extension. A failure leaves no file.
///
/// \param path .vtu or .xdmf, which take all arrays; .msh, which takes point arrays of 1, 3 or 9
///             components; or any of openCARP's files, for all of them with the tets' "fiber" and
///             "sheet"
/// \param data its coordinates are written as they are, and openCARP expects micrometres
/// \throws InputError if tags, corners or arrays do not fit the mesh, or the file cannot be made
/// \throws RunError if the disk fails
///
/// Not collective.
KORDIS_ONCE void write_mesh(std::filesystem::path const& path, MeshData const& data);

}  // namespace kordis::io

#ifndef KORDIS_COMPILED
#include "kordis/io/detail/mesh_file_definitions.hpp"
#endif
