#include "kordis/parallel/detail/partitioner.hpp"
#include "support/drivers.hpp"
#include "support/geometry.hpp"
#include "support/views.hpp"

namespace {

nlohmann::json json_of(fs::path const& file) { return nlohmann::json::parse(content_of(file)); }

}  // namespace

TEST_CASE("Info gives the measures of tets whose measures are known", "[drivers]") {
  Shell const shell;
  // A regular tet, a cube's corner inside out, and a flat one.
  std::string const points =
      "1 1 1\n1 -1 -1\n-1 -1 1\n-1 1 -1\n20 0 0\n21 0 0\n20 1 0\n20 0 1\n21 1 0\n";
  shell.write("a.pts", points);
  shell.write("a.elem", "Tt 0 1 2 3\nTt 4 6 5 7\n");
  auto const info = shell.succeed("kordis-mesh info a --units mm");
  double const corner_quality = std::sqrt(2) / std::pow(1.5, 1.5);
  CHECK(info["volume_mm3"].get<double>() == Approx(8.0 / 3 + 1.0 / 6));
  CHECK(info["bounds_mm"] == nlohmann::json{{-1, -1, -1}, {21, 1, 1}});
  CHECK(info["min_edge_mm"] == 1);
  CHECK(info["max_edge_mm"].get<double>() == Approx(std::sqrt(8)));
  CHECK(info["min_dihedral_deg"].get<double>() == Approx(std::atan(std::sqrt(2)) * 180 / pi));
  CHECK(info["max_dihedral_deg"].get<double>() == Approx(90));
  CHECK(info["mean_quality"].get<double>() == Approx((1 + corner_quality) / 2));
  CHECK(info["inverted_tets"] == 1);
  CHECK(info["worst_tets"][0]["tet"] == 1);
  CHECK(info["worst_tets"][0]["quality"].get<double>() == Approx(corner_quality));
  CHECK(info["worst_tets"][0]["centre_mm"] == nlohmann::json{20.25, 0.25, 0.25});
  CHECK_THAT(content_of(shell / "err.txt"), !Says("set the units") && !Says("flat"));

  shell.write("a.elem", "Tt 0 1 2 3\nTt 4 5 6 8\n");
  CHECK(shell.succeed("kordis-mesh info a.elem")["min_quality"] == 0);
  CHECK_THAT(content_of(shell / "err.txt"), Says("1 tets are flat") &&
                                                Says("read in um, the mesh is 0.022 mm long") &&
                                                Says("set the units to mm"));
}

TEST_CASE("Fibers go to openCARP in its unit, and come back", "[drivers]") {
  Shell const shell;
  save_mesh(shell / "lv.msh", kordis::make_ventricle(5));
  auto const direct = shell.succeed("kordis-fibers lv.msh -o f.vtu --apex 0 0 -70");
  shell.succeed("kordis-fibers lv.msh -o study.lon --apex 0 0 -70", most_ranks);
  auto const ours = load_mesh(shell / "f.vtu");
  auto const study = load_mesh(shell / "study.pts");
  CHECK(volume(study.mesh) == Approx(1e9 * volume(ours.mesh)));
  CHECK(content_of(shell / "study.lon").substr(0, 2) == "2\n");
  for (auto const* name : {"fiber", "sheet"}) {
    CHECK(largest_difference(study.cell_data.at(name).values, ours.cell_data.at(name).values) <
          1e-5);
  }

  // One tet of bath, on a point of its own, comes first.
  auto const points = ours.mesh.points.size();
  auto const without_count = [&](char const* name) {
    auto const content = content_of(shell / name);
    return content.substr(content.find('\n') + 1);
  };
  shell.write("study.pts", without_count("study.pts") + "0 0 9000\n");
  shell.write("study.elem",
              "Tt 0 1 2 " + std::to_string(points) + " 99\n" + without_count("study.elem"));
  shell.write("study.lon", "0 0 0 0 0 0\n" + without_count("study.lon"));
  auto const again = shell.succeed(
      "kordis-fibers study -o again.lon --apex 0 0 -70000 --epi study.2.epicardium.surf.vtx "
      "--base study.1.base.surf");
  CHECK(again["tets"] == direct["tets"]);
  CHECK(again["apex_mm"][2].get<double>() == Approx(direct["apex_mm"][2].get<double>()));
  auto fiber = load_mesh(shell / "again.elem").cell_data.at("fiber").values;
  CHECK(norm(row(fiber, 0)) == 0);
  fiber.erase(fiber.begin(), fiber.begin() + 3);
  CHECK(largest_difference(fiber, ours.cell_data.at("fiber").values) < 1e-5);
  CHECK(shell.succeed("kordis-mesh info again.pts")["bath_tets"] == 1);

  shell.fail("kordis-fibers study.pts -o study.lon", 2,
             "study.pts: the output would overwrite the input");
  shell.fail("kordis-mesh convert study.pts lv.pts --summary study.lon", 2, "would overwrite");
  shell.fail("kordis-fibers lv.msh -o new.msh", 2, "use --at points");
  shell.fail("kordis-fibers lv.msh -o new.lon --at points", 2, "use --at cells");
  shell.fail("kordis-fibers study -o again.lon --epi again.2.epicardium.surf.vtx", 2,
             "would overwrite the input");
  CHECK_THAT(shell.run("kordis-mesh convert lv.msh bare.pts").err, Says("the tets have no fibers"));
  CHECK_THAT(shell.run("kordis-mesh convert f.vtu some.pts").err,
             Says("cannot hold the arrays") && Says("'normal'") && !Says("'fiber'"));
}

