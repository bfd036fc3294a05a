#include <numeric>
#include <random>

#include "kordis/fem/assembly.hpp"
#include "kordis/solvers/detail/smoother.hpp"
#include "kordis/solvers/dirichlet.hpp"
#include "kordis/solvers/pcg.hpp"
#ifdef KORDIS_HAVE_TRILINOS
#include "kordis/solvers/muelu.hpp"
#endif
#include "solvers.hpp"
#include "support/geometry.hpp"
#include "support/views.hpp"

using namespace kordis;

namespace {

/// The largest error in solving -laplace u = 3 u for u = sin x sin y sin z + x.
double poisson_error(LinearSolver<Exec> const& solver, double spacing, SolveReport& report,
                     double unit = 1) {
  auto const mesh = make_slab({2, 2, 2}, spacing);
  auto const wave = [](Vec p) { return std::sin(p.x) * std::sin(p.y) * std::sin(p.z); };
  auto const exact = at_points(mesh, [&](Vec p) { return wave(p) + p.x; });
  auto const fixed = at_points(mesh, [](Vec p) {
    return std::min({p.x, p.y, p.z}) == 0 || std::max({p.x, p.y, p.z}) == 2;
  });
  Plain views;
  auto const points = views.upload(mesh.points);
  auto const tets = views.upload<int>(mesh.tets);
  auto const u = views.vector(exact.size());
  lumped_mass(Exec(), points, tets, u);
  auto load = download(u);
  for (std::size_t v = 0; v < load.size(); ++v) load[v] *= unit * 3 * wave(vec(mesh.points[v]));
  Plain::fill(u, [&](std::size_t v, std::size_t) { return unit * fixed[v] * exact[v]; });
  DirichletProblem<Exec> const problem(Exec(), assemble_stiffness(Exec(), points, tets),
                                       Partition(exact.size()), views.upload(fixed), solver);
  report = problem.solve(Exec(), views.upload(load), u);
  auto found = download(u);
  for (auto& value : found) value /= unit;
  return largest_difference(found, exact);
}

}  // namespace

TEST_CASE("Poisson's equation converges at second order with each solver", "[solvers]") {
  std::string const method = GENERATE(from_range(driver::solver_names));
  auto const solver = driver::make_solver(method, {});
  SolveReport report;
  double const coarse = poisson_error(solver, 0.2, report);
  double const fine = poisson_error(solver, 0.1, report);
  CHECK(std::log2(coarse / fine) == Near(2, 0.1));
  CHECK(report.converged);
  CHECK(report.relative_residual <= 1e-8);
  if (method == "muelu") CHECK(report.iterations < 20);

  poisson_error(driver::make_solver(method, {1e-12, 2}), 0.1, report);
  CHECK_FALSE(report.converged);
  CHECK(report.iterations == 2);
  CHECK(poisson_error(solver, 2, report) == 0);  // no point is free
}

TEST_CASE("A solve does not depend on the unit of its unknown", "[solvers]") {
  std::string const method = GENERATE(from_range(driver::solver_names));
  auto const solver = driver::make_solver(method, {});
  SolveReport plain;
  double const error = poisson_error(solver, 0.2, plain);
  for (double const unit : {1e-60, 1e60}) {
    SolveReport scaled;
    CHECK(poisson_error(solver, 0.2, scaled, unit) == Near(error, 1e-8));
    CHECK(scaled.iterations == plain.iterations);
  }
}

