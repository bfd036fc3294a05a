#pragma once

#include <string>
#include <vector>

#include "kordis/io/detail/files.hpp"
#include "kordis/io/mesh_data.hpp"

namespace kordis::detail {

/// All that the rest of Kordis knows about a format of meshes. Its room fills one in, and
/// `mesh_formats` in mesh_format_definitions.hpp lists it.
struct MeshFormat {
  enum class Arrays { anywhere, at_points, tet_directions };

  std::string name;
  std::vector<std::string> extensions;  ///< in lower case; several are the files of one mesh
  std::string unit = "mm";
  io::MeshData (*read)(Path const&) = nullptr;
  /// For a format whose triangles have arrays too. The tags are those of the named one.
  io::MeshData (*read_with_tags)(Path const&, std::string const& array) = nullptr;
  void (*write)(Path const&, io::MeshData const&) = nullptr;

  /// The file by which a mesh is found when its name has no extension, or empty.
  std::string implied_extension;

  /// Files beside those of `extensions`.
  std::vector<Path> (*more_files_read)(Path const&) = nullptr;
  std::vector<Path> (*more_files_written)(Path const&, TetMesh const&) = nullptr;

  Arrays arrays = Arrays::anywhere;
  /// Whether an array is written. Null if all are.
  bool (*holds)(io::MeshData const&, std::string const& name, bool at_points) = nullptr;
  /// What else the writer has to change, or nothing.
  std::string (*warning)(Path const&, io::MeshData const&) = nullptr;

  // The least that a file takes. In text a number takes at least two bytes.
  double bytes_per_point = 6;
  double bytes_per_tet = 13;
  double bytes_per_array_value = 0;
};

}  // namespace kordis::detail
