#include <algorithm>
#include <cmath>
#include <random>

#include "kordis/cells/currents.hpp"
#include "kordis/cells/luo_rudy_1991.hpp"
#include "kordis/cells/pace_population.hpp"
#include "models.hpp"
#include "support/views.hpp"

using namespace kordis;

namespace {

PopulationPacing pacing_of(NamedModel<> const& model, int beats, double dt_ms = 0.02) {
  PopulationPacing pacing;
  pacing.beats = beats;
  pacing.dt_ms = dt_ms;
  pacing.charge_currents = qnet_currents(model.info());
  return pacing;
}

std::vector<double> figures_of(PacedOutcome const& cell) {
  Biomarkers const& beat = cell.history.beats.back();
  std::vector<double> all{beat.apd90_ms,         beat.peak_mV,         beat.catd50_ms,
                          cell.charge_uC_per_uF, cell.change_per_beat, 1.0 * cell.beats};
  all.insert(all.end(), cell.trace.begin(), cell.trace.end());
  return all;
}

/// V = -30 - 50 cos(2 pi t / 300 + 1), which starts on the way up.
struct Oscillator {
  static constexpr std::array<char const*, 2> state_names{"V", "w"};
  static constexpr std::array<char const*, 1> current_names{"I"};
  static constexpr int voltage_gate_count = 0;
  static constexpr int voltage_term_count = 0;

  std::array<double, 2> initial_state() const { return {-30 - 50 * std::cos(1), 50 * std::sin(1)}; }
  template <class N, class Terms>
  KOKKOS_FORCEINLINE_FUNCTION void voltage_terms(N const& /*voltage*/, Terms& /*out*/) const {}
  template <class Cell>
  KOKKOS_FORCEINLINE_FUNCTION void rates(Cell& cell) const {
    constexpr double per_ms = 2 * M_PI / 300;
    cell.rate(0, cell.stimulus() - cell.current(0, -per_ms * cell.state(1)));
    cell.rate(1, -per_ms * (cell.state(0) + 30));
  }
};

}  // namespace

TEMPLATE_TEST_CASE("Many cells' currents are those of each alone", "[cells]", Plain, FloatRight,
                   Strided) {
  TestType views;
  LuoRudy1991 const model;
  std::vector<CellState<LuoRudy1991>> states(7, model.initial_state());
  std::vector<CurrentValues<LuoRudy1991>> factors(7, {1, 0.5, 2, 1, 0, 3});
  std::vector<double> expected;
  for (std::size_t i = 0; i < states.size(); ++i) {
    states[i][0] = -81 + 17.0 * static_cast<double>(i);
    factors[i][2] = 0.25 * static_cast<double>(i);
    for (double const x : evaluate_cell(model, states[i], 0, &factors[i]).currents)
      expected.push_back(x);
  }
  auto const currents = views.matrix(7, 6);
  evaluate_currents(Exec(), model, views.upload(states), views.upload(factors), currents);
  CHECK(largest_difference(download(currents), expected) < 10 * TestType::rounding);
  CHECK_THROWS_AS(evaluate_currents(Exec(), model, views.upload(states), views.upload(factors),
                                    views.matrix(6, 6)),
                  InputError);
}

TEST_CASE("qNet and the calcium durations are those of an implicit solver", "[cells]") {
  // The third beat at 1 Hz of the CellML model, with IKr whole and halved, by Myokit 1.41.0 and
  // CVODES at tolerances of 1e-10. There qNet was one more state.
  struct Reference {
    char const* model;
    double qnet[2], catd50_ms[2], catd90_ms[2], triangulation_ms[2], rest_cai_mM[2];
  };
  // clang-format off
  auto const exact = GENERATE(
      Reference{"ord-endo", {0.0566243, 0.0282891}, {354.232, 399.011}, {697.425, 727.642},
                {57.624, 90.168}, {7.53488e-5, 7.65414e-5}},
      Reference{"tp06-epi", {0.12066, 0.101006}, {155.279, 154.351}, {379.484, 387.273},
                {28.491, 34.371}, {1.04763e-4, 1.05372e-4}});
  // clang-format on
  CAPTURE(exact.model);
  auto const model = driver::models().find(exact.model);
  PopulationCells const cells{2, {{"IKr", {1, 0.5}}}};
  auto const coarse = pace_population(Exec(), model, cells, pacing_of(model, 3, 0.01));
  auto const fine = pace_population(Exec(), model, cells, pacing_of(model, 3, 0.005));
  for (int i = 0; i < 2; ++i) {
    // The error is of first order in the step.
    auto const limit = [&](double Biomarkers::*figure) {
      return 2 * (fine.at(i).history.beats.at(2).*figure) -
             coarse.at(i).history.beats.at(2).*figure;
    };
    CHECK(coarse[i].charge_uC_per_uF == Near(exact.qnet[i], 1e-3));
    CHECK(2 * fine[i].charge_uC_per_uF - coarse[i].charge_uC_per_uF == Near(exact.qnet[i], 5e-5));
    CHECK(limit(&Biomarkers::catd50_ms) == Near(exact.catd50_ms[i], 0.05));
    CHECK(limit(&Biomarkers::catd90_ms) == Near(exact.catd90_ms[i], 0.05));
    CHECK(limit(&Biomarkers::triangulation_ms) == Near(exact.triangulation_ms[i], 0.05));
    CHECK(limit(&Biomarkers::rest_cai_mM) == Approx(exact.rest_cai_mM[i]).epsilon(1e-4));
  }
}

