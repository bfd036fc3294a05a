// What a summary says of a run's time and memory. Nothing here depends on the machine's speed.

#include "support/drivers.hpp"

namespace {

std::string const slab = "kordis-monodomain " + example_case("niederer.toml") +
                         " -o out --set output.pictures=false --set ";

double sum_of(Json const& seconds, std::vector<std::string> const& parts) {
  double sum = 0;
  for (auto const& part : parts) sum += seconds[part].number();
  return sum;
}

}  // namespace

TEST_CASE("The parts of the time loop add up to it", "[drivers]") {
  std::string const setting =
      GENERATE("solver.adaptive=true", "solver.splitting=strang", "solver.diffusion=fem-cn");
  int const ranks = setting == "solver.splitting=strang" ? 1 : most_ranks;
  Shell const shell;
  auto const seconds = shell.succeed(
      slab + "mesh.spacing_mm=0.5 --set solver.end_ms=40 --set " + setting, ranks)["seconds"];
  std::vector<std::string> const parts{"cells", "diffusion", "halo_wait", "output"};
  CHECK(sum_of(seconds, parts) == Approx(seconds["time_loop"].number()).epsilon(0.02));
  for (auto const& part : parts) {
    INFO(part);
    CHECK((seconds["least"][part] > 0) == (part != "halo_wait" || ranks > 1));
    CHECK(seconds["least"][part] <= seconds[part].number());
    CHECK(seconds["most"][part] >= seconds[part].number());
  }
}

TEST_CASE("Fibers time each field, and a myocyte each sweep", "[drivers]") {
  Shell const shell;
  shell.succeed("kordis-mesh make biventricle --size 4 -o heart.vtu");
  auto const fibers = shell.succeed("kordis-fibers heart.vtu -o fibers.vtu")["seconds"];
  CHECK(fibers["fields"]["phi_lv"] > 0);
  CHECK(fibers["solve"] >= sum_of(fibers["fields"], {"apex", "psi_ab", "phi_lv", "phi_rv"}) - 1e-9);

  auto const cell = shell.succeed("kordis-calcium " + example_case("calcium-healthy.toml") +
                                  " -o cell --set solver.end_ms=20")["seconds"];
  CHECK(cell["dyad_loop"]["fluxes"] > 0);
  CHECK(sum_of(cell["dyad_loop"], {"random_numbers", "channels", "fluxes", "buffers"}) ==
        Approx(cell["cells"].number()));
  CHECK(cell["time_loop"] > cell["cells"].number());
}

TEST_CASE("Measured shares change no result, and a resume may measure them", "[drivers]") {
  Shell const shell;
  std::string const run = slab + "mesh.spacing_mm=0.5 --resume --set checkpoint.interval_ms=9 ";
  auto const alone = shell.succeed(run + "--set solver.end_ms=30");
  fs::remove_all(shell / "out");
  shell.succeed(run + "--set solver.end_ms=3");
  auto const shared =
      shell.succeed(run + "--set solver.end_ms=30 --set solver.rank_shares=auto", most_ranks);
  REQUIRE(shared["rank_shares"].size() == most_ranks);
  CHECK(shared["activated_nodes"] == alone["activated_nodes"]);
  CHECK(shared["last_activation_ms"] == Near(alone["last_activation_ms"].number(), 1e-6));
  shell.fail(run + "--set solver.rank_shares=fast", 2, "auto");
}

TEST_CASE("Crank-Nicolson solves in float as in double", "[drivers]") {
  Shell const shell;
  std::string const run =
      slab + "mesh.spacing_mm=0.5 --set solver.end_ms=30 --set solver.diffusion=fem-cn";
  auto const centre = [&](std::string const& settings, int ranks) {
    return shell.succeed(run + settings, ranks)["probes"]["P9"]["activation_ms"].number();
  };
  std::string const in_float = " --set solver.solves_in_float=true";
  double const wide = centre("", 1);
  double const narrow = centre(in_float, most_ranks);
  CHECK(narrow == Near(wide, 1e-4));
  CHECK(narrow != wide);
  shell.fail(run + in_float + " --set solver.tolerance=1e-8", 2, "the least is 1e-6");
  if (KORDIS_TRILINOS == 0) return;
  CHECK(centre(in_float + " --set solver.linear_solver=pcg-csr", 1) == Near(wide, 1e-4));
  shell.fail(run + in_float + " --set solver.linear_solver=muelu", 2, "only the solvers pcg");
}

TEST_CASE("The memory check is within a fifth of a run's peak", "[drivers][slow]") {
  std::string const settings =
      GENERATE("fem-explicit", "fem-explicit --set solver.mass=corrected", "fem-cn", "fd",
               "fd --set solver.mass=corrected", "fv --set solver.stability_check_steps=0");
  INFO(settings);
  Shell const shell;
  std::string const run = "kordis-monodomain " + example_case("niederer.toml") +
                          " -o out --set solver.end_ms=0.1 --set solver.diffusion=" + settings +
                          " --set mesh.spacing_mm=";
  auto const peak_bytes = [&](char const* spacing) {
    auto const result = shell.run(
        "python3 -c 'import os, sys; child = os.spawnvp(os.P_NOWAIT, sys.argv[1], sys.argv[1:]); "
        "print(os.wait4(child, 0)[2].ru_maxrss)' " +
        run + spacing + " --quiet");
    return 1024 * std::stod(result.out);
  };
  double const checked = shell.succeed(run + "0.1 --dry-run")["estimate"]["checked_bytes"].number();
  CHECK(checked / (peak_bytes("0.1") - peak_bytes("1")) == Near(1, 0.2));
}

TEST_CASE("Multigrid needs no more iterations on several ranks", "[drivers]") {
  if (KORDIS_TRILINOS == 0) return;
  Shell const shell;
  shell.succeed("kordis-mesh make biventricle --size 2 -o heart.vtu");
  auto const iterations = [&](int ranks) {
    auto const run = shell.succeed("kordis-fibers heart.vtu --refine 1 -o fibers.vtu", ranks);
    return run["solves"]["psi_ab"]["iterations"].number();
  };
  CHECK(iterations(most_ranks) == Near(iterations(1), 1.5));
}
