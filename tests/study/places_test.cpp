#include <numeric>
#include <random>

#include "kordis/mesh/generate.hpp"
#include "kordis/study/regions.hpp"
#include "support/views.hpp"

using namespace kordis;

namespace {

double sum(std::vector<double> const& values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}

template <class View>
std::int64_t count_of(View const& view, double value) {
  auto const values = download(view);
  return std::count(values.begin(), values.end(), value);
}

template <class Value>
std::vector<double> at_points(TetMesh const& mesh, Value const& value) {
  std::vector<double> values;
  for (auto const& p : mesh.points) values.push_back(value(p));
  return values;
}

}  // namespace

TEMPLATE_TEST_CASE("Each way to give a place selects the cubes that it should", "[study]", Plain,
                   FloatRight, Strided) {
  Exec const exec;
  TestType views;
  // Eight cubes in a row, of six tets each, between nine planes of four points.
  auto const mesh = make_slab({8, 1, 1}, 1);
  auto const points = views.upload(mesh.points);
  auto const tets = views.template upload<typename TestType::Index>(mesh.tets);
  auto const selection = select_all(exec, points, tets);
  auto const check = [&](double first_plane, double last_plane, int selected_tets) {
    CHECK(download(selection.points) == at_points(mesh, [&](auto const& p) {
            return p[0] >= first_plane && p[0] <= last_plane;
          }));
    CHECK(sum(download(selection.elements)) == selected_tets);
    CHECK(has_elements(exec, Communicator(), selection) == (selected_tets > 0));
  };
  auto const field = [&](auto const& of_x) {
    return views.upload(at_points(mesh, [&](auto const& p) { return of_x(p[0]); }));
  };
  SECTION("Shapes intersect, and their borders count") {
    keep_inside(exec, points, tets, Box{{0, 0, 0}, {5, 1, 1}}, selection);
    keep_inside(exec, points, tets, Box{{2, 0, 0}, {9, 1, 1}}, selection);
    check(2, 5, 18);
    keep_inside(exec, points, tets, Box{{3, 0, 0}, {3, 1, 1}}, selection);
    check(3, 3, 0);
  }
  SECTION("A point has the tags of all tets around it") {
    std::vector<int> tags;
    for (std::size_t e = 0; e < mesh.tets.size(); ++e) tags.push_back(static_cast<int>(10 + e / 6));
    keep_tagged(exec, tets, Partition(36), views.template upload<int>(tags), {13, 12}, selection);
    check(2, 4, 12);
  }
  SECTION("A tet is on a surface if any corner is") {
    keep_marked(exec, tets, field([](double x) { return x == 4; }), selection);
    check(4, 4, 12);
  }
  SECTION("A range holds the tets whose centre it does") {
    // A third of a cube's tets have their centre a quarter of the way along it.
    keep_in_range(exec, tets, field([](double x) { return x / 10; }), 0.20005, 0.43, selection);
    check(2, 4, 14);
    CHECK_THROWS_WITH(keep_in_range(exec, tets, views.vector(5), 0, 1, selection), Says("'field'"));
  }
  SECTION("A sector wraps round, and so does a tet on the seam") {
    auto const angles = field([](double x) { return std::fmod(325 + 10 * x, 360); });
    keep_in_sector(exec, tets, angles, 344, 16, selection);
    check(2, 5, 18);
  }
  SECTION("A tet has the label of its first corner") {
    keep_labelled(exec, tets, field([](double x) { return x; }), {7, 8}, selection);
    check(7, 8, 6);
  }
}