TEST_CASE("A column of parameters does what setting each does", "[cells]") {
  auto const model = driver::models().find("tp06-epi");
  auto pacing = pacing_of(model, 1);
  pacing.bcl_ms = 450;
  using Columns = std::map<std::string, std::vector<double>>;
  // The first set only scales currents, and so makes one group. Ko also moves a Nernst potential.
  auto const [columns, groups] = GENERATE(
      table<Columns, std::size_t>({{{{"GKr", {0.05, 0.153, 0}}, {"gcal", {3e-5, 5e-5, 4e-5}}}, 1},
                                   {{{"GKr", {0.05, 0.1, 0.05}}, {"Ko", {4, 6, 4}}}, 2},
                                   {{{"Vmaxup", {0.003, 0.005, 0.007}}}, 3}}));
  PopulationCells const cells{3, {{"IKs", {1, 0.5, 2}}}, columns};
  CHECK(detail::PopulationPlan(model, cells, pacing).groups.size() == groups);
  auto const together = pace_population(Exec(), model, cells, pacing);
  for (int i = 0; i < 3; ++i) {
    auto changed = model;
    for (auto const& [name, values] : columns) changed.set_parameter(name, values[i]);
    pacing.cells.current_factors["IKs"] = cells.factors.at("IKs")[i];
    auto const alone = pace_population(Exec(), changed, {1}, pacing);
    CHECK(largest_difference(figures_of(together[i]), figures_of(alone[0])) < 1e-7);
  }
}

TEST_CASE("Each cell ends at its own steady state, whatever the others do", "[cells]") {
  auto const model = driver::models().find("tp06-epi");
  auto pacing = pacing_of(model, 12, 0.05);
  pacing.bcl_ms = 500.02;
  pacing.start_ms = 0;
  pacing.steady = 0.02;
  pacing.trace_columns = {"V", "IKr"};
  pacing.sample_ms = 5;
  std::mt19937 random(3);
  PopulationCells cells{11};
  for (int i = 0; i < cells.count; ++i) {
    cells.factors["ICaL"].push_back(0.3 + 1e-3 * static_cast<double>(random() % 1000));
    cells.factors["INa"].push_back(i == 5 ? 1e9 : 1);
    if (i % 2 == 1) cells.traced.push_back(i);
  }
  auto const together = pace_population(Exec(), model, cells, pacing);
  CHECK(together[5].history.diverged_ms >= 0);
  CHECK((!together[5].is_steady && std::isnan(together[5].charge_uC_per_uF)));
  int fewest = pacing.beats;
  int most = 0;
  for (int const i : {0, 1, 4, 7, 10}) {
    PopulationCells one{1, {{"ICaL", {cells.factors["ICaL"][i]}}, {"INa", {1}}}};
    if (i % 2 == 1) one.traced = {0};
    CHECK(figures_of(pace_population(Exec(), model, one, pacing)[0]) == figures_of(together[i]));
    CHECK(together[i].trace.size() == (i % 2 == 1 ? 3 * 101 : 0));
    CHECK(together[i].history.beats.back().captured);
    CHECK((together[i].is_steady || together[i].beats == pacing.beats));
    fewest = std::min(fewest, together[i].beats);
    most = std::max(most, together[i].beats);
  }
  CHECK(fewest < most);
  CHECK(pace_population(Exec(), model, {}, pacing).empty());
}

TEST_CASE("A cell without a pulse is measured from its own lowest voltage", "[cells]") {
  PacedCells<> cell(Exec(), make_population(Oscillator()), {{1000}, 1, 10, 1, 0, 0.005});
  cell.advance(Exec(), 250000);
  auto const beats = cell.history(Exec(), 0).beats;
  REQUIRE(beats.size() == 3);
  CHECK(beats[2].rest_mV == Near(-80, 0.1));
  CHECK(beats[2].upstroke_ms - beats[1].upstroke_ms == Near(300, 0.05));
  CHECK(beats[2].apd50_ms == Near(150, 0.05));
  CHECK(beats[2].apd90_ms == Near(225 - 300 * std::acos(0.8) / (2 * M_PI), 0.05));
}
