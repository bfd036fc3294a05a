#pragma once

#include <cstdint>
#include <vector>

#include "kordis/core/detail/atomics.hpp"
#include "kordis/fem/detail/incidence.hpp"
#include "kordis/study/places.hpp"
#include "kordis/tissue/detail/grid_space.hpp"

namespace kordis {
namespace detail {

/// The corners of a tet, or one point. A test of a place is written once for both.
struct CornerList : Corners {
  // As an aggregate with a base, this crashes nvcc 13.0.
  KORDIS_INLINE explicit CornerList(Corners const& corners) : Corners(corners) {}

  template <class Field>
  KORDIS_INLINE double mean(Field const& field) const {
    double sum = 0;
    for (int k = 0; k < count; ++k) sum += static_cast<double>(field(point[k]));
    return sum / count;
  }

  template <class Points>
  KORDIS_INLINE Vec3<double> centre(Points const& points) const {
    Vec3<double> sum;
    for (int k = 0; k < count; ++k) sum += load_row<double>(points, point[k]);
    return (1.0 / count) * sum;
  }

  /// The mean of two angles is wrong across the seam; that of two directions is not.
  template <class Angles>
  KORDIS_INLINE double mean_angle_deg(Angles const& angles) const {
    double cosine = 0;
    double sine = 0;
    for (int k = 0; k < count; ++k) {
      if constexpr (Angles::rank == 1) {
        cosine += math::cos(static_cast<double>(angles(point[k])) * pi / 180);
        sine += math::sin(static_cast<double>(angles(point[k])) * pi / 180);
      } else {
        cosine += angles(point[k], 0);
        sine += angles(point[k], 1);
      }
    }
    return math::atan2(sine / count, cosine / count) * 180 / pi;
  }
};

template <class List>
KORDIS_INLINE bool is_among(List const& list, double value) {
  for (std::int64_t k = 0; k < length(list); ++k) {
    if (list(k) == value) return true;
  }
  return false;
}

KORDIS_INLINE double within_one_turn(double angle_deg) {
  return angle_deg - 360 * math::floor(angle_deg / 360);
}

template <class Exec, class Tets>
void require_tets_of(Tets const& tets, Selection<Exec> const& selection) {
  static_assert(usable_views<Exec, 2, Tets> && std::is_integral_v<ValueOf<Tets>>);
  require_extent("tets", tets, 1, 4);
  if (length(selection.elements) > 0) require_extent("tets", tets, 0, length(selection.elements));
}

/// Unmarks the points and tets for whose `CornerList` `holds` is false.
template <class Exec, class Tets, class Test>
void narrow_selection(Exec const& exec, char const* label, Tets const& tets,
                      Selection<Exec> const& selection, Test const& holds) {
  require_tets_of(tets, selection);
  auto const points = selection.points;
  auto const elements = selection.elements;
  Kokkos::parallel_for(
      label, range(exec, length(points) + length(elements)), KOKKOS_LAMBDA(std::int64_t i) {
        std::int64_t const e = i - length(points);
        auto& mark = e < 0 ? points(i) : elements(e);
        if (mark == 0) return;
        CornerList const corners{e < 0 ? Corners{1, {i, i, i, i}} : corners_of(tets, e)};
        if (!holds(corners)) mark = 0;
      });
}

/// Collective. Not zero at the corners of the tets, on any rank, for which `wanted(e)` holds.
template <class Exec, class Tets, class Predicate>
Array<int, Exec> corners_where(Exec const& exec, Tets const& tets, Partition const& partition,
                               Predicate const& wanted) {
  auto const marks =
      zeros<Array<int, Exec>>(exec, "kordis::study::corners", partition.local_points());
  SharedArray<int, Exec> const shared = marks;
  Kokkos::parallel_for(
      "kordis::study::mark_corners", range(exec, length(tets)), KOKKOS_LAMBDA(std::int64_t e) {
        if (!wanted(e)) return;
        for (int k = 0; k < 4; ++k) shared(tets(e, k)) = 1;
      });
  combine_shared(exec, partition.data().halo, marks, BitOr{});
  return marks;
}

template <class Exec>
Selection<Exec> full_selection(Exec const& exec, std::int64_t points, std::int64_t elements) {
  using Marks = typename Selection<Exec>::Marks;
  auto const at_points = uninitialized<Marks>(exec, "kordis::study::selected_points", points);
  auto const in_elements = uninitialized<Marks>(exec, "kordis::study::selected_elements", elements);
  Kokkos::parallel_for(
      "kordis::study::select_all", range(exec, points + elements),
      KOKKOS_LAMBDA(std::int64_t i) { (i < points ? at_points(i) : in_elements(i - points)) = 1; });
  return {at_points, in_elements};
}

}  // namespace detail

template <class Exec, class Points, class Tets>
Selection<Exec> select_all(Exec const& exec, Points const& points, Tets const& tets) {
  detail::require_mesh<Exec>(points, tets);
  detail::require_corners(exec, tets, detail::length(points));
  return detail::full_selection(exec, detail::length(points), detail::length(tets));
}

template <class Exec>
Selection<Exec> select_all(Exec const& exec, GridBlock const& block) {
  using namespace detail;
  auto const voxel = Voxel::of(block.shape(), at_corners);
  auto const all = full_selection(exec, voxel.grid.local.count(), voxel.grid.local.count());
  Kokkos::parallel_for(
      "kordis::study::select_voxels", range(exec, length(all.elements)),
      KOKKOS_LAMBDA(std::int64_t v) {
        int node[3];
        int lowest[3];
        voxel.grid.local.locate(v, node);
        if (!voxel.around(node, 0, lowest)) all.elements(v) = 0;
      });
  return all;
}

template <class Exec, class Points, class Tets, class Shape>
void keep_inside(Exec const& exec, Points const& points, Tets const& tets, Shape const& shape,
                 Selection<Exec> const& selection) {
  using namespace detail;
  require_mesh<Exec>(points, tets);
  require_extent("points", points, 0, length(selection.points));
  narrow_selection(
      exec, "kordis::study::keep_inside", tets, selection,
      KOKKOS_LAMBDA(CornerList const& corners) { return shape(corners.centre(points)); });
}

template <class Exec, class Shape>
void keep_inside(Exec const& exec, GridBlock const& block, Shape const& shape,
                 Selection<Exec> const& selection) {
  using namespace detail;
  auto const voxel = Voxel::of(block.shape(), at_corners);
  auto const points = selection.points;
  auto const elements = selection.elements;
  require_extent("selection.points", points, 0, voxel.grid.local.count());
  if (length(elements) > 0) require_extent("selection.elements", elements, 0, length(points));
  Kokkos::parallel_for(
      "kordis::study::keep_inside", range(exec, length(points)), KOKKOS_LAMBDA(std::int64_t v) {
        int node[3];
        voxel.grid.local.locate(v, node);
        if (!shape(voxel.grid.position(node))) points(v) = 0;
        if (length(elements) > 0 && !shape(voxel.centre(node))) elements(v) = 0;
      });
}

template <class Exec, class Tets, class Tags>
void keep_tagged(Exec const& exec, Tets const& tets, Partition const& partition, Tags const& tags,
                 std::vector<int> const& wanted, Selection<Exec> const& selection) {
  using namespace detail;
  static_assert(usable_views<Exec, 1, Tags>);
  check_collectively(partition.communicator(), [&] {
    require_tets_of(tets, selection);
    require_extent("tags", tags, 0, length(tets));
    require_extent("selection.points", selection.points, 0, partition.local_points());
  });
  auto const list = to_device(exec, "kordis::study::wanted", wanted);
  auto const is_tagged = KOKKOS_LAMBDA(std::int64_t e) {
    return is_among(list, static_cast<double>(tags(e)));
  };
  auto const corners = corners_where(exec, tets, partition, is_tagged);
  auto const points = selection.points;
  auto const elements = selection.elements;
  Kokkos::parallel_for(
      "kordis::study::keep_tagged", range(exec, length(points) + length(elements)),
      KOKKOS_LAMBDA(std::int64_t i) {
        std::int64_t const e = i - length(points);
        if (e < 0 && corners(i) == 0) points(i) = 0;
        if (e >= 0 && !is_tagged(e)) elements(e) = 0;
      });
  exec.fence();
}

template <class Exec, class Tets, class Marks>
void keep_marked(Exec const& exec, Tets const& tets, Marks const& marks,
                 Selection<Exec> const& selection) {
  using namespace detail;
  static_assert(usable_views<Exec, 1, Marks>);
  require_extent("marks", marks, 0, length(selection.points));
  narrow_selection(
      exec, "kordis::study::keep_marked", tets, selection,
      KOKKOS_LAMBDA(CornerList const& corners) {
        bool any = false;
        for (int k = 0; k < corners.count; ++k) any = any || marks(corners.point[k]) != 0;
        return any;
      });
}

template <class Exec, class Tets, class Field>
void keep_in_range(Exec const& exec, Tets const& tets, Field const& field, double low, double high,
                   Selection<Exec> const& selection, double slack) {
  using namespace detail;
  static_assert(usable_views<Exec, 1, Field>);
  require_extent("field", field, 0, length(selection.points));
  narrow_selection(
      exec, "kordis::study::keep_in_range", tets, selection,
      KOKKOS_LAMBDA(CornerList const& corners) {
        double const value = corners.mean(field);
        return value >= low - slack && value <= high + slack;
      });
}

template <class Exec, class Tets, class Field>
void keep_tets_in_range(Exec const& exec, Tets const& tets, Partition const& partition,
                        Field const& field, double low, double high,
                        Selection<Exec> const& selection) {
  using namespace detail;
  static_assert(usable_views<Exec, 1, Field>);
  check_collectively(partition.communicator(),
                     [&] { require_extent("field", field, 0, length(tets)); });
  auto const inside =
      uninitialized<Array<std::int32_t, Exec>>(exec, "kordis::study::inside", length(field));
  Kokkos::parallel_for(
      "kordis::study::keep_tets_in_range", range(exec, length(field)),
      KOKKOS_LAMBDA(std::int64_t e) {
        auto const value = static_cast<double>(field(e));
        inside(e) = value >= low && value <= high ? 1 : 0;
      });
  keep_tagged(exec, tets, partition, inside, {1}, selection);
}

template <class Exec, class Tets, class Angles>
void keep_in_sector(Exec const& exec, Tets const& tets, Angles const& angles, double from_deg,
                    double to_deg, Selection<Exec> const& selection) {
  using namespace detail;
  static_assert(usable_views<Exec, 1, Angles> || usable_views<Exec, 2, Angles>);
  require_shape("angles", angles, length(selection.points), static_cast<int>(Angles::rank));
  if (to_deg - from_deg >= 360) return;
  double const width_deg = within_one_turn(to_deg - from_deg);
  narrow_selection(
      exec, "kordis::study::keep_in_sector", tets, selection,
      KOKKOS_LAMBDA(CornerList const& corners) {
        return !(within_one_turn(corners.mean_angle_deg(angles) - from_deg) > width_deg);
      });
}

template <class Exec, class Tets, class Labels>
void keep_labelled(Exec const& exec, Tets const& tets, Labels const& labels,
                   std::vector<int> const& wanted, Selection<Exec> const& selection) {
  using namespace detail;
  static_assert(usable_views<Exec, 1, Labels>);
  require_extent("labels", labels, 0, length(selection.points));
  auto const list = to_device(exec, "kordis::study::wanted", wanted);
  narrow_selection(
      exec, "kordis::study::keep_labelled", tets, selection,
      KOKKOS_LAMBDA(CornerList const& corners) {
        return is_among(list, static_cast<double>(labels(corners.point[0])));
      });
  exec.fence();
}

template <class Exec>
bool has_elements(Exec const& exec, Communicator const& comm, Selection<Exec> const& selection) {
  auto const elements = selection.elements;
  std::int64_t const first = detail::first_where(
      exec, detail::length(elements), KOKKOS_LAMBDA(std::int64_t e) { return elements(e) != 0; });
  return detail::all_reduce(comm, first >= 0, detail::Reduction::max);
}

}  // namespace kordis
