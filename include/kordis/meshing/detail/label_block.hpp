#pragma once

// The part of a segmentation around the chosen walls, in voxels that are near to cubes.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <numeric>
#include <set>
#include <utility>
#include <vector>

#include "kordis/core/detail/memory.hpp"
#include "kordis/meshing/detail/filters.hpp"
#include "kordis/meshing/from_image.hpp"

namespace kordis::detail {

/// What a voxel holds. From `first_wall` on, these follow `MeshingOptions::labels`.
struct Material {
  enum : std::uint8_t { background, other, lv_cavity, rv_cavity, first_wall };
  static constexpr std::size_t most_walls = 250;
};

struct LabelBlock {
  BlockShape shape;
  std::vector<std::uint8_t> materials;

  bool is_wall(std::int64_t at) const { return materials[at] >= Material::first_wall; }
};

class MaterialTable {
 public:
  explicit MaterialTable(MeshingOptions const& options) {
    require_positive("the size of the tets", options.size_mm);
    if (options.labels.empty() || options.labels.size() > Material::most_walls)
      throw InputError(text("choose 1 to ", Material::most_walls, " labels to mesh"));
    if (options.rv_cavity && !options.lv_cavity)
      throw InputError("the right cavity's label needs the left one's too");
    if (options.lv_cavity) add(*options.lv_cavity, Material::lv_cavity);
    if (options.rv_cavity) add(*options.rv_cavity, Material::rv_cavity);
    for (std::size_t k = 0; k < options.labels.size(); ++k)
      add(options.labels[k], Material::first_wall + k);
  }

  std::uint8_t operator()(std::int64_t label) const {
    if (label == 0) return Material::background;
    auto const found = materials_.find(label);
    return found == materials_.end() ? std::uint8_t{Material::other} : found->second;
  }

  void require_all_in(std::map<std::int64_t, std::int64_t> const& counts) const {
    constexpr std::size_t most_shown = 20;
    std::vector<std::int64_t> present;
    for (auto const& entry : counts) {
      if (present.size() < most_shown) present.push_back(entry.first);
    }
    for (auto const& entry : materials_) {
      if (counts.count(entry.first) > 0) continue;
      throw InputError(text("there is no label ", entry.first, "; the labels are ", join(present),
                            counts.size() > most_shown ? ", ..." : ""));
    }
  }

 private:
  void add(int label, std::size_t material) {
    if (label <= 0) throw InputError(text("a label must be above 0, but one is ", label));
    if (!materials_.emplace(label, static_cast<std::uint8_t>(material)).second)
      throw InputError(text("label ", label, " is given twice"));
  }

  std::map<std::int64_t, std::uint8_t> materials_;
};

/// The filters' fields, and the lists of connected voxels.
inline void require_room_for(double voxels) {
  require_memory(text("smoothing ", voxels, " voxels"), 32 * voxels,
                 "Crop the image, or use smaller tets");
}

/// The walls' box, with `margin_mm` around it, and its axes in the order of their spacing. Beyond
/// the image is background. Gives each label's count of voxels.
inline LabelBlock crop_to_walls(BlockShape const& image, LabelAt const& label_at,
                                MaterialTable const& table, double margin_mm,
                                std::map<std::int64_t, std::int64_t>& counts) {
  std::array<int, 3> low = image.size;
  std::array<int, 3> high{};
  for (int k = 0; k < image.size[2]; ++k) {
    for (int j = 0; j < image.size[1]; ++j) {
      for (int i = 0; i < image.size[0]; ++i) {
        auto const label = label_at(i, j, k);
        if (label == 0) continue;
        ++counts[label];
        if (table(label) < Material::first_wall) continue;
        low = {std::min(low[0], i), std::min(low[1], j), std::min(low[2], k)};
        high = {std::max(high[0], i), std::max(high[1], j), std::max(high[2], k)};
      }
    }
  }
  table.require_all_in(counts);

  std::array axes{0, 1, 2};
  std::stable_sort(axes.begin(), axes.end(),
                   [&](int a, int b) { return image.spacing(a) < image.spacing(b); });
  double voxels = 1;
  for (int d = 0; d < 3; ++d) voxels *= high[d] - low[d] + 5 + 2 * margin_mm / image.spacing(d);
  require_room_for(voxels);
  LabelBlock block{{{}, image.origin, {}}, {}};
  for (int d = 0; d < 3; ++d) {
    int const axis = axes[d];
    int const margin = static_cast<int>(margin_mm / image.spacing(axis)) + 2;
    low[axis] -= margin;
    block.shape.size[d] = high[axis] + margin + 1 - low[axis];
    block.shape.steps[d] = image.steps[axis];
    block.shape.origin += static_cast<double>(low[axis]) * image.steps[axis];
  }
  block.materials.resize(block.shape.count());
  for (std::int64_t at = 0; at < block.shape.count(); ++at) {
    std::array<int, 3> v{};
    bool is_inside = true;
    for (int d = 0; d < 3; ++d) {
      int const axis = axes[d];
      int const index = block.shape.index(at, d);
      v[axis] = low[axis] + index;
      is_inside = is_inside && v[axis] >= 0 && v[axis] < image.size[axis] && index > 0 &&
                  index + 1 < block.shape.size[d];
    }
    if (is_inside) block.materials[at] = table(label_at(v[0], v[1], v[2]));
  }
  return block;
}

inline std::vector<LabelMesh::Place> drop_specks(LabelBlock& block) {
  auto const pieces =
      connected_voxels(block.shape, [&](std::int64_t at) { return block.is_wall(at); });
  std::vector<LabelMesh::Place> specks;
  for (auto const& piece : pieces) {
    if (100 * piece.size() >= pieces.front().size()) continue;
    specks.push_back({middle_of(piece, [&](std::int64_t at) { return block.shape.position(at); }),
                      static_cast<double>(piece.size()) * block.shape.voxel_volume()});
    for (auto const at : piece) block.materials[at] = Material::background;
  }
  return specks;
}

/// The outlines in one slice, as signed distances.
struct SliceOutlines {
  std::vector<double> labelled;
  std::vector<double> lined;  ///< what is labelled, and no wall
  std::vector<double> mouth;  ///< where a cavity meets the background
  std::map<std::uint8_t, std::vector<double>> of_material;

