#include <numeric>
#include <random>

#include "kordis/calcium/beats.hpp"
#include "kordis/calcium/population.hpp"
#include "kordis/calcium/sparks.hpp"
#include "support/views.hpp"

using namespace kordis;
using Preset = DyadMyocyte::Preset;

namespace {

constexpr double dt = 0.05;

DyadMyocyte reduced(Preset preset, double x, double y, double z) {
  DyadMyocyte model(preset);
  model.dyads_x = x;
  model.dyads_y = y;
  model.dyads_z = z;
  return model;
}

/// Uncoupled cells, each stimulated in the first half millisecond.
template <class Kind = DyadPopulation<Exec>, class Real = double>
struct Cells {
  Kind population;
  std::int64_t dyads;
  Kokkos::View<std::int64_t*, Memory> ids;
  Kokkos::View<Real*, Memory> voltage;
  Kokkos::View<Real*, Memory> stimulus;
  std::int64_t steps = 0;

  explicit Cells(DyadMyocyte const& model, std::vector<std::int64_t> const& global_ids = {0},
                 CellOptions const& options = {}, CellFactors<Exec> const& factors = {})
      : population(model, options, factors),
        dyads(std::llround(model.dyads_x * model.dyads_y * model.dyads_z)),
        ids(detail::to_device(Exec(), "ids", global_ids)),
        voltage("voltage", global_ids.size()),
        stimulus("stimulus", global_ids.size()) {
    Kokkos::deep_copy(stimulus, 80);
    population.start(Exec(), voltage, dt);
  }

  void advance(double ms) {
    for (auto const end = steps + std::llround(ms / dt); steps < end; ++steps) {
      population.advance(Exec(), {voltage, steps < 10 ? stimulus : decltype(stimulus){}, ids, 0,
                                  detail::length(ids), steps});
    }
  }

  void clamp(double voltage_mV, double ms) {
    for (auto k = std::llround(ms / dt); k > 0; --k) {
      Kokkos::deep_copy(voltage, voltage_mV);
      population.advance(Exec(), {voltage, {}, ids, 0, detail::length(ids), steps++});
    }
  }

  double operator[](std::string const& name) const { return all(name).front(); }

  std::vector<double> all(std::string const& name) const {
    Vector const out("out", ids.size());
    population.read(Exec(), name, out);
    return download(out);
  }

  std::vector<double> field(std::string const& name, int cell = 0) const {
    Vector const out("out", dyads);
    population.read_dyads(Exec(), cell, name, out);
    return download(out);
  }

  std::vector<std::vector<double>> receptors(int cell = 0) const {
    return {field("RyR_C1", cell), field("RyR_O1", cell), field("RyR_C2", cell),
            field("RyR_C3", cell)};
  }
};

int allocations = 0;

/// The kernels that this back end does not choose, one dyad at a time.
using OtherKernels = detail::DyadCells<Exec, double, 1, detail::runs_on_host<Exec>>;

}  // namespace

TEST_CASE("A beat conserves receptors and calcium", "[calcium]") {
  auto const preset = GENERATE(Preset::basal, Preset::unhealthy);
  CellOptions options;
  options.current_factors = {{"ICaL", 1.2}, {"INaCa", 0.8}, {"IpCa", 3}, {"ICab", 2}};
  Cells<> cell(reduced(preset, 7, 3, 3), {0}, options);
  double const before = cell["Ca_total"];
  for (int sample = 0; sample < 100; ++sample) {
    cell.advance(10);
    auto const states = cell.receptors();
    std::vector<double> totals(cell.dyads, 0);
    for (auto const& counts : states)
      std::transform(counts.begin(), counts.end(), totals.begin(), totals.begin(), std::plus<>());
    REQUIRE(totals == std::vector<double>(cell.dyads, 100));
    REQUIRE(cell["Ca_total"] - cell["Ca_entered"] == Near(before, 5e-11 * before));
  }
  CHECK(cell["sparks"] >= 63);
  CHECK(cell["Ca_entered_L"] > 0.01 * before);
}

