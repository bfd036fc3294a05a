#include <numeric>
#include <random>

#include "kordis/cells/make_population.hpp"
#include "kordis/cells/pacing.hpp"
#include "kordis/tissue/fem_explicit.hpp"
#include "kordis/tissue/finite_differences.hpp"
#include "kordis/tissue/monodomain.hpp"
#include "kordis/tissue/regions.hpp"
#include "models.hpp"
#include "study/rough_slab.hpp"
#include "support/hooks.hpp"
#include "support/passive.hpp"
#include "support/views.hpp"

using namespace kordis;

namespace {

using Tissue = Monodomain<Exec, double>;

MonodomainOptions stepping(bool adaptive, double dt_ms = 0.02) {
  MonodomainOptions options;
  options.adaptive = adaptive;
  options.dt_ms = dt_ms;
  return options;
}

std::vector<double> voltages(Tissue const& tissue) {
  Vector const out("voltages", tissue.cell_ids().extent(0));
  tissue.read(Exec(), "V", out);
  return download(out);
}

/// Cells of two models take turns along a cable, whose start is paced in the middle of a long step.
Tissue paced_cable(bool adaptive, CellOptions const& cells = {}) {
  auto diffusion =
      finite_differences(Exec(), GridBlock({30, 0, 0}, 0.2), HelixDiffusivity({}, {1, 0, 0}));
  std::vector<std::unique_ptr<Population<Exec, double>>> parts;
  for (char const* name : {"tp06-epi", "ord-endo"})
    parts.push_back(driver::models().find(name).population(cells));
  std::vector<int> regions(151);
  for (std::size_t v = 0; v < regions.size(); ++v) regions[v] = static_cast<int>(v / 21 % 2);
  auto all = make_regions(Exec(), diffusion, detail::to_device(Exec(), "regions", regions),
                          std::move(parts));
  Tissue tissue(Exec(), std::move(diffusion), std::move(all), stepping(adaptive));
  Pulse pulse;
  pulse.start_ms = 1.1;
  tissue.add_stimulus(Exec(), Box{{0, 0, 0}, {1.5, 0, 0}}, pulse);
  return tissue;
}

}  // namespace

TEST_CASE("Local steps conserve charge and damp any voltages, on any mesh", "[tissue]") {
  auto const mass = GENERATE(MassMatrix::lumped, MassMatrix::corrected);
  unsigned const seed = GENERATE(1U, 2U, 3U);
  // Tets grow thinner towards one side, so that blocks have from many substeps to long steps.
  auto mesh = rough_slab({8, 2, 2}, 0.5, seed);
  for (auto& p : mesh.points) p[0] = p[0] * (p[0] + 0.2 * seed) / 6;
  auto const by_x = [&](auto a, auto b) { return mesh.points[a][0] < mesh.points[b][0]; };
  std::vector<int> order(mesh.points.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), by_x);
  auto const unsorted = mesh.points;
  std::vector<int> place(order.size());
  for (std::size_t v = 0; v < order.size(); ++v) {
    place[order[v]] = static_cast<int>(v);
    mesh.points[v] = unsorted[order[v]];
  }
  for (auto& tet : mesh.tets) {
    for (auto& v : tet) v = place[v];
  }
  Plain views;
  auto const points = views.upload(mesh.points);
  auto const tets = views.upload<std::int32_t>(mesh.tets);
  Vector const lumped("mass", mesh.points.size());
  lumped_mass(Exec(), points, tets, lumped);
  auto const weights = download(lumped);
  std::mt19937 random(seed);
  std::vector<double> start;
  while (start.size() < weights.size()) start.push_back(static_cast<double>(random() % 101) - 50);
  auto const run = [&](bool adaptive) {
    FiberDiffusivity const tensor({{0.4, 0.1, 0.1}}, views.upload(std::vector<Point>{{2, 1, 1}}));
    Tissue tissue(Exec(),
                  fem_explicit(Exec(), points, tets, Partition(weights.size()), tensor, mass),
                  make_population<Exec, double>(Passive{}), stepping(adaptive));
    REQUIRE(tissue.diffusion_substeps() > 1);
    tissue.set_voltage(Exec(), views.upload(start));
    tissue.advance(Exec(), 500);
    return voltages(tissue);
  };
  auto const local = run(true);
  auto const charge = [&](auto const& v) {
    return std::inner_product(v.begin(), v.end(), weights.begin(), 0.0);
  };
  CHECK(charge(local) == Near(charge(start), 1e-10));
  CHECK(largest_difference(local, run(false)) < 0.06);
}

