#include "kordis/fibers/atria.hpp"

#include "kordis/io/mesh_file.hpp"
#include "support/drivers.hpp"
#include "support/sheets.hpp"
#include "support/views.hpp"

using namespace kordis;

namespace {

std::vector<double> times_in(fs::path const& folder) {
  return load_mesh(folder / "activation.vtu").point_data.at("activation_ms").values;
}

std::vector<double> fiber_angles(io::MeshData const& a, io::MeshData const& b,
                                 Quaternion<double> const& turn = {}) {
  std::vector<double> angles;
  for (std::size_t e = 0; e < a.mesh.tets.size(); ++e)
    angles.push_back(degrees_between(rotated(turn, row(a.cell_data.at("fiber").values, e)),
                                     row(b.cell_data.at("fiber").values, e)));
  return angles;
}

double frame_error_of(io::MeshData const& data) {
  return frame_error(data.cell_data.at("fiber").values, data.cell_data.at("sheet").values,
                     data.cell_data.at("normal").values);
}

}  // namespace

TEST_CASE("Sheets, their rims and their bridges pass through every format", "[atria]") {
  std::string const name = GENERATE("a.vtu", "a.msh", "a.elem", "a.xdmf");
  Shell const shell;
  auto mesh = flat_sheet(3, 2, 1);
  mesh.points.push_back({1, 1, 4});
  mesh.tets.push_back({4, 12, 12, 12});
  mesh.tet_tags.push_back(7);
  mesh.surfaces[3] = {"rim", {{0, 1, 1}, {1, 2, 2}}};
  save_mesh(shell / "first.vtu", mesh);
  if (auto const done = shell.run("kordis-mesh convert first.vtu -o " + name); done.status != 0) {
    REQUIRE_THAT(done.err, Says("HDF5"));
    return;
  }
  auto const back = load_mesh(shell / name).mesh;
  CHECK((back.tets == mesh.tets && back.tet_tags == mesh.tet_tags));
  CHECK(back.surfaces.at(3).name == "rim");
  CHECK(back.surfaces.at(3).triangles == mesh.surfaces[3].triangles);
  auto const fine = shell.succeed("kordis-mesh refine " + name + " -o fine.vtu");
  CHECK((fine["tets"] == 4 * 12 + 2 && fine["points"] == 35 + 2 && fine["area_mm2"] == Approx(6)));
}

TEST_CASE("Other tools' sheets are read", "[atria]") {
  Shell const shell;
  std::vector<Tet> const square{{0, 1, 2, 2}, {1, 2, 3, 3}};
  shell.write("a.node", "4 2 0 0\n1 0 0\n2 1 0\n3 0 1\n4 1 1\n");
  CHECK(load_mesh(shell.write("a.ele", "2 3 0\n1 1 2 3\n2 2 3 4\n")).mesh.tets == square);
  std::string const points =
      "# vtk DataFile Version 3.0\n\nASCII\nDATASET POLYDATA\nPOINTS 4 float\n0 0 0 1 0 0 0 1 0 1 "
      "1 0\n";
  auto const strip =
      load_mesh(shell.write("a.vtk", points + "TRIANGLE_STRIPS 1 5\n4 0 1 2 3\nCELL_DATA "
                                              "1\nSCALARS a float\nLOOKUP_TABLE default\n5\n"));
  CHECK((strip.mesh.tets == square && strip.cell_data.at("a").values == std::vector{5.0, 5.0}));
  CHECK_THROWS_WITH(load_mesh(shell.write("a.vtk", points + "POLYGONS 2 9\n3 0 1 2\n4 0 1 3 2\n")),
                    Says("1 polygons"));
}

TEST_CASE("A rolled sheet conducts as the flat one, in either scheme and on any ranks", "[atria]") {
  std::string const solver = GENERATE("adaptive = true", "diffusion = 'fem-cn'");
  Shell const shell;
  io::MeshData data{flat_sheet(60, 24, 0.25)};
  data.cell_data["fiber"] = {3, {}};
  for (bool const is_rolled : {false, true}) {
    auto bent = data;
    constexpr double radius = 3;
    for (auto const& one : data.mesh.tets) {
      double const angle = is_rolled ? detail::centroid(data.mesh.points, one).x / radius : 0;
      bent.cell_data["fiber"].values.insert(bent.cell_data["fiber"].values.end(),
                                            {std::cos(angle), 0.5, std::sin(angle)});
    }
    for (auto& p : bent.mesh.points)
      p = is_rolled ? Point{radius * std::sin(p[0] / radius), p[1],
                            radius * (1 - std::cos(p[0] / radius))}
                    : p;
    io::write_mesh(shell / (is_rolled ? "rolled.vtu" : "flat.vtu"), bent);
  }
  shell.write("case.toml",
              "tissue = { model = 'crn98', sigma_S_per_m = [0.3, 0.1] }\nsolver = { end_ms = 45, "
              "activation_threshold_mV = -30, " +
                  solver +
                  " }\nstimulus = { center_mm = [0, 0, 0], radius_mm = 1.2 }\nelectrodes.far = [7, "
                  "3, 9]\n");
  std::string const run = "kordis-monodomain case.toml --set mesh.file=";
  auto const flat = shell.succeed(run + "flat.vtu -o flat");
  CHECK(flat["activated_nodes"] == flat["points"]);
  shell.succeed(run + "rolled.vtu -o rolled", most_ranks);
  CHECK(largest_difference(times_in(shell / "rolled"), times_in(shell / "flat")) <
        0.002 * flat["last_activation_ms"].number());
  shell.succeed(run + "flat.vtu -o thick --set mesh.thickness_mm=2.5 --set output.pictures=false");
  CHECK(csv_column(shell / "thick/ecg.csv", "phi_far").at(20) ==
        Approx(2.5 * csv_column(shell / "flat/ecg.csv", "phi_far").at(20)).epsilon(1e-4));
}