  SliceOutlines(LabelBlock const& block, int k) {
    auto const* const slice = &block.materials[block.shape.at(0, 0, k)];
    auto const outline = [&](auto const& holds) {
      return signed_distances(block.shape, [&](std::int64_t at) { return holds(slice[at]); });
    };
    labelled = outline([](auto m) { return m != Material::background; });
    lined = outline([](auto m) { return m != Material::background && m < Material::first_wall; });
    mouth = signed_distances(block.shape, [&](std::int64_t at) {
      if (slice[at] != Material::lv_cavity && slice[at] != Material::rv_cavity) return false;
      auto const row = block.shape.stride(1);
      return std::min({slice[at - 1], slice[at + 1], slice[at - row], slice[at + row]}) ==
             Material::background;
    });
    for (auto const material : std::set(slice, slice + block.shape.stride(2))) {
      if (material != Material::background)
        of_material[material] = outline([&](auto m) { return m == material; });
    }
  }
};

/// A share `t`, of at most a half, of the way from one slice to another. A wall lies between two
/// outlines that are each interpolated, so it stays closed however far it moves. An outline that
/// the other slice lacks ends halfway.
inline std::uint8_t material_between(SliceOutlines const& near, SliceOutlines const& far, double t,
                                     std::int64_t at) {
  auto const mixed = [&](double a, double b) {
    return a == HUGE_VAL || b == HUGE_VAL ? a : a + t * (b - a);
  };
  if (mixed(near.labelled[at], far.labelled[at]) >= 0) return Material::background;
  // Between a cavity and the background lies a wall, but not over its mouth.
  bool const is_open =
      std::min(near.lined[at], far.lined[at]) < 0 && near.labelled[at] * far.labelled[at] < 0 &&
      std::min(near.mouth[at], far.mouth[at]) < std::abs(near.labelled[at] - far.labelled[at]);
  bool const is_wall = !is_open && mixed(near.lined[at], far.lined[at]) >= 0;
  std::uint8_t nearest = Material::background;
  double least = HUGE_VAL;
  for (auto const& [material, distances] : near.of_material) {
    if ((material >= Material::first_wall) != is_wall) continue;
    auto const other = far.of_material.find(material);
    double const distance =
        mixed(distances[at], other == far.of_material.end() ? HUGE_VAL : other->second[at]);
    if (distance >= least) continue;
    least = distance;
    nearest = material;
  }
  return nearest;
}

/// Divides each slice into `parts`, by shape-based interpolation (Raya and Udupa 1990).
inline LabelBlock with_thinner_slices(LabelBlock const& block, int parts) {
  require_room_for(static_cast<double>(block.shape.count()) * parts);
  LabelBlock thin{block.shape, {}};
  thin.shape.size[2] *= parts;
  thin.shape.steps[2] = (1.0 / parts) * block.shape.steps[2];
  thin.shape.origin += (0.5 - 0.5 * parts) * thin.shape.steps[2];
  thin.materials.resize(thin.shape.count());
  SliceOutlines below(block, 0);
  for (int k = 0; k + 1 < block.shape.size[2]; ++k) {
    SliceOutlines above(block, k + 1);
    for (int slice = k * parts + parts / 2; slice < (k + 1) * parts + parts / 2; ++slice) {
      double const t = (slice + 0.5) / parts - 0.5 - k;
      for (std::int64_t at = 0; at < thin.shape.stride(2); ++at) {
        thin.materials[thin.shape.at(0, 0, slice) + at] =
            t < 0.5 ? material_between(below, above, t, at)
                    : material_between(above, below, 1 - t, at);
      }
    }
    below = std::move(above);
  }
  return thin;
}

}  // namespace kordis::detail
