#pragma once

// When a plane front reaches one corner of an element from the others. All that it needs of the
// element are the squared travel times along its edges (Fu, Kirby and Whitaker 2013).

#include <cstdint>

#include "kordis/core/detail/compat.hpp"

namespace kordis::detail {

inline constexpr double unreached_ms = 1e300;

struct alignas(64) TimedElement {
  std::int32_t point[4];
  double squared_ms[6];  ///< between corners a and b it is entry `edge_between(a, b)`
};

KORDIS_INLINE constexpr int edge_between(int a, int b) { return a * b == 0 ? a + b - 1 : a + b; }

/// Corner v has time 0 and corner a time `d`. `v`, `a` and `va` are the squared times of the edges
/// to the target and between them. Never, unless the front comes from within their edge.
KORDIS_INLINE double arrival_from_edge(double v, double a, double va, double d) {
  double const g = (v + a - va) / 2;
  double const square = (v * a - g * g) * (va - d * d);
  if (!(square > 0)) return unreached_ms;
  double const scaled = (v - g) * d + math::sqrt(square);
  double const from_a = scaled - d * va;
  return a * scaled >= g * from_a && v * from_a >= g * scaled ? scaled / va : unreached_ms;
}

/// The same for a face, whose corners a and b have the times `da` and `db`.
KORDIS_INLINE double arrival_from_face(double v, double a, double b, double va, double vb,
                                       double ab, double da, double db) {
  // The products of the face's two edges from v with each other, and with the edge to the target.
  double const across = (va + vb - ab) / 2;
  double const along_a = (va + v - a) / 2;
  double const along_b = (vb + v - b) / 2;
  double const area = va * vb - across * across;
  double const slope_a = vb * da - across * db;
  double const slope_b = va * db - across * da;
  double const rise = area - slope_a * da - slope_b * db;
  if (!(rise > 0 && area > 0)) return unreached_ms;
  double const foot_a = vb * along_a - across * along_b;
  double const foot_b = va * along_b - across * along_a;
  double const height = v * area - foot_a * along_a - foot_b * along_b;
  if (!(height > 0)) return unreached_ms;
  double const path = math::sqrt(height / rise);
  double const weight_a = foot_a - path * slope_a;
  double const weight_b = foot_b - path * slope_b;
  if (!(weight_a >= 0 && weight_b >= 0 && weight_a + weight_b <= area)) return unreached_ms;
  return (weight_a * da + weight_b * db) / area + path;
}

/// Offers the other corners of an element the fronts that pass through `source`.
///
/// `time_of(point)` is the best time so far. `is_due(point, time)` tells a corner that will have
/// its own turn later, and may be left out now. `lower(point, time)` takes an improvement.
template <class TimeOf, class IsDue, class Lower>
KORDIS_INLINE void spread_in_element(TimedElement const& element, std::int32_t source, double start,
                                     TimeOf const& time_of, IsDue const& is_due,
                                     Lower const& lower) {
  constexpr double least_gain_ms = 1e-11;
  auto const& point = element.point;
  int const own = point[0] == source ? 0 : (point[1] == source ? 1 : (point[2] == source ? 2 : 3));
  double time[3];
  bool is_known[3];
  bool is_corner[3];
  double to_source[3];
  double opposite[3];
  KORDIS_UNROLL
  for (int k = 0; k < 3; ++k) {
    int const corner = own ^ (k + 1);
    is_corner[k] = corner == 0 || point[corner] != point[corner - 1];
    double const known = time_of(point[corner]);
    time[k] = known - start;
    is_known[k] = is_corner[k] && known < unreached_ms && !is_due(point[corner], known);
    to_source[k] = element.squared_ms[edge_between(own, corner)];
    opposite[k] = element.squared_ms[5 - edge_between(own, corner)];
  }
  KORDIS_UNROLL
  for (int w = 0; w < 3; ++w) {
    int const a = (w + 1) % 3;
    int const b = (w + 2) % 3;
    bool const has_earlier =
        time[w] > 0 || (is_known[a] && time[w] > time[a]) || (is_known[b] && time[w] > time[b]);
    if (!is_corner[w] || !has_earlier) continue;
    double best = unreached_ms;
    if (is_known[a] && is_known[b]) {
      best = arrival_from_face(to_source[w], opposite[b], opposite[a], to_source[a], to_source[b],
                               opposite[w], time[a], time[b]);
    }
    if (best == unreached_ms) {
      if (time[w] > 0 && time[w] * time[w] > to_source[w]) best = math::sqrt(to_source[w]);
      auto const try_edge = [&](int other, int third) {
        if (!is_known[other]) return;
        double const arrival =
            arrival_from_edge(to_source[w], opposite[third], to_source[other], time[other]);
        best = arrival < best ? arrival : best;
      };
      try_edge(a, b);
      try_edge(b, a);
    }
    if (best < unreached_ms && best < time[w] - least_gain_ms)
      lower(point[own ^ (w + 1)], start + best);
  }
}

}  // namespace kordis::detail
