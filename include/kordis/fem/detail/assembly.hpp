#pragma once

#include <cstdint>

#include "kordis/core/detail/views.hpp"
#include "kordis/fem/assembly.hpp"
#include "kordis/fem/detail/checks.hpp"
#include "kordis/fem/detail/corners.hpp"

namespace kordis {
namespace detail {

/// Finds a column in a row by its last bits, which mostly tell the row's columns apart.
class RowIndex {
 public:
  KORDIS_INLINE void note(std::int32_t column, int place) { hint(column) = as_hint(place); }

  /// Appends the column unless it is there. Either way it writes to `row[count]`, which spares a
  /// branch that could not be predicted.
  KORDIS_INLINE void insert(std::int32_t* row, int& count, std::int32_t column) {
    int const known = hint(column);
    bool is_new = known == 0;
    row[count] = column;
    if (row[is_new ? count : known - 1] != column) {
      is_new = true;
      KORDIS_KEEP_LOOP
      for (int k = 0; k < count; ++k) is_new = is_new && row[k] != column;
    }
    hint(column) = is_new ? as_hint(count) : static_cast<std::uint8_t>(known);
    count += is_new ? 1 : 0;
  }

  /// Of a column that has been noted, in a sorted row.
  KORDIS_INLINE int place(std::int32_t const* row, int count, std::int32_t column) {
    int const guess = hint(column) - 1;
    return row[guess] == column ? guess : sorted_place(row, count, column);
  }

 private:
  static constexpr int slots = 512;
  KORDIS_INLINE static std::uint8_t as_hint(int place) {
    return static_cast<std::uint8_t>(place < 255 ? place + 1 : 255);
  }
  KORDIS_INLINE std::uint8_t& hint(std::int32_t column) { return hints_[column & (slots - 1)]; }

