#include <numeric>

#include "kordis/cells/make_population.hpp"
#include "kordis/solvers/pcg.hpp"
#include "kordis/tissue/fem_crank_nicolson.hpp"
#include "kordis/tissue/fem_explicit.hpp"
#include "kordis/tissue/finite_differences.hpp"
#include "kordis/tissue/finite_volumes.hpp"
#include "kordis/tissue/from_matrices.hpp"
#include "kordis/tissue/monodomain.hpp"
#include "models.hpp"
#include "support/geometry.hpp"
#include "support/views.hpp"

using namespace kordis;

namespace {

constexpr std::array schemes{"fem-explicit", "fem-cn", "fem-cn-lumped", "fv", "fd", "grid-cn"};

/// 8 to 1, with a fiber that is oblique to every axis and turns with height.
HelixDiffusivity oblique() { return {{{1, 0.125, 0.125}, 100, 1}, {1, 2, 1}, {0, 0, 1}, 60}; }

template <class Points, class Tets>
struct AtCentres {
  HelixDiffusivity field;
  Points points;
  Tets tets;
  KOKKOS_INLINE_FUNCTION SymmetricTensor<double> operator()(std::int64_t e) const {
    return field(detail::tet_centre(points, tets, e));
  }
};

/// A scheme on a box, with each cell's position and mass on the host.
template <class Kind = Plain>
struct Box3 {
  using Real = typename Kind::Real;
  std::vector<double> mass;
  Diffusion<Exec, Real> diffusion;
  std::vector<Vec> positions;
  Kokkos::View<Real*, Memory> v;

  Box3(std::string const& scheme, Point const& size, double spacing,
       HelixDiffusivity const& field = oblique())
      : diffusion(make(scheme, size, spacing, field)),
        positions(detail::to_host(Exec(), diffusion.scheme().layout().positions)),
        v("test::v", positions.size()) {}

  Diffusion<Exec, Real> make(std::string const& scheme, Point const& size, double spacing,
                             HelixDiffusivity const& field) {
    auto const solver = pcg_solver<Exec>({1e-12});
    if (scheme == "fd" || scheme == "grid-cn") {
      GridBlock const block(size, spacing);
      mass = download(detail::assemble_grid(Exec(), block.shape(), field, 0).lumped_mass);
      return scheme == "fd" ? finite_differences<Real>(Exec(), block, field)
                            : fem_crank_nicolson<Real>(Exec(), block, field, solver);
    }
    auto const mesh = size[0] > 0 ? shaken_box(size, spacing) : TetMesh{};
    Kind views;
    auto const points = views.upload(mesh.points);
    auto const tets = views.template upload<typename Kind::Index>(mesh.tets);
    Partition const one(points.extent_int(0));
    AtCentres<decltype(points), decltype(tets)> const tensor{field, points, tets};
    if (scheme == "fv") {
      for (auto const& tet : mesh.tets)
        mass.push_back(std::abs(detail::signed_volume(mesh.points, tet)));
      return finite_volumes<Real>(Exec(), points, tets, one, tensor, {300});
    }
    Vector const lumped("test::mass", mesh.points.size());
    lumped_mass(Exec(), points, tets, lumped);
    mass = download(lumped);
    if (scheme == "fem-explicit") return fem_explicit<Real>(Exec(), points, tets, one, tensor);
    return fem_crank_nicolson<Real>(
        Exec(), points, tets, one, tensor, solver,
        scheme == "fem-cn" ? MassMatrix::consistent : MassMatrix::lumped);
  }

