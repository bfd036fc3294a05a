#include "kordis/mesh/pieces.hpp"

#include <map>
#include <numeric>

#include "kordis/mesh/detail/triangle_tree.hpp"
#include "support/catch.hpp"
#include "support/geometry.hpp"

using namespace kordis;

namespace {

Triangle sorted(Triangle triangle) {
  std::sort(triangle.begin(), triangle.end());
  return triangle;
}

/// Gives each slice of a box along x its own copies of its points, up to `noise` away.
TetMesh sliced(TetMesh const& box, double width, double noise, std::mt19937& random) {
  std::uniform_real_distribution<double> shift(-noise, noise);
  TetMesh mesh = box;
  mesh.points.clear();
  std::map<std::pair<int, std::int32_t>, std::int32_t> copies;
  auto const copy_corners = [&](auto& element) {
    int const slice = static_cast<int>(0.999 * detail::centroid(box.points, element).x / width);
    for (auto& v : element) {
      auto const [copy, is_new] = copies.try_emplace({slice, v}, mesh.points.size());
      if (is_new)
        mesh.points.push_back(point(vec(box.points[v]) + Vec{shift(random), shift(random), 0}));
      v = copy->second;
    }
  };
  for (auto& tet : mesh.tets) copy_corners(tet);
  for (auto& entry : mesh.surfaces) {
    for (auto& triangle : entry.second.triangles) copy_corners(triangle);
  }
  return mesh;
}

}  // namespace

TEST_CASE("Welding undoes any slicing, in any pose and unit", "[mesh]") {
  unsigned const seed = GENERATE(range(0U, 12U));
  std::mt19937 random(seed);
  int const slices = 2 + static_cast<int>(seed % 3);
  auto const box = shaken_box({2.0 * slices, 3, 2}, 1, seed);
  auto mesh = sliced(box, 2, seed % 2 == 0 ? 0 : 1e-3, random);
  auto const turn = random_rotation(random);
  double const unit = std::pow(10.0, static_cast<double>(seed) - 6);
  for (auto& p : mesh.points) p = point(unit * rotated(turn, vec(p) + Vec{300, 0, 0}));

  auto const found = find_pieces(mesh);
  REQUIRE(found.pieces.size() == static_cast<std::size_t>(slices));
  CHECK(found.pieces.back().tets == 6 * 2 * 3 * 2);
  CHECK(found.doubled_points.size() == 12U * (slices - 1));

  auto const before = mesh;
  auto const weld = weld_points(mesh);
  CHECK(mesh.points.size() == box.points.size());
  CHECK(weld.kept_tets.size() == box.tets.size());
  CHECK(find_pieces(mesh).pieces.size() == 1);
  CHECK(find_pieces(mesh).doubled_points.empty());
  double farthest = 0;
  for (std::size_t v = 0; v < before.points.size(); ++v) {
    auto const now = weld.point_numbers[v];
    farthest = worse(farthest, norm(vec(before.points[v]) - vec(mesh.points[now])));
    REQUIRE(mesh.points[now] == before.points[weld.kept_points[now]]);
  }
  CHECK(farthest < 3e-3 * unit);
  std::vector<Triangle> tagged;
  std::vector<Triangle> boundary;
  for (auto const& entry : mesh.surfaces) {
    for (auto const& triangle : entry.second.triangles) tagged.push_back(sorted(triangle));
  }
  for (auto const& face : detail::boundary_faces(mesh)) boundary.push_back(sorted(face));
  std::sort(tagged.begin(), tagged.end());
  CHECK(tagged == boundary);
}

TEST_CASE("Welding spares a real gap, and removes tets that lie on others", "[mesh]") {
  auto const cube = make_slab({1, 1, 1}, 1);
  auto const beside = [&](double x) {
    auto mesh = cube;
    for (auto const& p : cube.points) mesh.points.push_back({p[0] + x, p[1], p[2]});
    for (auto const& [a, b, c, d] : cube.tets) mesh.tets.push_back({a + 8, b + 8, c + 8, d + 8});
    mesh.tet_tags.resize(12, 7);
    return mesh;
  };
  CHECK(find_pieces(beside(1.009)).doubled_points == std::vector<std::int32_t>{8, 10, 12, 14});
  auto apart = beside(1.011);
  CHECK(find_pieces(apart).pieces.size() == 2);
  CHECK(weld_points(apart).kept_points.size() == 16);

  auto twice = beside(0);
  CHECK(weld_points(twice).kept_tets == std::vector<std::int32_t>{0, 1, 2, 3, 4, 5});
  CHECK(twice.tets == cube.tets);
  CHECK(twice.tet_tags == cube.tet_tags);

  auto flat = cube;
  flat.points.push_back(cube.points[0]);
  flat.tets.insert(flat.tets.begin(), {0, 8, 1, 2});
  flat.tet_tags.clear();
  weld_points(flat);
  CHECK(flat.tets == cube.tets);
  CHECK(find_pieces({}).pieces.empty());
}

TEST_CASE("The boundary of any heap of tets is the faces that come once", "[mesh]") {
  unsigned const seed = GENERATE(range(0U, 5U));
  std::mt19937 random(seed);
  auto mesh = shaken_box({5, 4, 4}, 1, seed);
  std::shuffle(mesh.tets.begin(), mesh.tets.end(), random);
  mesh.tets.resize(mesh.tets.size() - std::size_t{20} * seed * seed);
  std::map<Triangle, int> uses;
  for (auto const& tet : mesh.tets) {
    for (auto const& [a, b, c] : detail::tet_faces) ++uses[sorted({tet[a], tet[b], tet[c]})];
  }
  std::vector<Triangle> once;
  for (auto const& [face, count] : uses) {
    if (count == 1) once.push_back(face);
  }
  auto faces = detail::boundary_faces(mesh);
  for (auto& face : faces) face = sorted(face);
  CHECK(faces == once);
}

TEST_CASE("The tree finds the distance to a box's boundary, from inside and outside", "[mesh]") {
  Point const size{7, 5, 3};
  auto const mesh = make_slab(size, 0.5);
  auto const faces = detail::boundary_faces(mesh);
  detail::TriangleTree const tree(mesh.points, faces);
  std::mt19937 random(3);
  std::uniform_real_distribution<double> share(-0.5, 1.5);
  double error = 0;
  for (int k = 0; k < 1000; ++k) {
    Point p{};
    Point outside{};
    double depth = HUGE_VAL;
    for (int d = 0; d < 3; ++d) {
      p[d] = share(random) * size[d];
      outside[d] = std::max({-p[d], p[d] - size[d], 0.0});
      depth = std::min({depth, p[d], size[d] - p[d]});
    }
    double const distance = depth > 0 ? depth : norm(vec(outside));
    error = worse(error, std::abs(tree.nearest(vec(p), HUGE_VAL).distance - distance));
    REQUIRE(std::isinf(tree.nearest(vec(p), 0.99 * distance).distance));
  }
  CHECK(error < 1e-13);
}
