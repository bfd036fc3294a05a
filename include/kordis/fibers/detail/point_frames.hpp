#pragma once

#include <cstdint>

#include "kordis/fem/detail/corners.hpp"
#include "kordis/fibers/point_frames.hpp"

namespace kordis {
namespace detail {

/// Columns of the sums over the tets around a point.
struct PatchSum {
  enum : int { gradients = 0, values = 12, tets = 15, sloped_tets = 16, count };
};

template <class Real, class Exec>
using PatchSums = Rows<Real, PatchSum::count, Exec>;

template <class Real, class Exec, class Points, class Tets, class Fields>
PatchSums<Real, Exec> sum_patches(Exec const& exec, Points const& points, Tets const& tets,
                                  Fields const& fields) {
  auto const sums = zeros<PatchSums<Real, Exec>>(exec, "kordis::fibers::patches", length(points));
  visit_corners(
      exec, "kordis::fibers::sum_patches", tets, length(points),
      KOKKOS_LAMBDA(std::int64_t e) {
        auto const sample = sample_tet<Real>(points, tets, fields, e);
        Kokkos::Array<Real, PatchSum::count> terms;
        KORDIS_UNROLL
        for (int c = 0; c < PatchSum::values; ++c) terms[c] = sample.gradient[c / 3][c % 3];
        for (int f = 0; f < FiberField::psi_ab; ++f) terms[PatchSum::values + f] = sample.value[f];
        terms[PatchSum::tets] = 1;
        terms[PatchSum::sloped_tets] = sample.flat_across || sample.flat_along ? 0 : 1;
        return terms;
      },
      KOKKOS_LAMBDA(std::int64_t v, Kokkos::Array<Real, PatchSum::count> const& terms) {
        for (int c = 0; c < PatchSum::count; ++c) sums(v, c) += terms[c];
      });
  return sums;
}

/// Collective. A point with only flat tets around it gets the patches of its neighbours.
template <class Exec, class Tets, class Sums>
void widen_flat_patches(Exec const& exec, Tets const& tets, Partition const& partition,
                        Sums const& sums) {
  auto const is_flat = KOKKOS_LAMBDA(std::int64_t v) {
    return sums(v, PatchSum::sloped_tets) == 0;
  };
  if (all_reduce(partition.communicator(), first_where(exec, length(sums), is_flat),
                 Reduction::max) < 0) {
    return;
  }
  auto const wider = zeros<Sums>(exec, "kordis::fibers::wider_patches", length(sums));
  visit_corners(
      exec, "kordis::fibers::widen_patches", tets, length(sums),
      KOKKOS_LAMBDA(std::int64_t e) { return e; },
      KOKKOS_LAMBDA(std::int64_t v, std::int64_t e) {
        if (!is_flat(v)) return;
        for (int corner = 0; corner < 4; ++corner) {
          for (int c = 0; c < PatchSum::count; ++c) wider(v, c) += sums(tets(e, corner), c);
        }
      });
  combine_shared(exec, partition.data().halo, wider);
  Kokkos::parallel_for(
      "kordis::fibers::take_wider_patches", range(exec, length(sums)),
      KOKKOS_LAMBDA(std::int64_t v) {
        for (int c = 0; c < PatchSum::count; ++c) sums(v, c) += wider(v, c);
      });
}

template <class Real, class Sums, class Fields>
KORDIS_INLINE FieldSample<Real> patch_sample(Sums const& sums, Fields const& fields,
                                             std::int64_t v) {
  Real const share = sums(v, PatchSum::tets) > 0 ? 1 / sums(v, PatchSum::tets) : 0;
  FieldSample<Real> sample;
  KORDIS_UNROLL
  for (int f = 0; f < FiberField::count; ++f) {
    sample.value[f] = fields(v, f);
    sample.gradient[f] = share * Vec3<Real>{sums(v, 3 * f), sums(v, 3 * f + 1), sums(v, 3 * f + 2)};
  }
  return sample;
}

template <class Exec, class Points, class Tets, class Fields, class Out, class Rule>
void point_frames_by(Exec const& exec, Points const& points, Tets const& tets,
                     Partition const& partition, Fields const& fields, Out const& out,
                     Rule const& rule) {
  using Real = std::common_type_t<ValueOf<Points>, ValueOf<Fields>>;
  PatchSums<Real, Exec> sums;
  check_collectively(partition.communicator(), [&] {
    require_fields<Exec>(points, tets, partition, fields);
    require_frames<Exec>(out, length(points), rule.options);
    sums = sum_patches<Real>(exec, points, tets, fields);
  });
  combine_shared(exec, partition.data().halo, sums);
  widen_flat_patches(exec, tets, partition, sums);
  Kokkos::parallel_for(
      "kordis::fibers::point_frames", range(exec, length(points)), KOKKOS_LAMBDA(std::int64_t v) {
        auto sample = patch_sample<Real>(sums, fields, v);
        store_axes(out, v, rule.template at<true>(sample, &v, 1));
        // On a surface the values are 0 and 1, which cannot tell the septum from a free wall.
        Real const share = sums(v, PatchSum::tets) > 0 ? 1 / sums(v, PatchSum::tets) : 0;
        for (int f = 0; f < FiberField::psi_ab; ++f) {
          sample.value[f] = share * sums(v, PatchSum::values + f);
        }
        store_region(out, v, sample, rule.options);
      });
}

}  // namespace detail

template <class Exec, class Points, class Tets, class Fields, class Vectors, class Regions>
void point_frames(Exec const& exec, Points const& points, Tets const& tets,
                  Partition const& partition, Fields const& fields,
                  FrameViews<Vectors, Regions> const& out, FiberOptions const& options) {
  detail::point_frames_by(exec, points, tets, partition, fields, out, detail::field_rule(options));
}

}  // namespace kordis
