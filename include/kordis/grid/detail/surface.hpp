#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

#include "kordis/grid/body.hpp"
#include "kordis/grid/detail/packing.hpp"
#include "kordis/grid/detail/smoothing.hpp"

namespace kordis::detail {

KORDIS_INLINE Vec3d unit_or_zero(Vec3d const& v) {
  double const square = dot(v, v);
  return (square > 0 ? 1 / math::sqrt(square) : 0) * v;
}

/// Those of a word that have all six neighbours.
KORDIS_INLINE Bits inner_voxels(Lattice const& lattice, BitWord const& word) {
  auto const& at = word.first.at;
  if (at[1] < 1 || at[2] < 1 || at[1] > lattice.size[1] - 2 || at[2] > lattice.size[2] - 2)
    return 0;
  return bits_below(lattice.size[0] - 1 - at[0]) & ~bits_below(1 - at[0]);
}

/// One term of a surface's quadrature rule.
struct SurfaceNode {
  Vec3d position;
  Vec3d normal;
  double area;
};

/// A body as kernels see it: its bits, and a field that rises outward if `outward` is 1 and inward
/// if it is -1.
template <class T, bool IsMask>
struct VoxelSurface {
  BitGrid bits;
  Samples<T> field;
  double level;
  double outward;

  /// Negative inside.
  KORDIS_INLINE double height(VoxelIndex const& v) const {
    return outward * (static_cast<double>(*field.address(v)) - level);
  }
  KORDIS_INLINE Vec3d gradient(Lattice const& lattice, VoxelIndex const& v) const {
    return outward * lattice.gradient(field.slope(lattice, v));
  }

  /// A share `t` of the way from `v` to the next voxel along `d`.
  KORDIS_INLINE Vec3d normal_between(Lattice const& lattice, VoxelIndex const& v, int d,
                                     double t) const {
    VoxelIndex const next = v.moved(d, lattice.folded(d, v.at[d] + 1) - v.at[d]);
    Vec3d const n = unit_or_zero((1 - t) * gradient(lattice, v) + t * gradient(lattice, next));
    Vec3d const face = (bits[v] == 1 ? 1.0 : -1.0) * lattice.step[d];
    // In a thin wall the smoothed copy may slope the wrong way, or not at all. A line that only
    // grazes the surface says nothing about that.
    double const agreement = dot(n, face);
    if (dot(n, n) == 0) return normalized(face);
    return agreement < 0 && 10 * agreement * agreement > dot(face, face) ? -n : n;
  }

  template <class Visit>
  KORDIS_INLINE void for_each_node(Lattice const& lattice, BitWord const& word,
                                   Visit const& visit) const {
    if constexpr (IsMask) {
      // The same sum, gathered by faces: the two sides of a wall one voxel thick do not cancel.
      Bits const* const at = bits.word(word.first);
      for (int d = 0; d < 3; ++d) {
        if (lattice.radius[d] == 0) continue;
        word.for_each(*at ^ bits.ahead(at, d, 1), [&](VoxelIndex const& v) {
          Vec3d const n = normal_between(lattice, v, d, 0.5);
          double const area = (dot(lattice.step[d], n) < 0 ? -1 : 1) * lattice.voxel_volume *
                              dot(lattice.dual[d], n);
          visit(SurfaceNode{lattice.position(v) + 0.5 * lattice.step[d], n, area});
        });
      }
    } else {
      Bits const near = bits.crossing(lattice, word) & word.wanted;
      if (near == 0) return;
      Bits const plain = lattice.stencil.radius == 1 ? inner_voxels(lattice, word) : 0;
      if ((near & plain) != 0) for_each_central_node(lattice, word, near & plain, visit);
      word.for_each(near & ~plain, [&](VoxelIndex const& v) {
        Vec3d const n = unit_or_zero(gradient(lattice, v));
        visit(SurfaceNode{lattice.position(v), n,
                          lattice.voxel_volume * dot(lattice.gradient(bits.jump(lattice, v)), n)});
      });
    }
  }

