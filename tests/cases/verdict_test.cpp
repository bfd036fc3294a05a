#include "support/drivers.hpp"

namespace {

std::string const run = "kordis-monodomain c.toml -o ";

std::string const cable = R"(
mesh = { box_mm = [12], spacing_mm = 0.2 }
solver = { end_ms = 800 }
probes = { far = [12] }
[[stimulus]]
box_mm = [[0], [1.5]]
)";

/// A frame round a scar, with short action potentials. The second pulse lands on the first wave's
/// tail, so it spreads only backwards.
std::string const ring = R"(
mesh = { box_mm = [12, 12], spacing_mm = 0.25 }
tissue = { model = "ms03", sigma_S_per_m = 0.028, parameters = { tau_close = 50, tau_open = 40, V_peak = 50 } }
solver = { end_ms = 900, dt_ms = 0.1 }
[[region]]
box_mm = [[0.5, 0.5], [11.5, 11.5]]
conducting = false
[[stimulus]]
box_mm = [[0, 0], [1, 1]]
amplitude_A_per_F = 20
[[stimulus]]
box_mm = [[4, 0], [8, 1]]
amplitude_A_per_F = 20
start_ms = 156
)";

void check_all_paced(Json const& summary) {
  auto const verdict = summary["verdict"];
  CHECK(verdict["outlasts_pacing"] == false);
  CHECK(verdict["conclusive"] == true);
  CHECK(verdict["extra_beats"] == 0);
  CHECK(verdict["first_unpaced_beat"].is_null());
  CHECK(verdict["words"] == "no activity outlasts the pacing");
}

}  // namespace

TEST_CASE("A cable cannot re-enter", "[study]") {
  Shell const shell;
  auto const [more, beats] = GENERATE(
      table<std::string, int>({{"s2_ms = 290", 1},
                               {"count = 4\nperiod_ms = 160", 2},
                               {"count = 20\nperiod_ms = 20", 1},
                               {"[[region]]\nbox_mm = [[2], [2.4]]\nconducting = false", 1}}));
  shell.write("c.toml", cable + more);
  auto const summary = shell.succeed(run + "out");
  check_all_paced(summary);
  CHECK(summary["verdict"]["paced_beats"] == beats);
}

TEST_CASE("Notched upstrokes in fibrosis are one beat", "[study]") {
  Shell const shell;
  shell.write("c.toml", R"(
mesh = { box_mm = [15, 9, 3], spacing_mm = 0.3 }
tissue = { model = "tp06-epi", sigma_S_per_m = [0.17, 0.06] }
solver = { precision = "float", end_ms = 120 }
stimulus = { box_mm = [[0, 0, 0], [1.5, 10, 3]] }
[[region]]
box_mm = [[4, 0, 0], [12, 10, 3]]
scale = { INa = 0.38, ICaL = 0.31, IKr = 0.3, IKs = 0.2 }
fibrosis = 0.65
)");
  auto const summary = shell.succeed(run + "out", most_ranks);
  CHECK(summary["upstrokes"] == 1);
  CHECK(summary["verdict"]["outlasts_pacing"] == false);
  CHECK(summary["verdict"]["conclusive"] == false);
  CHECK_THAT(summary["verdict"]["words"].get<std::string>(), Says("not yet quiet"));
}

TEST_CASE("Each scheme says where and when a ring re-enters", "[study]") {
  Shell const shell;
  shell.write("c.toml", ring);
  std::string const solid =
      " --set mesh.box_mm=[12,12,0.25] --set region.0.box_mm=[[0.5,0.5,0],[11.5,11.5,1]]"
      " --set stimulus.0.box_mm=[[0,0,0],[1,1,1]] --set stimulus.1.box_mm=[[4,0,0],[8,1,1]]";
  std::string const options =
      GENERATE_COPY(as<std::string>(), " --set solver.precision=float",
                    " --set solver.diffusion=fem-cn", solid, solid + " --set solver.diffusion=fv");
  auto const verdict = shell.succeed(run + "out" + options, most_ranks)["verdict"];
  CHECK(verdict["outlasts_pacing"] == true);
  CHECK(verdict["sustained"] == true);
  CHECK(verdict["conclusive"] == true);
  CHECK(verdict["paced_beats"] == 2);
  auto const first = verdict["first_unpaced_beat"];
  CHECK(first["cause"] == "reentry");
  // It is back at the second electrode after one lap.
  CHECK(first["time_ms"].number() - 156 == Near(verdict["cycle_length_ms"].number(), 50));
  CHECK(first["position_mm"][0].number() == Near(6, 2.5));
  CHECK(first["position_mm"][1] < 0.6);
  CHECK_THAT(verdict["words"].get<std::string>(), Says("the first unpaced beat arose at "));
}

TEST_CASE("Cells that fire by themselves are a focus", "[study]") {
  Shell const shell;
  shell.write("c.toml", cable + "[[region]]\nbox_mm = [[4], [12]]\nscale = { IK1 = 0 }\n");
  auto const verdict = shell.succeed(run + "out --set solver.end_ms=2000", most_ranks)["verdict"];
  CHECK(verdict["outlasts_pacing"] == true);
  CHECK(verdict["paced_beats"] == 1);
  CHECK(verdict["first_unpaced_beat"]["cause"] == "focus");
  CHECK(verdict["first_unpaced_beat"]["position_mm"][0] > 11);
  CHECK(verdict["extra_beats"] == 2);
  CHECK_THAT(verdict["words"].get<std::string>(), !Says("has ended"));
}

