#include "kordis/cells/evaluate.hpp"
#include "kordis/cells/model_info.hpp"
#include "kordis/cells/stepper.hpp"
#include "support/views.hpp"

using namespace kordis;

namespace {

/// A leak, a gate, and a channel that opens at 3,000 per ms and closes at 1,000.
struct Flicker {
  static constexpr std::array<char const*, 4> state_names{"V", "gate", "closed", "open"};
  static constexpr std::array<char const*, 1> current_names{"leak"};
  static constexpr int voltage_gate_count = 1;
  static constexpr int voltage_term_count = 0;
  static constexpr double longest_step_ms = 0.01;

  std::array<double, 4> initial_state() const { return {-50, 0, 1, 0}; }

  template <class N, class Terms>
  KOKKOS_FORCEINLINE_FUNCTION void voltage_terms(N const& /*v*/, Terms& out) const {
    out.gate(1, 1, 2);
  }

  template <class Cell>
  KOKKOS_FORCEINLINE_FUNCTION void rates(Cell& cell) const {
    cell.rate(0, cell.stimulus() - cell.current(0, cell.state(0)));
    auto const opening =
        (3000 * cell.state(2) - 1000 * cell.state(3)) / (1 + 4000 * cell.implicit_step());
    cell.mean_rate(2, -opening);
    cell.mean_rate(3, opening);
  }
};

struct Delicate : Flicker {
  static constexpr bool needs_double = true;
};

/// The voltage and the other states of the last of 11 cells, after one step with a stimulus.
template <class Views>
std::vector<double> after_one_step(double dt_ms, CellOptions const& options = {}) {
  using Stepper = CellStepper<Flicker, Exec, typename Views::Real>;
  Stepper const stepper(Exec(), Flicker(), dt_ms, options);
  Views views;
  auto const v = views.vector(11);
  auto const states = views.matrix(11, Stepper::state_columns);
  stepper.initialize(Exec(), v, states);
  stepper.advance(Exec(), v, states, 10);
  auto const all = download(states);
  auto const last = all.end() - Stepper::state_columns;
  return {download(v).back(), last[0], last[1], last[2]};
}

}  // namespace

TEMPLATE_TEST_CASE("A step longer than the model's is taken in equal parts", "[cells]", Plain,
                   FloatRight) {
  double const rounding = sizeof(typename TestType::Real) == 8 ? 1e-14 : 1e-6;
  for (auto const& [dt_ms, parts] :
       {std::pair(0.004, 1), {0.01, 1}, {0.025, 3}, {0.07, 7}, {1.0, 100}}) {
    CAPTURE(dt_ms);
    ModelInfo info;
    CHECK(cell_substeps(info, dt_ms) == 1);
    info.longest_step_ms = Flicker::longest_step_ms;
    CHECK(cell_substeps(info, dt_ms) == parts);
    double const h = dt_ms / parts;
    auto const y = after_one_step<TestType>(dt_ms);
    CHECK(y[0] == Near(10 - 60 * std::pow(1 - h, parts), 100 * rounding));
    CHECK(y[1] == Near(-std::expm1(-dt_ms / 2), rounding));
    CHECK(y[3] == Near(0.75 - 0.75 * std::pow(1 + 4000 * h, -parts), rounding));
    CHECK(y[2] + y[3] == Near(1, rounding));
  }
}

TEST_CASE("A stiff group is solved for by every method but forward Euler", "[cells]") {
  CHECK(evaluate_cell(Flicker(), Flicker().initial_state()).derivatives[3] == 3000);
  CHECK(after_one_step<Plain>(1e-4, {CellMethod::forward_euler})[3] == Near(0.3, 1e-14));
  CHECK(after_one_step<Plain>(0.01, {CellMethod::grl1})[3] == Near(0.75 - 0.75 / 41, 1e-14));
  auto const y = after_one_step<Plain>(0.01, {CellMethod::grl2});
  CHECK(y[3] == Near(0.75 - 0.75 / (21 * 21), 1e-14));
  CHECK(y[2] + y[3] == Near(1, 1e-14));
  CHECK(y[0] == Near(10 - 60 * std::exp(-0.01), 1e-8));
}

TEST_CASE("A stepper refuses what its model cannot do", "[cells]") {
  CHECK_THROWS_WITH((CellStepper<Delicate, Exec, float>(Exec(), Delicate(), 0.01)),
                    Says("not accurate in float"));
  CHECK_THROWS_WITH((CellStepper<Flicker, Exec>(Exec(), Flicker(), 1e30)), Says("over a million"));
  CHECK_THROWS_WITH((CellStepper<Flicker, Exec>(Exec(), Flicker(), 0)), Says("must be positive"));
}
