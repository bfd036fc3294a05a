#include "kordis/cells/make_population.hpp"
#include "kordis/ecg/pseudo_ecg.hpp"
#include "kordis/solvers/pcg.hpp"
#include "kordis/tissue/fem_crank_nicolson.hpp"
#include "kordis/tissue/finite_differences.hpp"
#include "kordis/tissue/regions.hpp"
#include "models.hpp"
#include "support/geometry.hpp"
#include "support/passive.hpp"
#include "support/views.hpp"

using namespace kordis;

namespace {

using Cells = std::unique_ptr<Population<Exec, double>>;

HelixDiffusivity isotropic(double sigma) { return {{{sigma, sigma, sigma}}, {1, 0, 0}}; }

struct Cable {
  GridBlock block{{4, 0, 0}, 0.25};
  Plain views;
  Monodomain<Exec, double> tissue;

  /// Points take turns among the populations.
  explicit Cable(std::vector<std::string> const& models, double sigma = 0.1)
      : tissue(make(models, sigma)) {}

  Monodomain<Exec, double> make(std::vector<std::string> const& models, double sigma) {
    auto diffusion = finite_differences(Exec(), block, isotropic(sigma));
    std::vector<Cells> parts;
    parts.reserve(models.size());
    for (auto const& name : models)
      parts.push_back(name == "passive" ? make_population<Exec>(Passive{})
                                        : driver::models().find(name).population());
    std::vector<int> regions(17);
    for (std::size_t v = 0; v < regions.size(); ++v)
      regions[v] = static_cast<int>(v % models.size());
    auto cells = models.size() == 1 ? std::move(parts[0])
                                    : make_regions(Exec(), diffusion, views.upload<int>(regions),
                                                   std::move(parts));
    return {Exec(), std::move(diffusion), std::move(cells)};
  }

  std::vector<double> read(char const* name) {
    auto const out = views.vector(17);
    tissue.read(Exec(), name, out);
    return download(out);
  }
};

}  // namespace

TEST_CASE("Each upstroke and repolarisation is timed, and a notch is none", "[tissue]") {
  Cable cable({"passive"});
  auto& tissue = cable.tissue;
  Sphere const all{{}, 10};
  // From -1 mV: up to 39, a notch to -11, up to 39, down to -81, up to 39, down to -41, up to 39.
  for (auto const& [start, change] :
       {std::pair(1, 40), {3, -50}, {5, 50}, {7, -120}, {9, 120}, {11, -80}, {13, 80}})
    tissue.add_stimulus(Exec(), all, {1.0 * start, 1, 1.0 * change});
  tissue.keep_upstrokes(Exec(), 2);
  tissue.advance(Exec(), 425);
  CHECK(tissue.is_quiet(Exec()));
  tissue.advance(Exec(), 325);
  CHECK_FALSE(tissue.is_quiet(Exec()));
  CHECK(tissue.most_upstrokes(Exec()) == 3);
  auto const times = cable.views.vector(17);
  tissue.read_activation_ms(Exec(), times, 1);
  CHECK(download(times)[3] == Approx(9 + 81.0 / 120));
  tissue.read_repolarisation_ms(Exec(), times, 0);
  CHECK(download(times)[3] == Approx(7 + 109.0 / 120));
  tissue.read_repolarisation_ms(Exec(), times, 1);
  CHECK(std::isnan(download(times)[3]));
  CHECK_THROWS_WITH(tissue.read_activation_ms(Exec(), times, 2), Says("keep_upstrokes"));
}

TEST_CASE("A train gives each pulse its charge, and a set voltage holds", "[tissue]") {
  Cable cable({"passive"}, 1e-12);
  std::vector<int> marks(17);
  marks[5] = 1;
  CHECK(cable.tissue.add_stimulus_at(Exec(), cable.views.upload<int>(marks),
                                     {0.013, 0.1, 10, {}, {0.1, 0.517, 0.3}}) == 1);
  cable.tissue.add_stimulus(Exec(), Box{{3, 0, 0}, {4, 0, 0}}, {1, 0.1, 99, -30.0});
  cable.tissue.advance(Exec(), 100);
  CHECK(cable.read("V")[5] == Approx(3));
  CHECK(cable.read("V")[14] == Approx(-30));
  CHECK(cable.read("charge")[14] == 0);
  CHECK_THROWS_WITH(cable.tissue.add_stimulus(Exec(), Sphere{{}, 9}, {0, 2, 1, {}, {1}}),
                    Says("shorter than the pulse"));
}

