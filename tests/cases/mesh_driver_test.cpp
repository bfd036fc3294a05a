#include "kordis/fibers/helix_angle.hpp"
#include "kordis/mesh/refine.hpp"
#include "kordis/mesh/refine_fields.hpp"
#include "kordis/parallel/detail/partitioner.hpp"
#include "kordis/pictures/mesh_picture.hpp"
#include "support/drivers.hpp"
#include "support/geometry.hpp"
#include "support/views.hpp"

TEST_CASE("Info gives the measures of tets whose measures are known", "[drivers]") {
  Shell const shell;
  // A regular tet, a cube's corner inside out, and a flat one.
  std::string const points =
      "1 1 1\n1 -1 -1\n-1 -1 1\n-1 1 -1\n20 0 0\n21 0 0\n20 1 0\n20 0 1\n21 1 0\n";
  shell.write("a.pts", points);
  shell.write("a.elem", "Tt 0 1 2 3\nTt 4 6 5 7\n");
  auto const info = shell.succeed("kordis-mesh info a --units mm");
  double const corner_quality = std::sqrt(2) / std::pow(1.5, 1.5);
  CHECK(info["volume_mm3"].number() == Approx(8.0 / 3 + 1.0 / 6));
  CHECK(info["bounds_mm"] == nlohmann::json{{-1, -1, -1}, {21, 1, 1}});
  CHECK(info["min_edge_mm"] == 1);
  CHECK(info["max_edge_mm"].number() == Approx(std::sqrt(8)));
  CHECK(info["min_dihedral_deg"].number() == Approx(std::atan(std::sqrt(2)) * 180 / pi));
  CHECK(info["max_dihedral_deg"].number() == Approx(90));
  CHECK(info["mean_quality"].number() == Approx((1 + corner_quality) / 2));
  CHECK(info["inverted_tets"] == 1);
  CHECK(info["worst_tets"][0]["tet"] == 1);
  CHECK(info["worst_tets"][0]["quality"].number() == Approx(corner_quality));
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
          8e-7);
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
  CHECK(again["apex_mm"][2].number() == Approx(direct["apex_mm"][2].number()));
  auto fiber = load_mesh(shell / "again.elem").cell_data.at("fiber").values;
  CHECK(norm(row(fiber, 0)) == 0);
  fiber.erase(fiber.begin(), fiber.begin() + 3);
  CHECK(largest_difference(fiber, ours.cell_data.at("fiber").values) < 1e-7);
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
  auto const record = Json::read(shell / "b \"1\".vtu.run.json");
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
  CHECK(Json::read(shell / "results/run.json") == summary);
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
  auto const cell = Json::read(shell / "beat.png.run.json")["run"]["settings"];
  CHECK(cell["bcl"] == 50);
  CHECK(cell["dt"].number() > 0);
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

TEST_CASE("Refining keeps a linear field exact, labels whole, and a tet's values", "[drivers]") {
  using kordis::FieldRefiner;
  auto const coarse = shaken_box({2, 2, 2}, 1);
  auto const fine = refine(coarse);
  auto const positions = [](kordis::TetMesh const& mesh) {
    std::vector<double> values;
    for (auto const& p : mesh.points) values.insert(values.end(), p.begin(), p.end());
    return values;
  };
  FieldRefiner const refiner(coarse);
  auto linear = positions(coarse);
  refiner.refine_at_points(linear, 3);
  CHECK(largest_difference(linear, positions(fine)) < 1e-15);
  CHECK_THROWS_WITH(refiner.refine_at_points(linear, 3), Says("not 27 rows of 3"));

  std::vector<double> labels(coarse.points.size(), 1);
  labels[0] = 2;
  refiner.refine_at_points(labels, 1, FieldRefiner::Midpoint::lower_end);
  CHECK(std::count(labels.begin(), labels.end(), 2) > 1);
  CHECK(std::count(labels.begin(), labels.end(), 1.5) == 0);

  std::vector<double> pairs{1, 2, 3, 4};
  FieldRefiner::refine_in_tets(pairs, 2);
  CHECK((pairs.size() == 32 && pairs[14] == 1 && pairs[15] == 2 && pairs[16] == 3));
}

TEST_CASE("The helix angle of a fiber is the one that the rule was given", "[drivers]") {
  using namespace kordis;
  using Table = Kokkos::View<double**, Kokkos::HostSpace>;
  Table const points("points", 4, 3);
  Table const fields("fields", 4, FiberField::count);
  Kokkos::View<int**, Kokkos::HostSpace> const tets("tets", 1, 4);
  for (int v = 0; v < 4; ++v) {
    tets(0, v) = v;
    if (v > 0) points(v, v - 1) = 1;
    fields(v, FiberField::phi_epi) = points(v, 2);
    fields(v, FiberField::phi_lv) = 1 - points(v, 2);
    fields(v, FiberField::psi_ab) = points(v, 1);
  }
  auto const fiber =
      fiber_frame<double>(detail::sample_tet<double>(points, tets, fields, 0), {}).fiber;
  for (auto const& either : {fiber, -2 * fiber}) {
    auto const helix = helix_angle(points, tets, fields, 0, either);
    CHECK(helix.region == FiberRegion::left_wall);
    CHECK(helix.depth == 0.25);
    CHECK(helix.angle_deg == Near(60 - 120 * 0.25, 1e-13));
  }
}

TEST_CASE("A picture shows low values red, high ones blue, and NaN grey", "[drivers]") {
  auto const mesh = kordis::make_slab({9, 3, 3}, 1);
  std::vector<double> field;
  field.reserve(mesh.points.size());
  for (auto const& p : mesh.points) field.push_back(p[0] > 4 && p[0] < 6 ? std::nan("") : p[0]);
  Scratch const folder;
  kordis::io::write_surface_picture(folder / "x.png", mesh, field, "x");
  Picture const picture(folder / "x.png");
  CHECK(picture.size() == "1400 x 555");
  Picture::Box const above{/*left=*/940, /*top=*/45, /*right=*/1380, /*bottom=*/485};
  auto const is_grey = [](Picture::Colour c) {
    return c.red == c.green && c.red == c.blue && c.red > 150 && c.red < 180;
  };
  auto const x_of = [&](bool (*is_wanted)(Picture::Colour)) {
    return 9 * (picture.find(is_wanted, above).x - 940) / 440;
  };
  CHECK(x_of(Picture::is_red) < 2);
  CHECK(x_of(is_grey) == Near(5, 0.3));
  CHECK(x_of(Picture::is_blue) > 7);
  field.pop_back();
  CHECK_THROWS_WITH(kordis::io::write_surface_picture(folder / "x.png", mesh, field, "x"),
                    Says("159 values for 160 points"));
}
