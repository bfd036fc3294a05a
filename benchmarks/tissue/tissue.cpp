#include "heart.hpp"
#include "kordis/ecg/pseudo_ecg.hpp"
#include "kordis/tissue/fem_crank_nicolson.hpp"
#include "kordis/tissue/fem_explicit.hpp"
#include "kordis/tissue/finite_differences.hpp"
#include "kordis/tissue/finite_volumes.hpp"
#include "models.hpp"
#include "solvers.hpp"

namespace {

using namespace kordis;

template <class Real>
Diffusion<Exec, Real> on_tets(std::string const& scheme, MeshViews<Exec> const& mesh,
                              Point const& fiber) {
  Exec const exec;
  Partition const one_rank(mesh.points.extent_int(0));
  FiberDiffusivity const tensor({}, detail::rows_to_device(exec, "fiber", std::vector{fiber}));
  if (scheme == "fv")
    return finite_volumes<Real>(exec, mesh.points, mesh.tets, one_rank, tensor, {0});
  if (scheme == "fem-explicit")
    return fem_explicit<Real>(exec, mesh.points, mesh.tets, one_rank, tensor);
  return fem_crank_nicolson<Real>(exec, mesh.points, mesh.tets, one_rank, tensor,
                                  driver::make_solver("pcg", {1e-6}));
}

template <class Real>
Diffusion<Exec, Real> niederer_slab(std::string const& scheme, double spacing_mm,
                                    Point const& fiber = {1, 0, 0}) {
  Point const size{20, 7, 3};
  if (scheme != "fd")
    return on_tets<Real>(scheme, copy_to_views(Exec(), make_slab(size, spacing_mm)), fiber);
  return finite_differences<Real>(Exec(), GridBlock(size, spacing_mm), HelixDiffusivity({}, fiber));
}

/// The whole time loop, whose least traffic is ten Tusscher's 19 states, in and out. The items are
/// cell steps.
template <class Real>
void add_loop(std::string const& scheme, double spacing_mm) {
  add_benchmark(detail::text("tissue/", scheme, "/", spacing_mm, "mm/",
                             sizeof(Real) == 8 ? "double" : "float"),
                [=](benchmark::State& state) {
                  Exec const exec;
                  auto diffusion = niederer_slab<Real>(scheme, spacing_mm);
                  auto const cells = diffusion.cells();
                  MonodomainOptions options;
                  if (on_a_device)
                    options.dt_ms = std::min(0.02, 0.9 * diffusion.stability_limit_ms());
                  Monodomain tissue(exec, std::move(diffusion),
                                    driver::models().find("tp06-epi").population<Real>(), options);
                  Pulse pulse;
                  pulse.amplitude_A_per_F = 35.714;
                  tissue.add_stimulus(exec, Box{{0, 0, 0}, {1.5, 1.5, 1.5}}, pulse);
                  constexpr int steps = 10;
                  measure(state, steps * cells, [&] { tissue.advance(exec, steps); },
                          {2 * 19 * sizeof(Real)});
                });
}

/// 1000 ms of a paced slab, from rest. The items are the cell steps that fixed steps would take.
void add_beat(bool adaptive, MassMatrix mass) {
  add_benchmark(
      detail::text("tissue/beat/", adaptive ? "adaptive" : "fixed",
                   mass == MassMatrix::corrected ? "/corrected" : ""),
      [=](benchmark::State& state) {
        Exec const exec;
        GridBlock const block(on_a_device ? Point{40, 28, 6} : Point{20, 7, 0}, 0.2);
        auto diffusion = finite_differences(exec, block, HelixDiffusivity({}, {1, 0, 0}), mass);
        auto const cells = diffusion.cells();
        MonodomainOptions options;
        options.adaptive = adaptive;
        Monodomain tissue(exec, std::move(diffusion),
                          driver::models().find("tp06-epi").population(), options);
        tissue.add_stimulus(exec, Box{{0, 0, 0}, {1.5, 1.5, 1.5}}, Pulse{});
        auto const rest = tissue.save(exec);
        constexpr int steps = 50000;
        measure(state, steps * cells, [&] {
          tissue.load(exec, rest);
          tissue.advance(exec, steps);
        });
      });
}

/// One step with oblique fibers: on a heart, or for `fd` on a slab of as many nodes. The least
/// traffic is one product with the matrix. The items are cells.
void add_diffusion(std::string const& scheme, HeartSize const& size) {
  add_benchmark("diffusion/" + scheme + size.name, [=](benchmark::State& state) {
    Exec const exec;
    auto const& heart = shared_input<Heart>(size.edge_mm);
    auto const diffusion =
        scheme == "fd"
            ? niederer_slab<double>(scheme, std::cbrt(420.0 / static_cast<double>(heart.points)),
                                    {1, 2, 3})
            : on_tets<double>(scheme, heart.views, {1, 2, 3});
    std::vector<double> front;
    for (auto const& p : detail::to_host(exec, diffusion.scheme().layout().positions))
      front.push_back(50 * std::tanh(p.x - 5));
    auto voltage = detail::to_device(exec, "voltage", front);
    diffusion.scheme().prepare(exec, std::min(0.02, 0.9 * diffusion.stability_limit_ms()));
    // Centred differences leave a row's eight corners zero.
    double const neighbours = scheme == "fd" ? 18
                                             : static_cast<double>(diffusion.matrix_entries()) /
                                                       static_cast<double>(front.size()) -
                                                   1;
    measure(state, front.size(), [&] { diffusion.scheme().step(exec, voltage); },
            {12 * neighbours + 16, 3 * neighbours + 2});
  });
}

/// The items are cells.
void add_ecg(HeartSize const& size) {
  add_benchmark(std::string("tissue/pseudo_ecg") + size.name, [=](benchmark::State& state) {
    auto const& heart = shared_input<Heart>(size.edge_mm);
    Monodomain const tissue(Exec(), on_tets<double>("fem-explicit", heart.views, {1, 2, 3}),
                            driver::models().find("ms03").population());
    EcgSampler const ecg(Exec(), tissue, {}, std::vector<Point>(10, {100, 0, 0}));
    Kokkos::View<double*> const potentials("potentials", 10);
    measure(state, heart.points, [&] { ecg.sample(Exec(), tissue, potentials); },
            {12 * heart.entries_per_row() + 28, 3 * heart.entries_per_row() + 110});
  });
}

}  // namespace

void add_tissue_benchmarks() {
  for (std::string const scheme : {"fd", "fem-explicit", "fem-cn", "fv"}) {
    for (auto const& size : heart_sizes) add_diffusion(scheme, size);
    // On a device: 10 M nodes, or as many tets.
    double const spacing_mm = on_a_device ? (scheme == "fv" ? 0.0625 : 0.035) : 0.2;
    add_loop<double>(scheme, spacing_mm);
    add_loop<float>(scheme, spacing_mm);
    if (scheme != "fv" && !on_a_device) add_loop<double>(scheme, 0.1);
  }
  for (bool const adaptive : {false, true}) {
    for (auto const mass : {MassMatrix::lumped, MassMatrix::corrected}) add_beat(adaptive, mass);
  }
  for (auto const& size : heart_sizes) add_ecg(size);
}
