#pragma once

#include <cstdint>

#include "kordis/tissue/detail/scheme.hpp"

namespace kordis::detail {

/// In the order that `combine_regions` gives a region's cells.
template <class Exec, class Regions, class Values>
Array<double, Exec> in_region(Exec const& exec, CellLayout<Exec> const& layout,
                              Regions const& regions, int region, Values const& values) {
  require_extent("regions", regions, 0, layout.items);
  require_extent("values", values, 0, layout.items);
  auto const item = layout.item_of_cell;
  auto const cells = indices_where(
      exec, "kordis::tissue::region", layout.owned,
      KOKKOS_LAMBDA(std::int64_t cell) { return regions(item(cell)) == region; });
  auto const own =
      uninitialized<Array<double, Exec>>(exec, "kordis::tissue::region_values", length(cells));
  Kokkos::parallel_for(
      "kordis::tissue::region_values", range(exec, length(cells)),
      KOKKOS_LAMBDA(std::int64_t i) { own(i) = static_cast<double>(values(item(cells(i)))); });
  exec.fence();
  return own;
}

}  // namespace kordis::detail
