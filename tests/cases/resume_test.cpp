#include <algorithm>
#include <cmath>
#include <typeinfo>

#include "kordis/cases/monodomain/detail/case_members.hpp"
#include "kordis/cases/monodomain/job.hpp"
#include "kordis/io/mesh_file.hpp"
#include "kordis/mesh/generate.hpp"
#include "models.hpp"
#include "support/drivers.hpp"
#include "support/views.hpp"

namespace {

std::string const cable = R"([mesh]
box_mm = [6]
spacing_mm = 0.25
[tissue]
sigma_S_per_m = 0.2
[solver]
end_ms = 10
[[stimulus]]
box_mm = [[0], [1.5]]
s2_ms = 14
[probes]
far = [6]
[electrodes]
e = [9]
[output]
series_interval_ms = 2
[checkpoint]
interval_ms = 5
)";

std::string const run = "kordis-monodomain c.toml -o ";
std::string const resume = run + "o --resume --set solver.end_ms=20 ";

std::size_t count_of(std::string const& text, std::string const& word) {
  return text.size() - replaced(text, word, word.substr(1)).size();
}

/// Whether `member_names` has as many names as each struct inside `T` has members.
template <class T>
void check_names() {
  using namespace kordis::detail;
  if constexpr (is_one_value<T> || std::is_enum_v<T> || std::is_same_v<T, Path> ||
                std::is_same_v<T, kordis::cases::MonodomainCase::NamedPoint> ||
                std::is_same_v<T, kordis::cases::MonodomainCase::Checkpoint>) {
    return;
  } else if constexpr (is_a<T, std::map>) {
    check_names<typename T::mapped_type>();
  } else if constexpr (is_a<T, std::optional> || is_a<T, std::vector>) {
    check_names<typename T::value_type>();
  } else {
    INFO("member_names.hpp must name each member of " << typeid(T).name());
    CHECK(count_of(member_names<T>, " ") + (*member_names<T> != 0) == member_count<T>());
    with_members(
        T{}, [](auto const&... members) { (check_names<std::decay_t<decltype(members)>>(), ...); });
  }
}

}  // namespace

TEST_CASE("Every member of a case has a name for checkpoints and messages", "[restart]") {
  check_names<kordis::cases::MonodomainCase>();
}

TEST_CASE("A resume refuses a change of the past, by its key", "[restart]") {
  Shell const shell;
  shell.write("c.toml", cable);
  shell.succeed(run + "o");
  auto const summary = content_of(shell / "o/summary.json");
  shell.write("c.toml", replaced(cable, "= 0.2\n", "= 0.3\n"));
  shell.fail(resume, 2,
             "c.toml:5: tissue.sigma_S_per_m was [0.2,0.2,0.2], and is now [0.3,0.3,0.3]. So the "
             "run in o cannot be resumed: its record would be untrue. Undo the change, or branch "
             "into another folder with --from o/checkpoint.kordis",
             most_ranks);
  shell.write("c.toml", cable);
  for (auto const& [setting, message] :
       {std::pair<std::string, std::string>("tissue.scale.IKr=0.5", "tissue.scale.IKr was the"),
        {"solver.dt_ms=0.01", "solver.dt_ms was 0.02, and is now 0.01"},
        {"solver.precision=float", "solver.precision has changed"},
        {"solver.splitting=strang", "solver.splitting has changed"},
        {"modifier.scale.INa=0.5", "modifiers[0] is new"},
        {"stimulus.amplitude_A_per_F=60", "amplitude_A_per_F was the default, and is now 60"},
        {"stimulus.s2_ms=8", "s2_ms and so on) has changed"},
        {"probes.far=[5]", "probes.far was [6.0,0.0,0.0]"},
        {"electrodes.e=[8]", "electrodes.e was"},
        {"output.trace_interval_ms=1", "output.trace_interval_ms was 0.5"},
        {"output.series_surface_only=true", "output.series_surface_only was false"},
        {"output.series_window_ms=[4,20]", "output.series_window_ms has changed"}}) {
    shell.fail(resume + "--set " + setting, 2, message);
  }
  shell.succeed(run + "other --set solver.end_ms=5");
  shell.fail(resume + "--from other", 2, "is not the checkpoint that the run in o started from");
  CHECK(content_of(shell / "o/summary.json") == summary);
  CHECK(fs::exists(shell / "o/run.json"));
}

