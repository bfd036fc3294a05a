#include <random>

#include "support/drivers.hpp"
#include "support/views.hpp"

namespace {

std::string const study = R"(
[mesh]
box_mm = [6, 2, 1]
spacing_mm = 0.5
[tissue]
sigma_S_per_m = [0.3, 0.15]
scale = { ICaL = 0.1 }
[[region]]
box_mm = [[4], [6, 2, 1]]
model = "lr91"
scale = { Isi = 0.1 }
[[region]]
box_mm = [[2], [3.5, 1, 1]]
conducting = false
[solver]
end_ms = 240
[[stimulus]]
box_mm = [[0], [1, 2, 1]]
s2_ms = 220
[probes]
far = [6, 2, 1]
[electrodes]
e = [9, 0, 0]
[output]
series_interval_ms = 30
)";

std::string const run = "kordis-monodomain c.toml -o ";

void check_same_results(Shell const& shell, std::string const& a, std::string const& b) {
  int files = 0;
  for (auto const& entry : fs::recursive_directory_iterator(shell / a)) {
    auto const name = fs::relative(entry.path(), shell / a);
    if (entry.is_directory() || name == "summary.json" || name.extension() == ".kordis") continue;
    if (name == "run.json") continue;
    INFO(name);
    CHECK((content_of(entry.path()) == content_of(shell / b / name)));
    ++files;
  }
  CHECK(files > 15);
  auto const summary = [&](auto const& folder) {
    return Json::read(shell / folder / "summary.json");
  };
  for (auto const* key : {"probes", "stimuli", "verdict"})
    CHECK(summary(a)[key] == summary(b)[key]);
}

/// Two empty lists would agree.
std::vector<double> times_of(Json const& list) {
  REQUIRE(list.size() > 0);
  return list.get<std::vector<double>>();
}

/// Starts a command, and sends it a signal once `condition` holds and `delay_s` has passed.
Shell::Result interrupt(Shell const& shell, std::string const& command, std::string const& signal,
                        std::string const& condition, double delay_s = 0) {
  return shell.run("{ " + command + " & while kill -0 $! && ! " + condition +
                   "; do sleep 0.01; done; sleep " + std::to_string(delay_s) + "; kill -" + signal +
                   " $!; wait $!; }");
}

}  // namespace

TEST_CASE("A resumed run equals an uninterrupted one", "[restart]") {
  Shell const shell;
  shell.write("c.toml", study);
  std::string const options =
      GENERATE(" --set solver.diffusion=fd --set solver.precision=float",
               " --set solver.splitting=strang", " --set solver.diffusion=fv");
  auto const whole = shell.succeed(run + "whole" + options, most_ranks);
  CHECK(whole["upstrokes"] == 2);
  CHECK(shell.run(run + "cut --max-walltime 0" + options, most_ranks).status == 3);
  shell.succeed(run + "cut --resume --set solver.end_ms=223.3" + options, most_ranks);
  fs::copy(shell / "cut", shell / "moved", fs::copy_options::recursive);
  shell.succeed(run + "cut --resume" + options, most_ranks);
  check_same_results(shell, "whole", "cut");

  auto const moved = shell.succeed(run + "moved --resume" + options);
  CHECK(moved["started_from"]["time_ms"].number() == Approx(223.3));
  // Other ranks sum in another order, and one of the runs is in float.
  CHECK(largest_difference(times_of(moved["probes"]["far"]["upstrokes_ms"]),
                           times_of(whole["probes"]["far"]["upstrokes_ms"])) < 1e-4);
}

TEST_CASE("A signal stops a run at a checkpoint", "[restart]") {
  Shell const shell;
  shell.write("c.toml", study);
  auto const result =
      interrupt(shell, run + "out --set solver.end_ms=1e6 --set output.series_interval_ms=1e5",
                GENERATE("TERM", "USR1"), "test -e out/series/V_0.bin");
  CHECK(result.status == 3);
  CHECK_THAT(result.err, Says("--resume continues"));
  CHECK(fs::exists(shell / "out/checkpoint.kordis"));
}