TEST_CASE("Every run leaves its version, input and settings beside its results", "[drivers]") {
  Shell const shell;
  shell.write("a.node", "4\n0 0 0 0\n1 9 0 0\n2 0 9 0\n3 0 0 9\n");
  shell.write("a.ele", "1\n0 0 1 2 3\n");
  REQUIRE(shell.run("kordis-mesh refine a.node 'b \"1\".vtu' -q").status == 0);
  auto const record = json_of(shell / "b \"1\".vtu.run.json");
  auto const& run = record["run"];
  CHECK_THAT(shell.run("kordis-mesh --version").out, Says(record["version"].get<std::string>()));
  CHECK(record["tets"] == 8);
  CHECK(run["command"][3] == "b \"1\".vtu");
  CHECK(run["settings"]["subcommand"] == "refine");
  CHECK(run["settings"]["times"] == 1);
  CHECK(run["settings"]["quiet"] == true);
  CHECK(run["inputs"].size() == 2);
  CHECK(run["inputs"][1] == nlohmann::json{{"path", fs::canonical(shell / "a.ele").string()},
                                           {"bytes", 12},
                                           {"crc32", "ceb28f12"}});

  shell.write(
      "case.toml",
      "[mesh]\nfile = 'b \"1\".vtu'\nfiber = [1, 0, 0]\n[tissue]\nsigma_S_per_m = [0.6, 0.3, 0.3]\n"
      "[solver]\nend_ms = 0.1\n[[stimulus]]\ncenter_mm = [0, 0, 0]\nradius_mm = 3\n");
  auto const summary =
      shell.succeed("kordis-monodomain case.toml -o results --set solver.dt_ms=0.02", most_ranks);
  CHECK(json_of(shell / "results/run.json") == summary);
  CHECK(summary["run"]["settings"]["set"] == "solver.dt_ms=0.02");
  CHECK_THAT(summary["run"]["inputs"].dump(), Says("case.toml") && Says(".vtu"));
  shell.fail("kordis-monodomain case.toml -o results --summary 'b \"1\".vtu'", 2,
             "would overwrite");

  if (KORDIS_TRILINOS != 0) {
    save_mesh(shell / "lv.msh", kordis::make_ventricle(6));
    shell.write("muelu.xml", "<ParameterList/>\n");
    auto const fibers = shell.succeed("kordis-fibers lv.msh -o f.vtu --muelu-xml muelu.xml");
    CHECK(fibers["run"]["inputs"][1]["bytes"] == 17);
  }

  shell.succeed("kordis-cell --model lr91 --bcl 50 --plot beat.png");
  auto const cell = json_of(shell / "beat.png.run.json")["run"]["settings"];
  CHECK(cell["bcl"] == 50);
  CHECK(cell["dt"].get<double>() > 0);
}

TEST_CASE("A user's MueLu parameters choose the finest level's smoother too", "[drivers]") {
  if (KORDIS_TRILINOS == 0) return;
  Shell const shell;
  save_mesh(shell / "lv.msh", kordis::make_ventricle(2));
  auto const iterations = [&](int degree) {
    shell.write("muelu.xml",
                "<ParameterList><ParameterList name='smoother: params'>"
                "<Parameter name='chebyshev: degree' type='int' value='" +
                    std::to_string(degree) + "'/></ParameterList></ParameterList>");
    auto const fibers = shell.succeed("kordis-fibers lv.msh -o f.vtu --muelu-xml muelu.xml");
    return fibers["solves"]["phi_lv"]["iterations"].get<int>();
  };
  CHECK(2 * iterations(6) <= iterations(1));
}

TEST_CASE("A rough partition gives each rank its share, in a compact piece", "[drivers]") {
  auto const mesh = kordis::make_slab({30, 30, 30}, 1);
  std::vector<double> const shares{0.5, 0.3, 0.2};
  auto const owners = kordis::detail::choose_rough_owners(mesh, shares);
  for (int rank = 0; rank < 3; ++rank) {
    CHECK(std::count(owners.begin(), owners.end(), rank) / (31.0 * 31 * 31) ==
          Near(shares[rank], 0.01));
  }
  auto const straddles = [&](kordis::Tet const& tet) { return owners[tet[0]] != owners[tet[3]]; };
  CHECK(std::count_if(mesh.tets.begin(), mesh.tets.end(), straddles) < 0.1 * 6 * 30 * 30 * 30);
}
