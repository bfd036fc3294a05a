// The main job in this build and in the one whose drivers KORDIS_TEST_OTHER_BUILD names, such as a
// build for a device.

#include <cmath>
#include <sstream>

#include "support/drivers.hpp"

namespace {

/// NaN must meet NaN.
double worst_difference(std::vector<double> const& a, std::vector<double> const& b) {
  REQUIRE(a.size() == b.size());
  double worst = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    if (std::isnan(a[i]) && std::isnan(b[i])) continue;
    worst = std::isnan(a[i] - b[i]) ? HUGE_VAL : std::max(worst, std::abs(a[i] - b[i]));
  }
  return worst;
}

std::vector<double> numbers_in(fs::path const& csv) {
  std::string const content = content_of(csv);
  std::istringstream in(replaced(content.substr(content.find('\n')), ",", " "));
  std::vector<double> numbers;
  for (std::string word; in >> word;) numbers.push_back(std::stod(word));
  return numbers;
}

constexpr char const* paced_case = R"(
[mesh]
file = "fibers.vtu"
[tissue]
model = "tp06-epi"
sigma_S_per_m = [2.4, 1.2, 1.2]
[[region]]
wall_depth = [0, 0.3]
model = "tp06-endo"
scale = { IKr = 0.5 }
[[region]]
center_mm = [122.9, -237.3, -249.3]
radius_mm = 30
fibrosis = 0.05
[solver]
dt_ms = 0.025
end_ms = 150
[[stimulus]]
apicobasal = [0, 0.15]
[probes]
apex = [122.9, -237.3, -249.3]
[output]
probe_variables = ["Cai"]
[electrodes]
near = [140, -250, -270]
far = [0, 0, 0]
[checkpoint]
times_ms = [60]
)";

}  // namespace

TEST_CASE("Another build does the main job alike, and takes over its checkpoints",
          "[other-build]") {
  char const* const folder = std::getenv("KORDIS_TEST_OTHER_BUILD");
  REQUIRE(folder != nullptr);
  std::string const other = Shell::quoted(folder) + "/";
  Shell const shell;
  std::ofstream(shell / "case.toml") << paced_case;
  auto const compare = [&](std::string const& what, auto const& a, auto const& b, double bound) {
    double const difference = worst_difference(a, b);
    WARN(what << " differs by " << difference);
    CHECK(difference < bound);
  };

  std::string const fibers =
      "kordis-fibers " + Shell::quoted(reference_data("hearts/geo2_55k.msh"));
  shell.succeed(fibers + " -o fibers.vtu");
  shell.succeed(other + fibers + " -o other.vtu");
  auto const ours = load_mesh(shell / "fibers.vtu");
  auto const theirs = load_mesh(shell / "other.vtu");
  for (std::string const field : {"phi_epi", "phi_lv", "phi_rv", "psi_ab"})
    compare(field, ours.point_data.at(field).values, theirs.point_data.at(field).values, 1e-6);
  auto const projections = [](kordis::io::MeshData const& data) {
    // A fiber has no sign.
    auto const& fiber = data.cell_data.at("fiber").values;
    std::vector<double> products(fiber.size());
    for (std::size_t k = 0; k < fiber.size(); ++k)
      products[k] = fiber[k] * fiber[k - k % 3 + (k + 1) % 3];
    return products;
  };
  compare("fiber", projections(ours), projections(theirs), 1e-3);

  std::string const beat = "kordis-monodomain case.toml -o ";
  auto const summary = shell.succeed(beat + "ours");
  REQUIRE(summary["activated_nodes"] == summary["points"]);
  shell.succeed(
      other + beat +
      "theirs --set mesh.file=other.vtu --set solver.end_ms=90 --set checkpoint.interval_ms=45");
  auto const resumed = shell.succeed(other + beat + "theirs --set mesh.file=other.vtu --resume");
  CHECK(resumed["started_from"]["time_ms"] == 90);
  shell.succeed(beat + "back --from theirs/checkpoint-60ms.kordis");
  auto const shared =
      shell.run(other + beat + "forth --from ours/checkpoint-60ms.kordis", most_ranks);
  REQUIRE(shared.status == 0);
  if (auto const device = resumed["device"].get<std::string>(); device != "host" && most_ranks > 1)
    CHECK_THAT(shared.err, Says("ranks share a device, " + device));

  auto const map = [&](std::string const& run, char const* name) {
    return load_mesh(shell / run / "activation.vtu").point_data.at(name).values;
  };
  for (std::string const run : {"theirs", "back", "forth"}) {
    compare(run + ": activation", map("ours", "activation_ms"), map(run, "activation_ms"), 0.01);
    compare(run + ": voltage", map("ours", "V_mV"), map(run, "V_mV"), 0.01);
    for (std::string const table : {"probes.csv", "ecg.csv"})
      compare(run + ": " + table, numbers_in(shell / "ours" / table),
              numbers_in(shell / run / table), 0.01);
  }
}

TEST_CASE("Ranks of two builds share one run", "[other-build]") {
  char const* const folder = std::getenv("KORDIS_TEST_OTHER_BUILD");
  REQUIRE(folder != nullptr);
  Shell const shell;
  std::string const run = "kordis-monodomain " + example_case("niederer.toml") +
                          " -o out --set mesh.spacing_mm=0.5 --set solver.end_ms=40"
                          " --set solver.rank_shares=auto --summary summary.json";
  REQUIRE(shell.run(run).status == 0);
  auto const alone = Json::read(shell / "summary.json");
  auto const result =
      shell.run(KORDIS_MPIEXEC " 1 " + run + " : -n 1 " + Shell::quoted(folder) + "/" + run);
  INFO(result.err);
  REQUIRE(result.status == 0);
  auto const mixed = Json::read(shell / "summary.json");
  CHECK(mixed["rank_shares"].size() == 2);
  CHECK(mixed["activated_nodes"] == alone["activated_nodes"]);
  CHECK(mixed["last_activation_ms"] == Near(alone["last_activation_ms"].number(), 1e-4));
}
