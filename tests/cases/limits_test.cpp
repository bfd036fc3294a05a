#include <random>

#include "kordis/core/detail/memory.hpp"
#include "kordis/io/detail/checkpoint/file.hpp"
#include "kordis/io/detail/nesting.hpp"
#include "support/drivers.hpp"

namespace {

std::string const cable = R"(
[mesh]
box_mm = [6]
spacing_mm = 0.25
[solver]
end_ms = 1
[[stimulus]]
box_mm = [[0], [1.5]]
)";

std::string const run = "kordis-monodomain c.toml -o o ";

std::string times(int count, std::string const& part) {
  std::string all;
  for (int k = 0; k < count; ++k) all += part;
  return all;
}

}  // namespace

TEST_CASE("Nesting is counted outside strings and comments alone", "[drivers]") {
  using kordis::detail::first_too_deep;
  std::string const noise = times(70, "[{.");
  std::string const closing = times(70, "]");
  std::vector<std::string> const fillers{"\"" + noise + "\\\"" + noise + "\\\\\"",
                                         "'" + closing + "\\'",
                                         "\"\"\"\n\"\"" + noise + "\"\"\"\"",
                                         "'''" + closing + "\"'''''",
                                         "\"\"",
                                         "1.5 # it's " + noise + "\n",
                                         "0 /* \" " + closing + " */",
                                         "[[0.5], {a.b = 1}]"};
  std::mt19937 random(3);
  for (int trial = 0; trial < 200; ++trial) {
    int const levels = 60 + trial % 8;
    std::string text = "x = ";
    for (int level = 0; level < levels; ++level)
      text += "[" + (level < 60 ? fillers[random() % fillers.size()] + ", " : "");
    INFO(trial);
    CHECK((first_too_deep(text + times(levels, "]")) == std::string::npos) == (levels <= 64));
  }
  CHECK(first_too_deep("a" + times(63, ".a") + " = 1") == std::string::npos);
  CHECK(first_too_deep("a" + times(64, " . 'a'") + " = 1") != std::string::npos);
}

TEST_CASE("Input that is nested too deeply is refused", "[drivers]") {
  Shell const shell;
  std::string const limit = "nested more deeply than the limit of 64 levels";
  std::string const lists = times(50000, "[") + times(50000, "]");
  shell.write("c.toml", cable + "a" + times(50000, ".a") + " = 1\n");
  shell.fail(run, 2, "c.toml:9: is " + limit, most_ranks);
  shell.write("c.toml", "[a" + times(50000, ".a") + "]\n");
  shell.fail("kordis-calcium c.toml -o o", 2, limit);
  shell.write("c.toml", cable);
  shell.fail(run + "--set a" + times(50000, ".a") + "=1", 2, limit);
  shell.fail(run + "--set a.b={a" + times(50000, ".a") + "=1}", 2, limit);
  shell.fail(run + "--set '" + lists + "'", 2, "expected table.key=value");

  std::string const header = "kordis-checkpoint 1\n{\"mesh\":" + lists + ",\"steps\":1}\n";
  auto const sum = kordis::detail::checksum_of(header);
  shell.write("deep.kordis", header + std::string(reinterpret_cast<char const*>(&sum), sizeof sum));
  shell.fail(run + "--from deep.kordis", 2, "deep.kordis: its header is " + limit);

  if (!KORDIS_TRILINOS) return;
  shell.succeed("kordis-mesh make ventricle --size 6 -o lv.vtu");
  std::string const fibers = "kordis-fibers lv.vtu -o f.vtu --solver muelu --muelu-xml m.xml";
  std::string const list = R"(<ParameterList name="a/>"><!-- </b> -->)";
  shell.write("m.xml", times(50000, list) + times(50000, "</ParameterList>"));
  shell.fail(fibers, 2, "m.xml: is " + limit);
  shell.write("m.xml", "<?xml version=\"1.0\"?>\n<ParameterList name=\"MueLu\">" +
                           times(100, R"(<Parameter name="max levels" type="int" value="4"/>)") +
                           "</ParameterList>");
  CHECK_THAT(shell.run(fibers).err, !Says(limit));
}

