#include "kordis/fem/transfer.hpp"
#include "kordis/fibers/frames.hpp"
#include "support/geometry.hpp"
#include "support/views.hpp"

using namespace kordis;

namespace {

Frame<double> frame_of(Quaternion<double> const& q) { return {q.x_axis(), q.y_axis(), q.z_axis()}; }

Frame<double> turned(Quaternion<double> const& q, Frame<double> const& f) {
  return {rotated(q, f.fiber), rotated(q, f.sheet), rotated(q, f.normal)};
}

double frames_apart(Frame<double> const& a, Frame<double> const& b) {
  return degrees_between(a.fiber, b.fiber) + degrees_between(a.sheet, b.sheet);
}

}  // namespace

TEST_CASE("Quaternions survive the trip through axes, half turns included", "[fibers]") {
  std::mt19937 random(3);
  for (int trial = 0; trial < 1000; ++trial) {
    auto q = random_rotation(random);
    if (trial % 2 == 0) q = normalized(Quaternion<double>{1e-9, q.x, q.y, q.z});
    auto const back = Quaternion<double>::from_axes(q.x_axis(), q.y_axis(), q.z_axis());
    REQUIRE(frames_apart(frame_of(back), frame_of(q)) < 1e-12);
  }
}

TEST_CASE("bislerp meets its ends, and ignores signs and the world's axes", "[fibers]") {
  std::mt19937 random(4);
  for (int trial = 0; trial < 500; ++trial) {
    auto const a = frame_of(random_rotation(random));
    auto const b = frame_of(random_rotation(random));
    auto const world = random_rotation(random);
    REQUIRE(frames_apart(bislerp(a, b, 0.0), a) < 1e-12);
    REQUIRE(frames_apart(bislerp(a, b, 1.0), b) < 1e-12);
    auto const between = bislerp(a, b, 0.3);
    REQUIRE(frames_apart(bislerp({-a.fiber, -a.sheet, a.normal}, b, 0.3), between) < 1e-12);
    REQUIRE(frames_apart(bislerp(turned(world, a), turned(world, b), 0.3), turned(world, between)) <
            1e-12);
  }
  auto const helix = [](double alpha) {
    return wall_frame<double>({0, 0, 1}, {1, 0, 0}, alpha, 0);
  };
  CHECK(frames_apart(bislerp(helix(10), helix(50), 0.25), helix(20)) < 2e-13);
  CHECK(frames_apart(bislerp(helix(70), helix(-70), 0.5), helix(90)) < 2e-13);
}

TEST_CASE("A wall's frame follows its two angles, and is a frame without directions too",
          "[fibers]") {
  auto const frame = wall_frame<double>({0, 0, 5}, {2, 0, 1}, 30, 90);
  CHECK(norm(frame.fiber - Vec{0, std::sqrt(0.75), 0.5}) < 1e-15);
  CHECK(norm(frame.sheet - Vec{0, -0.5, std::sqrt(0.75)}) < 1e-15);
  for (auto const& lost :
       {wall_frame<double>({}, {}, 60, 10), wall_frame<double>({1, 2, 3}, {2, 4, 6}, 60, 10)}) {
    CHECK(dot(cross(lost.fiber, lost.sheet), lost.normal) == Near(1, 4e-15));
  }
}

TEMPLATE_TEST_CASE("The separate kernels give the frames of the fused one", "[fibers]", Plain,
                   FloatRight, Strided) {
  auto const mesh = GENERATE(shaken_box({1, 1, 1}, 0.25), TetMesh{});
  std::vector<std::array<double, 4>> values;
  for (auto const& [x, y, z] : mesh.points) {
    values.push_back({0.4 * x, (1 - 0.4 * x) * (0.2 + 0.2 * z), (1 - 0.4 * x) * (0.8 - 0.2 * z),
                      y + 0.1 * x * z});
  }
  TestType views;
  std::size_t const n = mesh.tets.size();
  auto const points = views.upload(mesh.points);
  auto const tets = views.template upload<typename TestType::Index>(mesh.tets);
  auto const fields = views.upload(values);
  FiberOptions const angles{{50, -40, -20, 25}};
  FrameViews const fused{views.matrix(n, 3), views.matrix(n, 3)};
  tet_frames(Exec(), points, tets, Partition(mesh.points.size()), fields, fused, angles);

  auto const means = views.matrix(n, 4);
  Kokkos::View<typename TestType::Real***, Memory> const gradients("test::gradients", n, 4, 3);
  h1_to_l2(Exec(), tets, fields, means);
  for (int f = 0; f < 4; ++f) {
    tet_gradients(Exec(), points, tets, Kokkos::subview(fields, Kokkos::ALL, f),
                  Kokkos::subview(gradients, Kokkos::ALL, f, Kokkos::ALL));
  }
  FrameViews const separate{views.matrix(n, 3), views.matrix(n, 3), views.matrix(n, 3)};
  frames_from_gradients(Exec(), means, gradients, separate, angles);
  CHECK(largest_difference(download(separate.fiber), download(fused.fiber)) < TestType::rounding);
  CHECK(frame_error(download(fused.fiber), download(fused.sheet), download(separate.normal)) <
        TestType::rounding);
}

