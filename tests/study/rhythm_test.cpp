#include "kordis/study/rhythm.hpp"

#include "strand.hpp"

using namespace kordis;

namespace {

/// Of 20 mm, after a beat from its first three cells.
DrawnWaves paced_cable() {
  DrawnWaves cable(Strand(41, 0.5, Strand::cable));
  cable.pulse(0, 2, 0).wave(3, 40, 2);
  return cable;
}

/// Of 30 mm. The second beat goes one way only, and is back at 540 ms and every 240 ms after.
DrawnWaves ring_with_block(int last_cell) {
  DrawnWaves ring(Strand(60, 0.5, Strand::ring));
  ring.pulse(0, 2, 0).wave(3, 30, 2).wave(-1, -29, 2);
  ring.pulse(0, 2, 300).wave(3, last_cell, 312, 4);
  return ring;
}

/// The captures, if all beats are paced.
std::string all_paced(DrawnWaves const& waves, double now_ms = 2000) {
  auto const rhythm = waves.trace(now_ms);
  if (rhythm.first_unpaced || rhythm.verdict.outlasts_pacing) return "an unpaced beat";
  CHECK(rhythm.verdict.extra_beats == 0);
  CHECK(std::isnan(rhythm.verdict.cycle_length_ms));
  return captures(rhythm);
}

UnpacedBeat first_unpaced(Rhythm const& rhythm) {
  REQUIRE(rhythm.first_unpaced);
  return rhythm.first_unpaced.value_or(UnpacedBeat{});
}

/// How many upstrokes a tissue records of a cell whose voltage passes through these times and
/// values.
double upstrokes_in(std::vector<std::array<double, 2>> const& corners) {
  constexpr double dt_ms = 0.5;
  detail::ActivationRecorder<Exec, double> const recorder(Exec(), 1, 0, -70);
  for (std::size_t k = 1; k < corners.size(); ++k) {
    auto const [from_ms, from_mV] = corners[k - 1];
    auto const [to_ms, to_mV] = corners[k];
    for (auto step = std::llround(from_ms / dt_ms) + 1; step * dt_ms <= to_ms; ++step) {
      double const v = from_mV + (to_mV - from_mV) * (step * dt_ms - from_ms) / (to_ms - from_ms);
      auto const watch = recorder.watch(step, dt_ms, dt_ms);
      Kokkos::parallel_for(
          "test::watch", 1, KOKKOS_LAMBDA(int cell) { watch(cell, v); });
    }
  }
  return recorder.most_upstrokes(Exec());
}

}  // namespace

TEST_CASE("A dip between two upstrokes must be deeper the sooner it comes", "[study]") {
  auto const with_dip = [](double at_ms, double dip_mV) {
    return upstrokes_in({{0, -85}, {1, 5}, {at_ms, dip_mV}, {at_ms + 4, 20}, {400, -85}});
  };
  CHECK(with_dip(5, -36) == 1);
  CHECK(with_dip(5, -60) == 1);
  CHECK(with_dip(5, -71) == 2);
  CHECK(with_dip(26, -50) == 1);
  CHECK(with_dip(26, -55) == 2);
  CHECK(with_dip(60, -36) == 2);
  CHECK(with_dip(200, -34) == 1);
}

TEMPLATE_TEST_CASE("A wave that comes back to its own tissue is reentry", "[study]", Plain,
                   FloatRight, Strided) {
  auto const ring = ring_with_block(1000);
  auto const rhythm = ring.trace<TestType>(1100);
  CHECK(captures(rhythm) == "yes yes");
  CHECK(rhythm.verdict.paced_beats == 2);
  CHECK(rhythm.verdict.outlasts_pacing);
  CHECK(rhythm.verdict.sustained);
  CHECK(rhythm.verdict.extra_beats == 3);
  CHECK(rhythm.verdict.cycle_length_ms == 240);
  CHECK(rhythm.verdict.last_upstroke_ms == 1100);
  auto const first = first_unpaced(rhythm);
  CHECK(first.time_ms == 540);
  CHECK(first.position_mm[0] == Approx(ring.strand.position(0)[0]));
  CHECK(first.position_mm[1] == 0);
  CHECK(first.cause == BeatCause::reentry);
}