TEST_CASE("Calcium diffuses to lattice neighbours and no further", "[calcium]") {
  // Large enough for several chunks, and for the ring of scratch to wrap.
  std::array<int, 3> const size = GENERATE(std::array{23, 11, 19}, std::array{1, 5, 1},
                                           std::array{41, 29, 3}, std::array{1, 1, 700});
  auto model = reduced(Preset::basal, size[0], size[1], size[2]);
  Cells<> coupled(model);
  model.coupling = 0;
  Cells<> apart(model);

  auto const saved = coupled.population.save(Exec());
  auto values = download(saved);
  std::mt19937 generator(1);
  std::int64_t const padded = (saved.extent(1) - detail::CellColumn::count) / 8;
  for (std::int64_t k = padded; k < 4 * padded; ++k)
    values[detail::CellColumn::count + k] *= std::uniform_real_distribution(0.5, 2.0)(generator);
  Plain::fill(saved, [&](std::size_t, std::size_t column) { return values[column]; });
  coupled.population.load(Exec(), saved);
  apart.population.load(Exec(), saved);
  std::vector<std::vector<double>> const old{apart.field("Cai"), apart.field("Cass"),
                                             apart.field("Cansr")};
  coupled.advance(dt);
  apart.advance(dt);

  auto const total = [](int compartment, double c) {
    if (compartment == 0) return c + 0.07 * c / (c + 0.0005) + 0.05 * c / (c + 0.00238);
    return compartment == 1 ? c + 0.047 * c / (c + 0.00087) + 1.124 * c / (c + 0.0087) : c;
  };
  std::array<int, 3> const strides{1, size[0], size[0] * size[1]};
  int compartment = 0;
  for (auto const* const name : {"Cai", "Cass", "Cansr"}) {
    auto const with = coupled.field(name);
    auto const without = apart.field(name);
    auto const& c = old[compartment];
    std::vector<double> expected;
    std::vector<double> found;
    for (int dyad = 0; dyad < coupled.dyads; ++dyad) {
      double gain = 0;
      for (int axis = 0; axis < 3; ++axis) {
        int const place = dyad / strides[axis] % size[axis];
        double const tau = axis == 2 && compartment < 2 ? 1 : 2;
        if (place > 0) gain += dt * (c[dyad - strides[axis]] - c[dyad]) / tau;
        if (place + 1 < size[axis]) gain += dt * (c[dyad + strides[axis]] - c[dyad]) / tau;
      }
      expected.push_back(gain);
      found.push_back(total(compartment, with[dyad]) - total(compartment, without[dyad]));
    }
    CHECK(largest_difference(found, expected) < 1e-14);
    ++compartment;
  }
}

TEST_CASE("Channel counts depend on the seed and the global id alone", "[calcium]") {
  auto model = reduced(Preset::healthy, 9, 7, 5);
  Cells<> three(model, {4, 1LL << 40, 9});
  Cells<> one(model, {1LL << 40});
  Cells<OtherKernels> scalar(model, {1LL << 40});
  model.seed = 2;
  Cells<> reseeded(model, {1LL << 40});
  for (std::int64_t step = 0; step < 200; ++step) {
    auto const stimulus = step < 10 ? three.stimulus : Vector{};
    three.population.advance(Exec(), {three.voltage, stimulus, three.ids, 1, 3, step});
    three.population.advance(Exec(), {three.voltage, stimulus, three.ids, 0, 1, step});
  }
  one.advance(10);
  scalar.advance(10);
  reseeded.advance(10);
  CHECK(one["RyR_O1"] > 1);
  CHECK(three.receptors(1) == one.receptors());
  CHECK(download(three.voltage)[1] == download(one.voltage)[0]);
  CHECK(scalar.receptors() == one.receptors());
  CHECK(largest_difference(scalar.field("Cai"), one.field("Cai")) < 1e-15);
  CHECK(three.receptors(0) != one.receptors());
  CHECK(reseeded.receptors() != one.receptors());
}

