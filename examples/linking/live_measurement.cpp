// A cavity beats in 384^3 samples, and each frame is measured as soon as it is drawn.

#include <cmath>
#include <cstdint>
#include <iostream>
#include <kordis/grid/shape.hpp>

using Exec = Kokkos::DefaultExecutionSpace;
using Samples = Kokkos::View<std::int16_t***, Kokkos::LayoutLeft>;

constexpr int side = 384;
constexpr float spacing_mm = 0.25F;

/// Negative inside a spheroid at the grid's centre. A scanner or a solver would take its place.
void draw(Exec const& exec, Samples const& samples, float radius_mm, float half_length_mm) {
  using Rows = Kokkos::TeamPolicy<Exec>;
  float const across = spacing_mm / radius_mm;
  float const along = spacing_mm / half_length_mm;
  Kokkos::parallel_for(
      "draw", Rows(exec, side * side, Kokkos::AUTO), KOKKOS_LAMBDA(Rows::member_type const& team) {
        constexpr int middle = side / 2;
        int const j = team.league_rank() % side;
        int const k = team.league_rank() / side;
        float const y = across * static_cast<float>(j - middle);
        float const z = along * static_cast<float>(k - middle);
        float const level = y * y + z * z - 1;
        float const step = across;
        std::int16_t* const row = &samples(0, j, k);
        Kokkos::parallel_for(Kokkos::TeamThreadRange(team, int{side}), [=](int i) {
          float const x = step * static_cast<float>(i - middle);
          auto const value = static_cast<int>(30000 * (x * x + level));
          row[i] = static_cast<std::int16_t>(value < 30000 ? value : 30000);
        });
      });
}

int main(int argc, char** argv) {
  Kokkos::ScopeGuard const kokkos(argc, argv);
  Exec const exec;
  Samples const samples("samples", side, side, side);
  auto const grid = kordis::aligned_grid({spacing_mm, spacing_mm, spacing_mm});
  kordis::ShapeMeter<Exec> meter;
  meter.measure(exec, grid, kordis::below(samples));  // takes the memory that all frames use

  constexpr int frames = 48;
  bool is_right = true;
  Kokkos::Timer const clock;
  for (int frame = 0; frame < frames; ++frame) {
    auto const filling = static_cast<float>(std::cos(2 * M_PI * frame / frames));
    float const radius_mm = 22 + 4 * filling;
    float const half_length_mm = 41 + 4 * filling;
    draw(exec, samples, radius_mm, half_length_mm);
    auto const shape = meter.measure(exec, grid, kordis::below(samples));

    double const exact_mm3 = 4 * M_PI / 3 * radius_mm * radius_mm * half_length_mm;
    is_right = is_right && std::abs(shape.solid.size / exact_mm3 - 1) < 1e-3;
    if (frame % 6 == 0) {
      std::cout << "frame " << frame << ": " << shape.solid.size / 1000 << " mL, "
                << shape.shell.size / 100 << " cm^2\n";
    }
  }
  std::cout << frames / clock.seconds() << " frames a second, drawn and measured\n";
  return is_right ? 0 : 1;
}
