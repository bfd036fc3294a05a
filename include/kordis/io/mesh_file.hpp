#pragma once

#include <filesystem>
#include <string>

#include "kordis/io/detail/gmsh/reader.hpp"
#include "kordis/io/detail/gmsh/writer.hpp"
#include "kordis/io/detail/input_file.hpp"
#include "kordis/io/detail/mesh_format.hpp"
#include "kordis/io/detail/opencarp/reader.hpp"
#include "kordis/io/detail/opencarp/writer.hpp"
#include "kordis/io/detail/output_file.hpp"
#include "kordis/io/detail/tetgen/reader.hpp"
#include "kordis/io/detail/vtk/legacy_reader.hpp"
#include "kordis/io/detail/vtk/vtu_reader.hpp"
#include "kordis/io/detail/vtk/vtu_writer.hpp"
#include "kordis/io/mesh_data.hpp"

namespace kordis {
namespace detail {

inline void require_consistent(io::MeshData const& data) {
  auto const& mesh = data.mesh;
  if (!mesh.tet_tags.empty() && mesh.tet_tags.size() != mesh.tets.size()) {
    throw InputError(
        text("the mesh has ", mesh.tets.size(), " tets but ", mesh.tet_tags.size(), " tags"));
  }
  auto const require_points = [&](auto const& cells) {
    for (auto const& cell : cells) {
      for (auto const v : cell) {
        if (v >= 0 && static_cast<std::size_t>(v) < mesh.points.size()) continue;
        throw InputError(text("a cell uses point ", v, ", but the mesh has ", mesh.points.size()));
      }
    }
  };
  require_points(mesh.tets);
  for (auto const& entry : mesh.surfaces) require_points(entry.second.triangles);
  for (auto const& [name, array] : data.point_data)
    require_array_rows(name, array, mesh.points.size());
  for (auto const& [name, array] : data.cell_data)
    require_array_rows(name, array, mesh.tets.size());
}

}  // namespace detail

namespace io {

/// Reads Gmsh (.msh), VTK (.vtu, .vtk), openCARP (.pts, .elem, .lon) or TetGen (.node, .ele,
/// .face), in the file's own unit. Any file of a set names it, and so does the name without an
/// extension. Repeated tets, unused points and other kinds of cell are left out, with a note.
inline MeshData read_mesh(std::filesystem::path const& path) {
  using namespace detail;
  switch (mesh_format(path)) {
    case MeshFormat::gmsh:
      return GmshReader(path.string(), read_text_file(path)).take();
    case MeshFormat::vtu:
      return parse_vtu(read_named_text(path));
    case MeshFormat::legacy_vtk:
      return parse_legacy_vtk(read_named_text(path));
    case MeshFormat::carp:
      return read_carp(with_mesh_extension(path));
    default:
      return read_tetgen(with_mesh_extension(path));
  }
}

/// Writes .vtu; .msh, which takes point arrays of 1, 3 or 9 components; or all of openCARP's files,
/// which take the cell arrays "fiber" and "sheet". Coordinates are written as they are, and
/// openCARP expects micrometres. A failure leaves no file.
inline void write_mesh(std::filesystem::path const& path, MeshData const& data) {
  using namespace detail;
  auto const format = output_mesh_format(path);
  require_consistent(data);
  if (format == MeshFormat::carp) return write_carp(path, data);
  OutputFile out(path);
  format == MeshFormat::vtu ? write_vtu(out, data) : write_gmsh(out, data);
  out.commit();
}

}  // namespace io
}  // namespace kordis
