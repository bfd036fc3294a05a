#include "kordis/ecg/torso.hpp"

#include <numeric>

#include "kordis/ecg/generic_torso.hpp"
#include "kordis/ecg/intervals.hpp"
#include "kordis/fem/assembly.hpp"
#include "kordis/fem/interpolate.hpp"
#include "kordis/mesh/detail/stuffing.hpp"
#include "kordis/solvers/pcg.hpp"
#include "support/geometry.hpp"
#include "support/views.hpp"

using namespace kordis;

namespace {

TetMesh ball(Vec const& middle, double radius, double edge) {
  Vec const low{0, 0, -2 * radius};
  auto const level = [&](Vec const& p) {
    return norm(Vec{p.x, p.y, -std::abs(p.z)} - low) - radius;
  };
  double const side = radius + edge;
  auto mesh = detail::Stuffing(level, {{-side, -side, low.z - side}, {side, side, 0}}, edge).take();
  for (auto& p : mesh.points) p = point(vec(p) - low + middle);
  return mesh;
}

/// On the surface of an insulated sphere of unit conductivity.
double dipole_potential(Vec const& dipole, Vec const& at, Vec const& r) {
  Vec const d = r - at;
  double const far = norm(d);
  return dot(dipole, (2 / std::pow(far, 3)) * d +
                         (1 / (norm(r) * far + dot(r, d))) * (normalized(r) + normalized(d))) /
         (4 * pi);
}

struct Uniform {
  double sigma;
  KOKKOS_FUNCTION SymmetricTensor<double> operator()(std::int64_t /*e*/) const {
    return {sigma, sigma, sigma, 0, 0, 0};
  }
};

constexpr double bulk_S_per_m = 0.25;
constexpr double intracellular_S_per_m = 0.1;

/// At each electrode, less the mean of all.
std::vector<double> potentials(TetMesh const& body, TetMesh const& heart,
                               std::vector<double> const& voltage,
                               std::vector<Point> const& electrodes) {
  Plain views;
  auto const points = views.upload(body.points);
  auto const tets = views.upload<int>(body.tets);
  std::size_t const count = electrodes.size();
  auto const fields = views.matrix(body.points.size(), count);
  solve_lead_fields(Exec(), points, tets, Partition(body.points.size()), Uniform{bulk_S_per_m},
                    electrodes, pcg_solver<Exec>(), fields);
  auto const targets = views.upload(heart.points);
  auto const at_heart = views.matrix(heart.points.size(), count);
  REQUIRE(interpolate_in_tets(Exec(), points, tets, fields, targets, at_heart) == 0);
  auto const stiffness = assemble_stiffness(Exec(), targets, views.upload<int>(heart.tets),
                                            Uniform{intracellular_S_per_m});
  auto const weights = views.matrix(heart.points.size(), count);
  for (std::size_t k = 0; k < count; ++k)
    lead_weights(Exec(), stiffness, Kokkos::subview(at_heart, Kokkos::ALL, k),
                 Kokkos::subview(weights, Kokkos::ALL, k));
  Vector const out("potentials", count);
  weighted_potentials(Exec(), weights, views.upload(voltage), out);
  return download(out);
}

std::vector<double> less_their_mean(std::vector<double> values) {
  double const mean =
      std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
  for (double& value : values) value -= mean;
  return values;
}

double largest(std::vector<double> const& values) {
  return largest_difference(values, std::vector(values.size(), 0.0));
}

}  // namespace

TEST_CASE("Lead fields give the potentials of a dipole in a sphere", "[activation]") {
  Vec const at{0.3, -0.2, 0.6};
  Vec const slope{0.4, 1, -0.7};
  REQUIRE(dipole_potential(slope, at, 1.3 * normalized(Vec{0.2, 0.9, 0.5})) ==
          Near(0.1286892528, 1e-9));
  auto const heart = ball(at, 0.25, 0.05);
  double volume = 0;
  for (auto const& t : heart.tets) {
    auto const corner = [&](int k) { return vec(heart.points[t[k]]); };
    volume += LinearTet<double>(corner(0), corner(1), corner(2), corner(3)).volume;
  }
  std::mt19937 random(1);
  std::vector<Point> electrodes;
  std::vector<double> exact;
  for (int k = 0; k < 8; ++k) {
    electrodes.push_back(point(1.3 * random_rotation(random).x_axis()));
    exact.push_back(dipole_potential((-intracellular_S_per_m * volume / bulk_S_per_m) * slope, at,
                                     vec(electrodes.back())));
  }
  auto const found =
      potentials(ball({}, 1.3, 0.12), heart,
                 at_points(heart, [&](Vec const& p) { return dot(slope, p); }), electrodes);
  CHECK(largest_difference(found, less_their_mean(exact)) < 0.01 * largest(exact));
}