  /// The common case, without loops or tests: genus 1, away from the edges.
  template <class Visit>
  KORDIS_INLINE void for_each_central_node(Lattice const& lattice, BitWord const& word, Bits chosen,
                                           Visit const& visit) const {
    Bits const* const at = bits.word(word.first);
    Bits const ahead[3] = {bits.ahead(at, 0, 1), bits.ahead(at, 1, 1), bits.ahead(at, 2, 1)};
    Bits const behind[3] = {bits.behind(at, 0, 1), bits.behind(at, 1, 1), bits.behind(at, 2, 1)};
    T const* const row = field.address(word.first);
    for (; chosen != 0; chosen &= chosen - 1) {
      int const b = lowest_bit(chosen);
      T const* const here = row + b * field.stride[0];
      auto const rise = [&](int d) {
        return static_cast<double>(here[field.stride[d]]) -
               static_cast<double>(here[-field.stride[d]]);
      };
      auto const jump = [&](int d) {
        return 1.0 * (static_cast<int>(behind[d] >> b & 1U) - static_cast<int>(ahead[d] >> b & 1U));
      };
      Vec3d const n = outward * unit_or_zero(lattice.gradient({rise(0), rise(1), rise(2)}));
      visit(SurfaceNode{
          lattice.position(word.first.moved(0, b)), n,
          0.5 * lattice.voxel_volume * dot(lattice.gradient({jump(0), jump(1), jump(2)}), n)});
    }
  }

  /// The share of a voxel that is inside, from a ramp one voxel wide.
  KORDIS_INLINE double filling(Lattice const& lattice, VoxelIndex const& v) const {
    if constexpr (!IsMask) {
      double const steepness = norm(field.slope(lattice, v));
      if (2 * math::fabs(height(v)) < steepness) return 0.5 - height(v) / steepness;
    }
    return bits[v];
  }
};

/// Calls `visit(axis, side, voxels)` for the body's voxels in a word that lie on an open edge.
/// The side is -1 or 1.
template <class Visit>
KORDIS_INLINE void for_each_open_edge(Lattice const& lattice, BitWord const& word, Bits inside,
                                      Visit const& visit) {
  for (int d = 0; d < lattice.dimensions; ++d) {
    if (lattice.periodic[d]) continue;
    for (int side = -1; side < 2; side += 2) {
      int const distance = (side < 0 ? 0 : lattice.size[d] - 1) - word.first.at[d];
      if (distance < 0 || distance > (d == 0 ? 63 : 0)) continue;
      visit(d, side, d == 0 ? inside & Bits{1} << distance : inside);
    }
  }
}

/// Owns the memory that a `VoxelSurface` reads, but for the caller's samples.
template <class Exec, class T, bool IsMask>
struct ScannedBody {
  PackedBody<Exec> packed;
  Array<float, Exec> smoothed;
  VoxelSurface<T, IsMask> surface;

