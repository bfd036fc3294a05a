#include <numeric>

#include "kordis/fibers/find_surfaces.hpp"
#include "kordis/solvers/pcg.hpp"
#include "support/ventricle.hpp"

using namespace kordis;

namespace {

/// All that differs from `Plain` at once, as the whole method is slow to compile for each kind.
using FloatStrided =
    ViewKind<float, std::uint64_t, Kokkos::LayoutStride, Kokkos::MemoryTraits<Kokkos::Unmanaged>>;

template <class Kind = Plain>
Fibers fibers_of(TetMesh const& mesh, SurfaceTags const& tags = {},
                 FieldOptions const& options = {}, SolverOptions const& solving = {1e-11}) {
  return run_fibers<Kind>(mesh, surface_flags(mesh, tags), Partition(mesh.points.size()),
                          pcg_solver<Exec>(solving), {}, options);
}

/// The length along a meridian of an ellipsoid from its tip to the height `z`, over that to z = 0.
double meridian_share(double width, double height, double z) {
  auto const length = [&](double end) {
    double sum = 0;
    for (int k = 0; k < 200; ++k) {
      double const angle = end * (k + 0.5) / 200;
      sum += std::hypot(width * std::cos(angle), height * std::sin(angle)) * end;
    }
    return sum;
  };
  return length(std::acos(std::min(1.0, -z / height))) / length(pi / 2);
}

std::size_t nearest_point(TetMesh const& mesh, Vec const& place) {
  auto const distances = at_points(mesh, [&](Vec const& p) { return norm(p - place); });
  return std::min_element(distances.begin(), distances.end()) - distances.begin();
}

}  // namespace

TEMPLATE_TEST_CASE("In a slab the fields and the helix angle are linear", "[fibers]", Plain,
                   FloatStrided) {
  auto const mesh = shaken_box({2, 3, 2}, 0.5);
  auto const result = fibers_of<TestType>(mesh, {{1}, {2}, {3}, {}, {5}});
  std::vector<double> fields;
  for (auto const& [x, y, z] : mesh.points)
    fields.insert(fields.end(), {z / 2, 1 - z / 2, 0, y / 3});
  CHECK(largest_difference(result.fields, fields) < 5e-11 + TestType::rounding / 20);
  std::vector<double> fibers;
  for (auto const& tet : mesh.tets) {
    double const alpha = (60 - 60 * detail::centroid(mesh.points, tet).z) * pi / 180;
    fibers.insert(fibers.end(), {std::cos(alpha), std::sin(alpha), 0});
  }
  CHECK(largest_difference(result.fiber, fibers) < 1e-10 + TestType::rounding / 4);
  for (std::size_t v = 0; v < mesh.points.size(); ++v) {
    auto const [x, y, z] = mesh.points[v];
    double const alpha = (60 - 60 * z) * pi / 180;
    REQUIRE(norm(row(result.point_fiber, v) - Vec{std::cos(alpha), std::sin(alpha), 0}) <
            1e-10 + TestType::rounding / 4);
    REQUIRE(result.coordinates[4 * v + Coordinate::transmural] ==
            Near(z / 2, 1e-10 + TestType::rounding / 20));
    REQUIRE(result.coordinates[4 * v + Coordinate::apicobasal] ==
            Near(y / 3, 1e-10 + TestType::rounding / 20));
  }
}

TEST_CASE("The apex is found at the epicardium's tip, or taken from a point", "[fibers]") {
  auto const mesh = make_ventricle(5);
  auto const found = fibers_of(mesh);
  CHECK(norm(vec(found.report.apex.value()) - Vec{0, 0, -70}) < 4e-11);
  auto const given = fibers_of(mesh, {}, {Point{0.3, 0.2, -71}});
  CHECK(largest_difference(given.fields, found.fields) < 1e-12);
}

