#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "kordis/io/detail/arrays.hpp"
#include "kordis/io/detail/output_file.hpp"

namespace kordis::detail {

/// The format has no escapes.
inline std::string gmsh_quoted(std::string name) {
  std::replace_if(
      name.begin(), name.end(),
      [](char c) { return c == '"' || static_cast<unsigned char>(c) < ' '; }, ' ');
  return '"' + name + '"';
}

/// To Gmsh a tag's sign is an orientation, and a negative one would turn the element over.
inline std::int64_t gmsh_tag(std::int64_t tag) { return std::abs(tag); }

inline bool gmsh_can_hold(io::DataArray const& array) {
  return array.components == 1 || array.components == 3 || array.components == 9;
}

inline void write_gmsh_names(OutputFile& out, TetMesh const& mesh) {
  std::vector<std::string> lines;
  auto const add = [&](int dimension, int tag, std::string const& name) {
    if (!name.empty())
      lines.push_back(text(dimension, " ", gmsh_tag(tag), " ", gmsh_quoted(name), "\n"));
  };
  int const dimension = has_sheets(mesh) ? 2 : 3;
  for (auto const& [tag, surface] : mesh.surfaces) add(dimension - 1, tag, surface.name);
  for (auto const& [tag, name] : mesh.volume_names) add(dimension, tag, name);
  if (lines.empty()) return;
  out << "$PhysicalNames\n" << lines.size() << '\n' << join(lines, "") << "$EndPhysicalNames\n";
}

/// Only those at points: meshio cannot read a file with $ElementData and two kinds of element.
inline void write_gmsh_arrays(OutputFile& out, NamedArrays const& arrays) {
  for (auto const& [name, array] : arrays) {
    if (!gmsh_can_hold(array)) continue;
    std::size_t const rows = array.values.size() / array.components;
    out << "$NodeData\n1\n"
        << gmsh_quoted(name) << "\n1\n0\n3\n0\n"
        << array.components << '\n'
        << rows << '\n';
    auto value = array.values.begin();
    for (std::size_t row = 0; row < rows; ++row) {
      out << row + 1;
      for (int c = 0; c < array.components; ++c) out << ' ' << *value++;
      out << '\n';
    }
    out << "$EndNodeData\n";
  }
}

/// On a sheet a triangle would be taken for one more element.
inline std::map<int, Surface> as_edges(std::map<int, Surface> surfaces) {
  for (auto& entry : surfaces) {
    std::set<std::pair<std::int32_t, std::int32_t>> edges;
    for (auto const& t : std::exchange(entry.second.triangles, {})) {
      for (int k = 0; k < 3; ++k) edges.insert(std::minmax(t[k], t[(k + 1) % 3]));
    }
    for (auto const& [a, b] : edges) {
      if (a != b) entry.second.triangles.push_back({a, b, b});
    }
  }
  return surfaces;
}

/// Version 2.2 in ASCII, which more tools read than any other.
inline void write_gmsh(OutputFile& out, io::MeshData const& data) {
  auto const& mesh = data.mesh;
  out << "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n";
  write_gmsh_names(out, mesh);
  out << "$Nodes\n" << mesh.points.size() << '\n';
  for (std::size_t v = 0; v < mesh.points.size(); ++v) {
    out << v + 1;
    for (double const x : mesh.points[v]) out << ' ' << x;
    out << '\n';
  }
  std::size_t elements = mesh.tets.size();
  auto const surfaces = has_sheets(mesh) ? as_edges(mesh.surfaces) : mesh.surfaces;
  for (auto const& entry : surfaces) elements += entry.second.triangles.size();
  out << "$EndNodes\n$Elements\n" << elements << '\n';

  std::size_t number = 0;
  // Gmsh gives a whole entity the tag of any of its elements, so each tag needs its own.
  std::map<int, std::size_t> entities;
  auto const write_element = [&](int tag, Tet const& corners) {
    constexpr int types[] = {0, 0, 1, 2, 4};
    auto const entity = entities.try_emplace(tag, entities.size() + 1).first->second;
    out << ++number << ' ' << types[corner_count(corners)] << " 2 " << gmsh_tag(tag) << ' '
        << entity;
    for (int k = 0; k < corner_count(corners); ++k) out << ' ' << corners[k] + 1;
    out << '\n';
  };
  for (auto const& [tag, surface] : surfaces) {
    for (auto const& [a, b, c] : surface.triangles) write_element(tag, {a, b, c, c});
  }
  for (std::size_t e = 0; e < mesh.tets.size(); ++e)
    write_element(mesh.tet_tags.empty() ? 0 : mesh.tet_tags[e], mesh.tets[e]);
  out << "$EndElements\n";
  write_gmsh_arrays(out, data.point_data);
}

}  // namespace kordis::detail
