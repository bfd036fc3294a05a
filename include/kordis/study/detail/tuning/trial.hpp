#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "kordis/mesh/views.hpp"
#include "kordis/solvers/pcg.hpp"
#include "kordis/study/detail/tuning/track.hpp"
#include "kordis/study/velocity_tuning.hpp"

namespace kordis::detail {

/// Where a trial is paced.
struct BehindPlane {
  Vec3<double> ahead;
  double level;

  KORDIS_INLINE bool operator()(Vec3<double> const& p) const { return dot(ahead, p) < level; }
};

template <class Real, class Exec>
Diffusion<Exec, Real> track_diffusion(Exec const& exec, Track const& track,
                                      TuningOptions const& options) {
  FiniteVolumeOptions unchecked;
  unchecked.stability_check_steps = 0;
  SchemeOptions<Exec> const how{pcg_solver<Exec>(options.solving), options.mass, unchecked};
  auto const& bar = track.course.bar;
  HelixDiffusivity const directions({}, point(bar.along[0]), point(bar.along[1]));
  RegionDiffusivities<Array<std::int32_t, Exec>> const diffusivities(
      exec, {options.tissue}, to_device(exec, "kordis::study::voxels", track.voxels));
  if (track.mesh.tets.empty()) {
    GridBlock const block(track.grid_mm, track.course.spacing_mm);
    TissueOnGrid<Exec> const tissue{block.shape(), directions, diffusivities};
    return make_diffusion<Real>(exec, track.scheme, block, tissue, how);
  }
  auto const mesh = copy_to_views(exec, track.mesh);
  constexpr bool by_position = true;
  FiberDiffusivity const unused({}, Rows<double, 3, Exec>());
  TissueOnTets<Exec> const tissue{mesh.points, mesh.tets, by_position,
                                  directions,  unused,    diffusivities};
  return make_diffusion<Real>(exec, track.scheme, Partition(length(mesh.points)), tissue, how);
}

/// The velocity of a plane wave along a track with the conductivities of `options.tissue`, or 0 if
/// it blocks or is several times slower than `wanted`. Not collective.
template <class Real, class Exec>
double trial_velocity(Exec const& exec, Track const& track, NamedModel<Exec> const& model,
                      CellOptions const& cells, Point const& wanted, TuningOptions const& options) {
  auto const& course = track.course;
  auto stepping = options.stepping;
  stepping.max_diffusion_substeps = 100000;
  stepping.adaptive = false;  // a front takes short steps in any case
  // On a coarse mesh an upstroke may barely reach the run's threshold, and so cross it late.
  stepping.activation_threshold_mV =
      (stepping.activation_threshold_mV + stepping.repolarisation_threshold_mV) / 2;
  auto diffusion = track_diffusion<Real>(exec, track, options);
  auto const on_device = uninitialized<Array<double, Exec>>(exec, "kordis::study::activation",
                                                            diffusion.scheme().layout().points);
  Monodomain<Exec, Real> tissue(exec, std::move(diffusion), model.template population<Real>(cells),
                                stepping);
  // No weaker than a cell's own peak, or it would fail to start waves that can go on by themselves.
  Pulse clamp;
  clamp.voltage_mV = 40;
  clamp.duration_ms = 2;
  auto const& ahead = course.bar.along[course.axis];
  tissue.add_stimulus(exec, BehindPlane{ahead, course.paced_mm() - course.from_start_mm({})},
                      clamp);

  double const unit_ms = course.unit_mm / wanted[course.axis];
  double const patience_ms = 4 * unit_ms + clamp.duration_ms;
  auto const between_looks = std::llround(std::clamp(unit_ms / 2 / stepping.dt_ms, 1.0, 500.0));
  auto const least_share = [&](std::vector<double> const& times) {
    return std::min(track.stretches[0].share_activated(times),
                    track.stretches[1].share_activated(times));
  };
  std::vector<double> times;
  double latest_ms = 0;
  do {
    tissue.advance(exec, between_looks);
    tissue.read_activation_ms(exec, on_device);
    times = to_host(exec, on_device);
    for (double const time_ms : times) latest_ms = std::max(latest_ms, time_ms);
  } while (least_share(times) < 1 && tissue.time_ms() < latest_ms + patience_ms &&
           !tissue.is_quiet(exec));
  // A wave can pass while some nodes never fire.
  if (least_share(times) < 0.75) return 0;
  auto const relative = (1 / wanted[course.axis]) * vec(wanted);
  double const squared = (track.stretches[0].squared_slowness(times, relative) +
                          track.stretches[1].squared_slowness(times, relative)) /
                         2;
  return squared > 0 ? 1 / std::sqrt(squared) : 0;
}

}  // namespace kordis::detail
