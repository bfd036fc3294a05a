#include <numeric>
#include <set>

#include "support/drivers.hpp"
#include "support/geometry.hpp"

namespace {

using kordis::TetMesh;
using kordis::detail::centroid;
using kordis::detail::text;

/// Moves the triangles whose centres `move` to another tag, and returns how many.
template <class Move>
std::size_t retag(TetMesh& mesh, int from, int to, Move const& move) {
  for (auto const& triangle : std::exchange(mesh.surfaces[from].triangles, {}))
    mesh.surfaces[move(centroid(mesh.points, triangle)) ? to : from].triangles.push_back(triangle);
  return mesh.surfaces[to].triangles.size();
}

std::string list_of(TetMesh const& mesh, int tag, int first_number) {
  std::set<int> points;
  for (auto const& triangle : mesh.surfaces.at(tag).triangles) {
    for (auto const v : triangle) points.insert(v + first_number);
  }
  return text(points.size(), "\nextra\n", kordis::detail::join(points, "\n"), "\n");
}

std::string warnings(Shell const& shell) { return content_of(shell / "err.txt"); }

std::vector<double> fibers_of(Shell const& shell) {
  return load_mesh(shell / "f.vtu").cell_data.at("fiber").values;
}

double largest_angle(std::vector<double> const& a, std::vector<double> const& b) {
  REQUIRE(a.size() == b.size());
  double largest = 0;
  for (std::size_t e = 0; e < a.size() / 3; ++e)
    largest = worse(largest, degrees_between(row(a, e), row(b, e)));
  return largest;
}

}  // namespace

TEST_CASE("A gap in the epicardium is reported, and fails the helix check", "[drivers]") {
  Shell const shell;
  auto mesh = kordis::make_ventricle(6);
  save_mesh(shell / "whole.msh", mesh);
  auto const sound = shell.succeed("kordis-fibers whole.msh -o f.vtu --plot sound.png");
  CHECK(sound["helix"]["passes"] == true);
  CHECK(sound["helix"]["p95_error_deg"] < 12);
  CHECK_THAT(warnings(shell), !Says("warning"));

  auto const gap = retag(mesh, 2, 9, [](Vec const& p) { return p.x < -18 && p.z < -10; });
  mesh.surfaces.erase(9);
  save_mesh(shell / "gap.msh", mesh);
  auto const summary = shell.succeed("kordis-fibers gap.msh -o f.vtu --plot gap.png", most_ranks);
  CHECK(summary["boundary"]["in_no_surface"] == gap);
  CHECK(summary["helix"]["passes"] == false);
  CHECK(summary["helix"]["p95_error_deg"] > 50);
  CHECK(summary["helix"]["worst_mm"][0] < -10);
  CHECK_THAT(warnings(shell), Says(text(gap, " of ", sound["boundary"]["triangles"],
                                        " boundary triangles are in no surface")) &&
                                  Says("belong to the epicardium") &&
                                  Says("do not follow the wall"));
  // Close to the epicardium, only fibers under the gap rise towards the base.
  Picture::Box const outer_and_rising{/*left=*/780, /*top=*/45, /*right=*/1000, /*bottom=*/105};
  CHECK(Picture(shell / "sound.png").find(Picture::is_curve, outer_and_rising).count < 50);
  CHECK(Picture(shell / "gap.png").find(Picture::is_curve, outer_and_rising).count > 200);
}

TEST_CASE("A septum with its own tag joins its cavity, and mixed-up tags are told", "[drivers]") {
  Shell const shell;
  auto mesh = kordis::make_biventricle(5);
  retag(mesh, 4, 5, [](Vec const& p) { return norm(Vec{p.x / 32, p.y / 32, p.z / 70}) < 1.01; });
  mesh.surfaces[5].name = "SEPTUM";
  save_mesh(shell / "biv.msh", mesh);
  std::string const command = "kordis-fibers biv.msh -o f.vtu --solver pcg ";
  shell.succeed(command + "--rv 4,5");
  auto const right = fibers_of(shell);
  auto const found = shell.succeed(command);
  CHECK(found["surfaces"]["rv"]["tags"] == std::vector{4, 5});
  CHECK(found["helix"]["passes"] == true);
  CHECK(fibers_of(shell) == right);
  CHECK_THAT(warnings(shell), !Says("warning"));
  CHECK(shell.succeed(command + "--rule bayer --at points")["helix"]["passes"] == true);

  auto const without = shell.succeed(command + "--rv 4");
  CHECK(without["boundary"]["unused_tags"] == std::vector{5});
  CHECK(without["helix"]["passes"] == false);
  CHECK_THAT(warnings(shell), Says("unused tag 5 \"SEPTUM\"") && Says("--rv 4,5"));

  shell.succeed(command + "--lv 3,5");
  CHECK_THAT(warnings(shell), Says("left endocardium has 2 separate parts"));
  shell.succeed(command + "--lv 4,5 --rv 3");
  CHECK_THAT(warnings(shell), Says("--lv and --rv are not swapped"));
  CHECK(shell.succeed(command + "--base 2 --epi 1")["helix"]["passes"] == false);
  CHECK(shell.succeed(command + "--apex 30 0 -25")["helix"]["passes"] == false);
  shell.fail(command + "--epi 3 --lv 2", 2, "the two seem to be swapped", most_ranks);

  mesh.surfaces[4].name = mesh.surfaces[5].name = "";
  save_mesh(shell / "biv.msh", mesh);
  shell.succeed(command);
  CHECK_THAT(warnings(shell), Says("no right endocardium was found") && Says("--rv 4,5"));
}