TEST_CASE("Uncoupled regions beat as their models do alone", "[tissue]") {
  std::vector<std::string> const models{"tp06-m", "lr91", "passive"};
  auto const after_a_beat = [](Cable cable, char const* variable) {
    cable.tissue.add_stimulus(Exec(), Sphere{{}, 10}, {});
    cable.tissue.advance(Exec(), 500);
    return cable.read(variable);
  };
  auto const mixed = after_a_beat(Cable(models, 1e-15), "V");
  for (std::size_t k = 0; k < models.size(); ++k)
    CHECK(mixed[6 + k] == Near(after_a_beat(Cable({models[k]}, 1e-15), "V")[0], 1e-8));
  auto const charge = after_a_beat(Cable(models), "charge");
  CHECK(std::isnan(charge[0]));
  CHECK(charge[2] == Approx(100));
}

TEST_CASE("A loaded tissue goes on bit for bit", "[tissue]") {
  auto const models =
      GENERATE(values<std::vector<std::string>>({{"tp06-epi"}, {"lr91", "ord-endo"}}));
  Cable whole(models);
  Cable second_half(models);
  for (auto* cable : {&whole, &second_half}) cable->tissue.add_stimulus(Exec(), Sphere{{}, 1}, {});
  whole.tissue.advance(Exec(), GENERATE(take(2, random(1, 300))));
  second_half.tissue.load(Exec(), whole.tissue.save(Exec()));
  std::vector<std::vector<double>> times;
  for (auto* cable : {&whole, &second_half}) {
    cable->tissue.advance(Exec(), 900 - cable->tissue.steps());
    auto const out = cable->views.vector(17);
    cable->tissue.read_activation_ms(Exec(), out);
    times.push_back(download(out));
  }
  CHECK(times[0] == times[1]);
  CHECK(whole.read("Cai") == second_half.read("Cai"));
}

TEST_CASE("The pseudo-ECG of a front is that of a dipole layer", "[tissue]") {
  GridBlock const block({8, 2, 2}, 0.125);
  TissueProperties const properties{{0.3, 0.05, 0.05}};
  HelixDiffusivity const tensor(properties, {1, 0, 0});
  Monodomain tissue(Exec(),
                    GENERATE(true, false)
                        ? finite_differences(Exec(), block, tensor)
                        : fem_crank_nicolson(Exec(), block, tensor, pcg_solver<Exec>()),
                    make_population<Exec>(Passive{}));
  auto const points = download(block.points(Exec()));
  std::vector<double> voltage;
  for (std::size_t v = 0; v < points.size() / 3; ++v)
    voltage.push_back(-35 - 50 * std::tanh(8 * (row(points, v).x - 4)));
  Plain views;
  tissue.set_voltage(Exec(), views.upload(voltage));
  auto const found = pseudo_ecg(Exec(), tissue, properties, {{14, 1, 1}, {-2, 1, 1}}, {0.5});
  auto const exact = [](double distance) {
    return 100 * 0.3 / 0.5 * std::asin(1 / (1 + distance * distance)) / pi;
  };
  CHECK(found[0] == Approx(exact(10)).epsilon(0.003));
  CHECK(found[1] == Approx(-exact(6)).epsilon(0.003));
}

TEMPLATE_TEST_CASE("A dipole's potential falls with the square of the distance", "[tissue]", Plain,
                   FloatRight, Strided) {
  TestType views;
  std::vector<Point> electrodes(13);
  std::vector<double> exact(13);
  for (int k = 0; k < 13; ++k) {
    electrodes[k] = {0, 0, 2.0 + k};
    exact[k] = 1 / ((2.0 + k) * (2.0 + k) - 0.25);
  }
  Vector const found("test::potentials", electrodes.size());
  EcgOptions bath;
  bath.bath_S_per_m = 1.4 / (4 * pi);  // which makes the factor before 1 / r one
  electrode_potentials(Exec(), views.upload(std::vector<Point>{{0, 0, 0.5}, {0, 0, -0.5}}),
                       views.upload(std::vector{1.0, -1.0}), views.upload(electrodes), {}, found,
                       bath);
  CHECK(largest_difference(download(found), exact) < 1e-15);
}

TEST_CASE("The twelve leads keep Einthoven's and Goldberger's laws, on any ground", "[tissue]") {
  std::array<double, 9> potentials{0.3, -1.1, 2.4, 1, 2, 3, 4, 5, 6};
  auto const leads = twelve_leads(potentials);
  CHECK(leads[0] == Approx(-1.4));
  CHECK(leads[0] + leads[2] == Approx(leads[1]));
  CHECK(leads[3] + leads[4] + leads[5] == Near(0, 1e-14));
  CHECK(leads[5] == Approx((leads[1] + leads[2]) / 2));
  for (double& potential : potentials) potential += 7;
  CHECK(twelve_leads(potentials)[8] == Approx(leads[8]));
}
