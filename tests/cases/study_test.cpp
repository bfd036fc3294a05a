#include <set>

#include "support/drivers.hpp"
#include "support/geometry.hpp"

namespace {

std::string with(std::vector<std::string> const& settings) {
  std::string options;
  for (auto const& setting : settings) options += " --set " + Shell::quoted(setting);
  return options;
}

double between(Json const& summary, char const* near, char const* far) {
  return summary["probes"][far]["activation_ms"].number() -
         summary["probes"][near]["activation_ms"].number();
}

std::string const bar =
    "[mesh]\nbox_mm=[16,1,1]\nspacing_mm=0.25\n[solver]\nend_ms=40\n[[stimulus]]\nbox_mm=[[0],[1.5,"
    "9,9]]\n"
    "voltage_mV=20\n[probes]\na=[6,0.5,0.5]\nb=[13,0.5,0.5]\n";

}  // namespace

TEST_CASE("A tuned velocity is the one asked for", "[study]") {
  Shell const shell;
  shell.write("c.toml", bar);
  std::string const scheme = GENERATE("fd", "fem-explicit", "fem-cn", "fv");
  auto const [fiber, wanted] =
      GENERATE(table<std::string, double>({{"[1,0,0]", 0.7}, {"[0,1,0]", 0.4}}));
  auto const summary =
      shell.succeed("kordis-monodomain c.toml -o out" +
                    with({"solver.diffusion=" + scheme, "mesh.spacing_mm=0.5",
                          "mesh.box_mm=[16,3,3]", "probes.a=[6,1.5,1.5]", "probes.b=[13,1.5,1.5]",
                          "tissue.velocity_mm_per_ms=[0.7, 0.4]", "mesh.fiber=" + fiber}));
  INFO(scheme);
  CHECK(7 / between(summary, "a", "b") == Approx(wanted).epsilon(0.03));
}

TEST_CASE("A tuned velocity holds along and across oblique fibers", "[study]") {
  Shell const shell;
  shell.write(
      "c.toml",
      "[mesh]\nbox_mm=[20,20]\nspacing_mm=0.4\n[tissue]\nvelocity_mm_per_ms=[0.6,0.3]\n[solver]"
      "\nend_ms=40\n[[stimulus]]\n"
      "center_mm=[-700,-700]\nradius_mm=1001\nvoltage_mV=20\n[probes]\na=[10,10]\nb=[14,14]\n");
  auto const [fiber, wanted] =
      GENERATE(table<std::string, double>({{"[1,1]", 0.6}, {"[1,-1]", 0.3}}));
  CHECK(4 * std::sqrt(2) /
            between(shell.succeed("kordis-monodomain c.toml -o out --set mesh.fiber=" + fiber), "a",
                    "b") ==
        Approx(wanted).epsilon(0.01));
}

TEST_CASE("A plane wave's ECG is that of a dipole layer", "[study]") {
  Shell const shell;
  shell.write("c.toml", bar + "[ecg]\nelectrodes='list.CSV'\n");
  shell.write(
      "list.CSV",
      "\xEF\xBB\xBFMy electrodes\r\nx;y;z;name\r\n\r\n46,5;0,5;0,5;\"=far, ahead\" # why\r\n");
  // Two variables give a flat plateau, and so one clean layer.
  auto const summary =
      shell.succeed("kordis-monodomain c.toml -o out" +
                        with({"tissue.model=ms03", "tissue.parameters.tau_close=1e9",
                              "tissue.sigma_S_per_m=0.2", "solver.end_ms=32",
                              std::string("solver.diffusion=") + GENERATE("fem-explicit", "fv")}),
                    most_ranks);
  CHECK_THAT(content_of(shell / "out/ecg.csv"), Says("\"phi_=far, ahead\""));
  auto const sample =
      static_cast<std::size_t>(2 * summary["probes"]["b"]["activation_ms"].number());
  auto const at_b = csv_column(shell / "out/probes.csv", "b");
  std::size_t halfway = sample;
  double const step_mV = csv_column(shell / "out/probes.csv", "a")[halfway] + 80;
  while (at_b[halfway] > -80 + step_mV / 2) --halfway;
  double const solid_angle = 4 * std::asin(0.25 / (0.25 + 33.5 * 33.5));
  CHECK(csv_column(shell / "out/ecg.csv", "phi_=far, ahead")[halfway] ==
        Approx(step_mV * solid_angle / (4 * pi)).epsilon(0.02));
}

TEST_CASE("Scar blocks, and a region has its own cells and conductivity", "[study]") {
  Shell const shell;
  shell.write("c.toml", bar + "[[region]]\nbox_mm=[[8],[10,1,1]]\n");
  std::string const run = "kordis-monodomain c.toml -o out" +
                          with({"mesh.spacing_mm=0.5", "tissue.sigma_S_per_m=0.3",
                                std::string("solver.diffusion=") + GENERATE("fd", "fem-cn", "fv")});
  auto const blocked = shell.succeed(run + with({"region.conducting=false"}), most_ranks);
  CHECK(blocked["scar_nodes"] == 3 * 9);
  CHECK(blocked["activated_nodes"] == 17 * 9);
  CHECK(blocked["probes"]["b"]["activation_ms"].is_null());
  double const healthy = between(shell.succeed(run), "a", "b");
  CHECK(between(shell.succeed(run + with({"region.sigma_S_per_m=0.15"})), "a", "b") >
        healthy + 0.5);
  CHECK(between(shell.succeed(run + with({"region.scale.INa=0.4"})), "a", "b") > healthy + 0.5);
}