TEST_CASE("Lists that count from 1, or are another mesh's, are refused", "[drivers]") {
  Shell const shell;
  auto const mesh = kordis::make_ventricle(6);
  auto bare = mesh;
  bare.surfaces.clear();
  bare.points.push_back({0, 0, 99});  // so that no list can betray itself by its last number
  save_mesh(shell / "lv.vtu", bare);
  auto const write_lists = [&](TetMesh const& source, int first_number) {
    for (int const tag : {1, 2, 3})
      shell.write(text(tag, ".txt"), list_of(source, tag, first_number));
  };
  std::string const command = "kordis-fibers lv.vtu -o f.vtu --base 1.txt --epi 2.txt --lv 3.txt";
  write_lists(mesh, 1);
  shell.fail(command, 2, "would be patches with 1 subtracted", most_ranks);
  write_lists(kordis::make_ventricle(8), 0);
  shell.fail(command, 2, "Were they made for this mesh?");
  CHECK_FALSE(fs::exists(shell / "f.vtu"));
  write_lists(mesh, 0);
  CHECK(shell.succeed(command)["helix"]["passes"] == true);
  CHECK_THAT(warnings(shell), !Says("boundary") && !Says("apart"));
}

TEST_CASE("A slab's fibers lie in its layers, though no surface is named apex", "[drivers]") {
  Shell const shell;
  auto mesh = shaken_box({10, 6, 3}, 1);
  for (auto const& [tag, name] : {std::pair{1, "Y1"}, {2, "Z1"}, {3, "Z0"}, {5, "Y0"}, {6, "X"}})
    mesh.surfaces[tag].name = name;
  save_mesh(shell / "slab.msh", mesh);
  std::vector<double> layers;
  for (auto const& tet : mesh.tets) {
    double const angle = (60 - 40 * centroid(mesh.points, tet).z) * pi / 180;
    layers.insert(layers.end(), {std::cos(angle), std::sin(angle), 0});
  }
  shell.write("end.txt", list_of(mesh, 5, 0));
  std::string const command = "kordis-fibers slab.msh -o f.vtu --base Y1 --epi Z1 --lv Z0 ";
  for (auto const* apex : {"", "--apex-surface Y0", "--apex-surface end.txt"}) {
    auto const summary = shell.succeed(command + apex, *apex == 0 ? most_ranks : 1);
    CHECK(summary["surfaces"]["apex"]["points"] == 11 * 4);
    CHECK(summary["helix"]["p95_error_deg"] < 1e-4);
    CHECK(largest_angle(fibers_of(shell), layers) < 1e-4);
    CHECK_THAT(warnings(shell), !Says("warning"));
  }
  CHECK(shell.succeed(command + "--apex 0 0 3")["helix"]["passes"] == false);
  CHECK_THAT(warnings(shell), Says("fan out"));
  shell.fail(command + "--apex 0 0 3 --apex-surface Y0", 2, "a point or a surface");
}