TEST_CASE("Twenty kills lose only the time since the last checkpoint", "[restart]") {
  Shell const shell;
  shell.write("c.toml", replaced(study, "end_ms = 240", "end_ms = 1500") +
                            "[checkpoint]\ninterval_ms = 0.5\n");
  shell.succeed(run + "whole --set checkpoint.interval_ms=1500");
  std::mt19937 random(7);
  double reported_ms = 0;
  int killed = 0;
  // Checkpoints this close take most of the time, so that many kills land in a write.
  for (int kill = 0; kill < 20; ++kill) {
    fs::remove(shell / "out.txt");
    auto const result =
        interrupt(shell, run + "cut --resume", "KILL", "grep -q 'checkpoint at' out.txt",
                  std::uniform_real_distribution(0.0, 0.02)(random));
    killed += result.status == 137 ? 1 : 0;
    auto const time_after = [&](std::string const& words) {
      auto const at = result.out.rfind(words);
      return at == std::string::npos ? 0 : std::stod(result.out.substr(at + words.size()));
    };
    CHECK(time_after("resuming at ") >= reported_ms);
    reported_ms = time_after("checkpoint at ");
  }
  CHECK(killed == 20);
  shell.succeed(run + "cut --resume --set checkpoint.interval_ms=1500");
  check_same_results(shell, "cut", "whole");
}

TEST_CASE("A failed write leaves the last checkpoint whole, and a damaged one is refused",
          "[restart]") {
  Shell const shell;
  shell.write("c.toml", study);
  shell.succeed(run + "out --set solver.end_ms=5 --set checkpoint.times_ms=5");
  std::string const good = content_of(shell / "out/checkpoint.kordis");
  // A limit on files' size stands in for a full disk.
  auto const full = shell.run("trap '' XFSZ && ulimit -f 40 && PMIX_MCA_gds=hash " + run +
                              "out --resume --set checkpoint.interval_ms=1");
  CHECK(full.status == 1);
  CHECK_THAT(full.err, Says("checkpoint.kordis: cannot write"));
  CHECK((content_of(shell / "out/checkpoint.kordis") == good));

  std::string flipped = good;
  flipped[good.size() / 2] ^= 1;
  for (auto const& [content, message] :
       {std::pair<std::string, std::string>(flipped, "damaged"),
        {good.substr(0, good.size() - 9), "cut short"},
        {"", "not a checkpoint"},
        {replaced(good, "checkpoint 2", "checkpoint 3"), "newer Kordis"}}) {
    shell.write("out/checkpoint.kordis", content);
    shell.fail(run + "out --resume", 2, message, content.empty() ? most_ranks : 1);
  }
  CHECK_THAT(shell.run(run + "out --set solver.end_ms=1").err, Says("set aside"));
}

TEST_CASE("A branch takes anything but another mesh or model", "[restart]") {
  Shell const shell;
  shell.write("c.toml", study);
  auto const whole = shell.succeed(run + "s1 --set checkpoint.times_ms=[100,200]");
  std::string const branch = run + "s2 --from s1/checkpoint-200ms.kordis --set ";
  auto const later = shell.succeed(
      branch +
      "stimulus.s2_ms=300 --set solver.end_ms=330 --set solver.dt_ms=0.01 --set "
      "solver.precision=float --set probes.new=[0] --set region.1.box_mm=[[2],[3,1,1]]");
  auto const times = later["probes"]["far"]["upstrokes_ms"].get<std::vector<double>>();
  CHECK(times.at(0) == whole["probes"]["far"]["upstrokes_ms"][0].number());
  CHECK(times.at(1) == Near(300 + times[0], 0.5));
  shell.fail(branch + "mesh.spacing_mm=0.25", 2, "is of another mesh", most_ranks);
  shell.fail(branch + "tissue.model=tp06-m", 2, "is tp06-epi there, and tp06-m in this case",
             most_ranks);
  shell.fail(branch + "solver.end_ms=50", 2, "past solver.end_ms");
  CHECK_THAT(shell.run(branch + "stimulus.s2_ms=150").err, Says("is before the checkpoint"));
}

TEST_CASE("A checkpoint of version 1 opens whole", "[restart]") {
  Shell const shell;
  std::string const stored =
      "kordis-monodomain " + Shell::quoted(source_file("tests/cases/checkpoint_version_1.toml"));
  auto const fresh = shell.succeed(stored + " -o fresh");
  auto const loaded =
      shell.succeed(stored + " -o loaded --from " +
                    Shell::quoted(source_file("tests/cases/checkpoint_version_1.kordis")));
  CHECK(loaded["started_from"]["time_ms"] == 4);
  CHECK(loaded["stimuli"] == fresh["stimuli"]);
  for (auto const* probe : {"near", "far"}) {
    for (auto const* times : {"upstrokes_ms", "apd_ms"})
      CHECK(largest_difference(times_of(loaded["probes"][probe][times]),
                               times_of(fresh["probes"][probe][times])) < 1e-8);
  }
  CHECK_THAT(content_of(shell / "loaded/probes.csv"), Says("\n0,-85.23,"));
}
