#include "kordis/cells/courtemanche_1998.hpp"
#include "kordis/cells/luo_rudy_1991.hpp"
#include "kordis/cells/ohara_rudy_2011.hpp"
#include "kordis/cells/pacing.hpp"
#include "kordis/cells/ten_tusscher_2006.hpp"
#include "kordis/cells/tor_ord_2019.hpp"
#include "models.hpp"
#include "reference_values.hpp"
#include "support/views.hpp"

using namespace kordis;

namespace {

template <class Model>
void check_derivatives(Model const& model, std::string const& name) {
  auto const check = [&](CellState<Model> const& state, std::vector<double> const& exact) {
    auto const ours = evaluate_cell(model, state).derivatives;
    REQUIRE(ours.size() == exact.size());
    for (std::size_t i = 0; i < ours.size(); ++i) {
      CAPTURE(name, state[0], Model::state_names[i]);
      CHECK(ours[i] == Near(exact[i], 1e-8 * std::abs(exact[i]) + 1e-14));
    }
  };
  auto const& known = reference::model(name);
  auto state = model.initial_state();
  check(state, known.derivatives);
  if (known.plateau.empty()) return;
  REQUIRE(known.plateau.size() == state.size());
  std::copy(known.plateau.begin(), known.plateau.end(), state.begin());
  check(state, known.plateau_derivatives);
}

template <class Real = double>
Biomarkers last_beat(std::string const& name, double dt_ms, CellOptions const& options = {},
                     int beats = 1, double cycle_ms = 1000) {
  auto const model = driver::models().find(name);
  auto const info = model.info();
  PacedCells<Exec, Real> cell(
      Exec(), model.population<Real>(options),
      {{cycle_ms}, beats, 10, info.stimulus_duration_ms, info.stimulus_amplitude_A_per_F, dt_ms});
  cell.advance(Exec(), std::llround(((beats - 1) * cycle_ms + 520) / dt_ms));
  return cell.history(Exec(), 0).beats.back();
}

template <class Real>
void check_finite(NamedModel<> const& model, CellOptions const& options) {
  // Every hundredth of a millivolt, which lands on each model's 0/0 points.
  Kokkos::View<Real*, Memory> const v("test::v", 25001);
  auto const cells = model.population<Real>(options);
  cells->start(Exec(), v, 0.005);
  Plain::fill(v, [](std::size_t i, std::size_t) { return (static_cast<double>(i) - 15000) / 100; });
  cells->advance(Exec(), {v, {}, {}, 0, 25001, 0});
  for (auto const& values : {download(v), download(cells->save(Exec()))}) {
    CHECK(std::all_of(values.begin(), values.end(), [](double x) { return std::isfinite(x); }));
  }
}

}  // namespace

TEST_CASE("Derivatives agree with Myokit's", "[cells]") {
  check_derivatives(LuoRudy1991(), "lr91");
  check_derivatives(Courtemanche1998(), "crn98");
  for (auto const& [layer, type] :
       {std::pair{"epi", CellType::epi}, {"m", CellType::m}, {"endo", CellType::endo}}) {
    check_derivatives(TenTusscher2006(type), std::string("tp06-") + layer);
    check_derivatives(OHaraRudy2011(type), std::string("ord-") + layer);
    check_derivatives(ToRORd2019(type), std::string("torord-") + layer);
  }
}

TEST_CASE("A beat agrees with CVODES, with tables and without", "[cells]") {
  std::string const name = GENERATE("lr91", "tp06-epi", "tp06-m", "tp06-endo", "ord-epi", "ord-m",
                                    "ord-endo", "crn98", "torord-epi", "torord-m", "torord-endo");
  CAPTURE(name);
  auto const& exact = reference::model(name);
  auto const beat = last_beat(name, 0.01);
  CHECK(beat.rest_mV == Near(exact.rest_mV, 0.01));
  CHECK(beat.apd90_ms == Approx(exact.apd90_ms).epsilon(0.005));
  CHECK(beat.peak_cai_mM == Near(exact.peak_cai_mM, 0.02 * exact.peak_cai_mM));
  CHECK_FALSE(beat.early_afterdepolarisation);
  CHECK_FALSE(beat.delayed_afterdepolarisation);
  auto const coarse = last_beat(name, 0.02);
  CHECK(coarse.apd90_ms == Approx(exact.apd90_ms).epsilon(0.01));
  CHECK(coarse.apd90_ms ==
        Near(last_beat(name, 0.02, {CellMethod::rush_larsen, false}).apd90_ms, 0.1));
}

