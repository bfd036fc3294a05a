#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "kordis/io/detail/gmsh/format.hpp"
#include "kordis/io/detail/mesh_format.hpp"
#include "kordis/io/detail/opencarp/format.hpp"
#include "kordis/io/detail/tetgen/format.hpp"
#include "kordis/io/detail/vtk/format.hpp"
#include "kordis/io/detail/xdmf/format.hpp"

namespace kordis::detail {

inline std::vector<MeshFormat> const& mesh_formats() {
  static std::vector<MeshFormat> const formats{
      gmsh_format(),        vtu_format(),    legacy_vtk_format(), carp_format(),
      binary_carp_format(), tetgen_format(), xdmf_format(),       vtp_format()};
  return formats;
}

inline bool has_any_extension(Path const& path, std::vector<std::string> const& extensions) {
  return std::count(extensions.begin(), extensions.end(), lowercase_extension(path)) > 0;
}

inline std::string list_mesh_extensions(bool only_written) {
  std::vector<std::string> all;
  for (auto const& format : mesh_formats()) {
    if (!only_written || format.write != nullptr)
      all.push_back(text(format.name, " (", join(format.extensions), ")"));
  }
  return join(all);
}

KORDIS_ONCE MeshFormat const* format_by_extension(Path const& path) {
  for (auto const& format : mesh_formats()) {
    if (has_any_extension(path, format.extensions)) return &format;
  }
  return nullptr;
}

KORDIS_ONCE Path with_mesh_extension(Path const& path) {
  if (format_by_extension(path) != nullptr) return path;
  for (auto const& format : mesh_formats()) {
    if (format.implied_extension.empty()) continue;
    Path const file = companion_file(path.string() + ".any", format.implied_extension);
    if (file_exists(file)) return file;
  }
  return path;
}

KORDIS_ONCE MeshFormat const& mesh_format(Path const& path) {
  if (auto const* const format = format_by_extension(with_mesh_extension(path))) return *format;
  throw InputError(path.string() + ": unknown mesh format; the name must end in an extension of " +
                   list_mesh_extensions(/*only_written=*/false));
}

KORDIS_ONCE MeshFormat const& output_mesh_format(Path const& path) {
  auto const* const format = format_by_extension(path);
  if (format != nullptr && format->write != nullptr) return *format;
  throw InputError(path.string() + ": meshes are written as " +
                   list_mesh_extensions(/*only_written=*/true));
}

KORDIS_ONCE std::vector<Path> main_mesh_files(Path const& path) {
  auto const* const format = format_by_extension(path);
  if (format == nullptr) return {path};
  std::vector<Path> files;
  files.reserve(format->extensions.size());
  for (auto const& extension : format->extensions) files.push_back(companion_file(path, extension));
  return files;
}

KORDIS_ONCE std::vector<Path> mesh_files_to_read(Path const& name) {
  if (name.empty()) return {};
  Path const path = with_mesh_extension(name);
  auto files = main_mesh_files(path);
  auto const* const format = format_by_extension(path);
  if (format == nullptr || format->more_files_read == nullptr) return files;
  for (auto const& file : format->more_files_read(path)) files.push_back(file);
  return files;
}

KORDIS_ONCE std::vector<Path> mesh_files_to_write(Path const& path, TetMesh const& mesh) {
  if (path.empty()) return {};
  auto files = main_mesh_files(path);
  auto const* const format = format_by_extension(path);
  if (format == nullptr || format->more_files_written == nullptr) return files;
  for (auto const& file : format->more_files_written(path, mesh)) files.push_back(file);
  return files;
}

KORDIS_ONCE void require_consistent(io::MeshData const& data) {
  auto const& mesh = data.mesh;
  if (!mesh.tet_tags.empty() && mesh.tet_tags.size() != mesh.tets.size()) {
    throw InputError(
        text("the mesh has ", mesh.tets.size(), " tets but ", mesh.tet_tags.size(), " tags"));
  }
  auto const require_points = [&](auto const& elements) {
    for (auto const& element : elements) {
      for (auto const v : element) {
        if (v >= 0 && static_cast<std::size_t>(v) < mesh.points.size()) continue;
        throw InputError(
            text("an element uses point ", v, ", but the mesh has ", mesh.points.size()));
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

}  // namespace kordis::detail
