#include "kordis/fibers/find_surfaces.hpp"
#include "kordis/fibers/outflow_tracts.hpp"
#include "kordis/solvers/pcg.hpp"
#include "support/geometry.hpp"
#include "support/views.hpp"

using namespace kordis;

namespace {

struct Tracts {
  std::vector<double> fields, tracts, fiber, sheet, normal;
};

/// Rings at the two ends of each cavity's rim, which is at z = 0.
std::vector<std::uint8_t> rings_of(TetMesh const& mesh) {
  auto rings = surface_flags(mesh);
  for (std::size_t v = 0; v < rings.size(); ++v) {
    unsigned const on = (rings[v] & OnSurface::base) != 0 ? rings[v] : 0;
    unsigned const inflow = (on & OnSurface::lv) != 0
                                ? OnValve::mitral
                                : ((on & OnSurface::rv) != 0 ? OnValve::tricuspid : 0);
    double const y = mesh.points[v][1];
    rings[v] = y > 5 ? inflow : (y < -15 ? 2 * inflow : 0);
  }
  return rings;
}

Tracts doste_at_points(TetMesh const& mesh, std::vector<std::uint8_t> const& rings) {
  Plain views;
  std::size_t const n = mesh.points.size();
  Partition const partition(n);
  auto const points = views.upload(mesh.points);
  auto const tets = views.upload<int>(mesh.tets);
  auto const fields = views.matrix(n, 4);
  auto const tracts = views.matrix(n, 4);
  auto const solver = pcg_solver<Exec>({1e-11});
  solve_fiber_fields(Exec(), points, tets, partition, views.upload<int>(surface_flags(mesh)),
                     solver, fields);
  solve_outflow_tracts(Exec(), points, tets, partition, fields, views.upload<int>(rings), solver,
                       tracts);
  FrameViews const out{views.matrix(n, 3), views.matrix(n, 3), views.matrix(n, 3),
                       views.vector<int>(n)};
  doste_point_frames(Exec(), points, tets, partition, fields, tracts, out);
  return {download(fields), download(tracts), download(out.fiber), download(out.sheet),
          download(out.normal)};
}

}  // namespace

TEST_CASE("Doste's rule has the outflow's angles on its rings, in any pose", "[fibers]") {
  auto mesh = make_biventricle(5);
  auto const rings = rings_of(mesh);
  auto const result = doste_at_points(mesh, rings);
  CHECK(frame_error(result.fiber, result.sheet, result.normal) < 1e-12);
  std::vector<double> on_rings;
  std::vector<double> in_walls;
  for (std::size_t v = 0; v < rings.size(); ++v) {
    double const* const tract = &result.tracts[4 * v];
    double const* const phi = &result.fields[4 * v];
    double const to_axis = degrees_between(row(result.fiber, v), {tract[0], tract[1], tract[2]});
    if (rings[v] == OnValve::aortic && mesh.points[v][0] > 5) on_rings.push_back(to_axis);
    if (std::abs(mesh.points[v][2] + 35) > 10 || std::min(phi[1], phi[2]) > 1e-4) continue;
    double const helix = mesh.points[v][0] > 0 ? 60 - 120 * phi[0] : 90 - 115 * phi[0];
    if (mesh.points[v][0] > 10 || mesh.points[v][0] < -40)
      in_walls.push_back(std::abs(90 - to_axis - std::abs(helix)));
  }
  CHECK(percentile(on_rings, 100) < 0.1);
  CHECK(percentile(in_walls, 100) < 0.1);

  std::mt19937 random(7);
  auto const turn = random_rotation(random);
  for (auto& p : mesh.points) p = point(0.1 * rotated(turn, vec(p)) + Vec{3, 4, 5});
  auto const moved = doste_at_points(mesh, rings);
  std::vector<double> changes;
  for (std::size_t v = 0; v < rings.size(); ++v)
    changes.push_back(degrees_between(row(moved.fiber, v), rotated(turn, row(result.fiber, v))));
  CHECK(percentile(changes, 99.5) < 0.01);
}

TEST_CASE("Doste's rule refuses a ventricle without its two rings", "[fibers]") {
  auto const mesh = make_biventricle(5);
  auto rings = rings_of(mesh);
  for (auto& flags : rings) flags &= ~OnValve::pulmonary;
  CHECK_THROWS_WITH(doste_at_points(mesh, rings), Says("the right ventricle needs"));
  CHECK_THROWS_WITH(find_valves(mesh.points, check_surfaces(mesh).wall, surface_flags(mesh)),
                    Says("no two openings"));
}

TEST_CASE("Surfaces are found under a curved base", "[fibers]") {
  auto tagged = make_biventricle(3);
  std::mt19937 random(3);
  auto const turn = random_rotation(random);
  for (auto& p : tagged.points)
    p = point(rotated(turn, vec(p) + Vec{0, 0, 7 * std::sin(p[0] / 25) + p[1] * p[1] / 150}));
  auto bare = tagged;
  bare.surfaces.clear();
  auto const found = surface_flags(bare, find_surfaces(bare));
  auto const given = surface_flags(tagged);
  for (unsigned const surface : {OnSurface::base, OnSurface::epi, OnSurface::lv, OnSurface::rv}) {
    double all = 0;
    double kept = 0;
    for (std::size_t v = 0; v < given.size(); ++v) {
      all += given[v] == surface ? 1 : 0;
      kept += given[v] == surface && (found[v] & surface) != 0 ? 1 : 0;
    }
    CAPTURE(surface);
    CHECK(kept / all > 0.95);
  }
}
