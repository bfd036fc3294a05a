#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "kordis/study/regions.hpp"

namespace kordis::detail {

/// What regions, modifiers and stimuli make of each local point, or of each tet with finite
/// volumes.
struct CellLabels {
  std::vector<std::int32_t> cells;  ///< places in the plan's `cells`, or `no_tissue`
  std::vector<std::vector<std::uint8_t>> stimulated;
  std::vector<std::vector<double>> modified;          ///< each modifier's strength, from 0 to 1
  std::map<std::string, std::vector<double>> arrays;  ///< of the mesh, that the run needs

  /// Calls `work` on each of the lists above.
  template <class Work>
  void for_each(Work const& work) {
    work(cells);
    for (auto& marks : stimulated) work(marks);
    for (auto& strengths : modified) work(strengths);
    for (auto& entry : arrays) work(entry.second);
  }
};

struct DomainLabels {
  std::vector<std::int32_t> conduction;  ///< of each local element; empty without regions
  /// Three for each local element; empty unless the plan `scales_conductivities`.
  std::vector<double> sigma_scales;
  CellLabels cells;
};

template <std::size_t Columns, class Exec>
Rows<double, Columns, Exec> as_device_rows(Exec const& exec, std::vector<double> const& values) {
  auto const view = uninitialized<Rows<double, Columns, Exec>>(exec, "kordis::cases::rows",
                                                               values.size() / Columns);
  copy_across<Kokkos::HostSpace, typename Exec::memory_space>(
      exec, values.data(), device_pointer<Exec>(view), values.size());
  return view;
}

/// The diffusivities of local elements, from what `DomainLabels` has for them.
template <class Exec>
RegionDiffusivities<Array<std::int32_t, Exec>> element_tissues(
    Exec const& exec, std::vector<TissueProperties> const& tissues,
    std::vector<std::int32_t> const& conduction, std::vector<double> const& sigma_scales) {
  return {exec, tissues, to_device(exec, "kordis::cases::conduction", conduction),
          as_device_rows<3>(exec, sigma_scales)};
}

}  // namespace kordis::detail
