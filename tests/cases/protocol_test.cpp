#include "support/drivers.hpp"
#include "support/views.hpp"

namespace {

/// A ring around a scar. Its lower side recovers late, so a premature beat from the left blocks
/// there.
std::string const ring = R"([mesh]
box_mm = [24, 20]
spacing_mm = 0.5
[tissue]
model = "lr91"
scale = { Isi = 0, IK = 2 }
velocity_mm_per_ms = 0.4
[[region]]
box_mm = [[6, 0], [14, 3]]
scale = { Isi = 0.35 }
[[region]]
box_mm = [[2, 2], [22, 18]]
conducting = false
[solver]
precision = "float"
adaptive = true
[output]
pictures = false
[protocol]
count = 2
period_ms = 250
extrastimuli = 2
longest_ms = 140
shortest_ms = 20
decrement_ms = 40
watch_ms = 500
[[protocol.site]]
name = "=near, left"
box_mm = [[0, 3], [2, 5]]
[[protocol.site]]
box_mm = [[9, 18], [11, 20]]
)";

std::string const slab = R"([mesh]
box_mm = [12, 2, 1]
spacing_mm = 0.25
[tissue]
prepace = { beats = 1, bcl_ms = 500 }
[solver]
adaptive = true
mass = "corrected"
end_ms = 30
[[stimulus]]
box_mm = [[0], [1.5, 1.5, 1]]
[probes]
far = [12, 2, 1]
)";

std::vector<double> activation(fs::path const& folder) {
  return load_mesh(folder / "activation.vtu").point_data.at("activation_ms").values;
}

}  // namespace

TEST_CASE("A protocol finds the site that induces, on any groups and after a kill", "[study]") {
  Shell const shell;
  shell.write("c.toml", ring);
  std::string const command = "kordis-monodomain c.toml -o o";
  auto const study = shell.succeed(command);
  CHECK(study["inducible_sites"] == std::vector<std::string>{"=near, left"});
  CHECK(study["sites"][1]["inducible"] == false);
  CHECK(study["sites"][1]["trials"].back()["intervals_ms"].size() == 2);
  auto const table = content_of(shell / "o/inducibility.csv");
  CHECK_THAT(table, Says("\"'=near, left\",60,,,induced,0,true,"));
  CHECK(Picture(shell / "o/inducibility.png").find(Picture::is_red, {0, 84, 500, 110}).count > 500);
  CHECK(!fs::exists(shell / "o/site-1/s2-60/activation.png"));

  // A branch is the run that has all its pulses from the start.
  shell.write("one.toml",
              ring.substr(0, ring.find("[protocol]")) +
                  "[stimulus]\nbox_mm=[[0,3],[2,5]]\ncount=2\nperiod_ms=250\ns2_ms=60\n");
  auto const direct = shell.succeed("kordis-monodomain one.toml -o one --set solver.end_ms=810");
  CHECK(direct["verdict"] == Json::read(shell / "o/site-1/s2-60/summary.json")["verdict"]);

  shell.fail(command, 2, "holds a study");
  shell.fail(command + " --resume --set protocol.watch_ms=600", 2, "watch_ms was 500");
  auto const kept = fs::last_write_time(shell / "o/site-1/s2-140/summary.json");
  fs::remove(shell / "o/site-1/s2-60/summary.json");
  fs::remove_all(shell / "o/site-2");
  shell.succeed(command + " --resume --set protocol.keep_checkpoints=false", most_ranks);
  CHECK(content_of(shell / "o/inducibility.csv") == table);
  CHECK(fs::last_write_time(shell / "o/site-1/s2-140/summary.json") == kept);
  CHECK(!fs::exists(shell / "o/site-2/before-s2/checkpoint.kordis"));
}

TEST_CASE("A protocol refuses what it cannot do, and says what it could not test", "[study]") {
  Shell const shell;
  shell.write("c.toml", ring);
  std::string const command = "kordis-monodomain c.toml -o o --set ";
  shell.fail(command + "solver.end_ms=9", 2, "does not go with a protocol");
  shell.fail(command + "protocol.extrastimuli=4", 2, "must be 1, 2 or 3");
  shell.fail(command + "protocol.aha_segments=3", 2, "in a box, list the sites");
  shell.fail(command + "protocol.longest_ms=10", 2, "less than the shortest");
  auto const result = shell.run(command + "protocol.longest_ms=20 --set protocol.count=1");
  CHECK_THAT(result.err, Says("even the longest interval does not capture"));
  CHECK(Json::read(shell / "o/summary.json")["sites"][0]["inducible"].is_null());
}

TEST_CASE("Adaptive steps resume bit for bit, and agree on any ranks", "[restart]") {
  Shell const shell;
  shell.write("c.toml", slab);
  std::string const command = "kordis-monodomain c.toml -o ";
  shell.succeed(command + "whole");
  auto const part =
      shell.succeed(command + "parts --set solver.end_ms=9.1 --set checkpoint.interval_ms=50");
  CHECK(part["time_ms"] == Approx(9.2));
  shell.succeed(command + "parts --resume");
  CHECK((content_of(shell / "parts/activation.vtu") == content_of(shell / "whole/activation.vtu")));
  shell.succeed(command + "ranks", most_ranks);
  CHECK(largest_difference(activation(shell / "ranks"), activation(shell / "whole")) < 0.002);
  shell.succeed(command + "fixed --set solver.adaptive=false", most_ranks);
  CHECK(largest_difference(activation(shell / "fixed"), activation(shell / "whole")) < 0.02);
  shell.fail(command + "o --set solver.diffusion=fem-cn", 2, "but not with fem-cn");
  shell.fail(command + "o --set solver.splitting=strang", 2, "but not with strang");
}

TEST_CASE("A checkpoint of version 2 opens whole", "[restart]") {
  Shell const shell;
  std::string const stored = "kordis-monodomain " +
                             Shell::quoted(source_file("tests/cases/checkpoint_version_1.toml")) +
                             " --set solver.adaptive=true";
  auto const fresh = shell.succeed(stored + " -o fresh");
  auto const loaded =
      shell.succeed(stored + " -o loaded --from " +
                    Shell::quoted(source_file("tests/cases/checkpoint_version_2.kordis")));
  CHECK(loaded["started_from"]["time_ms"] == 4);
  for (auto const* times : {"upstrokes_ms", "apd_ms"})
    CHECK(loaded["probes"]["far"][times][0] ==
          Near(fresh["probes"]["far"][times][0].number(), 0.01));
}

TEST_CASE("A dry run writes nothing, and foresees the size of the results", "[drivers]") {
  Shell const shell;
  shell.write("c.toml", slab + "[checkpoint]\ntimes_ms=30\n[output]\npictures=false\n");
  auto const estimate = shell.succeed("kordis-monodomain c.toml --dry-run -o o")["estimate"];
  CHECK(!fs::exists(shell / "o"));
  shell.succeed("kordis-monodomain c.toml -o o");
  auto const bytes = [&](char const* name) {
    return static_cast<double>(fs::file_size(shell / "o" / name));
  };
  CHECK(estimate["checkpoint_bytes"] == Approx(bytes("checkpoint.kordis")).epsilon(0.1));
  CHECK(estimate["disk_bytes"] > bytes("checkpoint.kordis") + bytes("activation.vtu"));
  CHECK(estimate["memory_bytes"] > bytes("checkpoint.kordis"));
  CHECK(estimate["time_loop_seconds"] > 0);
  shell.write("p.toml", ring);
  CHECK(shell.succeed("kordis-monodomain p.toml --dry-run")["estimate"]["study"]["most_trials"] ==
        16);
}
