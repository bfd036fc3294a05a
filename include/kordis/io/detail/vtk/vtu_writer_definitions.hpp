#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <pugixml.hpp>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

#include "kordis/io/detail/encoding.hpp"
#include "kordis/io/detail/vtk/base64.hpp"
#include "kordis/io/detail/vtk/vtu_writer.hpp"

namespace kordis::detail {

KORDIS_ONCE std::string xml_attribute(char const* key, std::string value) {
  // XML 1.0 has no way to write most control characters.
  std::replace_if(
      value.begin(), value.end(), [](char c) { return static_cast<unsigned char>(c) < ' '; }, ' ');
  pugi::xml_document document;
  document.append_child("a").append_attribute(key) = value.c_str();
  std::ostringstream element;
  document.first_child().print(element, "", pugi::format_raw);
  std::string attribute = element.str();
  attribute = attribute.substr(2, attribute.rfind('"') - 1);
  // XML allows a bare '>' here, but VTK takes the first one for the start of an array's data.
  for (auto at = attribute.find('>'); at != std::string::npos; at = attribute.find('>', at))
    attribute.replace(at, 1, "&gt;");
  return xml_in_utf8(attribute);
}

/// An array in base64, which unlike raw appended data leaves the file valid XML.
inline void write_vtk_bytes(OutputFile& out, char const* type, std::string_view name,
                            int components, std::string_view bytes,
                            std::string const& more_attributes = "") {
  out << "<DataArray type=\"" << type << '"' << xml_attribute("Name", std::string(name));
  if (components > 1) out << " NumberOfComponents=\"" << components << '"';
  out << more_attributes << " format=\"binary\">";
  std::uint64_t const size = bytes.size();
  // Pieces of a multiple of three bytes join without padding. The header has eight.
  out << to_base64(
      std::string(reinterpret_cast<char const*>(&size), sizeof size).append(bytes.substr(0, 1)));
  constexpr std::size_t piece = std::size_t{3} << 14U;
  for (std::size_t at = 1; at < size; at += piece) out << to_base64(bytes.substr(at, piece));
  out << "</DataArray>\n";
}

template <class T>
void write_vtk_array(OutputFile& out, char const* type, std::string_view name, int components,
                     std::vector<T> const& values, std::string const& more_attributes = "") {
  write_vtk_bytes(out, type, name, components, stored_bytes(values), more_attributes);
}

KORDIS_ONCE void write_vtk_arrays(OutputFile& out,
                                  std::map<std::string, io::DataArray> const& arrays,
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

/// Surfaces go into field data, so that the elements are the tets and nothing else.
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

KORDIS_ONCE void write_vtu(OutputFile& out, io::MeshData const& data, std::uint8_t vtk_type,
                           std::size_t points_each, std::string_view connectivity) {
  auto const& mesh = data.mesh;
  std::size_t const count = connectivity.size() / sizeof(std::int32_t) / points_each;
  out << "<?xml version=\"1.0\"?>\n<VTKFile type=\"UnstructuredGrid\" version=\"1.0\" byte_order=\""
      << (host_is_big_endian() ? "BigEndian" : "LittleEndian")
      << "\" header_type=\"UInt64\">\n<UnstructuredGrid>\n";
  write_vtu_tags(out, mesh);
  out << "<Piece NumberOfPoints=\"" << mesh.points.size() << "\" NumberOfCells=\"" << count
      << "\">\n<Points>\n";
  write_vtk_array(out, "Float64", "Points", 3, mesh.points);
  out << "</Points>\n<Cells>\n";
  std::vector<std::int64_t> ends(count);
  std::vector<std::uint8_t> types(count, vtk_type);
  std::vector<std::int32_t> corners;
  for (std::size_t e = 0; e < count; ++e) {
    ends[e] = static_cast<std::int64_t>(points_each * (e + 1));
    if (vtk_type != 0) continue;
    constexpr std::uint8_t by_corners[] = {0, 0, 3, 5, 10};
    auto const& tet = mesh.tets[e];
    types[e] = by_corners[corner_count(tet)];
    corners.insert(corners.end(), tet.begin(), tet.begin() + corner_count(tet));
    ends[e] = static_cast<std::int64_t>(corners.size());
  }
  write_vtk_bytes(out, "Int32", "connectivity", 1,
                  vtk_type == 0 ? stored_bytes(corners) : connectivity);
  write_vtk_array(out, "Int64", "offsets", 1, ends);
  write_vtk_array(out, "UInt8", "types", 1, types);
  out << "</Cells>\n<PointData>\n";
  write_vtk_arrays(out, data.point_data, mesh.points.size());
  out << "</PointData>\n<CellData>\n";
  if (!mesh.tet_tags.empty() && data.cell_data.count("tag") == 0)
    write_vtk_array(out, "Int32", "tag", 1, mesh.tet_tags);
  write_vtk_arrays(out, data.cell_data, count);
  out << "</CellData>\n</Piece>\n</UnstructuredGrid>\n</VTKFile>\n";
}

}  // namespace kordis::detail
