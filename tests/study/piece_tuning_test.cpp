#include <random>

#include "kordis/study/detail/instances.hpp"
#include "models.hpp"
#include "rough_slab.hpp"
#include "support/views.hpp"

using namespace kordis;

namespace {

/// Mitchell and Schaeffer's cells take long steps, which keeps these tests short.
TuningOptions quick() {
  TuningOptions options;
  options.stepping.dt_ms = 0.1;
  return options;
}

template <class Kind = Plain>
TunedConductivities tune(TetMesh const& mesh, Point const& fiber, Point const& wanted,
                         std::vector<int> const& marks = {},
                         TuningOptions const& options = quick()) {
  Kind views;
  return tune_velocities(
      Exec(), views.upload(mesh.points), views.template upload<typename Kind::Index>(mesh.tets),
      Partition(static_cast<std::int64_t>(mesh.points.size())), views.upload(std::vector{fiber}),
      views.upload(std::vector<Point>()), views.template upload<int>(marks),
      driver::models().find("ms03"), {}, wanted, options);
}

}  // namespace

TEST_CASE("The search finds any root, and else the nearest conductivity that conducts", "[study]") {
  std::mt19937 random(3);
  auto const between = [&](double low, double high) {
    return low * std::pow(high / low, static_cast<double>(random()) * 0x1p-32);
  };
  for (int trial = 0; trial < 300; ++trial) {
    // Waves block below `brink`, jump to `slowest` there, and then rise steeply.
    double const brink = between(0.01, 1);
    double const slowest = between(0.05, 0.5);
    double const exponent = between(0.5, 1);
    int calls = 0;
    auto const velocity = [&](double sigma) {
      ++calls;
      return sigma < brink ? 0 : slowest + 0.3 * std::pow(sigma / brink - 1, exponent);
    };
    double const wanted = between(0.03, 2);
    double power = 0.5;
    double const sigma =
        detail::find_conductivity(velocity, wanted, between(1e-3, 10), {1e-6, 1e6, 0.002}, power);
    INFO("trial " << trial);
    CHECK(calls < 45);
    if (wanted > slowest + 0.1) {
      CHECK(velocity(sigma) == Approx(wanted).epsilon(0.002));
    } else if (wanted < slowest) {
      CHECK(sigma / brink == Near(1.011, 0.011));
    }
  }
}

TEST_CASE("The real conductivity is that of the exact travelling wave", "[study]") {
  // With its gate held open the model is Nagumo's equation, whose cubic has the roots 0, a and b.
  auto model = driver::models().find("ms03");
  double const tau_in = 0.3;
  double const tau_out = 6;
  model.set_parameter("tau_in", tau_in);
  model.set_parameter("tau_out", tau_out);
  model.set_parameter("tau_close", 1e9);
  double const b = (1 + std::sqrt(1 - 4 * tau_in / tau_out)) / 2;
  double const a = 1 - b;
  TissueBox line;
  line.size_mm = {10, 0, 0};
  line.spacing_mm = GENERATE(0.1, 1.0);
  auto const tuned = tune_velocities(Exec(), {}, line, model, {}, {0.6, 0.3, 0.3}, quick());
  auto const real = diffusivities({tuned.real_sigma_S_per_m});
  CHECK(std::sqrt(real.x / (2 * tau_in)) * (b - 2 * a) == Approx(0.6).epsilon(0.005));
  CHECK(real.x / real.y == Approx(4));
  CHECK(tuned.reached_mm_per_ms[0] == Approx(0.6).epsilon(0.002));
  CHECK(std::isnan(tuned.reached_mm_per_ms[1]));
}

