#include "kordis/study/verdict.hpp"

#include <random>

#include "kordis/ecg/leads.hpp"
#include "upstrokes.hpp"

using namespace kordis;

TEMPLATE_TEST_CASE("A pulse captures if its wave leaves the site in time", "[study]", Plain,
                   FloatRight, Strided) {
  Exec const exec;
  Communicator const comm;
  TestType views;
  std::vector<Point> line(12);
  for (int i = 0; i < 12; ++i) line[i][0] = 0.5 * i - 1;
  std::vector<int> marks(12);
  marks[2] = marks[3] = 1;
  // The site is the cube from 0 to 1 mm, so the shell is that from 2 to 3.
  auto const site = pacing_site(exec, comm, views.upload(line), views.upload(marks), 0.5);
  CHECK(download(site.inside) == std::vector<double>{2, 3});
  CHECK(download(site.shell) == std::vector<double>{6, 7});

  auto const judge = [&](std::vector<double> const& inside_ms, std::vector<double> const& shell_ms,
                         double now_ms) {
    std::vector<std::vector<double>> times(12);
    times[3] = inside_ms;
    times[6] = shell_ms;
    constexpr double start_ms = 100;
    constexpr double duration_ms = 2;
    auto const answer =
        is_captured(exec, comm, record_of(views, times), site, start_ms, duration_ms, now_ms);
    return std::string(answer ? (*answer ? "yes" : "no") : "unknown");
  };
  CHECK(judge({1, 112}, {5, 162}, 200) == "yes");
  CHECK(judge({1, 113}, {5, 120}, 200) == "no");
  CHECK(judge({1, 101}, {5, 152}, 200) == "no");
  CHECK(judge({1, 101}, {5}, 150) == "unknown");
  CHECK(judge({1}, {5}, 111) == "unknown");
  CHECK(judge({1}, {5}, 112) == "no");
  CHECK(judge({1, 50, 101}, {5, 55, 105}, 200) == "unknown");  // the third upstrokes are not kept
}

TEMPLATE_TEST_CASE("Activity outlasts the pacing if cells beat more often than it", "[study]",
                   Plain, FloatRight, Strided) {
  TestType views;
  auto const record =
      record_of(views, {{5, 305}, {9, 309, 500}, {7, 307, 480, 700}, {}, {8, 308, 560}, {1, 2, 3}});
  auto const judge = [&](std::vector<JudgedPulse> const& pulses, double now_ms) {
    return judge_rhythm(Exec(), Communicator(), record, pulses, now_ms);
  };
  // The pulses at 0 and 40 ms are one beat, and one that is still in doubt counts.
  std::vector<JudgedPulse> pulses{{300, std::nullopt}, {0, true}, {40, true}, {150, false}};
  auto const verdict = judge(pulses, 720);
  CHECK(verdict.paced_beats == 2);
  CHECK(verdict.outlasts_pacing);
  CHECK(verdict.sustained);
  CHECK(verdict.extra_beats == 2);
  CHECK(verdict.cycle_length_ms == 220);
  CHECK(verdict.last_upstroke_ms == 700);
  CHECK_FALSE(judge(pulses, 751).sustained);
  pulses.insert(pulses.end(), {{470, true}, {690, true}});
  CHECK_FALSE(judge(pulses, 720).outlasts_pacing);
  CHECK(std::isnan(judge(pulses, 720).cycle_length_ms));

  auto const no_cells = judge_rhythm(Exec(), Communicator(), record_of(views, {}), pulses, 720);
  CHECK(no_cells.extra_beats == 0);
  CHECK(std::isnan(no_cells.last_upstroke_ms));
}

TEST_CASE("The cycle length is exactly the median", "[study]") {
  std::mt19937 random(3);
  Plain views;
  for (std::size_t const cells : {1, 2, 7, 100}) {
    std::vector<std::vector<double>> times;
    std::vector<double> cycles;
    while (cycles.size() < cells) {
      cycles.push_back(static_cast<double>(1 + random() % 50) / 0.3);
      times.push_back({0, cycles.back()});
    }
    std::sort(cycles.begin(), cycles.end());
    CHECK(judge_rhythm(Exec(), Communicator(), record_of(views, times), {}, 0).cycle_length_ms ==
          cycles[cells / 2]);
  }
}

TEST_CASE("The twelve leads find their electrodes by name", "[study]") {
  std::vector<std::string> names{"RL", "v6", "V5", "V4", "V3", "V2", "V1", "ll", "LA", "RA"};
  std::vector<double> const potentials{99, 9, 8, 7, 6, 5, 4, 6, 2, 1};
  CHECK(StandardElectrodes(names).leads(potentials) ==
        std::array<double, 12>{1, 5, 4, -3, -1.5, 4.5, 1, 2, 3, 4, 5, 6});
  CHECK_THROWS_WITH(StandardElectrodes(names).leads({1}), Says("1 potentials for 10"));
  names[8] = "arm";
  CHECK_THROWS_WITH(StandardElectrodes(names).leads(potentials), Says("need the electrodes LA"));
}