TEST_CASE("A corrected mass gives a mode the decay of its formula", "[tissue]") {
  constexpr double h = 0.25, k = 3 * detail::pi / 4, dt_ms = 0.01;
  constexpr int steps = 200;
  TissueProperties const properties{{0.1, 0.1, 0.1}, 100, 1};
  Tissue tissue(Exec(),
                finite_differences(Exec(), GridBlock({4, 1, 0}, h),
                                   HelixDiffusivity(properties, {1, 0, 0}), MassMatrix::corrected),
                make_population<Exec, double>(Passive{}), stepping(false, dt_ms));
  std::vector<double> mode(std::size_t{17} * 5);
  for (std::size_t v = 0; v < mode.size(); ++v)
    mode[v] = std::cos(k * h * static_cast<double>(v % 17));
  Plain views;
  tissue.set_voltage(Exec(), views.upload(mode));
  tissue.advance(Exec(), steps);
  double const second_difference = 2 - 2 * std::cos(k * h);
  double const rate = 0.1 * second_difference / (h * h) * (1 + second_difference / 6);
  for (double& value : mode) value *= std::pow(1 - dt_ms * rate, steps);
  CHECK(largest_difference(voltages(tissue), mode) < 1e-13);
  CHECK_THROWS_WITH(
      finite_differences(Exec(), GridBlock({4, 0, 0}, h), HelixDiffusivity(properties, {1, 0, 0}),
                         MassMatrix::consistent),
      Says("not a consistent one"));
}

TEST_CASE("Adaptive steps keep the times of a beat", "[tissue]") {
  auto const times = [](bool adaptive) {
    auto tissue = paced_cable(adaptive);
    tissue.advance(Exec(), 18000);
    Vector const up("up", 151);
    Vector const down("down", 151);
    tissue.read_activation_ms(Exec(), up);
    tissue.read_repolarisation_ms(Exec(), down);
    return std::pair(download(up), download(down));
  };
  auto const fixed = times(false);
  auto const adaptive = times(true);
  CHECK(largest_difference(adaptive.first, fixed.first) < 0.005);
  CHECK(largest_difference(adaptive.second, fixed.second) < 0.5);
  CHECK(largest_difference(adaptive.second, fixed.second) > 0.01);  // so it took long steps
}

TEST_CASE("Adaptive steps continue bit for bit, and neither wait nor allocate", "[tissue]") {
  CellOptions cells;
  cells.method = GENERATE(CellMethod::rush_larsen, CellMethod::grl1);
  auto whole = paced_cable(true, cells);
  whole.advance(Exec(), 403);
  CHECK_THROWS_WITH(whole.save(Exec()), Says("from step 403 to a multiple of 10"));
  whole.advance(Exec(), 7);
  auto resumed = paced_cable(true, cells);
  resumed.load(Exec(), whole.save(Exec()));
  auto const activity = Activity::of([&] { whole.advance(Exec(), 300); });
  CHECK(activity.allocations + activity.waits() + activity.copies == 0);
  for (int k = 0; k < 100; ++k) resumed.advance(Exec(), 3);
  CHECK(largest_difference(voltages(resumed), voltages(whole)) == 0);

  // A state of fixed steps may lie within a long step.
  auto fixed = paced_cable(false, cells);
  fixed.advance(Exec(), 403);
  resumed.load(Exec(), fixed.save(Exec()));
  fixed.advance(Exec(), 307);
  resumed.advance(Exec(), 307);
  CHECK(largest_difference(voltages(resumed), voltages(fixed)) < 0.2);
}

TEST_CASE("Uncoupled cells keep their beats with long steps", "[tissue]") {
  auto const& model = driver::models().find(GENERATE("tp06-epi", "ord-endo", "lr91"));
  auto const beats = [&](double long_step_ms) {
    PacingProtocol protocol;
    protocol.cycle_lengths_ms = {500, 531.13};
    protocol.beats = 2;
    protocol.dt_ms = 0.02;
    protocol.duration_ms = model.info().stimulus_duration_ms;
    protocol.amplitude_A_per_F = model.info().stimulus_amplitude_A_per_F;
    protocol.long_step_ms = long_step_ms;
    PacedCells<Exec, double> cells(Exec(), model.population(), protocol);
    cells.advance(Exec(), 49000);
    return cells.history(Exec(), 1).beats.at(1);
  };
  auto const fixed = beats(0);
  auto const adaptive = beats(0.2);
  CHECK(adaptive.upstroke_ms == Near(fixed.upstroke_ms, 0.021));
  CHECK(adaptive.apd90_ms == Near(fixed.apd90_ms, 0.6));
  CHECK(adaptive.apd90_ms != Near(fixed.apd90_ms, 0.001));
  CHECK(adaptive.peak_cai_mM == Approx(fixed.peak_cai_mM).epsilon(0.01));
}
