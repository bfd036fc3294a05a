#include "kordis/activation/eikonal.hpp"

#include "kordis/activation/point_source.hpp"
#include "support/geometry.hpp"
#include "support/views.hpp"

using namespace kordis;

namespace {

double const never = std::nan("");

/// The exact time from a point in uniform tissue.
double travel_ms(Vec const& way, Vec const& fiber, double along, double across) {
  double const part = dot(way, normalized(fiber));
  return std::sqrt(part * part / (along * along) +
                   (dot(way, way) - part * part) / (across * across));
}

/// Conducts at 1 mm/ms, but not in the marked elements.
struct Scarred {
  Kokkos::View<double*, Kokkos::LayoutLeft, Memory> is_scar;

  KOKKOS_FUNCTION SymmetricTensor<double> operator()(std::int64_t e) const {
    double const v = 1 - is_scar(e);
    return {v, v, v, 0, 0, 0};
  }
};

template <class Kind = Plain, class Elements>
std::vector<double> solve(std::vector<Point> const& points, Elements const& elements,
                          std::vector<double> const& starts, Vec const& fiber = {1, 0, 0},
                          Point const& velocity = {0.6, 0.3, 0.3}) {
  Kind views;
  Eikonal<Exec> const eikonal(
      Exec(), views.upload(points), views.template upload<typename Kind::Index>(elements),
      Partition(points.size()), FiberVelocity(velocity, views.upload(std::vector{point(fiber)})));
  auto const times = views.vector(points.size());
  eikonal.solve(Exec(), views.upload(starts), times);
  return download(times);
}

std::vector<double> source_at(TetMesh const& mesh, std::size_t v, double start_ms = 0) {
  std::vector<double> starts(mesh.points.size(), never);
  starts[v] = start_ms;
  return starts;
}

}  // namespace

TEMPLATE_TEST_CASE("A plane front is exact on any mesh", "[activation]", Plain, FloatRight) {
  auto const mesh = shaken_box({6, 5, 4}, 1);
  Vec const fiber = normalized(Vec{1, 2, -0.5});
  Vec const normal = normalized(Vec{3, 1, 2});
  double const speed = std::sqrt(0.09 + 0.27 * std::pow(dot(fiber, normal), 2));
  auto const exact = at_points(mesh, [&](Vec const& p) { return dot(p, normal) / speed; });
  auto const on_sides = at_points(mesh, [&](Vec const& p) {
    bool const is_inner = p.x > 0 && p.y > 0 && p.z > 0 && p.x < 6 && p.y < 5 && p.z < 4;
    return is_inner ? never : dot(p, normal) / speed;
  });
  CHECK(largest_difference(solve<TestType>(mesh.points, mesh.tets, on_sides, fiber), exact) <
        1e-10 + 20 * TestType::rounding);
}

TEST_CASE("Activation times depend on neither pose nor numbering", "[activation]") {
  std::mt19937 random(GENERATE(1, 2, 3));
  auto mesh = shaken_box({6, 5, 4}, 1, random());
  Vec const fiber{1, 2, -0.5};
  auto const starts = source_at(mesh, random() % mesh.points.size(), 3);
  auto const before = solve(mesh.points, mesh.tets, starts, fiber);
  auto const turn = random_rotation(random);
  for (auto& p : mesh.points) p = point(rotated(turn, vec(p)) + Vec{40, -7, 3});
  std::shuffle(mesh.tets.begin(), mesh.tets.end(), random);
  for (auto& tet : mesh.tets) std::shuffle(tet.begin(), tet.end(), random);
  CHECK(largest_difference(solve(mesh.points, mesh.tets, starts, rotated(turn, fiber)), before) <
        1e-9);
}

TEST_CASE("Sets of sources are solved together as each is alone, and in either order of points",
          "[activation]") {
  auto const mesh = shaken_box({7, 6, 5}, 1);
  std::size_t const n = mesh.points.size();
  Plain views;
  auto const points = views.upload(mesh.points);
  auto const tets = views.upload<int>(mesh.tets);
  FiberVelocity const velocity({0.6, 0.3, 0.3}, views.upload(std::vector<Point>{{1, 1, 0}}));
  Eikonal<Exec> const eikonal(Exec(), points, tets, Partition(n), velocity);
  auto const starts = views.matrix(n, 3);
  Plain::fill(starts, [](std::size_t v, std::size_t set) { return v == 100 * set ? 0 : never; });
  auto const times = views.matrix(n, 3);
  eikonal.solve(Exec(), starts, times);
  auto const together = download(times);
  for (std::size_t set = 0; set < 3; ++set) {
    std::vector<double> column(n);
    for (std::size_t v = 0; v < n; ++v) column[v] = together[3 * v + set];
    CHECK(largest_difference(
              column, solve(mesh.points, mesh.tets, source_at(mesh, 100 * set), {1, 1, 0})) < 1e-9);
  }

  // One thread would take the points in order; this is the way of threads and devices.
  using Front = detail::Wavefront<Exec>;
  Front const front{Front::Times("times", n, 3), decltype(Front::turns)("turns", 3 * n)};
  Kokkos::deep_copy(front.times, detail::unreached_ms);
  detail::take_earlier(Exec(), starts, front);
  detail::advance_in_bands(Exec(), detail::travel_times(Exec(), points, tets, velocity), front);
  CHECK(largest_difference(download(front.times), together) < 1e-9);

  auto both = source_at(mesh, 0);
  auto const added = views.upload(solve(mesh.points, mesh.tets, both, {1, 1, 0}));
  eikonal.add_sources(Exec(), views.upload(source_at(mesh, n - 1, 4)), added);
  both[n - 1] = 4;
  CHECK(largest_difference(download(added), solve(mesh.points, mesh.tets, both, {1, 1, 0})) < 1e-9);
}