TEST_CASE("A device's kernels and a CPU's give the same cells", "[calcium]") {
  // On a device the first has one team for each cell, and the second three. Neither has spare
  // dyads, which only packs advance.
  auto const model =
      GENERATE(reduced(Preset::healthy, 4, 3, 2), reduced(Preset::healthy, 13, 8, 5));
  CellOptions options;
  options.lookup_tables = GENERATE(true, false);
  Cells<> usual(model, {3, 8}, options);
  Cells<OtherKernels> other(model, {3, 8}, options);
  auto const run = [](auto& cells) {
    cells.advance(4);
    cells.clamp(170, 2 * dt);
    return download(cells.population.save(Exec()));
  };
  CHECK(largest_difference(run(other), run(usual)) < 1e-12);
  CHECK(largest_difference(download(other.voltage), download(usual.voltage)) < 3e-13);
  CHECK(usual["sparks"] > 0);
  CHECK(detail::dyads_per_segment(2, 520) == 256);
  CHECK(detail::dyads_per_segment(1000, 520) == 520);
  CHECK(detail::dyads_per_segment(1, 1'000'000) == 4096);
}

TEST_CASE("Cells find their voltages at the places given", "[calcium]") {
  auto const model = reduced(Preset::healthy, 5, 2, 2);
  Cells<> plain(model, {7, 4});
  Cells<> placed(model, {7, 4});
  REQUIRE(placed.population.takes_places());
  double const rest = download(plain.voltage)[0];
  auto const voltage = detail::to_device(Exec(), "voltage", std::vector{1.0, rest, 2.0, rest});
  auto const stimulus = detail::to_device(Exec(), "stimulus", std::vector{0.0, 70.0, 0.0, 80.0});
  auto const places = detail::to_device(Exec(), "places", std::vector<std::int32_t>{3, 1});
  plain.stimulus = detail::to_device(Exec(), "stimulus", std::vector{80.0, 70.0});
  plain.advance(10 * dt);
  for (std::int64_t step = 0; step < 10; ++step)
    placed.population.advance(Exec(), {voltage, stimulus, placed.ids, 0, 2, step, places});
  auto const expected = download(plain.voltage);
  CHECK(download(voltage) == std::vector{1.0, expected[1], 2.0, expected[0]});
  CHECK(download(placed.population.save(Exec())) == download(plain.population.save(Exec())));
}

TEST_CASE("States pass in blocks, with no copy of the whole", "[calcium]") {
  auto const model = reduced(Preset::healthy, 5, 2, 2);
  Cells<> from(model, {0, 1, 2});
  Cells<> to(model, {0, 1, 2});
  from.advance(3);
  auto const whole = download(from.population.save(Exec()));
  std::int64_t const columns = from.population.saved_columns(Exec());
  REQUIRE(static_cast<std::int64_t>(whole.size()) == 3 * columns);
  auto const cells = detail::to_device(Exec(), "cells", std::vector<std::int32_t>{2, -1, 0, 1});
  Population<Exec>::SavedStates const block("block", 4, 7);
  Kokkos::deep_copy(block, -5);
  from.population.save_block(Exec(), cells, columns - 6, block);
  auto const last = download(block);
  CHECK(last[5] == whole.back());
  CHECK(last[14] == whole[columns - 6]);
  CHECK(std::count(last.begin(), last.end(), -5) == 7 + 3);

  allocations = 0;
  Kokkos::Tools::Experimental::set_allocate_data_callback(
      [](auto, char const*, void const*, std::uint64_t) { ++allocations; });
  for (std::int64_t first = 0; first < columns; first += 7) {
    from.population.save_block(Exec(), cells, first, block);
    to.population.load_block(Exec(), cells, first, block);
  }
  Kokkos::Tools::Experimental::set_allocate_data_callback(nullptr);
  CHECK(allocations == 0);
  CHECK(download(to.population.save(Exec())) == whole);
  CHECK_THROWS_WITH(to.population.load_block(Exec(), {}, 0, block), Says("'block'"));
}

