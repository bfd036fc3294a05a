// The caller's own elements: a bar of bricks, whose matrices go to our tissue solver.

#include <array>
#include <cmath>
#include <iostream>
#include <kordis/cells/make_population.hpp>
#include <kordis/cells/mitchell_schaeffer_2003.hpp>
#include <kordis/tissue/from_matrices.hpp>
#include <kordis/tissue/monodomain.hpp>
#include <map>
#include <vector>

using Exec = Kokkos::DefaultExecutionSpace;

constexpr int bricks = 200;
constexpr double side_mm = 0.05;
constexpr double diffusivity_mm2_per_ms = 0.1;

template <class T>
Kokkos::View<T*> on_device(std::vector<T> const& values) {
  Kokkos::View<T*> view("values", values.size());
  Kokkos::deep_copy(view, Kokkos::View<T const*, Kokkos::HostSpace>(values.data(), values.size()));
  return view;
}

// Brick e has the points from 4 e up to 4 e + 8, whose three low bits are z, y and x.
struct Bar {
  static constexpr int count = 4 * (bricks + 1);
  Kokkos::View<double* [3]> points { "points", count };
  kordis::CsrMatrix<Exec> stiffness;
  Kokkos::View<double*> lumped_mass;

  Bar() {
    // Of a trilinear cube, by the number of axes along which two corners differ.
    constexpr std::array<double, 4> coupling{1.0 / 3, 0, -1.0 / 12, -1.0 / 12};
    std::vector<std::map<std::int32_t, double>> rows(count);
    std::vector<double> mass(count);
    for (int e = 0; e < bricks; ++e) {
      for (int a = 0; a < 8; ++a) {
        mass[4 * e + a] += std::pow(side_mm, 3) / 8;
        for (int b = 0; b < 8; ++b) {
          int const axes = ((a ^ b) & 1) + ((a ^ b) >> 1 & 1) + ((a ^ b) >> 2);
          rows[4 * e + a][4 * e + b] += diffusivity_mm2_per_ms * side_mm * coupling.at(axes);
        }
      }
    }
    std::vector<std::int64_t> offsets{0};
    std::vector<std::int32_t> columns;
    std::vector<double> values;
    auto const xyz = Kokkos::create_mirror_view(points);
    for (int v = 0; v < count; ++v) {
      for (auto const& [column, value] : rows[v]) {
        columns.push_back(column);
        values.push_back(value);
      }
      offsets.push_back(static_cast<std::int64_t>(columns.size()));
      xyz(v, 0) = side_mm * (v >> 2);
      xyz(v, 1) = side_mm * (v >> 1 & 1);
      xyz(v, 2) = side_mm * (v & 1);
    }
    Kokkos::deep_copy(points, xyz);
    stiffness = {on_device(offsets), on_device(columns), on_device(values)};
    lumped_mass = on_device(mass);
  }
};

double front_speed(kordis::MitchellSchaeffer2003 const& model) {
  Exec const exec;
  Bar const bar;
  kordis::MonodomainOptions options;
  options.dt_ms = 0.002;
  options.activation_threshold_mV = -30;
  kordis::Partition const one_rank(Bar::count);
  auto diffusion =
      kordis::explicit_diffusion(exec, bar.points, one_rank, bar.stiffness, bar.lumped_mass);
  kordis::Monodomain tissue(exec, std::move(diffusion), kordis::make_population(model), options);
  kordis::Sphere near_end;
  near_end.radius = 1;
  tissue.add_stimulus(exec, near_end, kordis::Pulse{});
  tissue.advance(exec, 15000);

  Kokkos::View<double*> const activation("activation", Bar::count);
  tissue.read_activation_ms(exec, activation);
  auto const times = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), activation);
  constexpr int first = 80;
  constexpr int last = 160;
  return (last - first) * side_mm / (times(4 * last) - times(4 * first));
}

int main(int argc, char** argv) {
  Kokkos::ScopeGuard const kokkos(argc, argv);
  kordis::MitchellSchaeffer2003 model;
  model.tau_close = 1e9;  // With its gate open the model is a cubic, whose front is known.
  double const spread = std::sqrt(1 - 4 * model.tau_in / model.tau_out);
  double const exact =
      std::sqrt(diffusivity_mm2_per_ms / (2 * model.tau_in)) * (3 * spread - 1) / 2;
  double const speed = front_speed(model);
  std::cout << "front speed: " << speed << " mm/ms; exactly " << exact << '\n';
  return std::abs(speed / exact - 1) < 0.01 ? 0 : 1;
}