TEST_CASE("Straight rays halve the error of a point source", "[activation]") {
  // The plain scheme's errors are those of fim-python 1.2.2.
  Vec fiber;
  double plain_ms = 0;
  std::tie(fiber, plain_ms) = GENERATE(std::pair(Vec{1, 0, 0}, 2.9), std::pair(Vec{1, -1, 1}, 5.1));
  auto const mesh = make_slab({20, 20, 20}, 1);
  Vec const middle{10, 10, 10};
  auto const exact =
      at_points(mesh, [&](Vec const& p) { return travel_ms(p - middle, fiber, 0.6, 0.3); });
  Plain views;
  auto const starts = views.upload(std::vector(mesh.points.size(), never));
  start_along_rays(Exec(), views.upload(mesh.points), views.upload<int>(mesh.tets),
                   Partition(mesh.points.size()),
                   FiberVelocity({0.6, 0.3, 0.3}, views.upload(std::vector{point(fiber)})),
                   {point(middle), 0, 8}, starts);
  CHECK(largest_difference(solve(mesh.points, mesh.tets, download(starts), fiber), exact) <
        0.4 * plain_ms);
  auto const at_middle =
      at_points(mesh, [&](Vec const& p) { return norm(p - middle) < 0.5 ? 0 : never; });
  CHECK(largest_difference(solve(mesh.points, mesh.tets, at_middle, fiber), exact) ==
        Near(plain_ms, 0.05));
}

TEST_CASE("A wave goes around scar, and so do its rays", "[activation]") {
  auto const mesh = make_slab({10, 10, 1}, 0.25);
  double const gap_mm = GENERATE(2.0, 0.0);
  std::vector<double> is_scar;
  for (auto const& tet : mesh.tets) {
    Vec middle;
    for (auto const v : tet) middle += 0.25 * vec(mesh.points[v]);
    is_scar.push_back(middle.x > 4 && middle.x < 6 && middle.y < 10 - gap_mm ? 1 : 0);
  }
  Plain views;
  auto const points = views.upload(mesh.points);
  auto const tets = views.upload<int>(mesh.tets);
  Partition const whole(mesh.points.size());
  Scarred const velocity{views.upload(is_scar)};
  auto const times = views.upload(std::vector(mesh.points.size(), never));
  start_along_rays(Exec(), points, tets, whole, velocity, {{0, 0, 0}, 0, 20}, times);
  Eikonal<Exec>(Exec(), points, tets, whole, velocity).solve(Exec(), times, times);
  auto const found = download(times);
  auto const far = std::find(mesh.points.begin(), mesh.points.end(), Point{10, 0, 0});
  double const far_ms = found.at(far - mesh.points.begin());
  double const around_ms = 2 * std::hypot(4, 8) + 2;
  CHECK((gap_mm == 0 ? std::isnan(far_ms) : far_ms >= around_ms && far_ms < 1.025 * around_ms));
}

TEST_CASE("Waves run over triangles and along segments", "[activation]") {
  // Half a cylinder of flat strips, and a strand from its last point.
  constexpr int around = 12;
  std::vector<Point> points;
  std::vector<Tet> elements;
  std::vector<double> starts;
  std::vector<double> exact;
  double const strip_mm = 10 * std::sin(pi / around / 2);
  for (int i = 0; i <= around; ++i) {
    for (int j = 0; j < 4; ++j) {
      points.push_back({5 * std::cos(pi * i / around), 5 * std::sin(pi * i / around), 1.0 * j});
      starts.push_back(i == 0 ? 0 : never);
      exact.push_back(strip_mm * i / 0.3);
      int const v = 4 * i + j;
      if (i > 0 && j > 0)
        elements.insert(elements.end(), {{v, v - 1, v - 5, v - 5}, {v, v - 5, v - 4, v - 4}});
    }
  }
  int const end = static_cast<int>(points.size());
  points.push_back({-5, 0, 9});
  elements.push_back({end - 1, end, end, end});
  starts.push_back(never);
  exact.push_back(exact.back() + 6 / 0.6);
  CHECK(largest_difference(solve(points, elements, starts, {0, 0, 1}), exact) < 1e-9);
}

TEST_CASE("The eikonal solver names what it cannot use", "[activation]") {
  auto const mesh = make_slab({2, 2, 2}, 1);
  CHECK_THROWS_WITH(solve(mesh.points, mesh.tets, source_at(mesh, 0), {0, 0, 0}),
                    Says("no valid velocities"));
  CHECK_THROWS_WITH(solve(mesh.points, mesh.tets, {0.0}), Says("'starts'"));
  CHECK_THROWS_WITH(solve(mesh.points, mesh.tets, source_at(mesh, 0), {1, 0, 0}, {1, 0, 0}),
                    Says("velocity"));
}