TEST_CASE("Fibers move with the heart, whatever its pose, unit and numbering", "[fibers]") {
  auto const mesh = make_biventricle(4);
  auto const before = fibers_of(mesh);
  CHECK(before.flat_tets > 0);
  CHECK(frame_error(before.fiber, before.sheet, before.normal) < 3e-14);
  CHECK(frame_error(before.point_fiber, before.point_sheet, before.point_normal) < 3e-14);
  for (double const region : {1, 2, 3, 4})
    CHECK(std::count(before.region.begin(), before.region.end(), region) > 100);

  std::mt19937 random(GENERATE(1U, 2U));
  auto const turn = random_rotation(random);
  std::vector<std::int32_t> renumbered(mesh.points.size());
  std::iota(renumbered.begin(), renumbered.end(), 0);
  std::shuffle(renumbered.begin(), renumbered.end(), random);
  auto moved = mesh;
  for (std::size_t v = 0; v < renumbered.size(); ++v) {
    moved.points[renumbered[v]] =
        point(1000 * rotated(turn, vec(mesh.points[v])) + Vec{5e4, 0, -1e4});
  }
  for (auto& tet : moved.tets) {
    for (auto& v : tet) v = renumbered[v];
    std::shuffle(tet.begin(), tet.end(), random);
  }
  for (auto& entry : moved.surfaces) {
    for (auto& triangle : entry.second.triangles) {
      for (auto& v : triangle) v = renumbered[v];
    }
  }
  auto const after = fibers_of(moved);
  std::vector<double> angles;
  double moved_by = 0;
  for (std::size_t e = 0; e < mesh.tets.size(); ++e) {
    angles.push_back(degrees_between(rotated(turn, row(before.fiber, e)), row(after.fiber, e)));
  }
  for (std::size_t v = 0; v < renumbered.size(); ++v) {
    angles.push_back(degrees_between(rotated(turn, row(before.point_fiber, v)),
                                     row(after.point_fiber, renumbered[v])));
    for (int const c : {Coordinate::transmural, Coordinate::apicobasal}) {
      moved_by = worse(moved_by, std::abs(after.coordinates[4 * renumbered[v] + c] -
                                          before.coordinates[4 * v + c]));
    }
  }
  // The solver's tolerance allows this much, though it mostly takes the same steps.
  CHECK(moved_by < 1e-8);
  CHECK(percentile(angles, 100) < 1e-8);
}

TEST_CASE("Fibers and coordinates repeat to the last digit, however threads share the work",
          "[fibers]") {
  auto const mesh = make_biventricle(4);
  auto const first = fibers_of(mesh);
  auto const second = fibers_of(mesh);
  CHECK(first.flat_tets > 0);
  CHECK((first.fiber == second.fiber && first.point_fiber == second.point_fiber &&
         first.coordinates == second.coordinates));

  Plain views;
  auto const points = views.upload(mesh.points);
  auto const tets = views.upload<int>(mesh.tets);
  auto const fields = views.matrix(mesh.points.size(), 4);
  Plain::fill(fields, [&](std::size_t v, std::size_t c) { return first.fields[4 * v + c]; });
  auto const whole = detail::survey_by_share(Exec(), points, tets, fields, 1);
  auto const totals = whole.shells.totals(Exec());
  double in_shells = 0;
  for (std::size_t k = 0; k < totals.size(); k += 2) in_shells += totals[k];
  CHECK(in_shells == Approx(volume(mesh)).epsilon(1e-13));
  for (int const shares : {2, 3, 50}) {
    auto const shared = detail::survey_by_share(Exec(), points, tets, fields, shares);
    // A device may run some threads in vectors, which round differently.
    CHECK(largest_difference(shared.shells.totals(Exec()), totals) <=
          (detail::runs_on_host<Exec> ? 0 : 2e-11));
    CHECK((download(shared.leftness) == download(whole.leftness)));
  }
  auto const by_point = detail::survey_by_point(Exec(), points, tets, fields);
  CHECK(largest_difference(by_point.shells.totals(Exec()), totals) < 2e-11);
  CHECK(largest_difference(download(by_point.volume), download(whole.volume)) < 1e-12);
  CHECK(largest_difference(download(by_point.leftness), download(whole.leftness)) < 1e-13);
}

TEST_CASE("The fiber method says what is wrong", "[fibers]") {
  auto const mesh = make_ventricle(8);
  CHECK_THROWS_WITH(fibers_of(mesh, {{9}}), Says("the base has no points"));
  CHECK_THROWS_WITH(fibers_of(mesh, {{1}, {2}, {2}}),
                    Says("left endocardium is also on another surface"));
  CHECK_THROWS_WITH(fibers_of(mesh, {}, {Point{0, 0, -700}}), Says("far from the mesh"));
  CHECK_THROWS_WITH(fibers_of(mesh, {}, {Point{27, 0, 1}}), Says("lies on the base"));
  CHECK_THROWS_AS(fibers_of(mesh, {}, {}, {1e-8, 2}), RunError);

  auto loose = mesh;
  auto const first = static_cast<std::int32_t>(mesh.points.size());
  loose.points.insert(loose.points.end(), {{100, 0, 0}, {104, 0, 0}, {100, 4, 0}, {100, 0, 4}});
  loose.tets.push_back({first, first + 1, first + 2, first + 3});
  CHECK_THROWS_WITH(fibers_of(loose),
                    Says("piece at (101, 1, 1) that does not touch the epicardium"));
  loose.surfaces[3].triangles.push_back({first, first + 1, first + 2});
  CHECK_THROWS_WITH(fibers_of(loose), Says("does not touch the base"));
  loose.surfaces[1].triangles.push_back({first, first + 1, first + 3});
  CHECK_THROWS_WITH(fibers_of(loose), Says("does not touch the apex"));
  loose.points.back() = {104, 4, 0};
  CHECK_THROWS_WITH(fibers_of(loose), Says("the tet at (102, 2, 0) has zero volume"));
}