TEST_CASE("A heart in two halves is refused, and welded has the whole one's fibers", "[drivers]") {
  Shell const shell;
  auto const whole = kordis::make_ventricle(6);
  save_mesh(shell / "whole.vtu", whole);
  shell.succeed("kordis-fibers whole.vtu -o f.vtu --apex 0 0 -70");
  auto const right = fibers_of(shell);

  // One half gets copies of the points, and the lists name only those.
  auto halves = whole;
  auto const count = static_cast<int>(whole.points.size());
  halves.points.insert(halves.points.end(), whole.points.begin(), whole.points.end());
  halves.surfaces.clear();
  std::vector<int> number(count);
  std::iota(number.begin(), number.end(), 0);
  for (auto& tet : halves.tets) {
    if (centroid(whole.points, tet).x < 0) continue;
    for (auto& v : tet) {
      number[v] = v + count;
      v += count;
    }
  }
  save_mesh(shell / "halves.vtu", halves);
  auto listed = whole;
  for (auto& [tag, surface] : listed.surfaces) {
    for (auto& triangle : surface.triangles) {
      for (auto& v : triangle) v = number[v];
    }
    shell.write(text(tag, ".txt"), list_of(listed, tag, 0));
  }
  std::string const command =
      "kordis-fibers halves.vtu -o f.vtu --apex 0 0 -70 --base 1.txt --epi 2.txt --lv 3.txt";
  shell.fail(command, 2, "disconnected piece");
  CHECK_THAT(warnings(shell), Says("2 pieces") && Says("--weld"));
  auto const welded = shell.succeed(command + " --weld", most_ranks);
  CHECK(welded["points"] == count);
  CHECK(welded["pieces"] == 1);
  CHECK(largest_angle(fibers_of(shell), right) < 1e-3);
  CHECK_THAT(warnings(shell), Says("renumbered") && !Says("boundary"));
}

TEST_CASE("An unwelded seam is reported, and welding lets the wave through", "[drivers]") {
  Shell const shell;
  std::string values = "POINT_DATA 198\nSCALARS x double 1\nLOOKUP_TABLE default\n";
  auto const file = source_file("tests/cases/unwelded_seam.vtk");
  for (auto const& p : load_mesh(file).mesh.points) values += text(p[0], "\n");
  shell.write("m.vtk", content_of(file) + "\n" + values);
  auto const info = shell.succeed("kordis-mesh info m.vtk");
  CHECK(info["pieces"] == 2);
  CHECK(info["doubled_points"] == 9);
  CHECK_THAT(warnings(shell), Says("2 pieces") && Says("9 doubled points"));
  auto const converted = shell.succeed("kordis-mesh convert m.vtk m.vtu --weld");
  CHECK(converted["welded_points"] == 9);
  CHECK(converted["pieces"] == 1);
  auto const welded = load_mesh(shell / "m.vtu");
  CHECK(welded.point_data.at("x").values == at_points(welded.mesh, [](Vec p) { return p.x; }));

  std::string const rest =
      "fiber = [1, 0, 0]\n[solver]\nend_ms = 15\n[[stimulus]]\nbox_mm = [[0, 0, 0], [1, 1, 1]]\n"
      "[probes]\nfar = [5, 0, 0]\naxis = [5, 0.25, 0.25]\n";
  shell.write("c.toml", "[mesh]\nfile = 'm.vtk'\n" + rest);
  shell.write("box.toml", "[mesh]\nbox_mm = [5, 0.5, 0.5]\nspacing_mm = 0.25\n" + rest);
  auto const seamless = shell.succeed("kordis-monodomain box.toml -o box");
  CHECK(shell.succeed("kordis-monodomain c.toml -o a")["probes"]["far"]["activation_ms"].is_null());
  CHECK_THAT(warnings(shell), Says("2 pieces") && Says("9 doubled points"));
  auto const run = shell.succeed("kordis-monodomain c.toml -o b --set mesh.weld=true", most_ranks);
  CHECK(run["probes"]["far"]["activation_ms"] ==
        Near(seamless["probes"]["far"]["activation_ms"].number(), 1e-9));
  CHECK(run["probes"]["axis"]["activation_ms"] == Near(8.24, 0.01));
  CHECK_THAT(warnings(shell), !Says("pieces"));
}

TEST_CASE("A mesh that would not fit the memory is refused before it is made", "[drivers]") {
  Shell const shell;
  shell.succeed("kordis-mesh make slab --size 1 -o s.vtu");
  for (auto const* job : {"make slab --size 0.015", "refine s.vtu --times 6"})
    shell.fail(text("ulimit -v 4000000; kordis-mesh ", job, " -o big.vtu"), 2, "GB of memory");
}

TEST_CASE("A patient's heart passes the checks, under each rule", "[data][patient]") {
  Shell const shell;
  auto const summary = shell.succeed("kordis-fibers -o f.vtu " +
                                     Shell::quoted(reference_data("hearts/geo2_55k.msh")) +
                                     GENERATE("", " --rule bayer --alpha-endo 80 --alpha-epi -70",
                                              " --rule thresholds --at points"));
  CHECK_THAT(warnings(shell), !Says("warning"));
  CHECK(summary["boundary"]["in_no_surface"] == 0);
  CHECK(summary["helix"]["measured_share"] > 0.8);
  CHECK(summary["helix"]["median_error_deg"] < 7.5);
  CHECK(summary["helix"]["far_off_share"] < 0.015);
}
