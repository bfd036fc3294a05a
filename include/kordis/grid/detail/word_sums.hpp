#pragma once

#include <cstdint>

#include "kordis/grid/detail/bits.hpp"
#include "kordis/grid/detail/sums.hpp"

namespace kordis::detail {

/// Calls `visit(word, sum)` for each word of the owned voxels in `box`.
template <class Sum, class Exec, class Visit>
Sum sum_over_words(Exec const& exec, char const* label, Lattice const& lattice, VoxelBox box,
                   Visit const& visit) {
  box = box.within(lattice.owned);
  Sum total{};
  if (box.count() == 0) return total;
  RowWork<Exec> const work{{{box.first[0] / 64, box.first[1], box.first[2]},
                            {(box.last[0] + 63) / 64, box.last[1], box.last[2]}}};
  Kokkos::parallel_reduce(
      label, range(exec, work.count()),
      KOKKOS_LAMBDA(std::int64_t item, Sum & sum) {
        Stretch const stretch = work[item];
        // A sum for each row keeps the rounding of billions of terms small.
        Sum of_row{};
        for (std::int64_t first = 64 * stretch.first; first < 64 * stretch.last; first += 64) {
          visit(BitWord{{{static_cast<int>(first), stretch.j, stretch.k}},
                        bits_below(box.last[0] - first) & ~bits_below(box.first[0] - first)},
                of_row);
        }
        sum += of_row;
      },
      total);
  return total;
}

}  // namespace kordis::detail
