#include "kordis/cells/step_check.hpp"

#include <random>

#include "kordis/cells/detail/state_bounds.hpp"
#include "models.hpp"
#include "reference_values.hpp"
#include "support/views.hpp"

using namespace kordis;

TEST_CASE("The default step suits every built-in model", "[cells]") {
  for (auto const& name : driver::models().names()) {
    CAPTURE(name);
    StepCheck const found = check_step(Exec(), driver::models().find(name), {}, 0.02);
    CHECK(found.is_good);
    CHECK(found.usable_step_ms == 0.02);
  }
}

TEST_CASE("A step that spoils a beat is found, and the one named for it is good", "[cells]") {
  std::string const name = GENERATE("lr91", "tp06-epi", "ord-m");
  CAPTURE(name);
  auto const model = driver::models().find(name);
  StepCheck const found = check_step(Exec(), model, {}, 0.5);
  CHECK_FALSE(found.is_good);
  auto const& exact = reference::model(name);
  CHECK(found.exact.peak_mV == Near(exact.peak_mV, 1));
  CHECK(found.exact.apd90_ms == Approx(exact.apd90_ms).epsilon(5e-4));
  CHECK(found.exact.peak_cai_mM == Approx(exact.peak_cai_mM).epsilon(2e-3));

  REQUIRE(found.usable_step_ms >= 0.02);
  StepCheck const named = check_step(Exec(), model, {}, found.usable_step_ms);
  CHECK(named.is_good);
  CHECK(named.at_step.peak_mV == Near(exact.peak_mV, 10));
  CHECK(named.at_step.apd90_ms == Approx(exact.apd90_ms).epsilon(0.02));
  CHECK(named.at_step.peak_cai_mM == Approx(exact.peak_cai_mM).epsilon(0.05));
}

TEST_CASE("The duration and the calcium are each judged", "[cells]") {
  auto const model = driver::models().find("ord-m");
  // At 0.02 ms APD90 is 0.39% short of the reference, and calcium 2% low.
  for (double StepCheckOptions::*bound :
       {&StepCheckOptions::apd90_share, &StepCheckOptions::calcium_share}) {
    StepCheckOptions options;
    options.*bound = bound == &StepCheckOptions::apd90_share ? 0.003 : 0.015;
    StepCheck const found = check_step(Exec(), model, {}, 0.02, options);
    CHECK_FALSE(found.is_good);
    CHECK(found.usable_step_ms == 0.01);
  }
}

TEST_CASE("A cell that blows up gets a shorter step, and one that cannot fire none", "[cells]") {
  auto const model = driver::models().find("tp06-epi");
  StepCheck const euler = check_step(Exec(), model, {CellMethod::forward_euler}, 0.02);
  CHECK_FALSE(euler.is_good);
  CHECK(std::isnan(euler.at_step.peak_mV));
  CHECK(euler.usable_step_ms <= 0.002);
  CHECK(std::isnan(check_step(Exec(), model, {}, 0.02, {1, 1e6}).usable_step_ms));
  CHECK(check_step(Exec(), model, {}, 0.1, {1, 2}).is_good);
  CHECK_THROWS_WITH(check_step(Exec(), model, {}, 0), Says("must be positive"));
}

TEST_CASE("Any state that a paced cell reaches is possible, and no wild gate is", "[cells]") {
  std::mt19937 random(7);
  for (auto const& name : driver::models().names()) {
    CAPTURE(name);
    auto const model = driver::models().find(name);
    auto const info = model.info();
    auto const require = [&](std::vector<double> const& state) {
      detail::require_possible_state(
          info, [&](auto const& y) { return model.derivatives(y); }, state);
    };
    PacedCells<> cell(
        Exec(), model.population(),
        {{400}, 1, 0, info.stimulus_duration_ms, info.stimulus_amplitude_A_per_F, 0.02});
    while (cell.steps() < 20000) {
      cell.advance(Exec(), 1 + random() % (20 + cell.steps() / 4));
      CHECK_NOTHROW(require(cell.state(Exec(), 0)));
    }
    // In these models each state but the voltage and the release of calcium is an amount.
    for (std::size_t i = 0; i < info.state_names.size(); ++i) {
      CAPTURE(info.state_names[i]);
      if (info.state_names[i].rfind("Jrel", 0) == 0) continue;
      auto state = info.initial_state;
      state[i] = i == 0 ? -850 : -0.1;
      CHECK_THROWS_AS(require(state), InputError);
    }
    auto state = info.initial_state;
    state[1] = 1.1;
    CHECK_THROWS_WITH(require(state), Says("between 0 and 1"));
  }
}