TEST_CASE("Sparks are followed from sample to sample", "[calcium]") {
  SparkTracker sparks(2);
  CHECK(sparks.observe(0, -85, {1, 2}, {}, {}).empty());
  CHECK(sparks.observe(1, -85, {1, 3}, {0, 1}, {0, 30}).empty());
  CHECK_THROWS_WITH(sparks.observe(2, -85, {1, 3}, {}, {}), Says("each of 2 dyads"));
  CHECK(sparks.observe(2, 0, {1, 7}, {1, 1}, {25, 60}).empty());
  auto const ended = sparks.observe(3, 0, {4, 5}, {1, 0}, {40, 0});
  REQUIRE(ended.size() == 1);
  CHECK((ended[0].dyad == 1 && ended[0].duration_ms == 2 && ended[0].most_open == 60));
  CHECK(sparks.resting().mean_amplitude_mM == 5);
  CHECK(sparks.resting().per_cell_per_second == 5e6);
  CHECK(sparks.evoked().count == 1);
  CHECK(std::isnan(sparks.evoked().mean_duration_ms));
}

TEST_CASE("Beats are told apart by what starts them", "[calcium]") {
  CalciumBeats run;
  CalciumSample now;
  double voltage = -85;
  auto const hold = [&](double level, int ms, bool stimulated, bool clamped) {
    for (int k = 0; k < ms; ++k) {
      now.time_ms += 1;
      now.myoplasm_mM = level > 0 ? k : 0;
      run.step(std::exchange(voltage, level), level, now.time_ms, 1, stimulated,
               clamped ? std::optional(level) : std::nullopt, [&] { return now; });
      run.observe(now, 0);
    }
  };
  hold(-85, 5, true, false);
  hold(20, 100, false, false);
  hold(-85, 100, false, false);
  hold(20, 50, false, false);
  hold(10, 30, false, true);
  run.finish(now);
  auto const& beats = run.beats();
  REQUIRE(beats.size() == 3);
  CHECK(
      (beats[0].kind == CalciumBeat::Kind::paced && beats[1].kind == CalciumBeat::Kind::triggered));
  CHECK(beats[0].voltage.apd90_ms == Near(100, 1));
  CHECK(beats[0].peak.time_ms == 105);
  CHECK(beats[0].end.time_ms == 206);
  CHECK((beats[2].kind == CalciumBeat::Kind::clamped && beats[2].held_mV == 10));
}

TEST_CASE("Saved cells continue exactly, and a step allocates nothing", "[calcium]") {
  auto const model = reduced(Preset::unhealthy, 5, 2, 2);
  Cells<> straight(model, {0, 1, 2});
  straight.advance(8);
  Cells<> resumed(model, {0, 1, 2});
  resumed.population.load(Exec(), straight.population.save(Exec()));
  Kokkos::deep_copy(resumed.voltage, straight.voltage);
  resumed.steps = straight.steps;
  allocations = 0;
  namespace tools = Kokkos::Tools::Experimental;
  tools::set_allocate_data_callback(
      [](auto, char const*, void const*, std::uint64_t) { ++allocations; });
  straight.advance(600);
  resumed.advance(600);
  tools::set_allocate_data_callback(nullptr);
  CHECK(allocations == 0);
  CHECK(download(resumed.population.save(Exec())) == download(straight.population.save(Exec())));
  CHECK(download(resumed.voltage) == download(straight.voltage));
  CHECK_THROWS_WITH(Cells<>(model).population.load(Exec(), straight.population.save(Exec())),
                    Says("saved"));
}

TEST_CASE("Release is graded by the voltage", "[calcium]") {
  auto model = reduced(Preset::basal, 16, 8, 8);
  model.Km_RyR = 0.015;
  model.refractory_ms = 0;
  model.start_CaSR = 1.8;
  // In umol/(L ms), and in percent, from an independent implementation.
  std::map<int, std::array<double, 2>> const reference{
      {-30, {0.06, 2}}, {-20, {0.34, 28}}, {-10, {3.8, 100}}, {0, {10.3, 100}}, {10, {9.7, 100}},
      {20, {6.2, 100}}, {30, {2.9, 100}},  {40, {0.37, 27}},  {50, {0.05, 3}}};
  for (auto const& [voltage, expected] : reference) {
    Cells<> cell(model);
    double peak = 0;
    for (int sample = 0; sample < 200; ++sample) {
      cell.clamp(voltage, 0.25);
      peak = std::max(peak, 1000 * cell["Jrel"]);
    }
    INFO("at " << voltage << " mV");
    CHECK(peak == Near(expected[0], 0.1 + 0.15 * expected[0]));
    // On the flanks neighbours recruit many of the sparks, so the shape of the lattice matters.
    CHECK(100 * cell["sparks"] / 1024 ==
          Near(expected[1], std::abs(expected[1] - 50) < 40 ? 16 : 3));
  }
}

