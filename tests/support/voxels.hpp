#pragma once

#include <array>
#include <random>

#include "geometry.hpp"
#include "kordis/grid/voxel_grid.hpp"
#include "views.hpp"

using Size = std::array<int, 3>;

template <class T, class Layout = Kokkos::LayoutLeft>
using Voxels = Kokkos::View<T***, Layout, Memory>;

struct Lattice {
  kordis::VoxelGrid grid;
  Size size;

  /// Covers `reach` to each side of the origin, from a random offset. A spacing of 0 in z is 2D.
  Lattice(kordis::Point const& spacing, kordis::Point const& reach, std::mt19937& random)
      : grid(kordis::aligned_grid(spacing)), size{1, 1, 1} {
    for (int d = 0; d < 3 && spacing[d] > 0; ++d) {
      size[d] = static_cast<int>(2 * reach[d] / spacing[d]) + 4;
      grid.origin[d] =
          -reach[d] - spacing[d] * std::uniform_real_distribution<double>(1, 2)(random);
    }
  }
  Lattice(kordis::VoxelGrid const& whole, Size const& extents) : grid(whole), size(extents) {}

  template <class T = double, class Layout = Kokkos::LayoutLeft, class Function>
  Voxels<T, Layout> sample(Function const& function) const {
    Voxels<T, Layout> const device("test::voxels", size[0], size[1], size[2]);
    auto const host = Kokkos::create_mirror_view(device);
    Vec const along = vec(grid.steps[0]);
    for (int k = 0; k < size[2]; ++k) {
      for (int j = 0; j < size[1]; ++j) {
        Vec const start = kordis::detail::voxel_centre(grid, 0, j, k);
        for (int i = 0; i < size[0]; ++i)
          host(i, j, k) = static_cast<T>(function(start + i * along));
      }
    }
    Kokkos::deep_copy(device, host);
    return device;
  }
};

template <class View>
auto plane_of(View const& voxels) {
  return Kokkos::subview(voxels, Kokkos::ALL, Kokkos::ALL, 0);
}

/// The signed distance from a sphere.
struct Ball {
  double radius = 1;
  Vec centre = {};
  double operator()(Vec const& p) const { return norm(p - centre) - radius; }
};

struct Torus {
  double major = 10;
  double minor = 2;
  Vec axis = {0, 0, 1};

  double operator()(Vec const& p) const {
    double const z = dot(p, axis);
    double const out = norm(p - z * axis) - major;
    return std::sqrt(out * out + z * z) - minor;
  }
  double area() const { return 4 * pi * pi * major * minor; }
  double volume() const { return 2 * pi * pi * minor * minor * major; }
  kordis::Point half_box() const {
    kordis::Point reach{};
    for (int d = 0; d < 3; ++d) reach[d] = major * std::sqrt(1 - axis[d] * axis[d]) + minor;
    return reach;
  }
};
