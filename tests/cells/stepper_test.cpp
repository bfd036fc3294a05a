#include "kordis/cells/stepper.hpp"

#include "kordis/cells/ten_tusscher_2006.hpp"
#include "models.hpp"
#include "support/views.hpp"

using namespace kordis;

TEMPLATE_TEST_CASE("A cell's result does not depend on its place, its neighbours or the layout",
                   "[cells]", Plain, FloatRight, Strided) {
  using Stepper = CellStepper<TenTusscher2006, Exec, typename TestType::Real>;
  Stepper const stepper(Exec(), TenTusscher2006(), 0.02);
  // Two of the voltages are outside the table, and one is lost.
  std::vector<double> voltages{-200, 170, std::nan(""), 15, -40};
  while (voltages.size() < 37) voltages.push_back(-90 + 3.3 * static_cast<double>(voltages.size()));
  TestType views;
  auto const run = [&](std::vector<double> const& start) {
    auto const v = views.vector(start.size());
    auto const states = views.matrix(start.size(), Stepper::state_columns);
    stepper.initialize(Exec(), v, states);
    TestType::fill(v, [&](std::size_t i, std::size_t) { return start[i]; });
    auto const stimulus = views.upload(start);
    for (int step = 0; step < 5; ++step) stepper.advance(Exec(), v, states, stimulus);
    return std::pair(download(v), download(states));
  };
  auto const [together, states] = run(voltages);
  for (std::size_t cell = 0; cell < voltages.size(); ++cell) {
    if (std::isnan(voltages[cell])) continue;
    auto const [alone, own_states] = run({voltages[cell]});
    CAPTURE(voltages[cell]);
    // A CPU's OpenCL device has one exp for full vectors of threads, and another for the rest.
    double const allowed = std::string(Exec::name()) == "SYCL" ? TestType::rounding / 10 : 0;
    auto const first = states.begin() + cell * Stepper::state_columns;
    CHECK(alone[0] == Near(together[cell], 100 * allowed));
    CHECK(largest_difference(own_states, {first, first + Stepper::state_columns}) <= allowed);
  }
  CHECK(run({}).first.empty());
  CHECK_THROWS_WITH(stepper.advance(Exec(), views.vector(2), views.matrix(2, 3)), Says("'states'"));
}

TEST_CASE("A population continues exactly from its saved states, in any ranges", "[cells]") {
  auto const cells = driver::models().find("tp06-m").population<float>();
  Kokkos::View<float*, Memory> const v("test::v", 21);
  cells->start(Exec(), v, 0.02);
  auto const run = [&](std::int64_t cut) {
    Plain::fill(v, [](std::size_t i, std::size_t) { return -60.0 + static_cast<double>(i); });
    for (std::int64_t step = 0; step < 200; ++step) {
      cells->advance(Exec(), {v, {}, {}, 0, cut, step});
      cells->advance(Exec(), {v, {}, {}, cut, 21, step});
    }
    Vector const calcium("test::calcium", 21);
    cells->read(Exec(), "Cai", calcium);
    return download(calcium);
  };
  run(0);
  auto const saved = cells->save(Exec());
  auto const first = run(0);
  CHECK(run(0) != first);
  cells->load(Exec(), saved);
  CHECK(run(5) == first);
}

TEST_CASE("A gate that shuts does not decay to subnormal numbers", "[cells]") {
  auto const cells = driver::models().find("lr91").population();
  Vector const v("test::v", 1);
  cells->start(Exec(), v, 0.02);
  Kokkos::deep_copy(v, -30.0);
  for (std::int64_t step = 0; step < 10000; ++step) cells->advance(Exec(), {v, {}, {}, 0, 1, step});
  Vector const gate("test::gate", 1);
  cells->read(Exec(), "h", gate);
  CHECK(download(gate)[0] < 1e-12);
  CHECK(std::isnormal(download(gate)[0]));
}