TEST_CASE("A resume takes a change of the future, and then equals a run of the new case",
          "[restart]") {
  Shell const shell;
  shell.write("c.toml", cable);
  shell.succeed(run + "o");
  shell.write("c.toml", replaced(cable, "s2_ms = 14", "s2_ms = 10\nname = 'left'") +
                            "[[stimulus]]\nbox_mm = [[5], [6]]\nstart_ms = 12\nvoltage_mV = -80\n");
  std::string const options =
      " --set solver.end_ms=20 --set output.series_window_ms=[0,14] --set output.max_upstrokes=7"
      " --set checkpoint.interval_ms=3";
  CHECK(shell.succeed(run + "o --resume" + options)["started_from"]["time_ms"] == 10);
  shell.succeed(run + "whole" + options);
  for (char const* name : {"probes.csv", "ecg.csv", "activation.vtu", "voltage.xdmf"})
    CHECK((content_of(shell / "o" / name) == content_of(shell / "whole" / name)));

  // A job script passes both flags each time.
  std::string const branch = run + "branch --resume --from o --set solver.end_ms=";
  shell.succeed(branch + "25");
  auto const later = shell.succeed(branch + "30");
  CHECK(later["started_from"]["time_ms"] == 25);
  CHECK(later["branched_from"]["time_ms"] == 20);
}

TEST_CASE("A resume refuses an input file that has changed, but not one that has moved",
          "[restart]") {
  Shell const shell;
  kordis::io::MeshData slab{kordis::make_slab({2000, 1000, 1000}, 500)};
  auto const write_with_fibers = [&](double y) {
    auto& fiber = slab.cell_data["fiber"] = {3, {}};
    for (std::size_t e = 0; e < slab.mesh.tets.size(); ++e)
      fiber.values.insert(fiber.values.end(), {1 - y, y, 0});
    kordis::io::write_mesh(shell / "m.pts", slab);
  };
  write_with_fibers(0);
  shell.write("site.vtx", "0\n1\n5\n");
  shell.write("c.toml", R"(mesh.file = "m.pts"
    tissue.prepace = { beats = 1, bcl_ms = 400 }
    stimulus.vertices = "site.vtx"
    solver.end_ms = 2
    probes.p = [1]
    checkpoint.interval_ms = 2)");
  shell.succeed(run + "o");
  write_with_fibers(1);
  shell.fail(resume, 2, "c.toml:1: mesh.file (.lon) names a file whose content has changed");
  write_with_fibers(0);
  shell.write("moved.vtx", content_of(shell / "site.vtx"));
  shell.write("site.vtx", "0\n1\n6\n");
  shell.fail(resume, 2, "stimulus.vertices names a file whose content has changed");
  shell.succeed(resume + "--set stimulus.vertices=moved.vtx", most_ranks);
}

TEST_CASE("A case in memory is resumed only if it is the same", "[restart]") {
  using namespace kordis;
  Scratch const scratch;
  cases::MonodomainCase given;
  given.mesh.data.emplace().mesh = make_slab({2, 1, 1}, 0.5);
  given.mesh.fiber = {1, 0, 0};
  given.regions.emplace_back().cells.emplace().scale["IKr"] = 0.5;
  given.solver.end_ms = 1;
  given.checkpoint.interval_ms = 1;
  cases::MonodomainRunOptions const options{scratch / "o", /*resume=*/true};
  auto const go = [&](cases::MonodomainCase const& one) {
    return cases::run_monodomain_case(Kokkos::DefaultExecutionSpace(), {}, one, {driver::models()},
                                      options);
  };
  go(given);
  given.solver.end_ms = 2;
  auto other = given;
  other.regions[0].cells.emplace().scale["IKr"] = 0.25;
  CHECK_THROWS_WITH(go(other), Says("regions[0].cells.scale.IKr was 0.5, and is now 0.25"));
  other = given;
  auto& mesh = other.mesh.data.emplace().mesh = make_slab({2, 1, 1}, 0.5);
  mesh.tet_tags[3] = 7;
  CHECK_THROWS_WITH(go(other), Says("mesh.data.mesh.tet_tags has changed"));
  CHECK(go(given).summary["started_from"]["time_ms"] == 1);
}

