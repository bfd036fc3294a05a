#include <cstring>

#include "support/drivers.hpp"

namespace {

Json simulate(std::string const& name, std::vector<std::string> const& settings,
              int ranks = most_ranks) {
  std::string command = "kordis-monodomain -o out " + example_case(name);
  for (auto const& setting : settings) command += " --set " + Shell::quoted(setting);
  return Shell().succeed(command, ranks);
}

double probe(Json const& summary, char const* name) {
  return summary["probes"][name]["activation_ms"].number();
}

double far_corner(std::string const& scheme, std::string const& spacing_mm, int end_ms) {
  return probe(
      simulate("niederer.toml", {"solver.diffusion=" + scheme, "mesh.spacing_mm=" + spacing_mm,
                                 "solver.end_ms=" + std::to_string(end_ms)}),
      "P8");
}

}  // namespace

TEST_CASE("Niederer's benchmark at 0.2 mm", "[niederer]") {
  auto const summary = simulate("niederer.toml", {});
  CHECK(probe(summary, "P8") == Near(54.5, 2.5));
  CHECK(probe(summary, "P1") == Near(1.24, 0.02));  // Cardioid's value
  CHECK(far_corner("fd", "0.2", 57) == Near(54.5, 1.5));
}

TEST_CASE("Niederer's benchmark at 0.1 mm", "[niederer][slow]") {
  CHECK(far_corner("fem-explicit", "0.1", 47) == Near(45, 2));
  CHECK(far_corner("fd", "0.1", 46) == Near(44.75, 1.25));
}

TEST_CASE("Refining moves the other schemes towards Niederer's 43 ms", "[niederer][slow]") {
  std::string const scheme = GENERATE("fem-cn", "fv");
  CHECK(std::abs(far_corner(scheme, "0.2", 48) - 43) <
        std::abs(far_corner(scheme, "0.5", 80) - 43));
}

TEST_CASE("Rocha's squares have the paper's sizes", "[drivers]") {
  auto const [side, nodes, entries] = GENERATE(table<std::string, int, int>(
      {{"16", 25921, 231361}, {"32", 103041, 923521}, {"64", 410881, 3690241}}));
  auto const summary = simulate("rocha-" + side + "mm-" + GENERATE("lr91", "tp06") + ".toml",
                                {"solver.end_ms=0.04"});
  CHECK(summary["points"] == nodes);
  CHECK(summary["matrix_entries"] == entries);
}

TEST_CASE("Rocha's larger squares run for 5 ms", "[drivers][slow]") {
  std::string const name =
      std::string("rocha-") + GENERATE("32", "64") + "mm-" + GENERATE("lr91", "tp06") + ".toml";
  CHECK(simulate(name, {"solver.end_ms=5"})["activated_nodes"] > 1000);
}

TEST_CASE("The velocity along oblique fibers is that along an axis", "[drivers][slow]") {
  std::string const scheme = GENERATE("fd", "fem-cn");
  auto const crossing_ms = [&](std::string const& fiber, std::string const& near,
                               std::string const& far) {
    auto const summary = simulate("rocha-16mm-tp06.toml",
                                  {"solver.diffusion=" + scheme, "solver.end_ms=10",
                                   "mesh.fiber=" + fiber, "probes.a=" + near, "probes.b=" + far});
    return probe(summary, "b") - probe(summary, "a");
  };
  // Both pairs are 3.535 mm apart.
  CHECK(crossing_ms("[1, 1]", "[10.5, 10.5]", "[13, 13]") ==
        Approx(crossing_ms("[1, 0]", "[11.535, 8]", "[15.07, 8]")).epsilon(0.05));
}

TEST_CASE("Every scheme and option runs from a case, alike on one rank and two", "[drivers]") {
  std::vector<std::string> settings = GENERATE(values<std::vector<std::string>>(
      {{"solver.diffusion=fv", "solver.precision=float"},
       {"solver.diffusion=fem-cn", "solver.mass=lumped", "solver.splitting=strang"},
       {"solver.diffusion=fem-cn",
        KORDIS_TRILINOS != 0 ? "solver.linear_solver=muelu" : "solver.mass=consistent",
        "mesh.box_mm=[3, 2]", "probes.P=[3, 2]"},
       {"solver.diffusion=fd", "mesh.fiber_turn_deg_per_mm=30"},
       {"solver.diffusion=fd", "mesh.box_mm=[4]", "probes.P=[4]"}}));
  Shell const shell;
  shell.write("c.toml",
              "[mesh]\nbox_mm=[3,2,1]\nspacing_mm=0.25\n[solver]\nend_ms=14\n[[stimulus]]\nbox_mm=["
              "[0],[1.5,1.5,1.5]]\n[probes]\nP=[3,2,1]\n");
  std::string command = "kordis-monodomain c.toml -o out";
  for (auto const& setting : settings) command += " --set " + Shell::quoted(setting);
  double const alone = probe(shell.succeed(command), "P");
  CHECK(probe(shell.succeed(command + (most_ranks > 1 ? " --set 'solver.rank_shares=[1,3]'" : ""),
                            most_ranks),
              "P") == Near(alone, 1e-5));
}

TEST_CASE("A case that a scheme cannot run says what to change", "[drivers]") {
  Shell const shell;
  std::string const set = "kordis-monodomain " + example_case("niederer.toml") +
                          " -o out --set mesh.spacing_mm=0.5 --set ";
  shell.fail(set + "solver.dt_ms=1000", 2, "Use a step under");
  shell.fail(set + "'mesh.box_mm=[5, 5]'", 2, "for a line or a sheet use fd or fem-cn");
  shell.fail(set + "solver.diffusion=fem-cn --set solver.max_iterations=1", 1, "did not converge",
             most_ranks);
  shell.fail(set + "'solver.rank_shares=[1, 2, 3]'", 2, "give one for each");
}

TEST_CASE("On Rocha's square float stays with double for a whole beat", "[drivers][slow]") {
  Shell const shell;
  for (std::string const precision : {"double", "float"}) {
    shell.succeed("kordis-monodomain " + example_case("rocha-16mm-tp06.toml") +
                      " --set output.series_interval_ms=1 -o " + precision +
                      " --set solver.precision=" + precision,
                  most_ranks);
  }
  double difference = 0;
  double size = 0;
  for (int frame = 0; frame <= 500; ++frame) {
    auto const voltages = [&](char const* precision) {
      std::string const bytes =
          content_of(shell / precision / ("series/V_" + std::to_string(frame) + ".bin"));
      std::vector<float> values(25921);
      REQUIRE(bytes.size() == sizeof(float) * values.size());
      std::memcpy(values.data(), bytes.data(), bytes.size());
      return values;
    };
    auto const wide = voltages("double");
    auto const narrow = voltages("float");
    for (std::size_t v = 0; v < wide.size(); ++v) {
      difference += std::pow(narrow[v] - wide[v], 2);
      size += std::pow(wide[v], 2);
    }
  }
  CHECK(std::sqrt(difference / size) < 0.0038);
}