TEST_CASE("Fibrosis depends on its seed, and not on the ranks", "[study]") {
  Shell const shell;
  shell.write("c.toml", bar + "[[region]]\nbox_mm=[[3],[16,1,1]]\nfibrosis=0.3\n");
  auto const run = [&](std::string const& seed, int ranks) {
    shell.succeed(
        "kordis-monodomain c.toml -o out" + with({"region.fibrosis_seed=" + seed, "probes.a=[1]",
                                                  "probes.b=[2]", "solver.end_ms=20"}),
        ranks);
    return load_mesh(shell / "out/activation.vtu");
  };
  auto const first = run("1", 1);
  auto const again = run("1", most_ranks);
  auto const& labels = first.cell_data.at("conduction").values;
  CHECK(std::count(labels.begin(), labels.end(), -1) ==
        Approx(0.3 * 13 / 16 * labels.size()).epsilon(0.05));
  CHECK(labels == again.cell_data.at("conduction").values);
  CHECK(labels != run("2", 1).cell_data.at("conduction").values);
  auto const& times = first.point_data.at("activation_ms").values;
  auto const& same = again.point_data.at("activation_ms").values;
  CHECK(share_within(times, 20) > 0.2);
  CHECK(std::equal(times.begin(), times.end(), same.begin(), same.end(), [](double a, double b) {
    return std::isnan(a) ? std::isnan(b) : std::abs(a - b) < 1e-6;
  }));
}

TEST_CASE("Stimuli and regions go where a heart's tags and coordinates say", "[study]") {
  Shell const shell;
  shell.succeed("kordis-mesh make biventricle --size 4 -o heart.vtu");
  shell.succeed("kordis-fibers heart.vtu -o fibers.vtu");
  shell.write("list.vtx", "7\n11\n");
  shell.write("c.toml",
              "[Mesh]\nFILE='fibers.vtu'\n[solver]\nend_ms=0.02\n[[region]]\ntags='Myocardium'"
              "\nwall_depth=[0.5,1]\nmodel='lr91'\n[[stimulus]]\nvoltage_mV=20\n");
  auto const heart = load_mesh(shell / "fibers.vtu");
  auto const at = [&](char const* name, std::size_t v) {
    return heart.point_data.at(name).values[v];
  };
  std::set<std::size_t> endocardium;
  for (auto const& triangle : heart.mesh.surfaces.at(3).triangles)
    endocardium.insert(triangle.begin(), triangle.end());
  auto const check = [&](std::vector<std::string> const& settings, auto const& wanted) {
    shell.succeed("kordis-monodomain c.toml -o out" + with(settings), most_ranks);
    auto const result = load_mesh(shell / "out/activation.vtu");
    int wrong = 0;
    for (std::size_t v = 0; v < heart.mesh.points.size(); ++v) {
      wrong += (result.point_data.at("upstrokes").values[v] == 1) != wanted(v) ? 1 : 0;
      wrong +=
          (result.point_data.at("cells").values[v] == 1) != (at("transmural", v) >= 0.4999) ? 1 : 0;
    }
    CHECK(wrong == 0);
  };
  check({"stimulus.vertices=list.vtx"}, [](std::size_t v) { return v == 7 || v == 11; });
  check({"stimulus.surfaces=3", "stimulus.aha_segments=[8, 17]"}, [&](std::size_t v) {
    return endocardium.count(v) > 0 && (at("aha_segment", v) == 8 || at("aha_segment", v) == 17);
  });
  check({"stimulus.apicobasal=[0.3, 0.6]", "stimulus.rotational_deg=[171, -161]",
         "stimulus.ventricle=left"},
        [&](std::size_t v) {
          return std::abs(at("apicobasal", v) - 0.45) < 0.1501 &&
                 std::cos((at("rotational_deg", v) - 185) * pi / 180) > std::cos(14 * pi / 180) &&
                 at("aha_segment", v) > 0;
        });
  shell.fail("kordis-monodomain c.toml -o out --set stimulus.tags=scar", 2,
             "c.toml:9: unknown tag of tets 'scar'", most_ranks);
  shell.fail("kordis-monodomain c.toml -o out --set mesh.file=heart.vtu --set stimulus.tags=1", 2,
             "has no array 'transmural'");
}