TEST_CASE("Receptors recover when refractoriness ends, early if asked", "[calcium]") {
  auto model = reduced(Preset::basal, 8, 2, 2);
  auto const recovered_at = [&] {
    Cells<> cell(model);
    cell.advance(100);
    REQUIRE(cell["refractory"] == 1);
    while (cell["RyR_C1"] < 50 && cell.steps < 20000) cell.advance(5);
    return static_cast<double>(cell.steps) * dt;
  };
  CHECK(recovered_at() == Near(490, 15));
  model.recover_at_ms = 300;
  CHECK(recovered_at() == 305);
  model.recover_at_ms = 0;
  model.refractory_ms = 350;
  CHECK(recovered_at() == Near(365, 15));
}

TEST_CASE("Tables, precision and factors on currents reach the cells", "[calcium]") {
  auto const model = reduced(Preset::healthy, 8, 2, 2);
  Cells<> usual(model);
  CellOptions direct;
  direct.lookup_tables = false;
  Cells<> untabulated(model, {0}, direct);
  Cells<DyadPopulation<Exec, float>, float> single(model);
  Plain views;
  Cells<> blocked(model, {0, 0}, {}, {{"ICaL", views.upload(std::vector{1.0, 0.0})}});
  usual.advance(3);
  untabulated.advance(3);
  single.advance(3);
  blocked.advance(3);
  CHECK(download(usual.voltage)[0] > 20);
  CHECK(largest_difference(download(untabulated.voltage), download(usual.voltage)) < 1e-4);
  CHECK(largest_difference(download(single.voltage), download(usual.voltage)) < 8e-5);
  CHECK(usual["ICaL"] < -1);
  CHECK(blocked.all("ICaL") == std::vector{usual["ICaL"], 0.0});

  // The currents that are offered are those that moved the voltage, also beyond the table.
  for (double const voltage : {-20.0, 170.0}) {
    usual.clamp(voltage, dt);
    double sum = 0;
    for (auto const* const current : OHaraRudy2011::current_names) sum += usual[current];
    CHECK(download(usual.voltage)[0] == Near(voltage - dt * sum, 1e-13));
  }
}

TEST_CASE("The catalog offers the myocyte, and says what is wrong with it", "[calcium]") {
  ModelCatalog<Exec> catalog;
  add_calcium_models(catalog);
  auto const healthy = catalog.find("calcium-healthy");
  CHECK(healthy.info().bytes_per_cell == Near(0.64e6, 1000));
  CHECK(healthy.info().state_names.size() == healthy.info().initial_state.size());
  CHECK_THROWS_WITH(healthy.currents({}, {{"IKrr", 1}}), Says("did you mean 'IKr'"));
  auto const start = [&](char const* parameter, double value, double dt_ms = dt) {
    auto model = healthy;
    model.set_parameter(parameter, value);
    model.population()->start(Exec(), Vector("voltage", 0), dt_ms);
  };
  CHECK_NOTHROW(start("shift_d", -3));
  CHECK_THROWS_WITH(start("dyads_x", 2.5), Says("dyads_x must be a whole number from 1"));
  CHECK_THROWS_WITH(start("dyads_z", 1e9), Says("the limit is"));
  CHECK_THROWS_WITH(start("seed", -1), Says("seed must be"));
  CHECK_THROWS_WITH(start("Km_RyR", 0), Says("Km_RyR must be positive"));
  CHECK_THROWS_WITH(start("Jrel_scale", 1), Says("unknown parameter"));
  CHECK_THROWS_WITH(start("refractory_ms", 1e6), Says("more than the limit"));
  CHECK_THROWS_WITH(start("coupling", 10), Says("at most 0.025 ms"));
  CHECK_THROWS_WITH(start("seed", 1, 0.2), Says("at most 0.1 ms"));
  CHECK_THROWS_WITH(healthy.population({CellMethod::grl2}), Says("rush-larsen"));
}
