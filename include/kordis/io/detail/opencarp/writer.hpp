#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <list>
#include <string>
#include <vector>

#include "kordis/io/detail/arrays.hpp"
#include "kordis/io/detail/output_file.hpp"

namespace kordis::detail {

/// BASE.TAG.NAME.surf, with only those letters of the name that are safe in any path.
inline Path carp_surface_path(Path const& mesh, int tag, std::string const& name) {
  std::string safe = name.substr(0, 60);
  auto const is_unsafe = [](char c) {
    return !((c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') ||
             c == '-');
  };
  std::replace_if(safe.begin(), safe.end(), is_unsafe, '_');
  return Path(mesh).replace_extension(text(".", tag, safe.empty() ? "" : ".", safe, ".surf"));
}

template <class Numbers>
void write_spaced(OutputFile& out, Numbers const& numbers) {
  out << numbers[0];
  for (std::size_t k = 1; k < numbers.size(); ++k) out << ' ' << numbers[k];
}

/// openCARP cannot run without this file, so a mesh without fibers gets them along x.
inline void write_carp_fibers(OutputFile& out, io::MeshData const& data) {
  auto const* const fiber = find_vectors(data.cell_data, "fiber");
  auto const* const sheet = fiber != nullptr ? find_vectors(data.cell_data, "sheet") : nullptr;
  out << (sheet != nullptr ? "2\n" : "1\n");
  auto const write = [&](io::DataArray const& array, std::size_t e) {
    auto const direction = vector_at(array, e);
    if (!std::isfinite(norm(direction)))
      throw InputError(text("the fiber or sheet of tet ", e, " is not finite"));
    write_spaced(out, point(direction));
  };
  io::DataArray const along_x{3, {1, 0, 0}};
  for (std::size_t e = 0; e < data.mesh.tets.size(); ++e) {
    fiber != nullptr ? write(*fiber, e) : write(along_x, 0);
    if (sheet != nullptr) {
      out << ' ';
      write(*sheet, e);
    }
    out << '\n';
  }
}

inline void write_carp_points(OutputFile& out, TetMesh const& mesh) {
  out << mesh.points.size() << '\n';
  for (auto const& p : mesh.points) {
    write_spaced(out, p);
    out << '\n';
  }
}

inline void write_carp_element(OutputFile& out, Tet const& element) {
  constexpr char const* codes[] = {"", "", "Ln", "Tr", "Tt"};
  out << codes[corner_count(element)];
  for (int k = 0; k < corner_count(element); ++k) out << ' ' << element[k];
}

inline void write_carp_elements(OutputFile& out, TetMesh const& mesh) {
  out << mesh.tets.size() << '\n';
  for (std::size_t e = 0; e < mesh.tets.size(); ++e) {
    write_carp_element(out, mesh.tets[e]);
    out << ' ' << (mesh.tet_tags.empty() ? 0 : mesh.tet_tags[e]) << '\n';
  }
}

inline void write_carp_surface(OutputFile& out, Surface const& surface) {
  out << surface.triangles.size() << '\n';
  for (auto const& triangle : surface.triangles) {
    write_carp_element(out, {triangle[0], triangle[1], triangle[2], triangle[2]});
    out << '\n';
  }
}

inline void write_carp_vertices(OutputFile& out, Surface const& surface) {
  std::vector<std::int32_t> points;
  for (auto const& triangle : surface.triangles)
    points.insert(points.end(), triangle.begin(), triangle.end());
  std::sort(points.begin(), points.end());
  points.erase(std::unique(points.begin(), points.end()), points.end());
  out << points.size() << "\nextra\n";
  for (auto const v : points) out << v << '\n';
}

/// No file gets its name until all are on the disk.
inline void write_carp(Path const& path, io::MeshData const& data) {
  std::list<OutputFile> files;
  auto const write = [&](Path const& name, auto const& writer, auto const& content) {
    writer(files.emplace_back(name), content);
    files.back().finish();
  };
  write(companion_file(path, ".pts"), write_carp_points, data.mesh);
  write(companion_file(path, ".elem"), write_carp_elements, data.mesh);
  write(companion_file(path, ".lon"), write_carp_fibers, data);
  for (auto const& [tag, surface] : data.mesh.surfaces) {
    Path const name = carp_surface_path(path, tag, surface.name);
    write(name, write_carp_surface, surface);
    write(name.string() + ".vtx", write_carp_vertices, surface);
  }
  for (auto& file : files) file.commit();
}

}  // namespace kordis::detail
