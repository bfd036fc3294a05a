#pragma once

#include <string>
#include <vector>

#include "kordis/io/detail/format_traits.hpp"
#include "kordis/io/detail/opencarp/reader.hpp"
#include "kordis/io/detail/opencarp/writer.hpp"

namespace kordis::detail {

inline MeshFormat carp_format() {
  MeshFormat format;
  format.name = "openCARP";
  format.extensions = {".pts", ".elem", ".lon"};
  format.unit = "um";
  format.read = read_carp;
  format.write = write_carp;
  format.implied_extension = ".elem";
  format.more_files_read = [](Path const& path) {
    std::vector<Path> files;
    for (auto const& kind : carp_extensions) {
      for (char const* extension : kind) files.push_back(companion_file(path, extension));
    }
    for (auto const& surface : carp_surface_files(path)) files.push_back(surface.path);
    return files;
  };
  format.more_files_written = [](Path const& path, TetMesh const& mesh) {
    std::vector<Path> files;
    for (auto const& [tag, surface] : mesh.surfaces) {
      files.push_back(carp_surface_path(path, tag, surface.name));
      files.emplace_back(files.back().string() + ".vtx");
    }
    return files;
  };
  format.arrays = MeshFormat::Arrays::tet_directions;
  format.holds = [](io::MeshData const& data, std::string const& name, bool at_points) {
    return !at_points && (name == "fiber" || name == "sheet") &&
           find_vectors(data.cell_data, name) != nullptr &&
           find_vectors(data.cell_data, "fiber") != nullptr;
  };
  format.warning = [](Path const& path, io::MeshData const& data) {
    std::vector<std::string> words;
    if (find_vectors(data.cell_data, "fiber") == nullptr)
      words.emplace_back("the tets have no fibers, so the .lon file has them along x");
    for (char const* extension : carp_extensions[1]) {
      if (Path const older = companion_file(path, extension); file_exists(older)) {
        words.push_back(text("openCARP and meshtool would read the older ",
                             older.filename().string(), " in place of the new text; remove it"));
      }
    }
    return join(words, ". ");
  };
  return format;
}

inline MeshFormat binary_carp_format() {
  MeshFormat format = carp_format();
  format.name = "binary openCARP";
  format.extensions = {".bpts", ".belem", ".blon"};
  format.implied_extension = ".belem";
  format.write = nullptr;
  return format;
}

}  // namespace kordis::detail
