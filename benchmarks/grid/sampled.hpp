#pragma once

// Functions of position, sampled in the cube from -13 to 13.

#include <cstdint>

#include "kordis/core/detail/views.hpp"
#include "kordis/grid/voxel_grid.hpp"
#include "measure.hpp"

using Vec = kordis::Vec3<double>;

template <class T>
using Voxels = Kokkos::View<T***, Kokkos::LayoutLeft>;

/// Tilted, as in peer.py, so that it is spread over the grid.
struct Torus {
  KOKKOS_FUNCTION double operator()(Vec const& p) const {
    double const z = dot(p, normalized(Vec{1, 2, 3}));
    double const out =
        kordis::detail::math::sqrt(kordis::detail::math::fabs(dot(p, p) - z * z)) - 10;
    return kordis::detail::math::sqrt(out * out + z * z) - 2;
  }
};

inline kordis::VoxelGrid cube(double h) { return kordis::aligned_grid({h, h, h}, {-13, -13, -13}); }

template <class T, class Function>
Voxels<T> sampled(int n, Function const& function) {
  Voxels<T> const f("samples", n, n, n);
  Kokkos::parallel_for(
      "sample", kordis::detail::range(Exec(), static_cast<std::int64_t>(f.size())),
      KOKKOS_LAMBDA(std::int64_t at) {
        auto const place = [n](std::int64_t i) { return static_cast<double>(i % n) * 26 / n - 13; };
        kordis::detail::device_pointer<Exec>(f)[at] =
            static_cast<T>(function(Vec{place(at), place(at / n), place(at / n / n)}));
      });
  return f;
}

template <class T, class Function>
struct Sampled {
  Voxels<T> voxels;
  explicit Sampled(double n) : voxels(sampled<T>(static_cast<int>(n), Function{})) {}
};

template <class T, class Function>
Voxels<T> const& kept(std::size_t side) {
  return shared_input<Sampled<T, Function>>(static_cast<double>(side)).voxels;
}
