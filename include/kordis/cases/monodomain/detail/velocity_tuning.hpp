#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "kordis/cases/detail/cell_choice.hpp"
#include "kordis/cases/monodomain/detail/make_domain.hpp"
#include "kordis/solvers/pcg.hpp"

namespace kordis::detail {

/// Past this ratio of velocities, irregular tets leak more across the fibers than a cable can show.
inline constexpr double most_tunable_anisotropy = 2.2;

/// Finds conductivities that give velocities, from plane waves in small boxes that have the case's
/// cells, scheme and time step. It uses one rank.
template <class Exec>
class VelocityTuner {
 public:
  VelocityTuner(Exec const& exec, MonodomainCase const& setup, ChosenCells<Exec> const& cells)
      : exec_(exec), setup_(setup), cells_(cells) {}

  /// Sets the conductivities, and returns the spacing that counts in each direction.
  Point tune(TissueDomain<Exec> const& domain, MonodomainCase::Conduction& conduction) const {
    Point const wanted = *conduction.velocity_mm_per_ms;
    Point& sigma = conduction.sigma_S_per_m;
    // In human cell models v^2 / D is about 4 per ms.
    for (int k = 0; k < 3; ++k)
      sigma[k] = wanted[k] * wanted[k] / 4 / setup_.diffusivities_of({1, 1, 1}).x;
    Point spacings{};
    // Unless the mesh is aligned with the fibers, each velocity depends on all conductivities.
    for (int round = 0; round < 5; ++round) {
      Point const before = sigma;
      Point const cables = cable_spacings(domain, sigma);
      for (int k = 0; k < 3; ++k) {
        // Equal velocities keep equal conductivities, as there may be no sheet to tell them apart.
        if (std::find(wanted.begin(), wanted.end(), wanted[k]) != wanted.begin() + k) continue;
        Vec3<double> const alike{wanted[0] == wanted[k] ? 1.0 : 0, wanted[1] == wanted[k] ? 1.0 : 0,
                                 wanted[2] == wanted[k] ? 1.0 : 0};
        Trial const trial =
            copy_of_box(k).value_or(cable(k, dot(alike, vec(cables)) / dot(alike, alike)));
        solve(trial, wanted[k], alike, sigma);
        for (int j = k; j < 3; ++j) spacings[j] = alike[j] > 0 ? trial.box.spacing_mm : spacings[j];
      }
      if (norm(vec(sigma) - vec(before)) < 1e-2 * *std::min_element(sigma.begin(), sigma.end()))
        break;
    }
    return spacings;
  }

 private:
  /// A wave along one material axis, in a box that has no size yet.
  struct Trial {
    int axis;
    Vec3<double> direction;
    MonodomainCase::Mesh box;
    Scheme scheme;
    bool on_tets;
  };

  Point cable_spacings(TissueDomain<Exec> const& domain, Point const& sigma) const {
    Point spacings = domain.cable_spacings(setup_.diffusivities_of(sigma));
    Point const isotropic = domain.cable_spacings({1, 1, 1});
    for (int k = 0; k < 3; ++k) {
      // Across the fibers, irregular tets gain less from the faster direction than the leading
      // order says. This is a fit to plane waves on Delaunay meshes.
      double const contrast = std::log(*std::max_element(sigma.begin(), sigma.end()) / sigma[k]);
      spacings[k] = std::max(spacings[k], isotropic[k] * std::exp(-0.24 * contrast * contrast));
    }
    return spacings;
  }

  Trial cable(int axis, double spacing_mm) const {
    Trial trial{axis,
                {1, 0, 0},
                {},
                setup_.scheme == Scheme::fem_explicit ? Scheme::fd : setup_.scheme,
                setup_.scheme == Scheme::fv};
    trial.box.spacing_mm = spacing_mm;
    trial.box.fiber.emplace()[(3 - axis) % 3] = 1;
    trial.box.sheet.emplace()[(4 - axis) % 3] = 1;
    return trial;
  }

  /// None for a mesh from a file, or a direction that leaves a flat box.
  std::optional<Trial> copy_of_box(int axis) const {
    if (!setup_.mesh.file.empty()) return std::nullopt;
    auto const [fiber, sheet] = box_directions(setup_.mesh);
    auto const axes = material_axes(vec(fiber), vec(sheet));
    Trial trial{axis, axes[axis], {}, setup_.scheme, !setup_.is_on_grid()};
    trial.box.fiber = fiber;
    trial.box.sheet = point(axes[1]);
    auto const grid = whole_grid(setup_.mesh.box_mm, box_spacing(setup_.mesh));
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
    throw InputError(text("no conductivity gives ", wanted, " mm/ms with ", cells_.model.name(),
                          " at a spacing of ", trial.box.spacing_mm,
                          " mm; conduction blocks first, or the mesh leaks between directions. "
                          "Refine it, or ask for a higher velocity"));
  }

  /// 0 if the wave does not arrive.
  double velocity(Trial const& trial, double wanted, Point const& sigma) const {
    auto const& n = trial.direction;
    double const spacing_mm = trial.box.spacing_mm;
    bool const is_solid = std::min({std::abs(n.x), std::abs(n.y), std::abs(n.z)}) > negligible;
    double const length_mm =
        (is_solid ? 10 : 20) * spacing_mm * std::max(3.0, std::ceil(wanted / spacing_mm));
    MonodomainCase small;
    small.mesh = trial.box;
    // A plane wave does not vary along the other axes, but finite volumes feel near walls.
    double const thin = trial.scheme == Scheme::fv ? 6 : 2;
    for (int d = 0; d < 3; ++d)
      small.mesh.box_mm[d] =
          std::abs(n[d]) > negligible ? length_mm : (trial.on_tets ? thin * spacing_mm : 0);
    small.tissue = setup_.tissue;
    small.conductions = {{"", sigma, {}, 0, ""}};
    small.scheme = trial.scheme;
    small.mass = setup_.mass;
    small.volumes.stability_check_steps = 0;
    auto stepping = setup_.stepping;
    stepping.max_diffusion_substeps = 100000;

    auto const domain = make_domain(exec_, Communicator(), small, {});
    Monodomain<Exec, double> tissue(exec_, domain->diffusion(0.0, pcg_solver<Exec>(setup_.solving)),
                                    cells_.model.population(cells_.options), stepping);
    auto const along = [&](double share) {
      return 0.5 * vec(small.mesh.box_mm) + (share * length_mm) * n;
    };
    constexpr double far = 1e4;  // so that the sphere is a half space
    tissue.add_stimulus(exec_, Sphere{along(-0.3 - far), far * length_mm}, {0, 2, 0, 20.0});
    Probes<Exec> probes(domain->partition());
    for (double const share : {-0.05, 0.3}) domain->add_probe(probes, point(along(share)));
    auto const times = uninitialized<Array<double, Exec>>(exec_, "kordis::cases::activation",
                                                          domain->partition().local_points());
    do {
      tissue.advance(exec_, setup_.steps_in(0.05 * length_mm / wanted));
      tissue.read_activation_ms(exec_, times);
      auto const arrival = probes.sample(exec_, times);
      if (arrival[1] > arrival[0]) return 0.35 * length_mm / (arrival[1] - arrival[0]);
    } while (tissue.time_ms() < 5 * length_mm / wanted && !tissue.is_quiet(exec_));
    return 0;
  }

  static constexpr double negligible = 1e-3;

  Exec exec_;
  MonodomainCase const& setup_;
  ChosenCells<Exec> const& cells_;
};

}  // namespace kordis::detail
