#pragma once

#include <cstdint>

#include "kordis/core/detail/views.hpp"

namespace kordis::detail {

template <class Body>
struct ArraySum {
  using value_type = double[];
  unsigned value_count;
  std::int64_t count;
  Body body;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t i, double* sums) const {
    if (i < count) body(i, sums);
  }
};

/// Several sums in one launch, to which `body(i, sums)` adds. They stay on the device, so the host
/// does not wait. A GPU holds them in shared memory, which has room for a dozen or so.
template <class Exec, class Body>
void sum_into(Exec const& exec, char const* label, std::int64_t count, Body const& body,
              Array<double, Exec> const& sums) {
  Kokkos::parallel_reduce(label, range(exec, count > 0 ? count : 1),
                          ArraySum<Body>{static_cast<unsigned>(sums.extent(0)), count, body}, sums);
}

}  // namespace kordis::detail