TEST_CASE("On an ellipsoid the apicobasal coordinate is the length along a meridian", "[fibers]") {
  auto const mesh = make_ventricle(GENERATE(2.0, 4.0));
  auto const flags = surface_flags(mesh);
  auto const coordinates = fibers_of(mesh).coordinates;
  double worst = 0;
  for (std::size_t v = 0; v < flags.size(); ++v) {
    if ((flags[v] & (OnSurface::epi | OnSurface::lv)) == 0) continue;
    double const wall = (flags[v] & OnSurface::epi) != 0 ? 10 : 0;
    worst = worse(worst, std::abs(coordinates[4 * v + Coordinate::apicobasal] -
                                  meridian_share(22 + wall, 60 + wall, mesh.points[v][2])));
  }
  CHECK(worst < 0.1);
}

TEST_CASE("Coordinates and segments are where an anatomist has them", "[fibers]") {
  // With the base up and the right ventricle at -x, a patient's front is at -y.
  auto const mesh = make_biventricle(2.5);
  auto const result = fibers_of(mesh);
  auto const at = [&](Vec const& place, int column) {
    return result.coordinates[4 * nearest_point(mesh, place) + column];
  };
  std::vector<std::pair<Vec, int>> const segments{
      {{0, -27, -8}, 1},   {{-23, -13, -8}, 2}, {{-23, 13, -8}, 3},  {{0, 27, -8}, 4},
      {{23, 13, -8}, 5},   {{23, -13, -8}, 6},  {{0, -24, -30}, 7},  {{-21, -12, -30}, 8},
      {{-21, 12, -30}, 9}, {{0, 24, -30}, 10},  {{21, 12, -30}, 11}, {{21, -12, -30}, 12},
      {{0, -17, -50}, 13}, {{-16, 0, -48}, 14}, {{0, 17, -50}, 15},  {{17, 0, -50}, 16},
      {{0, 0, -67}, 17},   {{-55, 0, -5}, 0},   {{-60, 0, -5}, 0},   {{-31, -6, -5}, 2}};
  for (auto const& [place, segment] : segments)
    CHECK(at(place, Coordinate::aha_segment) == segment);
  CHECK(at({0, -27, -8}, Coordinate::rotational_deg) == Near(90, 6));
  CHECK(at({0, 27, -8}, Coordinate::rotational_deg) == Near(270, 6));
  CHECK(at({-21, 0, -5}, Coordinate::transmural) == Near(0, 1e-15));
  CHECK(at({-27, 0, -5}, Coordinate::transmural) > 0.7);
  CHECK(at({-33, 0, -5}, Coordinate::transmural) == Near(0, 1e-15));
  CHECK(result.point_region[nearest_point(mesh, {-33, 0, -5})] == 3);
  CHECK(result.point_region[nearest_point(mesh, {-61, 0, -5})] == 2);
}

TEST_CASE("The surfaces of a heart that is cut at a plane are found in any pose", "[fibers]") {
  std::mt19937 random(GENERATE(1U, 2U));
  auto tagged = GENERATE(make_ventricle(5), make_biventricle(3));
  auto const turn = random_rotation(random);
  std::uniform_real_distribution<double> unevenness(-0.1, 0.1);
  for (auto& p : tagged.points)
    p = point(1e3 * rotated(turn, vec(p) + Vec{0, 0, unevenness(random)}));
  auto bare = tagged;
  bare.surfaces.clear();
  auto const found = find_surfaces(bare);
  CHECK(surface_flags(bare, found) == surface_flags(tagged));
  auto slab = make_slab({4, 4, 2}, 1);
  CHECK_THROWS_WITH(find_surfaces(slab), Says("no base plane"));
}
