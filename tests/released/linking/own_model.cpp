// The caller's own cell model inside our tissue solver.

#include <array>
#include <cmath>
#include <iostream>
#include <kordis/cells/make_population.hpp>
#include <kordis/mesh/generate.hpp>
#include <kordis/mesh/views.hpp>
#include <kordis/tissue/fem_explicit.hpp>
#include <kordis/tissue/monodomain.hpp>
#include <kordis/tissue/probes.hpp>

// A cubic upstroke from -80 to 20 mV, and a slow gate that ends it.
struct Cubic {
  static constexpr std::array<char const*, 2> state_names{"V", "w"};
  static constexpr std::array<char const*, 1> current_names{"Iion"};
  static constexpr int voltage_gate_count = 1;
  static constexpr int voltage_term_count = 0;
  double rate_per_ms = 2;

  static std::array<double, 2> initial_state() { return {-80, 0}; }

  template <class Number, class Terms>
  KOKKOS_INLINE_FUNCTION void voltage_terms(Number const& v, Terms& out) const {
    out.gate(1, 1 / (1 + exp(-(v + 40) / 4)), 1000);
  }

  template <class Cell>
  KOKKOS_INLINE_FUNCTION void rates(Cell& cell) const {
    auto const u = (cell.state(0) + 80) / 100;
    auto const ionic = 100 * rate_per_ms * u * ((u - 0.1) * (u - 1) + cell.state(1));
    cell.rate(0, cell.stimulus() - cell.current(0, ionic));
  }
};

double front_speed() {
  Kokkos::DefaultExecutionSpace const exec;
  auto const [points, tets] = kordis::copy_to_views(exec, kordis::make_slab({10, 0.1, 0.1}, 0.05));
  kordis::Partition const one_rank(points.extent_int(0));
  auto const diffusivity = KOKKOS_LAMBDA(std::int64_t) {
    return kordis::SymmetricTensor<double>{0.1, 0.1, 0.1};
  };
  kordis::Monodomain tissue(exec, kordis::fem_explicit(exec, points, tets, one_rank, diffusivity),
                            kordis::make_population(Cubic{}), {0.005});
  tissue.add_stimulus(exec, kordis::Box{{0, 0, 0}, {1, 1, 1}}, kordis::Pulse{0, 1, 60});
  tissue.advance(exec, 8000);

  Kokkos::View<double*> const activation("activation", points.extent(0));
  tissue.read_activation_ms(exec, activation);
  kordis::Probes<Kokkos::DefaultExecutionSpace> probes(one_rank);
  for (double const x : {4.0, 8.0}) probes.add(exec, points, tets, {x, 0, 0});
  auto const times = probes.sample(exec, activation);
  return 4 / (times[1] - times[0]);
}

int main(int argc, char** argv) {
  Kokkos::ScopeGuard const kokkos(argc, argv);
  double const speed = front_speed();
  double const exact = std::sqrt(2 * 0.1 / 2) * (1 - 2 * 0.1);  // of Nagumo's front
  std::cout << "front speed: " << speed << " mm/ms; without recovery it would be " << exact << '\n';
  return std::abs(speed / exact - 1) < 0.02 ? 0 : 1;
}