TEST_CASE("A folder of the first release resumes, and is checked by its summary", "[restart]") {
  Shell const shell;
  fs::copy(source_file("tests/cases/checkpoint_version_1.toml"), shell / "c.toml");
  shell.succeed(run + "o --set solver.end_ms=4");
  fs::remove(shell / "o/.kordis-files");
  fs::copy(source_file("tests/cases/checkpoint_version_1.kordis"), shell / "o/checkpoint.kordis");
  shell.fail(resume + "--set solver.dt_ms=0.01", 2, "solver.dt_ms was 0.02");
  shell.fail(resume + "--set tissue.scale.IKr=0.5", 2, "tissue.scale.IKr was the default");
  auto const result = shell.run(resume);
  CHECK(result.status == 0);
  CHECK_THAT(result.err, Says("has no record of its case"));
  CHECK(csv_column(shell / "o/probes.csv", "near").size() == 41);
}

TEST_CASE("A branch keeps no samples from where a probe or an electrode was", "[restart]") {
  Shell const shell;
  shell.write("c.toml", cable);
  shell.succeed(run + "o --set probes.near=[1]");
  shell.succeed(run + "b --from o --set solver.end_ms=12 --set probes.near=[2]" +
                " --set electrodes.e=[8]");
  auto const gaps = [&](char const* file, char const* name) {
    auto const column = csv_column(shell / "b" / file, name);
    return std::count_if(column.begin(), column.end(), [](double x) { return std::isnan(x); });
  };
  CHECK(gaps("probes.csv", "far") == 0);
  CHECK(gaps("probes.csv", "near") == 21);
  CHECK(gaps("ecg.csv", "phi_e") == 21);
}

TEST_CASE("A branch refuses another lattice of dyads, even one of the same size", "[restart]") {
  Shell const shell;
  shell.write("c.toml", R"(mesh = { box_mm = [1], spacing_mm = 0.5 }
    tissue = { model = "calcium-healthy", parameters = { dyads_x = 5, dyads_y = 3, dyads_z = 2 } }
    solver = { dt_ms = 0.05, end_ms = 1 }
    checkpoint.times_ms = 0.5)");
  shell.succeed("kordis-calcium c.toml -o o");
  std::string const branch = "kordis-calcium c.toml -o b --from o --set tissue.parameters.dyads_x=";
  shell.fail(branch + "2", 2, "has 5 x 3 x 2 dyads there, and 2 x 3 x 2 dyads", most_ranks);
  shell.fail(branch + "3 --set tissue.parameters.dyads_y=5", 2, "and 3 x 5 x 2 dyads");
  shell.succeed(branch + "5 --seed 2");
  shell.fail("kordis-calcium c.toml -o o --resume --seed 2", 2, "tissue.parameters.seed was");
}

TEST_CASE("A resumed series lists only the frames that are there, and its own", "[restart]") {
  Shell const shell;
  shell.write("c.toml", cable);
  shell.succeed(run + "o");
  int missing = 6;
  SECTION("all are gone") { fs::remove_all(shell / "o/series"); }
  SECTION("one is gone, and one cut short") {
    fs::remove(shell / "o/series/V_1.bin");
    shell.write("o/series/V_3.bin", "cut");
    missing = 2;
  }
  SECTION("another run has been in the folder") {
    shell.succeed(run + "o --set tissue.model=lr91 --set solver.end_ms=4");
    fs::rename(shell / "o/checkpoint-previous.kordis", shell / "o/checkpoint.kordis");
  }
  auto const result = shell.run(resume, most_ranks);
  CHECK(result.status == 0);
  CHECK_THAT(result.err, Says(std::to_string(missing) + " of the 6 earlier frames are missing"));
  auto const index = content_of(shell / "o/voltage.xdmf");
  CHECK(count_of(index, "<Time ") == static_cast<std::size_t>(11 - missing));
  for (int frame = 0; frame < 11; ++frame) {
    std::string const name = "series/V_" + std::to_string(frame) + ".bin";
    if (count_of(index, name) > 0) CHECK(fs::file_size(shell / "o" / name) == 25 * sizeof(float));
  }
}

