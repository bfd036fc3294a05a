#pragma once

#include <array>
#include <cstdint>

#include "kordis/grid/detail/surface.hpp"
#include "kordis/grid/detail/word_sums.hpp"
#include "kordis/grid/shape.hpp"

namespace kordis {
namespace detail {

/// Adds to ten sums: of 1, x, y, z, xx, xy, xz, yy, yz and zz.
KORDIS_INLINE void add_moments(double* sums, double weight, Vec3d const& p) {
  Vec3d const q = weight * p;
  double const terms[10] = {weight,    q.x,       q.y,       q.z,       q.x * p.x,
                            q.x * p.y, q.x * p.z, q.y * p.y, q.y * p.z, q.z * p.z};
  KORDIS_UNROLL
  for (int n = 0; n < 10; ++n) sums[n] += terms[n];
}

/// From those sums over points `centre + x axes[0] + y axes[1] + z axes[2]`, times `scale`.
inline Moments central_moments(double const* sums, double scale, Vec3d const& centre,
                               Vec3d const (&axes)[3]) {
  Moments moments;
  if (sums[0] == 0) return moments;
  moments.size = scale * sums[0];
  Vec3d centroid = centre;
  constexpr int second[3][3] = {{4, 5, 6}, {5, 7, 8}, {6, 8, 9}};
  for (int a = 0; a < 3; ++a) {
    centroid += sums[1 + a] / sums[0] * axes[a];
    for (int b = 0; b < 3; ++b) {
      double const spread = scale * (sums[second[a][b]] - sums[1 + a] * sums[1 + b] / sums[0]);
      for (int r = 0; r < 3; ++r) {
        for (int c = 0; c < 3; ++c) {
          moments.inertia[r][c] +=
              spread * ((r == c ? dot(axes[a], axes[b]) : 0) - axes[a][r] * axes[b][c]);
        }
      }
    }
  }
  moments.centroid = point(centroid);
  return moments;
}

/// Calls `visit(first, count)` for each run of set bits.
template <class Visit>
KORDIS_INLINE void for_each_run(Bits bits, Visit const& visit) {
  while (bits != 0) {
    int const first = lowest_bit(bits);
    Bits const carried = bits + (Bits{1} << first);
    visit(first, (carried == 0 ? 64 : lowest_bit(carried)) - first);
    bits &= carried;
  }
}

// Where each group starts among a shape's sums.
inline constexpr int solid_sums = 0;
inline constexpr int shell_sums = 10;
inline constexpr int edge_sums = 20;

/// The solid's moments are by index, and the shell's in space; both are about `middle`.
template <class Exec, class Skin>
Sums<23> shape_sums(Exec const& exec, Lattice const& lattice, Skin const& surface,
                    VoxelBox const& box, VoxelIndex const& middle) {
  Vec3d const centre = lattice.position(middle);
  return sum_over_words<Sums<23>>(
      exec, "kordis::grid::measure_shape", lattice, box,
      KOKKOS_LAMBDA(BitWord const& word, Sums<23>& sum) {
        surface.for_each_node(lattice, word, [&](SurfaceNode const& node) {
          add_moments(&sum[shell_sums], node.area, node.position - centre);
        });
        Bits const inside = *surface.bits.word(word.first) & word.wanted;
        if (inside == 0) return;
        for_each_run(inside, [&](int first, int count) {
          add_moments(
              &sum[solid_sums], count,
              {word.first.at[0] - middle.at[0] + first + 0.5 * (count - 1),
               1.0 * (word.first.at[1] - middle.at[1]), 1.0 * (word.first.at[2] - middle.at[2])});
          sum[solid_sums + 4] += count * (count * count - 1) * (1.0 / 12);
        });
        for_each_open_edge(lattice, word, inside, [&](int d, int /*side*/, Bits voxels) {
          for_each_run(voxels, [&](int /*first*/, int count) { sum[edge_sums + d] += count; });
        });
      });
}

inline ShapeMeasures shape_from_sums(Lattice const& lattice, Sums<23> sums,
                                     VoxelIndex const& middle) {
  Vec3d const centre = lattice.position(middle);
  ShapeMeasures shape;
  shape.voxels = static_cast<std::int64_t>(sums[solid_sums]);
  shape.solid = central_moments(&sums[solid_sums], lattice.voxel_volume, centre, lattice.step);
  shape.shell = central_moments(&sums[shell_sums], 1, centre, {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}});
  for (int d = 0; d < 3; ++d) {
    shape.edge_area += sums[edge_sums + d] * lattice.voxel_volume * norm(lattice.dual[d]);
  }
  return shape;
}

}  // namespace detail

inline Moments& Moments::operator+=(Moments const& other) {
  if (size + other.size == 0) return *this;
  double const share = other.size / (size + other.size);
  auto const apart = detail::vec(other.centroid) - detail::vec(centroid);
  for (int r = 0; r < 3; ++r) {
    centroid[r] += share * apart[r];
    for (int c = 0; c < 3; ++c) {
      inertia[r][c] += other.inertia[r][c] +
                       size * share * ((r == c ? dot(apart, apart) : 0) - apart[r] * apart[c]);
    }
  }
  size += other.size;
  return *this;
}

template <class Exec, class Body>
ShapeMeasures measure_shape(Exec const& exec, VoxelGrid const& grid, Body const& body,
                            IntegralOptions const& options) {
  return ShapeMeter<Exec>().measure(exec, grid, body, options);
}

template <class Exec>
template <class Body>
ShapeMeasures ShapeMeter<Exec>::measure(Exec const& exec, VoxelGrid const& grid, Body const& body,
                                        IntegralOptions const& options) {
  auto const lattice = detail::make_lattice(grid, body.samples, options.genus);
  detail::VoxelIndex const middle{{lattice.size[0] / 2, lattice.size[1] / 2, lattice.size[2] / 2}};
  detail::Sums<23> sums;
  detail::sweep_body(exec, lattice, body, options, memory_,
                     [&](auto const& surface, auto const& box) {
                       sums += detail::shape_sums(exec, lattice, surface, box, middle);
                     });
  return detail::shape_from_sums(lattice, sums, middle);
}

}  // namespace kordis