  double integral(std::vector<double> const& values) const {
    return std::inner_product(values.begin(), values.end(), mass.begin(), 0.0);
  }
};

/// The manufactured u is flat at the boundary, so that no tensor drives a flux through it. A source
/// cancels its diffusion, and the error is how far the scheme lets it drift.
double drift(std::string const& scheme, Point const& size, double spacing) {
  auto const u = [&](Vec const& p) {
    double product = 1;
    for (int d = 0; d < 3; ++d) product *= size[d] > 0 ? std::pow(std::sin(pi * p[d]), 2) : 1;
    return product;
  };
  auto const slope = [&](auto const& f, Vec const& p, int d) {
    Vec const h{d == 0 ? 1e-4 : 0, d == 1 ? 1e-4 : 0, d == 2 ? 1e-4 : 0};
    return size[d] > 0 ? (f(p + h) - f(p - h)) / 2e-4 : 0;
  };
  auto const flux = [&](Vec const& p) {
    return oblique()(p) * Vec{slope(u, p, 0), slope(u, p, 1), slope(u, p, 2)};
  };
  Box3<> box(scheme, size, spacing);
  std::vector<double> exact;
  std::vector<double> source;
  for (auto const& p : box.positions) {
    exact.push_back(u(p));
    source.push_back(0);
    for (int d = 0; d < 3; ++d)
      source.back() -= slope([&](Vec const& q) { return flux(q)[d]; }, p, d);
  }
  double const end = 0.01;
  int const steps = static_cast<int>(
      std::ceil(end / std::min(0.9 * box.diffusion.stability_limit_ms(), 0.1 * spacing * spacing)));
  box.diffusion.scheme().prepare(Exec(), end / steps);
  auto values = exact;
  for (int step = 0; step < steps; ++step) {
    Plain::fill(box.v,
                [&](std::size_t i, std::size_t) { return values[i] + end / steps * source[i]; });
    box.diffusion.scheme().step(Exec(), box.v);
    values = download(box.v);
  }
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = std::pow(values[i] - exact[i], 2);
  return std::sqrt(box.integral(values));
}

}  // namespace

TEST_CASE("Each scheme is of second order on a manufactured anisotropic problem", "[tissue]") {
  std::string const scheme = GENERATE(from_range(schemes));
  std::vector<Point> sizes{{1, 1, 1}};
  if (scheme == "fd" || scheme == "grid-cn") sizes.insert(sizes.end(), {{1, 1, 0}, {1, 0, 0}});
  for (auto const& size : sizes) {
    CAPTURE(scheme, size[1], size[2]);
    CHECK(std::log2(drift(scheme, size, 1.0 / 12) / drift(scheme, size, 1.0 / 24)) == Near(2, 0.2));
  }
}

TEMPLATE_TEST_CASE("Each scheme conserves charge as it smooths", "[tissue]", Plain, FloatRight,
                   Strided) {
  std::string const scheme = GENERATE(from_range(schemes));
  CAPTURE(scheme);
  Box3<TestType> box(scheme, {1.5, 1, 1}, 0.25);
  Plain::fill(box.v,
              [](std::size_t i, std::size_t) { return std::sin(static_cast<double>(i * i)); });
  double const charge = box.integral(download(box.v));
  box.diffusion.scheme().prepare(Exec(), std::min(0.9 * box.diffusion.stability_limit_ms(), 0.01));
  for (int step = 0; step < 200; ++step) box.diffusion.scheme().step(Exec(), box.v);
  CHECK(box.integral(download(box.v)) == Near(charge, 1e-12 + TestType::rounding));
  CHECK(largest_difference(download(box.v), std::vector(box.v.size(), charge / 1.5)) < 0.3);
  if (scheme == "fv") CHECK(box.diffusion.matrix_entries() <= 17 * box.diffusion.cells());

  if (scheme == "fd" || scheme == "grid-cn") return;
  Box3<TestType> nothing(scheme, {}, 1);
  nothing.diffusion.scheme().prepare(Exec(), 1);
  nothing.diffusion.scheme().step(Exec(), nothing.v);
  CHECK(nothing.diffusion.cells() == 0);
}