TEST_CASE("A case that passes the process' own cap is refused with both figures", "[drivers]") {
  Shell const shell;
  shell.write("c.toml", cable);
  std::string const option = GENERATE("-v", "-d");
  std::string const capped = "ulimit " + option + " 1500000 && " + run;
  if (shell.run(capped).status != 0) {
    WARN("this build cannot start under such a cap");
    return;
  }
  for (std::string const scheme : {"fem-explicit", "fv", "fd"}) {
    auto const result =
        shell.run(capped + "--set mesh.box_mm=[60,60,20] --set solver.diffusion=" + scheme);
    CHECK(result.status == 2);
    CHECK_THAT(result.err,
               Says("GB of memory, and this process is limited to 1.5 GB by ulimit " + option));
  }
}

TEST_CASE("The least limit of the control groups above a process holds", "[drivers]") {
  Scratch const scratch;
  fs::create_directories(scratch / "job/step");
  fs::create_directories(scratch / "memory/job/step");
  scratch.write("job/memory.max", "5000\n");
  scratch.write("job/step/memory.max", "max\n");
  scratch.write("memory/job/memory.limit_in_bytes", "9223372036854771712\n");
  scratch.write("memory/job/step/memory.limit_in_bytes", "3000\n");
  auto const limit = [&](std::string const& groups) {
    return kordis::detail::control_group_bytes(scratch.write("groups", groups), scratch / "");
  };
  CHECK(limit("0::/job/step\n") == 5000);
  CHECK(limit("5:cpu:/job\n4:memory:/job/step\n0::/\n") == 3000);
  CHECK(limit("0::/other\n") > 1e300);
}

TEST_CASE("Counts past their limits are refused before the run", "[drivers]") {
  Shell const shell;
  shell.write("c.toml", cable);
  shell.fail(run + "--set solver.end_ms=1e6 --set output.series_interval_ms=0.02", 2,
             "gives 50000001 frames, and the limit is 1e7");
  shell.fail(run + "--set solver.stability_check_steps=2000000", 2, "limit of 1e6");
  shell.write(
      "c.toml",
      cable + times(100, "[[stimulus]]\nbox_mm = [[0], [1]]\ncount = 100000\nperiod_ms = 5\n"));
  shell.fail(run, 2, "the stimuli have 10000001 pulses");
  CHECK_FALSE(fs::exists(shell / "o"));
}

TEST_CASE("A driver that cannot print fails", "[drivers]") {
  Shell const shell;
  for (std::string const command :
       {"kordis-mesh make slab --size 1 -o slab.vtu >/dev/full", "kordis-mesh info slab.vtu >&-",
        "kordis-monodomain --version >/dev/full"})
    shell.fail("{ " + command + "; }", 1, "cannot write to the standard output");
  CHECK(shell.run("{ kordis-mesh info slab.vtu --quiet >/dev/full; }").status == 0);
}

TEST_CASE("A probe in scar is told from one outside the mesh", "[drivers]") {
  Shell const shell;
  shell.write("c.toml", cable + "[[region]]\nbox_mm = [[4], [6, 1, 1]]\nconducting = false\n" +
                            "[probes]\nfar = [6]\n");
  auto const on_grid = shell.run(run, most_ranks);
  CHECK(on_grid.status == 0);
  CHECK_THAT(on_grid.err, Says("c.toml:13: probes.far: the probe at") && Says("lies in scar"));
  CHECK_THAT(on_grid.out, Says("far: in scar"));
  std::string const on_tets = run + "--set mesh.box_mm=[6,0.5,0.5] ";
  shell.fail(on_tets, 2, "lies in scar", most_ranks);
  shell.fail(on_tets + "--set probes.far=[8]", 2, "outside the mesh", most_ranks);
}
