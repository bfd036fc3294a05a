#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

#include "kordis/cases/monodomain/detail/monodomain_case.hpp"

namespace kordis::detail {

/// For an element that is left out, or a node without a cell.
inline constexpr std::int32_t no_tissue = -1;

/// Whether fibrosis takes the element with this number in the whole mesh. It is a hash, so that the
/// pattern is the same on any ranks, and a higher share only adds to it.
inline bool is_fibrotic(MonodomainCase::Region const& region, std::int64_t element,
                        Vec3<double> const& centre) {
  if (region.fibrosis == 0) return false;
  std::uint64_t hash = 0;
  auto const mix = [&](std::int64_t word) {
    // The finaliser of SplitMix64.
    hash = (hash ^ static_cast<std::uint64_t>(word)) + 0x9E3779B97F4A7C15U;
    hash = (hash ^ (hash >> 30U)) * 0xBF58476D1CE4E5B9U;
    hash = (hash ^ (hash >> 27U)) * 0x94D049BB133111EBU;
    hash ^= hash >> 31U;
  };
  mix(region.fibrosis_seed);
  if (region.fibrosis_size_mm == 0) mix(element);
  for (int d = 0; d < 3 && region.fibrosis_size_mm > 0; ++d)
    mix(std::llround(std::floor(centre[d] / region.fibrosis_size_mm)));
  return std::ldexp(static_cast<double>(hash >> 11U), -53) < region.fibrosis;
}

/// Changes an element's place in `conductions` for a region that holds it.
inline void apply_to_element(MonodomainCase::Region const& region, std::int64_t element,
                             Vec3<double> const& centre, std::int32_t& conduction) {
  if (region.conduction > 0 && conduction != no_tissue) conduction = region.conduction;
  if (is_fibrotic(region, element, centre)) conduction = no_tissue;
}

inline void warn_of_empty(MonodomainCase::Region const& region, cases::Reporter const& reporter) {
  reporter.warning(region.where.place + ": " + region.name + " holds no element");
}

/// What regions and stimuli make of each point, or of each tet with finite volumes.
struct CellLabels {
  std::vector<std::int32_t> cells;  ///< places in the case's `cells`, or `no_tissue`
  std::vector<std::vector<std::uint8_t>> stimulated;
};

/// The diffusivities of each element, by its place in the case's `conductions`.
template <class Exec>
struct RegionDiffusivities {
  Array<Vec3<double>, Exec> table;
  Array<std::int32_t, Exec> conduction;  ///< empty without regions

  RegionDiffusivities(Exec const& exec, MonodomainCase const& setup,
                      std::vector<std::int32_t> const& labels)
      : conduction(to_device(exec, "kordis::cases::conduction", labels)) {
    std::vector<Vec3<double>> rows(1);
    for (auto const& one : setup.conductions)
      rows.push_back(setup.diffusivities_of(one.sigma_S_per_m));
    table = to_device(exec, "kordis::cases::diffusivities", rows);
  }

  KORDIS_INLINE Vec3<double> operator()(std::int64_t element) const {
    return table(1 + (conduction.extent(0) > 0 ? conduction(element) : 0));
  }
};

/// Unless the case says otherwise, the fiber is along x, and the sheet level and across it.
inline std::array<Point, 2> box_directions(MonodomainCase::Mesh const& box) {
  Point const fiber = box.fiber.value_or(Point{1, 0, 0});
  bool const upright = fiber[0] == 0 && fiber[1] == 0;
  return {fiber, box.sheet.value_or(Point{-fiber[1], upright ? 1 : fiber[0], 0})};
}

inline HelixDiffusivity box_diffusivity(MonodomainCase::Mesh const& box) {
  auto const [fiber, sheet] = box_directions(box);
  return {{}, fiber, sheet, box.turn_deg_per_mm};
}

}  // namespace kordis::detail
