#pragma once

#include <algorithm>
#include <cmath>
#include <optional>

#include "kordis/mesh/generate.hpp"
#include "kordis/mesh/views.hpp"
#include "kordis/solvers/pcg.hpp"
#include "kordis/study/detail/schemes.hpp"
#include "kordis/study/velocity_tuning.hpp"
#include "kordis/tissue/probes.hpp"

namespace kordis {
namespace detail {

/// In human cell models v^2 / D is about this.
inline constexpr double usual_upstroke_rate_per_ms = 4;

/// How far the voltage diffuses during an upstroke of about a millisecond.
inline double front_width_mm(double diffusivity) { return std::sqrt(diffusivity); }

/// The same on a fine mesh, for a wave of this velocity.
inline double front_width_at_velocity_mm(double velocity_mm_per_ms) {
  return velocity_mm_per_ms / std::sqrt(usual_upstroke_rate_per_ms);
}

/// Runs its trials on this rank alone.
template <class Exec>
class VelocityTuner {
 public:
  VelocityTuner(Exec const& exec, CableSpacings const& mesh, std::optional<TissueBox> const& box,
                NamedModel<Exec> const& model, CellOptions const& cells,
                TuningOptions const& options)
      : exec_(exec),
        mesh_(mesh),
        box_(box),
        model_(model),
        cells_(cells),
        options_(options),
        scheme_(scheme_named(options.scheme)) {
    // The moments are those of linear elements.
    if (scheme_.has(SchemeTraits::cells_are_tets)) mesh_ = {mesh.edge_mm};
  }

  TunedConductivities tune(Point const& wanted) const {
    require_positive("the mesh's spacing", mesh_.edge_mm);
    require_positive("the time step", options_.stepping.dt_ms);
    TunedConductivities tuned;
    Point& sigma = tuned.sigma_S_per_m;
    for (int k = 0; k < 3; ++k) {
      require_positive("each velocity", wanted[k]);
      sigma[k] = wanted[k] * wanted[k] / usual_upstroke_rate_per_ms /
                 diffusivities(tissue_with({1, 1, 1})).x;
    }
    // Unless the mesh is aligned with the fibers, each velocity depends on all conductivities.
    for (int round = 0; round < 5; ++round) {
      Point const before = sigma;
      Point const cables = fitted_spacings(sigma);
      for (int k = 0; k < 3; ++k) {
        // Equal velocities keep equal conductivities, as there may be no sheet to tell them apart.
        if (std::find(wanted.begin(), wanted.end(), wanted[k]) != wanted.begin() + k) continue;
        Vec3<double> const alike{wanted[0] == wanted[k] ? 1.0 : 0, wanted[1] == wanted[k] ? 1.0 : 0,
                                 wanted[2] == wanted[k] ? 1.0 : 0};
        Trial const trial =
            copy_of_box(k).value_or(cable(k, dot(alike, vec(cables)) / dot(alike, alike)));
        solve(trial, wanted[k], alike, sigma);
        for (int j = k; j < 3; ++j) {
          if (alike[j] > 0) tuned.spacing_mm[j] = trial.box.spacing_mm;
        }
      }
      if (norm(vec(sigma) - vec(before)) < 1e-2 * *std::min_element(sigma.begin(), sigma.end()))
        break;
    }
    return tuned;
  }

 private:
  /// A wave along one material axis, in a box that has no size yet.
  struct Trial {
    int axis;
    Vec3<double> direction;
    TissueBox box;
    SchemeTraits scheme;
    bool on_tets;
  };

  /// A trial's box, with its probes.
  struct Track {
    Diffusion<Exec, double> diffusion;
    Probes<Exec> probes;
    std::int64_t points;
  };

  TissueProperties tissue_with(Point const& sigma) const {
    auto tissue = options_.tissue;
    tissue.sigma_S_per_m = sigma;
    return tissue;
  }

  Point fitted_spacings(Point const& sigma) const {
    Point spacings = mesh_.for_diffusivities(diffusivities(tissue_with(sigma)));
    Point const isotropic = mesh_.for_diffusivities({1, 1, 1});
    for (int k = 0; k < 3; ++k) {
      // Across the fibers, irregular tets gain less from the faster direction than the leading
      // order says. This is a fit to plane waves on Delaunay meshes.
      double const contrast = std::log(*std::max_element(sigma.begin(), sigma.end()) / sigma[k]);
      spacings[k] = std::max(spacings[k], isotropic[k] * std::exp(-0.24 * contrast * contrast));
    }
    return spacings;
  }

