#include <algorithm>
#include <cmath>

#include "support/drivers.hpp"

namespace {

constexpr char const* drugs = "drug,current,ic50,hill\na,hERG,2,1\na,INaL,8,1\nb,ICaL,1,2\n";

}  // namespace

TEST_CASE("A step that spoils the cell gets a warning that names one that will do", "[drivers]") {
  Shell const shell;
  shell.write("c.toml",
              "[mesh]\nbox_mm=[1]\nspacing_mm=0.5\n[solver]\nend_ms=1\ndiffusion='fem-cn'\n"
              "[tissue]\nmodel='ms03'\n[[region]]\nbox_mm=[[0],[0.1]]\nmodel='tp06-epi'\n");
  for (std::string const command : {"kordis-cell --model tp06-epi --dt ",
                                    "kordis-monodomain c.toml -o out --set solver.dt_ms="}) {
    CAPTURE(command);
    auto const result = shell.run(command + "0.2 --summary s.json", most_ranks);
    CHECK(result.status == 0);
    CHECK_THAT(result.err, Says("0.2 ms spoils a single cell of tp06-epi: its peak is") &&
                               Says(" will do") && !Says("of ms03"));
    auto const check = Json::read(shell / "s.json")["step_check"];
    auto const usable = (check.contains("good") ? check : check["tp06-epi"])["usable_step_ms"];
    CHECK_THAT(shell.run(command + usable.dump()).err, !Says("single cell"));
  }
  shell.write("p.csv", "name,INa\nplain,1\nfast,12\n");
  CHECK_THAT(shell.run("kordis-cell --model tp06-epi --dt 0.05 --population p.csv -o r.csv").err,
             Says("spoils a single cell of the row 'fast'"));
}

TEST_CASE("A saved state that no cell could be in is refused", "[drivers]") {
  Shell const shell;
  std::string const good = content_of(source_file("tests/cases/cell_state_version_1.json"));
  auto const refused = [&](std::string const& state, std::string const& message) {
    shell.write("s.json", state);
    shell.fail("kordis-cell --model lr91 --initial-state s.json", 2, message);
  };
  refused(replaced(good, "0.982868311032803", "74"), "s.json: the state h is 74, but it is a gate");
  refused(replaced(good, "\"h\":", "\"CAI\": 7, \"h\":"),
          "unknown state 'CAI'; did you mean 'Cai'");
  refused(replaced(good, "\"h\":", "\"h\": 0.5, \"h\":"), "has 'h' twice");
  refused(replaced(good, "\"states\":", "\"h\": 0.5, \"states\":"), "stands outside");
  refused(replaced(good, "0.00017912609416974884", "-1e-4"), "cannot be negative");
  refused(replaced(good, "0.00017912609416974884", "0.179"), "check its unit");
  refused(replaced(good, "0.00017912609416974884", "0"), "is not finite in this state");
  refused(replaced(good, "-84.43389842571189", "-8443"), "a voltage lies between");
  refused("{\"version\":" + std::string(200000, '[') + std::string(200000, ']') + "}",
          "s.json:1: is nested more deeply than the limit of 64");
}

