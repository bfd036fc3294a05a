#include <algorithm>
#include <set>

#include "kordis/cases/folder_lock.hpp"
#include "support/drivers.hpp"
#include "support/views.hpp"

namespace {

std::string const cable = R"(
[mesh]
box_mm = [6]
spacing_mm = 0.25
[solver]
end_ms = 20
[[stimulus]]
box_mm = [[0], [1.5]]
)";

std::string const run = "kordis-monodomain c.toml -o o";
std::string const with_all =
    " --set probes.far=[6] --set electrodes.e=[9] --set output.series_interval_ms=5";
std::string const endless = " --set solver.end_ms=1e7 --set output.series_interval_ms=1e6";
std::string const blows_up = " --set stimulus.amplitude_A_per_F=1e6";

using Names = std::set<std::string>;

Names files_in(fs::path const& folder) {
  Names names;
  for (auto const& entry : fs::recursive_directory_iterator(folder)) {
    if (!entry.is_directory()) names.insert(entry.path().lexically_relative(folder).string());
  }
  return names;
}

/// Runs `meanwhile` once `command` is under way, and then sends it a signal.
Shell::Result during(Shell const& shell, std::string const& command, std::string const& condition,
                     std::string const& meanwhile, std::string const& signal) {
  return shell.run("{ " + command + " & while kill -0 $! && ! " + condition +
                   "; do sleep 0.01; done; " + meanwhile + "; kill -" + signal + " $!; wait $!; }");
}

}  // namespace

TEST_CASE("A folder that is used again holds only the new run's results", "[restart]") {
  Shell const shell;
  shell.write("c.toml", cable);
  shell.succeed("kordis-monodomain c.toml -o fresh");
  shell.succeed(run + with_all);
  REQUIRE(fs::exists(shell / "o/ecg.png"));
  Names const mine{"notes.txt", "series/notes.txt", "ecg.zip.part", "checkpoint-best.kordis"};
  for (auto const& name : mine) shell.write("o/" + name, "mine");
  Names expected = mine;

  SECTION("of another case") {
    shell.write("o/ecg.csv.123.part", "left by a kill");
    shell.succeed(run, most_ranks);
    expected.merge(files_in(shell / "fresh"));
  }
  SECTION("that fails") { shell.fail(run + blows_up, 1, "blew up", most_ranks); }
  SECTION("that fails in its set-up") {
    shell.fail(run + " --set tissue.prepace.beats=1 --set tissue.scale.IK1=1e9", 1,
               "prepaced cell blew up", most_ranks);
  }
  SECTION("unless it is refused") {
    expected = files_in(shell / "o");
    auto const summary = content_of(shell / "o/summary.json");
    auto const result = shell.run(run + " --set probes.outside=[60]");
    CHECK(result.status == 2);
    CHECK_THAT(result.err, Says("o still holds the results of an earlier run"));
    CHECK(content_of(shell / "o/summary.json") == summary);
  }
  CHECK(files_in(shell / "o") == expected);
}

TEST_CASE("A user's file that is named like a result is never lost", "[restart]") {
  Shell const shell;
  shell.write("c.toml", cable);
  fs::create_directory(shell / "o");
  for (std::string const name : {"ecg.csv", "probes.csv", "run.json"})
    shell.write("o/" + name, "measured");
  auto const first = shell.run(run + " --set probes.far=[6]");
  CHECK(first.status == 0);
  CHECK_THAT(first.err, Says("not of this run: ecg.csv, probes.csv") && Says("moved to"));
  for (std::string const name : {"ecg.csv", "previous/probes.csv", "run.json"})
    CHECK(content_of(shell / "o" / name) == "measured");

  std::string const edited = content_of(shell / "o/probes.csv") + "my remark\n";
  shell.write("o/probes.csv", edited);
  shell.succeed(run);
  CHECK(content_of(shell / "o/probes.csv") == edited);
  CHECK_FALSE(fs::exists(shell / "o/probes.png"));
}

TEST_CASE("A list of files of version 1 is read, and a folder without one loses nothing",
          "[restart]") {
  Shell const shell;
  shell.write("c.toml", cable);
  shell.succeed(run + with_all);
  auto const ecg = content_of(shell / "o/ecg.csv");
  fs::remove(shell / "o/.kordis-files");
  shell.succeed(run);
  CHECK(content_of(shell / "o/previous/ecg.csv") == ecg);
  CHECK(fs::exists(shell / "o/previous/series/V_4.bin"));
  CHECK(fs::exists(shell / "o/previous/summary.json"));
  CHECK_FALSE(fs::exists(shell / "o/ecg.csv"));

  shell.write("o/extra.png", "1234");
  shell.write("o/.kordis-files", "kordis-files 1\n-1 summary.json\n4 extra.png\n");
  shell.succeed(run);
  CHECK_FALSE(fs::exists(shell / "o/extra.png"));
}

