#include <algorithm>
#include <cmath>

#include "study/rough_slab.hpp"
#include "support/drivers.hpp"

namespace {

std::string const cable = R"([mesh]
box_mm = [20]
spacing_mm = 1
[tissue]
velocity_mm_per_ms = 0.4
[solver]
precision = "float"
end_ms = 70
[[stimulus]]
box_mm = [[0], [1.5]]
[probes]
a = [5]
b = [15]
[electrodes]
far = [40]
)";

/// On a mesh from a file, with cells that take long steps.
std::string const bar = R"([mesh]
file = "bar.vtu"
fiber = [1, 0, 0]
[tissue]
model = "ms03"
velocity_mm_per_ms = [0.6, 0.4]
[solver]
dt_ms = 0.05
end_ms = 30
[[stimulus]]
box_mm = [[0, 0, 0], [1.5, 9, 9]]
voltage_mV = 20
[probes]
a = [5, 1, 1]
b = [13, 1, 1]
[electrodes]
far = [40, 1, 1]
near = [9, 1, 2]
)";

Json run(Shell const& shell, std::vector<std::string> const& settings, int ranks = 1) {
  std::string command = "kordis-monodomain c.toml -o out";
  for (auto const& setting : settings) command += " --set " + Shell::quoted(setting);
  return shell.succeed(command, ranks);
}

double velocity(Json const& summary, double between_mm) {
  return between_mm / (summary["probes"]["b"]["activation_ms"].number() -
                       summary["probes"]["a"]["activation_ms"].number());
}

std::vector<double> trace(Shell const& shell, std::string const& electrode) {
  return csv_column(shell / "out/ecg.csv", "phi_" + electrode);
}

/// NaN if any sample is.
double peak(Shell const& shell, std::string const& electrode) {
  double most = 0;
  for (double const value : trace(shell, electrode)) {
    if (std::isnan(value)) return value;
    most = std::max(most, std::abs(value));
  }
  return most;
}

std::string warnings(Shell const& shell) { return content_of(shell / "err.txt"); }

}  // namespace

TEST_CASE("A coarse cable is tuned to slow velocities, or says what it reached", "[study]") {
  Shell const shell;
  shell.write("c.toml", cable);
  auto const slow = run(shell, {"tissue.velocity_mm_per_ms=0.25"});
  CHECK(velocity(slow, 10) == Approx(0.25).epsilon(0.012));
  CHECK(slow["tuning"][0]["reached_mm_per_ms"][0] == Approx(0.25).epsilon(0.002));
  CHECK_THAT(warnings(shell), !Says("in its place"));

  // Across oblique fibers, a lattice leaks more than this from along them.
  auto const leaky = run(shell, {"mesh.box_mm=[4,4,1]", "mesh.spacing_mm=0.5", "solver.end_ms=0.1",
                                 "mesh.fiber=[1,-1,0]", "probes.a=[1]", "probes.b=[2]",
                                 "tissue.velocity_mm_per_ms=[0.6,0.2]"});
  CHECK(leaky["tuning"][0]["reached_mm_per_ms"][1] > 0.21);
  CHECK_THAT(warnings(shell), Says("no conductivity gives 0.2 mm/ms on this mesh"));
}

TEST_CASE("A tuned wave's ECG is the same on any spacing", "[study]") {
  Shell const shell;
  // The wave is nearest the electrode, and so its ECG tallest, in the region.
  auto const [more, share] = GENERATE(table<std::string, double>(
      {{"", 1},
       {"[[region]]\nbox_mm=[[10],[20]]\nvelocity_mm_per_ms=0.6\n", 2.25},
       {"[[modifier]]\nsigma_scale=1.5\n", 1.5}}));
  shell.write("c.toml", cable + more);
  auto const summary = run(shell, {"mesh.spacing_mm=0.1"});
  double const fine = peak(shell, "far");
  run(shell, {});
  CHECK(peak(shell, "far") == Approx(fine).epsilon(0.15));
  // A step of about 110 mV in 1 mm^2, at 20 mm.
  double const sigma = share * summary["tuning"][0]["real_sigma_S_per_m"][0].number();
  CHECK(fine == Approx(sigma / 0.2 * 110 / (4 * 3.14159 * 20 * 20)).epsilon(0.15));
}

TEST_CASE("Voxels from a file are tuned along their length, whatever the fiber", "[study]") {
  Shell const shell;
  auto mesh = kordis::make_slab({6, 3, 3}, 0.5);
  for (auto& p : mesh.points) p[0] *= 4;
  save_mesh(shell / "bar.vtu", mesh);
  shell.write("c.toml", bar);
  auto const summary =
      run(shell, {"mesh.fiber=[0,1,1]", "tissue.model=tp06-epi", "solver.dt_ms=0.02",
                  "tissue.velocity_mm_per_ms=[0.7,0.5]", "stimulus.box_mm=[[0,0,0],[4,9,9]]",
                  "probes.a=[8,1,1]", "probes.b=[18,1,1]", "solver.end_ms=35"});
  CHECK(velocity(summary, 10) == Approx(0.5).epsilon(0.015));
}

