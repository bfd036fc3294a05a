#pragma once

#include <cstdint>

#include "kordis/core/detail/compat.hpp"

namespace kordis::detail {

/// A binary search for kernels: the first index in [`first`, `last`) that is not `before`.
template <class Before>
KORDIS_INLINE std::int64_t partition_point(std::int64_t first, std::int64_t last,
                                           Before const& before) {
  while (first < last) {
    std::int64_t const middle = (first + last) / 2;
    before(middle) ? first = middle + 1 : last = middle;
  }
  return first;
}

}  // namespace kordis::detail