TEST_CASE("Each method converges at its order", "[cells]") {
  std::string const name = GENERATE("lr91", "tp06-epi", "ord-endo", "crn98", "torord-endo");
  auto const method = GENERATE(CellMethod::forward_euler, CellMethod::rush_larsen, CellMethod::grl1,
                               CellMethod::grl2);
  CAPTURE(name, method);
  auto const model = driver::models().find(name);
  // From -20 mV the upstroke meets none of the equations' jumps, which would hide the order.
  auto start = model.info().initial_state;
  start[0] = -20;
  auto const voltage_after = [&](double dt_ms, CellMethod how) {
    PacedCells<> cell(Exec(), model.population({how, false, {}, start}),
                      {{1000}, 1, 0, 1, 0, dt_ms});
    cell.advance(Exec(), std::llround(0.4 / dt_ms));
    return cell.state(Exec(), 0)[0];
  };
  double const exact = voltage_after(2e-5, CellMethod::grl2);
  double const order =
      std::log2((voltage_after(1e-3, method) - exact) / (voltage_after(5e-4, method) - exact));
  CHECK(order == Near(method == CellMethod::grl2 ? 2 : 1, 0.1));
}

TEST_CASE("The generalised methods give the same beat, with tables and in float", "[cells]") {
  double const exact = reference::model("tp06-epi").apd90_ms;
  CHECK(last_beat("tp06-epi", 0.05, {CellMethod::grl2}).apd90_ms == Near(exact, 0.2));
  CHECK(last_beat<float>("tp06-epi", 0.05, {CellMethod::grl2}).apd90_ms == Near(exact, 0.2));
  CHECK(last_beat("tp06-epi", 0.05, {CellMethod::grl1}).apd90_ms == Near(exact, 1));
}

TEST_CASE("No voltage gives NaN", "[cells]") {
  auto const model = driver::models().find(GENERATE(
      "lr91", "tp06-epi", "tp06-endo", "ord-m", "ord-epi-tissue", "ms03", "crn98", "torord-epi"));
  CellOptions const options{GENERATE(CellMethod::rush_larsen, CellMethod::grl2),
                            GENERATE(true, false)};
  CAPTURE(model.name(), options.method, options.lookup_tables);
  check_finite<double>(model, options);
  check_finite<float>(model, options);
}

TEST_CASE("ToR-ORd stays right where its chain is too fast for forward Euler", "[cells]") {
  // At 2.5 mM of potassium the cell rests at -95 mV, and a rate of IKr's chain is 74/ms.
  auto model = driver::models().find("torord-endo");
  model.set_parameter("Ko", 2.5);
  PacedCells<> cell(Exec(), model.population(), {{1000}, 1, 10, 1, 53, 0.04});
  cell.advance(Exec(), 13000);
  auto const beat = cell.history(Exec(), 0).beats.back();
  CHECK(beat.rest_mV == Near(-95.14759, 0.01));
  CHECK(beat.apd90_ms == Approx(294.735).epsilon(0.01));
}

TEST_CASE("A factor on a current acts on every state as its conductance does", "[cells]") {
  auto const check = [](std::string const& name, std::map<std::string, std::string> const& pairs) {
    auto plain = driver::models().find(name);
    if (name != "crn98") plain.set_parameter("fKATP", 0.1);
    auto const values = plain.info().parameters;
    std::map<std::string, double> const parameters(values.begin(), values.end());
    auto const& state = reference::model(name).plateau;
    for (auto const& [current, parameter] : pairs) {
      INFO(name << " " << current);
      auto changed = plain;
      changed.set_parameter(parameter, 0.3 * parameters.at(parameter));
      auto const expected = changed.derivatives(state);
      auto const scaled = plain.derivatives(state, {{current, 0.3}});
      CHECK(scaled != plain.derivatives(state));
      for (std::size_t i = 0; i < state.size(); ++i)
        CHECK(scaled[i] == Near(expected[i], 1e-10 * std::abs(expected[i])));
    }
  };
  check("crn98", {{"IK1", "GK1"},
                  {"Ito", "Gto"},
                  {"IKur", "GKur_scale"},
                  {"IKr", "GKr"},
                  {"IKs", "GKs"},
                  {"ICaL", "GCaL"},
                  {"INaCa", "INaCa_max"},
                  {"INaK", "INaK_max"},
                  {"IpCa", "IpCa_max"}});
  check("torord-m", {{"INaL", "GNaL"},
                     {"Ito", "Gto"},
                     {"ICaL", "PCa"},
                     {"IKr", "GKr"},
                     {"IKs", "GKs"},
                     {"INaCa", "Gncx"},
                     {"INaK", "Pnak"},
                     {"ICab", "PCab"},
                     {"IClCa", "GClCa"},
                     {"IKATP", "GKATP"}});
}