TEST_CASE("A pulse in the refractory period does not capture", "[study]") {
  Shell const shell;
  shell.write("c.toml", bar);
  auto const summary = shell.succeed(
      "kordis-monodomain c.toml -o out" +
      with({"solver.diffusion=fd", "mesh.box_mm=[16]", "probes.a=[6]", "probes.b=[13]",
            "stimulus.count=2", "stimulus.period_ms=500", "stimulus.s2_ms=150",
            "stimulus.s3_ms=250", "solver.end_ms=5000", "solver.stop_when_quiet=true",
            "tissue.prepace={beats=3, bcl_ms=500}", "output.probe_variables=Cai"}));
  CHECK(summary["stimuli"][0]["pulses_ms"] == std::vector{0, 500, 650, 900});
  CHECK(summary["stimuli"][0]["captured"] == std::vector{true, true, false, true});
  CHECK(summary["verdict"]["outlasts_pacing"] == false);
  CHECK(summary["time_ms"].number() == Near(1200, 50));
  auto const apd = summary["probes"]["b"]["apd_ms"].get<std::vector<double>>();
  REQUIRE(apd.size() == 3);
  CHECK(apd[2] < apd[1]);  // restitution
  CHECK(csv_column(shell / "out/probes.csv", "b.Cai")[100] > 3e-4);
  CHECK(summary["case"]["solver.dt_ms"] == 0.02);
}

TEST_CASE("A premature beat starts reentry around a scar, and a later one does not", "[study]") {
  Shell const shell;
  std::string const run = "kordis-monodomain " + example_case("reentry.toml");
  shell.succeed(run + " -o s1 --set solver.end_ms=300 --set checkpoint.times_ms=300", most_ranks);
  std::string const branch =
      run + " -o s2 --from s1/checkpoint-300ms.kordis --set solver.end_ms=1300";
  auto const early = shell.succeed(branch, most_ranks);
  auto const late = shell.succeed(branch + " --set stimulus.s2_ms=450");
  for (auto const* summary : {&early, &late})
    CHECK((*summary)["stimuli"][0]["captured"] == std::vector{true, true});
  CHECK(early["verdict"]["outlasts_pacing"] == true);
  CHECK(early["verdict"]["sustained"] == true);
  // The shortest way round the scar is 128 mm, at 0.35 mm/ms or a little less.
  CHECK(early["verdict"]["cycle_length_ms"].number() == Near(400, 35));
  CHECK(late["verdict"]["outlasts_pacing"] == false);
  CHECK(late["verdict"]["quiet_at_end"] == true);
}

TEST_CASE("A paced biventricle has upright complexes on the left", "[study][slow]") {
  Shell const shell;
  shell.succeed("kordis-mesh make biventricle --scale 0.5 --size 0.8 -o heart.vtu");
  shell.succeed("kordis-fibers heart.vtu -o fibers.vtu");
  shell.succeed("kordis-monodomain -o out --set mesh.file=fibers.vtu " + example_case("ecg.toml"),
                most_ranks);
  for (auto const& [lead, sign] : {std::pair("II", 1), {"V6", 1}, {"aVR", -1}}) {
    auto const trace = csv_column(shell / "out/ecg.csv", lead);
    REQUIRE(share_within(trace, 100) == 1);
    auto const largest = [](auto first, auto last) {
      return *std::max_element(first, last,
                               [](double a, double b) { return std::abs(a) < std::abs(b); });
    };
    CHECK(sign * largest(trace.begin(), trace.begin() + 200) > 0.1);
    CHECK(sign * largest(trace.begin() + 400, trace.end()) > 0.01);
  }
}

TEST_CASE("A study's mistakes are named", "[study]") {
  Shell const shell;
  shell.write("c.toml", bar);
  std::string const set = "kordis-monodomain c.toml -o out --set ";
  shell.fail(set + "stimulus.s3_ms=200", 2, "s3_ms needs s2_ms");
  shell.fail(set + "stimulus.period_ms=200", 2, "needs a count");
  shell.fail(set + "stimulus.aha_segments=3", 2, "need mesh.file");
  shell.fail(set + "region.conducting=false", 2, "the regions leave no tissue", most_ranks);
  shell.fail(set + "output.probe_variables=Cia", 2, "did you mean 'Cai'", most_ranks);
  shell.fail(set + "tissue.velocity_mm_per_ms=60", 2, "1 mm/ms is 100 cm/s");
  shell.fail(set + "tissue.velocity_mm_per_ms=0.01 --set mesh.spacing_mm=1", 2,
             "conduction blocks first");
  shell.fail(set + "solver.end_ms=1 --max-walltime soon", 2, "is no time");
  shell.write("e.txt", "RA 1 2 3\nLA 1 2 x3\n");
  shell.fail(set + "ecg.electrodes=e.txt", 2, "e.txt:2: 'x3' is not a number");
  shell.write("e.txt", "name,x,y,z\nRA,1.5,\"1,000\",3\n");
  shell.fail(set + "ecg.electrodes=e.txt", 2, "e.txt:2: '1,000' is ambiguous");
  CHECK_THAT(shell.run(set + "tissue.velocity_mm_per_ms=0.3 --set mesh.spacing_mm=1").err,
             Says("Tuning restores the velocity"));
}
