#include <random>

#include "kordis/mesh/generate.hpp"
#include "kordis/study/modifiers.hpp"
#include "kordis/study/regions.hpp"
#include "support/views.hpp"

using namespace kordis;

namespace {

struct AlongX {
  KORDIS_INLINE double operator()(Vec3<double> const& p) const { return p.x; }
};

std::vector<double> x_at_points(TetMesh const& mesh) {
  std::vector<double> x;
  for (auto const& p : mesh.points) x.push_back(p[0]);
  return x;
}

std::vector<double> x_in_tets(TetMesh const& mesh) {
  std::vector<double> x;
  for (auto const& tet : mesh.tets) {
    x.push_back(0);
    for (auto const v : tet) x.back() += mesh.points[v][0] / 4;
  }
  return x;
}

/// 1 up to x = 2, 0 from x = 6, and nothing below x = 1.
std::vector<double> ramp(std::vector<double> x) {
  for (double& one : x) one = one < 1 ? 0 : std::clamp((6 - one) / 4, 0.0, 1.0);
  return x;
}

}  // namespace

TEMPLATE_TEST_CASE("A grade is the same ramp by position and by a field", "[study]", Plain,
                   FloatRight, Strided) {
  Exec const exec;
  TestType views;
  auto const mesh = make_slab({8, 1, 1}, 1);
  auto const points = views.upload(mesh.points);
  auto const tets = views.template upload<typename TestType::Index>(mesh.tets);
  auto const place = select_all(exec, points, tets);
  keep_inside(exec, points, tets, Box{{1, 0, 0}, {8, 1, 1}}, place);
  auto const strengths = full_strengths(exec, place);
  Grade const falling{6, 2};
  auto at_points = ramp(x_at_points(mesh));
  SECTION("Position") { grade_by_position(exec, points, tets, AlongX{}, falling, strengths); }
  SECTION("A field at points, which may be NaN outside the place") {
    auto field = x_at_points(mesh);
    std::replace(field.begin(), field.end(), 0.0, std::nan(""));
    grade_by_field(exec, tets, views.upload(field), falling, strengths);
  }
  SECTION("A field in tets") {
    grade_by_tet_field(exec, tets, Partition(36), views.upload(x_in_tets(mesh)), falling,
                       strengths);
    auto const in_tets = x_in_tets(mesh);
    std::vector<double> sums(36);
    std::vector<double> counts(36);
    for (std::size_t e = 0; e < mesh.tets.size(); ++e) {
      for (auto const v : mesh.tets[e]) {
        sums[v] += std::clamp((6 - in_tets[e]) / 4, 0.0, 1.0);
        counts[v] += 1;
      }
    }
    for (int v = 0; v < 36; ++v) at_points[v] = mesh.points[v][0] < 1 ? 0 : sums[v] / counts[v];
  }
  CHECK(largest_difference(download(strengths.points), at_points) < 1e-15);
  CHECK(largest_difference(download(strengths.elements), ramp(x_in_tets(mesh))) < 1e-15);
  CHECK_THROWS_WITH(grade_by_field(exec, tets, views.vector(36), Grade{1, 1}, strengths),
                    Says("two different"));
}

TEST_CASE("On a grid a voxel is graded at its centre", "[study]") {
  GridBlock const block({4, 0, 0}, 1);
  auto const strengths = full_strengths(Exec(), select_all(Exec(), block));
  grade_by_position(Exec(), block, AlongX{}, Grade{0, 4}, strengths);
  CHECK(download(strengths.points) == std::vector{0.0, 0.25, 0.5, 0.75, 1.0});
  CHECK(download(strengths.elements) == std::vector{0.125, 0.375, 0.625, 0.875, 0.0});
}

TEMPLATE_TEST_CASE("Modifiers multiply, in any order", "[study]", Plain, FloatRight, Strided) {
  std::mt19937 random(GENERATE(1, 2, 3));
  std::uniform_real_distribution<double> share(0, 1);
  TestType views;
  std::vector<std::pair<double, std::vector<double>>> modifiers;
  std::vector<double> expected(50, 1);
  for (int m = 0; m < 4; ++m) {
    auto& [factor, strength] = modifiers.emplace_back(2 * share(random), std::vector{0.0, 1.0});
    while (strength.size() < expected.size()) strength.push_back(share(random));
    for (std::size_t i = 0; i < expected.size(); ++i) expected[i] *= 1 + strength[i] * (factor - 1);
  }
  std::shuffle(modifiers.begin(), modifiers.end(), random);
  auto const values = views.upload(std::vector<double>(expected.size(), 1));
  for (auto const& [factor, strength] : modifiers)
    apply_modifier(Exec(), views.upload(strength), factor, values);
  CHECK(largest_difference(download(values), expected) < TestType::rounding);
  CHECK(download(values)[0] == 1);
  CHECK_THROWS_WITH(apply_modifier(Exec(), values, -1, values), Says("not negative"));
}

TEST_CASE("A range of a field in tets holds them and their corners", "[study]") {
  Strided views;
  auto const mesh = make_slab({8, 1, 1}, 1);
  auto const tets = views.upload<Strided::Index>(mesh.tets);
  auto const place = select_all(Exec(), views.upload(mesh.points), tets);
  auto field = x_in_tets(mesh);
  for (double& x : field) x = x > 7 ? std::nan("") : 1e-6 * x;
  keep_tets_in_range(Exec(), tets, Partition(36), views.upload(field), 5e-6, 1, place);
  auto const marks = [](std::vector<double> x) {
    for (double& one : x) one = one >= 5 && one <= 7 ? 1 : 0;
    return x;
  };
  CHECK(download(place.points) == marks(x_at_points(mesh)));
  CHECK(download(place.elements) == marks(x_in_tets(mesh)));
}

TEST_CASE("The manual's enhancement uncouples the tissue across its fibers", "[study]") {
  Exec const exec;
  Plain views;
  auto const mesh = make_slab({8, 1, 1}, 1);
  auto const points = views.upload(mesh.points);
  auto const tets = views.upload<std::int32_t>(mesh.tets);
  auto const enhancement = views.upload(x_at_points(mesh));
  Kokkos::View<double* [3], Memory> const scales("scales", 48);
  Kokkos::deep_copy(scales, 1);
  Kokkos::View<int*, Memory> const tet_labels("labels", 48);
  std::vector<TissueProperties> const tissues(1);

  auto const strengths = kordis::full_strengths(exec, kordis::select_all(exec, points, tets));
  kordis::grade_by_field(exec, tets, enhancement, kordis::Grade{2, 6}, strengths);
  for (int across : {1, 2}) {
    auto const column = Kokkos::subview(scales, Kokkos::ALL, across);
    kordis::apply_modifier(exec, strengths.elements, 0.25, column);
  }
  kordis::RegionDiffusivities const diffusivities(exec, tissues, tet_labels, scales);

  Vector const ratios("ratios", 48);
  Kokkos::parallel_for(
      "test::ratios", Kokkos::RangePolicy<Exec>(0, 48),
      KOKKOS_LAMBDA(int e) { ratios(e) = diffusivities(e).z / diffusivities(e).x; });
  auto expected = x_in_tets(mesh);
  for (double& x : expected)
    x = 0.0176062 / 0.1334177 * (1 - 0.75 * std::clamp((x - 2) / 4, 0.0, 1.0));
  CHECK(largest_difference(download(ratios), expected) < 1e-15);
}
