#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "kordis/io/detail/input_file.hpp"
#include "kordis/io/detail/opencarp/binary.hpp"
#include "kordis/io/detail/tidy.hpp"

namespace kordis::detail {

/// BASE.surf, BASE.NAME.surf, BASE.TAG.surf or BASE.TAG.NAME.surf.
struct CarpSurfaceFile {
  Path path;
  int tag = 0;
  std::string name = {};
};

/// The surfaces that lie beside a mesh under its name, those with a tag first.
inline std::vector<CarpSurfaceFile> carp_surface_files(Path const& mesh) {
  std::string const base = mesh.stem().string() + ".";
  std::vector<CarpSurfaceFile> files;
  std::error_code unreadable;
  for (auto const& entry : std::filesystem::directory_iterator(folder_of(mesh), unreadable)) {
    std::string const stem = entry.path().stem().string();
    if (lowercase_extension(entry.path()) != ".surf" || (stem + ".").rfind(base, 0) != 0) continue;
    CarpSurfaceFile file{mesh.parent_path() / entry.path().filename()};
    file.name = stem.substr(std::min(base.size(), stem.size()));
    std::string const first = file.name.substr(0, file.name.find('.'));
    // heart.fine.surf is not heart's if there is a mesh heart.fine.
    if (!first.empty() && file_exists(mesh.parent_path() / (base + first + ".elem"))) continue;
    int tag = 0;
    if (std::from_chars(first.data(), first.data() + first.size(), tag).ptr ==
        first.data() + first.size()) {
      file.tag = tag;
      file.name.erase(0, first.size() + 1);
    }
    files.push_back(std::move(file));
  }
  std::sort(files.begin(), files.end(), [](auto const& a, auto const& b) {
    return std::pair(a.tag == 0, a.path) < std::pair(b.tag == 0, b.path);
  });
  return files;
}

inline bool are_faces_of_tets(TetMesh const& mesh, std::vector<Triangle> const& triangles) {
  std::vector<char> is_used(mesh.points.size(), 0);
  for (auto const& triangle : triangles) {
    for (auto const v : triangle) is_used[v] = 1;
  }
  std::vector<Triangle> faces;
  for (auto const& tet : mesh.tets) {
    for (auto const& [a, b, c] : tet_faces) {
      if (is_used[tet[a]] + is_used[tet[b]] + is_used[tet[c]] < 3) continue;
      faces.push_back(in_ascending_order({tet[a], tet[b], tet[c]}));
    }
  }
  std::sort(faces.begin(), faces.end());
  return std::all_of(triangles.begin(), triangles.end(), [&](Triangle const& triangle) {
    return std::binary_search(faces.begin(), faces.end(), in_ascending_order(triangle));
  });
}

/// openCARP's files, in the order of the members below.
class CarpReader {
 public:
  void read_points(NamedText file, bool is_binary = false) {
    auto& points = data_.mesh.points;
    auto in = scan(file, is_binary);
    if (!is_binary) return read_carp_rows(in, "points", [&] { points.push_back(read_point(in)); });
    points.resize(checked_items(in, read_carp_header<1>(in, file.name)[0], 12, "points"));
    for (auto& p : points) p = read_floats(in, "a coordinate");
    require_no_more_bytes(in, points.size(), "points");
  }

  void read_elements(NamedText file, bool is_binary = false) {
    name_ = file.name;
    auto in = scan(file, is_binary);
    std::size_t const points = data_.mesh.points.size();
    if (!is_binary) {
      read_carp_rows(in, "elements", [&] { add(read_carp_element(in, points)); });
      return take_sheets();
    }
    std::size_t const count = checked_items(in, read_carp_header<1>(in, name_)[0], 16, "elements");
    bool const has_octahedra =
        are_carp_elements(in, count, points, true) || !are_carp_elements(in, count, points, false);
    for (std::size_t e = 0; e < count; ++e)
      add(read_binary_carp_element(in, points, has_octahedra));
    require_no_more_bytes(in, count, "elements");
    take_sheets();
  }

