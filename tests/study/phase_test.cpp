#include "kordis/study/phase.hpp"

#include <numeric>

#include "kordis/mesh/detail/sheets.hpp"
#include "kordis/study/spiral.hpp"
#include "support/sheets.hpp"
#include "support/views.hpp"

using namespace kordis;

TEST_CASE("The charges on a closed surface add up to zero", "[study]") {
  std::mt19937 random(GENERATE(1, 2, 3));
  auto const mesh = sphere_of_triangles(10, 3);
  auto triangles = triangles_of(mesh);
  for (auto& one : triangles) std::shuffle(one.begin(), one.end(), random);
  detail::orient_triangles(mesh.points, triangles);
  Strided views;
  auto const charges_of = [&](auto const& phase) {
    auto const charges = views.vector<int>(triangles.size());
    phase_charges(Exec(), views.upload<int>(triangles), phase, charges);
    return download(charges);
  };
  // Eighths of a turn, so that many edges have just half a turn.
  auto const noise = charges_of(views.upload(at_points(
      mesh, [&](Vec const& /*p*/) { return static_cast<double>(random() % 8) * pi / 4 - pi; })));
  CHECK(std::count(noise.begin(), noise.end(), 1.0) > 20);
  CHECK(std::accumulate(noise.begin(), noise.end(), 0.0) == 0);

  auto const axis = random_rotation(random).x_axis();
  auto const phase = views.vector(mesh.points.size());
  spiral_phase(Exec(), views.upload(mesh.points), {{}, point(axis), 60}, phase);
  auto const pair = charges_of(phase);
  CHECK(std::count(pair.begin(), pair.end(), 0.0) + 2 == static_cast<int>(pair.size()));
  for (double const charge : {-1, 1}) {
    auto const f = std::find(pair.begin(), pair.end(), charge) - pair.begin();
    CHECK(norm(detail::centroid(mesh.points, triangles.at(f)) + 10 * charge * axis) < 1.8);
  }
}

TEST_CASE("A wave's phase grows with time, and its frequency is found", "[study]") {
  std::vector<double> const frequencies_Hz{1.7, 5.03, 8.61, 19.2};
  FloatRight views;
  auto const samples = views.matrix(6, 500);
  FloatRight::fill(samples, [&](std::size_t v, std::size_t t) {
    if (v > 3) return v == 4 ? -80 + std::sin(0.1 * static_cast<double>(t)) : std::nan("");
    double const angle = 2 * pi * frequencies_Hz[v] * 0.004 * static_cast<double>(t);
    return -50 + 30 * std::cos(angle) + (v == 1 ? 0 : 12 * std::sin(2 * angle));
  });
  auto const out = views.vector(6);
  dominant_frequency(Exec(), samples, 4, out);
  auto const found = download(out);
  CHECK(largest_difference({found.begin(), found.begin() + 4}, frequencies_Hz) < 0.01);
  CHECK((std::isnan(found[4]) && std::isnan(found[5])));
  // Twelve samples are nearly a quarter of the second wave.
  delay_phase(Exec(), Kokkos::subview(samples, Kokkos::ALL, 20),
              Kokkos::subview(samples, Kokkos::ALL, 8), -50, out);
  CHECK(download(out)[1] == Near(2 * pi * 5.03 * 0.08, 0.05));
  CHECK_THROWS_AS(dominant_frequency(Exec(), samples, 30, out), InputError);
}

TEST_CASE("Tracks keep their charges, cross short gaps, and ignore noise", "[study]") {
  SingularityTracker tracker(8);
  for (int t = 0; t < 20; ++t) {
    std::vector<SingularityTracker::Sighting> seen{{1.0 * t, {40, 40, 0}, 1},
                                                   {1.0 * t, {41, 40, 0}, -1}};
    if (t != 5 && t != 6) seen.push_back({1.0 * t, {1.0 * t, 0, 0}, 1});
    if (t < 12 || t > 14) seen.push_back({1.0 * t, {19.0 - t, 3, 0}, -1});
    tracker.add_frame(seen);
  }
  auto const& tracks = tracker.tracks();
  REQUIRE(tracks.size() == 3);
  CHECK((tracks[0].size() == 18 && tracks[0].back().position_mm[0] == 19));
  CHECK((tracks[1].back().time_ms == 11 && tracks[2].front().time_ms == 15));
}