TEST_CASE("Strang splitting with second-order parts is of second order in time", "[tissue]") {
  GridBlock const line({2, 0, 0}, 0.1);
  auto const voltage = [&](double dt_ms, Splitting splitting) {
    Monodomain tissue(Exec(),
                      fem_crank_nicolson(Exec(), line, HelixDiffusivity({{1, 1, 1}}, {1, 0, 0}),
                                         pcg_solver<Exec>({1e-13})),
                      driver::models().find("tp06-epi").population({CellMethod::grl2, false}),
                      {dt_ms, 0, 100, splitting});
    // Above -40 mV, where the sodium gates' equations jump.
    Vector const v("test::v", 21);
    Plain::fill(v, [](std::size_t i, std::size_t) {
      return -20 + 15 * std::cos(pi * static_cast<double>(i) / 10);
    });
    tissue.set_voltage(Exec(), v);
    tissue.advance(Exec(), std::llround(0.4 / dt_ms));
    tissue.read(Exec(), "V", v);
    return download(v);
  };
  auto const exact = voltage(2e-4, Splitting::strang);
  auto const order = [&](Splitting splitting) {
    return std::log2(largest_difference(voltage(4e-3, splitting), exact) /
                     largest_difference(voltage(2e-3, splitting), exact));
  };
  CHECK(order(Splitting::strang) == Near(2, 0.1));
  CHECK(order(Splitting::godunov) < 1.5);
}

TEST_CASE("A caller's matrices give the diffusion that ours give, or are refused", "[tissue]") {
  GridBlock const block({1.5, 1, 1}, 0.25);
  auto const points = block.points(Exec());
  bool const implicit = GENERATE(false, true);
  auto const given = detail::assemble_grid(Exec(), block.shape(), oblique(),
                                           implicit ? detail::at_gauss_points : 0);
  auto const make = [&](CsrMatrix<Exec> const& stiffness) {
    return implicit ? implicit_diffusion(Exec(), points, block.partition(), stiffness, given.mass,
                                         pcg_solver<Exec>({1e-12}))
                    : explicit_diffusion(Exec(), points, block.partition(), stiffness,
                                         given.lumped_mass);
  };
  auto const smoothed = [&](Diffusion<Exec> const& diffusion) {
    Vector v("test::v", points.extent(0));
    Plain::fill(v, [](std::size_t i, std::size_t) { return std::sin(static_cast<double>(i * i)); });
    diffusion.scheme().prepare(Exec(), 0.005);
    for (int step = 0; step < 5; ++step) diffusion.scheme().step(Exec(), v);
    return download(v);
  };
  auto const ours = smoothed(Box3<>(implicit ? "grid-cn" : "fd", {1.5, 1, 1}, 0.25).diffusion);
  for (int again = 0; again < 2; ++again)
    CHECK(largest_difference(smoothed(make(given.stiffness)), ours) < 1e-14);

  auto const values = download(given.stiffness.values);
  auto const changed = [&](auto const& value) {
    Vector const other("test::values", values.size());
    Plain::fill(other, [&](std::size_t k, std::size_t) { return value(k); });
    return make({given.stiffness.offsets, given.stiffness.columns, other});
  };
  CHECK_THROWS_WITH(changed([&](auto k) { return -values[k]; }), Says("not negative"));
  CHECK_THROWS_WITH(changed([&](auto k) { return values[k] + (k == 0 ? 0.01 : 0); }),
                    Says("row 0 must sum to zero"));
  CHECK_THROWS_WITH(changed([&](auto k) { return values[k] * (k < 8 ? 2 : 1); }),
                    Says("symmetric"));
  CHECK_THROWS_WITH(changed([&](auto k) { return k == 9 ? std::nan("") : values[k]; }),
                    Says("row 1 must have finite"));
  Kokkos::deep_copy(implicit ? given.mass.values : given.lumped_mass, 0.0);
  CHECK_THROWS_WITH(make(given.stiffness), Says("has a lumped mass of 0"));
}

TEST_CASE("Schemes refuse what they cannot do", "[tissue]") {
  HelixDiffusivity const extreme({{1, 0.002, 0.002}, 100, 1}, {1, 2, 3}, {0, 0, 1}, 300);
  CHECK_THROWS_WITH(Box3<>("fv", {1, 1, 1}, 0.125, extreme), Says("unstable on this mesh"));
  CHECK_THROWS_WITH(Box3<>("fd", {1, 1, 0}, 0.5, HelixDiffusivity({}, {0, 0, 0})),
                    Says("fiber of non-zero length"));
  CHECK_THROWS_WITH(GridBlock({1, 1, 1}, 0.5, {}, {1, 2}), Says("2 shares for 1 ranks"));
}