  Trial cable(int axis, double spacing_mm) const {
    Vec3<double> const along_x{1, 0, 0};
    TissueBox box;
    box.spacing_mm = spacing_mm;
    box.fiber = box.sheet = Point{};
    box.fiber[(3 - axis) % 3] = 1;
    box.sheet[(4 - axis) % 3] = 1;
    auto const scheme = scheme_named(scheme_.in_cable);
    return {axis, along_x, box, scheme, !scheme.has(SchemeTraits::on_grids)};
  }

  /// None without a box, or for a direction that leaves a flat one.
  std::optional<Trial> copy_of_box(int axis) const {
    if (!box_) return std::nullopt;
    MaterialAxes const axes(vec(box_->fiber), vec(box_->sheet));
    if (!std::isfinite(norm(axes.along[2]))) throw InputError("the box's fiber has no direction");
    Trial trial{axis, axes.along[axis], {}, scheme_, !scheme_.uses_grid(box_->size_mm)};
    trial.box.fiber = box_->fiber;
    trial.box.sheet = point(axes.along[1]);
    auto const grid = whole_grid(box_->size_mm, box_->spacing_mm);
    for (int d = 0; d < 3; ++d) {
      if (grid.whole.size(d) == 1 && std::abs(trial.direction[d]) > negligible) return std::nullopt;
      trial.box.spacing_mm += trial.direction[d] * trial.direction[d] * grid.spacing[d];
    }
    return trial;
  }

  /// Changes the conductivities at which `alike` is 1.
  void solve(Trial const& trial, double wanted, Vec3<double> const& alike, Point& sigma) const {
    double low = 0;
    double high = 1e30;
    for (int attempt = 0; attempt < 20; ++attempt) {
      double const found = velocity(trial, wanted, sigma);
      if (std::abs(found / wanted - 1) < 2e-3) return;
      double const now = sigma[trial.axis];
      (found < wanted ? low : high) = now;
      // Velocity goes as the root of conductivity on a fine mesh, and faster on a coarse one.
      double next = found > 0 ? now * std::pow(wanted / found, 1.8) : 2 * now;
      if (next <= low || next >= high) next = std::sqrt(low * high);
      for (int k = 0; k < 3; ++k) sigma[k] = alike[k] > 0 ? next : sigma[k];
      if (found == 0 && attempt >= 9 && high == 1e30) break;
    }
    throw InputError(text("no conductivity gives ", wanted, " mm/ms with ", model_.name(),
                          " at a spacing of ", trial.box.spacing_mm,
                          " mm; conduction blocks first, or the mesh leaks between directions. "
                          "Refine it, or ask for a higher velocity"));
  }

  Track lay_out(Trial const& trial, Point const& size_mm, Point const& sigma,
                std::array<Point, 2> const& probes_mm) const {
    FiniteVolumeOptions unchecked;
    unchecked.stability_check_steps = 0;
    SchemeOptions<Exec> const options{pcg_solver<Exec>(options_.solving), options_.mass, unchecked};
    HelixDiffusivity const directions({}, trial.box.fiber, trial.box.sheet);
    RegionDiffusivities<Array<std::int32_t, Exec>> const uniform(exec_, {tissue_with(sigma)}, {});
    if (!trial.on_tets) {
      GridBlock const block(size_mm, trial.box.spacing_mm);
      TissueOnGrid<Exec> const tissue{block.shape(), directions, uniform};
      Probes<Exec> probes(block.partition());
      for (auto const& position : probes_mm) probes.add(exec_, block, position);
      return {make_diffusion<double>(exec_, trial.scheme, block, tissue, options),
              std::move(probes), block.partition().local_points()};
    }
    auto const mesh = copy_to_views(exec_, make_slab(size_mm, trial.box.spacing_mm));
    Partition const one_rank(length(mesh.points));
    constexpr bool in_box = true;
    FiberDiffusivity const unused({}, Rows<double, 3, Exec>());
    TissueOnTets<Exec> const tissue{mesh.points, mesh.tets, in_box, directions, unused, uniform};
    Probes<Exec> probes(one_rank);
    for (auto const& position : probes_mm) probes.add(exec_, mesh.points, mesh.tets, position);
    return {make_diffusion<double>(exec_, trial.scheme, one_rank, tissue, options),
            std::move(probes), length(mesh.points)};
  }

