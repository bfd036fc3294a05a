#pragma once

#include <algorithm>
#include <string>

#include "kordis/io/detail/format_traits.hpp"
#include "kordis/io/detail/gmsh/reader.hpp"
#include "kordis/io/detail/gmsh/writer.hpp"

namespace kordis::detail {

inline MeshFormat gmsh_format() {
  MeshFormat format;
  format.name = "Gmsh";
  format.extensions = {".msh"};
  format.read = [](Path const& path) {
    return GmshReader(path.string(), read_text_file(path)).take();
  };
  format.write = [](Path const& path, io::MeshData const& data) {
    OutputFile out(path);
    write_gmsh(out, data);
    out.commit();
  };
  format.arrays = MeshFormat::Arrays::at_points;
  format.holds = [](io::MeshData const& data, std::string const& name, bool at_points) {
    return at_points && gmsh_can_hold(data.point_data.at(name));
  };
  format.warning = [](Path const& /*path*/, io::MeshData const& data) {
    auto const& mesh = data.mesh;
    bool const has_negative_tags =
        (!mesh.surfaces.empty() && mesh.surfaces.begin()->first < 0) ||
        std::any_of(mesh.tet_tags.begin(), mesh.tet_tags.end(), [](auto tag) { return tag < 0; });
    return std::string(has_negative_tags ? "negative tags lose their sign, as Gmsh has none" : "");
  };
  return format;
}

}  // namespace kordis::detail
