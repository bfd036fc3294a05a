#include <cmath>

#include "heart.hpp"
#include "kordis/activation/eikonal.hpp"

namespace {

using namespace kordis;

Eikonal<Exec> eikonal_of(Heart const& heart) {
  auto const fiber = detail::rows_to_device(Exec(), "fiber", std::vector<Point>{{1, 2, 3}});
  return {Exec(), heart.views.points, heart.views.tets, Partition(heart.points),
          FiberVelocity({0.6, 0.3, 0.3}, fiber)};
}

/// Each set is one point. The items are tets times sets.
void add_solve(HeartSize const& size, std::size_t sets) {
  add_benchmark(detail::text("activation/solve-", sets, size.name), [=](benchmark::State& state) {
    auto const& heart = shared_input<Heart>(size.edge_mm);
    auto const eikonal = eikonal_of(heart);
    Kokkos::View<double**> const starts("starts", heart.points, sets);
    Kokkos::View<double**> const times("times", heart.points, sets);
    Kokkos::deep_copy(starts, std::nan(""));
    for (std::size_t set = 0; set < sets; ++set)
      Kokkos::deep_copy(Kokkos::subview(starts, set * heart.points / sets, set), 0.0);
    measure(state, sets * heart.tets, [&] { eikonal.solve(Exec(), starts, times); });
  });
}

}  // namespace

void add_activation_benchmarks() {
  for (auto const& size : heart_sizes) {
    add_benchmark(std::string("activation/set-up") + size.name, [=](benchmark::State& state) {
      auto const& heart = shared_input<Heart>(size.edge_mm);
      measure(state, heart.tets, [&] { eikonal_of(heart); });
    });
    add_solve(size, 1);
  }
  add_solve(heart_sizes[0], 16);
}