  /// 0 if the wave does not arrive.
  double velocity(Trial const& trial, double wanted, Point const& sigma) const {
    auto const& n = trial.direction;
    double const spacing_mm = trial.box.spacing_mm;
    bool const is_solid = std::min({std::abs(n.x), std::abs(n.y), std::abs(n.z)}) > negligible;
    double const length_mm =
        (is_solid ? 10 : 20) * spacing_mm * std::max(3.0, std::ceil(wanted / spacing_mm));
    // A plane wave does not vary along the other axes, but finite volumes feel near walls.
    double const thin = trial.scheme.has(SchemeTraits::cells_are_tets) ? 6 : 2;
    Point size_mm{};
    for (int d = 0; d < 3; ++d) {
      size_mm[d] =
          std::abs(n[d]) > negligible ? length_mm : (trial.on_tets ? thin * spacing_mm : 0);
    }
    // Places are shares of the length, from the middle of the box.
    constexpr double stimulus_edge = -0.3;
    constexpr double first_probe = -0.05;
    constexpr double second_probe = 0.3;
    constexpr double radius = 1e4;  // so that the sphere is a half space
    auto const along = [&](double share) { return 0.5 * vec(size_mm) + (share * length_mm) * n; };
    auto track =
        lay_out(trial, size_mm, sigma, {point(along(first_probe)), point(along(second_probe))});

    auto stepping = options_.stepping;
    stepping.max_diffusion_substeps = 100000;
    Monodomain<Exec, double> tissue(exec_, std::move(track.diffusion), model_.population(cells_),
                                    stepping);
    Pulse clamp;
    clamp.duration_ms = 2;
    clamp.voltage_mV = 20;
    tissue.add_stimulus(exec_, Sphere{along(stimulus_edge - radius), radius * length_mm}, clamp);
    auto const times =
        uninitialized<Array<double, Exec>>(exec_, "kordis::study::activation", track.points);
    auto const between_looks =
        std::llround(std::clamp(0.05 * length_mm / wanted / stepping.dt_ms, 1.0, 1e15));
    do {
      tissue.advance(exec_, between_looks);
      tissue.read_activation_ms(exec_, times);
      auto const arrival = track.probes.sample(exec_, times);
      if (arrival[1] > arrival[0])
        return (second_probe - first_probe) * length_mm / (arrival[1] - arrival[0]);
    } while (tissue.time_ms() < 5 * length_mm / wanted && !tissue.is_quiet(exec_));
    return 0;
  }

  static constexpr double negligible = 1e-3;

  Exec exec_;
  CableSpacings mesh_;
  std::optional<TissueBox> box_;
  NamedModel<Exec> const& model_;
  CellOptions const& cells_;
  TuningOptions const& options_;
  SchemeTraits scheme_;
};

/// Ranks on unlike hardware round differently, and must still use one set of conductivities.
template <class Tune>
TunedConductivities agreed_tuning(Communicator const& comm, Tune const& tune) {
  TunedConductivities mine;
  check_collectively(comm, [&] { mine = tune(); });
  return all_gather(comm, mine).front();
}

}  // namespace detail

template <class Exec>
TunedConductivities tune_velocities(Exec const& exec, Communicator const& comm,
                                    CableSpacings const& mesh, NamedModel<Exec> const& model,
                                    CellOptions const& cells, Point const& velocity_mm_per_ms,
                                    TuningOptions const& options) {
  return detail::agreed_tuning(comm, [&] {
    return detail::VelocityTuner<Exec>(exec, mesh, std::nullopt, model, cells, options)
        .tune(velocity_mm_per_ms);
  });
}

template <class Exec>
TunedConductivities tune_velocities(Exec const& exec, Communicator const& comm,
                                    TissueBox const& box, NamedModel<Exec> const& model,
                                    CellOptions const& cells, Point const& velocity_mm_per_ms,
                                    TuningOptions const& options) {
  return detail::agreed_tuning(comm, [&] {
    return detail::VelocityTuner<Exec>(exec, {box.spacing_mm}, box, model, cells, options)
        .tune(velocity_mm_per_ms);
  });
}

#ifdef KORDIS_COMPILED
extern template TunedConductivities tune_velocities(Kokkos::DefaultExecutionSpace const&,
                                                    Communicator const&, CableSpacings const&,
                                                    NamedModel<> const&, CellOptions const&,
                                                    Point const&, TuningOptions const&);
extern template TunedConductivities tune_velocities(Kokkos::DefaultExecutionSpace const&,
                                                    Communicator const&, TissueBox const&,
                                                    NamedModel<> const&, CellOptions const&,
                                                    Point const&, TuningOptions const&);
#endif

}  // namespace kordis
