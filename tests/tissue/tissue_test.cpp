#include <numeric>

#include "kordis/cells/make_population.hpp"
#include "kordis/tissue/fem_explicit.hpp"
#include "kordis/tissue/monodomain.hpp"
#include "kordis/tissue/probes.hpp"
#include "support/geometry.hpp"
#include "support/passive.hpp"
#include "support/views.hpp"

using namespace kordis;

namespace {

// With these, a conductivity is a diffusivity.
TissueProperties with_diffusivities(Point const& d) { return {d, 100, 1}; }

template <class Kind = Plain>
struct PassiveTissue {
  using Real = typename Kind::Real;
  TetMesh mesh;
  Kind views;
  double limit_ms = 0;
  Monodomain<Exec, Real> tissue;

  PassiveTissue(TetMesh given, MonodomainOptions const& options, Point const& fiber = {2, 0, 0},
                Point const& sheet = {1, 1, 0})
      : mesh(std::move(given)),
        tissue(Exec(), diffusion(fiber, sheet), make_population<Exec, Real>(Passive{}), options) {}

  Diffusion<Exec, Real> diffusion(Point const& fiber, Point const& sheet) {
    auto result = fem_explicit<Real>(
        Exec(), views.upload(mesh.points), views.template upload<typename Kind::Index>(mesh.tets),
        Partition(mesh.points.size()),
        FiberDiffusivity(with_diffusivities({0.3, 0.2, 0.1}), views.upload(std::vector{fiber}),
                         views.upload(std::vector{sheet})));
    limit_ms = result.stability_limit_ms();
    return result;
  }

  std::vector<double> read(char const* name) {
    auto const out = views.vector(mesh.points.size());
    tissue.read(Exec(), name, out);
    return download(out);
  }

  double integral(std::vector<double> const& field) {
    double sum = 0;
    for (auto const& tet : mesh.tets) {
      for (auto const v : tet)
        sum += field[v] * std::abs(detail::signed_volume(mesh.points, tet)) / 4;
    }
    return sum;
  }
};

}  // namespace

TEST_CASE("A mode decays at its exact rate, to second order in space", "[tissue]") {
  auto const error = [](double spacing) {
    double const dt = 0.1 * spacing * spacing;
    PassiveTissue<> slab(make_slab({1, 1, 1}, spacing), {dt});
    auto const mode = [](Vec p) {
      return std::cos(pi * p.x) * std::cos(2 * pi * p.y) * std::cos(pi * p.z);
    };
    auto const start = at_points(slab.mesh, mode);
    slab.tissue.set_voltage(Exec(), slab.views.upload(start));
    slab.tissue.advance(Exec(), std::llround(0.05 / dt));
    auto squares = slab.read("V");
    for (std::size_t v = 0; v < squares.size(); ++v) {
      squares[v] =
          std::pow(squares[v] - start[v] * std::exp(-(0.3 + 4 * 0.2 + 0.1) * pi * pi * 0.05), 2);
    }
    return std::sqrt(slab.integral(squares));
  };
  CHECK(std::log2(error(0.1) / error(0.05)) == Near(2, 0.15));
}

TEMPLATE_TEST_CASE("Tissue conserves charge, with substeps and pulses off the grid of steps",
                   "[tissue]", Plain, FloatRight, Strided) {
  PassiveTissue<TestType> slab(shaken_box({2, 1, 1}, 0.25), {0.3}, {1, 2, 3}, {0, 1, 0});
  CHECK(slab.tissue.diffusion_substeps() ==
        static_cast<int>(std::ceil(0.3 / (0.95 * slab.limit_ms))));
  CHECK(slab.tissue.diffusion_substeps() > 1);
  Sphere const ball{{0, 0, 0}, 0.6};
  slab.tissue.add_stimulus(Exec(), ball, {0.1, 1, 7});
  slab.tissue.add_stimulus(Exec(), Box{{0, 0, 0}, {2, 1, 1}}, {0.5, 0.05, 20});
  slab.tissue.advance(Exec(), 20);
  auto const given = at_points(slab.mesh, [&](Vec p) { return ball(p) ? 8 : 1; });
  CHECK(largest_difference(slab.read("charge"), given) < TestType::rounding);
  CHECK(slab.integral(slab.read("V")) == Near(slab.integral(given) - 2, 10 * TestType::rounding));

  PassiveTissue<TestType> nothing({}, {});
  nothing.tissue.advance(Exec(), 2);
  CHECK(nothing.read("V").empty());
}

