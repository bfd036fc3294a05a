#include "kordis/ecg/lead_field.hpp"

#include <numeric>
#include <random>

#include "rough_slab.hpp"
#include "support/views.hpp"

using namespace kordis;

namespace {

Point const size{6, 4, 3};
TissueProperties const properties{{0.3, 0.1, 0.1}};
double const bath_factor = 1 / (4 * detail::pi * LeadFieldOptions().bath_S_per_m);

/// The integral of 1 / r over the box's section at `level` along `axis`, in closed form.
double section_potential(int axis, double level, Point const& electrode) {
  int const u = (axis + 1) % 3;
  int const v = (axis + 2) % 3;
  double const z = std::abs(level - electrode[axis]) + 1e-12;
  auto const primitive = [&](double x, double y) {
    return x * std::asinh(y / std::hypot(x, z)) + y * std::asinh(x / std::hypot(y, z)) -
           z * std::atan(x * y / (z * std::hypot(x, y, z)));
  };
  double const x = -electrode[u];
  double const y = -electrode[v];
  return primitive(x + size[u], y + size[v]) - primitive(x, y + size[v]) -
         primitive(x + size[u], y) + primitive(x, y);
}

template <class Voltage>
double potential(std::vector<double> const& weights, std::vector<Point> const& points,
                 Voltage const& voltage) {
  double sum = 0;
  for (std::size_t v = 0; v < points.size(); ++v) sum += weights[v] * voltage(points[v]);
  return sum;
}

template <class Kind = Plain>
std::vector<double> on_tets(TetMesh const& mesh, Point const& fiber, Point const& electrode,
                            LeadFieldOptions const& options) {
  Kind views;
  auto const weights = views.vector(mesh.points.size());
  lead_field(Exec(), views.upload(mesh.points),
             views.template upload<typename Kind::Index>(mesh.tets),
             FiberDiffusivity(properties, views.upload(std::vector{fiber})), properties, electrode,
             weights, options);
  return download(weights);
}

std::vector<double> on_grid(GridBlock const& block, Point const& fiber, Point const& electrode,
                            LeadFieldOptions const& options) {
  Vector const weights("weights", block.partition().local_points());
  lead_field(Exec(), block, HelixDiffusivity(properties, fiber), properties, electrode, weights,
             options);
  return download(weights);
}

std::vector<Point> points_of(GridBlock const& block) {
  auto const values = download(block.points(Exec()));
  std::vector<Point> points;
  for (std::size_t i = 0; i < values.size(); i += 3)
    points.push_back({values[i], values[i + 1], values[i + 2]});
  return points;
}

/// The mean of a function over a ball, by the midpoint rule.
template <class Function>
double mean_in_ball(Point const& centre, double radius_mm, Function const& function) {
  constexpr int n = 24;
  double sum = 0;
  int count = 0;
  for (int i = 0; i < n * n * n; ++i) {
    auto const at = [&](int stride) { return radius_mm * (2 * (i / stride % n) + 1 - n) / n; };
    if (std::hypot(at(1), at(n), at(n * n)) > radius_mm) continue;
    sum += function(Point{centre[0] + at(1), centre[1] + at(n), centre[2] + at(n * n)});
    ++count;
  }
  return sum / count;
}

LeadFieldOptions with_radius(double radius_mm) {
  LeadFieldOptions options;
  options.electrode_radius_mm = radius_mm;
  return options;
}

}  // namespace

TEMPLATE_TEST_CASE("A uniform current's potential is exact wherever the electrode lies", "[study]",
                   Plain, FloatRight, Strided) {
  // V = x with fibers at 45 degrees drives the current (0.2, 0.1, 0), whose sources are the faces.
  auto const mesh = rough_slab(size, 1, 4);
  GridBlock const block(size, 0.5);
  std::vector<Point> electrodes{mesh.points[60], {2, 0, 1}, {0, 0, 0}, {6, 2.2, 1.3}, {40, 9, -7}};
  std::mt19937 random(6);
  while (electrodes.size() < 12) {
    auto& electrode = electrodes.emplace_back();
    for (int d = 0; d < 3; ++d)
      electrode[d] = (size[d] + 2) * static_cast<double>(random()) * 0x1p-32 - 1;
  }
  for (auto const& electrode : electrodes) {
    double const radius_mm = 0.1;
    double const exact = mean_in_ball(electrode, radius_mm, [](Point const& p) {
      auto const across = [&](int axis) {
        return section_potential(axis, 0, p) - section_potential(axis, size[axis], p);
      };
      return bath_factor * (0.2 * across(0) + 0.1 * across(1));
    });
    auto const voltage = [](Point const& p) { return p[0] - 3; };
    auto const small = with_radius(radius_mm);
    INFO(detail::vec(electrode));
    CHECK(potential(on_tets<TestType>(mesh, {1, 1, 0}, electrode, small), mesh.points, voltage) ==
          Approx(exact).epsilon(0.003).margin(1e-4));
    CHECK(potential(on_grid(block, {1, 1, 0}, electrode, small), points_of(block), voltage) ==
          Approx(exact).epsilon(0.003).margin(1e-4));
  }
}

TEST_CASE("A front one element thick gives the potential of two charged plates", "[study]") {
  auto const mesh = make_slab(size, 0.5);
  GridBlock const block(size, 0.5);
  auto const voltage = [](Point const& p) { return p[0] < 3.25 ? 20 : -80; };
  auto const exact = [](Point const& electrode) {
    return bath_factor * 0.3 * 200 *
           (section_potential(0, 3.5, electrode) - section_potential(0, 3, electrode));
  };
  for (Point const electrode : {Point{3, 2, 3}, {3.4, 1.75, 3}, {3.5, 2, 1}, {9, 1, 1}}) {
    for (double const radius_mm : {0.1, 1.0}) {
      INFO(detail::vec(electrode) << ", radius " << radius_mm);
      auto const ball = with_radius(radius_mm);
      auto const right = Approx(mean_in_ball(electrode, radius_mm, exact)).epsilon(0.005);
      CHECK(potential(on_tets(mesh, {1, 0, 0}, electrode, ball), mesh.points, voltage) == right);
      CHECK(potential(on_grid(block, {1, 0, 0}, electrode, ball), points_of(block), voltage) ==
            right);
    }
  }
}

TEST_CASE("A line counts as 1 mm^2, and a resting one is silent", "[study]") {
  GridBlock const line({8, 0, 0}, 0.5);
  auto const weights = on_grid(line, {1, 0, 0}, {11, 4, 0}, {});
  CHECK(potential(weights, points_of(line), [](Point const& p) { return p[0]; }) ==
        Approx(bath_factor * 0.3 * (1 / std::hypot(11, 4) - 0.2)).epsilon(0.001));
  CHECK(std::accumulate(weights.begin(), weights.end(), 0.0) == Near(0, 1e-16));
  CHECK_THROWS_WITH(on_grid(line, {1, 0, 0}, {}, with_radius(0)), Says("electrode_radius_mm"));
  CHECK_THROWS_WITH(on_grid(line, {1, 0, 0}, {std::nan(""), 0, 0}, {}), Says("an electrode is at"));
}