TEST_CASE("Velocities are tuned on a curved sheet", "[atria]") {
  Shell const shell;
  save_mesh(shell / "ball.vtu", sphere_of_triangles(10, 5));
  shell.write("case.toml",
              "mesh.file = 'ball.vtu'\ntissue = { model = 'crn98', velocity_mm_per_ms = 0.7 }\n"
              "solver.end_ms = 45\nstimulus = { center_mm = [0, 0, 10], radius_mm = 2.5 }\n"
              "probes = { a = [5, 5, 7.07], b = [5, 5, -7.07] }\n");
  auto const probes = shell.succeed("kordis-monodomain case.toml -o out")["probes"];
  CHECK(5 * pi / (probes["b"]["activation_ms"].number() - probes["a"]["activation_ms"].number()) ==
        Approx(0.7).epsilon(0.04));
}

TEST_CASE("What is odd in a sheet is named with its place", "[atria]") {
  Shell const shell;
  auto mesh = flat_sheet(4, 4, 0.5);
  mesh.points.push_back({1, 0.75, 1});
  mesh.tets.push_back({11, 12, 25, 25});
  mesh.tet_tags.push_back(1);
  save_mesh(shell / "fin.vtu", mesh);
  shell.write("case.toml",
              "mesh = { file = 'fin.vtu', fiber = [1, 0, 0] }\ntissue = { model = 'ms03', "
              "sigma_S_per_m = [1, 0.5] }\n"
              "solver = { end_ms = 20, activation_threshold_mV = -30 }\nstimulus.box_mm = [[0, 0, "
              "0], [0.5, 2, 0]]\n");
  std::string const run = "kordis-monodomain case.toml -o out";
  CHECK_THAT(shell.run(run).err,
             Says("three or more triangles, the first at (1, 0.75, 0)") &&
                 Says("90 degrees out of their triangles, as at (1, 0.75, 0.33"));
  CHECK(times_in(shell / "out").back() > 0);
  shell.fail(run + " --set solver.diffusion=fv", 2, "fem-explicit or fem-cn on triangles");
  shell.fail("kordis-fibers fin.vtu -o f.vtu", 2, "--rule piersanti");
  mesh.points.back()[2] = 0;
  save_mesh(shell / "fin.vtu", mesh);
  shell.fail(run, 2, "the triangle at (1, 0.75, 0) has zero area");
}

TEST_CASE("One spiral in a sheet gives one track, and a movie", "[atria]") {
  Shell const shell;
  save_mesh(shell / "sheet.vtu", flat_sheet(50, 50, 0.8));
  shell.write("case.toml",
              "mesh.file = 'sheet.vtu'\ntissue = { model = 'lr91', sigma_S_per_m = 0.25, scale = { "
              "Isi = 0, IK = 2.5 } }\n"
              "solver = { end_ms = 300, adaptive = true, activation_threshold_mV = -40 }\nspiral = "
              "{ center_mm = [20, 20], "
              "cycle_ms = 70, wavelength_mm = 50 }\n"
              "output = { series_interval_ms = 2, phase = true, phase_delay_ms = 4, movie = true "
              "}\ncheckpoint.interval_ms = 100\n");
  std::string const run = "kordis-monodomain case.toml --resume -o out";
  shell.succeed(run + " --set solver.end_ms=100");
  auto const done = shell.succeed(run, most_ranks);
  CHECK((done["phase"]["tracks"] == 1 && done["phase"]["longest_lifetime_ms"] == 296));
  auto const beats = load_mesh(shell / "out/activation.vtu").point_data;
  // The tip meanders, so single cycles differ by a tenth.
  auto const& first = beats.at("activation_ms").values;
  auto const& third = beats.at("activation_ms_3").values;
  double cycle_ms = 0;
  for (std::size_t v = 0; v < first.size(); ++v)
    cycle_ms += (third[v] - first[v]) / (2 * static_cast<double>(first.size()));
  CHECK(done["phase"]["dominant_frequency_Hz"] == Approx(1000 / cycle_ms).epsilon(0.04));
  CHECK(csv_column(shell / "out/singularities.csv", "x_mm").front() == Near(20, 4));
  CHECK_THAT(content_of(shell / "out/movie.html"), Says("show([0,2,4,"));
  // Cells that start on a long plateau have had no upstroke, and no low beat either.
  auto const slow = shell.succeed(
      "kordis-monodomain case.toml -o slow --set solver.end_ms=50 --set tissue.scale.Isi=0.5 --set "
      "spiral.cycle_ms=300");
  CHECK(slow["verdict"]["low_beat_cells"] == 0);
  shell.fail("kordis-monodomain case.toml -o short --set tissue.scale.Isi=1", 2, "make it longer");
}

