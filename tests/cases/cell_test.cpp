#include <algorithm>
#include <cmath>

#include "support/drivers.hpp"

TEST_CASE("A cell's trace holds its states and currents", "[drivers]") {
  Shell const shell;
  auto const summary = shell.succeed(
      "kordis-cell --model TP06-epi -o t.csv --plot t.png --record IKr,ina,xs --scale IKr=0 "
      "--sample 0.5");
  CHECK(summary["apd90_ms"].number() > 320);
  CHECK(csv_column(shell / "t.csv", "t_ms").size() == 2001);
  CHECK(csv_column(shell / "t.csv", "V_mV").at(20) == Near(summary["rest_mV"].number(), 1e-6));
  CHECK(csv_column(shell / "t.csv", "IKr_A_per_F") == std::vector(2001, 0.0));
  CHECK(csv_column(shell / "t.csv", "INa_A_per_F").at(22) < -10);
  Picture const plot(shell / "t.png");
  CHECK(plot.size() == "1000 x 1335");
  // In the top panel the plateau, at 100 ms, lies far above the rest, at 900 ms.
  auto const row_at = [&](int x) {
    return plot.find(Picture::is_curve, {x - 20, /*top=*/0, x + 20, /*bottom=*/260}).y;
  };
  CHECK(row_at(870) - row_at(205) > 100);
}

TEST_CASE("A saved state continues a run, in a cell and in tissue", "[drivers]") {
  Shell const shell;
  std::string const pace = "kordis-cell --model lr91 --dt 0.02 --bcl 500 ";
  auto const whole = shell.succeed(pace + "--beats 3");
  shell.succeed(pace + "--beats 2 --save-state s.json");
  CHECK(shell.succeed(pace + "--initial-state s.json")["apd90_ms"].number() ==
        Near(whole["apd90_ms"].number(), 1e-9));
  auto const steady = shell.succeed(pace + "--steady 1e-5");
  CHECK(steady["steady"] == true);
  CHECK(steady["beats"] < 100);

  // A file of each released version must keep opening.
  fs::copy(source_file("tests/cases/cell_state_version_1.json"), shell / "v1.json");
  shell.write("c.toml",
              "[mesh]\nbox_mm=[1,1,1]\nspacing_mm=1\n[solver]\nend_ms=0.02\ncell_method='grl2'\n"
              "[tissue]\nmodel='lr91'\ninitial_state='v1.json'\nscale={IK=0.9}\n");
  shell.succeed("kordis-monodomain c.toml -o out");
  auto const saved = Json::read(shell / "v1.json");
  CHECK(load_mesh(shell / "out/activation.vtu").point_data.at("V_mV").values[0] ==
        Near(saved["states"]["V"].number(), 5e-4));
  shell.fail("kordis-cell --model ms03 --initial-state v1.json", 2,
             "is a state of \"lr91\", not of ms03");
  shell.write("cut.json", content_of(shell / "v1.json").substr(0, 200));
  shell.fail(pace + "--initial-state cut.json", 2, "cut.json: parse error at line");
}

TEST_CASE("Restitution shortens early beats, and loses the earliest", "[drivers]") {
  Shell const shell;
  auto const summary = shell.succeed(
      "kordis-cell --model tp06-epi --dt 0.02 --beats 3 --s2 200 1000 200 -o r.csv --plot r.png");
  auto const durations = csv_column(shell / "r.csv", "apd90_ms");
  REQUIRE(durations.size() == 5);
  CHECK(std::isnan(durations[0]));
  for (std::size_t k = 2; k < 5; ++k) CHECK(durations[k - 1] < durations[k]);
  CHECK(durations[4] == Near(summary["apd90_ms"].number(), 2));
  CHECK(csv_column(shell / "r.csv", "diastolic_interval_ms")[4] == Near(1000 - durations[4], 1));
}

TEST_CASE("A population flags its cells, and outlives one that diverges", "[drivers]") {
  Shell const shell;
  shell.write("p.csv",
              "\xEF\xBB\xBFMy study;;\r\n\r\nName;IKr;IKr IC50;IKr_hill;dose;INa\r\n"
              "\"=control; "
              "1\";;;;;\r\nhalf;0,5;;;;\r\ndrug;1;2;2;2;1\r\nwild;1;;;;1e9\r\nead;0,12;;;;"
              "\r\nstuck;0\r\n;;;\r\n");
  std::string const pace = "kordis-cell --model ord-m --dt 0.02 --bcl 2000 --beats 2 ";
  CHECK(shell.succeed(pace + "--population p.csv -o r.csv")["cells"] == 6);
  auto const durations = csv_column(shell / "r.csv", "apd90_ms");
  CHECK(durations[0] == Near(shell.succeed(pace)["apd90_ms"].number(), 1e-6));
  CHECK(durations[1] == durations[2]);
  CHECK(csv_column(shell / "r.csv", "diverged") == std::vector<double>{0, 0, 0, 1, 0, 0});
  auto const early = csv_column(shell / "r.csv", "early_afterdepolarisation");
  CHECK((early[0] == 0 && early[4] == 1));
  auto const failures = csv_column(shell / "r.csv", "repolarisation_failure");
  CHECK((failures[0] == 0 && failures[5] == 1));
  CHECK_THAT(content_of(shell / "r.csv"), Says("\n\"'=control; 1\","));
}

TEST_CASE("Alternans appears as pacing quickens", "[drivers]") {
  Shell const shell;
  std::string const pace =
      "kordis-cell --model ms03 --dt 0.05 --stim-start 0 --beats 30 --save-state s.json ";
  shell.succeed(pace + "--bcl 330");
  for (int const cycle_ms : {300, 280, 270}) {
    auto const summary =
        shell.succeed(pace + "--initial-state s.json --bcl " + std::to_string(cycle_ms));
    if (cycle_ms != 280) CHECK(summary["alternans"] == (cycle_ms == 270));
  }
}

TEST_CASE("The cell driver says what is wrong", "[drivers]") {
  Shell const shell;
  std::string const cell = "kordis-cell --model tp06-epi ";
  shell.fail(cell + "--method euler --dt 0.02 -o t.csv", 1, "cell 0 (tp06-epi) blew up at");
  CHECK_FALSE(fs::exists(shell / "t.csv"));
  shell.fail(cell + "--scale IKr", 2, "CURRENT=FACTOR");
  shell.fail(cell + "--scale IKx=1", 2, "unknown current 'IKx'");
  shell.fail(cell + "--dt 0", 2, "must be positive");
  auto const table = [&](std::string const& content, std::string const& message) {
    shell.write("p.csv", content);
    shell.fail(cell + "--population p.csv -o r.csv", 2, message);
  };
  table("name,IKrr\na,1\n", "p.csv:1: unknown column 'IKrr'; did you mean 'IKr'");
  table("name,IKr\na,1\nb,half\n", "p.csv:3: 'half' under 'IKr'");
  table("name,IKr\na,0,5\n", "p.csv:2: the row has 3 fields");
  table("IKr_ic50\n1\n", "needs a column 'dose'");
}
