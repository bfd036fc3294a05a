#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "kordis/io/detail/files.hpp"
#include "kordis/io/detail/opencarp/reader.hpp"
#include "kordis/io/detail/opencarp/writer.hpp"

namespace kordis::detail {

enum class MeshFormat { gmsh, vtu, legacy_vtk, carp, tetgen };

inline std::optional<MeshFormat> format_by_extension(Path const& path) {
  using F = MeshFormat;
  static std::map<std::string, F> const formats{
      {".msh", F::gmsh},    {".vtu", F::vtu},    {".vtk", F::legacy_vtk},
      {".pts", F::carp},    {".elem", F::carp},  {".lon", F::carp},
      {".node", F::tetgen}, {".ele", F::tetgen}, {".face", F::tetgen}};
  auto const found = formats.find(lowercase_extension(path));
  return found == formats.end() ? std::nullopt : std::optional(found->second);
}

/// openCARP and TetGen name a mesh without an extension. Gives such a name one.
inline Path with_mesh_extension(Path const& path) {
  if (format_by_extension(path)) return path;
  for (char const* extension : {".elem", ".ele"}) {
    Path const file = companion_file(path.string() + ".any", extension);
    if (file_exists(file)) return file;
  }
  return path;
}

inline MeshFormat mesh_format(Path const& path) {
  if (auto const format = format_by_extension(with_mesh_extension(path))) return *format;
  auto const extension = lowercase_extension(path);
  if (extension == ".bpts" || extension == ".belem" || extension == ".blon") {
    throw InputError(
        path.string() +
        ": openCARP's binary files are not supported; convert them to text with meshtool");
  }
  throw InputError(
      path.string() +
      ": unknown mesh format; the name must end in .msh, .vtu, .vtk, .pts, .elem, .node or .ele");
}

inline MeshFormat output_mesh_format(Path const& path) {
  auto const format = format_by_extension(path);
  if (format == MeshFormat::vtu || format == MeshFormat::gmsh || format == MeshFormat::carp)
    return *format;
  throw InputError(path.string() +
                   ": meshes are written as .vtu, .msh, or openCARP's .pts, .elem and .lon");
}

/// The files that a mesh of this name has, or would have, but for its surfaces.
inline std::vector<Path> main_mesh_files(Path const& path) {
  auto const format = format_by_extension(path);
  auto const with = [&](char const* a, char const* b, char const* c) {
    return std::vector{companion_file(path, a), companion_file(path, b), companion_file(path, c)};
  };
  if (format == MeshFormat::carp) return with(".pts", ".elem", ".lon");
  return format == MeshFormat::tetgen ? with(".node", ".ele", ".face") : std::vector{path};
}

inline std::vector<Path> mesh_files_to_read(Path const& name) {
  if (name.empty()) return {};
  Path const path = with_mesh_extension(name);
  auto files = main_mesh_files(path);
  if (format_by_extension(path) != MeshFormat::carp) return files;
  for (auto const& surface : carp_surface_files(path)) files.push_back(surface.path);
  return files;
}

inline std::vector<Path> mesh_files_to_write(Path const& path, TetMesh const& mesh = {}) {
  if (path.empty()) return {};
  auto files = main_mesh_files(path);
  if (format_by_extension(path) != MeshFormat::carp) return files;
  for (auto const& [tag, surface] : mesh.surfaces) {
    files.push_back(carp_surface_path(path, tag, surface.name));
    files.emplace_back(files.back().string() + ".vtx");
  }
  return files;
}

}  // namespace kordis::detail