TEST_CASE("A run says when it cannot tell", "[study]") {
  Shell const shell;
  shell.write("c.toml", ring);
  auto const full = shell.run(run + "out --set output.max_upstrokes=2");
  CHECK_THAT(full.err, Says("cannot tell whether any activity outlasts the pacing"));
  auto const unknown = Json::read(shell / "out/summary.json")["verdict"];
  CHECK(unknown["conclusive"] == false);
  CHECK(unknown["outlasts_pacing"].is_null());
  for (auto const& [end_ms, words] : {std::pair("100", "1 pulse(s) are still to come"),
                                      {"300", "not yet quiet, so the run cannot tell"}}) {
    auto const verdict = shell.succeed(run + end_ms + " --set solver.end_ms=" + end_ms)["verdict"];
    CHECK(verdict["outlasts_pacing"] == false);
    CHECK(verdict["conclusive"] == false);
    CHECK_THAT(verdict["words"].get<std::string>(), Says(words));
  }
}

TEST_CASE("A run says when waves stay under the activation threshold", "[study]") {
  Shell const shell;
  // With this block the atrial wave crosses the cable, and peaks at about -4 mV.
  shell.write("c.toml", replaced(cable, "0.2 }", "0.1 }") +
                            "[tissue]\nmodel = 'crn98'\n[[modifier]]\nscale = { INa = 0.38 }\n");
  auto const low = shell.run(run + "out --set checkpoint.times_ms=500", most_ranks);
  CHECK_THAT(low.err, Says("stayed under solver.activation_threshold_mV"));
  auto const verdict = Json::read(shell / "out/summary.json")["verdict"];
  CHECK(verdict["conclusive"] == false);
  CHECK(verdict["low_beat_cells"] > 90);
  auto const branch = shell.succeed(run + "on --from out/checkpoint-500ms.kordis")["verdict"];
  CHECK(branch["low_beat_cells"] == verdict["low_beat_cells"]);

  auto const seen = shell.succeed(run + "seen --set solver.activation_threshold_mV=-30");
  check_all_paced(seen);
  CHECK(seen["activated_nodes"] == 121);
  CHECK(seen["verdict"]["low_beat_cells"] == 0);
}

TEST_CASE("A run says when tissue may rest above the repolarisation threshold", "[study]") {
  Shell const shell;
  shell.write("c.toml", cable + "[[region]]\nbox_mm = [[6], [12]]\nparameters = { Ko = 10 }\n");
  CHECK_THAT(shell.succeed(run + "out")["verdict"]["words"].get<std::string>(),
             Says("may rest above solver.repolarisation_threshold_mV"));
  check_all_paced(shell.succeed(run + "out --set solver.repolarisation_threshold_mV=-60"));
}

TEST_CASE("A branch keeps the beats before it paced", "[restart]") {
  Shell const shell;
  shell.write("c.toml", cable + "s2_ms = 400");
  shell.succeed(run + "s1 --set solver.end_ms=350 --set checkpoint.times_ms=350");
  shell.write("c.toml",
              GENERATE(replaced(cable, "[[0], [1.5]]", "[[10], [12]]") + "s2_ms = 400",
                       cable + "s2_ms = 400\n[[region]]\nbox_mm = [[5], [6]]\nconducting = false"));
  std::string const branch = " --set checkpoint.times_ms=500";
  auto const first =
      shell.succeed(run + "a --from s1/checkpoint-350ms.kordis" + branch, most_ranks);
  check_all_paced(first);
  CHECK(first["stimuli"][0]["captured"] == std::vector{true, true});
  CHECK(first["verdict"]["paced_beats"] == 2);
  check_all_paced(shell.succeed(run + "b --from a/checkpoint-500ms.kordis" + branch));
}

TEST_CASE("A branch that ablates reentry finds that it has ended", "[restart]") {
  Shell const shell;
  shell.write("c.toml", ring);
  auto const whole = shell.succeed(run + "whole --set checkpoint.times_ms=700")["verdict"];
  shell.write("c.toml", ring + "[[region]]\nbox_mm = [[11, 5], [12, 6]]\nconducting = false\n");
  auto const cut = shell.succeed(
      run + "cut --from whole/checkpoint-700ms.kordis --set solver.end_ms=1400")["verdict"];
  CHECK(cut["outlasts_pacing"] == true);
  CHECK(cut["sustained"] == false);
  CHECK(cut["quiet_at_end"] == true);
  // The new scar cuts the earlier waves' paths, so they cannot be followed back.
  CHECK(cut["first_unpaced_beat"]["time_ms"].number() -
            whole["first_unpaced_beat"]["time_ms"].number() ==
        Near(0, 15));
  CHECK(cut["first_unpaced_beat"]["cause"] == "concealed");
}

TEST_CASE("The examples are judged as their comments say", "[study][slow]") {
  Shell const shell;
  auto const spiral =
      shell.succeed("kordis-monodomain -o spiral " + example_case("spiral.toml"), most_ranks);
  CHECK(spiral["verdict"]["sustained"] == true);
  CHECK(spiral["verdict"]["first_unpaced_beat"]["position_mm"][1].number() == Near(50, 3));
  auto const early = shell.succeed("kordis-monodomain -o early --set stimulus.s2_ms=290 " +
                                   example_case("reentry.toml"));
  check_all_paced(early);
}
