#include <algorithm>
#include <numeric>
#include <random>

#include "kordis/fem/assembly.hpp"
#include "kordis/fem/detail/components.hpp"
#include "kordis/fem/transfer.hpp"
#include "kordis/sparse/ellpack.hpp"
#include "support/geometry.hpp"
#include "support/views.hpp"

using namespace kordis;

namespace {

constexpr Vec slope{0.5, -2, 1.25};
double linear(Vec const& p) { return 3 + dot(slope, p); }

struct Oblique {
  KOKKOS_INLINE_FUNCTION SymmetricTensor<double> operator()(std::int64_t /*tet*/) const {
    return {3, 2, 1, 0.5, -0.25, 0.125};
  }
};

double dot_product(std::vector<double> const& a, std::vector<double> const& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

/// A sum that tells the order of its terms. No `shares` means a thread for each point.
template <class Tets>
std::vector<double> ordered_sums(Tets const& tets, std::int64_t points, int shares) {
  Vector const sums("test::sums", points);
  auto const compute = KOKKOS_LAMBDA(std::int64_t e) { return static_cast<double>(e + 1); };
  auto const use = KOKKOS_LAMBDA(std::int64_t v, double term) { sums(v) = sums(v) / 2 + term; };
  if (shares == 0) {
    detail::visit_corners_by_point(Exec(), "test::corners", tets, points, compute, use);
  } else {
    detail::visit_corners_by_share(Exec(), "test::corners", tets, points, compute, use, shares);
  }
  return download(sums);
}

}  // namespace

TEMPLATE_TEST_CASE("Element kernels are exact for linear fields", "[fem]", Plain, FloatRight,
                   Strided) {
  using Real = typename TestType::Real;
  bool const empty = GENERATE(false, true);
  auto const mesh = empty ? TetMesh{} : shaken_box({2, 1.5, 1}, 0.5);
  double const size = empty ? 0 : 3;
  TestType views;
  auto const points = views.upload(mesh.points);
  auto const tets = views.template upload<typename TestType::Index>(mesh.tets);
  auto const values = at_points(mesh, linear);
  auto const field = views.upload(values);

  std::vector<double> slopes;
  std::vector<double> centres;
  for (auto const& tet : mesh.tets) {
    slopes.insert(slopes.end(), {slope.x, slope.y, slope.z});
    centres.push_back(linear(detail::centroid(mesh.points, tet)));
  }
  auto const gradients = views.matrix(mesh.tets.size(), 3);
  tet_gradients(Exec(), points, tets, field, gradients);
  CHECK(largest_difference(download(gradients), slopes) < TestType::rounding);

  auto const means = views.vector(mesh.tets.size());
  h1_to_l2(Exec(), tets, field, means);
  CHECK(largest_difference(download(means), centres) < TestType::rounding);

  auto const averaged = views.matrix(mesh.points.size(), 3);
  l2_to_h1(Exec(), tets, gradients, averaged);
  slopes.resize(3 * mesh.points.size());
  CHECK(largest_difference(download(averaged), slopes) < TestType::rounding);

  auto const mass = views.vector(mesh.points.size());
  lumped_mass(Exec(), points, tets, mass);
  CHECK(dot_product(download(mass), values) ==
        Near(size * linear({1, 0.75, 0.5}), TestType::rounding));

  auto const product = views.vector(mesh.points.size());
  auto const consistent = assemble_mass(Exec(), points, tets);
  multiply(Exec(), consistent, field, product);
  double const mean_square = std::pow(linear({1, 0.75, 0.5}), 2) + (1 + 9 + 1.5625) / 12;
  CHECK(dot_product(download(product), values) ==
        Near(size * mean_square, 10 * TestType::rounding));
  multiply(Exec(), EllpackMatrix<Exec, Real>(Exec(), consistent), field, mass);
  CHECK(largest_difference(download(mass), download(product)) < TestType::rounding);

  auto const stiffness = assemble_stiffness<Real>(Exec(), points, tets, Oblique{});
  multiply(Exec(), stiffness, field, mass);
  CHECK(dot_product(download(mass), values) ==
        Near(size * dot(slope, Oblique{}(0) * slope), 10 * TestType::rounding));
}

TEST_CASE("The stiffness matrix is symmetric, and blind to constants", "[fem]") {
  auto const mesh = shaken_box({3, 2, 2}, 0.25, GENERATE(1U, 2U));
  Plain views;
  auto const points = views.upload(mesh.points);
  auto const tets = views.upload<int>(mesh.tets);
  auto const k = assemble_stiffness(Exec(), points, tets, Oblique{});
  auto const times = [&](std::vector<double> const& x) {
    auto const y = views.vector(x.size());
    multiply(Exec(), k, views.upload(x), y);
    return download(y);
  };
  auto const a = at_points(mesh, [](Vec p) { return std::sin(3 * p.x + p.y * p.z); });
  auto const b = at_points(mesh, [](Vec p) { return std::exp(p.x - p.z) * p.y; });
  CHECK(dot_product(a, times(b)) == Approx(dot_product(b, times(a))).epsilon(1e-14));
  CHECK(largest_difference(times(std::vector(a.size(), 1.0)), std::vector(a.size(), 0.0)) < 2e-14);
  // A race between threads would change the last digits.
  CHECK(download(assemble_stiffness(Exec(), points, tets, Oblique{}).values) == download(k.values));
}

TEST_CASE("Each point meets its tets once and in order, however threads share the work", "[fem]") {
  auto mesh = make_slab({4, 3, 2}, 0.25);
  if (GENERATE(false, true)) std::shuffle(mesh.tets.begin(), mesh.tets.end(), std::mt19937(1));
  std::vector<double> expected(mesh.points.size());
  for (std::size_t e = 0; e < mesh.tets.size(); ++e) {
    for (auto const v : mesh.tets[e]) expected[v] = expected[v] / 2 + static_cast<double>(e + 1);
  }
  auto const points = static_cast<std::int64_t>(expected.size());
  int const shares = GENERATE(0, 1, 2, 7, 3000);
  Strided views;
  CHECK(ordered_sums(views.upload<std::uint64_t>(mesh.tets), points, shares) == expected);
  mesh.tets[700][3] = GENERATE(-1, 17 * 13 * 9);
  CHECK_THROWS_WITH(ordered_sums(views.upload<std::uint64_t>(mesh.tets), points, shares),
                    Says("tet 700 names a point outside"));
}

TEST_CASE("Means at points take all columns in one pass, on a CPU and on a GPU", "[fem]") {
  auto mesh = shaken_box({2, 1.5, 1}, 0.5);
  mesh.points.push_back({9, 9, 9});
  std::size_t const columns = GENERATE(0, 1, 5);
  auto const value = [](std::size_t e, std::size_t c) {
    return static_cast<double>(e * e % 17 + 100 * c);
  };
  std::vector<double> expected(mesh.points.size() * columns);
  auto around = detail::tets_around_points(mesh);
  for (std::size_t k = 0; k < expected.size(); ++k) {
    auto const group = around[k / columns];
    for (auto const e : group) expected[k] += value(e, k % columns);
    expected[k] /= std::max(1.0, static_cast<double>(group.end() - group.begin()));
  }
  Plain views;
  auto const tets = views.upload<int>(mesh.tets);
  auto const in_tets = views.matrix(mesh.tets.size(), columns);
  Plain::fill(in_tets, value);
  auto const means = views.matrix(mesh.points.size(), columns);
  static int passes = 0;
  passes = 0;
  Kokkos::Tools::Experimental::set_begin_parallel_for_callback(
      [](char const* label, std::uint32_t, std::uint64_t*) {
        passes += label == std::string("kordis::fem::sum_around_points") ||
                          label == std::string("kordis::fem::fill_incidence")
                      ? 1
                      : 0;
      });
  l2_to_h1(Exec(), tets, in_tets, means);
  Kokkos::Tools::Experimental::set_begin_parallel_for_callback(nullptr);
  CHECK(passes == 1);
  CHECK(download(means) == expected);
  auto const by_point = views.matrix(mesh.points.size(), columns);
  detail::corner_means_by_point(Exec(), tets, in_tets, by_point);
  CHECK(download(by_point) == expected);
}

TEST_CASE("Connected components get their lowest point's number, and share their flags", "[fem]") {
  // Three copies of a box, with their points interleaved.
  auto const box = make_slab({6, 5, 4}, 0.5);
  std::vector<Tet> tets;
  for (auto const& [a, b, c, d] : box.tets) {
    for (int copy = 0; copy < 3; ++copy)
      tets.push_back({3 * a + copy, 3 * b + copy, 3 * c + copy, 3 * d + copy});
  }
  std::shuffle(tets.begin(), tets.end(), std::mt19937(1));
  std::vector<std::uint8_t> given(3 * box.points.size());
  given[300] = 1;
  given[900] = 128;
  given[601] = 6;
  Plain views;
  auto const count = static_cast<int>(given.size());
  auto const component = detail::connected_components(Exec(), views.upload<int>(tets), count);
  auto const flags = detail::to_device(Exec(), "test::flags", given);
  detail::spread_flags(Exec(), component, Partition(count), flags);
  std::vector<double> lowest;
  std::vector<double> spread;
  for (std::size_t v = 0; v < box.points.size(); ++v) {
    lowest.insert(lowest.end(), {0, 1, 2});
    spread.insert(spread.end(), {129, 6, 0});
  }
  CHECK(download(component) == lowest);
  CHECK(download(flags) == spread);
}

TEST_CASE("Element kernels name what is wrong with a mesh", "[fem]") {
  auto mesh = make_slab({1, 1, 1}, 1);
  Plain views;
  auto const assemble = [&] {
    assemble_stiffness(Exec(), views.upload(mesh.points), views.upload<int>(mesh.tets));
  };
  CHECK_THROWS_WITH(tet_gradients(Exec(), views.upload(mesh.points), views.upload<int>(mesh.tets),
                                  views.vector(7), views.matrix(6, 3)),
                    Says("'field': extent(0) is 7, expected 8"));
  mesh.tets[2] = {0, 1, 2, 3};
  CHECK_THROWS_WITH(assemble(), Says("(0.5, 0.5, 0) has zero volume"));
  mesh.tets[2][1] = 8;
  CHECK_THROWS_WITH(assemble(), Says("tet 2 names a point outside 0 to 7"));
}
