#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "kordis/core/detail/views.hpp"
#include "kordis/grid/stencil.hpp"
#include "kordis/grid/voxel_grid.hpp"

namespace kordis::detail {

struct VoxelIndex {
  int at[3];

  KORDIS_INLINE VoxelIndex moved(int axis, int by) const {
    return {
        {at[0] + (axis == 0 ? by : 0), at[1] + (axis == 1 ? by : 0), at[2] + (axis == 2 ? by : 0)}};
  }
};

/// The voxels from `first` up to, but not including, `last`.
struct VoxelBox {
  int first[3];
  int last[3];

  KORDIS_INLINE std::int64_t size(int d) const {
    return last[d] > first[d] ? last[d] - first[d] : 0;
  }
  KORDIS_INLINE std::int64_t count() const { return size(0) * size(1) * size(2); }

  VoxelBox within(VoxelBox box) const {
    for (int d = 0; d < 3; ++d) {
      box.first[d] = std::max(box.first[d], first[d]);
      box.last[d] = std::min(box.last[d], last[d]);
    }
    return box;
  }
};

/// A grid as kernels see it, with its axes sorted so that the first is the fastest in memory.
/// A 2D grid is one voxel of unit thickness deep.
struct Lattice {
  int dimensions;
  int view_axis[3];
  int size[3];
  int radius[3];  ///< of the stencil; 0 where there is one layer
  bool periodic[3];
  VoxelBox owned;
  Vec3d origin;
  Vec3d step[3];
  Vec3d dual[3];  ///< the gradient of each index
  double voxel_volume;
  DerivativeStencil stencil;

  /// The index that stands in for one beyond an edge.
  KORDIS_INLINE int folded(int d, int i) const {
    if (i >= 0 && i < size[d]) return i;
    if (periodic[d]) return (i % size[d] + size[d]) % size[d];
    return i < 0 ? 0 : size[d] - 1;
  }

  KORDIS_INLINE Vec3d offset(Vec3d const& index) const {
    return index.x * step[0] + index.y * step[1] + index.z * step[2];
  }
  KORDIS_INLINE Vec3d position(VoxelIndex const& v) const {
    return origin + offset({1.0 * v.at[0], 1.0 * v.at[1], 1.0 * v.at[2]});
  }
  /// From derivatives by index.
  KORDIS_INLINE Vec3d gradient(Vec3d const& slope) const {
    return slope.x * dual[0] + slope.y * dual[1] + slope.z * dual[2];
  }

  double shortest_step() const {
    return std::min({norm(step[0]), norm(step[1]), norm(step[dimensions - 1])});
  }
  double longest_step() const {
    return std::max({norm(step[0]), norm(step[1]), norm(step[dimensions - 1])});
  }

  /// `box` with a margin of `radii` stencils, and all of any axis that it wraps around.
  VoxelBox grown(VoxelBox box, int radii) const {
    if (box.count() == 0) return box;
    for (int d = 0; d < 3; ++d) {
      box.first[d] -= radii * radius[d];
      box.last[d] += radii * radius[d];
      bool const wraps = periodic[d] && (box.first[d] < 0 || box.last[d] > size[d]);
      box.first[d] = wraps ? 0 : std::max(box.first[d], 0);
      box.last[d] = wraps ? size[d] : std::min(box.last[d], size[d]);
    }
    return box;
  }
};

template <class View>
Lattice make_lattice(VoxelGrid const& grid, View const& samples, int genus) {
  constexpr int rank = static_cast<int>(View::rank);
  Lattice lattice{};
  lattice.dimensions = rank;
  lattice.stencil = wavelet_stencil(genus);
  lattice.origin = vec(grid.origin);
  auto const steps = checked_steps(grid, rank);
  std::array order{0, 1, 2};
  auto const slowness = [&](int a) { return samples.extent(a) > 1 ? samples.stride(a) : SIZE_MAX; };
  std::stable_sort(order.begin(), order.begin() + rank,
                   [&](int a, int b) { return slowness(a) < slowness(b); });
  for (int d = 0; d < 3; ++d) {
    int const a = lattice.view_axis[d] = order[d];
    if (samples.extent(a) > std::size_t{1} << 30U) {
      throw InputError(text("axis ", a, " has ", samples.extent(a), " voxels; the limit is 2^30"));
    }
    int const size = lattice.size[d] = samples.extent_int(a);
    auto const [low, high] = grid.ghosts[a];
    lattice.periodic[d] = grid.edges[a] == GridEdge::periodic;
    if (low < 0 || high < 0 || low > size - high) {
      throw InputError(text("axis ", a, " has ", size, " layers, which cannot hold ", low, " and ",
                            high, " ghosts"));
    }
    if (lattice.periodic[d] && low + high > 0) {
      throw InputError(text("axis ", a, " is periodic and has ghosts; make it open, and fill the ",
                            "ghosts from the far end"));
    }
    lattice.owned.first[d] = low;
    lattice.owned.last[d] = size - high;
    lattice.radius[d] = size > 1 ? lattice.stencil.radius : 0;
    lattice.step[d] = steps[a];
  }
  auto const& step = lattice.step;
  double const determinant = dot(step[0], cross(step[1], step[2]));
  lattice.voxel_volume = std::abs(determinant);
  for (int d = 0; d < 3; ++d) {
    lattice.dual[d] = (1 / determinant) * cross(step[(d + 1) % 3], step[(d + 2) % 3]);
  }
  return lattice;
}

/// Values by a lattice's indices. With the layout gone, one kernel serves all views of a type.
template <class T>
struct Samples {
  T const* data;
  std::int64_t stride[3];
  std::int64_t start = 0;  ///< where voxel (0, 0, 0) would be