  /// There is a row for each element of any kind.
  void read_fibers(NamedText file, bool is_binary = false) {
    auto in = scan(file, is_binary);
    auto const vectors =
        is_binary ? read_carp_header<2>(in, file.name)[0] : read_vectors_per_row(in);
    if (vectors != 1 && vectors != 2) {
      in.fail("the first line must be the number of vectors in a row, 1 or 2, but is ", vectors);
    }
    bool const has_sheets = vectors == 2;
    std::size_t const elements = data_.mesh.tets.size() + others_.size();
    auto const at_end = [&] { return is_binary ? in.remaining() == 0 : in.at_end(); };
    io::DataArray fiber{3, {}};
    io::DataArray sheet{3, {}};
    std::vector<bool> is_bath;
    for (std::size_t e = 0, other = 0; e < elements; ++e) {
      if (at_end()) in.fail("there are ", e, " rows, but ", name_, " has ", elements, " elements");
      auto const f = read_direction(in);
      auto const s = has_sheets ? read_direction(in) : Point{};
      if (!is_binary) in.end_row();
      is_bath.push_back(f == Point{});
      if (other < others_.size() && others_[other].first == e) {
        ++other;
        continue;
      }
      fiber.values.insert(fiber.values.end(), f.begin(), f.end());
      if (has_sheets) sheet.values.insert(sheet.values.end(), s.begin(), s.end());
    }
    if (!at_end()) in.fail("there are more rows than the ", elements, " elements of ", name_);

    auto const is_zero = [](double x) { return x == 0; };
    if (std::all_of(fiber.values.begin(), fiber.values.end(), is_zero)) {
      data_.notes.push_back(file.name + ": all fibers are zero, so they are left out");
      return;
    }
    data_.cell_data["fiber"] = std::move(fiber);
    if (has_sheets) data_.cell_data["sheet"] = std::move(sheet);
    if (std::count(is_bath.begin(), is_bath.end(), true) > 0) find_tissue_points(is_bath);
  }

  /// Nobody asked for this file, and it may be an older mesh's. So a fault only gets a note.
  void read_surface(NamedText file, int tag, std::string const& name) {
    auto& mesh = data_.mesh;
    Surface surface{name, {}};
    SkippedElements skipped;
    try {
      auto in = scan_rows(file);
      read_carp_rows(in, "elements", [&] {
        auto const element = read_carp_element(in, mesh.points.size());
        auto const& p = element.points;
        if (element.kind == CarpElement::triangle)
          return surface.triangles.push_back({p[0], p[1], p[2]});
        if (element.corners == 2 && is_sheet_)
          return surface.triangles.push_back({p[0], p[1], p[1]});
        ++skipped[element.plural];
      });
      if (!is_sheet_ && !are_faces_of_tets(mesh, surface.triangles)) {
        throw InputError(file.name + ": has triangles that are not faces of the tets");
      }
    } catch (InputError const& error) {
      data_.notes.push_back(text(error.what(), "; the surface is left out"));
      return;
    }
    for (auto const& [kind, count] : skipped)
      data_.notes.push_back(text(file.name, ": left out ", count, " ", kind));
    if (tag == 0 || mesh.surfaces.count(tag) > 0) tag = unused_surface_tag(mesh);
    mesh.surfaces[tag] = std::move(surface);
  }

  io::MeshData take() {
    tidy(data_, name_, unusable_);
    return std::move(data_);
  }

 private:
  static Scanner scan(NamedText& file, bool is_binary) {
    return is_binary ? Scanner(file.name, file.content) : scan_rows(file);
  }

  void add(CarpElement const& element) {
    auto& mesh = data_.mesh;
    auto const& p = element.points;
    if (element.kind == CarpElement::tet) {
      mesh.tets.push_back({p[0], p[1], p[2], p[3]});
      mesh.tet_tags.push_back(element.tag);
      return;
    }
    others_.emplace_back(mesh.tets.size() + others_.size(), element);
    if (element.kind == CarpElement::triangle) {
      add_triangle(mesh, element.tag, {p[0], p[1], p[2]}, unusable_);
    } else {
      ++unusable_[element.plural];
    }
  }

