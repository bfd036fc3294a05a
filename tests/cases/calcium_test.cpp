#include <algorithm>
#include <map>

#include "support/drivers.hpp"

namespace {

std::string lattice(int x, int y, int z) {
  return " --set tissue.parameters.dyads_x=" + std::to_string(x) +
         " --set tissue.parameters.dyads_y=" + std::to_string(y) +
         " --set tissue.parameters.dyads_z=" + std::to_string(z);
}

std::string command(std::string const& name, std::string const& folder = "out") {
  return "kordis-calcium " + example_case("calcium-" + name + ".toml") + " -o " + folder;
}

/// The corner's case as a line of 17 cells, of which 9 are unhealthy.
std::string const strand =
    " --set mesh.box_mm=[8] --set region.box_mm=[[0],[4]] --set stimulus.box_mm=[[7],[8]]"
    " --set probes.far=[8]";

Approx Between(double low, double high) { return Near((low + high) / 2, (high - low) / 2); }

std::ptrdiff_t lines_in(std::string const& text) {
  return std::count(text.begin(), text.end(), '\n');
}

void check_basal_cell(std::string const& size) {
  Shell const shell;
  auto const summary = shell.succeed(
      command("healthy") + size +
      " --set tissue.model=calcium-basal --set stimulus.period_ms=1000 --set stimulus.count=5"
      " --set solver.end_ms=5000");
  REQUIRE(summary["beats"].size() == 5);
  auto const beat = [&](char const* name) { return summary["beats"][4][name].number(); };
  CHECK(beat("apd90_ms") == Between(250, 285));
  CHECK(beat("start_cai_mM") == Between(0.07e-3, 0.12e-3));
  CHECK(beat("peak_cai_mM") == Between(0.35e-3, 0.55e-3));
  CHECK(beat("start_cansr_mM") == Between(1.4, 2));
  CHECK(1 - beat("least_cajsr_mM") / beat("start_cajsr_mM") == Between(0.65, 0.85));
  CHECK(beat("start_sr_content_mM") == Between(0.17, 0.24));
  CHECK(1 - beat("least_sr_content_mM") / beat("start_sr_content_mM") == Between(0.12, 0.2));
  CHECK(beat("released_mM") / beat("l_type_entry_mM") == Between(7, 13));
  auto const& sparks = summary["sparks"];
  CHECK(sparks["resting"]["per_cell_per_second"].number() == Between(2, 100));
  CHECK(sparks["evoked"]["mean_amplitude_mM"].number() == Between(0.15e-3, 0.5e-3));
  CHECK(sparks["evoked"]["mean_duration_ms"].number() == Between(5, 20));
  CHECK(summary["calcium_balance_error"] < 4e-12);
}

/// The last upstroke comes in the pause, and in the corner first.
void check_spread(Json const& summary) {
  auto const& corner = summary["probes"]["corner"]["upstrokes_ms"];
  auto const& far = summary["probes"]["far"]["upstrokes_ms"];
  REQUIRE(corner.size() == 3);
  REQUIRE(far.size() == 3);
  CHECK(far[1] < corner[1].number());
  CHECK(far[2].number() - corner[2].number() == Between(5, 60));
  CHECK(summary["cell_steps_per_second"] > 0);
}

}  // namespace

TEST_CASE("The basal cell is within its physiological bands", "[calcium]") {
  check_basal_cell(lattice(16, 8, 8));
}

TEST_CASE("The basal cell is within its bands on the full lattice", "[calcium][slow]") {
  check_basal_cell("");
}

TEST_CASE("In a pause the unhealthy cell fires, and the healthy one does not", "[calcium]") {
  Shell const shell;
  std::string const options = lattice(16, 4, 4) + " --seed " + GENERATE("1", "2", "3");
  auto const healthy = shell.succeed(command("healthy") + options);
  CHECK(healthy["paced_beats"] == 4);
  CHECK(healthy["triggered_beats"] == 0);
  auto const unhealthy = shell.succeed(command("unhealthy") + options);
  CHECK(unhealthy["triggered_beats"] >= 3);
  CHECK(unhealthy["beats"].back()["kind"] == "triggered");
  CHECK(unhealthy["beats"].back()["start_ms"] > 3400);
}

TEST_CASE("A triggered beat spreads from unhealthy tissue into healthy", "[calcium]") {
  Shell const shell;
  check_spread(shell.succeed(command("corner") + strand));
  auto const control = shell.succeed(command("corner") + strand + lattice(4, 4, 2) +
                                     " --set region.model=calcium-healthy");
  CHECK(control["upstrokes"] == 2);
}

TEST_CASE("A triggered beat spreads from the corner of a sheet", "[calcium][slow]") {
  check_spread(Shell().succeed(command("corner")));
}

TEST_CASE("Tissue with dyads is the same on more threads or ranks, and from a checkpoint",
          "[calcium]") {
  Shell const shell;
  std::string const options =
      strand + " --set solver.end_ms=20 --set 'output.probe_variables=[\"RyR_O1\",\"RyR_C3\"]'";
  auto const traces = [&](std::string const& prefix, std::string const& more, int ranks = 1) {
    shell.succeed(prefix + command("corner") + options + more, ranks);
    return content_of(shell / "out/probes.csv");
  };
  auto const last_row = [](std::string const& text) { return text.substr(text.rfind("\n20,")); };
  auto const one = traces("env OMP_NUM_THREADS=1 ", " --seed 5 --set checkpoint.times_ms=6");
  fs::rename(shell / "out", shell / "first");
  CHECK(traces("env OMP_NUM_THREADS=2 ", " --seed 5") == one);
  CHECK(traces("", " --seed 5", most_ranks) == one);
  CHECK(last_row(traces("", " --seed 5 --from first/checkpoint.kordis", most_ranks)) ==
        last_row(one));
  CHECK(last_row(traces("", " --seed 6")) != last_row(one));
}

