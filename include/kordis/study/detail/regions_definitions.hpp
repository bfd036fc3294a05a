#pragma once

#include <cstdint>
#include <vector>

#include "kordis/fem/detail/checks.hpp"
#include "kordis/study/detail/cubes.hpp"
#include "kordis/study/regions.hpp"

namespace kordis {
namespace detail {

/// The finaliser of SplitMix64.
KORDIS_INLINE std::uint64_t hash_with(std::uint64_t hash, std::int64_t word) {
  hash = (hash ^ static_cast<std::uint64_t>(word)) + 0x9E3779B97F4A7C15U;
  hash = (hash ^ (hash >> 30U)) * 0xBF58476D1CE4E5B9U;
  hash = (hash ^ (hash >> 27U)) * 0x94D049BB133111EBU;
  return hash ^ (hash >> 31U);
}

/// `Voxel::centre`, with the product rounded before the sum. Centres often lie on the faces of the
/// cubes of fibrosis, where the pattern must not depend on whether the compiler fuses the two.
KORDIS_INLINE Vec3<double> rounded_centre(Voxel const& voxel, int const (&lowest)[3]) {
  double centre[3];
  for (int d = 0; d < 3; ++d) {
    double const spacing = voxel.grid.spacing[d];
    centre[d] = math::fma(static_cast<double>(lowest[d]), spacing, 0.0) +
                (voxel.has(1 << d) ? 0.5 * spacing : 0);
  }
  return {centre[0], centre[1], centre[2]};
}

inline void require_valid(Fibrosis const& fibrosis) {
  if (!(fibrosis.share >= 0 && fibrosis.share <= 1))
    throw InputError(text("the share of fibrosis must be from 0 to 1, but is ", fibrosis.share));
  require_not_negative("the size of fibrosis", fibrosis.size_mm);
}

template <class Exec, class Labels>
void require_labels(char const* name, Labels const& labels, std::int64_t count) {
  static_assert(usable_views<Exec, 1, Labels>);
  static_assert(std::is_integral_v<ValueOf<Labels>> && std::is_signed_v<ValueOf<Labels>>,
                "labels must be signed integers");
  require_extent(name, labels, 0, count);
}

}  // namespace detail

KORDIS_INLINE bool Fibrosis::takes(std::int64_t id, Vec3<double> const& centre_mm) const {
  std::uint64_t hash = detail::hash_with(0, seed);
  if (size_mm > 0) {
    auto const cube = detail::LatticeCube::around(centre_mm, size_mm);
    for (std::int64_t const index : cube.index) hash = detail::hash_with(hash, index);
  } else {
    hash = detail::hash_with(hash, id);
  }
  return static_cast<double>(hash >> 11U) * 0x1p-53 < share;
}

template <class Exec, class Marks, class Labels>
void set_region(Exec const& exec, Marks const& marks, int label, Labels const& labels) {
  using namespace detail;
  static_assert(usable_views<Exec, 1, Marks>);
  require_labels<Exec>("labels", labels, length(marks));
  Kokkos::parallel_for(
      "kordis::study::set_region", range(exec, length(marks)), KOKKOS_LAMBDA(std::int64_t i) {
        if (marks(i) != 0 && labels(i) != no_tissue)
          labels(i) = static_cast<ValueOf<Labels>>(label);
      });
}

template <class Exec, class Points, class Tets, class Ids, class Marks, class Labels>
void add_fibrosis(Exec const& exec, Points const& points, Tets const& tets, Ids const& ids,
                  Marks const& marks, Fibrosis const& fibrosis, Labels const& labels) {
  using namespace detail;
  static_assert(usable_views<Exec, 1, Ids, Marks>);
  require_mesh<Exec>(points, tets);
  require_extent("ids", ids, 0, length(tets));
  require_extent("marks", marks, 0, length(tets));
  require_labels<Exec>("labels", labels, length(tets));
  require_valid(fibrosis);
  Kokkos::parallel_for(
      "kordis::study::add_fibrosis", range(exec, length(tets)), KOKKOS_LAMBDA(std::int64_t e) {
        if (marks(e) == 0) return;
        auto const centre = fibrosis.size_mm > 0 ? tet_centre(points, tets, e) : Vec3<double>{};
        if (fibrosis.takes(static_cast<std::int64_t>(ids(e)), centre)) labels(e) = no_tissue;
      });
}

template <class Exec, class Marks, class Labels>
void add_fibrosis(Exec const& exec, GridBlock const& block, Marks const& marks,
                  Fibrosis const& fibrosis, Labels const& labels) {
  using namespace detail;
  static_assert(usable_views<Exec, 1, Marks>);
  auto const voxel = Voxel::of(block.shape(), at_corners);
  require_extent("marks", marks, 0, voxel.grid.local.count());
  require_labels<Exec>("labels", labels, length(marks));
  require_valid(fibrosis);
  Kokkos::parallel_for(
      "kordis::study::add_fibrosis", range(exec, length(marks)), KOKKOS_LAMBDA(std::int64_t v) {
        int node[3];
        voxel.grid.local.locate(v, node);
        if (marks(v) != 0 &&
            fibrosis.takes(voxel.grid.whole.number(node), rounded_centre(voxel, node)))
          labels(v) = no_tissue;
      });
}

template <class Exec, class Tets, class ElementLabels, class PointLabels>
void remove_cells_in_scar(Exec const& exec, Tets const& tets, Partition const& partition,
                          ElementLabels const& element_labels, PointLabels const& point_labels) {
  using namespace detail;
  static_assert(usable_views<Exec, 2, Tets>);
  check_collectively(partition.communicator(), [&] {
    require_extent("tets", tets, 1, 4);
    require_labels<Exec>("element_labels", element_labels, length(tets));
    require_labels<Exec>("point_labels", point_labels, partition.local_points());
    require_corners(exec, tets, partition.local_points());
  });
  auto const in_tissue = corners_where(
      exec, tets, partition,
      KOKKOS_LAMBDA(std::int64_t e) { return element_labels(e) != no_tissue; });
  Kokkos::parallel_for(
      "kordis::study::remove_cells", range(exec, length(in_tissue)), KOKKOS_LAMBDA(std::int64_t v) {
        if (in_tissue(v) == 0) point_labels(v) = no_tissue;
      });
  exec.fence();
}

template <class Exec, class ElementLabels, class PointLabels>
void remove_cells_in_scar(Exec const& exec, GridBlock const& block,
                          ElementLabels const& element_labels, PointLabels const& point_labels) {
  using namespace detail;
  auto const voxel = Voxel::of(block.shape(), at_corners);
  auto const& partition = block.partition();
  check_collectively(partition.communicator(), [&] {
    require_labels<Exec>("element_labels", element_labels, voxel.grid.local.count());
    require_labels<Exec>("point_labels", point_labels, voxel.grid.local.count());
  });
  // Only its owner has all voxels around a node.
  Kokkos::parallel_for(
      "kordis::study::remove_cells", range(exec, voxel.grid.owned.count()),
      KOKKOS_LAMBDA(std::int64_t i) {
        int node[3];
        int lowest[3];
        voxel.grid.owned.locate(i, node);
        for (int corner = 0; corner < 8; ++corner) {
          if (voxel.around(node, corner, lowest) &&
              element_labels(voxel.grid.local.number(lowest)) != no_tissue)
            return;
        }
        point_labels(voxel.grid.local.number(node)) = no_tissue;
      });
  update_ghosts(exec, partition.data().halo, point_labels);
}

template <class Labels, class Scales>
template <class Exec>
RegionDiffusivities<Labels, Scales>::RegionDiffusivities(
    Exec const& exec, std::vector<TissueProperties> const& regions, Labels const& labels,
    Scales const& scales)
    : labels_(labels), scales_(scales) {
  static_assert(detail::usable_views<Exec, 2, Scales>);
  if (scales.extent(0) > 0)
    detail::require_shape(
        "scales", scales,
        detail::length(labels) > 0 ? detail::length(labels) : detail::length(scales), 3);
  detail::require_labels<Exec>("labels", labels, detail::length(labels));
  if (regions.empty()) throw InputError("argument 'regions' is empty");
  std::vector<Vec3<double>> from_scar(1);
  for (auto const& region : regions) from_scar.push_back(diffusivities(region));
  table_ = detail::to_device(exec, "kordis::study::diffusivities", from_scar);
}

}  // namespace kordis
