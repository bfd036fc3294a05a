#include "kordis/mesh/detail/smoothing.hpp"
#include "kordis/mesh/refine.hpp"
#include "support/catch.hpp"
#include "support/geometry.hpp"

using namespace kordis;

namespace {

double thinnest(TetMesh const& mesh) {
  double least = HUGE_VAL;
  for (auto const& tet : mesh.tets)
    least = -worse(-least, -detail::least_altitude(mesh.points, tet));
  return least;
}

double area(TetMesh const& mesh, int tag) {
  double sum = 0;
  for (auto const& [a, b, c] : mesh.surfaces.at(tag).triangles) {
    sum += norm(cross(vec(mesh.points[b]) - vec(mesh.points[a]),
                      vec(mesh.points[c]) - vec(mesh.points[a]))) /
           2;
  }
  return sum;
}

/// Conforming, connected, without holes, and with every boundary face tagged once.
void check_solid(TetMesh const& mesh) {
  std::size_t const boundary = detail::boundary_faces(mesh).size();
  std::size_t const faces = (4 * mesh.tets.size() + boundary) / 2;
  std::size_t const edges = detail::EdgeTable(mesh.points.size(), mesh.tets).ends().size();
  CHECK(mesh.points.size() + faces == 1 + edges + mesh.tets.size());
  std::size_t tagged = 0;
  for (auto const& entry : mesh.surfaces) tagged += entry.second.triangles.size();
  CHECK(tagged == boundary);
  CHECK(thinnest(mesh) > 0);
}

}  // namespace

TEST_CASE("A slab has six tets a cube and six tagged sides", "[mesh]") {
  auto const slab = make_slab({2, 1.4, 0.6}, 0.2);
  CHECK(slab.points.size() == 11 * 8 * 4);
  CHECK(slab.tets.size() == 6 * 10 * 7 * 3);
  CHECK(volume(slab) == Approx(2 * 1.4 * 0.6).epsilon(1e-13));
  CHECK(area(slab, 1) == Approx(2 * 0.6).epsilon(1e-14));
  CHECK(area(slab, 2) == Approx(2 * 1.4).epsilon(1e-14));
  CHECK(area(slab, 6) == Approx(2 * 1.4 * 0.6).epsilon(1e-14));
  check_solid(slab);
}

TEST_CASE("A ventricle's boundary lies on its ellipsoids", "[mesh]") {
  auto const mesh = make_ventricle(1.5, 0.5);
  CHECK(volume(mesh) == Approx(2 * pi / 3 * (16 * 16 * 35 - 11 * 11 * 30)).epsilon(2e-3));
  CHECK(area(mesh, 1) == Approx(pi * (16 * 16 - 11 * 11)).epsilon(2e-3));
  auto const worst = [&](int tag, double across, double along) {
    double error = 0;
    for (auto const& triangle : mesh.surfaces.at(tag).triangles) {
      for (auto const v : triangle) {
        auto const& [x, y, z] = mesh.points[v];
        error = worse(error, std::abs(norm(Vec{x / across, y / across, z / along}) - 1));
      }
    }
    return error;
  };
  CHECK(worst(2, 16, 35) < 1e-11);
  CHECK(worst(3, 11, 30) < 1e-11);
}

TEST_CASE("Generated hearts are solid and free of slivers at any size", "[mesh]") {
  double const edge = GENERATE(5.0, 4.3, 3.7, 3.0, 2.2);
  CAPTURE(edge);
  for (auto const& mesh : {make_ventricle(2 * edge), make_biventricle(edge)}) {
    check_solid(mesh);
    CHECK(thinnest(mesh) > 0.17 * mean_edge_length(mesh));
  }
  auto const mesh = make_biventricle(edge);
  CHECK(mean_edge_length(mesh) == Approx(edge).epsilon(0.05));
  CHECK(mesh.surfaces.size() == 4);
}

TEST_CASE("Refining keeps volume, tags and shape", "[mesh]") {
  auto coarse = make_biventricle(5);
  coarse.tet_tags[3] = 9;
  auto const fine = refine(coarse);
  CHECK(fine.tets.size() == 8 * coarse.tets.size());
  CHECK(volume(fine) == Approx(volume(coarse)).epsilon(1e-12));
  CHECK(std::count(fine.tet_tags.begin() + 24, fine.tet_tags.begin() + 32, 9) == 8);
  for (int tag = 1; tag <= 4; ++tag) {
    CHECK(area(fine, tag) == Approx(area(coarse, tag)).epsilon(5e-14));
    CHECK(fine.surfaces.at(tag).name == coarse.surfaces.at(tag).name);
  }
  check_solid(fine);
  auto const cube = make_slab({1, 1, 1}, 1);
  CHECK(thinnest(refine(refine(refine(cube)))) > 0.7 * thinnest(cube) / 8);
}

TEST_CASE("Generators refuse what they cannot make", "[mesh]") {
  CHECK_THROWS_WITH(make_slab({1, 1, 1}, 0), Says("spacing must be positive"));
  CHECK_THROWS_WITH(make_slab({1, 1, 1}, 1e-6), Says("limit"));
  CHECK_THROWS_WITH(make_biventricle(8), Says("use 5 mm or less"));
  CHECK_THROWS_WITH(make_ventricle(1e-3), Says("limit"));
}
