// The experiments of Yurtoglu 2017, which benchmarks/tools/papers turns into tables.

#include <cmath>
#include <cstdint>
#include <random>
#include <string>

#include "kordis/grid/integrals.hpp"
#include "measure.hpp"
#include "sampled.hpp"

namespace {

using namespace kordis;

struct Sphere {
  Vec centre;
  double radius;
  KOKKOS_FUNCTION double operator()(Vec const& p) const { return norm(p - centre) - radius; }
};

/// Spheres of radii 15 and 13, whose centres are 14 apart, meet in a circle of radius 12. Here
/// they are scaled to the benchmarks' cube.
double line_error(int side, int genus, std::mt19937& random) {
  constexpr double scale = 0.8;
  std::normal_distribution<double> normal;
  std::uniform_real_distribution<double> shift(-13.0 / side, 13.0 / side);
  Vec const axis = normalized(Vec{normal(random), normal(random), normal(random)});
  Vec const middle{shift(random), shift(random), shift(random)};
  auto const large = sampled<float>(side, Sphere{middle - 9 * scale * axis, 15 * scale});
  auto const small = sampled<float>(side, Sphere{middle + 5 * scale * axis, 13 * scale});
  double const length =
      line_integral(Exec(), cube(26.0 / side), below(large), below(small), UnitWeight{}, {genus});
  return length / (24 * M_PI * scale) - 1;
}

}  // namespace

void add_yurtoglu_benchmarks() {
  for (int const side : {64, 128, 256, 512, 1024}) {
    for (int const genus : {1, 2, 3}) {
      add_benchmark(
          detail::text("yurtoglu/area/", side, "/genus-", genus), [=](benchmark::State& state) {
            auto const& torus = kept<float, Torus>(side);
            measure(state, torus.size(), [&] {
              double const area =
                  surface_integral(Exec(), cube(26.0 / side), below(torus), UnitWeight{}, {genus});
              state.counters["error"] = area / (80 * M_PI * M_PI) - 1;
            });
          });
    }
  }
  for (int const genus : {1, 4, 7}) {
    for (int const side : {48, 68, 96, 136}) {
      auto const poses = [=](benchmark::State& state) {
        std::mt19937 random(side);
        double squares = 0;
        for ([[maybe_unused]] auto pose : state)
          squares += std::pow(line_error(side, genus, random), 2);
        state.counters["rms_error"] = std::sqrt(squares / static_cast<double>(state.iterations()));
      };
      benchmark::RegisterBenchmark(detail::text("yurtoglu/line/", side, "/genus-", genus).c_str(),
                                   poses)
          ->Iterations(250);
    }
  }
}