TEST_CASE("An echo counts once it has gone far enough beyond the electrode", "[study]") {
  CHECK(all_paced(ring_with_block(62)) == "yes yes");
  CHECK(all_paced(ring_with_block(67)) == "yes yes");
  auto const rhythm = ring_with_block(72).trace(2000);
  CHECK(rhythm.verdict.extra_beats == 1);
  CHECK_FALSE(rhythm.verdict.sustained);
  RhythmOptions strict;
  strict.least_size_mm = 8;
  CHECK_FALSE(ring_with_block(72).trace(2000, strict).verdict.outlasts_pacing);
}

TEST_CASE("Pulses that fail do not hide reentry", "[study]") {
  auto ring = ring_with_block(90);
  for (double const start_ms : {100, 200, 350, 400}) ring.pulse(0, 2, start_ms, false);
  auto const rhythm = ring.trace(2000);
  CHECK(captures(rhythm) == "yes yes no no no no");
  CHECK(rhythm.verdict.extra_beats == 1);
}

TEST_CASE("Reentry that the last pulse ends does not outlast the pacing", "[study]") {
  auto ring = ring_with_block(100);
  ring.pulse(50, 52, 680).wave(49, 41, 682, 2).wave(53, 60, 682, 2);
  auto const rhythm = ring.trace(2000);
  CHECK_FALSE(rhythm.verdict.outlasts_pacing);
  CHECK(first_unpaced(rhythm).time_ms == 540);
}

TEST_CASE("What a pulse does under its electrode is paced", "[study]") {
  SECTION("an upstroke that goes nowhere") {
    CHECK(all_paced(paced_cable().pulse(0, 19, 200)) == "yes no");
  }
  SECTION("a wave that leaves from the edge, and runs back over cells that were forced") {
    CHECK(all_paced(paced_cable().pulse(0, 19, 200).wave(20, 40, 240).wave(19, 0, 241)) ==
          "yes yes");
  }
  SECTION("a late capture") {
    CHECK(all_paced(paced_cable().pulse(0, 2, 200, false).wave(0, 40, 280)) == "yes yes");
  }
  SECTION("a wave from beside cells that the pulse holds under the threshold") {
    CHECK(all_paced(paced_cable().pulse(0, 2, 200, false).wave(3, 40, 203)) == "yes yes");
  }
  SECTION("a wave from beside the electrode, which it reaches after the next pulse") {
    auto cable = paced_cable().pulse(0, 2, 200, false).wave(5, 40, 215).wave(4, 0, 220, 4);
    cable.trains.back().starts_ms.push_back(222);
    CHECK(all_paced(cable) == "yes yes no");
  }
  SECTION("repetitive firing in a long pulse") {
    auto cable = paced_cable().wave(0, 40, 150).wave(0, 40, 300);
    cable.trains[0].duration_ms = 320;
    CHECK(all_paced(cable) == "yes");
  }
  SECTION("an electrode that lies both before and behind a wave") {
    DrawnWaves cable(Strand(41, 0.5, Strand::cable));
    cable.pulse(0, 0, 0).wave(1, 15, 10, 10).pulse(0, 20, 150, false);
    cable.wave(16, 20, 151, 0).wave(21, 40, 160, 10).wave(0, 2, 151, 0).wave(3, 40, 170, 12);
    CHECK(all_paced(cable) == "yes yes");
  }
  SECTION("a piece that scar cuts off") {
    DrawnWaves cable(Strand(41, 0.5, Strand::cable));
    cable.cuts = {3};
    CHECK(all_paced(cable.pulse(0, 2, 0).wave(3, 3, 2)) == "yes");
  }
}

