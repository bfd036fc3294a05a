#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "kordis/meshing/detail/cavity_surfaces.hpp"
#include "kordis/meshing/detail/sliver_removal.hpp"
#include "kordis/meshing/detail/wall_field.hpp"
#include "kordis/meshing/from_image.hpp"

namespace kordis::detail {

/// Stuffing cuts a body off at z = 0, so the walls are meshed below that, and then moved back.
inline TetMesh stuff_walls(LabelBlock const& block, WallField const& field, double spacing) {
  std::vector<Point> extremes(2, point(block.shape.position(0)));
  double volume = 0;
  for (std::int64_t at = 0; at < block.shape.count(); ++at) {
    if (!block.is_wall(at)) continue;
    auto const p = point(block.shape.position(at));
    if (volume == 0) extremes = {p, p};
    volume += block.shape.voxel_volume();
    for (int d = 0; d < 3; ++d) {
      extremes[0][d] = std::min(extremes[0][d], p[d]);
      extremes[1][d] = std::max(extremes[1][d], p[d]);
    }
  }
  double const margin = 2 * (block.shape.longest_spacing() + spacing);
  Vec3d const shift = vec(extremes[1]) + Vec3d{margin, margin, margin};
  Bounds const box = bounds_of(
      std::vector{point(vec(extremes[0]) - shift - Vec3d{margin, margin, margin}), Point{}});
  auto const sides = box.sides();
  double const lattice_points = 2 * sides[0] * sides[1] * sides[2] / std::pow(spacing, 3);
  double const tets = 12 * volume / std::pow(spacing, 3);
  require_mesh_fits(std::max(tets, lattice_points), "use larger tets");
  require_memory("the mesh", 48 * lattice_points + 60 * tets, "Use larger tets");

  LevelSet const level = [&](Vec3d const& p) { return field(p + shift); };
  LevelSet const distance = [&](Vec3d const& p) {
    double const h = spacing / 8;
    auto const rise = [&](Vec3d const& d) { return level(p + d) - level(p - d); };
    return 2 * h * level(p) /
           (norm(Vec3d{rise({h, 0, 0}), rise({0, h, 0}), rise({0, 0, h})}) + 1e-30);
  };
  TetMesh mesh = Stuffing(level, box, spacing, distance).take();
  if (mesh.tets.empty()) throw InputError("the walls are too small for tets of this size");
  SliverRemoval(mesh, level, spacing).run();
  for (auto& p : mesh.points) p = point(vec(p) + shift);
  return mesh;
}

/// Those that the smooth surface has cut off a rim.
inline void drop_crumbs(TetMesh& mesh, std::vector<LabelMesh::Place>& specks) {
  HostDisjointSets pieces(mesh.points.size());
  for (auto const& tet : mesh.tets) {
    for (auto const v : tet) pieces.join(tet[0], v);
  }
  std::vector<double> volumes(mesh.points.size());
  for (auto const& tet : mesh.tets) volumes[pieces.root(tet[0])] += signed_volume(mesh.points, tet);
  double const small = *std::max_element(volumes.begin(), volumes.end()) / 200;
  for (std::size_t v = 0; v < volumes.size(); ++v) {
    if (volumes[v] > 0 && volumes[v] < small) specks.push_back({mesh.points[v], volumes[v]});
  }
  auto const is_crumb = [&](Tet const& tet) { return volumes[pieces.root(tet[0])] < small; };
  mesh.tets.erase(std::remove_if(mesh.tets.begin(), mesh.tets.end(), is_crumb), mesh.tets.end());
  drop_unused_points(mesh);
}

/// A tet takes the label at its centre. If there is no wall there, it takes a neighbour's.
inline void tag_by_label(TetMesh& mesh, LabelBlock const& block, std::vector<int> const& labels) {
  VoxelLocator const locator(block.shape);
  std::vector<std::int32_t> at_points(mesh.points.size(), 0);
  std::vector<std::size_t> left;
  mesh.tet_tags.assign(mesh.tets.size(), 0);
  auto const set = [&](std::size_t e, int tag) {
    mesh.tet_tags[e] = tag;
    for (auto const v : mesh.tets[e]) at_points[v] = tag;
  };
  for (std::size_t e = 0; e < mesh.tets.size(); ++e) {
    int const material = material_around(block, locator, centroid(mesh.points, mesh.tets[e]),
                                         [](int m) { return m >= Material::first_wall; });
    material < 0 ? left.push_back(e) : set(e, labels[material - Material::first_wall]);
  }
  for (std::size_t before = 0; before != left.size();) {
    before = left.size();
    for (auto const e : std::exchange(left, {})) {
      auto const& [a, b, c, d] = mesh.tets[e];
      int const tag = std::max({at_points[a], at_points[b], at_points[c], at_points[d]});
      tag == 0 ? left.push_back(e) : set(e, tag);
    }
  }
}

inline Point middle_of_label(BlockShape const& image, LabelAt const& label_at, int label) {
  std::vector<std::int64_t> voxels;
  for (std::int64_t at = 0; at < image.count(); ++at) {
    if (label_at(image.index(at, 0), image.index(at, 1), image.index(at, 2)) == label)
      voxels.push_back(at);
  }
  return middle_of(voxels, [&](std::int64_t at) { return image.position(at); });
}

KORDIS_ONCE LabelMesh mesh_labels(VoxelGrid const& grid, std::array<int, 3> const& size,
                                  LabelAt const& label_at, MeshingOptions const& options) {
  MaterialTable const table(options);
  BlockShape const image{size, vec(grid.origin), checked_steps(grid, 3)};
  std::array spacings{image.spacing(0), image.spacing(1), image.spacing(2)};
  std::sort(spacings.begin(), spacings.end());
  auto const parts = static_cast<int>(std::lround(std::min(spacings[2] / spacings[1], 1000.0)));
  double const spacing = lattice_spacing(options.size_mm);

  LabelMesh out;
  std::map<std::int64_t, std::int64_t> counts;
  auto block = crop_to_walls(
      image, label_at, table,
      WallField::margin_mm(std::max(spacings[1], spacings[2] / parts), spacing), counts);
  for (int const label : options.labels)
    out.image_volumes_mm3[label] = static_cast<double>(counts[label]) * image.voxel_volume();
  // A wall that moves between thick slices is in pieces until they are joined.
  if (parts > 1) block = with_thinner_slices(block, parts);
  out.specks = drop_specks(block);
  {
    // Stuffing moves points onto both sides of a wall, so that must be thicker than an edge.
    WallField const field(block, std::max(1.1 * spacing, 1.7 * block.shape.longest_spacing()));
    out.thin_walls = field.thin_walls();
    out.mesh = stuff_walls(block, field, spacing);
  }
  drop_crumbs(out.mesh, out.specks);
  tag_by_label(out.mesh, block, options.labels);

  if (options.lv_cavity) {
    CavitySurfaces surfaces(out.mesh, block);
    for (auto const& [label, tag] :
         {std::pair(options.lv_cavity, int{lv_tag}), {options.rv_cavity, rv_tag}}) {
      if (!label) continue;
      if (!surfaces.has(tag)) {
        throw InputError(text("the cavity with label ", *label, ", at ",
                              vec(middle_of_label(image, label_at, *label)),
                              " mm, is lined by none of the walls ", join(options.labels)));
      }
      for (auto const& hole : surfaces.find_base(tag)) out.holes.push_back(hole);
    }
    surfaces.add_to(out.mesh);
  } else {
    constexpr int boundary_tag = 5;
    out.mesh.surfaces[boundary_tag] = {"boundary", boundary_faces(out.mesh)};
  }
  for (auto* const places : {&out.specks, &out.holes})
    std::stable_sort(places->begin(), places->end(),
                     [](auto& a, auto& b) { return a.size > b.size; });
  return out;
}

}  // namespace kordis::detail
