#pragma once

// The flux through a face is a two-point difference along its normal, plus a least-squares gradient
// along the face. That gradient is fitted to the four links of each of the two cells; a link across
// the boundary goes to the cell's mirror image, which states the no-flux condition.

#include <cstdint>

#include "kordis/fem/detail/tensors.hpp"
#include "kordis/fem/tet.hpp"
#include "kordis/tissue/detail/tet_neighbours.hpp"

namespace kordis::detail {

/// Each cell's centroid, its diffusion tensor, and the normal matrix of its links.
template <class Exec>
struct VolumeGeometry {
  enum Start { diffusivity = 3, fit = 9, columns = 15 };
  Rows<double, columns, Exec> values;

  KORDIS_INLINE Vec3<double> centre(std::int64_t cell) const {
    return load_row<double>(values, cell);
  }
  KORDIS_INLINE Tensor3 tensor(std::int64_t cell, int start) const {
    double const* const t = &values(cell, start);
    return {t[0], t[1], t[2], t[3], t[4], t[5]};
  }
  KORDIS_INLINE void set(std::int64_t cell, int start, Tensor3 const& a) const {
    double const parts[] = {a.xx, a.yy, a.zz, a.xy, a.xz, a.yz};
    for (int k = 0; k < 6; ++k) values(cell, start + k) = parts[k];
  }
};

template <class Exec, class Points, class Diffusivity>
VolumeGeometry<Exec> volume_geometry(Exec const& exec, Points const& points,
                                     TetCells<Exec> const& cells, Diffusivity const& diffusivity) {
  using Geometry = VolumeGeometry<Exec>;
  Geometry const geometry{zeros<Rows<double, Geometry::columns, Exec>>(
      exec, "kordis::tissue::volume_geometry", length(cells.across))};
  auto const corners = cells.corners;
  auto const across = cells.across;
  auto const tet_of_cell = cells.numbering.point_of_row;
  Kokkos::parallel_for(
      "kordis::tissue::cell_centres", range(exec, length(corners)),
      KOKKOS_LAMBDA(std::int64_t cell) {
        store_row(geometry.values, cell, tet_centre(points, corners, cell));
        geometry.set(cell, Geometry::diffusivity, diffusivity(tet_of_cell(cell)));
      });
  update_ghosts(exec, cells.numbering.halo, geometry.values);
  Kokkos::parallel_for(
      "kordis::tissue::cell_fits", range(exec, length(corners)), KOKKOS_LAMBDA(std::int64_t cell) {
        auto const tet = linear_tet<double>(points, corners, cell);
        Tensor3 const d = geometry.tensor(cell, Geometry::diffusivity);
        Tensor3 const metric = inverse(d);
        Tensor3 fit{0, 0, 0, 0, 0, 0};
        for (int k = 0; k < 4; ++k) {
          // A link's length cancels against its weight, so the mirror image needs only its
          // direction.
          auto const link = across(cell, k) >= 0
                                ? geometry.centre(across(cell, k)) - geometry.centre(cell)
                                : d * tet.basis_gradient[k];
          fit = plus_outer(fit, 1 / dot(link, metric * link), link);
        }
        geometry.set(cell, Geometry::fit, fit);
      });
  update_ghosts(exec, cells.numbering.halo, geometry.values);
  return geometry;
}

/// One row of at most 17 entries, kept sorted.
struct VolumeRow {
  std::int32_t columns[17];
  double values[17];
  int count = 0;

  KORDIS_INLINE void add(std::int32_t column, double value) {
    add_sorted(columns, values, count, column, value);
  }

