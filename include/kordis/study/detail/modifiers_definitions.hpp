#pragma once

#include <cmath>
#include <cstdint>

#include "kordis/fem/detail/checks.hpp"
#include "kordis/study/modifiers.hpp"

namespace kordis {
namespace detail {

inline void require_valid(Grade const& grade) {
  if (!std::isfinite(grade.to - grade.from) || grade.to == grade.from) {
    throw InputError(text("a grade needs two different, finite ends, but is from ", grade.from,
                          " to ", grade.to));
  }
}

/// Multiplies each strength that is not 0 by `at_point(v)` or `in_element(e)`.
template <class Exec, class AtPoint, class InElement>
void weaken(Exec const& exec, Strengths<Exec> const& strengths, AtPoint const& at_point,
            InElement const& in_element) {
  auto const points = strengths.points;
  auto const elements = strengths.elements;
  Kokkos::parallel_for(
      "kordis::study::grade", range(exec, length(points) + length(elements)),
      KOKKOS_LAMBDA(std::int64_t i) {
        std::int64_t const e = i - length(points);
        auto& strength = e < 0 ? points(i) : elements(e);
        if (strength != 0) strength *= e < 0 ? at_point(i) : in_element(e);
      });
}

template <class Exec, class Tets>
void require_tets_of(Tets const& tets, Strengths<Exec> const& strengths) {
  static_assert(usable_views<Exec, 2, Tets> && std::is_integral_v<ValueOf<Tets>>);
  require_extent("tets", tets, 1, 4);
  if (length(strengths.elements) > 0) require_extent("tets", tets, 0, length(strengths.elements));
}

}  // namespace detail

template <class Exec>
Strengths<Exec> full_strengths(Exec const& exec, Selection<Exec> const& selection) {
  return {detail::converted<double>(exec, "kordis::study::strengths", selection.points),
          detail::converted<double>(exec, "kordis::study::strengths", selection.elements)};
}

template <class Exec, class Points, class Tets, class Coordinate>
void grade_by_position(Exec const& exec, Points const& points, Tets const& tets,
                       Coordinate const& coordinate, Grade const& grade,
                       Strengths<Exec> const& strengths) {
  using namespace detail;
  require_mesh<Exec>(points, tets);
  require_tets_of(tets, strengths);
  require_extent("points", points, 0, length(strengths.points));
  require_valid(grade);
  weaken(
      exec, strengths,
      KOKKOS_LAMBDA(std::int64_t v) { return grade(coordinate(load_row<double>(points, v))); },
      KOKKOS_LAMBDA(std::int64_t e) { return grade(coordinate(tet_centre(points, tets, e))); });
}

template <class Exec, class Coordinate>
void grade_by_position(Exec const& exec, GridBlock const& block, Coordinate const& coordinate,
                       Grade const& grade, Strengths<Exec> const& strengths) {
  using namespace detail;
  auto const voxel = Voxel::of(block.shape(), at_corners);
  require_extent("strengths.points", strengths.points, 0, voxel.grid.local.count());
  if (length(strengths.elements) > 0)
    require_extent("strengths.elements", strengths.elements, 0, voxel.grid.local.count());
  require_valid(grade);
  weaken(
      exec, strengths,
      KOKKOS_LAMBDA(std::int64_t v) {
        int node[3];
        voxel.grid.local.locate(v, node);
        return grade(coordinate(voxel.grid.position(node)));
      },
      KOKKOS_LAMBDA(std::int64_t v) {
        int node[3];
        voxel.grid.local.locate(v, node);
        return grade(coordinate(voxel.centre(node)));
      });
}

template <class Exec, class Tets, class Field>
void grade_by_field(Exec const& exec, Tets const& tets, Field const& field, Grade const& grade,
                    Strengths<Exec> const& strengths) {
  using namespace detail;
  static_assert(usable_views<Exec, 1, Field>);
  require_tets_of(tets, strengths);
  require_extent("field", field, 0, length(strengths.points));
  require_valid(grade);
  weaken(
      exec, strengths,
      KOKKOS_LAMBDA(std::int64_t v) { return grade(static_cast<double>(field(v))); },
      KOKKOS_LAMBDA(std::int64_t e) { return grade(CornerList{corners_of(tets, e)}.mean(field)); });
}

template <class Exec, class Tets, class Field>
void grade_by_tet_field(Exec const& exec, Tets const& tets, Partition const& partition,
                        Field const& field, Grade const& grade, Strengths<Exec> const& strengths) {
  using namespace detail;
  static_assert(usable_views<Exec, 1, Field>);
  std::int64_t const points = partition.local_points();
  Incidence<Exec> around;
  check_collectively(partition.communicator(), [&] {
    require_tets_of(tets, strengths);
    require_extent("field", field, 0, length(tets));
    require_extent("strengths.points", strengths.points, 0, points);
    require_valid(grade);
    around = incidence(exec, tets, points);
  });
  auto const in_tet = KOKKOS_LAMBDA(std::int64_t e) {
    return grade(static_cast<double>(field(e)));
  };
  auto const sums = zeros<Array<double, Exec>>(exec, "kordis::study::sums", points);
  auto const counts = zeros<Array<double, Exec>>(exec, "kordis::study::counts", points);
  Kokkos::parallel_for(
      "kordis::study::sum_grades", range(exec, points), KOKKOS_LAMBDA(std::int64_t v) {
        for (auto k = around.offsets(v); k < around.offsets(v + 1); ++k) {
          double const share = in_tet(around.tets(k));
          if (!(share >= 0)) continue;
          sums(v) += share;
          counts(v) += 1;
        }
      });
  combine_shared(exec, partition.data().halo, sums);
  combine_shared(exec, partition.data().halo, counts);
  weaken(
      exec, strengths, KOKKOS_LAMBDA(std::int64_t v) { return sums(v) / counts(v); }, in_tet);
  exec.fence();
}

template <class Exec, class Strength, class Values>
void apply_modifier(Exec const& exec, Strength const& strength, double factor,
                    Values const& values) {
  using namespace detail;
  static_assert(usable_views<Exec, 1, Strength, Values>);
  require_extent("values", values, 0, length(strength));
  require_not_negative("the factor", factor);
  Kokkos::parallel_for(
      "kordis::study::apply_modifier", range(exec, length(values)), KOKKOS_LAMBDA(std::int64_t i) {
        // This form is exact at both ends.
        auto const share = static_cast<double>(strength(i));
        values(i) *= static_cast<ValueOf<Values>>((1 - share) + share * factor);
      });
}

}  // namespace kordis
