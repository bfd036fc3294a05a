#include "kordis/mesh/generate.hpp"
#include "kordis/study/velocity_tuning.hpp"
#include "kordis/study/verdict.hpp"
#include "kordis/tissue/finite_differences.hpp"
#include "models.hpp"
#include "support/views.hpp"

using namespace kordis;

TEMPLATE_TEST_CASE("Bricks cut into tets err as cables of their sides do", "[study]", Plain,
                   FloatRight, Strided) {
  // Along the axes their stiffness is that of centred differences, for any diffusivities.
  auto mesh = make_slab({3, 2, 2}, 1);
  for (auto& p : mesh.points) p = {0.5 * p[0], 0.25 * p[1], p[2]};
  TestType views;
  auto const points = views.upload(mesh.points);
  auto const tets = views.template upload<typename TestType::Index>(mesh.tets);
  auto const measure = [&](std::vector<Point> const& fiber, Point const& sheet) {
    return cable_spacings(Exec(), Communicator(), points, tets, views.upload(fiber),
                          views.upload(std::vector{sheet}));
  };
  auto const error = [](Point const& found, std::vector<double> const& right) {
    return largest_difference({found.begin(), found.end()}, right);
  };
  auto const aligned = measure({{0, 0, 2}}, {1, 0, 1});
  CHECK(aligned.edge_mm == Near(0.5, 1e-14));
  CHECK(error(aligned.for_diffusivities({5, 2, 1}), {1, 0.5, 0.25}) < 1e-14);
  // At 45 degrees to sides a and b, with equal diffusivities, its square is (a^2 + b^2) / 4.
  auto const oblique = measure(std::vector<Point>(mesh.tets.size(), {1, 1, 0}), {0, 0, 1});
  double const spacing = std::sqrt((0.25 + 0.0625) / 4);
  CHECK(error(oblique.for_diffusivities({1, 1, 1}), {spacing, 1, spacing}) < 1e-14);
  CHECK_THROWS_WITH(measure(std::vector<Point>(2), {}), Says("'fiber'"));
}

TEST_CASE("A tuned cable has its velocity, and is judged to follow its pacing", "[study]") {
  Exec const exec;
  auto const model = driver::models().find("ms03");
  TissueBox cable;
  cable.size_mm = {30, 0, 0};
  cable.spacing_mm = 0.5;
  TuningOptions options;
  options.scheme = "fd";
  options.stepping.dt_ms = 0.1;
  auto const tune = [&](auto const& mesh, double velocity) {
    return tune_velocities(exec, {}, mesh, model, {}, {velocity, velocity, velocity}, options);
  };
  auto const tuned = tune(cable, 0.6);
  CHECK(tuned.spacing_mm == Point{0.5, 0.5, 0.5});
  CHECK(tune(CableSpacings{0.5}, 0.6).sigma_S_per_m == tuned.sigma_S_per_m);
  CHECK_THROWS_WITH(tune(cable, -1), Says("each velocity must be positive"));

  GridBlock const block(cable.size_mm, cable.spacing_mm);
  HelixDiffusivity const diffusivity({tuned.sigma_S_per_m}, cable.fiber);
  Monodomain tissue(exec, finite_differences(exec, block, diffusivity), model.population(),
                    options.stepping);
  Pulse pulse;
  pulse.voltage_mV = 20;
  pulse.intervals_ms = {60};
  std::vector<int> paced(61);
  std::fill_n(paced.begin(), 5, 1);
  Plain views;
  auto const marks = views.upload(paced);
  tissue.add_stimulus_at(exec, marks, pulse);
  auto const site = pacing_site(exec, tissue, marks, cable.spacing_mm);
  tissue.keep_upstrokes(exec, 2);
  tissue.advance(exec, 1300);

  Vector const activation("activation", 61);
  tissue.read_activation_ms(exec, activation);
  auto const times = download(activation);
  CHECK(10 / (times[45] - times[25]) == Near(0.6, 0.002));
  CHECK(is_captured(exec, tissue, site, 0, pulse.duration_ms) == std::optional(true));
  CHECK(is_captured(exec, tissue, site, 60, pulse.duration_ms) == std::optional(false));
  auto const verdict = judge_rhythm(exec, tissue, {{0, true}, {60, false}});
  CHECK_FALSE(verdict.outlasts_pacing);
  CHECK(verdict.last_upstroke_ms == times[60]);
  CHECK(judge_rhythm(exec, tissue, {}).extra_beats == 1);
}