  VoxelBox around(Lattice const& lattice) const { return lattice.grown(packed.bounds, 1); }
};

template <class Exec, class View>
PackedBody<Exec> pack_body(Exec const& exec, Lattice const& lattice, VoxelMask<View> const& body,
                           SweepMemory<Exec>& memory, PackedPart const& ready = {}) {
  return pack_samples(exec, lattice, samples_of<Exec>(lattice, body.samples),
                      ValueRange<ValueOf<View>>(body.low, body.high), ready, memory);
}

template <class Exec, class View>
PackedBody<Exec> pack_body(Exec const& exec, Lattice const& lattice, LevelSetBody<View> const& body,
                           SweepMemory<Exec>& memory, PackedPart const& ready = {}) {
  return pack_body(exec, lattice, as_mask(body), memory, ready);
}

template <class Exec, class Body>
PackedBody<Exec> pack_body(Exec const& exec, Lattice const& lattice, Body const& body) {
  SweepMemory<Exec> memory;
  return pack_body(exec, lattice, body, memory);
}

template <class Exec, class View>
VoxelSurface<ValueOf<View>, false> level_surface(Lattice const& lattice, BitGrid const& bits,
                                                 LevelSetBody<View> const& body) {
  return {bits, samples_of<Exec>(lattice, body.samples), body.iso, body.is_above ? -1.0 : 1.0};
}

template <class Exec, class View>
ScannedBody<Exec, ValueOf<View>, false> scan_body(Exec const& exec, Lattice const& lattice,
                                                  LevelSetBody<View> const& body,
                                                  IntegralOptions const& /*options*/) {
  auto const packed = pack_body(exec, lattice, body);
  return {packed, {}, level_surface<Exec>(lattice, packed.bits, body)};
}

template <class Exec, class View>
ScannedBody<Exec, float, true> scan_body(Exec const& exec, Lattice const& lattice,
                                         VoxelMask<View> const& body,
                                         IntegralOptions const& options) {
  SweepMemory<Exec> memory;
  auto const packed = pack_body(exec, lattice, body, memory);
  MaskSmoother<Exec> smoother(lattice, options.smoothing, memory.smoothed);
  auto const field = smoother.around(exec, packed.bits, lattice.grown(packed.bounds, 1));
  exec.fence();
  return {packed, smoother.storage(), {packed.bits, field, 0.5, -1}};
}

/// Calls `visit(surface, box)` for boxes that between them hold all voxels near the body, once.
template <class Exec, class View, class Visit>
void sweep_body(Exec const& exec, Lattice const& lattice, LevelSetBody<View> const& body,
                IntegralOptions const& /*options*/, SweepMemory<Exec>& memory, Visit const& visit) {
  pack_body(exec, lattice, body, memory, [&](BitGrid const& bits, VoxelBox const& box) {
    visit(level_surface<Exec>(lattice, bits, body), box);
  });
}

/// The least box around the voxels of `tile` that have a face of the mask ahead of them. The tile
/// lies within one word of each row, and the bits are on the host.
inline VoxelBox around_faces(Lattice const& lattice, BitGrid const& bits, VoxelBox const& tile) {
  int const start = tile.first[0] / 64 * 64;
  Bits const wanted = bits_below(tile.last[0] - start) & ~bits_below(tile.first[0] - start);
  VoxelBox box{{0, tile.last[1], tile.last[2]}, {0, 0, 0}};
  Bits columns = 0;
  for (int k = tile.first[2]; k < tile.last[2]; ++k) {
    for (int j = tile.first[1]; j < tile.last[1]; ++j) {
      Bits const* const at = bits.word({{start, j, k}});
      Bits faces = 0;
      for (int d = 0; d < 3; ++d) faces |= lattice.radius[d] > 0 ? *at ^ bits.ahead(at, d, 1) : 0;
      if ((faces & wanted) == 0) continue;
      columns |= faces & wanted;
      box = {{0, std::min(box.first[1], j), std::min(box.first[2], k)},
             {0, std::max(box.last[1], j + 1), k + 1}};
    }
  }
  if (columns == 0) return box;
  box.first[0] = start + lowest_bit(columns);
  box.last[0] = std::min(tile.last[0], start + highest_bit(columns) + 1);
  return box;
}

/// Only the mask's faces read the smoothed copy. So a CPU smooths just the tiles that have any,
/// each of which stays in its cache. A GPU takes large slabs, in few launches.
template <class Exec, class View, class Visit>
void sweep_body(Exec const& exec, Lattice const& lattice, VoxelMask<View> const& body,
                IntegralOptions const& options, SweepMemory<Exec>& memory, Visit const& visit) {
  auto const packed = pack_body(exec, lattice, body, memory);
  MaskSmoother<Exec> smoother(lattice, options.smoothing, memory.smoothed);
  VoxelBox const whole = lattice.grown(packed.bounds, 1).within(lattice.owned);
  if (whole.count() == 0) return;
  // A tile that wraps around an edge would have to smooth all of that axis.
  bool const in_tiles =
      runs_on_host<Exec> && !lattice.periodic[0] && !lattice.periodic[1] && !lattice.periodic[2];
  auto const thick = [&](int d) { return 4 * (smoother.radius(d) + 2 * lattice.radius[d]) + 4; };
  std::int64_t const slab =
      (runs_on_host<Exec> ? 1 << 20 : 1 << 26) / (whole.size(0) * whole.size(1));
  int const width = in_tiles ? 64 : whole.last[0];
  int const rows = in_tiles ? thick(1) : whole.last[1];
  auto const planes = static_cast<int>(std::max<std::int64_t>(thick(2), in_tiles ? 0 : slab));
  if (in_tiles) exec.fence();
  for (int k = whole.first[2]; k < whole.last[2]; k += planes) {
    for (int j = whole.first[1]; j < whole.last[1]; j += rows) {
      for (int i = whole.first[0] / width * width; i < whole.last[0]; i += width) {
        auto const tile = whole.within({{i, j, k}, {i + width, j + rows, k + planes}});
        auto const field = smoother.around(
            exec, packed.bits, in_tiles ? around_faces(lattice, packed.bits, tile) : tile);
        visit(VoxelSurface<float, true>{packed.bits, field, 0.5, -1}, tile);
      }
    }
  }
}

}  // namespace kordis::detail