TEST_CASE("One cell writes its traces, sparks, line scan and state", "[calcium]") {
  Shell const shell;
  std::string const options = lattice(10, 3, 2) + " --set solver.end_ms=500";
  auto const summary =
      shell.succeed(command("healthy") + options + " --set output.probe_variables=ikr");
  auto const trace = content_of(shell / "out/trace.csv");
  CHECK_THAT(trace, Says("t_ms,V_mV,Cai_mM,") && Says(",IKr_A_per_F\n0,-87.9,9e-05,"));
  CHECK(lines_in(trace) == 502);
  CHECK(lines_in(content_of(shell / "out/linescan.csv")) == 502);
  CHECK_THAT(content_of(shell / "out/linescan.csv"), Says(",Cai_9_mM\n"));
  Picture const scan(shell / "out/linescan.png");
  CHECK(scan.size() == "1390 x 510");
  // Time runs from pixel 70 to 1270, and the calcium of the one beat is gone by its end.
  CHECK(
      scan.find(Picture::is_green, {/*left=*/70, /*top=*/45, /*right=*/670, /*bottom=*/445}).count >
      10000);
  CHECK(scan.find(Picture::is_green, {/*left=*/1170, /*top=*/45, /*right=*/1270, /*bottom=*/445})
            .count == 0);
  // The kernel counts sparks in every step, and the log finds them in samples.
  CHECK(summary["beats"][0]["sparks"] == 60);
  CHECK(summary["sparks"]["count"] == 60);
  CHECK(lines_in(content_of(shell / "out/sparks.csv")) == 61);

  shell.succeed(command("healthy", "two") + options + " --set output.probe_variables=IKr",
                most_ranks);
  CHECK(content_of(shell / "two/trace.csv") == trace);

  // A rested cell has a long first beat, and one that starts from a paced state has not.
  auto const next = shell.succeed(command("healthy", "next") + options +
                                  " --set tissue.initial_state=out/state.json");
  CHECK(summary["beats"][0]["apd90_ms"] > 340);
  CHECK(next["beats"][0]["apd90_ms"] < 320);
  shell.succeed(command("corner", "tissue") + strand +
                " --set solver.end_ms=1 --set tissue.initial_state=out/state.json");
}

TEST_CASE("Under voltage clamp, release is bell-shaped", "[calcium]") {
  auto const summary = Shell().succeed(command("clamp"));
  std::map<double, double> release;
  for (auto const& step : summary["beats"].elements()) {
    CHECK(step["kind"] == "clamped");
    release[step["voltage_mV"].number()] = step["peak_release_mM_per_ms"].number();
  }
  CHECK(release.at(-30) < 0.1 * release.at(0));
  CHECK(release.at(-30) < release.at(-20));
  CHECK(release.at(20) / release.at(0) == Between(0.4, 0.8));
  CHECK(release.at(40) < 0.1 * release.at(0));
}

TEST_CASE("kordis-calcium refuses what cannot run, before it writes", "[calcium]") {
  Shell const shell;
  shell.fail(command("langguth-3d") + lattice(1000, 10, 10), 2, "needs 20.5 TB of memory");
  shell.fail(command("langguth-2d") + lattice(1000, 100, 100), 2, "needs 102 TB of memory",
             most_ranks);
  std::string const cell = command("healthy");
  shell.fail(cell + " --set tissue.parameters.dyad_x=1", 2, "did you mean 'dyads_x'");
  shell.fail(cell + " --set tissue.scale.IKx=1", 2, "unknown current");
  shell.fail(cell + " --set solver.dt_ms=0.2", 2, "solver.dt_ms: the dyads need a time step");
  shell.fail(cell + " --set output.probe_variables=Cajs", 2, "did you mean");
  shell.fail(cell + " --set output.scan_line=[10,0]", 2, "from [0, 0] to [9, 9]");
  shell.fail(cell + " --seed -1", 2, "--seed");
  shell.fail(cell + " --resume", 2, "only tissue can start from a checkpoint");
  shell.fail(command("corner") + " --set tissue.prepace.beats=1", 2, "state.json");
  shell.fail("kordis-calcium " + example_case("niederer.toml") + " -o out", 2, "must be one of");
  CHECK(!fs::exists(shell / "out"));
  shell.fail(cell + lattice(2, 2, 2) + " --set stimulus.amplitude_A_per_F=1e5", 1, "blew up at");
  CHECK(fs::is_empty(shell / "out"));
}

TEST_CASE("A cell that is larger than the memory is refused with its size", "[calcium]") {
  constexpr double needed = 384e9;
  if (static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE)) >
      0.9 * needed) {
    WARN("this machine can hold the largest cell");
    return;
  }
  Shell().fail(command("healthy") + lattice(2000, 1000, 1000), 2, "needs 576 GB of memory");
}