TEST_CASE("The stability limit is safe, and not far from sharp", "[tissue]") {
  auto const mesh = shaken_box({2, 2, 1}, 0.25, GENERATE(1U, 2U, 3U));
  auto const growth = [&](double share_of_limit) {
    PassiveTissue<> slab(mesh, {});
    auto const diffusion = slab.diffusion({1, 1, 0}, {0, 0, 1});
    Vector v("test::v", mesh.points.size());
    Plain::fill(v, [](std::size_t i, std::size_t) { return std::sin(static_cast<double>(i * i)); });
    diffusion.scheme().prepare(Exec(), share_of_limit * slab.limit_ms);
    for (int step = 0; step < 300; ++step) diffusion.scheme().step(Exec(), v);
    return largest_difference(download(v), std::vector(mesh.points.size(), 0.0));
  };
  CHECK(growth(1) < 1);
  CHECK(growth(1.5) > 100);
}

TEST_CASE("Activation is interpolated between steps, and probes between points", "[tissue]") {
  PassiveTissue<> slab(shaken_box({2, 1, 1}, 0.5), {0.02});
  auto const times = slab.views.vector(slab.mesh.points.size());
  slab.tissue.read_activation_ms(Exec(), times);
  CHECK(std::isnan(download(times).front()));
  slab.tissue.add_stimulus(Exec(), Sphere{{}, 10}, {0.1, 1, 7});
  slab.tissue.advance(Exec(), 30);
  slab.tissue.read_activation_ms(Exec(), times);
  CHECK(largest_difference(download(times), std::vector(times.size(), 0.1 + 1.0 / 7)) < 1e-12);

  Probes<Exec> probes{Partition(slab.mesh.points.size())};
  auto const points = slab.views.upload(slab.mesh.points);
  auto const tets = slab.views.upload<int>(slab.mesh.tets);
  probes.add(Exec(), points, tets, {0.3, 0.7, 0.9});
  probes.add(Exec(), points, tets, {2, 1, 1});
  auto const field =
      slab.views.upload(at_points(slab.mesh, [](Vec p) { return p.x + 2 * p.y - p.z; }));
  CHECK(largest_difference(probes.sample(Exec(), field), {0.8, 3}) < 1e-12);
  CHECK_THROWS_WITH(probes.add(Exec(), points, tets, {9, 0, 0}), Says("outside the mesh"));
}

TEST_CASE("Tissue says what is wrong", "[tissue]") {
  auto const mesh = make_slab({1, 1, 1}, 0.25);
  CHECK_THROWS_WITH(PassiveTissue<>(mesh, {100}), Says("stability limit"));
  CHECK_THROWS_WITH(PassiveTissue<>(mesh, {}, {0, 0, 0}), Says("fiber of non-zero length"));
  CHECK_THROWS_WITH(PassiveTissue<>(mesh, {}, {1, 0, 0}, {2, 0, 0}), Says("not parallel"));
  CHECK_THROWS_WITH(diffusivities(with_diffusivities({1, 0, 1})), Says("must be positive"));
  PassiveTissue<> slab(mesh, {0.01});
  CHECK_THROWS_WITH(slab.read("chrage"), Says("did you mean 'charge'"));
  CHECK_THROWS_WITH(slab.tissue.add_stimulus(Exec(), Sphere{{5, 5, 5}, 1}, {}),
                    Says("covers no node"));
  slab.tissue.add_stimulus(Exec(), Sphere{{0.5, 0.5, 0.5}, 0.1}, {0.5, 1, 2e5});
  // A device may still be on its way when `advance` returns.
  CHECK_THROWS_WITH((slab.tissue.advance(Exec(), 500), slab.read("V")),
                    Says("blew up at 0.51 ms in cell 62 at (0.5, 0.5, 0.5)"));
  CHECK(slab.read("V").size() == mesh.points.size());
  CHECK_THROWS_WITH(slab.tissue.advance(Exec(), 1), Says("blew up at 0.51 ms"));

  PassiveTissue<> unstepped(mesh, {});
  unstepped.tissue.set_voltage(Exec(), slab.views.upload(std::vector(mesh.points.size(), 1e4)));
  CHECK_THROWS_WITH(unstepped.read("V"), Says("blew up at 0 ms"));
}
