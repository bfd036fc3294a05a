#pragma once

#include <cmath>
#include <cstdint>

#include "kordis/core/detail/views.hpp"
#include "kordis/fem/detail/corners.hpp"
#include "kordis/fem/tet.hpp"
#include "kordis/fibers/frames.hpp"

namespace kordis {
namespace detail {

template <class Exec, class Vectors, class Regions>
void require_frames(FrameViews<Vectors, Regions> const& out, std::int64_t count,
                    FiberOptions const& options) {
  static_assert(usable_views<Exec, 2, Vectors> && usable_views<Exec, 1, Regions>);
  require_shape("fiber", out.fiber, count, 3);
  if (out.sheet.extent(0) > 0) require_shape("sheet", out.sheet, count, 3);
  if (out.normal.extent(0) > 0) require_shape("normal", out.normal, count, 3);
  if (out.region.extent(0) > 0) require_extent("region", out.region, 0, count);
  for (auto const& wall : {options.left, options.right, options.septum, options.outflow}) {
    if (!std::isfinite(wall.alpha_endo_deg + wall.alpha_epi_deg + wall.beta_endo_deg +
                       wall.beta_epi_deg)) {
      throw InputError("the fiber angles must be finite");
    }
  }
  require_not_negative("the septum's threshold", options.septum_threshold_per_mm);
  require_not_negative("the walls' threshold", options.wall_threshold_per_mm);
}

template <class Exec, class Points, class Tets, class Fields>
void require_fields(Points const& points, Tets const& tets, Partition const& partition,
                    Fields const& fields) {
  static_assert(usable_views<Exec, 2, Fields>);
  require_mesh<Exec>(points, tets);
  require_extent("points", points, 0, partition.local_points());
  require_shape("fields", fields, partition.local_points(), FiberField::count);
}

template <class Out, class Real>
KORDIS_INLINE void store_region(Out const& out, std::int64_t i, FieldSample<Real> const& sample,
                                FiberOptions const& options) {
  if (out.region.extent(0) == 0) return;
  out.region(i) = static_cast<ValueOf<decltype(out.region)>>(fiber_region(sample, options));
}

template <class Out, class Real>
KORDIS_INLINE void store_axes(Out const& out, std::int64_t i, Frame<Real> const& frame) {
  store_row(out.fiber, i, frame.fiber);
  if (out.sheet.extent(0) > 0) store_row(out.sheet, i, frame.sheet);
  if (out.normal.extent(0) > 0) store_row(out.normal, i, frame.normal);
}

template <class Out, class Real>
KORDIS_INLINE void store_frame(Out const& out, std::int64_t i, FieldSample<Real> const& sample,
                               FiberOptions const& options) {
  store_axes(out, i, fiber_frame(sample, options));
  store_region(out, i, sample, options);
}

template <bool Outlined, class Out, class Tets, class Real, class Rule>
KORDIS_INLINE void store_tet_frame(Out const& out, Tets const& tets, std::int64_t e,
                                   FieldSample<Real> const& sample, Rule const& rule) {
  std::int64_t corners[4];
  for (int k = 0; k < 4; ++k) corners[k] = static_cast<std::int64_t>(tets(e, k));
  store_axes(out, e, rule.template at<Outlined>(sample, corners, 4));
  store_region(out, e, sample, rule.options);
}

inline FieldRule field_rule(FiberOptions const& options) {
  if (options.rule == FiberRule::doste)
    throw InputError("Doste's rule needs the kernels of fibers/outflow_tracts.hpp");
  return {options};
}

template <class Real>
struct TetSample : FieldSample<Real> {
  bool flat_across;  ///< the three transmural fields give no direction here
  bool flat_along;   ///< the apicobasal field gives none
};

template <class Real, class Points, class Tets, class Fields>
KORDIS_INLINE TetSample<Real> sample_tet(Points const& points, Tets const& tets,
                                         Fields const& fields, std::int64_t e) {
  auto const tet = linear_tet<Real>(points, tets, e);
  TetSample<Real> sample;
  Real spread[FiberField::count];
  KORDIS_UNROLL
  for (int f = 0; f < FiberField::count; ++f) {
    Real const a = fields(tets(e, 0), f);
    Real const b = fields(tets(e, 1), f);
    Real const c = fields(tets(e, 2), f);
    Real const d = fields(tets(e, 3), f);
    sample.value[f] = (a + b + c + d) / 4;
    sample.gradient[f] = tet.gradient(a, b, c, d);
    spread[f] = math::fabs(b - a) + math::fabs(c - a) + math::fabs(d - a);
  }
  // Differences this small are the solver's error, not a direction.
  sample.flat_across = spread[FiberField::phi_lv] + spread[FiberField::phi_rv] < Real(1e-5);
  sample.flat_along = spread[FiberField::psi_ab] < Real(1e-9);
  // A tet with a face on the rim of the base has one free corner. All its gradients are then
  // parallel, and the fiber would be their rounding error.
  auto const is_parallel = [&](int field) {
    auto const& along = sample.gradient[FiberField::psi_ab];
    auto const& across = sample.gradient[field];
    auto const around = cross(along, across);
    return dot(around, around) <= Real(1e-10) * dot(along, along) * dot(across, across);
  };
  if (!sample.flat_across && !sample.flat_along && is_parallel(FiberField::phi_lv) &&
      is_parallel(FiberField::phi_rv))
    sample.flat_across = sample.flat_along = true;
  return sample;
}

/// Collective. Redoes the tets flagged in `is_flat` with the gradients of the tets that share their
/// corners.
template <class Real, class Exec, class Points, class Tets, class Fields, class Out, class Rule>
void mend_flat_tets(Exec const& exec, Points const& points, Tets const& tets,
                    Partition const& partition, Fields const& fields,
                    Array<std::uint8_t, Exec> const& is_flat, Out const& out, Rule const& rule) {
  auto const wanted =
      zeros<Array<std::uint8_t, Exec>>(exec, "kordis::fibers::flat_corners", length(points));
  Kokkos::parallel_for(
      "kordis::fibers::mark_flat_corners", range(exec, length(tets)),
      KOKKOS_LAMBDA(std::int64_t e) {
        if (is_flat(e) == 0) return;
        for (int k = 0; k < 4; ++k) wanted(tets(e, k)) = 1;
      });
  combine_shared(exec, partition.data().halo, wanted, BitOr{});

  // The few tets around those corners make a small mesh, over which sums in order cost little.
  auto const nearby = indices_where(
      exec, "kordis::fibers::nearby_tets", length(tets), KOKKOS_LAMBDA(std::int64_t e) {
        return (wanted(tets(e, 0)) | wanted(tets(e, 1)) | wanted(tets(e, 2)) |
                wanted(tets(e, 3))) != 0;
      });
  auto const corners = uninitialized<Rows<std::int32_t, 4, Exec>>(
      exec, "kordis::fibers::nearby_corners", length(nearby));
  gather_rows(exec, nearby, tets, corners, 0, length(nearby));
  auto const sums = zeros<Rows<Real, 3 * FiberField::count, Exec>>(
      exec, "kordis::fibers::corner_gradients", length(points));
  visit_corners(
      exec, "kordis::fibers::sum_corner_gradients", corners, length(points),
      KOKKOS_LAMBDA(std::int64_t i) { return sample_tet<Real>(points, corners, fields, i); },
      KOKKOS_LAMBDA(std::int64_t v, TetSample<Real> const& sample) {
        if (wanted(v) == 0) return;
        KORDIS_UNROLL
        for (int c = 0; c < 3 * FiberField::count; ++c) sums(v, c) += sample.gradient[c / 3][c % 3];
      });
  combine_shared(exec, partition.data().halo, sums);

  Kokkos::parallel_for(
      "kordis::fibers::mend_flat_tets", range(exec, length(nearby)), KOKKOS_LAMBDA(std::int64_t i) {
        if (is_flat(nearby(i)) == 0) return;
        auto sample = sample_tet<Real>(points, corners, fields, i);
        KORDIS_UNROLL
        for (int f = 0; f < FiberField::count; ++f) {
          if (!(f == FiberField::psi_ab ? sample.flat_along : sample.flat_across)) continue;
          for (int k = 0; k < 4; ++k) {
            auto const v = corners(i, k);
            sample.gradient[f] += {sums(v, 3 * f), sums(v, 3 * f + 1), sums(v, 3 * f + 2)};
          }
        }
        store_tet_frame<true>(out, tets, nearby(i), sample, rule);
      });
}

template <class Exec, class Points, class Tets, class Fields, class Out, class Rule>
FrameReport tet_frames_by(Exec const& exec, Points const& points, Tets const& tets,
                          Partition const& partition, Fields const& fields, Out const& out,
                          Rule const& rule) {
  check_collectively(partition.communicator(), [&] {
    require_fields<Exec>(points, tets, partition, fields);
    require_frames<Exec>(out, length(tets), rule.options);
  });
  using Real = std::common_type_t<ValueOf<Points>, ValueOf<Fields>>;
  auto const is_flat =
      uninitialized<Array<std::uint8_t, Exec>>(exec, "kordis::fibers::is_flat", length(tets));
  std::int64_t flat = 0;
  Kokkos::parallel_reduce(
      "kordis::fibers::tet_frames", range(exec, length(tets)),
      KOKKOS_LAMBDA(std::int64_t e, std::int64_t & count) {
        auto const sample = sample_tet<Real>(points, tets, fields, e);
        is_flat(e) = sample.flat_across || sample.flat_along ? 1 : 0;
        count += is_flat(e);
        store_tet_frame<false>(out, tets, e, sample, rule);
      },
      flat);
  flat = all_reduce(partition.communicator(), flat, Reduction::sum);
  if (flat > 0) {
    mend_flat_tets<Real>(exec, points, tets, partition, fields, is_flat, out, rule);
  }
  return {flat};
}

}  // namespace detail

template <class Exec, class Values, class Gradients, class Vectors, class Regions>
void frames_from_gradients(Exec const& exec, Values const& values, Gradients const& gradients,
                           FrameViews<Vectors, Regions> const& out, FiberOptions const& options) {
  static_assert(detail::usable_views<Exec, 2, Values> && detail::usable_views<Exec, 3, Gradients>);
  detail::require_extent("values", values, 1, FiberField::count);
  detail::require_shape("gradients", gradients, detail::length(values), FiberField::count);
  detail::require_extent("gradients", gradients, 2, 3);
  detail::require_frames<Exec>(out, detail::length(values), options);
  using Real = std::common_type_t<detail::ValueOf<Values>, detail::ValueOf<Gradients>>;
  Kokkos::parallel_for(
      "kordis::fibers::frames_from_gradients", detail::range(exec, detail::length(values)),
      KOKKOS_LAMBDA(std::int64_t i) {
        FieldSample<Real> sample;
        KORDIS_UNROLL
        for (int f = 0; f < FiberField::count; ++f) {
          sample.value[f] = values(i, f);
          sample.gradient[f] = {gradients(i, f, 0), gradients(i, f, 1), gradients(i, f, 2)};
        }
        detail::store_frame(out, i, sample, options);
      });
}

template <class Exec, class Points, class Tets, class Fields, class Vectors, class Regions>
FrameReport tet_frames(Exec const& exec, Points const& points, Tets const& tets,
                       Partition const& partition, Fields const& fields,
                       FrameViews<Vectors, Regions> const& out, FiberOptions const& options) {
  return detail::tet_frames_by(exec, points, tets, partition, fields, out,
                               detail::field_rule(options));
}

}  // namespace kordis
