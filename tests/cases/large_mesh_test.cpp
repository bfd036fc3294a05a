#include <random>
#include <set>

#include "kordis/io/mesh_share.hpp"
#include "kordis/mesh/generate.hpp"
#include "kordis/mesh/refine.hpp"
#include "support/drivers.hpp"
#include "support/views.hpp"

using kordis::io::MeshData;

namespace {

void check_same_mesh(kordis::TetMesh const& a, kordis::TetMesh const& b) {
  CHECK((a.points == b.points));
  CHECK((a.tets == b.tets));
  CHECK((a.tet_tags == b.tet_tags));
  CHECK((a.volume_names == b.volume_names));
  REQUIRE(a.surfaces.size() == b.surfaces.size());
  for (auto const& [tag, surface] : a.surfaces) {
    CHECK(surface.name == b.surfaces.at(tag).name);
    CHECK((surface.triangles == b.surfaces.at(tag).triangles));
  }
}

/// NaN must stand in the same places.
void check_close(kordis::io::DataArray a, kordis::io::DataArray b, double bound) {
  REQUIRE(a.values.size() == b.values.size());
  for (std::size_t i = 0; i < a.values.size(); ++i) {
    if (std::isnan(a.values[i]) && std::isnan(b.values[i])) a.values[i] = b.values[i] = 0;
  }
  CHECK(largest_difference(a.values, b.values) <= bound);
}

void check_same_fibers(MeshData const& a, MeshData const& b) {
  check_same_mesh(a.mesh, b.mesh);
  for (char const* name : {"phi_epi", "phi_lv", "phi_rv", "psi_ab", "apicobasal"}) {
    INFO(name);
    check_close(a.point_data.at(name), b.point_data.at(name), 1e-5);
  }
  auto differences = a.cell_data.at("fiber").values;
  for (std::size_t i = 0; i < differences.size(); ++i)
    differences[i] = std::abs(differences[i]) - std::abs(b.cell_data.at("fiber").values[i]);
  CHECK(share_within(differences, 1e-4) > 0.999);
}

void check_fibers_on(std::vector<int> const& counts) {
  Shell const shell;
  shell.succeed("kordis-mesh make biventricle --size 5 -o coarse.msh");
  shell.succeed("kordis-mesh convert coarse.msh coarse.xdmf");
  shell.succeed("kordis-mesh refine coarse.msh fine.vtu");
  auto const whole = shell.succeed("kordis-fibers fine.vtu -o whole.vtu");
  auto const expected = load_mesh(shell / "whole.vtu");
  for (int const ranks : counts) {
    INFO(ranks << " ranks");
    auto const summary =
        shell.succeed("kordis-fibers coarse.xdmf --refine 1 -o parts.xdmf --picture p.png", ranks);
    check_same_fibers(expected, load_mesh(shell / "parts.xdmf"));
    CHECK(summary["tets"] == whole["tets"]);
    CHECK(summary["pieces"] == 1);
    // The wall's shape is that of the coarse triangles, which moves a place at the limit or two.
    CHECK(summary["helix"]["samples"].get<double>() ==
          Near(whole["helix"]["samples"].get<double>(), 3));
    CHECK(Picture(shell / "p.png").find(Picture::is_blue, {0, 60, 1400, 500}).count > 1000);
  }
  shell.succeed("kordis-fibers coarse.msh --refine 1 -o gathered.vtu", counts.back());
  check_same_fibers(expected, load_mesh(shell / "gathered.vtu"));
}

/// Every kind of place, and scar, on a mesh that the run refines.
std::string const scarred = R"([mesh]
file = "fibers.xdmf"
refine = 1
[tissue]
model = "lr91"
sigma_S_per_m = [0.6, 0.3, 0.2]
[[region]]
wall_depth = [0, 0.4]
scale = { IK = 2 }
[[region]]
aha_segments = [4, 10]
fibrosis = 0.4
[[modifier]]
surfaces = "epicardium"
sigma_scale = 0.8
[[stimulus]]
vertices = "paced.vtx"
amplitude_A_per_F = 300
[[stimulus]]
apicobasal = [0, 0.3]
[probes]
apex = [0, 0, -3]
[solver]
end_ms = 6
[output]
series_interval_ms = 2
[checkpoint]
times_ms = 3
)";

void make_heart(Shell const& shell) {
  shell.succeed("kordis-mesh make biventricle --scale 0.05 --size 0.25 -o heart.msh");
  shell.succeed("kordis-fibers heart.msh -o fibers.xdmf");
  shell.write("paced.vtx", "13\n4\n5\n6\n");
  shell.write("case.toml", scarred);
}

