#include <cmath>
#include <functional>
#include <map>
#include <random>
#include <set>

#include "kordis/meshing/from_image.hpp"
#include "support/drivers.hpp"

using namespace kordis;

namespace {

using Vec = Vec3<double>;
using Labelling = std::function<int(Vec const&)>;
using Labels = Kokkos::View<int***, Kokkos::LayoutRight, Kokkos::HostSpace>;

/// A mirrored grid, turned at random, that reaches this far from the origin.
LabelMesh mesh_of(Labelling const& label, double reach_mm, Point const& spacing,
                  MeshingOptions const& options, unsigned seed = 1, double tilt = 1) {
  std::mt19937 random(seed);
  auto const any = [&] { return static_cast<double>(random()) / 4294967296.0 - 0.5; };
  Vec const x = normalized(Vec{1, any(), tilt * any()});
  Vec const y = normalized(cross(Vec{tilt * any(), tilt * any(), 1}, x));
  Vec const axes[] = {x, y, cross(y, x)};
  VoxelGrid grid;
  Vec origin;
  int size[3];
  for (int d = 0; d < 3; ++d) {
    size[d] = static_cast<int>(2 * reach_mm / spacing[d]) + 2;
    grid.steps[d] = detail::point(spacing[d] * axes[d]);
    origin += (any() * spacing[d] - reach_mm) * axes[d];
  }
  grid.origin = detail::point(origin);
  Labels const labels("labels", size[0], size[1], size[2]);
  for (int i = 0; i < size[0]; ++i) {
    for (int j = 0; j < size[1]; ++j) {
      for (int k = 0; k < size[2]; ++k)
        labels(i, j, k) = label(origin + i * spacing[0] * axes[0] + j * spacing[1] * axes[1] +
                                k * spacing[2] * axes[2]);
    }
  }
  return mesh_labels(grid, labels, options);
}

Vec area_of(TetMesh const& mesh, Triangle const& t) {
  auto const corner = [&](int k) { return detail::vec(mesh.points[t[k]]); };
  return 0.5 * cross(corner(1) - corner(0), corner(2) - corner(0));
}

double area_of(TetMesh const& mesh, int surface) {
  double area = 0;
  for (auto const& triangle : mesh.surfaces.at(surface).triangles)
    area += norm(area_of(mesh, triangle));
  return area;
}

/// Of all surfaces together: 2 for each sphere, less 2 for each handle.
std::int64_t euler_number(TetMesh const& mesh) {
  std::set<std::int32_t> points;
  std::set<std::pair<std::int32_t, std::int32_t>> edges;
  std::size_t faces = 0;
  for (auto const& entry : mesh.surfaces) {
    for (auto const& t : entry.second.triangles) {
      ++faces;
      points.insert(t.begin(), t.end());
      for (int c = 0; c < 3; ++c) edges.insert(std::minmax(t[c], t[(c + 1) % 3]));
    }
  }
  return static_cast<std::int64_t>(points.size() + faces) - static_cast<std::int64_t>(edges.size());
}

/// Half a hollow ball: the wall is 2, and the cavity 1.
int cup(Vec const& p) { return p.z > 0 || norm(p) > 20 ? 0 : (norm(p) > 14 ? 2 : 1); }

}  // namespace