TEMPLATE_TEST_CASE("Scar outlasts later regions, and takes only the cells inside it", "[study]",
                   Plain, FloatRight, Strided) {
  Exec const exec;
  TestType views;
  using Label = std::make_signed_t<typename TestType::Index>;
  auto const blank = [&](std::size_t count) {
    return views.template upload<Label>(std::vector<int>(count));
  };
  Box const scar{{2, 0, 0}, {5, 1, 1}};
  Box const border{{4, 0, 0}, {7, 1, 1}};
  Fibrosis solid;
  solid.share = 1;
  // Both have 36 points, of which the planes at 3 and 4 touch nothing but scar.
  auto const cells = blank(36);

  SECTION("On tets") {
    auto const mesh = make_slab({8, 1, 1}, 1);
    auto const points = views.upload(mesh.points);
    auto const tets = views.template upload<typename TestType::Index>(mesh.tets);
    auto const in = [&](Box const& box) {
      auto const selection = select_all(exec, points, tets);
      keep_inside(exec, points, tets, box, selection);
      return selection.elements;
    };
    auto const labels = blank(48);
    add_fibrosis(exec, points, tets, blank(48), in(scar), solid, labels);
    set_region(exec, in(border), 2, labels);
    remove_cells_in_scar(exec, tets, Partition(36), labels, cells);
    CHECK(count_of(labels, no_tissue) == 18);
    CHECK(count_of(labels, 2) == 12);
  }
  SECTION("On a grid") {
    GridBlock const block({8, 1, 1}, 1);
    auto const in = [&](Box const& box) {
      auto const selection = select_all(exec, block);
      keep_inside(exec, block, box, selection);
      return selection.elements;
    };
    auto const labels = blank(36);
    add_fibrosis(exec, block, in(scar), solid, labels);
    set_region(exec, in(border), 2, labels);
    remove_cells_in_scar(exec, block, labels, cells);
    auto const values = download(labels);
    CHECK(std::vector(values.begin(), values.begin() + 9) ==
          std::vector<double>{0, 0, -1, -1, -1, 2, 2, 0, 0});
    CHECK(count_of(labels, 0) == 31);
    solid.share = 1.5;
    CHECK_THROWS_WITH(add_fibrosis(exec, block, in(scar), solid, labels), Says("from 0 to 1"));
  }
  auto const values = download(cells);
  for (int v = 0; v < 36; ++v) CHECK(values[v] == (v % 9 == 3 || v % 9 == 4 ? no_tissue : 0));
}

TEST_CASE("Fibrosis has its share, is nested in it, and ignores the order of the tets", "[study]") {
  Exec const exec;
  Plain views;
  auto const mesh = make_slab({12, 12, 6}, 1);
  auto const points = views.upload(mesh.points);
  std::mt19937 random(7);
  std::vector<std::int32_t> order(mesh.tets.size());
  std::iota(order.begin(), order.end(), 0);
  // By tet of the mesh, though the kernel sees them in a new order each time.
  auto const pattern = [&](Fibrosis const& fibrosis) {
    std::shuffle(order.begin(), order.end(), random);
    std::vector<Tet> shuffled;
    shuffled.reserve(order.size());
    for (auto const e : order) shuffled.push_back(mesh.tets[e]);
    auto const tets = views.upload<std::int32_t>(shuffled);
    auto const labels = views.upload<std::int32_t>(std::vector<int>(order.size()));
    add_fibrosis(exec, points, tets, views.upload<std::int32_t>(order),
                 select_all(exec, points, tets).elements, fibrosis, labels);
    auto const values = download(labels);
    std::vector<double> taken(order.size());
    for (std::size_t i = 0; i < order.size(); ++i) taken[order[i]] = -values[i];
    return taken;
  };
  for (int trial = 0; trial < 8; ++trial) {
    Fibrosis fibrosis;
    fibrosis.share = 0.1 + 0.001 * static_cast<double>(random() % 700);
    fibrosis.seed = static_cast<int>(random() % 1000);
    fibrosis.size_mm = trial % 2;
    auto const taken = pattern(fibrosis);
    double const draws = fibrosis.size_mm > 0 ? 864 : 5184;
    CHECK(sum(taken) / 5184 ==
          Near(fibrosis.share, 3.5 * std::sqrt(fibrosis.share * (1 - fibrosis.share) / draws)));
    CHECK(pattern(fibrosis) == taken);
    int split_cubes = 0;
    for (std::size_t e = 0; e < taken.size(); ++e) split_cubes += taken[e] != taken[e - e % 6];
    CHECK((split_cubes == 0) == (fibrosis.size_mm > 0));
    fibrosis.share += 0.1;
    auto const more = pattern(fibrosis);
    CHECK(std::equal(taken.begin(), taken.end(), more.begin(), std::less_equal<>()));
    ++fibrosis.seed;
    CHECK(pattern(fibrosis) != more);
  }
}

