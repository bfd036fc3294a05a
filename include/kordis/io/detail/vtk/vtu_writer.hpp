#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "kordis/core/detail/linkage.hpp"
#include "kordis/io/detail/arrays.hpp"
#include "kordis/io/detail/output_file.hpp"
#include "kordis/io/detail/scanner.hpp"
#include "kordis/io/mesh_data.hpp"

namespace kordis::detail {

template <class T>
std::string_view stored_bytes(std::vector<T> const& values) {
  return {reinterpret_cast<char const*>(values.data()), values.size() * sizeof(T)};
}

/// The version of the field data in which a VTU file keeps surfaces and names: docs/formats.md.
inline constexpr int vtu_tags_version = 1;

/// ` key="value"`, which is valid XML whatever bytes the value has.
KORDIS_ONCE std::string xml_attribute(char const* key, std::string value);

KORDIS_ONCE void write_vtk_arrays(OutputFile& out,
                                  std::map<std::string, io::DataArray> const& arrays,
                                  std::size_t rows);

/// Writes the given elements in place of the mesh's tets. `connectivity` is the bytes of their
/// points' numbers, as 32-bit integers. With a `vtk_type` of 0, the mesh's own are written.
KORDIS_ONCE void write_vtu(OutputFile& out, io::MeshData const& data, std::uint8_t vtk_type,
                           std::size_t points_each, std::string_view connectivity);

/// What VTK calls cells: elements of one type, as a flat list of their points or an array for each.
template <class Element>
struct VtkCells {
  std::uint8_t type;
  std::size_t points_each;
  std::vector<Element> const& connectivity;
};

template <class Element>
void write_vtu(OutputFile& out, io::MeshData const& data, VtkCells<Element> const& elements) {
  write_vtu(out, data, elements.type, elements.points_each, stored_bytes(elements.connectivity));
}

inline void write_vtu(OutputFile& out, io::MeshData const& data) {
  constexpr std::uint8_t vtk_tetra = 10;
  write_vtu(out, data, has_sheets(data.mesh) ? 0 : vtk_tetra, 4, stored_bytes(data.mesh.tets));
}

}  // namespace kordis::detail

#ifndef KORDIS_COMPILED
#include "kordis/io/detail/vtk/vtu_writer_definitions.hpp"
#endif