  KORDIS_INLINE std::int64_t offset(VoxelIndex const& v) const {
    return start + v.at[0] * stride[0] + v.at[1] * stride[1] + v.at[2] * stride[2];
  }
  KORDIS_INLINE T const* address(VoxelIndex const& v) const { return data + offset(v); }

  /// The derivatives by index.
  KORDIS_OUTLINED Vec3d slope(Lattice const& lattice, VoxelIndex const& v) const {
    T const* const here = address(v);
    return {derivative(lattice, here, 0, v.at[0]), derivative(lattice, here, 1, v.at[1]),
            derivative(lattice, here, 2, v.at[2])};
  }

  KORDIS_INLINE double derivative(Lattice const& lattice, T const* here, int d, int i) const {
    int const radius = lattice.radius[d];
    if (i < radius || i + radius >= lattice.size[d]) return near_edge(lattice, here, d, i);
    double sum = 0;
    for (int k = 1; k <= radius; ++k) {
      sum += lattice.stencil.weights[k - 1] *
             (static_cast<double>(here[k * stride[d]]) - static_cast<double>(here[-k * stride[d]]));
    }
    return sum;
  }

  /// Beyond an open edge the field is mirrored through its last value, which keeps its slope.
  KORDIS_OUTLINED double near_edge(Lattice const& lattice, T const* here, int d, int i) const {
    auto const stored = [&](int m) {
      return static_cast<double>(here[(lattice.folded(d, m) - i) * stride[d]]);
    };
    auto const extended = [&](int m) {
      int const end = lattice.folded(d, m);
      return lattice.periodic[d] || end == m ? stored(m) : 2 * stored(end) - stored(2 * end - m);
    };
    double sum = 0;
    for (int k = 1; k <= lattice.radius[d]; ++k) {
      sum += lattice.stencil.weights[k - 1] * (extended(i + k) - extended(i - k));
    }
    return sum;
  }
};

template <class Exec, class View>
Samples<ValueOf<View>> samples_of(Lattice const& lattice, View const& view) {
  static_assert(usable_views<Exec, 2, View> || usable_views<Exec, 3, View>,
                "samples must be a view of rank 2 or 3 that the execution space can reach");
  static_assert(std::is_arithmetic_v<ValueOf<View>>, "samples must be numbers");
  Samples<ValueOf<View>> samples{device_pointer<Exec>(view), {}};
  for (int d = 0; d < 3; ++d) {
    int const a = lattice.view_axis[d];
    require_extent("samples", view, a, lattice.size[d]);
    if (a < static_cast<int>(View::rank)) samples.stride[d] = view.stride(a);
  }
  return samples;
}

/// Part of a row of voxels.
struct Stretch {
  std::int64_t first;
  std::int64_t last;
  int j;
  int k;
};

/// Shares out the columns of a box's rows: a CPU thread takes a whole row, and a GPU thread one
/// column, so that neighbouring threads touch neighbouring memory.
template <class Exec>
struct RowWork {
  VoxelBox box;

  std::int64_t count() const {
    return runs_on_host<Exec> && box.size(0) > 0 ? box.size(1) * box.size(2) : box.count();
  }

  KORDIS_INLINE Stretch operator[](std::int64_t item) const {
    Stretch stretch{box.first[0], box.last[0], 0, 0};
    if constexpr (!runs_on_host<Exec>) {
      stretch.first += item % box.size(0);
      stretch.last = stretch.first + 1;
      item /= box.size(0);
    }
    stretch.j = box.first[1] + static_cast<int>(item % box.size(1));
    stretch.k = box.first[2] + static_cast<int>(item / box.size(1));
    return stretch;
  }
};

}  // namespace kordis::detail