TEST_CASE("Fibers circle the ring and the veins of a generated atrium", "[atria]") {
  Shell const shell;
  shell.succeed("kordis-mesh make atrium --size 1.5 -o la.msh");
  auto const made = shell.succeed(
      "kordis-fibers la.msh --rule piersanti -o fibers.vtu --picture fibers.png", most_ranks);
  CHECK(made["left"]["bundles"].size() == 4);
  auto const data = load_mesh(shell / "fibers.vtu");
  CHECK(frame_error_of(data) < 1e-12);
  for (int rim = 1; rim <= 5; ++rim) {
    for (auto const& edge : data.mesh.surfaces.at(rim).triangles) {
      auto const a = edge[0];
      auto const b = edge[1];
      auto const has_edge = [&](Tet const& t) {
        return std::count(t.begin(), t.begin() + 3, a) + std::count(t.begin(), t.begin() + 3, b) ==
               2;
      };
      auto const e = std::find_if(data.mesh.tets.begin(), data.mesh.tets.end(), has_edge) -
                     data.mesh.tets.begin();
      REQUIRE(degrees_between(row(data.cell_data.at("fiber").values, e),
                              vec(data.mesh.points[a]) - vec(data.mesh.points[b])) < 1e-6);
      int const bundle = rim / 2 + 1;
      REQUIRE(data.cell_data.at("bundle").values[e] == bundle);
    }
  }
  shell.fail("kordis-fibers la.msh --rule piersanti -o f.vtu --tv 1", 2,
             "the right atrium needs --svc");
  shell.fail("kordis-fibers la.msh --rule piersanti -o f.vtu --alpha-endo 3", 2,
             "is for ventricles");
}

TEST_CASE("The bundles of a left atrium are those that pyansys-heart counts", "[data]") {
  auto const data = load_mesh(reference_data("anatomy/la_laplace_fields.vtu"));
  std::size_t const count = data.mesh.tets.size();
  Plain views;
  auto const fields = views.matrix(data.mesh.points.size(), 4);
  Plain::fill(fields, [&](std::size_t v, std::size_t c) {
    return data.point_data.at(std::array{"ab", "v", "r", "r"}[c]).values[v];
  });
  FrameViews const out{views.matrix(count, 3), views.matrix(0, 3), views.matrix(0, 3),
                       views.vector<int>(count)};
  atrial_frames(Exec(), views.upload(data.mesh.points), views.upload<int>(data.mesh.tets),
                Atrium::left, fields, views.upload(std::vector(count, Point{0, 0, 1})), out);
  auto const bundles = download(out.region);
  CHECK(std::count(bundles.begin(), bundles.end(), static_cast<int>(AtrialBundle::left_wall)) ==
        33097);
}

TEST_CASE("Both atria of a real heart get frames that depend on neither pose nor unit", "[data]") {
  Shell const shell;
  auto mesh = load_mesh(reference_data("anatomy/rodero01_atria.vtu")).mesh;
  save_mesh(shell / "atria.vtu", mesh);
  std::mt19937 random(3);
  auto const turn = random_rotation(random);
  for (auto& p : mesh.points) p = point(1000 * rotated(turn, vec(p)) + Vec{7e4, 0, -3e5});
  save_mesh(shell / "moved.vtu", mesh);
  auto const made =
      shell.succeed("kordis-fibers atria.vtu --rule piersanti -o a.vtu --tolerance 1e-11");
  CHECK((made["left"]["bundles"].size() == 4 && made["right"]["bundles"].size() == 10));
  shell.succeed("kordis-fibers moved.vtu --units um --rule piersanti -o b.vtu --tolerance 1e-11");
  auto const first = load_mesh(shell / "a.vtu");
  CHECK(frame_error_of(first) < 1e-9);
  CHECK(share_within(fiber_angles(first, load_mesh(shell / "b.vtu"), turn), 0.01) > 0.999);
}