TEST_CASE("A ball and a torus are meshed without a staircase", "[drivers]") {
  auto const seed = GENERATE(1U, 2U);
  auto const ball =
      mesh_of([](Vec const& p) { return norm(p) < 12 ? 7 : 0; }, 14, {1, 1, 1}, {{7}, 1}, seed);
  CHECK(volume(ball.mesh) == Approx(4 * M_PI / 3 * 1728).epsilon(0.006));
  CHECK(area_of(ball.mesh, 5) == Approx(4 * M_PI * 144).epsilon(0.01));
  CHECK(mean_edge_length(ball.mesh) == Near(1, 0.05));
  CHECK(ball.mesh.tet_tags == std::vector<int>(ball.mesh.tets.size(), 7));
  std::vector<double> radial_errors;
  for (auto const& triangle : ball.mesh.surfaces.at(5).triangles)
    radial_errors.push_back(norm(detail::vec(ball.mesh.points[triangle[0]])) - 12);
  // The voxels' corners are up to 0.87 off.
  CHECK(share_within(radial_errors, 0.3) > 0.98);
  CHECK(share_within(radial_errors, 0.6) == 1);

  auto const ring = [](Vec const& p) {
    return std::hypot(std::hypot(p.x, p.y) - 14, p.z) < 5 ? 1 : 0;
  };
  auto const torus = mesh_of(ring, 21, {1, 1, 1}, {{1}, 1}, seed);
  CHECK(volume(torus.mesh) == Approx(2 * M_PI * M_PI * 25 * 14).epsilon(0.01));
  CHECK(area_of(torus.mesh, 5) == Approx(4 * M_PI * M_PI * 5 * 14).epsilon(0.015));
  CHECK(euler_number(torus.mesh) == 0);
  CHECK(torus.thin_walls.size() + torus.specks.size() == 0);
}

TEST_CASE("A ventricle in thick slices stays closed, and its surfaces are named", "[drivers]") {
  double const slice_mm = GENERATE(1, 4);
  auto const made = mesh_of(cup, 24, {1, 1, slice_mm}, {{2}, 1.5, 1}, 1, slice_mm > 1 ? 0 : 1);
  CHECK(euler_number(made.mesh) == 2);
  CHECK(made.holes.empty());
  // Thick slices do not say where between them the cut is.
  double const bound = slice_mm > 1 ? 0.1 : 0.04;
  CHECK(volume(made.mesh) == Approx(made.image_volumes_mm3.at(2)).epsilon(bound / 3));
  CHECK(area_of(made.mesh, 2) == Approx(2 * M_PI * 400).epsilon(bound));
  CHECK(area_of(made.mesh, 3) == Approx(2 * M_PI * 196).epsilon(bound));
  // The cut's rounded edges go to the other surfaces.
  CHECK(area_of(made.mesh, 1) == Approx(M_PI * (400 - 196)).epsilon(0.25));
}

TEST_CASE("Thick slices across the base leave the cavity one opening", "[drivers]") {
  auto const made = mesh_of(cup, 24, {1, 1, 5}, {{2}, 1.5, 1});
  CHECK(euler_number(made.mesh) == 2);
  CHECK(made.holes.empty());
}

TEST_CASE("Specks, thin walls and holes are found where they are", "[drivers]") {
  auto const distance = [](LabelMesh::Place const& place, Vec const& to) {
    return norm(detail::vec(place.position_mm) - to);
  };
  Vec const speck{15, 15, 10};
  Vec const apex{0, 0, -17};
  auto const spoilt = mesh_of(
      [&](Vec const& p) {
        return norm(p - speck) < 1.5 ? 2 : (cup(p) == 2 && std::hypot(p.x, p.y) < 3 ? 0 : cup(p));
      },
      24, {1, 1, 1}, {{2}, 1.5, 1});
  REQUIRE(spoilt.specks.size() == 1);
  CHECK(distance(spoilt.specks[0], speck) < 1);
  REQUIRE(spoilt.holes.size() == 1);
  CHECK(distance(spoilt.holes[0], apex) < 6);

  auto const dented = mesh_of([&](Vec const& p) { return p.z < -11 && norm(p) > 16 ? 0 : cup(p); },
                              24, {1, 1, 1}, {{2}, 2.5, 1});
  REQUIRE(dented.thin_walls.size() == 1);
  CHECK(distance(dented.thin_walls[0], apex) < 5);
  CHECK(euler_number(dented.mesh) == 2);
}

