#include "kordis/cases/monodomain/job.hpp"
#include "kordis/io/mesh_file.hpp"
#include "kordis/mesh/generate.hpp"
#include "models.hpp"
#include "support/files.hpp"
#include "support/views.hpp"

using namespace kordis;
using cases::MonodomainCase;

namespace {

cases::MonodomainResults run(MonodomainCase const& given,
                             cases::MonodomainRunOptions const& options = {}) {
  return cases::run_monodomain_case(Exec(), {}, given, {driver::models()}, options);
}

/// Without what differs between two runs, or only a case file has.
std::string figures(cases::Summary summary) {
  for (char const* key : {"seconds", "node_steps_per_second", "case", "case_file"})
    summary.erase(key);
  return summary.dump(1);
}

bool is_same(std::vector<double> const& a, std::vector<double> const& b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(),
                    [](double x, double y) { return x == y || (std::isnan(x) && std::isnan(y)); });
}

MonodomainCase cable() {
  MonodomainCase given;
  given.mesh.box_mm = {6, 0, 0};
  given.mesh.spacing_mm = 0.25;
  given.solver.end_ms = 12;
  given.stimuli.emplace_back().where.box_mm = Box{{0, 0, 0}, {1.5, 0, 0}};
  given.probes = {{"end", {5, 0, 0}}};
  return given;
}

}  // namespace

TEST_CASE("The manual's wave goes round its scar", "[in-memory]") {
  Exec const exec;
  Communicator const comm;
  auto const& models = driver::models();
  kordis::cases::MonodomainCase sheet;
  sheet.mesh.box_mm = {10, 4, 0};
  sheet.mesh.spacing_mm = 0.25;
  sheet.tissue.conduction.velocity_mm_per_ms = {0.6, 0.4, 0.4};
  auto& scar = sheet.regions.emplace_back();
  scar.where.center_mm = {5, 0, 0};
  scar.where.radius_mm = 2;
  scar.conducting = false;
  sheet.stimuli.emplace_back().where.box_mm = kordis::Box{{0, 0, 0}, {1.5, 4, 0}};
  sheet.probes.push_back({"behind", {9, 0, 0}});
  sheet.solver.end_ms = 25;

  auto const results = kordis::cases::run_monodomain_case(exec, comm, sheet, {models});
  double const arrival_ms = results.summary["probes"]["behind"]["activation_ms"];
  std::vector<double> const& voltage_mV = results.probes["behind"];
  std::vector<double> const& map_ms = results.maps.point_data.at("activation_ms").values;

  // The straight way from the stimulus would take 12.5 ms.
  CHECK(arrival_ms == Near(17, 2));
  CHECK(voltage_mV.back() > 0);
  CHECK(map_ms[36] == arrival_ms);
  CHECK(std::isnan(map_ms[20]));
}

TEST_CASE("A case in memory gives the results of its TOML twin", "[in-memory]") {
  Scratch const scratch;
  io::MeshData slab{make_slab({6, 1, 1}, 0.5)};
  for (auto const& p : slab.mesh.points) {
    slab.point_data["apicobasal"].values.push_back(p[0] / 6);
    auto& fiber = slab.point_data["fiber"];
    fiber.components = 3;
    fiber.values.insert(fiber.values.end(), {1, 0.1 * p[0], 0});
  }
  io::write_mesh(scratch / "slab.vtu", slab);
  scratch.write("end.vtx", "0\n1\n13\n");
  auto const file = scratch.write("twin.toml", R"(
    mesh.file = "slab.vtu"
    tissue = { sigma_S_per_m = [0.4, 0.2], scale = { IKr = 0.5 } }
    region = [{ apicobasal = [0.5, 1], model = "tp06-m", fibrosis = 0.1, fibrosis_seed = 4 },
              { center_mm = [3], radius_mm = 1, velocity_mm_per_ms = 0.6 }]
    stimulus = [{ box_mm = [[0], [1, 1, 1]], tags = "myocardium", voltage_mV = 20 },
                { vertices = "end.vtx", start_ms = 5 }]
    solver = { end_ms = 10 }
    probes = { middle = [2.5, 0.5, 0.5] }
    electrodes = { far = [20] }
    output = { probe_variables = "Cai" })");

  MonodomainCase given;
  given.mesh.data = slab;
  given.tissue.conduction.sigma_S_per_m = {0.4, 0.2, 0.2};
  given.tissue.cells.scale["IKr"] = 0.5;
  given.regions.resize(2);
  given.regions[0].where.apicobasal = {0.5, 1};
  given.regions[0].cells.emplace(given.tissue.cells).model = "tp06-m";
  given.regions[0].fibrosis = 0.1;
  given.regions[0].fibrosis_seed = 4;
  given.regions[1].where.center_mm = {3, 0, 0};
  given.regions[1].where.radius_mm = 1;
  given.regions[1].conduction.emplace().velocity_mm_per_ms = {0.6, 0.6, 0.6};
  given.stimuli.resize(2);
  given.stimuli[0].where.box_mm = Box{{0, 0, 0}, {1, 1, 1}};
  given.stimuli[0].where.tags = {"myocardium"};
  given.stimuli[0].pulse.voltage_mV = 20;
  given.stimuli[1].where.vertex_numbers = {0, 1, 13};
  given.stimuli[1].pulse.start_ms = 5;
  given.solver.end_ms = 10;
  given.probes = {{"middle", {2.5, 0.5, 0.5}}};
  given.electrodes = {{"far", {20, 0, 0}}};
  given.output.probe_variables = {"Cai"};

  auto const results = run(given);
  CHECK(
      figures(results.summary) ==
      figures(cases::run_monodomain(Exec(), {}, {file, scratch / "out", {}}, {driver::models()})));
  auto const written = io::read_mesh(scratch / "out/activation.vtu");
  CHECK(results.maps.mesh.tets == slab.mesh.tets);
  REQUIRE(results.maps.point_data.size() == written.point_data.size());
  for (auto const& [name, array] : written.point_data)
    CHECK(is_same(results.maps.point_data.at(name).values, array.values));
  CHECK(results.maps.cell_data.at("conduction").values ==
        written.cell_data.at("conduction").values);

  auto const read = run(cases::read_monodomain_case(file));
  CHECK(results.probes.time_ms.size() == 21);
  CHECK(results.probes["middle"].back() > 0);
  CHECK(results.probes.columns == read.probes.columns);
  CHECK(results.ecg["phi_far"] == read.ecg["phi_far"]);
  CHECK_THROWS_WITH(results.probes["midle.Cai"], Says("did you mean 'middle.Cai'"));
}