  void take_sheets() {
    auto& mesh = data_.mesh;
    if (!mesh.tets.empty()) return;
    is_sheet_ = true;
    mesh.surfaces.clear();
    for (char const* name : {"untagged triangles", "lines", "connections"}) unusable_.erase(name);
    for (auto const& [row, element] : std::exchange(others_, {})) {
      auto const& p = element.points;
      if (element.corners > 3) {
        others_.emplace_back(row, element);
        continue;
      }
      mesh.tets.push_back({p[0], p[1], p[element.corners - 1], p[element.corners - 1]});
      mesh.tet_tags.push_back(element.tag);
    }
  }

  static std::int64_t read_vectors_per_row(Scanner& in) {
    in.next_row("the number of vectors");
    if (std::size_t const words = in.words_left_in_row(); words > 1) return words > 3 ? 2 : 1;
    return in.number<std::int64_t>("the number of vectors");
  }

  /// Files hold them rounded.
  static Point read_direction(Scanner& in) {
    char const* const what = "a vector's component";
    Point p = in.is_binary() ? read_floats(in, what) : read_point(in, what);
    double const size = std::hypot(p[0], p[1], p[2]);
    for (double& x : p) x = size > 0 ? x / size : 0;
    return p;
  }

  void find_tissue_points(std::vector<bool> const& is_bath) {
    std::vector<bool> outside(data_.mesh.points.size(), true);
    for (std::size_t e = 0, other = 0; e < is_bath.size(); ++e) {
      bool const is_tet = other == others_.size() || others_[other].first != e;
      std::int32_t const* const points =
          is_tet ? data_.mesh.tets[e - other].data() : others_[other].second.points.data();
      int const corners = is_tet ? 4 : others_[other++].second.corners;
      for (int k = 0; k < corners && !is_bath[e]; ++k) outside[points[k]] = false;
    }
    data_.tissue_points = unmarked_rows(outside);
  }

  std::string name_;
  bool is_sheet_ = false;
  std::vector<std::pair<std::size_t, CarpElement>> others_;  ///< all but tets, with their rows
  SkippedElements unusable_;
  io::MeshData data_;
};

/// The extensions of the points, elements and fibers: as text, and in binary.
inline constexpr char const* carp_extensions[2][3] = {{".pts", ".elem", ".lon"},
                                                      {".bpts", ".belem", ".blon"}};

/// Each file is of the kind that `path` is, unless there is only the other kind.
inline io::MeshData read_carp(Path const& path) {
  bool const names_binary = lowercase_extension(path).rfind(".b", 0) == 0;
  CarpReader reader;
  std::vector<std::string> notes;
  constexpr std::array parts{&CarpReader::read_points, &CarpReader::read_elements,
                             &CarpReader::read_fibers};
  for (std::size_t k = 0; k < parts.size(); ++k) {
    Path const own = companion_file(path, carp_extensions[names_binary ? 1 : 0][k]);
    Path const other = companion_file(path, carp_extensions[names_binary ? 0 : 1][k]);
    bool const takes_other = own != path && !file_exists(own) && file_exists(other);
    if (k == 2 && own != path && !file_exists(own) && !takes_other) continue;
    if (!takes_other && file_exists(other))
      notes.push_back(text(other.string(), " is not read, as there is ", own.filename().string()));
    Path const& file = takes_other ? other : own;
    bool const is_binary = names_binary != takes_other;
    (reader.*parts[k])(
        is_binary ? NamedText{file.string(), read_file(file)} : read_named_text(file), is_binary);
  }
  for (auto const& file : carp_surface_files(path)) {
    reader.read_surface(read_named_text(file.path), file.tag, file.name);
  }
  auto data = reader.take();
  data.notes.insert(data.notes.end(), notes.begin(), notes.end());
  return data;
}

}  // namespace kordis::detail