TEST_CASE("Labels that cannot be meshed are named", "[drivers]") {
  auto const apart = [](Vec const& p) { return norm(p - Vec{0, 0, 15}) < 3 ? 3 : cup(p); };
  auto const attempt = [&](MeshingOptions const& options) {
    mesh_of(apart, 22, {2, 2, 2}, options);
  };
  CHECK_THROWS_WITH(attempt({{2, 9}, 3}), Says("no label 9; the labels are 1, 2, 3"));
  CHECK_THROWS_WITH(attempt({{2}, 3, 1, 3}),
                    Says("cavity with label 3, at (") && Says("none of the walls"));
  CHECK_THROWS_WITH(attempt({{2}, 3, 2}), Says("label 2 is given twice"));
  CHECK_THROWS_WITH(attempt({{2}, 0}), Says("size"));
  CHECK_THROWS_WITH(attempt({{2}, 1e-4}), Says("use larger tets"));
}

TEST_CASE("A four-chamber scan goes to a mesh, fibers and a beat", "[data]") {
  Shell const shell;
  std::string const run = "kordis-mesh from-image " +
                          Shell::quoted(reference_data("anatomy/rodero01_labels_1mm.nii.gz"));
  auto const whole = shell.succeed(run + " --labels 1,2,3,4,5,6 --size 1.5 -o whole.vtu");
  CHECK(whole["min_dihedral_deg"] > 15);
  CHECK(whole["max_dihedral_deg"] < 160);
  // The volumes of the mesh from which the image was made.
  double const true_mm3[] = {164060, 62060, 26090, 28530};
  for (int k = 0; k < 4; ++k)
    CHECK(whole["labels"][k]["volume_mm3"] == Approx(true_mm3[k]).epsilon(0.03));

  auto const ventricles =
      shell.succeed(run + " --labels 1,2 --lv-cavity 11 --rv-cavity 12 --size 2 -o heart.vtu");
  CHECK(ventricles["pieces"] == 1);
  CHECK(ventricles["holes"].size() == 0);
  shell.succeed("kordis-fibers heart.vtu -o fibers.vtu");
  shell.write(
      "case.toml",
      "mesh = { file = 'fibers.vtu' }\ntissue = { model = 'ms03', sigma_S_per_m = [1.5, 1] }\n"
      "solver = { end_ms = 300, dt_ms = 0.1 }\nstimulus = { apicobasal = [0, 0.1] }\n");
  auto const beat = shell.succeed("kordis-monodomain case.toml -o beat");
  CHECK(beat["activated_nodes"] == beat["points"]);
}

TEST_CASE("An image in either space is sampled onto the mesh of its twin", "[data]") {
  Shell const shell;
  auto const file = [](char const* name) {
    return " " + Shell::quoted(reference_data(std::string("formats/") + name));
  };
  shell.succeed("kordis-mesh from-image" + file("nifti/lv_oblique.nii") +
                " --labels 2 --size 1 -o lv.vtu");
  std::string const sample = "kordis-mesh sample lv.vtu --name label --nearest";
  shell.succeed(sample + file("nifti/lv_oblique.nii") + " -o ras.vtu");
  shell.succeed(sample + file("nrrd/lv_gzip.nrrd") + " --space RAS -o lps.vtu");
  auto const labels = load_mesh(shell / "ras.vtu").point_data.at("label").values;
  auto differences = load_mesh(shell / "lps.vtu").point_data.at("label").values;
  for (std::size_t v = 0; v < labels.size(); ++v) differences[v] -= labels[v];
  CHECK(share_within(differences, 0) > 0.999);
  CHECK(2 * std::count(labels.begin(), labels.end(), 2) > static_cast<std::int64_t>(labels.size()));
  CHECK_THAT(shell.run(sample + file("nrrd/lv_gzip.nrrd") + " -o wrong.vtu").err,
             Says("outside") && Says("--space"));
  shell.fail("kordis-mesh sample ras.vtu --name label -o again.vtu" + file("nifti/lv_oblique.nii"),
             2, "already has");
}
