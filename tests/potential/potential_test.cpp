#include <functional>

#include "kordis/potential/laplace.hpp"
#include "solvers.hpp"
#include "support/voxels.hpp"

using namespace kordis;

namespace {

using Function = std::function<double(Vec const&)>;

struct Trial {
  int dimensions;
  LaplaceDomain domain;
  Function body;
  Function exact;
  bool is_mask = false;

  LaplaceProblem<Exec> pose(double h, std::mt19937& random) const {
    Lattice const box({h, h, dimensions == 2 ? 0 : h}, {1.1, 1.1, 1.1}, random);
    auto const f = box.sample(body);
    if (dimensions == 2 && is_mask) return {Exec(), box.grid, as_mask(below(plane_of(f))), domain};
    if (dimensions == 2) return {Exec(), box.grid, below(plane_of(f)), domain};
    if (is_mask) return {Exec(), box.grid, as_mask(below(f)), domain};
    return {Exec(), box.grid, below(f), domain};
  }

  /// Anywhere in the domain: a third of the points are within a voxel of the unit sphere, and a
  /// third are on it.
  template <class Kind = Plain>
  double largest_error(double h, unsigned seed,
                       MatrixFreeSolver const& solver = gmres_solver()) const {
    std::mt19937 random(seed);
    auto problem = pose(h, random);
    std::vector<double> values;
    for (auto const& node : problem.nodes()) values.push_back(exact(vec(node)));
    auto const report = problem.solve(Exec(), values, solver);
    CHECK((report.converged && report.iterations < 20));

    std::uniform_real_distribution<double> uniform(-1, 1);
    std::vector<Point> points;
    values.clear();
    for (int n = 0; points.size() < 600; ++n) {
      Vec p = 2 * Vec{uniform(random), uniform(random), dimensions == 2 ? 0 : uniform(random)};
      if (n % 3 > 0) p = (1 + (n % 3 == 1 ? h : 1e-6) * uniform(random)) * normalized(p);
      if ((body(p) < 0) != (domain == LaplaceDomain::interior)) continue;
      if (is_mask && std::abs(body(p)) < 0.7 * h) continue;
      points.push_back(point(p));
      values.push_back(exact(p));
    }
    Kind kind;
    auto const found = kind.vector(points.size());
    problem.evaluate(Exec(), kind.upload(points), found);
    return largest_difference(download(found), values);
  }
};

template <class Points>
std::vector<double> at_points_alone(detail::LayerFor<Exec> const& layer,
                                    detail::Array<Vec, Exec> const& slopes, Points const& points) {
  Vector const values("test::values", points.extent(0));
  Kokkos::parallel_for(
      "test::alone", detail::range(Exec(), detail::length(points)), KOKKOS_LAMBDA(std::int64_t i) {
        values(i) = layer.at_point(detail::OneThread{}, detail::load_row<double>(points, i),
                                   detail::device_pointer<Exec>(slopes));
      });
  return download(values);
}

Trial round_body(int dimensions, bool is_interior) {
  if (is_interior)
    return {dimensions, LaplaceDomain::interior, Ball{}, [](Vec const& p) { return p.x; }};
  return {dimensions, LaplaceDomain::exterior, Ball{}, [dimensions](Vec const& p) {
            return (0.25 + 0.75 * p.x / dot(p, p)) / (dimensions == 2 ? 1 : norm(p));
          }};
}

}  // namespace

TEST_CASE("Disks and balls converge, inside and outside, up to the surface", "[potential]") {
  int const dimensions = GENERATE(2, 3);
  Trial const trial = round_body(dimensions, GENERATE(true, false));
  double const h = dimensions == 2 ? 0.05 : 0.125;
  auto const solver =
      driver::make_matrix_free_solver(driver::default_matrix_free_solver, gmres_defaults);
  for (unsigned const seed : {1, 2, 3}) {
    double const error = trial.largest_error(h, seed, solver);
    CHECK(error < (dimensions == 2 ? 0.005 : 0.02));
    CHECK(error < trial.largest_error(2 * h, seed, solver) / 2);
    CHECK(trial.largest_error(h, seed) == Near(error, 3e-6));
  }
}

TEST_CASE("Cavities and separate parts each get a source", "[potential]") {
  int const dimensions = GENERATE(2, 3);
  auto const source = [dimensions](Vec const& r) {
    return dimensions == 2 ? std::log(norm(r)) : 0.5 / norm(r);
  };
  Trial const hollow{dimensions, LaplaceDomain::interior,
                     [](Vec const& p) { return std::abs(norm(p) - 0.75) - 0.25; }, source};
  Ball const left{0.5, {-0.55, 0, 0}};
  Ball const right{0.4, {0.6, 0, 0}};
  Trial const pair{
      dimensions, LaplaceDomain::exterior,
      [=](Vec const& p) { return std::min(left(p), right(p)); },
      [=](Vec const& p) { return source(p - left.centre) - source(p - right.centre); }};
  for (auto const& trial : {hollow, pair})
    CHECK(trial.largest_error(dimensions == 2 ? 0.05 : 0.1, 1) < 0.01);
}

TEST_CASE("A mask will do for the body, and any view for the points", "[potential]") {
  Trial trial = round_body(GENERATE(2, 3), GENERATE(true, false));
  trial.is_mask = true;
  double const error = trial.largest_error(0.125, 1);
  CHECK(error < 0.01);
  CHECK(trial.largest_error<FloatRight>(0.125, 1) == Near(error, 6e-8));
  CHECK(trial.largest_error<Strided>(0.125, 1) == Near(error, 1e-15));
}