void check_tissue_on(int ranks, std::string const& settings) {
  Shell const shell;
  make_heart(shell);
  shell.succeed("kordis-mesh convert fibers.xdmf fibers.vtu");
  std::string const run = "kordis-monodomain case.toml " + settings;
  auto const whole = shell.succeed(run + " -o whole --set mesh.file=fibers.vtu");
  auto const expected = load_mesh(shell / "whole/activation.vtu");
  REQUIRE(whole["activated_nodes"] > 1000);
  auto const check = [&](Json const& summary, std::string const& folder) {
    auto const maps = load_mesh(shell / folder / "activation.xdmf");
    check_same_mesh(expected.mesh, maps.mesh);
    check_close(expected.cell_data.at("conduction"), maps.cell_data.at("conduction"), 0);
    REQUIRE(maps.point_data.size() == expected.point_data.size());
    for (auto const& [name, array] : expected.point_data) {
      INFO(name);
      check_close(array, maps.point_data.at(name), 1e-6);
    }
    for (char const* key : {"activated_nodes", "scar_nodes", "points"})
      CHECK(summary[key] == whole[key]);
  };
  check(shell.succeed(run + " -o parts", ranks), "parts");
  CHECK((content_of(shell / "parts/activation.png") == content_of(shell / "whole/activation.png")));
  // A checkpoint passes between ranks and formats.
  check(shell.succeed(run + " -o branch --from whole/checkpoint-3ms.kordis", 2), "branch");
}

}  // namespace

TEST_CASE("A share is refined as the whole mesh is", "[large-meshes]") {
  MeshData whole{kordis::make_slab({3, 2, 1}, 0.5)};
  for (auto const& p : whole.mesh.points) whole.point_data["x"].values.push_back(p[0]);
  auto share = kordis::io::share_mesh({}, whole);
  kordis::io::refine(share, 2);
  auto const fine = kordis::io::gather_mesh(share);
  check_same_mesh(kordis::refine(kordis::refine(whole.mesh)), fine.mesh);
  for (std::size_t v = 0; v < fine.mesh.points.size(); ++v)
    REQUIRE(fine.point_data.at("x").values[v] == fine.mesh.points[v][0]);
}

TEST_CASE("XDMF keeps tags, surfaces, arrays and any names", "[large-meshes]") {
  Scratch const scratch;
  MeshData data{kordis::make_slab({2, 1, 1}, 0.5)};
  data.mesh.volume_names[1] = "a <wall> & \"more\" ]]>";
  data.mesh.surfaces.begin()->second.name = "base/\xC3\xA9";
  std::mt19937 random(7);
  auto const any = [&](int components, std::size_t rows) {
    kordis::io::DataArray array{components, std::vector<double>(rows * components)};
    for (double& value : array.values) value = std::normal_distribution<>()(random);
    return array;
  };
  data.point_data["a/b: <c>"] = any(2, data.mesh.points.size());
  data.point_data["label"] = {1, std::vector<double>(data.mesh.points.size(), -4), true};
  data.cell_data["fiber"] = any(3, data.mesh.tets.size());
  data.cell_data["stress"] = any(9, data.mesh.tets.size());
  auto const file = scratch / "a & b.xdmf";
  kordis::io::write_mesh_share(file, kordis::io::share_mesh({}, data));
  for (auto const& read :
       {load_mesh(file), kordis::io::gather_mesh(kordis::io::read_mesh_share({}, file))}) {
    check_same_mesh(data.mesh, read.mesh);
    check_close(data.point_data["a/b: <c>"], read.point_data.at("a/b: <c>"), 0);
    check_close(data.cell_data["stress"], read.cell_data.at("stress"), 0);
    check_close(data.cell_data["fiber"], read.cell_data.at("fiber"), 3e-7);
    CHECK(read.point_data.at("label").is_integer);
    CHECK(read.point_data.size() + read.cell_data.size() == 4);
  }
}

TEST_CASE("XDMF of version 1 opens", "[large-meshes]") {
  auto const data = load_mesh(source_file("tests/cases/xdmf_version_1.xdmf"));
  check_same_mesh(data.mesh, kordis::make_slab({2, 1, 1}, 1));
  for (std::size_t v = 0; v < data.mesh.points.size(); ++v)
    CHECK(data.point_data.at("x").values[v] == data.mesh.points[v][0]);
  CHECK(data.cell_data.at("fiber").values[4] == 1);
}

TEST_CASE("Fibers do not depend on the ranks, the format or where the mesh is refined",
          "[large-meshes]") {
  check_fibers_on({1, 3});
}

TEST_CASE("Tissue does not depend on the ranks or the format", "[large-meshes]") {
  check_tissue_on(3, "");
}

TEST_CASE("Eight ranks give the results of one", "[large-meshes][slow]") {
  check_fibers_on({8});
  check_tissue_on(8, "");
  check_tissue_on(8, "--set solver.diffusion=fv --set solver.stability_check_steps=0");
}