  /// Adds coefficient (V_to - V_from) to the cell's rate of gain, which is minus K V.
  KORDIS_INLINE void add_difference(std::int32_t from, std::int32_t to, double coefficient) {
    add(to, -coefficient);
    add(from, coefficient);
  }
};

template <class Exec, class Points>
KORDIS_INLINE void volume_row(Points const& points, Rows<std::int32_t, 4, Exec> const& corners,
                              Rows<std::int32_t, 4, Exec> const& across,
                              VolumeGeometry<Exec> const& geometry, std::int32_t cell,
                              VolumeRow& row) {
  using Geometry = VolumeGeometry<Exec>;
  auto const tet = linear_tet<double>(points, corners, cell);
  row.add(cell, 0);
  for (int k = 0; k < 4; ++k) {
    std::int32_t const other = across(cell, k);
    if (other < 0) continue;
    double const inverse_height = norm(tet.basis_gradient[k]);
    auto const normal = (-1 / inverse_height) * tet.basis_gradient[k];
    double const area = 3 * tet.volume * inverse_height;
    auto const between = geometry.centre(other) - geometry.centre(cell);
    double const depth = 0.25 / inverse_height;
    auto const here = geometry.tensor(cell, Geometry::diffusivity) * normal;
    auto const there = geometry.tensor(other, Geometry::diffusivity) * normal;
    double const a = dot(normal, here) / depth;
    double const b = dot(normal, there) / (dot(normal, between) - depth);
    double const two_point = a * b / (a + b);
    auto const along_face = (1 / (a + b)) * (b * here + a * there) - two_point * between;
    row.add_difference(cell, other, area * two_point);

    Tensor3 const p = geometry.tensor(cell, Geometry::fit);
    Tensor3 const q = geometry.tensor(other, Geometry::fit);
    auto const y =
        inverse({p.xx + q.xx, p.yy + q.yy, p.zz + q.zz, p.xy + q.xy, p.xz + q.xz, p.yz + q.yz}) *
        along_face;
    for (int side = 0; side < 2; ++side) {
      std::int32_t const from = side == 0 ? cell : other;
      Tensor3 const metric = inverse(geometry.tensor(from, Geometry::diffusivity));
      for (int j = 0; j < 4; ++j) {
        std::int32_t const to = across(from, j);
        if (to < 0) continue;
        auto const link = geometry.centre(to) - geometry.centre(from);
        row.add_difference(from, to, area * dot(y, link) / dot(link, metric * link));
      }
    }
  }
}

template <class Exec, class Points>
CsrMatrix<Exec> assemble_volumes(Exec const& exec, Points const& points,
                                 TetCells<Exec> const& cells,
                                 VolumeGeometry<Exec> const& geometry) {
  auto const corners = cells.corners;
  auto const across = cells.across;
  auto const counts = uninitialized<Array<std::int64_t, Exec>>(exec, "kordis::sparse::offsets",
                                                               length(corners) + 1);
  Kokkos::parallel_for(
      "kordis::tissue::count_volume_rows", range(exec, length(corners)),
      KOKKOS_LAMBDA(std::int64_t cell) {
        VolumeRow row;
        row.add(static_cast<std::int32_t>(cell), 0);
        for (int k = 0; k < 4; ++k) {
          if (across(cell, k) < 0) continue;
          row.add(across(cell, k), 0);
          for (int j = 0; j < 4; ++j) {
            if (across(across(cell, k), j) >= 0) row.add(across(across(cell, k), j), 0);
          }
        }
        counts(cell) = row.count;
      });
  auto const matrix = csr_with_counts<double>(exec, counts);
  Kokkos::parallel_for(
      "kordis::tissue::assemble_volumes", range(exec, length(corners)),
      KOKKOS_LAMBDA(std::int64_t cell) {
        VolumeRow row;
        volume_row<Exec>(points, corners, across, geometry, static_cast<std::int32_t>(cell), row);
        for (int k = 0; k < row.count; ++k) {
          matrix.columns(matrix.offsets(cell) + k) = row.columns[k];
          matrix.values(matrix.offsets(cell) + k) = row.values[k];
        }
      });
  return matrix;
}

}  // namespace kordis::detail
