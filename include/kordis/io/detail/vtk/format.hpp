#pragma once

#include "kordis/io/detail/format_traits.hpp"
#include "kordis/io/detail/vtk/legacy_reader.hpp"
#include "kordis/io/detail/vtk/vtu_reader.hpp"
#include "kordis/io/detail/vtk/vtu_writer.hpp"

namespace kordis::detail {

inline MeshFormat vtu_format() {
  MeshFormat format;
  format.name = "VTK";
  format.extensions = {".vtu"};
  format.read = [](Path const& path) { return parse_vtu(read_named_text(path)); };
  format.read_with_tags = [](Path const& path, std::string const& array) {
    return parse_vtu(read_named_text(path), array);
  };
  format.write = [](Path const& path, io::MeshData const& data) {
    OutputFile out(path);
    write_vtu(out, data);
    out.commit();
  };
  constexpr double base64_growth = 4.0 / 3;
  format.bytes_per_point = 24 * base64_growth;
  format.bytes_per_tet = 25 * base64_growth;
  format.bytes_per_array_value = 8 * base64_growth;
  return format;
}

inline MeshFormat vtp_format() {
  MeshFormat format = vtu_format();
  format.name = "VTK polydata";
  format.extensions = {".vtp"};
  format.write = nullptr;
  return format;
}

inline MeshFormat legacy_vtk_format() {
  MeshFormat format;
  format.name = "legacy VTK";
  format.extensions = {".vtk"};
  format.read = [](Path const& path) { return parse_legacy_vtk(read_named_text(path)); };
  format.read_with_tags = [](Path const& path, std::string const& array) {
    return parse_legacy_vtk(read_named_text(path), array);
  };
  return format;
}

}  // namespace kordis::detail
