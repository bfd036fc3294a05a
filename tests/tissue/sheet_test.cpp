#include <numeric>

#include "kordis/cells/make_population.hpp"
#include "kordis/fem/assembly.hpp"
#include "kordis/fem/transfer.hpp"
#include "kordis/solvers/pcg.hpp"
#include "kordis/tissue/fem_crank_nicolson.hpp"
#include "kordis/tissue/fem_explicit.hpp"
#include "kordis/tissue/monodomain.hpp"
#include "kordis/tissue/sheet_directions.hpp"
#include "support/passive.hpp"
#include "support/sheets.hpp"
#include "support/views.hpp"

using namespace kordis;

namespace {

struct UnitDiffusivity {
  KOKKOS_FUNCTION SymmetricTensor<double> operator()(std::int64_t /*e*/) const {
    return {1, 1, 1, 0, 0, 0};
  }
};

std::vector<double> diffuse(TetMesh const& mesh, std::vector<double> const& start, double time_ms,
                            int steps, bool is_implicit, CrossSections const& sections = {}) {
  Plain views;
  auto const points = views.upload(mesh.points);
  auto const elements = views.upload<int>(mesh.tets);
  Partition const whole(mesh.points.size());
  Monodomain<Exec> tissue(
      Exec(),
      is_implicit ? fem_crank_nicolson(Exec(), points, elements, whole, UnitDiffusivity{},
                                       pcg_solver<Exec>({1e-12}), MassMatrix::consistent, sections)
                  : fem_explicit(Exec(), points, elements, whole, UnitDiffusivity{},
                                 MassMatrix::lumped, sections),
      make_population(Passive()), {time_ms / steps});
  auto const voltage = views.upload(start);
  tissue.set_voltage(Exec(), voltage);
  tissue.advance(Exec(), steps);
  tissue.read(Exec(), "V", voltage);
  return download(voltage);
}

}  // namespace

TEST_CASE("A spherical harmonic decays with an error of second order", "[tissue]") {
  bool const is_implicit = GENERATE(false, true);
  auto const error = [&](int level) {
    auto const mesh = sphere_of_triangles(5, level);
    auto const start = at_points(mesh, [](Vec const& p) { return p.x * p.y + 0.5 * p.y * p.z; });
    auto const found =
        diffuse(mesh, start, 2, is_implicit ? 1 << level : 1 << 2 * level, is_implicit);
    double sum = 0;
    for (std::size_t v = 0; v < start.size(); ++v)
      sum += std::pow(found[v] - std::exp(-6 * 2 / 25.0) * start[v], 2);
    return std::sqrt(sum / static_cast<double>(start.size()));
  };
  CHECK(std::log2(error(4) / error(5)) == Near(2, 0.1));
}

TEST_CASE("Two sheets that a segment joins share their charge by their volumes", "[tissue]") {
  bool const is_implicit = GENERATE(false, true);
  auto mesh = flat_sheet(2, 2, 1);
  for (int v = 0; v < 9; ++v) mesh.points.push_back({2 * mesh.points[v][0], mesh.points[v][1], 3});
  for (auto const& [a, b, c, d] : flat_sheet(2, 2, 1).tets)
    mesh.tets.push_back({a + 9, b + 9, c + 9, d + 9});
  mesh.tets.push_back({0, 9, 9, 9});
  auto const start = at_points(mesh, [](Vec const& p) { return p.z == 0 ? -10 : 0; });
  // Of 2 + 4 + 6 cubic millimetres, the lower sheet and half the segment have the charge.
  auto const found = diffuse(mesh, start, 200, 2000, is_implicit, {0.5, 2});
  CHECK(largest_difference(found, std::vector(18, -10 * 5 / 12.0)) < 1e-7);
}

TEMPLATE_TEST_CASE("Gradients and fibers lie in their triangles", "[tissue]", Plain, FloatRight,
                   Strided) {
  auto mesh = flat_sheet(3, 2, 1);
  for (auto& p : mesh.points) p[2] = p[0];
  TestType views;
  auto const points = views.upload(mesh.points);
  auto const triangles = views.template upload<typename TestType::Index>(triangles_of(mesh));
  auto const fiber = views.matrix(12, 3);
  tet_gradients(Exec(), points, triangles,
                views.upload(at_points(mesh, [](Vec const& p) { return 2 * p.z + p.y; })), fiber);
  CHECK(norm(row(download(fiber), 7) - Vec{1, 1, 1}) < TestType::rounding);
  TestType::fill(fiber,
                 [](std::size_t e, std::size_t c) { return c == 0 || (c == 2 && e != 5) ? 2 : 0; });
  auto const sheet = views.matrix(12, 3);
  auto const steepest = lay_fibers_in_sheets(Exec(), points, triangles, fiber, sheet);
  CHECK((steepest.element == 5 && steepest.angle_deg == Approx(45)));
  CHECK(norm(row(download(fiber), 5) - normalized(Vec{1, 0, 1})) < TestType::rounding);
  CHECK(degrees_between(row(download(sheet), 5), {0, 1, 0}) < 1e-4);
}
