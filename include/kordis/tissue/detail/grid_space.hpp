#pragma once

// Multilinear elements on a grid. With Gauss points they are the usual finite elements. With the
// corners as quadrature points they are centred differences, in a form that is symmetric,
// conserves charge, and has the cross terms in its no-flux condition.

#include <cstdint>

#include "kordis/parallel/grid_block.hpp"
#include "kordis/tissue/conductivity.hpp"
#include "kordis/tissue/detail/nodal.hpp"

namespace kordis::detail {

/// How far inside a voxel's corners its quadrature points lie, as a share of its sides.
inline constexpr double at_corners = 0;
inline constexpr double at_gauss_points = 0.21132486540518712;

/// The eight corners, or quadrature points, of a voxel are bit patterns. Axes with one node have no
/// bit.
struct Voxel {
  GridShape grid;
  double inset;
  int axes;

  static Voxel of(GridShape const& grid, double inset) {
    int axes = 0;
    for (int d = 0; d < 3; ++d) axes |= grid.whole.size(d) > 1 ? 1 << d : 0;
    return {grid, inset, axes};
  }

  KORDIS_INLINE bool has(int corner) const { return (corner & ~axes) == 0; }

  KORDIS_INLINE double point_weight() const {
    double weight = 1;
    for (int d = 0; d < 3; ++d) weight *= has(1 << d) ? grid.spacing[d] / 2 : 1;
    return weight;
  }

  KORDIS_INLINE double basis(int corner, int point, Vec3<double>& gradient) const {
    double value[3];
    double slope[3];
    for (int d = 0; d < 3; ++d) {
      value[d] = !has(1 << d) ? 1 : (((corner ^ point) >> d & 1) == 0 ? 1 - inset : inset);
      slope[d] = !has(1 << d) ? 0 : ((corner >> d & 1) != 0 ? 1 : -1) / grid.spacing[d];
    }
    gradient = {slope[0] * value[1] * value[2], value[0] * slope[1] * value[2],
                value[0] * value[1] * slope[2]};
    return value[0] * value[1] * value[2];
  }

  /// The lowest node of the voxel of which `node` is this corner; false if there is no such voxel.
  KORDIS_INLINE bool around(int const (&node)[3], int corner, int (&lowest)[3]) const {
    int highest[3];
    for (int d = 0; d < 3; ++d) {
      lowest[d] = node[d] - (corner >> d & 1);
      highest[d] = lowest[d] + (axes >> d & 1);
    }
    return has(corner) && grid.whole.holds(lowest) && grid.whole.holds(highest);
  }

  KORDIS_INLINE Vec3<double> centre(int const (&lowest)[3]) const {
    return grid.position(lowest) + 0.5 * Vec3<double>{has(1) ? grid.spacing.x : 0,
                                                      has(2) ? grid.spacing.y : 0,
                                                      has(4) ? grid.spacing.z : 0};
  }
};

template <class Exec>
struct GridMatrices {
  CsrMatrix<Exec> stiffness;
  CsrMatrix<Exec> mass;  ///< with the same entries
  Array<double, Exec> lumped_mass;
};

/// Complete rows for the owned nodes, and empty ones for the other local points. At corners
/// the mass is there only if asked for, and is that of linear segments along each axis.
template <class Exec, class Tensor>
GridMatrices<Exec> assemble_grid(Exec const& exec, GridShape const& grid, Tensor const& tensor,
                                 double inset, bool with_mass = false) {
  auto const voxel = Voxel::of(grid, inset);
  auto const counts = uninitialized<Array<std::int64_t, Exec>>(exec, "kordis::sparse::offsets",
                                                               grid.local.count() + 1);
  auto const neighbourhood = KOKKOS_LAMBDA(int const(&node)[3]) {
    Cuboid near{};
    for (int d = 0; d < 3; ++d) {
      near.first[d] = node[d] > 0 ? node[d] - 1 : 0;
      near.last[d] = node[d] + 1 < grid.whole.last[d] ? node[d] + 2 : node[d] + 1;
    }
    return near;
  };
  Kokkos::parallel_for(
      "kordis::tissue::count_grid_rows", range(exec, grid.local.count()),
      KOKKOS_LAMBDA(std::int64_t v) {
        int node[3];
        grid.local.locate(v, node);
        counts(v) = grid.owned.holds(node) ? neighbourhood(node).count() : 0;
      });
  auto const k = csr_with_counts<double>(exec, counts);
  auto const m = zeros<Array<double, Exec>>(exec, "kordis::tissue::mass_matrix",
                                            inset > 0 || with_mass ? length(k.values) : 0);
  auto const lumped = zeros<Array<double, Exec>>(exec, "kordis::tissue::mass", grid.local.count());
  Kokkos::parallel_for(
      "kordis::tissue::assemble_grid", range(exec, grid.owned.count()),
      KOKKOS_LAMBDA(std::int64_t i) {
        int node[3];
        int lowest[3];
        grid.owned.locate(i, node);
        std::int64_t const v = grid.local.number(node);
        Cuboid const near = neighbourhood(node);
        for (int own = 0; own < 8; ++own) {
          if (!voxel.around(node, own, lowest)) continue;
          SymmetricTensor<double> const d = tensor(voxel.centre(lowest));
          // A voxel that does not conduct is no tissue, and has no mass.
          double const weight = d.xx + d.yy + d.zz == 0 ? 0 : voxel.point_weight();
          // A mass that is not a number marks a bad tensor for the caller.
          lumped(v) += is_usable(d) ? weight : math::sqrt(-1.0 - weight);
          for (int point = 0; point < 8; ++point) {
            if (!voxel.has(point)) continue;
            Vec3<double> gradient;
            double const value = weight * voxel.basis(own, point, gradient);
            auto const flux = weight * (d * gradient);
            for (int other = 0; other < 8; ++other) {
              if (!voxel.has(other)) continue;
              int const to[3] = {lowest[0] + (other & 1), lowest[1] + (other >> 1 & 1),
                                 lowest[2] + (other >> 2)};
              std::int64_t const at = k.offsets(v) + near.number(to);
              double const other_value = voxel.basis(other, point, gradient);
              k.columns(at) = static_cast<std::int32_t>(grid.local.number(to));
              k.values(at) += dot(flux, gradient);
              if (inset > 0) {
                m(at) += value * other_value;
              } else if (int const axes = own ^ other; with_mass && (axes & (axes - 1)) == 0) {
                m(at) += axes != 0 ? value / 3 : 0;  // the diagonal is implied
              }
            }
          }
        }
      });
  std::int64_t const bad = first_where(
      exec, length(lumped), KOKKOS_LAMBDA(std::int64_t v) { return !(lumped(v) >= 0); });
  if (bad >= 0) {
    int node[3];
    grid.local.locate(bad, node);
    throw InputError(text("a voxel at ", grid.position(node), bad_tensor_advice));
  }
  return {k, {k.offsets, k.columns, m}, lumped};
}

/// Collective. Also gives the `mass`, unless that is null.
template <class Exec, class Tensor>
Discretisation<Exec> grid_discretisation(Exec const& exec, GridBlock const& block,
                                         Tensor const& tensor, double inset,
                                         CsrMatrix<Exec>* mass) {
  GridMatrices<Exec> local;
  check_collectively(block.partition().communicator(), [&] {
    local = assemble_grid(exec, block.shape(), tensor, inset, mass != nullptr);
  });
  if (mass != nullptr) *mass = local.mass;
  return nodal_discretisation<Exec>(exec, block.points(exec), block.partition(), local.stiffness,
                                    local.lumped_mass);
}

}  // namespace kordis::detail
