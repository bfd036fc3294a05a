#pragma once

#include <cstdint>

#include "kordis/core/detail/views.hpp"
#include "kordis/parallel/partition.hpp"

namespace kordis::detail {

/// Disjoint sets that threads may join at once. A parent's number is always below its child's, so
/// an outdated one still leads to the root. Reads are therefore plain: on a GPU an atomic read can
/// be a compare-and-swap, and every search ends at the same few roots.
struct DisjointSets {
  std::int32_t* parents;

  KORDIS_INLINE std::int32_t root(std::int32_t v) const {
    std::int32_t volatile* const parent = parents;
    for (std::int32_t up = parent[v]; up != v; up = parent[v]) {
      std::int32_t const higher = parent[up];
      if (higher != up) parent[v] = higher;
      v = higher;
    }
    return v;
  }

  KORDIS_INLINE void join(std::int32_t a, std::int32_t b) const {
    for (a = root(a), b = root(b); a != b; a = root(a), b = root(b)) {
      std::int32_t const high = a > b ? a : b;
      b = a > b ? b : a;
      a = Kokkos::atomic_compare_exchange(parents + high, high, b);
      if (a == high) return;
    }
  }
};

/// For each local point, the lowest one that this rank's tets connect it to.
template <class Exec, class Tets>
Array<std::int32_t, Exec> connected_components(Exec const& exec, Tets const& tets,
                                               std::int64_t points) {
  auto const parents =
      uninitialized<Array<std::int32_t, Exec>>(exec, "kordis::fem::parents", points);
  auto const component =
      uninitialized<Array<std::int32_t, Exec>>(exec, "kordis::fem::components", points);
  DisjointSets const sets{device_pointer<Exec>(parents)};
  Kokkos::parallel_for(
      "kordis::fem::make_sets", range(exec, points),
      KOKKOS_LAMBDA(std::int64_t v) { parents(v) = static_cast<std::int32_t>(v); });
  Kokkos::parallel_for(
      "kordis::fem::join_corners", range(exec, length(tets)), KOKKOS_LAMBDA(std::int64_t e) {
        for (int k = 1; k < tets.extent_int(1); ++k) {
          sets.join(static_cast<std::int32_t>(tets(e, 0)), static_cast<std::int32_t>(tets(e, k)));
        }
      });
  Kokkos::parallel_for(
      "kordis::fem::label_components", range(exec, points),
      KOKKOS_LAMBDA(std::int64_t v) { component(v) = sets.root(static_cast<std::int32_t>(v)); });
  // The kernels hold no reference to `parents`.
  exec.fence();
  return component;
}

/// Collective. Gives each point the flags of all that are connected to it, over all ranks.
template <class Exec>
void spread_flags(Exec const& exec, Array<std::int32_t, Exec> const& component,
                  Partition const& partition, Array<std::uint8_t, Exec> const& flags) {
  // With a byte for each flag, threads that race all write the same, and need no atomics.
  auto const has =
      zeros<Rows<std::uint8_t, 8, Exec>>(exec, "kordis::fem::component_flags", length(flags));
  for (std::int64_t news = 1; news > 0;) {
    combine_shared(exec, partition.data().halo, flags, BitOr{});
    Kokkos::parallel_reduce(
        "kordis::fem::gather_flags", range(exec, length(flags)),
        KOKKOS_LAMBDA(std::int64_t v, std::int64_t & count) {
          unsigned left = flags(v);
          for (int bit = 0; left != 0; ++bit, left >>= 1U) {
            if ((left & 1U) == 0 || has(component(v), bit) != 0) continue;
            has(component(v), bit) = 1;
            ++count;
          }
        },
        news);
    Kokkos::parallel_for(
        "kordis::fem::spread_flags", range(exec, length(flags)), KOKKOS_LAMBDA(std::int64_t v) {
          unsigned all = 0;
          for (int bit = 0; bit < 8; ++bit) all |= unsigned{has(component(v), bit)} << bit;
          flags(v) = static_cast<std::uint8_t>(all);
        });
    news = all_reduce(partition.communicator(), news, Reduction::sum);
  }
}

}  // namespace kordis::detail