TEST_CASE("Listed surfaces are refined as tagged ones are", "[large-meshes]") {
  Shell const shell;
  shell.succeed("kordis-mesh make ventricle --size 8 -o coarse.xdmf");
  std::set<std::int32_t> points;
  auto const coarse = load_mesh(shell / "coarse.xdmf");
  for (auto const& triangle : coarse.mesh.surfaces.at(3).triangles)
    points.insert(triangle.begin(), triangle.end());
  std::string list;
  for (auto const v : points) list += std::to_string(v) + "\n";
  shell.write("lv.txt", list);
  shell.succeed("kordis-fibers coarse.xdmf --refine 1 -o tagged.xdmf");
  shell.succeed("kordis-fibers coarse.xdmf --refine 1 --lv lv.txt -o listed.xdmf", 2);
  auto differences = load_mesh(shell / "tagged.xdmf").point_data.at("phi_lv").values;
  auto const listed = load_mesh(shell / "listed.xdmf").point_data.at("phi_lv").values;
  for (std::size_t v = 0; v < listed.size(); ++v) differences[v] -= listed[v];
  // They can differ only where an edge of the base joins two points of the rim.
  CHECK(share_within(differences, 1e-3) > 0.97);
}

TEST_CASE("A seam in a file that no rank holds whole gets its warning", "[large-meshes]") {
  Shell const shell;
  auto mesh = kordis::make_slab({2, 1, 1}, 0.5);
  auto const half = mesh;
  for (auto p : half.points) mesh.points.push_back({p[0] + 2, p[1], p[2]});
  for (auto tet : half.tets) {
    for (auto& v : tet) v += static_cast<std::int32_t>(half.points.size());
    mesh.tets.push_back(tet);
    mesh.tet_tags.push_back(1);
  }
  save_mesh(shell / "seam.xdmf", mesh);
  shell.write("case.toml",
              "[mesh]\nfile = 'seam.xdmf'\nfiber = [1, 0, 0]\n[solver]\nend_ms = 0.1\n");
  CHECK_THAT(shell.run("kordis-monodomain case.toml -o out", 2).err,
             Says("2 pieces") && Says("9 doubled points"));
  CHECK_THAT(shell.run("kordis-monodomain case.toml -o out --set mesh.weld=true", 2).err,
             !Says("pieces"));
}

TEST_CASE("A series in HDF5 resumes, and outlasts a full disk", "[large-meshes]") {
  Shell const shell;
  make_heart(shell);
  std::string const run =
      "kordis-monodomain case.toml --set mesh.refine=0 --set output.series_variables=Cai --resume "
      "-o ";
  shell.succeed(run + "straight", 2);
  shell.succeed(run + "out --set solver.end_ms=3", 2);
  auto const checkpoint = content_of(shell / "out/checkpoint.kordis");
  // A limit on files' size stands in for a full disk.
  auto const full = shell.run("trap '' XFSZ && ulimit -f 40 && PMIX_MCA_gds=hash " + run + "out");
  CHECK(full.status == 1);
  CHECK_THAT(full.err, Says(".h5: cannot write"));
  CHECK((content_of(shell / "out/checkpoint.kordis") == checkpoint));
  CHECK_FALSE(shell.succeed(run + "out", 2)["series"].contains("missing_frames"));
  for (char const* file : {"series/mesh.h5", "series/frame_0.h5", "series/frame_3.h5",
                           "voltage.xdmf", "activation.h5"}) {
    INFO(file);
    REQUIRE(fs::exists(shell / "out" / file));
    CHECK((content_of(shell / "out" / file) == content_of(shell / "straight" / file)));
  }
  CHECK_THAT(content_of(shell / "out/voltage.xdmf"),
             Says("Name=\"Cai\"") && Says("series/frame_3.h5:/point_Cai"));
  shell.fail(run + "out --set output.series_variables=m", 2, "series_variables");
  shell.fail(run + "other --set output.series_variables=nothing", 2, "nothing");
}

TEST_CASE("A cut or foreign HDF5 file is refused on all ranks", "[large-meshes]") {
  Shell const shell;
  shell.succeed("kordis-mesh make ventricle --size 8 -o a.xdmf");
  shell.succeed("kordis-mesh make ventricle --size 8 --scale 1.01 -o b.xdmf");
  auto const whole = content_of(shell / "a.h5");
  auto const refused = [&](std::string const& content, std::string const& message) {
    shell.write("a.h5", content);
    shell.fail("kordis-fibers a.xdmf -o f.xdmf", 2, "a.h5: " + message, 2);
    CHECK_FALSE(fs::exists(shell / "f.h5"));
  };
  refused(whole.substr(0, whole.size() / 2), "the HDF5 file is truncated");
  refused(content_of(shell / "b.h5"), "is not the data of a.xdmf");
  refused("solid cube\n", "is no HDF5 file");
  // The last rank alone reads the last tet.
  auto const last = load_mesh(shell / "b.xdmf").mesh.tets.back();
  std::string const corners(reinterpret_cast<char const*>(last.data()), sizeof last);
  shell.write("b.h5",
              replaced(content_of(shell / "b.h5"), corners, std::string(sizeof last, '\x7F')));
  shell.fail("kordis-fibers b.xdmf -o f.xdmf", 2, "of /elements uses point 2139062143", 2);
  shell.write("b.xdmf", content_of(shell / "b.xdmf").substr(0, 200));
  shell.fail("kordis-fibers b.xdmf -o f.xdmf", 2, "b.xdmf: byte", 2);
}
