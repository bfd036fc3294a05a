#include "kordis/fibers/check_helix.hpp"
#include "support/catch.hpp"
#include "support/geometry.hpp"

using namespace kordis;

namespace {

SurfaceTags const no_tags{{}, {}, {}, {}};

/// Moves the triangles whose centres `move` to another tag, and returns how many.
template <class Move>
std::size_t retag(TetMesh& mesh, int from, int to, Move const& move) {
  for (auto const& triangle : std::exchange(mesh.surfaces[from].triangles, {})) {
    mesh.surfaces[move(detail::centroid(mesh.points, triangle)) ? to : from].triangles.push_back(
        triangle);
  }
  return mesh.surfaces[to].triangles.size();
}

bool is_clean(SurfaceCheck const& check) {
  return check.gaps.empty() && std::all_of(check.fits.begin(), check.fits.end(), [](auto& fit) {
           return fit.inner_triangles + fit.inner_points + fit.stray_points == 0 &&
                  fit.shared_triangles == 0 && fit.parts <= 1;
         });
}

}  // namespace

TEST_CASE("Sound surfaces pass as tags, as lists, and as lists that share no point", "[fibers]") {
  auto const mesh = GENERATE(make_biventricle(5), make_ventricle(6), make_slab({9, 6, 3}, 1));
  SurfaceTags const tags{{1}, {2}, {3}, {4}, {5}};
  auto flags = surface_flags(mesh, tags);
  auto const by_tag = check_surfaces(mesh, tags);
  CHECK(is_clean(by_tag));
  CHECK(by_tag.end.triangles.empty());
  CHECK(is_clean(check_surfaces(mesh, no_tags, flags)));
  for (auto& on : flags) {
    if ((on & OnSurface::base) != 0) on = OnSurface::base;
  }
  auto const apart = check_surfaces(mesh, no_tags, flags);
  CHECK(is_clean(apart));
  for (auto const& check : {by_tag, apart}) {
    Vec const axis = mesh.surfaces.count(5) > 0 ? Vec{0, 1, 0} : Vec{0, 0, 1};
    CHECK(dot(check.wall.to_base, axis) > 0.998);
  }
  flags.pop_back();
  CHECK_THROWS_WITH(check_surfaces(mesh, tags, flags), Says("'listed' has"));
}

TEST_CASE("Any hole in a wall's surface is found, with the surface that it is in", "[fibers]") {
  auto const heart = make_biventricle(5);
  std::mt19937 random(7);
  for (int round = 0; round < 15; ++round) {
    int const tag = 2 + round % 3;
    auto mesh = heart;
    auto const& all = heart.surfaces.at(tag).triangles;
    // On the coarse rim the surfaces touch each other, and a hole there may be in either.
    Vec centre;
    while (centre.z > -16) centre = detail::centroid(mesh.points, all[random() % all.size()]);
    auto const count = retag(mesh, tag, 9, [&](Vec const& p) { return norm(p - centre) < 12; });
    auto const check = check_surfaces(mesh);
    std::size_t found = 0;
    for (auto const& gap : check.gaps) found += gap.triangles.size();
    REQUIRE(found == count);
    CHECK(check.gaps[0].tags == std::vector{9});
    CHECK(check.gaps[0].part_of == 1 << (tag - 1));
    CHECK(norm(vec(check.gaps[0].place) - centre) < 12);
    CHECK(check.wall.epi.size() == heart.surfaces.at(2).triangles.size());
  }
  CHECK(check_surfaces(heart, {{1}, {2}, {3}, {}}).gaps.at(0).part_of == OnSurface::rv);
}

TEST_CASE("A slab's far end is its apex, but a missing part of a base is not", "[fibers]") {
  auto slab = make_slab({9, 6, 3}, 1);
  auto const check = check_surfaces(slab);
  CHECK(check.end.tags == std::vector{5});
  CHECK(check.end.triangles.size() == 2 * 9 * 3);
  CHECK(check.side_triangles == 2 * 2 * 6 * 3);
  CHECK(check.gaps.empty());
  CHECK(std::abs(check.fits[1].bulge) < 1e-12);
  // A gap that reaches a side is no part of that side.
  auto const count = retag(slab, 2, 9, [](Vec const& p) { return p.x > 6 && p.y > 2; });
  CHECK(check_surfaces(slab).gaps.at(0).triangles.size() == count);

  auto heart = make_biventricle(5);
  retag(heart, 1, 9, [](Vec const& p) { return p.x < -36; });
  auto const open = check_surfaces(heart);
  CHECK(open.end.triangles.empty());
  CHECK(open.gaps.at(0).part_of == 0);
}

