#pragma once

#include <map>
#include <numeric>
#include <utility>
#include <vector>

#include "kordis/core/detail/require.hpp"
#include "kordis/io/detail/format_traits.hpp"
#include "kordis/io/detail/vtk/grid.hpp"
#include "kordis/io/detail/xdmf/reader.hpp"
#include "kordis/parallel/detail/rind.hpp"

namespace kordis::detail {

/// Gives the grid the elements of XDMF's list, in which each has its type before its points.
inline void take_mixed_elements(std::string const& file, Ids const& list, VtkGrid& grid) {
  // VTK's type and the count of points, by XDMF's type. Where it is 0, the list has it.
  static std::map<std::int64_t, std::pair<int, std::int64_t>> const kinds{
      {1, {2, 0}},  {2, {4, 0}},  {3, {7, 0}},  {4, {5, 3}},   {5, {9, 4}},   {6, {10, 4}},
      {7, {14, 5}}, {8, {13, 6}}, {9, {12, 8}}, {34, {21, 3}}, {36, {22, 6}}, {38, {24, 10}}};
  for (auto next = list.begin(); next != list.end();) {
    auto const kind = kinds.find(*next++);
    std::int64_t count = kind == kinds.end() ? -1 : kind->second.second;
    if (count == 0) count = next == list.end() ? -1 : *next++;
    if (count < 0 || count > list.end() - next)
      throw InputError(
          text(file, ": cell ", grid.types.size(), " is of an unknown type, or cut short"));
    for (; count > 0; --count)
      grid.nodes.push_back(
          static_cast<std::int32_t>(std::clamp<std::int64_t>(*next++, -1, INT32_MAX)));
    grid.types.push_back(kind->second.first);
    grid.ends.push_back(static_cast<std::int64_t>(grid.nodes.size()));
  }
}

inline io::MeshData read_xdmf(Path const& path) {
  XdmfIndex const index(path, read_named_text(path).content);
  XdmfData const data(index);
  auto const name = path.string();
  auto const rows = static_cast<double>(index.elements.rows() + index.points.rows());
  with_context(name, [&] { require_mesh_fits(rows, "only kordis-fibers and tissue can read it"); });
  require_memory(name, (index.topology == "mixed" ? 16 : 60) * rows, "Use a larger machine");
  // Our index has the checksum of the data, and so stands for it in a run's record.
  if (!index.checksum && file_listener != nullptr) read_file(index.data_file);

  VtkGrid grid;
  grid.coordinates = data.array(index.points, 0, index.points.rows()).values;
  if (index.topology == "mixed") {
    take_mixed_elements(name, data.integers(index.elements), grid);
  } else {
    auto const corners = data.corners(index.elements, 0, index.elements.rows());
    grid.nodes.assign(corners.begin(), corners.end());
    constexpr int by_corners[] = {24, 0, 3, 5, 10};
    grid.types.assign(index.elements.rows(), by_corners[index.corners()]);
    for (std::size_t e = 1; e <= grid.types.size(); ++e)
      grid.ends.push_back(static_cast<std::int64_t>(e * (corners.size() / grid.types.size())));
  }
  for (auto const& [own, at_points, item] : index.attributes) {
    if (at_points || item.rows() == static_cast<std::int64_t>(grid.types.size())) {
      (at_points ? grid.point_data : grid.cell_data)[own] = data.array(item, 0, item.rows());
    } else {
      grid.skipped_arrays.push_back(own);
    }
  }
  VtkMesh made(name, std::move(grid));
  auto& mesh = made.data.mesh;
  if (index.checksum) {
    MeshNumbering numbering;
    numbering.surfaces = data.surfaces();
    mesh.surfaces = surfaces_by_number(
        numbering, [](std::int64_t id) { return static_cast<std::int32_t>(id); });
  }
  for (auto const& [tag, words] : index.surface_names) {
    if (mesh.surfaces.count(tag) > 0) mesh.surfaces[tag].name = words;
  }
  mesh.volume_names = index.volume_names;
  made.data.notes.insert(made.data.notes.end(), index.notes.begin(), index.notes.end());
  return made.tidied();
}

inline MeshFormat xdmf_format() {
  MeshFormat format;
  format.name = "XDMF";
  format.extensions = {".xdmf"};
  format.read = read_xdmf;
  format.write = [](Path const& path, io::MeshData const& data) {
    MeshNumbering whole;
    whole.point_ids.resize(data.mesh.points.size());
    whole.tet_ids.resize(data.mesh.tets.size());
    whole.points = static_cast<std::int64_t>(whole.point_ids.size());
    whole.tets = static_cast<std::int64_t>(whole.tet_ids.size());
    std::iota(whole.point_ids.begin(), whole.point_ids.end(), 0);
    std::iota(whole.tet_ids.begin(), whole.tet_ids.end(), 0);
    whole.surfaces = surfaces_by_id(data.mesh);
    write_xdmf(path, data, whole);
  };
  format.more_files_read = [](Path const& path) { return std::vector{hdf5_file_of(path)}; };
  format.more_files_written = [](Path const& path, TetMesh const& /*mesh*/) {
    return std::vector{hdf5_file_of(path)};
  };
  format.bytes_per_point = 24;
  format.bytes_per_tet = 20;
  format.bytes_per_array_value = 4;
  return format;
}

}  // namespace kordis::detail