TEST_CASE("The manual's fibrosis stays in the inner wall", "[study]") {
  Exec const exec;
  Plain views;
  auto const mesh = make_slab({8, 8, 4}, 1);
  auto const points = views.upload(mesh.points);
  auto const tets = views.upload<std::int32_t>(mesh.tets);
  auto const wall_depth = views.upload(at_points(mesh, [](auto const& p) { return p[2] / 4; }));
  Partition const partition(points.extent_int(0));
  auto const cell_labels = views.upload<std::int32_t>(std::vector<int>(mesh.points.size()));
  auto const tet_labels = views.upload<std::int32_t>(std::vector<int>(mesh.tets.size()));
  auto const tet_ids = views.upload<std::int32_t>(std::vector<int>(mesh.tets.size()));

  auto const inner_wall = kordis::select_all(exec, points, tets);
  kordis::keep_in_range(exec, tets, wall_depth, 0, 0.5, inner_wall);
  kordis::set_region(exec, inner_wall.points, 1, cell_labels);

  kordis::Fibrosis patches;
  patches.share = 0.4;
  patches.size_mm = 2;
  kordis::add_fibrosis(exec, points, tets, tet_ids, inner_wall.elements, patches, tet_labels);
  kordis::remove_cells_in_scar(exec, tets, partition, tet_labels, cell_labels);

  CHECK(count_of(cell_labels, 0) == 2 * 81);
  CHECK(count_of(cell_labels, no_tissue) > 0);
  CHECK(count_of(tet_labels, no_tissue) % 48 == 0);
}

TEST_CASE("The pattern of fibrosis does not change", "[study]") {
  Fibrosis fibrosis;
  fibrosis.share = 0.5;
  fibrosis.seed = 3;
  std::string pattern;
  for (int id = 0; id < 32; ++id) pattern += fibrosis.takes(id, {}) ? '#' : '.';
  CHECK(pattern == "..#.....#######.#..##.#.....####");
}

TEST_CASE("Nor does it change where voxels have their centres on the cubes' faces", "[study]") {
  GridBlock const block({10, 0, 0}, 0.4);
  Fibrosis fibrosis;
  fibrosis.share = 0.5;
  fibrosis.size_mm = 0.2;
  Kokkos::View<int*, Memory> const labels("labels", 26);
  add_fibrosis(Exec(), block, select_all(Exec(), block).elements, fibrosis, labels);
  std::string pattern;
  for (double const label : download(labels)) pattern += label == no_tissue ? '#' : '.';
  CHECK(pattern == ".##.###..#.......##....#..");
}

TEST_CASE("An element has its region's diffusivities, and none in scar", "[study]") {
  TissueProperties slow;
  slow.sigma_S_per_m = {0.07, 0.014, 0.014};
  TissueProperties fast;
  fast.sigma_S_per_m = {0.7, 0.14, 0.14};
  Strided views;
  RegionDiffusivities const of(Exec(), {slow, fast}, views.upload<int>(std::vector{1, -1, 0}));
  Vector const along("along", 3);
  Kokkos::parallel_for(
      "test::diffusivities", Kokkos::RangePolicy<Exec>(0, 3),
      KOKKOS_LAMBDA(int e) { along(e) = of(e).x; });
  CHECK(largest_difference(download(along), {0.5, 0, 0.05}) < 1e-15);
}
