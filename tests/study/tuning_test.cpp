#include "kordis/study/velocity_tuning.hpp"
#include "kordis/study/verdict.hpp"
#include "kordis/tissue/finite_differences.hpp"
#include "models.hpp"
#include "support/views.hpp"

using namespace kordis;

TEST_CASE("A tuned cable has its velocity, and is judged to follow its pacing", "[study]") {
  Exec const exec;
  auto const model = driver::models().find("ms03");
  TissueBox cable;
  cable.size_mm = {30, 0, 0};
  cable.spacing_mm = 0.5;
  TuningOptions options;
  options.scheme = "fd";
  options.stepping.dt_ms = 0.1;
  auto const tune = [&](double velocity) {
    return tune_velocities(exec, {}, cable, model, {}, {velocity, velocity, velocity}, options);
  };
  auto const tuned = tune(0.6);
  CHECK(tuned.spacing_mm == Point{0.5, 0.5, 0.5});
  CHECK_THROWS_WITH(tune(-1), Says("each velocity must be positive"));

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