TEST_CASE("A case writes only to a folder that it is given", "[in-memory]") {
  Scratch const scratch;
  auto given = cable();
  given.checkpoint.times_ms = {6};
  given.output.series_interval_ms = 1;
  auto const before = fs::current_path();
  fs::current_path(scratch / "");
  auto const whole = run(given);
  cases::MonodomainRunOptions options;
  options.should_stop = [] { return true; };
  auto const stopped = run(given, options);
  fs::current_path(before);
  CHECK(fs::is_empty(scratch / ""));
  CHECK(stopped.summary["finished"] == false);
  CHECK(whole.maps.mesh.points.size() == 25);

  options = {};
  options.output_folder = scratch / "out";
  CHECK(run(given, options).probes.columns == whole.probes.columns);
  given.checkpoint.from = scratch / "out/checkpoint-6ms.kordis";
  auto const branch = run(given);
  CHECK(branch.summary["started_from"]["time_ms"] == 6);
  CHECK(branch.probes.columns == whole.probes.columns);
}

TEST_CASE("A mistake in memory is named by its member", "[in-memory]") {
  auto const refuses = [](std::string const& message,
                          std::function<void(MonodomainCase&)> const& spoil) {
    auto given = cable();
    spoil(given);
    CHECK_THROWS_WITH(run(given), Says(message));
  };
  CHECK_THROWS_WITH(cases::validate({}), Says("mesh needs exactly one of box_mm, file and data"));
  refuses("solver.end_ms must be positive", [](auto& c) { c.solver.end_ms = std::nan(""); });
  refuses("solver.diffusion: unknown value 'fdd'", [](auto& c) { c.solver.diffusion = "fdd"; });
  refuses("unknown linear solver", [](auto& c) { c.solver.linear_solver = "muelu"; });
  refuses("regions[0].fibrosis is a share", [](auto& c) { c.regions.emplace_back().fibrosis = 2; });
  refuses("regions[0].cells.model: unknown cell model",
          [](auto& c) { c.regions.emplace_back().cells.emplace().model = "tp6"; });
  refuses("stimuli[0].pulse.duration_ms must", [](auto& c) { c.stimuli[0].pulse.duration_ms = 0; });
  refuses("stimuli[0].where.center_mm is missing",
          [](auto& c) { c.stimuli[0].where.radius_mm = 1; });
  refuses("probes[1]: there are two probes", [](auto& c) { c.probes.push_back({"end"}); });
  refuses("probes[0]: the probe at", [](auto& c) { c.probes[0].position_mm[0] = 50; });
  auto const on_tets = [](MonodomainCase& c) -> TetMesh& {
    c.mesh = {};
    c.mesh.fiber = {1, 0, 0};
    return c.mesh.data.emplace().mesh = make_slab({6, 1, 1}, 1);
  };
  refuses("uses point 99", [&](auto& c) { on_tets(c).tets[3][1] = 99; });
  refuses("mesh.data: the mesh has no tets", [&](auto& c) { on_tets(c) = {}; });
  refuses("stimuli[0].where.vertex_numbers: there is no point 28", [&](auto& c) {
    on_tets(c);
    c.stimuli[0].where.vertex_numbers = {28};
  });
}
