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
  format.binary_extensions = {".bpts", ".belem", ".blon"};
  format.binary_advice = "convert them to text with meshtool";
  format.more_files_read = [](Path const& path) {
    std::vector<Path> files;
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
  format.warning = [](io::MeshData const& data) {
    bool const has_fibers = find_vectors(data.cell_data, "fiber") != nullptr;
    return std::string(has_fibers ? ""
                                  : "the tets have no fibers, so the .lon file has them along x");
  };
  return format;
}

}  // namespace kordis::detail