  std::uint8_t hints_[slots] = {};
};

/// Copies distinct columns in ascending order. A copy of fixed length makes the rank of each a few
/// vector comparisons, with no branch to mispredict.
KORDIS_INLINE void copy_sorted(std::int32_t const* row, int count, std::int32_t* sorted) {
  constexpr int usual = 32;
  if (count > usual) {
    for (int j = 0; j < count; ++j) sorted[sorted_place(row, count, row[j])] = row[j];
    return;
  }
  std::int32_t padded[usual];
  int below[usual] = {};
  for (int k = 0; k < usual; ++k) padded[k] = k < count ? row[k] : 0;
  for (int j = 0; j < count; ++j) {
    KORDIS_KEEP_LOOP
    for (int k = 0; k < usual; ++k) below[k] += row[j] < padded[k] ? 1 : 0;
  }
  for (int j = 0; j < count; ++j) sorted[below[j]] = row[j];
}

/// A matrix of zeros with an entry for each pair of points that share a tet.
template <class Real, class Exec, class Tets>
CsrMatrix<Exec, Real> point_graph(Exec const& exec, Tets const& tets,
                                  Incidence<Exec> const& around) {
  std::int64_t const points = length(around.offsets) - 1;
  auto const counts =
      uninitialized<Array<std::int64_t, Exec>>(exec, "kordis::sparse::offsets", points + 1);
  // A point has at most two more neighbours than tets, unless those touch only in edges or in the
  // point itself. Only then is there room for three for each tet.
  constexpr std::int64_t spare = 8;
  Array<std::int32_t, Exec> listed;
  std::int64_t each = -1;
  for (std::int64_t overflows = 1; overflows > 0;) {
    each += 2;
    listed = {};
    listed = uninitialized<Array<std::int32_t, Exec>>(exec, "kordis::fem::neighbours",
                                                      each * length(around.tets) + spare * points);
    Kokkos::parallel_reduce(
        "kordis::fem::list_neighbours", range(exec, points),
        KOKKOS_LAMBDA(std::int64_t v, std::int64_t & failed) {
          auto* const row = device_pointer<Exec>(listed) + each * around.offsets(v) + spare * v;
          auto const room = each * (around.offsets(v + 1) - around.offsets(v)) + spare;
          int count = 0;
          RowIndex index;
          index.insert(row, count, static_cast<std::int32_t>(v));
          auto k = around.offsets(v);
          for (; k < around.offsets(v + 1) && count + 4 <= room; ++k) {
            auto const e = around.tets(k);
            for (int corner = 0; corner < tets.extent_int(1); ++corner)
              index.insert(row, count, static_cast<std::int32_t>(tets(e, corner)));
          }
          counts(v) = count;
          failed += k < around.offsets(v + 1) ? 1 : 0;
        },
        overflows);
  }
  auto const graph = csr_with_counts<Real>(exec, counts);
  Kokkos::parallel_for(
      "kordis::fem::sort_neighbours", range(exec, points), KOKKOS_LAMBDA(std::int64_t v) {
        auto const* const row = device_pointer<Exec>(listed) + each * around.offsets(v) + spare * v;
        auto const count = static_cast<int>(graph.offsets(v + 1) - graph.offsets(v));
        copy_sorted(row, count, device_pointer<Exec>(graph.columns) + graph.offsets(v));
      });
  return graph;
}

}  // namespace detail

template <class Real, class Exec, class Points, class Tets, class Tensor>
CsrMatrix<Exec, Real> assemble_stiffness(Exec const& exec, Points const& points, Tets const& tets,
                                         Tensor const& tensor, CrossSections const& sections) {
  detail::require_simplices<Exec>(points, tets);
  auto const around = detail::incidence(exec, tets, detail::length(points));
  detail::require_volumes(exec, points, tets);
  auto const matrix = detail::point_graph<Real>(exec, tets, around);
  Kokkos::parallel_for(
      "kordis::fem::assemble_stiffness", detail::range(exec, detail::length(points)),
      KOKKOS_LAMBDA(std::int64_t v) {
        auto const* const columns =
            detail::device_pointer<Exec>(matrix.columns) + matrix.offsets(v);
        auto* const values = detail::device_pointer<Exec>(matrix.values) + matrix.offsets(v);
        auto const count = static_cast<int>(matrix.offsets(v + 1) - matrix.offsets(v));
        auto const here = detail::load_row<double>(points, v);
        detail::RowIndex index;
        for (int j = 0; j < count; ++j) index.note(columns[j], j);
        double diagonal = 0;
        for (auto k = around.offsets(v); k < around.offsets(v + 1); ++k) {
          auto const e = around.tets(k);
          auto const corners = corners_of(tets, e);
          int own = 0;
          for (int c = 3; c >= 0; --c) own = corners.point[c] == v ? c : own;
          std::int32_t other[3];
          for (int c = 0; c < 3; ++c)
            other[c] = static_cast<std::int32_t>(c < own ? corners.point[c] : corners.point[c + 1]);
          LinearSimplex<double> const tet(corners.count, here,
                                          detail::load_row<double>(points, other[0]),
                                          detail::load_row<double>(points, other[1]),
                                          detail::load_row<double>(points, other[2]), sections);
          auto const flux = tet.volume * (tensor(e) * tet.basis_gradient[0]);
          for (int c = 0; c < 3; ++c) {
            double const coupling = dot(flux, tet.basis_gradient[c + 1]);
            values[index.place(columns, count, other[c])] += static_cast<Real>(coupling);
            diagonal -= coupling;
          }
        }
        values[index.place(columns, count, static_cast<std::int32_t>(v))] =
            static_cast<Real>(diagonal);
      });
  return matrix;
}

template <class Real, class Exec, class Points, class Tets>
CsrMatrix<Exec, Real> assemble_mass(Exec const& exec, Points const& points, Tets const& tets,
                                    CrossSections const& sections) {
  detail::require_simplices<Exec>(points, tets);
  auto const around = detail::incidence(exec, tets, detail::length(points));
  auto const matrix = detail::point_graph<Real>(exec, tets, around);
  Kokkos::parallel_for(
      "kordis::fem::assemble_mass", detail::range(exec, detail::length(points)),
      KOKKOS_LAMBDA(std::int64_t v) {
        std::int64_t const first = matrix.offsets(v);
        auto const count = static_cast<int>(matrix.offsets(v + 1) - first);
        for (auto k = around.offsets(v); k < around.offsets(v + 1); ++k) {
          auto const corners = corners_of(tets, around.tets(k));
          double const volume = linear_simplex<double>(points, corners, sections).volume;
          for (int c = 0; c < corners.count; ++c) {
            auto const w = static_cast<std::int32_t>(corners.point[c]);
            matrix.values(first + detail::sorted_place(&matrix.columns(first), count, w)) +=
                static_cast<Real>((w == v ? 2 : 1) * volume /
                                  (corners.count * (corners.count + 1)));
          }
        }
      });
  return matrix;
}

template <class Exec, class Points, class Tets, class Mass>
void lumped_mass(Exec const& exec, Points const& points, Tets const& tets, Mass const& mass,
                 CrossSections const& sections) {
  detail::require_simplices<Exec>(points, tets);
  static_assert(detail::usable_views<Exec, 1, Mass>);
  detail::require_extent("mass", mass, 0, detail::length(points));
  auto const sums =
      detail::zeros<detail::Array<double, Exec>>(exec, "kordis::fem::mass", detail::length(points));
  detail::visit_corners(
      exec, "kordis::fem::lumped_mass", tets, detail::length(points),
      KOKKOS_LAMBDA(std::int64_t e) {
        auto const corners = corners_of(tets, e);
        return linear_simplex<double>(points, corners, sections).volume / corners.count;
      },
      KOKKOS_LAMBDA(std::int64_t v, double share) { sums(v) += share; });
  detail::copy_rows(exec, sums, mass);
}

}  // namespace kordis
