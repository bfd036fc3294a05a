#include "kordis/activation/sinus.hpp"
#include "kordis/activation/stored_beat.hpp"
#include "models.hpp"
#include "support/geometry.hpp"
#include "support/views.hpp"

using namespace kordis;

namespace {

double const never = std::nan("");

}  // namespace

TEST_CASE("Waves pass the junctions both ways, each with its delay", "[activation]") {
  // A strand of muscle at 0.5 mm/ms. The left bundle ends at 0 mm, and the right at 20 and 100 mm.
  std::vector<Point> points(101);
  std::vector<std::array<int, 2>> segments(100);
  for (int v = 0; v <= 100; ++v) points[v] = {1.0 * v, 0, 0};
  for (int v = 0; v < 100; ++v) segments[v] = {v, v + 1};
  PurkinjeTree tree;
  CHECK(add_purkinje_lines(tree, false, {{0, 10, 0}, {0, 0, 0}}, {{0, 1}}, points) == 0);
  add_purkinje_lines(tree, true, {{60, 30, 0}, {20, 0, 0}, {100, 0, 0}}, {{0, 1}, {0, 2}}, points);
  Plain views;
  Eikonal<Exec> const eikonal(
      Exec(), views.upload(points), views.upload<int>(segments), Partition(101),
      FiberVelocity({0.5, 0.5, 0.5}, views.upload(std::vector<Point>{{1, 0, 0}})));
  auto const activate = [&](BundleBlock block, double lead_ms = never) {
    std::vector starts(101, never);
    starts[100] = lead_ms;
    auto const times = views.vector(101);
    activate_with_purkinje(Exec(), eikonal, tree, {2.5, 8, 3, 0, block}, views.upload(starts),
                           times);
    return download(times);
  };
  auto const sinus = activate(BundleBlock::none);
  CHECK(sinus[0] == Near(4 + 8, 1e-9));
  CHECK(sinus[20] == Near(20 + 8, 1e-9));
  CHECK(sinus[60] == Near(28 + 80, 1e-9));
  CHECK(activate(BundleBlock::left)[0] == Near(28 + 40, 1e-9));
  CHECK(activate(BundleBlock::right)[100] == Near(12 + 40 + 3 + 40 + 8, 1e-9));
  CHECK(activate(BundleBlock::both, 5)[0] == Near(5 + 3 + 40 + 8 + 40, 1e-9));
  CHECK(std::isnan(activate(BundleBlock::both)[50]));
  CHECK_THROWS_WITH(add_purkinje_lines(tree, true, points, {{0, 1}, {2, 3}}, points),
                    Says("no line joins"));
}

TEST_CASE("Cells fire at their eikonal times, and a stored beat plays the same", "[activation]") {
  auto const model = driver::models().find(GENERATE("tp06-epi", "ms03"));
  std::vector<double> const activation_ms{0, 7.3, 2, never};
  Plain views;
  auto const times = views.upload(activation_ms);
  ReactionEikonal<Exec> cells(Exec(), model.population(), times, 0.05);
  auto const shape = record_action_potential(Exec(), model.population(), 0.05);
  auto const apd = views.upload(std::vector(4, shape.apd90_ms()));
  auto const played = views.vector(4);
  double const rest_mV = download(cells.voltage())[3];
  double upstroke_ms = 0;
  double worst_mV = 0;
  for (int k = 0; k < 200; ++k) {
    cells.advance(Exec(), k < 100 ? 2 : 80);
    auto const voltage = download(cells.voltage());
    if (voltage[1] < -30 && cells.time_ms() < 20) upstroke_ms = cells.time_ms();
    play_action_potentials(Exec(), shape, times, apd, views.vector(0), cells.time_ms(), played);
    // The later cells drift from their initial state before they fire.
    if (cells.time_ms() > 5) worst_mV = worse(worst_mV, std::abs(voltage[0] - download(played)[0]));
  }
  CHECK(upstroke_ms == Near(7.3, 0.15));
  CHECK(worst_mV < 1);
  CHECK(download(cells.voltage())[3] == Near(rest_mV, 1));
}

TEST_CASE("A stored action potential lasts as long as each point asks", "[activation]") {
  // From 20 mV it falls by 0.5 mV/ms, and so by 90% in 180 ms.
  std::vector<double> ramp{-80, -80};
  for (int k = 0; k <= 220; ++k) ramp.push_back(std::max(-80.0, 20 - 0.5 * k));
  StoredActionPotential<Exec> const shape(Exec(), ramp, -2, 1);
  CHECK(shape.apd90_ms() == Near(180, 1));
  Plain views;
  auto const voltage = views.vector(3);
  auto const play = [&](std::vector<double> const& activation_ms,
                        std::vector<double> const& spreads) {
    play_action_potentials(Exec(), shape, views.upload(activation_ms),
                           views.upload(std::vector{100.0, 180.0, 300.0}), views.upload(spreads),
                           400, voltage);
    return download(voltage);
  };
  CHECK(largest_difference(play({300, 220, 100}, {}), {-70, -70, -70}) < 1);
  CHECK(largest_difference(play({400.5, 400.5, 400.5}, {1, 2, 3}), {-30, -30, -30}) < 0.5);
  CHECK_THROWS_AS(StoredActionPotential<Exec>(Exec(), {-80, -79, -80}, 0, 1), InputError);
}