TEST_CASE("Tuning and the ECG are the same on any ranks, and with every scheme", "[study]") {
  Shell const shell;
  save_mesh(shell / "bar.vtu", rough_slab({16, 2, 2}, 0.5, 1));
  shell.write("c.toml", bar + "[[region]]\nbox_mm=[[15,0,0],[16,1,1]]\nconducting=false\n");
  auto const alone = run(shell, {});
  double const far = peak(shell, "far");
  double const near = peak(shell, "near");
  auto const samples = trace(shell, "near");
  CHECK(velocity(alone, 8) == Approx(0.6).epsilon(0.02));
  CHECK(run(shell, {}, most_ranks)["tuning"] == alone["tuning"]);
  auto differences = trace(shell, "near");
  for (std::size_t k = 0; k < samples.size(); ++k) differences.at(k) -= samples[k];
  CHECK(share_within(differences, 1e-5 * near) == 1);
  for (std::string const scheme : {"fem-cn", "fv"}) {
    INFO(scheme);
    auto const summary = run(shell, {"solver.diffusion=" + scheme}, most_ranks);
    CHECK(velocity(summary, 8) == Approx(0.6).epsilon(0.02));
    CHECK(peak(shell, "far") == Approx(far).epsilon(0.05));
    CHECK(peak(shell, "near") == Approx(near).epsilon(0.1));
  }
}

TEST_CASE("An electrode on a node reads what one between nodes does", "[study]") {
  Shell const shell;
  shell.write("c.toml", cable + "on = [6, 1.5, 3]\noff = [6.25, 1.75, 3]\n");
  std::vector<std::string> settings{
      "mesh.box_mm=[12,3,3]", "mesh.spacing_mm=0.5", "stimulus.box_mm=[[0,0,0],[1.5,3,3]]",
      "probes.b=[9]",         "solver.end_ms=20",    "output.trace_interval_ms=0.1"};
  settings.push_back(std::string("solver.diffusion=") + GENERATE("fd", "fem-explicit"));
  run(shell, settings, most_ranks);
  CHECK(peak(shell, "on") == Approx(peak(shell, "off")).epsilon(0.08));
  CHECK_THAT(warnings(shell), !Says("where the nodes are"));
  settings.insert(settings.end(), {"ecg.electrode_radius_mm=0.1", "solver.end_ms=0.1"});
  run(shell, settings);
  CHECK_THAT(warnings(shell), Says("the electrode on and 1 more touch tissue"));
}

TEST_CASE("Tuning says how velocities vary, and when a wave lives on leaks", "[study]") {
  Shell const shell;
  auto mesh = rough_slab({12, 12, 1}, 0.5, 1);
  for (auto& p : mesh.points) p[0] *= 1 + p[0] / 4;
  save_mesh(shell / "bar.vtu", mesh);
  shell.write("c.toml", bar);
  auto const graded = run(shell, {"solver.end_ms=0.1", "solver.dt_ms=0.1",
                                  "tissue.velocity_mm_per_ms=0.2"})["tuning"][0];
  CHECK(graded["fastest_mm_per_ms"][0].number() > 1.03 * graded["slowest_mm_per_ms"][0].number());
  CHECK_THAT(content_of(shell / "out.txt"), Says("in single places"));
  CHECK_THAT(warnings(shell), !Says("leaks"));

  shell.write("c.toml", cable);
  auto const oblique = run(shell, {"mesh.box_mm=[4,4,1]", "mesh.spacing_mm=0.5",
                                   "solver.end_ms=0.1", "mesh.fiber=[1,-1,0]", "probes.a=[1]",
                                   "probes.b=[2]", "tissue.velocity_mm_per_ms=[0.6,0.365]"});
  CHECK(oblique["tuning"][0]["reached_mm_per_ms"][1] == Approx(0.365).epsilon(0.002));
  CHECK_THAT(warnings(shell), Says("runs mostly on current that this mesh leaks"));
}

TEST_CASE("A mesh with no room for a wave says that its velocities are not checked", "[study]") {
  Shell const shell;
  save_mesh(shell / "bar.vtu", kordis::make_slab({2, 2, 2}, 0.5));
  shell.write("c.toml", bar);
  auto const summary = run(shell, {"probes.a=[1]", "probes.b=[2]", "solver.end_ms=1"});
  CHECK(summary["tuning"][0]["reached_mm_per_ms"][0].is_null());
  CHECK_THAT(warnings(shell), Says("the velocities are not checked"));
}