TEST_CASE("Surfaces that overlap, fall apart or lie inside are told apart", "[fibers]") {
  auto const heart = make_biventricle(5);
  auto const right = static_cast<double>(heart.surfaces.at(4).triangles.size());
  CHECK(check_surfaces(heart, {{1}, {2, 4}, {3}, {4}}).fits[3].shared_triangles ==
        Near(right, 0.01 * right));
  CHECK(check_surfaces(heart, {{1}, {2}, {3, 4}, {}}).fits[2].parts == 2);

  // Half a ball has 1.5 pi r^3 about its centroid, and an area of 2 pi r^2.
  auto ball = make_ventricle(4);
  for (auto& p : ball.points) p[2] *= 32.0 / 70;
  CHECK(check_surfaces(ball).fits[1].bulge == Near(1.5 * pi / std::pow(2 * pi, 1.5), 0.003));
  CHECK(check_surfaces(ball).fits[2].bulge < -0.29);

  auto slab = make_slab({4, 4, 4}, 1);
  auto const number = [](int x, int y, int z) { return x + 5 * y + 25 * z; };
  std::vector<std::uint8_t> listed(slab.points.size(), 0);
  Triangle const inner{number(1, 1, 2), number(2, 1, 2), number(2, 2, 2)};
  for (auto const v : inner) listed[v] = OnSurface::epi;
  listed[number(0, 2, 3)] = OnSurface::lv;
  auto const lists = check_surfaces(slab, {}, listed);
  CHECK(lists.fits[1].inner_points == 3);
  CHECK(lists.fits[1].stray_points == 0);
  CHECK(lists.fits[2].stray_points == 1);
  slab.surfaces[2].triangles.push_back(inner);
  CHECK(check_surfaces(slab).fits[1].inner_triangles == 1);
}

TEST_CASE("The helix check measures known fibers in a slab of any pose", "[fibers]") {
  bool const at_points = GENERATE(false, true);
  auto const upright = shaken_box({8, 6, 3}, 1);
  std::mt19937 random(2);
  auto const turn = random_rotation(random);
  auto mesh = upright;
  for (auto& p : mesh.points) p = point(1e3 * rotated(turn, vec(p)) + Vec{4e4, 0, 0});
  auto const wall = check_surfaces(mesh).wall;
  auto const measure = [&](auto const& angle_deg, FiberOptions const& options) {
    std::vector<double> fibers;
    for (std::size_t i = 0; i < (at_points ? mesh.points.size() : mesh.tets.size()); ++i) {
      double const angle = angle_deg(at_points ? vec(upright.points[i])
                                               : detail::centroid(upright.points, upright.tets[i]));
      auto const fiber = (i % 2 == 0 ? 1 : -3) *
                         rotated(turn, {std::cos(angle * pi / 180), std::sin(angle * pi / 180), 0});
      fibers.insert(fibers.end(), {fiber.x, fiber.y, fiber.z});
    }
    return check_helix(mesh, wall, fibers, options, at_points);
  };
  FiberOptions const steep{{/*alpha_endo_deg=*/80, /*alpha_epi_deg=*/-70}};
  auto const right = measure([](Vec const& p) { return 80 - 50 * p.z; }, steep);
  CHECK(right.passes());
  CHECK(right.measured_share == 1);
  CHECK(right.p95_error_deg < 1e-9);
  auto const turned = measure([](Vec const& p) { return 97 - 50 * p.z; }, steep);
  CHECK(turned.median_error_deg == Near(17, 1e-9));

  auto const quarter = measure([](Vec const& p) { return 60 - 40 * p.z + (p.x > 6 ? 45 : 0); }, {});
  CHECK_FALSE(quarter.passes());
  CHECK(quarter.far_off_share == Near(0.25, 0.03));
  CHECK_FALSE(measure([](Vec const& p) { return 40 * p.z - 60; }, {}).passes());
  CHECK(measure([](Vec const& /*p*/) { return std::nan(""); }, {}).far_off_share == 1);
  CHECK_THROWS_WITH(check_helix(mesh, wall, {1, 0, 0}), Says("'fibers' has 3 values"));
  CHECK_FALSE(check_helix({}, {}, {}).passes());
}
