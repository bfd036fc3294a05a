// Files as other cardiac tools write them, and fibers in a part of a mesh.

#include <cmath>

#include "kordis/io/mesh_file.hpp"
#include "kordis/io/vertex_list.hpp"
#include "support/drivers.hpp"
#include "support/geometry.hpp"
#include "support/images.hpp"

using namespace kordis;

namespace {

std::string const two_tets = R"(# vtk DataFile Version 3.0
two
ASCII
DATASET UNSTRUCTURED_GRID
POINTS 5 float
0 0 0 2 0 0 0 2 0 0 0 2 2 2 2
CELLS 3 14
4 0 1 2 3
3 0 1 2
4 1 2 3 4
CELL_TYPES 3
10 5 10
CELL_DATA 3
FIELD data 2
zone 1 3 float
7 3 nan
muscle 3 3 float
0 1 0 0 0 0 0 0 1
)";

std::string surface_vtp(std::string const& coordinates) {
  return R"(<VTKFile type="PolyData"><PolyData><Piece NumberOfPoints="3" NumberOfPolys="1"><Points>
<DataArray type="Float32" NumberOfComponents="3" format="ascii">)" +
         coordinates + R"(</DataArray></Points><Polys>
<DataArray type="Int32" Name="connectivity" format="ascii">0 1 2</DataArray>
<DataArray type="Int32" Name="offsets" format="ascii">3</DataArray></Polys></Piece></PolyData></VTKFile>)";
}

}  // namespace

TEST_CASE("Any array can be the tags or the fibers", "[io]") {
  Scratch const folder;
  auto const file = folder.write("a.vtk", two_tets);
  CHECK_THAT(io::read_mesh(file).notes.at(0), Says("would do: 'zone'"));
  auto const data = io::read_mesh(file, {"zone", "muscle"});
  CHECK(data.mesh.tet_tags == std::vector{7, 0});
  CHECK(data.mesh.surfaces.at(3).triangles == std::vector<Triangle>{{0, 1, 2}});
  CHECK(data.cell_data.at("fiber").values == std::vector<double>{0, 1, 0, 0, 0, 1});
  CHECK_THROWS_WITH(io::read_mesh(file, {"muscle"}), Says("would do: 'zone'"));
  CHECK_THROWS_WITH(io::read_mesh(file, {"", "zone"}), Says("would do: 'muscle'"));
  auto const usual =
      io::read_mesh(folder.write("b.vtk", replaced(two_tets, "zone", "_surface-id")));
  CHECK(usual.mesh.surfaces.count(3) == 1);
}

TEST_CASE("A surface can be a .vtp or a .tri file", "[io]") {
  Scratch const folder;
  auto const data = io::read_mesh(folder.write("a.vtk", two_tets));
  auto const points = [&](char const* name, std::string const& content) {
    return io::read_vertex_list(folder.write(name, content), data);
  };
  CHECK(points("s.vtp", surface_vtp("2 2 2 0 2 0 2 0 0")) == std::vector{4, 2, 1});
  CHECK(points("s.vtp", surface_vtp(".2 .2 .2 0 .2 0 .2 0 0")) == std::vector{4, 2, 1});
  CHECK_THROWS_WITH(points("s.vtp", surface_vtp("2 2 2 0 2 0 1 0 0")),
                    Says("point 2 at (1, 0, 0) is no point"));
  CHECK(points("s.tri", "5\t3\t2\r\n") == std::vector{4, 2, 1});
  CHECK_THROWS_WITH(points("s.tri", "0 1 2\n"), Says("count from 1"));
}

TEST_CASE("Chaste's directions are read with its mesh", "[io]") {
  Scratch const folder;
  folder.write("a.node", "4 3 0 0\n0 0 0 0\n1 1 0 0\n2 0 1 0\n3 0 0 1\n");
  folder.write("a.ele", "1 4 0\n0 0 1 2 3\n");
  folder.write("a.ortho", "1\n0 1 0\t0 0 1\t1 0 0\t\n");
  CHECK(io::read_mesh(folder / "a").cell_data.at("sheet").values == std::vector<double>{0, 0, 1});
  folder.write("a.ortho", "1\n0.0 1.0 0.0\n");
  CHECK(io::read_mesh(folder / "a").cell_data.empty());
  CHECK_THAT(io::read_mesh(folder / "a").notes.at(0), Says("a.ortho:2"));
}