TEST_CASE("Teams give what single threads give", "[potential]") {
  std::mt19937 random(3);
  Lattice const box({0.25, 0.25, 0.25}, {1.1, 1.1, 1.1}, random);
  auto const ball = below(box.sample(Ball{}));
  using System = detail::LaplaceSystem<Exec>;
  auto system = GENERATE(false, true) ? System(Exec(), box.grid, as_mask(ball), true, {})
                                      : System(Exec(), box.grid, ball, true, {});
  std::vector<double> values;
  std::vector<Point> points{{3, 0, 0}};
  for (auto const& node : system.nodes()) {
    values.push_back(node[0] * node[1] + node[2]);
    points.push_back(point((values.size() % 2 == 0 ? 0.97 : 0.1) * vec(node)));
  }
  REQUIRE(system.solve(Exec(), values, gmres_solver({1e-13, 100})).converged);
  auto const layer = system.layer();
  Vector const at_nodes("test::at_nodes", values.size());
  detail::layer_at_nodes_in_teams(Exec(), layer, 1, layer.count - 2, at_nodes);
  values[0] = values[values.size() - 2] = values.back() = 0;
  CHECK(largest_difference(download(at_nodes), values) < 1e-12);

  Plain kind;
  auto const targets = kind.upload(points);
  auto const in_teams = kind.vector(points.size());
  detail::layer_at_points_in_teams(Exec(), layer, system.slopes(), targets, in_teams);
  auto found = download(in_teams);
  CHECK(std::isnan(found[0]));
  found[0] = 0;
  std::vector<double> alone = at_points_alone(layer, system.slopes(), targets);
  alone[0] = 0;
  CHECK(largest_difference(found, alone) < 1e-14);
}

TEST_CASE("A ragged wall in thick slices keeps between its boundary values", "[potential]") {
  std::mt19937 random(2);
  Lattice const box({1, 1, 3}, {11, 11, 11}, random);
  std::vector<Point> inside;
  auto const wall = box.sample<std::uint8_t>([&](Vec const& p) {
    bool const is_wall =
        std::abs(norm(p) - 8) < std::uniform_real_distribution<double>(1.3, 2.5)(random);
    if (is_wall) inside.push_back(point(p));
    return is_wall;
  });
  LaplaceProblem problem(Exec(), box.grid, labelled(wall, 1));
  Plain kind;
  auto const found = kind.vector(inside.size());
  auto const solved = [&](Function const& boundary) {
    std::vector<double> values;
    for (auto const& node : problem.nodes()) values.push_back(boundary(vec(node)));
    CHECK(problem.solve(Exec(), values, gmres_solver({1e-4, 50})).converged);
    problem.evaluate(Exec(), kind.upload(inside), found);
    return download(found);
  };
  auto const depth = solved([](Vec const& p) { return norm(p) > 8 ? 1 : 0; });
  CHECK(largest_difference(depth, std::vector<double>(depth.size(), 0.5)) < 0.55);
  std::vector<double> x;
  x.reserve(inside.size());
  for (auto const& p : inside) x.push_back(p[0] / 10);
  CHECK(largest_difference(solved([](Vec const& p) { return p.x / 10; }), x) < 0.01);
}

TEST_CASE("Both solvers restart, stop at their limit and accept zeros", "[potential]") {
  auto const name = GENERATE(as<std::string>{}, "gmres", driver::default_matrix_free_solver);
  auto const product = [](std::vector<double> x) {
    for (std::size_t i = 0; i < x.size(); ++i)
      x[i] = (1.0 + i) * x[i] + (i + 1 < x.size() ? x[i + 1] : 0);
    return x;
  };
  std::vector<double> const ones(1000, 1);
  std::vector<double> x;
  auto const report = driver::make_matrix_free_solver(name, {1e-9, 2000}).solve(product, ones, x);
  CHECK((report.converged && report.iterations > 100));
  CHECK(largest_difference(product(x), ones) < 1e-7);
  CHECK_FALSE(driver::make_matrix_free_solver(name, {1e-9, 5}).solve(product, ones, x).converged);
  CHECK(driver::make_matrix_free_solver(name, {}).solve(product, {0, 0}, x).converged);
  CHECK(x == std::vector<double>{0, 0});
}

TEST_CASE("Open or empty bodies are refused, and points outside the domain are NaN",
          "[potential]") {
  std::mt19937 random(1);
  Trial trial = round_body(2, true);
  auto problem = trial.pose(0.1, random);
  Plain kind;
  auto const points = kind.upload(std::vector<Point>{{0.5, 0, 0}, {1.5, 0, 0}});
  auto const found = kind.vector(2);
  CHECK_THROWS_WITH(problem.evaluate(Exec(), points, found), Says("call solve"));
  CHECK_THROWS_WITH(problem.solve(Exec(), {1, 2}), Says("2 values for"));
  CHECK_THROWS_WITH(problem.solve(Exec(), std::vector<double>(problem.nodes().size(), NAN)),
                    Says("not finite"));
  problem.solve(Exec(), std::vector<double>(problem.nodes().size(), 7));
  problem.evaluate(Exec(), points, found);
  CHECK(download(found)[0] == Near(7, 1e-13));
  CHECK(std::isnan(download(found)[1]));
  trial.body = Ball{1.4};
  CHECK_THROWS_WITH(trial.pose(0.1, random), Says("touches the grid's edge"));
  trial.body = Ball{-1};
  CHECK_THROWS_WITH(trial.pose(0.1, random), Says("no voxels"));
}