TEST_CASE("A drug study is the same on any ranks, and keeps its columns", "[drivers]") {
  Shell const shell;
  shell.write("d.csv", drugs);
  shell.write("p.csv",
              "name;drug;dose;Ko;GKs_factor;age;notes\ncontrol;;;;;-1,5;\"=a, b\"\n"
              "half;A;2;;;40;\nlow K;b;0,5;4;0,5;41;\n");
  std::string const cell = "kordis-cell --model tp06-epi --dt 0.02 --bcl 600 --drug-table d.csv ";
  std::string const study = cell + "--population p.csv --keep age --steady 0.03 --beats 20 " +
                            "--record IKr --traced half,'low K' --sample 1 ";
  auto const result = shell.run(study + "-o r.csv --traces t.csv");
  REQUIRE(result.status == 0);
  CHECK_THAT(result.err, Says("tp06-epi has no INaL"));
  CHECK(shell.succeed(study + "-o r2.csv --traces t2.csv", most_ranks)["steady"] == true);
  CHECK(content_of(shell / "r.csv") == content_of(shell / "r2.csv"));
  CHECK(content_of(shell / "t.csv") == content_of(shell / "t2.csv"));
  CHECK(csv_column(shell / "r.csv", "IKr_factor") == std::vector<double>{1, 0.5, 1.0});
  CHECK(csv_column(shell / "r.csv", "ICaL_factor") == std::vector<double>{1, 1, 0.8});
  CHECK_THAT(content_of(shell / "r.csv"), Says(",drug,dose,Ko,GKs_factor,age,notes\n") &&
                                              Says(",,,,,-1.5,\"'=a, b\"\n") &&
                                              Says(",b,0.5,4,0.5,41,\n"));

  // The last row by itself, for as many beats.
  auto const beats = std::lround(csv_column(shell / "r.csv", "beats").at(2));
  auto const alone =
      shell.succeed(cell + "--drug b --dose 0.5 --parameter Ko=4 --scale IKs=0.5 " +
                    "--record IKr --sample 1 -o one.csv --beats " + std::to_string(beats));
  for (auto const* name : {"apd90_ms", "qnet_uC_per_uF", "catd90_ms", "triangulation_ms"})
    CHECK(csv_column(shell / "r.csv", name)[2] == Approx(alone[name].number()).epsilon(1e-8));
  for (auto const* name : {"V_mV", "IKr_A_per_F"}) {
    auto const traces = csv_column(shell / "t.csv", name);
    auto const trace = csv_column(shell / "one.csv", name);
    REQUIRE(traces.size() == 2 * 601);
    for (int const back : {0, 350, 580, 600})
      CHECK(traces.rbegin()[back] == Near(trace.rbegin()[back], 1e-7));
  }
}

TEST_CASE("A study that would mislead is refused, or gets a warning", "[drivers]") {
  Shell const shell;
  shell.write("d.csv", drugs);
  std::string const study = "kordis-cell --model lr91 --bcl 50 --population p.csv -o r.csv ";
  auto const refused = [&](char const* table, char const* options, char const* message) {
    shell.write("p.csv", table);
    shell.fail(study + options, 2, message, options[0] == '\0' ? most_ranks : 1);
  };
  refused("name,age\nx,3\n", "", "--keep");
  refused("drug,dose\nc,1\n", "--drug-table d.csv", "p.csv:2: d.csv: unknown drug 'c'");
  refused("drug,dose\na,\n", "--drug-table d.csv", "p.csv:2: the row has a drug but no dose");
  refused("drug,dose\n,1\n", "--drug-table d.csv", "p.csv:2: the row has a dose but no drug");
  refused("name\nx\n", "--traces t.csv --traced y", "there is no row named 'y'");
  refused("name\nx\n", "--traces r.csv", "is named for two");
  refused("name\nx\n", "--drug-table d.csv --traces d.csv", "would overwrite the input");
  refused("name\nx\n", "--beats 2000000000 --dt 0.001", "the limit of 1e12 steps");
  shell.fail("kordis-cell --model lr91 --beats 10000000 -o t.csv", 2, "the limit is 1e+10");
  shell.fail("kordis-cell --model lr91 --s2 1e300 1e300 1", 2, "the limit of 1e12 steps");
  shell.write("p.csv", "drug,dose,GNa\na,1,0.5\n");
  CHECK_THAT(shell.run(study).err, Says("name it GNa_factor") && Says("the doses do nothing"));
}

TEST_CASE("Pacing stops when it is asked to, and one cell can go on", "[drivers]") {
  Shell const shell;
  std::string const cell = "kordis-cell --model ms03 --dt 0.1 --bcl 400 ";
  std::string const endless = cell + "--beats 100000000 --max-walltime ";
  shell.write("p.csv", "Iin\n1\n");
  shell.fail(endless + "0 --population p.csv -o r.csv", 1, "stopped while pacing", most_ranks);
  CHECK_FALSE(fs::exists(shell / "r.csv"));
  // A slow machine may not get through a beat.
  for (int seconds = 1; seconds < 100 && !fs::exists(shell / "s.json"); seconds *= 3) {
    int const status = shell.run(endless + std::to_string(seconds) + " --save-state s.json").status;
    CHECK(status == (fs::exists(shell / "s.json") ? 3 : 1));
  }
  CHECK(shell.succeed(cell + "--initial-state s.json")["no_capture"] == false);
}
