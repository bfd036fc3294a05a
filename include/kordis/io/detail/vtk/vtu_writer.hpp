#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "kordis/io/detail/arrays.hpp"
#include "kordis/io/detail/output_file.hpp"
#include "kordis/io/detail/scanner.hpp"
#include "kordis/io/detail/vtk/base64.hpp"
#include "kordis/io/mesh_data.hpp"

namespace kordis::detail {

/// The version of the field data in which a VTU file keeps surfaces and names: docs/formats.md.
inline constexpr int vtu_tags_version = 1;

/// The length of the UTF-8 character that starts `bytes`, or 0 if it is malformed.
inline std::size_t utf8_length(std::string_view bytes) {
  auto const lead = static_cast<unsigned char>(bytes[0]);
  if (lead < 0x80) return 1;
  std::size_t const length = lead < 0xE0 ? 2 : (lead < 0xF0 ? 3 : 4);
  if (lead < 0xC2 || lead > 0xF4 || bytes.size() < length) return 0;
  for (std::size_t k = 1; k < length; ++k) {
    if ((static_cast<unsigned char>(bytes[k]) & 0xC0U) != 0x80U) return 0;
  }
  // Overlong forms, surrogates, what lies past Unicode, and the two characters that XML forbids.
  auto const second = static_cast<unsigned char>(bytes[1]);
  bool const is_forbidden = (lead == 0xE0 && second < 0xA0) || (lead == 0xED && second > 0x9F) ||
                            (lead == 0xF0 && second < 0x90) || (lead == 0xF4 && second > 0x8F) ||
                            bytes.substr(0, 3) == "\xEF\xBF\xBE" ||
                            bytes.substr(0, 3) == "\xEF\xBF\xBF";
  return is_forbidden ? 0 : length;
}

/// Bytes that are not UTF-8 are taken to be Latin-1.
inline std::string xml_escaped(std::string_view name) {
  std::string out;
  while (!name.empty()) {
    std::size_t const length = utf8_length(name);
    auto const code = static_cast<unsigned char>(name[0]);
    if (code < ' ') {
      out += ' ';
    } else if (length == 0 || std::string_view("<>&\"'").find(name[0]) != std::string_view::npos) {
      out += text("&#", unsigned{code}, ";");
    } else {
      out += name.substr(0, length);
    }
    name.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return out;
}

/// An array in base64, which unlike raw appended data leaves the file valid XML.
template <class T>
void write_vtk_array(OutputFile& out, char const* type, std::string_view name, int components,
                     std::vector<T> const& values, std::string const& more_attributes = "") {
  out << "<DataArray type=\"" << type << "\" Name=\"" << xml_escaped(name) << '"';
  if (components > 1) out << " NumberOfComponents=\"" << components << '"';
  out << more_attributes << " format=\"binary\">";
  std::uint64_t const size = values.size() * sizeof(T);
  std::string_view bytes(reinterpret_cast<char const*>(values.data()), size);
  // Pieces of a multiple of three bytes join without padding. The header has eight.
  out << to_base64(
      std::string(reinterpret_cast<char const*>(&size), sizeof size).append(bytes.substr(0, 1)));
  constexpr std::size_t piece = std::size_t{3} << 14U;
  for (std::size_t at = 1; at < size; at += piece) out << to_base64(bytes.substr(at, piece));
  out << "</DataArray>\n";
}

inline void write_vtk_arrays(OutputFile& out, std::map<std::string, io::DataArray> const& arrays,
                             std::size_t rows) {
  for (auto const& [name, array] : arrays) {
    require_array_rows(name, array, rows);
    if (array.is_integer && all_whole(array.values)) {
      write_vtk_array(out, "Int32", name, array.components,
                      std::vector<std::int32_t>(array.values.begin(), array.values.end()));
    } else {
      write_vtk_array(out, "Float64", name, array.components, array.values);
    }
  }
}

/// Surfaces go into field data, so that the cells are the tets and nothing else.
inline void write_vtu_tags(OutputFile& out, TetMesh const& mesh) {
  auto const write = [&](std::string const& name, int components, auto const& rows) {
    write_vtk_array(out, "Int32", name, components, rows,
                    text(" NumberOfTuples=\"", rows.size(), "\""));
  };
  out << "<FieldData>\n";
  write("kordis_tags", 1,
        std::vector{vtu_tags_version, static_cast<int>(mesh.points.size()),
                    static_cast<int>(mesh.tets.size())});
  for (auto const& [tag, surface] : mesh.surfaces) {
    if (!surface.triangles.empty())
      write(text("surface:", tag, ":", surface.name), 3, surface.triangles);
  }
  for (auto const& [tag, name] : mesh.volume_names)
    write(text("volume:", tag, ":", name), 1, std::vector{tag});
  out << "</FieldData>\n";
}

/// Cells of one VTK type, as a flat list of their points or one array for each.
template <class Cell>
struct VtkCells {
  std::uint8_t type;
  std::size_t points_each;
  std::vector<Cell> const& connectivity;
};

/// Writes the given cells in place of the mesh's tets.
template <class Cell>
void write_vtu(OutputFile& out, io::MeshData const& data, VtkCells<Cell> const& cells) {
  auto const& mesh = data.mesh;
  std::size_t const count =
      cells.connectivity.size() * sizeof(Cell) / sizeof(std::int32_t) / cells.points_each;
  out << "<?xml version=\"1.0\"?>\n<VTKFile type=\"UnstructuredGrid\" version=\"1.0\" byte_order=\""
      << (host_is_big_endian() ? "BigEndian" : "LittleEndian")
      << "\" header_type=\"UInt64\">\n<UnstructuredGrid>\n";
  write_vtu_tags(out, mesh);
  out << "<Piece NumberOfPoints=\"" << mesh.points.size() << "\" NumberOfCells=\"" << count
      << "\">\n<Points>\n";
  write_vtk_array(out, "Float64", "Points", 3, mesh.points);
  out << "</Points>\n<Cells>\n";
  write_vtk_array(out, "Int32", "connectivity", 1, cells.connectivity);
  std::vector<std::int64_t> ends(count);
  for (std::size_t e = 0; e < count; ++e)
    ends[e] = static_cast<std::int64_t>(cells.points_each * (e + 1));
  write_vtk_array(out, "Int64", "offsets", 1, ends);
  write_vtk_array(out, "UInt8", "types", 1, std::vector<std::uint8_t>(count, cells.type));
  out << "</Cells>\n<PointData>\n";
  write_vtk_arrays(out, data.point_data, mesh.points.size());
  out << "</PointData>\n<CellData>\n";
  if (!mesh.tet_tags.empty() && data.cell_data.count("tag") == 0)
    write_vtk_array(out, "Int32", "tag", 1, mesh.tet_tags);
  write_vtk_arrays(out, data.cell_data, count);
  out << "</CellData>\n</Piece>\n</UnstructuredGrid>\n</VTKFile>\n";
}

inline void write_vtu(OutputFile& out, io::MeshData const& data) {
  constexpr std::uint8_t vtk_tetra = 10;
  write_vtu(out, data, VtkCells<Tet>{vtk_tetra, 4, data.mesh.tets});
}

}  // namespace kordis::detail