TEST_CASE("openCARP's binary files read like its text", "[io]") {
  Shell const shell;
  for (std::string const extension : {".bpts", ".belem", ".blon"})
    fs::copy(source_file("tests/io/samples/meshtool" + extension), shell / ("a" + extension));
  auto const data = io::read_mesh(shell / "a");
  CHECK(data.mesh.points.at(4) == Point{1000, 1000, 1000});
  CHECK(data.mesh.tets == std::vector<Tet>{{0, 1, 2, 3}, {1, 2, 3, 4}});
  CHECK(data.mesh.tet_tags == std::vector{7, 8});
  CHECK(data.mesh.surfaces.at(3).triangles.size() == 1);
  CHECK(data.cell_data.at("sheet").values == std::vector<double>{0, 1, 0, 0, 0, 1});

  std::string header = "4 1 666";
  header.resize(1024);
  shell.write("a.belem",
              header + bytes_of<std::int32_t>(
                           {0, 0, 1, 2, 3, 7, 6, 0, 1, 2, 3, 7, 0, 4, 5, 0, 1, 2, 3, 4, 8}, true));
  CHECK(io::read_mesh(shell / "a.belem").mesh.surfaces.at(3).triangles.size() == 1);
  shell.write("a.elem", "4\nTt 0 1 2 3 1\nCx 0 4 2\nLn 0 4\nTt 1 2 3 4 1\n");
  CHECK_THAT(detail::join(io::read_mesh(shell / "a").notes),
             Says("1 connections") && Says("a.belem is not read"));
  shell.write("b.vtk", two_tets);
  CHECK_THAT(shell.run("kordis-mesh convert b.vtk a.lon").err, Says("older a.blon"));
  shell.write("a.bpts", content_of(shell / "a.bpts").substr(0, 1060));
  CHECK_THROWS_WITH(io::read_mesh(shell / "a.bpts"), Says("truncated"));
}

TEST_CASE("A Gmsh file may repeat its nodes, or add some", "[io]") {
  Scratch const folder;
  std::string const first =
      "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n4\n1 0 0 0\n2 1 0 0\n3 0 1 0\n4 0 0 "
      "1\n$EndNodes\n$Elements\n1\n1 4 0 1 2 3 4\n$EndElements\n";
  auto const mesh = [&](std::string const& more) {
    return io::read_mesh(folder.write("a.msh", first + more)).mesh;
  };
  CHECK(mesh(first).tets.size() == 1);
  CHECK(
      volume(mesh(
          "$Nodes\n2\n9 1 1 1\n2 1 0 0\n$EndNodes\n$Elements\n1\n2 4 0 2 3 4 9\n$EndElements\n")) ==
      Approx(0.5));
  CHECK_THROWS_WITH(mesh("$Nodes\n1\n2 1 1 0\n$EndNodes\n"), Says("node 2 in another place"));
}

TEST_CASE("Results are written for openCARP's tools", "[drivers]") {
  Shell const shell;
  shell.write("c.toml",
              "[mesh]\nbox_mm = [4, 0.4, 0.4]\nspacing_mm = 0.2\n[solver]\nend_ms = "
              "4\n[[stimulus]]\nbox_mm = [[0], [0.8, 1, 1]]\n[output]\nopencarp = "
              "true\nseries_interval_ms = 2\npictures = false\n");
  shell.succeed("kordis-monodomain c.toml -o out", most_ranks);
  auto const maps = load_mesh(shell / "out/activation.vtu");
  CHECK(load_mesh(shell / "out/mesh.pts").mesh.points.back()[0] == Approx(4000));
  std::istringstream times(content_of(shell / "out/activation_ms.dat"));
  for (double const expected : maps.point_data.at("activation_ms").values) {
    double time_ms = NAN;
    times >> time_ms;
    REQUIRE(time_ms == (std::isnan(expected) ? -1 : expected));
  }
  auto const igb = content_of(shell / "out/vm.igb");
  CHECK_THAT(igb.substr(0, 1024), Says("x:189 y:1 z:1 t:3 type:float") && Says("inc_t:2 "));
  CHECK(igb.substr(1024 + 2 * 4 * 189) == bytes_of<float>(maps.point_data.at("V_mV").values));
}