TEST_CASE("Velocities tuned in pieces hold in the whole mesh", "[study]") {
  Exec const exec;
  Point const size{24, 24, 3};
  auto const mesh = rough_slab(size, 0.75, GENERATE(1U, 2U));
  Point const wanted{0.6, 0.2, 0.2};
  auto const tuned = tune(mesh, {1, 0, 0}, wanted);
  auto const views = copy_to_views(exec, mesh);
  detail::TissueOnTets<Exec> const tensor{
      views.points,    views.tets,         true,
      {{}, {1, 0, 0}}, {{}, views.points}, {exec, {{tuned.sigma_S_per_m}}, {}}};
  auto const count = static_cast<std::int64_t>(mesh.points.size());
  for (int axis = 0; axis < 2; ++axis) {
    Monodomain tissue(
        exec,
        detail::make_diffusion<double>(exec, detail::scheme_named("fem-explicit"), Partition(count),
                                       tensor, {pcg_solver<Exec>(), MassMatrix::lumped, {}}),
        driver::models().find("ms03").population(), quick().stepping);
    Pulse pulse;
    pulse.voltage_mV = 20;
    tissue.add_stimulus(exec, Box{{}, {axis == 0 ? 2 : size[0], axis == 1 ? 2 : size[1], size[2]}},
                        pulse);
    tissue.advance(exec, std::llround(240 / wanted[axis]));
    Vector const activation("activation", count);
    tissue.read_activation_ms(exec, activation);
    auto const times = download(activation);
    // The mean times of two layers of points, which are 15 mm apart.
    double sums[2] = {};
    for (std::int64_t v = 0; v < count; ++v) {
      auto const layer = std::lround(mesh.points[v][axis] / 0.75);
      if (layer == 8 || layer == 28) sums[layer / 28] += times[v] / (33 * 5);
    }
    CHECK(15 / (sums[1] - sums[0]) == Approx(wanted[axis]).epsilon(0.015));
    CHECK(tuned.reached_mm_per_ms[axis] == Approx(wanted[axis]).epsilon(0.005));
  }
}

TEMPLATE_TEST_CASE("Each marked part of a mesh is tuned to its own spacing", "[study]", Plain,
                   FloatRight, Strided) {
  // Cubes of 0.5 mm, and then bricks that are three times as long.
  auto mesh = make_slab({20, 1, 1}, 0.5);
  std::vector<int> is_fine;
  for (auto const& tet : mesh.tets) is_fine.push_back(detail::centroid(mesh.points, tet).x < 10);
  for (auto& p : mesh.points) p[0] += 2 * std::max(p[0] - 10, 0.0);
  auto is_coarse = is_fine;
  for (int& mark : is_coarse) mark = 1 - mark;
  auto const in_cable = [](double spacing_mm) {
    TissueBox line;
    line.size_mm = {30, 0, 0};
    line.spacing_mm = spacing_mm;
    return tune_velocities(Exec(), {}, line, driver::models().find("ms03"), {}, {0.3, 0.3, 0.3},
                           quick())
        .sigma_S_per_m[0];
  };
  auto const in_part = [&](auto const& marks) {
    return tune<TestType>(mesh, {1, 0, 0}, {0.3, 0.3, 0.3}, marks).sigma_S_per_m[0];
  };
  CHECK(in_cable(1.5) > 1.2 * in_cable(0.5));
  CHECK(in_part(is_fine) == Approx(in_cable(0.5)).epsilon(0.04));
  CHECK(in_part(is_coarse) == Approx(in_cable(1.5)).epsilon(0.04));
}

TEST_CASE("Tuning says what it could not check, refuses bad input, and can be stopped", "[study]") {
  auto const small = make_slab({2, 2, 2}, 1);
  Point const wanted{0.5, 0.5, 0.5};
  CHECK(std::isnan(tune(small, {1, 0, 0}, wanted).reached_mm_per_ms[0]));
  CHECK_THROWS_WITH(tune(small, {1, 0, 0}, {0.5, 0.4, 0.3}), Says("needs sheet directions"));
  CHECK_THROWS_WITH(tune(small, {0, 0, 0}, wanted), Says("no marked tet"));
  CHECK_THROWS_WITH(tune(small, {1, 0, 0}, wanted, {1}), Says("'marks'"));
  auto options = quick();
  std::vector<double> shares;
  options.progress = [&](double done) { shares.push_back(done); };
  tune(small, {1, 0, 0}, wanted, {}, options);
  CHECK(std::is_sorted(shares.begin(), shares.end()));
  CHECK(shares.back() == 1);
  options.progress = [](double) { throw RunError("enough"); };
  CHECK_THROWS_WITH(tune(small, {1, 0, 0}, wanted, {}, options), Says("enough"));
}
