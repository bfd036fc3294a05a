#include <cmath>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "kordis/grid/integrals.hpp"
#include "kordis/grid/shape.hpp"
#include "kordis/potential/laplace.hpp"
#include "measure.hpp"
#include "sampled.hpp"

namespace {

using namespace kordis;

struct TorusLabel {
  KOKKOS_FUNCTION int operator()(Vec const& p) const { return Torus{}(p) < 0 ? 1 : 0; }
};
struct Ball {
  KOKKOS_FUNCTION double operator()(Vec const& p) const { return norm(p) - 10; }
};
struct Square {
  KOKKOS_FUNCTION double operator()(Vec const& p) const { return p.y * p.y; }
};
struct Position {
  KOKKOS_FUNCTION Vec operator()(Vec const& p) const { return p; }
};

double read_voxels_per_second = 0;

/// As little work as there can be for each sample.
double read_once(Voxels<float> const& f) {
  constexpr int block = detail::runs_on_host<Exec> ? 4096 : 1;
  std::int64_t negatives = 0;
  Kokkos::parallel_reduce(
      "read", detail::range(Exec(), static_cast<std::int64_t>(f.size()) / block),
      KOKKOS_LAMBDA(std::int64_t b, std::int64_t & sum) {
        int count = 0;
        for (int i = 0; i < block; ++i)
          count += detail::device_pointer<Exec>(f)[b * block + i] < 0 ? 1 : 0;
        sum += count;
      },
      negatives);
  return static_cast<double>(negatives);
}

/// The items are the voxels of one grid.
void add_integral(std::string const& name, int side, double bytes,
                  std::function<double(Voxels<float> const&)> const& integral) {
  add_benchmark("grid/" + name + "/" + std::to_string(side), [=](benchmark::State& state) {
    auto const& torus = kept<float, Torus>(side);
    double const rate =
        measure(state, torus.size(), [&] { state.counters["value"] = integral(torus); }, {bytes});
    if (name == "read") read_voxels_per_second = rate;
    if (read_voxels_per_second > 0) state.counters["share_of_read"] = rate / read_voxels_per_second;
  });
}

/// The items are pairs of a node and a target.
void potential(benchmark::State& state, int n, bool evaluates) {
  auto const ball = sampled<float>(n, Ball{});
  LaplaceProblem problem(Exec(), cube(26.0 / n), below(ball));
  std::vector<double> values;
  std::vector<Point> points;
  for (auto const& node : problem.nodes()) {
    values.push_back(node[0] * node[1]);
    points.push_back(detail::point(0.9 * detail::vec(node)));
  }
  int const products = problem.solve(Exec(), values).iterations;
  auto const targets = detail::rows_to_device(Exec(), "points", points);
  Kokkos::View<double*> const found("found", points.size());
  state.counters["nodes"] = static_cast<double>(values.size());
  measure(state, values.size() * values.size() * (evaluates ? 1 : products),
          [&] {
            evaluates ? problem.evaluate(Exec(), targets, found)
                      : static_cast<void>(problem.solve(Exec(), values));
          },
          {0, 20});
}

void add_potential(std::string const& size, int side) {
  add_benchmark("potential/solve" + size,
                [=](benchmark::State& state) { potential(state, side, /*evaluates=*/false); });
  add_benchmark("potential/evaluate" + size,
                [=](benchmark::State& state) { potential(state, side, /*evaluates=*/true); });
}

void add_integrals(int side) {
  auto const add = [side](std::string const& name, double bytes, auto const& integral) {
    add_integral(name, side, bytes, integral);
  };
  using Field = Voxels<float>;
  VoxelGrid const grid = cube(26.0 / side);
  add("read", 4, read_once);
  for (int const genus : {1, 2, 7}) {
    add("area/genus-" + std::to_string(genus), 4, [=](Field const& f) {
      return surface_integral(Exec(), grid, below(f), UnitWeight{}, {genus});
    });
  }
  add("shape", 4, [=](Field const& f) { return measure_shape(Exec(), grid, below(f)).shell.size; });
  add("shape-of-mask", 1, [=](Field const& /*f*/) {
    return measure_shape(Exec(), grid, labelled(kept<std::uint8_t, TorusLabel>(side), 1))
        .shell.size;
  });
  add("volume", 4,
      [=](Field const& f) { return volume_integral(Exec(), grid, below(f), Square{}); });
  add("divergence", 4,
      [=](Field const& f) { return divergence_integral(Exec(), grid, below(f), Position{}); });
  add("line", 8, [=](Field const& f) {
    return line_integral(Exec(), grid, below(f), below(kept<float, Ball>(side)));
  });
  add("cut-line", 12, [=](Field const& f) {
    return cut_line_integral(Exec(), grid, below(f), below(kept<float, Ball>(side)), below(f, 1));
  });
}

}  // namespace

void add_grid_benchmarks() {
  constexpr bool on_host = detail::runs_on_host<Exec>;
  for (int const side : {on_host ? 96 : 384, on_host ? 384 : 768}) add_integrals(side);
  add_potential("", 64);
  // Enough nodes for each to have a thread of its own, and not a team.
  if (!on_host) add_potential("/180k-nodes", 256);
}