TEST_CASE("Lead fields give the potentials of a solve in the whole body", "[activation]") {
  auto const body = shaken_box({8, 7, 6}, 1);
  TetMesh heart{body.points, {}, {}, {}, {}};
  std::copy_if(body.tets.begin(), body.tets.end(), std::back_inserter(heart.tets),
               [&](Tet const& tet) {
                 return norm(vec(body.points[tet[0]]) - Vec{4, 3, 3}) < 1.5;
               });
  auto const voltage =
      at_points(body, [](Vec const& p) { return 50 * std::tanh(p.x + 0.3 * p.y - 5); });

  // Gauss and Seidel solve K_bulk phi = -K_i V.
  Plain views;
  auto const points = views.upload(body.points);
  auto const product = [](auto const& matrix) {
    return [rows = download(matrix.offsets), columns = download(matrix.columns),
            values = download(matrix.values)](std::size_t v, std::vector<double> const& x) {
      std::pair<double, double> sum_and_diagonal;
      for (auto k = static_cast<std::size_t>(rows[v]); k < static_cast<std::size_t>(rows[v + 1]);
           ++k) {
        auto const w = static_cast<std::size_t>(columns[k]);
        sum_and_diagonal.first += values[k] * x[w];
        if (w == v) sum_and_diagonal.second = values[k];
      }
      return sum_and_diagonal;
    };
  };
  auto const bulk = product(
      assemble_stiffness(Exec(), points, views.upload<int>(body.tets), Uniform{bulk_S_per_m}));
  auto const inner = product(assemble_stiffness(Exec(), points, views.upload<int>(heart.tets),
                                                Uniform{intracellular_S_per_m}));
  std::vector<double> phi(voltage.size(), 0);
  for (int sweep = 0; sweep < 600; ++sweep) {
    for (std::size_t v = 0; v < phi.size(); ++v) {
      auto const [sum, diagonal] = bulk(v, phi);
      phi[v] -= 1.5 * (sum + inner(v, voltage).first) / diagonal;
    }
  }
  std::vector<Point> electrodes;
  std::vector<double> solved;
  for (std::size_t const v : {0, 5, 40, 503}) {
    electrodes.push_back(body.points.at(v));
    solved.push_back(phi[v]);
  }
  solved = less_their_mean(solved);
  CHECK(largest_difference(potentials(body, heart, voltage, electrodes), solved) <
        1e-7 * largest(solved));
}

TEST_CASE("The generic torso follows the heart's pose", "[activation]") {
  std::mt19937 random(4);
  auto const turn = random_rotation(random);
  auto const moved = [&](Point const& p) {
    return point(rotated(turn, vec(p)) + Vec{5, -300, 20});
  };
  HeartPose const pose{{0, 0, -90}, {0, 0, 0}, {1, 0, 0}};
  auto const first = make_generic_torso(pose, 25);
  auto const second =
      make_generic_torso({moved(pose.apex), moved(pose.base), point(turn.x_axis())}, 25);
  for (std::size_t k = 0; k < first.electrodes.size(); ++k)
    CHECK(norm(vec(moved(first.electrodes[k])) - vec(second.electrodes[k])) < 1e-9);
  auto const& [left, back, up] = first.axes;
  CHECK(dot(cross(vec(left), vec(back)), vec(up)) == Near(1, 1e-12));
  CHECK((left[2] < 0 && back[2] > 0 && up[2] > 0 && back[0] < 0));
  CHECK_THROWS_AS(make_generic_torso({}), InputError);
}

TEST_CASE("The QRS, QT and axis of a made-up beat are found", "[activation]") {
  double const axis_deg = GENERATE(-45.0, 60.0, 150.0);
  auto const arch = [](double t, double from, double to) {
    return std::max(0.0, 1 - std::abs(2 * t - from - to) / (to - from));
  };
  std::vector<double> times;
  std::vector<std::array<double, 12>> leads;
  for (int t = 0; t < 500; ++t) {
    double const size = arch(t, 20, 110) + 0.1 * arch(t, 210, 410);
    auto const along = [&](double deg) { return size * std::cos((axis_deg - deg) * pi / 180); };
    times.push_back(t);
    leads.push_back({along(0), along(60), along(120), 0, 0, std::sqrt(0.75) * along(90), size});
  }
  auto const found = measure_intervals(times, leads);
  CHECK(found.onset_ms == 20);
  CHECK(found.qrs_ms == 90);
  CHECK(found.qt_ms == Near(380, 1.1));
  CHECK(found.axis_deg == Near(axis_deg, 1e-9));
  times.resize(300);
  leads.resize(300);
  CHECK(std::isnan(measure_intervals(times, leads).qt_ms));
}