TEST_CASE("A second run in a folder is refused, until the first has ended", "[restart]") {
  Shell const shell;
  shell.write("c.toml", cable);
  fs::create_directory(shell / "o");
  {
    kordis::cases::FolderLock const lock(shell / "o");
    REQUIRE(lock.is_held());
    shell.fail(run, 2, "another run is using this folder (process ", most_ranks);
    shell.fail("kordis-calcium " + example_case("calcium-healthy.toml") + " -o o", 2,
               "another run is using this folder");
    CHECK(files_in(shell / "o") == Names{".kordis-lock"});
  }
  auto const killed =
      during(shell, run + endless, "test -e o/series/V_0.bin", run + "; echo second $?", "KILL");
  CHECK(killed.status == 137);
  CHECK_THAT(killed.out, Says("second 2"));
  shell.succeed(run);
}

TEST_CASE("No number of forgotten flags destroys a checkpoint", "[restart]") {
  Shell const shell;
  shell.write("c.toml", cable + "[checkpoint]\ninterval_ms = 5\ntimes_ms = 4\n");
  shell.succeed(run + " --set tissue.sigma_S_per_m=0.2");
  auto const last = content_of(shell / "o/checkpoint.kordis");
  auto const early = content_of(shell / "o/checkpoint-4ms.kordis");
  shell.succeed(run + " --set solver.end_ms=6");
  CHECK((content_of(shell / "o/checkpoint-previous.kordis") == last));
  CHECK_THAT(shell.run(run + " --set solver.end_ms=6").err,
             Says("an older one as o/checkpoint-previous-2.kordis"));
  shell.succeed(run + " --set solver.end_ms=1");
  CHECK((content_of(shell / "o/checkpoint-previous-2.kordis") == last));
  CHECK((content_of(shell / "o/checkpoint-previous-4ms-2.kordis") == early));
  CHECK_FALSE(fs::exists(shell / "o/checkpoint-4ms.kordis"));

  // A branch into its own folder keeps what it starts from.
  auto const source = content_of(shell / "o/checkpoint-previous.kordis");
  shell.succeed(run + " --from o/checkpoint-previous.kordis");
  CHECK((content_of(shell / "o/checkpoint-previous.kordis") == source));
}

TEST_CASE("Prepacing shows progress, has a limit, and stops when it is asked to", "[restart]") {
  Shell const shell;
  shell.write("c.toml", cable + "[checkpoint]\ninterval_ms = 10\n");
  shell.succeed(run);
  std::string const prepace = run + " --set tissue.prepace.beats=";
  shell.fail(prepace + "1000000000", 2, "prepace.beats needs 5e+13 steps, and the limit is 4e9");
  auto const result =
      GENERATE(true, false)
          ? shell.run(prepace + "70000 --max-walltime 2", most_ranks)
          : during(shell, prepace + "70000", "grep -q prepacing out.txt", "true", "TERM");
  CHECK(result.status == 3);
  CHECK_THAT(result.err, Says("stopped while prepacing tp06-epi for 70000 beats"));
  CHECK(Json::read(shell / "o/summary.json")["finished"] == false);
  CHECK_FALSE(fs::exists(shell / "o/activation.vtu"));
  CHECK_FALSE(fs::exists(shell / "o/checkpoint.kordis"));
}

TEST_CASE("One cell with dyads takes a folder over, and can be stopped", "[restart]") {
  Shell const shell;
  shell.write("c.toml", cable);
  shell.succeed(run + with_all);
  shell.write("cell.toml", R"(
    tissue = { model = "calcium-healthy", parameters = { dyads_x = 2, dyads_y = 2, dyads_z = 2 } }
    solver = { end_ms = 2 })");
  std::string const cell = "kordis-calcium cell.toml -o o";
  CHECK(shell.succeed(cell)["finished"] == true);
  CHECK(files_in(shell / "o") == Names{".kordis-files", "linescan.csv", "linescan.png", "run.json",
                                       "sparks.csv", "state.json", "summary.json", "trace.csv",
                                       "trace.png"});
  shell.fail(cell + " --set solver.end_ms=1e7 --max-walltime 0", 1, "stopped at 0.5 ms");
  CHECK(Json::read(shell / "o/summary.json")["finished"] == false);
  shell.fail(cell + " --set tissue.initial_state=o/state.json" + blows_up, 1, "blew up");
  CHECK(files_in(shell / "o") == Names{".kordis-files", "state.json"});
}

TEST_CASE("The maps show where a modifier acts", "[study]") {
  Shell const shell;
  shell.write("c.toml", cable + R"(
    [[modifier]]
    scale = { IKr = 0.5 }
    [[modifier]]
    scale = { INa = 0.5 }
    grade = { by = "x", from = 1, to = 5 })");
  shell.succeed(run + " --set mesh.box_mm=[6,0.25,0.25] --set solver.end_ms=0.1", most_ranks);
  auto const maps = load_mesh(shell / "o/activation.vtu");
  CHECK(maps.point_data.count("modifier_1") == 0);
  std::vector<double> expected;
  expected.reserve(maps.mesh.points.size());
  for (auto const& p : maps.mesh.points) expected.push_back(std::clamp((p[0] - 1) / 4, 0.0, 1.0));
  CHECK(largest_difference(maps.point_data.at("modifier_2").values, expected) < 1e-12);
}
