// Fibers on arrays that the caller owns, with no copy.

#include <cmath>
#include <iostream>
#include <kordis/fibers/fields.hpp>
#include <kordis/fibers/frames.hpp>
#include <kordis/mesh/generate.hpp>
#include <kordis/solvers/pcg.hpp>
#include <vector>

// These arrays are on the host. For pointers to device memory, name the device's space.
using Exec = Kokkos::DefaultHostExecutionSpace;

template <class T>
using Raw = Kokkos::View<T, Kokkos::LayoutRight, Exec, Kokkos::MemoryTraits<Kokkos::Unmanaged>>;

void fibers(int points, double const* xyz, std::uint8_t const* surfaces, int tets,
            int const* corners, double* fiber) {
  Exec const exec;
  Raw<double const* [3]> const x(xyz, points);
  Raw<int const* [4]> const t(corners, tets);
  kordis::Partition const one_rank(points);
  Kokkos::View<double* [4], Exec> const fields("fields", points);

  kordis::solve_fiber_fields(exec, x, t, one_rank, Raw<std::uint8_t const*>(surfaces, points),
                             kordis::pcg_solver<Exec>(), fields);
  kordis::tet_frames(exec, x, t, one_rank, fields,
                     kordis::FrameViews{Raw<double* [3]>(fiber, tets)});
  exec.fence();
}

int main(int argc, char** argv) {
  Kokkos::ScopeGuard const kokkos(argc, argv);
  auto const mesh = kordis::make_ventricle(4);
  std::vector<double> fiber(3 * mesh.tets.size());
  fibers(static_cast<int>(mesh.points.size()), mesh.points[0].data(),
         kordis::surface_flags(mesh).data(), static_cast<int>(mesh.tets.size()),
         mesh.tets[0].data(), fiber.data());
  std::cout << "first fiber: " << fiber[0] << ' ' << fiber[1] << ' ' << fiber[2] << '\n';
  return std::abs(std::hypot(fiber[0], fiber[1], fiber[2]) - 1) < 1e-12 ? 0 : 1;
}
