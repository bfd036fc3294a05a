#pragma once

#include <type_traits>

#include "kordis/grid/detail/surface.hpp"
#include "kordis/grid/detail/word_sums.hpp"
#include "kordis/grid/integrals.hpp"

namespace kordis {
namespace detail {

template <class Weight>
KORDIS_INLINE double weigh(Weight const& weight, Vec3d const& position,
                           [[maybe_unused]] Vec3d const& direction) {
  if constexpr (std::is_invocable_v<Weight const&, Vec3d const&>) {
    return weight(position);
  } else {
    return weight(position, direction);
  }
}

template <class Exec, class Skin, class Weight>
double surface_sum(Exec const& exec, Lattice const& lattice, Skin const& surface,
                   VoxelBox const& box, Weight const& weight) {
  return sum_over_words<double>(
      exec, "kordis::grid::surface_integral", lattice, box,
      KOKKOS_LAMBDA(BitWord const& word, double& sum) {
        surface.for_each_node(lattice, word, [&](SurfaceNode const& node) {
          sum += node.area * weigh(weight, node.position, node.normal);
        });
      });
}

struct NoCut {
  KORDIS_INLINE static double filling(Lattice const& /*lattice*/, VoxelIndex const& /*v*/) {
    return 1;
  }
};

template <class Exec, class First, class Second, class Cut, class Weight>
double line_sum(Exec const& exec, Lattice const& lattice, First const& first, Second const& second,
                Cut const& cut, Weight const& weight) {
  auto const a = first.surface;
  auto const b = second.surface;
  return lattice.voxel_volume *
         sum_over_words<double>(
             exec, "kordis::grid::line_integral", lattice,
             first.around(lattice).within(second.around(lattice)),
             KOKKOS_LAMBDA(BitWord const& word, double& sum) {
               Bits const near = a.bits.crossing(lattice, word);
               if (near == 0) return;
               word.for_each(near & b.bits.crossing(lattice, word), [&](VoxelIndex const& v) {
                 Vec3d const tangent =
                     unit_or_zero(cross(a.gradient(lattice, v), b.gradient(lattice, v)));
                 Vec3d const jumps = cross(lattice.gradient(a.bits.jump(lattice, v)),
                                           lattice.gradient(b.bits.jump(lattice, v)));
                 sum += dot(jumps, tangent) * cut.filling(lattice, v) *
                        weigh(weight, lattice.position(v), tangent);
               });
             });
}

}  // namespace detail

template <class Exec, class Body, class Weight>
double surface_integral(Exec const& exec, VoxelGrid const& grid, Body const& body,
                        Weight const& weight, IntegralOptions const& options) {
  auto const lattice = detail::make_lattice(grid, body.samples, options.genus);
  double total = 0;
  detail::SweepMemory<Exec> memory;
  detail::sweep_body(exec, lattice, body, options, memory,
                     [&](auto const& surface, auto const& box) {
                       total += detail::surface_sum(exec, lattice, surface, box, weight);
                     });
  return total;
}

template <class Exec, class Body, class Weight>
double volume_integral(Exec const& exec, VoxelGrid const& grid, Body const& body,
                       Weight const& weight) {
  auto const lattice = detail::make_lattice(grid, body.samples, 1);
  auto const packed = detail::pack_body(exec, lattice, body);
  auto const bits = packed.bits;
  return lattice.voxel_volume *
         detail::sum_over_words<double>(
             exec, "kordis::grid::volume_integral", lattice, packed.bounds,
             KOKKOS_LAMBDA(detail::BitWord const& word, double& sum) {
               word.for_each(*bits.word(word.first), [&](detail::VoxelIndex const& v) {
                 sum += weight(lattice.position(v));
               });
             });
}

template <class Exec, class Body, class Field>
double divergence_integral(Exec const& exec, VoxelGrid const& grid, Body const& body,
                           Field const& field, IntegralOptions const& options) {
  auto const lattice = detail::make_lattice(grid, body.samples, options.genus);
  auto const packed = detail::pack_body(exec, lattice, body);
  auto const bits = packed.bits;
  return lattice.voxel_volume *
         detail::sum_over_words<double>(
             exec, "kordis::grid::divergence_integral", lattice, lattice.grown(packed.bounds, 1),
             KOKKOS_LAMBDA(detail::BitWord const& word, double& sum) {
               word.for_each(bits.crossing(lattice, word), [&](detail::VoxelIndex const& v) {
                 sum += dot(field(lattice.position(v)), lattice.gradient(bits.jump(lattice, v)));
               });
               detail::for_each_open_edge(
                   lattice, word, *bits.word(word.first),
                   [&](int d, int side, detail::Bits voxels) {
                     word.for_each(voxels, [&](detail::VoxelIndex const& v) {
                       sum += side * dot(field(lattice.position(v) + 0.5 * side * lattice.step[d]),
                                         lattice.dual[d]);
                     });
                   });
             });
}

template <class Exec, class First, class Second, class Weight>
double line_integral(Exec const& exec, VoxelGrid const& grid, First const& first,
                     Second const& second, Weight const& weight, IntegralOptions const& options) {
  auto const lattice = detail::make_lattice(grid, first.samples, options.genus);
  return detail::line_sum(exec, lattice, detail::scan_body(exec, lattice, first, options),
                          detail::scan_body(exec, lattice, second, options), detail::NoCut{},
                          weight);
}

template <class Exec, class First, class Second, class Cut, class Weight>
double cut_line_integral(Exec const& exec, VoxelGrid const& grid, First const& first,
                         Second const& second, Cut const& cut, Weight const& weight,
                         IntegralOptions const& options) {
  auto const lattice = detail::make_lattice(grid, first.samples, options.genus);
  auto const kept = detail::scan_body(exec, lattice, cut, options);
  return detail::line_sum(exec, lattice, detail::scan_body(exec, lattice, first, options),
                          detail::scan_body(exec, lattice, second, options), kept.surface, weight);
}

template <class View>
int ghost_layers(VoxelGrid const& /*grid*/, LevelSetBody<View> const& /*body*/, int /*axis*/,
                 IntegralOptions const& options) {
  return wavelet_stencil(options.genus).radius;
}

template <class View>
int ghost_layers(VoxelGrid const& grid, VoxelMask<View> const& body, int axis,
                 IntegralOptions const& options) {
  if (axis < 0 || axis >= static_cast<int>(View::rank)) {
    throw InputError(detail::text("the grid has no axis ", axis));
  }
  auto const lattice = detail::make_lattice({grid.origin, grid.steps}, body.samples, options.genus);
  double const length =
      detail::smoothing_length(options.smoothing, lattice.shortest_step(), lattice.longest_step());
  return lattice.stencil.radius + 1 +
         detail::Gaussian(length / norm(detail::vec(grid.steps[axis]))).radius;
}

}  // namespace kordis