TEST_CASE("A paced wave is paced however late it is", "[study]") {
  SECTION("several are on their way at once") {
    DrawnWaves cable(Strand(41, 0.5, Strand::cable));
    for (double const start_ms : {0, 100, 200})
      cable.pulse(0, 2, start_ms).wave(3, 40, start_ms + 9, 20);
    CHECK(all_paced(cable) == "yes yes yes");
  }
  SECTION("it blocks on one side of a scar, and the next overtakes it there") {
    DrawnWaves ring(Strand(60, 0.5, Strand::ring));
    ring.pulse(0, 2, 0).wave(3, 40, 10, 10).pulse(0, 2, 300).wave(-1, -19, 305, 4);
    CHECK(all_paced(ring.wave(3, 40, 310, 10)) == "yes yes");
  }
  SECTION("electrodes at both ends, one of them late") {
    auto cable = paced_cable();
    cable.pulse(0, 2, 300).wave(3, 30, 305, 4).pulse(39, 40, 390).wave(38, 31, 393, 3);
    CHECK(all_paced(cable) == "yes yes yes");
  }
  SECTION("some cells cross the threshold only with their dome") {
    auto cable = paced_cable();
    for (int cell = 10; cell < 20; ++cell) cable.times[cell][0] += 35;
    CHECK(all_paced(cable) == "yes");
    CHECK_FALSE(cable.trace(2000).has_concealed_waves);
  }
  SECTION("it is concealed for a while") {
    auto cable = paced_cable().pulse(0, 2, 300).wave(20, 40, 600);
    CHECK(all_paced(cable) == "yes yes");
    CHECK(cable.trace(2000).has_concealed_waves);
    CHECK(all_paced(cable.pulse(0, 2, 400)) == "yes ? ?");
  }
  SECTION("its pulse's place is unknown") {
    auto cable = paced_cable().pulse(20, 22, 300).wave(23, 40, 302).wave(19, 0, 302);
    for (auto& train : cable.trains) train.cells.reset();
    CHECK(all_paced(cable) == "yes yes");
    CHECK(first_unpaced(cable.wave(0, 40, 600).trace(2000)).time_ms == 600);
  }
}

TEST_CASE("Notches are no beats", "[study]") {
  CHECK(all_paced(paced_cable().wave(0, 40, 10)) == "yes");
  CHECK(all_paced(paced_cable().wave(10, 12, 70).wave(30, 33, 90)) == "yes");
}

TEST_CASE("A wave with no pulse behind it is a focus", "[study]") {
  auto cable = paced_cable().pulse(0, 2, 100);
  for (double const start_ms : {500, 800}) cable.wave(30, 40, start_ms).wave(29, 0, start_ms + 1);
  auto const rhythm = cable.trace(2000);
  CHECK(captures(rhythm) == "yes no");
  CHECK(rhythm.verdict.extra_beats == 2);
  CHECK(rhythm.verdict.cycle_length_ms == 300);
  auto const first = first_unpaced(rhythm);
  CHECK(first.time_ms == 500);
  CHECK(first.position_mm == Point{15, 0, 0});
  CHECK(first.cause == BeatCause::focus);

  CHECK(first_unpaced(paced_cable().wave(20, 40, 600).trace(2000)).cause == BeatCause::concealed);
  // All of a small tissue is a real amount of it, but an island in a large one is not.
  CHECK(DrawnWaves(Strand(3, 0.1, Strand::cable)).wave(0, 2, 9, 0).trace(99).verdict.extra_beats ==
        1);
  auto island = paced_cable().wave(39, 40, 500);
  island.cuts = {38};
  CHECK(all_paced(island) == "yes");
}

TEST_CASE("A record that is short or full decides nothing of the rest", "[study]") {
  auto const ring = ring_with_block(1000);
  CHECK(all_paced(ring, 200) == "yes ?");
  CHECK(all_paced(ring, 313) == "yes ?");
  CHECK(all_paced(ring, 539) == "yes yes");
  CHECK_FALSE(ring.trace(1100).overflow_ms);

  auto const too_full = ring.trace<Plain, 2>(1100);
  CHECK(too_full.overflow_ms == 301.0);
  CHECK_FALSE(too_full.verdict.outlasts_pacing);
  auto const late = ring.trace(3000);
  CHECK(late.overflow_ms == 1740.0);
  CHECK(late.verdict.extra_beats == 11);
  CHECK(late.verdict.sustained);
}

TEST_CASE("Tracing refuses what makes no sense", "[study]") {
  auto cable = paced_cable();
  CHECK_THROWS_WITH(cable.trace(100, {3, 50, 0}), Says("shortest_cycle_ms must be positive"));
  cable.trains[0].starts_ms = {5, 1};
  CHECK_THROWS_WITH(cable.trace(100), Says("do not ascend"));
  cable.trains[0] = {detail::to_device(Exec(), "under", std::vector{41}), {0}};
  CHECK_THROWS_WITH(cable.trace(100), Says("train 0 has cell 41"));
}
