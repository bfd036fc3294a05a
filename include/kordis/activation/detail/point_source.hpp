#pragma once

#include <cstdint>

#include "kordis/activation/detail/wavefront.hpp"
#include "kordis/activation/point_source.hpp"

namespace kordis {
namespace detail {

/// A tet as the source sees it.
struct TetInSight {
  Vec3<double> direction;  ///< of its centre
  double least_cosine;     ///< between that and a ray that may meet it
  Vec3<double> basis_gradient[4];
  double at_source[4];  ///< the basis functions
  SymmetricTensor<double> slowness;
  bool conducts;
};

/// The travel time from the source to `ray`, in so many equal parts that each take the slowest tet
/// at their middle. Never, if a part is in no tet or the ray meets scar.
template <class Tets>
KORDIS_INLINE double time_along_ray(Tets const& tets, Vec3<double> const& ray) {
  constexpr int parts = 48;
  constexpr double slack = 1e-9;
  double slowest[parts] = {};
  auto const ahead = normalized(ray);
  for (std::int64_t k = 0; k < length(tets); ++k) {
    auto const& tet = tets(k);
    if (dot(ahead, tet.direction) < tet.least_cosine) continue;
    double enters = 0;
    double leaves = 1;
    for (int c = 0; c < 4; ++c) {
      double const slope = dot(tet.basis_gradient[c], ray);
      double const margin = tet.at_source[c] + slack;
      if (slope > 0) enters = math::fmax(enters, -margin / slope);
      if (slope < 0) leaves = math::fmin(leaves, -margin / slope);
      if (slope == 0 && margin < 0) leaves = -1;
    }
    if (!(leaves > enters + 1e-6)) continue;
    if (!tet.conducts) return unreached_ms;
    double const time = math::sqrt(dot(ray, tet.slowness * ray));
    for (int part = static_cast<int>(math::floor(parts * enters + 0.5));
         part < parts && part + 0.5 <= parts * leaves; ++part)
      slowest[part] = math::fmax(slowest[part], time);
  }
  double sum = 0;
  for (double const time : slowest) {
    if (!(time > 0)) return unreached_ms;
    sum += time;
  }
  return sum / parts;
}

}  // namespace detail

template <class Exec, class Points, class Elements, class Tensor, class Starts>
void start_along_rays(Exec const& exec, Points const& points, Elements const& elements,
                      Partition const& partition, Tensor const& squared_velocity,
                      PointSource const& source, Starts const& starts) {
  using namespace detail;
  static_assert(usable_views<Exec, 1, Starts>);
  check_collectively(partition.communicator(), [&] {
    require_simplices<Exec>(points, elements);
    require_extent("starts", starts, 0, length(points));
    require_corners(exec, elements, length(points));
  });
  auto const origin = vec(source.position_mm);
  double const reach = source.reach_mm;
  double const start_ms = source.start_ms;
  auto const near = indices_where(
      exec, "kordis::activation::near_source", length(elements), KOKKOS_LAMBDA(std::int64_t e) {
        auto const corners = corners_of(elements, e);
        bool is_near = false;
        for (auto const v : corners.point)
          is_near = is_near || norm(load_row<double>(points, v) - origin) <= reach;
        return is_near && corners.count == 4;
      });
  auto const mine =
      uninitialized<Array<TetInSight, Exec>>(exec, "kordis::activation::in_sight", length(near));
  Kokkos::parallel_for(
      "kordis::activation::survey_tets", range(exec, length(near)), KOKKOS_LAMBDA(std::int64_t i) {
        auto const corners = corners_of(elements, near(i));
        auto const shape = linear_simplex<double>(points, corners);
        auto const velocity = squared_velocity(near(i));
        auto& tet = mine(i);
        tet.direction = normalized(tet_centre(points, elements, near(i)) - origin);
        tet.least_cosine = 1;
        for (int c = 0; c < 4; ++c) {
          auto const offset = load_row<double>(points, corners.point[c]) - origin;
          double const cosine = dot(normalized(offset), tet.direction);
          tet.least_cosine = math::fmin(tet.least_cosine, cosine > 0 ? cosine - 1e-6 : -2.0);
          tet.basis_gradient[c] = shape.basis_gradient[c];
          tet.at_source[c] = 1 - dot(shape.basis_gradient[c], offset);
        }
        tet.slowness = inverse(velocity);
        tet.conducts = !is_scar(velocity);
      });
  auto const all = to_device(exec, "kordis::activation::in_sight",
                             all_gather_lists(partition.communicator(), to_host(exec, mine)));
  Kokkos::parallel_for(
      "kordis::activation::follow_rays", range(exec, length(points)),
      KOKKOS_LAMBDA(std::int64_t v) {
        auto const ray = load_row<double>(points, v) - origin;
        if (!(norm(ray) <= reach)) return;
        double const time = norm(ray) > 0 ? time_along_ray(all, ray) : 0;
        if (time < unreached_ms && !(starts(v) <= start_ms + time))
          starts(v) = static_cast<ValueOf<Starts>>(start_ms + time);
      });
  exec.fence();
}

}  // namespace kordis