TEST_CASE("Regular checkpoints do not grow with the run, and still carry its traces", "[restart]") {
  using namespace kordis;
  Scratch const scratch;
  cases::MonodomainCase given;
  given.mesh.box_mm = {3, 0, 0};
  given.mesh.spacing_mm = 0.25;
  given.tissue.cells.model = "ms03";
  given.solver.dt_ms = 0.1;
  given.solver.end_ms = 3000;
  given.stimuli.emplace_back().where.box_mm = Box{{0, 0, 0}, {1.5, 0, 0}};
  given.probes = {{"a", {1, 0, 0}}, {"b", {3, 0, 0}}};
  given.checkpoint.interval_ms = 100;
  auto const go = [&](std::string const& folder, cases::Reporter const& reporter = {}) {
    return cases::run_monodomain_case(Kokkos::DefaultExecutionSpace(), {}, given,
                                      {driver::models()}, {scratch / folder, /*resume=*/true},
                                      reporter);
  };
  std::vector<std::uintmax_t> sizes;
  cases::Reporter watcher;
  watcher.note = [&](std::string const& note) {
    if (note.rfind("checkpoint at", 0) != 0) return;
    sizes.push_back(fs::file_size(scratch / "o/checkpoint.kordis"));
    // As a kill would leave it, with a log that has run ahead of the checkpoint.
    if (sizes.size() == 20) fs::copy(scratch / "o", scratch / "killed");
    if (sizes.size() == 21)
      scratch.write("killed/checkpoint.traces", content_of(scratch / "o/checkpoint.traces"));
  };
  auto const whole = go("o", watcher);
  REQUIRE(sizes.size() == 30);
  CHECK(sizes[28] < sizes[9] + 20);
  CHECK(sizes[29] > 20 * sizes[28]);
  CHECK_FALSE(fs::exists(scratch / "o/checkpoint.traces"));

  fs::copy(scratch / "killed", scratch / "damaged");
  auto const resumed = go("killed");
  CHECK(resumed.summary["started_from"]["time_ms"] == 2000);
  CHECK((resumed.probes.time_ms == whole.probes.time_ms));
  CHECK((resumed.probes.columns == whole.probes.columns));

  scratch.write("damaged/checkpoint.traces",
                replaced(content_of(scratch / "damaged/checkpoint.traces"), "7", "8"));
  std::string warnings;
  cases::Reporter listener;
  listener.warning = [&](std::string const& warning) { warnings += warning; };
  CHECK(go("damaged", listener).probes.time_ms.front() == 2000);
  CHECK_THAT(warnings, Says("checkpoint.traces is missing, damaged or of another run"));
}

TEST_CASE("A checkpoint with a record and a log of version 1 resumes whole", "[restart]") {
  Shell const shell;
  fs::create_directory(shell / "o");
  fs::copy(source_file("tests/cases/logged_version_1.toml"), shell / "c.toml");
  for (std::string const ending : {".kordis", ".traces"})
    fs::copy(source_file("tests/cases/logged_version_1" + ending),
             shell / ("o/checkpoint" + ending));
  shell.fail(run + "o --resume --set tissue.sigma_S_per_m=1", 2, "tissue.sigma_S_per_m was");
  CHECK(shell.succeed(run + "o --resume")["started_from"]["time_ms"] == 12);
  shell.succeed(run + "whole");
  auto const expected = csv_column(shell / "whole/probes.csv", "far");
  CHECK(largest_difference(csv_column(shell / "o/probes.csv", "far"), expected) < 1e-6);
}