TEST_CASE("Each rule gives each wall its own angles", "[fibers]") {
  FiberOptions options{{70, -50, -20, 25}, {85, -25, 10, 0}, {40, -80, 5, 15}};
  options.rule = GENERATE(FiberRule::blend, FiberRule::bayer, FiberRule::thresholds);
  Vec const out{0.1, 0, 0};
  Vec const up{0, 0, 0.01};
  auto const error = [&](FieldSample<double> const& sample, WallAngles const& wall, double depth) {
    return frames_apart(
        fiber_frame(sample, options),
        wall_frame(up, out,
                   wall.alpha_endo_deg + depth * (wall.alpha_epi_deg - wall.alpha_endo_deg),
                   wall.beta_endo_deg + depth * (wall.beta_epi_deg - wall.beta_endo_deg)));
  };
  for (double const depth : {0.0, 0.3, 1.0}) {
    FieldSample<double> const left{{depth, 1 - depth, 0, 0.9}, {out, -out, {}, up}};
    FieldSample<double> const right{{depth, 0, 1 - depth, 0.9}, {out, {}, -out, up}};
    FieldSample<double> const septum{{0, 1 - depth, depth, 0.9}, {{}, -out, out, up}};
    CHECK(error(septum, options.septum, depth) < 1e-12);
    CHECK(fiber_region(right, options) == FiberRegion::right_wall);
    // Bayer's rule meets the angles only on the surfaces.
    if (options.rule == FiberRule::bayer && depth == 0.3) continue;
    CHECK(error(left, options.left, depth) < 1e-12);
    CHECK(error(right, options.right, depth) < 1e-12);
  }
  // There it goes the share 0.3 of the way from 60 degrees to the wall's 24.
  options = {{60, -60}};
  options.rule = FiberRule::bayer;
  CHECK(error({{0.3, 0.7, 0, 0.9}, {out, -out, {}, up}}, {49.2, 49.2}, 0) < 1e-12);
}

TEST_CASE("A tet whose gradients are all parallel takes its neighbours' fiber", "[fibers]") {
  auto const mesh = shaken_box({1, 1, 1}, 0.25);
  auto const corners = mesh.tets[GENERATE(130, 131, 132)];
  Plain views;
  auto const fields = views.matrix(mesh.points.size(), FiberField::count);
  auto const fiber = views.matrix(mesh.tets.size(), 3);
  auto const fibers = [&](double scale) {
    // Three corners of one tet share all their values, as those on the rim of a base do.
    Plain::fill(fields, [&](std::int32_t v, int field) {
      auto const& p = mesh.points[v == corners[1] || v == corners[2] ? corners[0] : v];
      if (field == FiberField::psi_ab) return scale * (p[2] + 0.3 * p[1]);
      double const depth = 0.6 * p[0] + 0.3 * p[1] + 0.1 * p[2];
      return field == FiberField::phi_epi ? depth : (field == FiberField::phi_lv ? 1 - depth : 0);
    });
    auto const report = tet_frames(Exec(), views.upload(mesh.points), views.upload<int>(mesh.tets),
                                   Partition(mesh.points.size()), fields, FrameViews{fiber});
    CHECK(report.flat_tets > 0);
    return download(fiber);
  };
  CHECK(largest_difference(fibers(1), fibers(1 + 1e-13)) < 1e-12);
}