TEST_CASE("A cine's frames without labels are passed over", "[drivers]") {
  Shell const shell;
  std::vector<double> voxels(4 * 512);
  for (int v = 0; v < 512; ++v) {
    auto const within = [&](int last) {
      return std::min({v % 8, v / 8 % 8, v / 64}) >= 2 &&
             std::max({v % 8, v / 8 % 8, v / 64}) <= last;
    };
    voxels[512 + v] = within(5) ? 3 : 0;
    voxels[3 * 512 + v] = within(3) ? 3 : 0;
  }
  shell.write("cine.nii", NiftiOne{{8, 8, 8, 4}}.bytes() + bytes_of<std::int16_t>(voxels));
  auto const summary = shell.succeed("kordis-measure cine.nii --cavity 3");
  CHECK(summary["ejection_fraction_percent"] == Approx(87.5));
  CHECK(summary["end_systolic_frame"] == 3);
  CHECK(summary["cavity_volume_ml"][2].is_null());
}

TEST_CASE("Fibers keep to the chosen volumes", "[drivers]") {
  Shell const shell;
  auto const ventricle = make_ventricle(8);
  save_mesh(shell / "ventricle.vtu", ventricle);
  // Its mirror image stands for an atrium.
  auto heart = ventricle;
  std::vector<std::int32_t> mirrored;
  for (auto const& [x, y, z] : ventricle.points) {
    mirrored.push_back(static_cast<std::int32_t>(z == 0 ? mirrored.size() : heart.points.size()));
    if (z != 0) heart.points.push_back({x, y, -z});
  }
  for (auto const& t : ventricle.tets)
    heart.tets.push_back({mirrored[t[0]], mirrored[t[1]], mirrored[t[2]], mirrored[t[3]]});
  heart.tet_tags.resize(heart.tets.size(), 9);
  save_mesh(shell / "heart.vtu", heart);
  CHECK_THAT(shell.run("kordis-fibers heart.vtu -o all.vtu").err,
             Says("volume 9") && Says("--volumes 1"));
  shell.fail("kordis-fibers heart.vtu -o f.vtu --volumes 4", 2, "unknown tag of tets '4'");

  heart.surfaces.erase(1);
  heart.surfaces[1] = {"base", {ventricle.surfaces.at(1).triangles[0]}};
  save_mesh(shell / "heart.vtu", heart);
  shell.succeed("kordis-fibers ventricle.vtu -o alone.vtu --refine 1");
  auto const summary =
      shell.succeed("kordis-fibers heart.vtu -o f.vtu --volumes myocardium --refine 1", most_ranks);
  CHECK(summary["boundary"]["in_no_surface"] == 0);
  auto const alone = load_mesh(shell / "alone.vtu").cell_data.at("fiber").values;
  auto const whole = load_mesh(shell / "f.vtu").cell_data.at("fiber").values;
  REQUIRE(whole.size() == 2 * alone.size());
  std::vector<double> errors;
  for (std::size_t e = 0; e < alone.size() / 3; ++e)
    errors.push_back(degrees_between(row(alone, e), row(whole, e)) +
                     norm(row(whole, alone.size() / 3 + e)));
  CHECK(percentile(errors, 100) < 0.01);
}

TEST_CASE("Real hearts' surfaces and valves are found without their tags", "[data]") {
  std::string const name = GENERATE("anatomy/rodero01_ventricles.vtu", "hearts/geo2_55k.msh",
                                    "formats/others/pyansys-lv/heart_model.vtu");
  Shell const shell;
  auto mesh = load_mesh(reference_data(name)).mesh;
  auto const given = std::exchange(mesh.surfaces, {});
  save_mesh(shell / "bare.vtu", mesh);
  bool const has_valves = name[0] != 'h';
  auto const summary = shell.succeed(
      std::string("kordis-fibers bare.vtu -o f.vtu") + (has_valves ? " --rule doste" : ""),
      most_ranks);
  CHECK(summary["helix"]["passes"] == true);
  auto const left = load_mesh(shell / "f.vtu").point_data.at("phi_lv").values;
  std::vector<double> misses;
  for (auto const& triangle : given.at(name[0] == 'f' ? 34722 : 3).triangles)
    misses.push_back(1 - left[triangle[0]]);
  CHECK(share_within(misses, 0) > 0.94);
  if (name[0] != 'a') return;
  int tag = 5;
  for (char const* valve : {"mv", "av", "tv", "pv"}) {
    Vec centre;
    auto const& ring = given.at(tag++).triangles;
    for (auto const& triangle : ring)
      centre += (1.0 / ring.size()) * detail::centroid(mesh.points, triangle);
    CHECK(norm(vec(summary["valves"][valve]["centre_mm"].get<Point>()) - centre) < 10);
  }
}
