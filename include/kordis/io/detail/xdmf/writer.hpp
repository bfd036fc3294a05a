#pragma once

// XDMF 3: an index in XML, and its numbers in HDF5. docs/large-meshes.md has the layout.

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "kordis/core/detail/linkage.hpp"
#include "kordis/io/detail/hdf5/file.hpp"
#include "kordis/io/mesh_data.hpp"
#include "kordis/parallel/mesh_numbering.hpp"

namespace kordis::detail {

inline constexpr char const* tags_dataset = "/tags";
inline constexpr char const* triangles_dataset = "/surface_triangles";
inline constexpr char const* triangle_tags_dataset = "/surface_tags";

inline bool is_xdmf(Path const& path) { return lowercase_extension(path) == ".xdmf"; }
inline Path hdf5_file_of(Path const& index) { return Path(index).replace_extension(".h5"); }

/// Its rows refer to their source, which must outlive it.
struct XdmfGrid {
  struct Attribute {
    std::string name;
    bool at_points;
    SpreadRows rows;
  };

  std::string topology;  ///< as XDMF names the elements
  SpreadRows points;
  SpreadRows elements;
  std::vector<Attribute> attributes = {};
  std::vector<SpreadRows> hidden = {};  ///< datasets that the index does not show
  std::string names = {};               ///< of the tags, in XML

  /// This rank has the rows `ids` of the whole array.
  void add(std::string const& name, bool at_points, Stored type, std::int64_t columns,
           std::vector<double> const& values, Ids const& ids);
  /// Collective. Directions are stored in float, and labels as integers.
  void add(Communicator const& comm, std::map<std::string, io::DataArray> const& arrays,
           bool at_points, Ids const& ids);

  std::string mesh_xml(std::string const& file) const;
  std::string attributes_xml(std::string const& file) const;
};

inline Stored type_of_ids(std::int64_t count) {
  return count <= INT32_MAX ? Stored::int32 : Stored::int64;
}

/// A rank's tets and their tags, and rank 0's surfaces.
KORDIS_ONCE XdmfGrid xdmf_grid(TetMesh const& local, MeshNumbering const& numbering);

/// Collective. The data gets its name before the index does.
KORDIS_ONCE void write_xdmf(Communicator const& comm, Path const& path, XdmfGrid const& grid);

/// Collective.
KORDIS_ONCE void write_xdmf(Path const& path, io::MeshData const& local,
                            MeshNumbering const& numbering);

}  // namespace kordis::detail

#ifndef KORDIS_COMPILED
#include "kordis/io/detail/xdmf/writer_definitions.hpp"
#endif