TEST_CASE("Mitchell and Schaeffer's beat lasts as their formula says", "[cells]") {
  auto const values = driver::models().find("ms03").info().parameters;
  std::map<std::string, double> const tau(values.begin(), values.end());
  double const plateau_ms =
      tau.at("tau_close") * std::log(tau.at("tau_out") / (4 * tau.at("tau_in")));
  CHECK(last_beat("ms03", 0.05).apd50_ms == Approx(plateau_ms).epsilon(0.08));
}

TEST_CASE("A factor for all, a factor for each cell, and a parameter do the same", "[cells]") {
  auto model = driver::models().find("tp06-epi");
  Plain views;
  std::vector<double> factors(19, 1.0);
  factors[3] = factors[18] = 0.25;
  PacedCells<> cells(Exec(),
                     model.population({CellMethod::rush_larsen, true, {{"IKr", 2}}},
                                      {{"ikr", views.upload(factors)},
                                       {"Ito", views.upload(std::vector(19, 1.0))}}),
                     {std::vector(19, 1000.0), 1, 10, 1, 52, 0.02});
  cells.advance(Exec(), 20000);
  double const blocked =
      last_beat("tp06-epi", 0.02, {CellMethod::rush_larsen, true, {{"IKr", 0.5}}}).apd90_ms;
  CHECK(blocked > reference::model("tp06-epi").apd90_ms + 10);
  for (int const cell : {3, 18})
    CHECK(cells.history(Exec(), cell).beats[0].apd90_ms == Near(blocked, 1e-9));
  CHECK(cells.history(Exec(), 4).beats[0].apd90_ms < blocked - 30);

  model.set_parameter("GKr", 0.153 / 2);
  PacedCells<> changed(Exec(), model.population(), {{1000}, 1, 10, 1, 52, 0.02});
  changed.advance(Exec(), 20000);
  CHECK(changed.history(Exec(), 0).beats[0].apd90_ms == Near(blocked, 1e-9));
  CHECK_THROWS_WITH(model.set_parameter("GKrr", 1), Says("did you mean 'GKr'"));
  CHECK_THROWS_WITH(last_beat("lr91", 0.02, {CellMethod::rush_larsen, true, {{"IKr", 0.5}}}),
                    Says("unknown current 'IKr'"));
}

TEST_CASE("Afterdepolarisations are told from a dome, and from each other", "[cells]") {
  auto const follow = [](double bump_ms) {
    auto const voltage = [&](double t) {
      double const dome = t < 300 ? 10 + 20 * std::sin(t / 80) : std::max(-80.0, -1.5 - (t - 300));
      return t < 1 ? -80 + 120 * t : dome + 12 * std::exp(-std::pow((t - bump_ms) / 5, 2));
    };
    detail::BeatMonitor beat;
    beat.begin(0, -80);
    for (int step = 1; step < 8000; ++step)
      beat.observe(voltage(0.1 * (step - 1)), voltage(0.1 * step), 0.1 * step, 0.1);
    return std::pair(beat.early_afterdepolarisation, beat.delayed_afterdepolarisation);
  };
  CHECK(follow(5000) == std::pair(false, false));
  CHECK(follow(250) == std::pair(true, false));
  CHECK(follow(600) == std::pair(false, true));
}

TEST_CASE("Float stays with double over 100 beats", "[cells][slow]") {
  std::string const name = GENERATE("lr91", "tp06-epi", "tp06-m", "tp06-endo", "ord-epi", "ord-m",
                                    "ord-endo", "crn98", "torord-epi", "torord-m", "torord-endo");
  double const gap =
      last_beat<float>(name, 0.02, {}, 100).apd90_ms - last_beat(name, 0.02, {}, 100).apd90_ms;
  CAPTURE(name);
  CHECK(std::abs(gap) < 1);
}
