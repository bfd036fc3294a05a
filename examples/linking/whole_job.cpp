// From a mesh to fibers to an activation map, with Kokkos alone.

#include <iostream>
#include <kordis/cells/make_population.hpp>
#include <kordis/cells/ten_tusscher_2006.hpp>
#include <kordis/fibers/fields.hpp>
#include <kordis/fibers/frames.hpp>
#include <kordis/mesh/generate.hpp>
#include <kordis/mesh/views.hpp>
#include <kordis/solvers/pcg.hpp>
#include <kordis/tissue/fem_explicit.hpp>
#include <kordis/tissue/monodomain.hpp>

Kokkos::View<double*> activation_map() {
  Kokkos::DefaultExecutionSpace const exec;
  double const edge_mm = 0.5;
  double const scale = 0.12;
  auto const mesh = kordis::make_biventricle(edge_mm, scale);
  auto const [points, tets] = kordis::copy_to_views(exec, mesh);
  kordis::Partition const one_rank(points.extent_int(0));

  auto const flags = kordis::surface_flags(mesh);
  auto const surfaces = Kokkos::create_mirror_view_and_copy(
      exec, Kokkos::View<std::uint8_t const*, Kokkos::HostSpace>(flags.data(), flags.size()));
  Kokkos::View<double* [4]> const fields("fields", points.extent(0));
  Kokkos::View<double* [3]> const fiber("fiber", tets.extent(0));
  kordis::solve_fiber_fields(exec, points, tets, one_rank, surfaces, kordis::pcg_solver(), fields);
  kordis::tet_frames(exec, points, tets, one_rank, fields, kordis::FrameViews{fiber});

  kordis::TissueProperties tissue;
  tissue.sigma_S_per_m = {0.3, 0.1, 0.1};  // along fiber, sheet and normal
  kordis::FiberDiffusivity const diffusivity(tissue, fiber);
  kordis::Monodomain heart(exec, kordis::fem_explicit(exec, points, tets, one_rank, diffusivity),
                           kordis::make_population(kordis::TenTusscher2006()));
  kordis::Sphere apex;
  apex.centre = {0, 0, -8};
  apex.radius = 2;
  heart.add_stimulus(exec, apex, kordis::Pulse{});
  heart.advance(exec, 1500);

  Kokkos::View<double*> activation_ms("activation", points.extent(0));
  heart.read_activation_ms(exec, activation_ms);
  return activation_ms;
}

int main(int argc, char** argv) {
  Kokkos::ScopeGuard const kokkos(argc, argv);
  auto const times = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), activation_map());
  std::size_t activated = 0;
  for (std::size_t v = 0; v < times.size(); ++v) activated += times(v) >= 0 ? 1 : 0;
  std::cout << activated << " of " << times.size() << " nodes activated\n";
  return activated == times.size() ? 0 : 1;
}