TEST_CASE("A prepared solver takes a guess and a null space", "[solvers]") {
  std::string const method = GENERATE(from_range(driver::solver_names));
  CAPTURE(method);
  // Two boxes that do not touch have two constants in their null space.
  auto mesh = shaken_box({2, 1, 1}, 0.2);
  auto const n = static_cast<std::int32_t>(mesh.points.size());
  for (std::int32_t v = 0; v < n; ++v)
    mesh.points.push_back(point(vec(mesh.points[v]) + Vec{3, 0, 0}));
  for (auto const& [a, b, c, d] : std::vector(mesh.tets))
    mesh.tets.push_back({a + n, b + n, c + n, d + n});
  Plain views;
  DistributedMatrix const a(
      Exec(), assemble_stiffness(Exec(), views.upload(mesh.points), views.upload<int>(mesh.tets)),
      Partition(2 * n));
  NullSpace<Exec> const constants("test::constants", 2 * n, 2);
  Plain::fill(constants, [&](std::int32_t v, std::size_t k) { return k == 0 || v < n ? 3 : 0; });
  auto const method_of = driver::make_solver(method, {1e-11});
  auto const solver = method_of.prepare(Exec(), a, constants);

  auto exact = at_points(mesh, [](Vec p) { return std::sin(p.x) * p.y; });
  for (auto const first : {exact.begin(), exact.begin() + n}) {
    double const mean = std::accumulate(first, first + n, 0.0) / n;
    std::for_each(first, first + n, [&](double& value) { value -= mean; });
  }
  Vector const rhs("test::rhs", 2 * n);
  Vector const x("test::x", 2 * n);
  multiply(Exec(), a.local(), views.upload(exact), rhs);
  auto const consistent = download(rhs);
  Plain::fill(rhs, [&](std::size_t v, std::size_t) { return consistent[v] + 0.5; });
  Kokkos::deep_copy(x, std::nan(""));
  auto const cold = solver->solve(Exec(), rhs, x, InitialGuess::zero);
  CHECK(cold.converged);
  CHECK(largest_difference(download(x), exact) < 1e-10);
  CHECK(download(rhs)[0] == consistent[0] + 0.5);

  Plain::fill(x, [&](std::size_t v, std::size_t) { return exact[v] + 1 + 1e-8 * std::sin(v); });
  auto const warm = solver->solve(Exec(), rhs, x, InitialGuess::given);
  CHECK(warm.converged);
  CHECK(3 * warm.iterations < 2 * cold.iterations);
  CHECK(largest_difference(download(x), exact) < 1e-9);

  CHECK(solver->solve(Exec(), Vector("test::zero", 2 * n), x, InitialGuess::given).converged);
  CHECK(largest_difference(download(x), std::vector(2 * n, 0.0)) == 0);
  CHECK_THROWS_WITH(solver->solve(Exec(), rhs, Vector("test::short", n), InitialGuess::zero),
                    Says("'solution'"));
  Plain::fill(constants, [](std::size_t, std::size_t k) { return 1 + k; });
  CHECK_THROWS_WITH(method_of.prepare(Exec(), a, constants),
                    Says("null vector 1 is zero, or depends"));
  Plain::fill(constants, [](std::size_t v, std::size_t) { return v; });
  CHECK_THROWS_WITH(method_of.prepare(Exec(), a, constants), Says("does not take null vector 0"));
}

#ifdef KORDIS_HAVE_TRILINOS
TEST_CASE("MueLu's Kokkos factories, which GPUs use, do as well as its serial ones", "[solvers]") {
  Teuchos::ParameterList parameters;
  if (GENERATE(false, true)) parameters.set("smoother: type", "CHEBYSHEV");
  SolveReport serial;
  SolveReport report;
  double const error = poisson_error(muelu_solver({}, parameters), 0.1, serial);
  parameters.set("use kokkos refactor", true);
  CHECK(poisson_error(muelu_solver({}, parameters), 0.1, report) == Near(error, 1e-7));
  CHECK(report.converged);
  CHECK(report.iterations < 2 * serial.iterations);
}
#endif

TEST_CASE("The smoother is symmetric, and knows the spectrum of a grid's Laplacian", "[solvers]") {
  auto const mesh = make_slab({2, 2, 2}, 0.2);
  Plain views;
  Partition const partition(mesh.points.size());
  auto const rows = detail::collect_rows(
      Exec(), assemble_stiffness(Exec(), views.upload(mesh.points), views.upload<int>(mesh.tets)),
      partition, detail::owned_points(partition, [](std::int32_t v) { return v > 0; }));
  detail::ChebyshevSmoother<Exec> smoother(Exec(), rows, 2);
  // The true value is just under 2, and the smoother allows for a tenth more than it finds.
  CHECK(smoother.largest_eigenvalue() == Near(1.9, 0.1));

  std::mt19937 random(1);
  std::vector<double> given[2];
  std::vector<double> smoothed[2];
  for (int k = 0; k < 2; ++k) {
    for (int row = 0; row < rows.rows(); ++row)
      given[k].push_back(std::normal_distribution<double>()(random));
    auto const result = Vector("test::result", rows.rows());
    smoother.before(Exec(), detail::to_device(Exec(), "test::given", given[k]), result);
    smoother.after(Exec(), result, result);  // the identity stands for the coarse levels
    smoothed[k] = download(result);
  }
  auto const pairing = [&](int a, int b) {
    return std::inner_product(given[a].begin(), given[a].end(), smoothed[b].begin(), 0.0);
  };
  CHECK(pairing(0, 1) / pairing(1, 0) == Near(1, 1e-4));
}
