#pragma once

// Tracks in a lattice, which can be made as large as a wave needs.

#include <algorithm>
#include <cmath>

#include "kordis/mesh/generate.hpp"
#include "kordis/study/detail/tuning/track.hpp"

namespace kordis::detail {

/// A direction with less than this along an axis does not leave the plane of the others.
inline constexpr double negligible_component = 1e-3;

/// For a wave along `axes.along[axis]` in cubes of this side. Along an axis of the lattice on which
/// the wave does not vary, a grid is flat, and tets are as thick as `box_mm` or six cubes.
/// `feet_mm` has D / v along the three axes.
inline Track lattice_track(MaterialAxes const& axes, int axis, double spacing_mm,
                           Point const& feet_mm, SchemeTraits const& scheme, bool on_tets,
                           Point const& box_mm) {
  auto const& ahead = axes.along[axis];
  auto const varies = [&](int d) { return std::abs(ahead[d]) > negligible_component; };
  int const dimensions = (varies(0) ? 1 : 0) + (varies(1) ? 1 : 0) + (varies(2) ? 1 : 0);
  Course course{{{}, {axes.along[0], axes.along[1], axes.along[2]}, {}},
                axis,
                spacing_mm,
                track_unit_mm(spacing_mm, feet_mm[axis])};
  // The fewer its dimensions, the cheaper a track, and so the longer and wider it can be.
  double const units = dimensions > 1 ? 16 : (on_tets ? 24 : 40);
  double const cubes_across = dimensions == 3 ? 16 : 20;
  course.timed_mm.fill(4.25 * spacing_mm);
  auto& bar = course.bar;
  for (int k = 0; k < 3; ++k) {
    double const side_mm =
        k == axis ? units * course.unit_mm : cubes_across * widening(feet_mm, axis, k) * spacing_mm;
    // The quarter keeps the sides off the planes of nodes.
    bar.half_mm[k] = side_mm / 2 + spacing_mm / 4;
  }
  Point size_mm{};
  for (int d = 0; d < 3; ++d) {
    double reach = 0;
    for (int k = 0; k < 3; ++k) reach += bar.half_mm[k] * std::abs(bar.along[k][d]);
    double const thin = on_tets ? std::clamp(std::round(box_mm[d] / spacing_mm), 1.0, 6.0) : 0;
    size_mm[d] = spacing_mm * (varies(d) ? 2 * std::floor(reach / spacing_mm) : thin);
  }
  bar.centre = 0.5 * vec(size_mm);
  return on_tets ? track_of_tets(course, scheme, make_slab(size_mm, spacing_mm))
                 : track_of_voxels(course, scheme, size_mm);
}

/// A cable for a wave along one material axis, which errs as `scheme` does.
inline Track cable_track(int axis, double spacing_mm, double foot_mm, SchemeTraits const& scheme) {
  Point fiber{};
  Point sheet{};
  fiber[(3 - axis) % 3] = 1;
  sheet[(4 - axis) % 3] = 1;
  auto const in_cable = scheme_named(scheme.in_cable);
  return lattice_track({vec(fiber), vec(sheet)}, axis, spacing_mm, {foot_mm, foot_mm, foot_mm},
                       in_cable, !in_cable.has(SchemeTraits::on_grids),
                       {HUGE_VAL, HUGE_VAL, HUGE_VAL});
}

}  // namespace kordis::detail
