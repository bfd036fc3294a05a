#pragma once

#include "kordis/core/detail/compat.hpp"

namespace kordis::detail {

/// Several sums in one reduction.
template <int N>
struct Sums {
  double values[N] = {};

  KORDIS_INLINE double& operator[](int n) { return values[n]; }
  KORDIS_INLINE void operator+=(Sums const& other) {
    for (int n = 0; n < N; ++n) values[n] += other.values[n];
  }
  // Kokkos 3 joins threads' results through volatile references.
  KORDIS_INLINE void operator+=(Sums const volatile& other) volatile {
    for (int n = 0; n < N; ++n) values[n] = values[n] + other.values[n];
  }
};

}  // namespace kordis::detail
