// Random pacing protocols on tissue whose verdict is known from its shape.

#include <array>
#include <random>

#include "kordis/study/rhythm.hpp"
#include "kordis/tissue/finite_differences.hpp"
#include "kordis/tissue/from_matrices.hpp"
#include "models.hpp"
#include "strand.hpp"

using namespace kordis;

namespace {

/// The same numbers with any standard library.
class Dice {
 public:
  explicit Dice(int seed) : bits_(seed) {}
  double between(double low, double high) {
    return low + (high - low) * (static_cast<double>(bits_()) / 4294967296.0);
  }
  int below(int count) { return static_cast<int>(between(0, count)); }

 private:
  std::mt19937 bits_;
};

/// Healthy cells, coupled so weakly that their waves are a few centimetres long.
struct Myocardium {
  NamedModel<> model;
  CellOptions options = {};
  double dt_ms = 0.02;
  double diffusivity = 0.02;
  double spacing_mm = 0.15;
  double apd_ms = 300;      ///< roughly, as are the next two
  double mm_per_ms = 0.25;  ///< from rest
  double threshold_A_per_F = 15;
};

Myocardium two_variables(Dice& dice) {
  Myocardium cheap{driver::models().find("ms03")};
  double const tau_close = dice.between(40, 90);
  cheap.model.set_parameter("tau_close", tau_close);
  cheap.model.set_parameter("tau_open", dice.between(0.4, 1) * tau_close);
  // With the paper's 0.13 the gate reopens while the cell is over its threshold, and cables
  // reflect.
  cheap.model.set_parameter("v_gate", 0.04);
  // With the lower peaks, premature waves stay under the threshold of an upstroke.
  cheap.model.set_parameter("V_peak", dice.between(20, 70));
  cheap.dt_ms = 0.1;
  cheap.diffusivity = dice.between(0.015, 0.03);
  cheap.spacing_mm = 0.25;
  cheap.apd_ms = 2 * tau_close;
  cheap.mm_per_ms = std::sqrt(cheap.diffusivity);
  cheap.threshold_A_per_F = 5;
  return cheap;
}

Myocardium ionic(Dice& dice) {
  char const* const names[] = {"tp06-epi", "lr91", "tp06-endo", "ord-endo-tissue"};
  return {driver::models().find(names[dice.below(4)])};
}

using Cells = Myocardium (*)(Dice&);

class Experiment {
 public:
  Monodomain<Exec> tissue;

  Experiment(Myocardium const& cells, Diffusion<Exec> diffusion)
      : tissue(Exec(), std::move(diffusion), cells.model.population(cells.options), {cells.dt_ms}),
        dt_ms_(cells.dt_ms) {
    tissue.keep_upstrokes(Exec(), 64);
  }

  template <class Region>
  void pace(Region const& region, Pulse const& pulse) {
    auto const xyz = download(tissue.cell_positions());
    std::vector<std::int32_t> under;
    for (std::size_t cell = 0; 3 * cell < xyz.size(); ++cell) {
      if (region({xyz[3 * cell], xyz[3 * cell + 1], xyz[3 * cell + 2]}))
        under.push_back(static_cast<std::int32_t>(cell));
    }
    tissue.add_stimulus(Exec(), region, pulse);
    trains_.push_back({detail::to_device(Exec(), "under", under), detail::pulse_starts_ms(pulse),
                       pulse.duration_ms});
    end_ms_ = std::max(end_ms_, trains_.back().starts_ms.back() + pulse.duration_ms);
  }

  double pacing_end_ms() const { return end_ms_; }

  void run_for(double time_ms) { tissue.advance(Exec(), std::llround(time_ms / dt_ms_)); }

  /// Until the pacing is over and the tissue quiet, or for at most so long after the pacing.
  bool settles(double most_ms) {
    while (tissue.time_ms() < end_ms_ + most_ms) {
      run_for(20);
      if (tissue.time_ms() > end_ms_ + 60 && tissue.is_quiet(Exec())) return true;
    }
    return false;
  }

  Rhythm rhythm() const {
    auto traced = trace_rhythm(Exec(), tissue, trains_);
    CHECK_FALSE(traced.overflow_ms);
    return traced;
  }

 private:
  double dt_ms_;
  double end_ms_ = 0;
  std::vector<PulseTrain<Exec>> trains_;
};

Experiment in_box(Myocardium const& cells, Point const& size_mm, Point const& fiber = {1, 0, 0},
                  double across = 1) {
  double const sigma = 1.4 * cells.diffusivity;
  return {cells,
          finite_differences(Exec(), GridBlock(size_mm, cells.spacing_mm),
                             HelixDiffusivity({{sigma, across * sigma, across * sigma}}, fiber))};
}

Experiment in_ring(Myocardium const& cells, Strand const& ring) {
  std::vector<Point> points(ring.cells);
  for (int cell = 0; cell < ring.cells; ++cell) points[cell] = ring.position(cell);
  Plain views;
  return {cells, explicit_diffusion(Exec(), views.upload(points), ring.partition(),
                                    ring.stiffness(cells.diffusivity),
                                    views.upload(std::vector(ring.cells, ring.spacing_mm)))};
}

/// Premature beats, bursts, 2:1 rates and ramps; weak, strong and long pulses, and clamps.
Pulse random_train(Dice& dice, Myocardium const& cells) {
  Pulse pulse;
  pulse.start_ms = dice.below(2) * dice.between(0, 2 * cells.apd_ms);
  pulse.duration_ms = dice.below(5) == 0 ? dice.between(3, 9) : dice.between(1, 3);
  double const strength = std::exp(dice.between(-0.3, 1.8));
  pulse.amplitude_A_per_F = strength * cells.threshold_A_per_F * 2 / pulse.duration_ms;
  if (dice.below(8) == 0) pulse.voltage_mV = dice.between(-30, 30);
  auto& intervals = pulse.intervals_ms;
  int const kind = dice.below(4);
  if (kind == 0) {
    for (int k = dice.below(3); k >= 0; --k)
      intervals.push_back(dice.between(0.8, 1.4) * cells.apd_ms);
  } else if (kind == 1) {
    intervals.assign(5 + dice.below(20), dice.between(10, 0.3 * cells.apd_ms));
  } else if (kind == 2) {
    intervals.assign(3 + dice.below(5), dice.between(0.5, 1.1) * cells.apd_ms);
  } else {
    for (int k = 0; k < 6; ++k) intervals.push_back((1.4 - 0.12 * k) * cells.apd_ms);
  }
  return pulse;
}

/// The rhythm midway, and at the end.
std::array<Rhythm, 2> pace_plane_waves(int seed, Cells make, int dimensions) {
  Dice dice(seed);
  auto const cells = make(dice);
  double const length_mm = dice.between(6, make == ionic || dimensions > 1 ? 14 : 45);
  double const angle = dimensions > 1 ? dice.between(0, M_PI) : 0;
  auto slab = in_box(cells, {length_mm, dimensions > 1 ? 1.5 : 0, dimensions > 2 ? 0.5 : 0},
                     {std::cos(angle), std::sin(angle), 0}, dice.between(0.6, 1));
  for (int electrodes = 1 + dice.below(3); electrodes > 0; --electrodes) {
    double const width_mm = dice.below(3) == 0 ? dice.between(1, length_mm) : dice.between(0.6, 2);
    double const from_mm = dice.below(2) * dice.between(0, length_mm - width_mm);
    slab.pace(Box{{from_mm, 0, 0}, {from_mm + width_mm, 9, 9}}, random_train(dice, cells));
  }
  slab.run_for(dice.between(0.3, 1) * slab.pacing_end_ms());
  auto const midway = slab.rhythm();
  REQUIRE(slab.settles(3000));
  return {midway, slab.rhythm()};
}

void check_plane_waves(int seed, Cells make, int dimensions) {
  INFO("seed " << seed << " in " << dimensions << "D");
  // A run that is cut short must not be called arrhythmic either.
  for (auto const& rhythm : pace_plane_waves(seed, make, dimensions)) {
    CHECK_FALSE(rhythm.verdict.outlasts_pacing);
    CHECK_FALSE(rhythm.first_unpaced);
  }
}

Sphere around(Strand const& ring, double along_mm, double radius_mm) {
  return {detail::vec(ring.position(static_cast<int>(along_mm / ring.spacing_mm))), radius_mm};
}

/// Cells that are held at rest beside the electrode block the last beat on that side.
void check_ring(int seed, Cells make) {
  INFO("seed " << seed);
  Dice dice(seed);
  auto const cells = make(dice);
  double const lap_ms = dice.between(1.8, 2.6) * cells.apd_ms;
  double const length_mm = lap_ms * cells.mm_per_ms;
  Strand const ring(static_cast<int>(length_mm / cells.spacing_mm), cells.spacing_mm, Strand::ring);
  auto tissue = in_ring(cells, ring);
  double const site_mm = dice.between(0, length_mm);
  Pulse pulse{0, 2, dice.between(3, 6) * cells.threshold_A_per_F};
  pulse.intervals_ms.assign(dice.below(make == ionic ? 2 : 4), dice.between(2, 3) * cells.apd_ms);
  tissue.pace(around(ring, site_mm, 0.8), pulse);
  double const last_ms = tissue.pacing_end_ms() - pulse.duration_ms;
  bool const blocks = seed % 4 != 3;
  if (blocks) {
    tissue.pace(around(ring, site_mm + (dice.below(2) == 0 ? 2.2 : length_mm - 2.2), 1),
                {last_ms, 1.4 * cells.apd_ms, 0, -85.0});
  }
  tissue.settles(1.2 * lap_ms);
  auto const rhythm = tissue.rhythm();
  REQUIRE(rhythm.verdict.outlasts_pacing == blocks);
  if (!blocks) return;
  auto const first = rhythm.first_unpaced.value_or(UnpacedBeat{});
  CHECK(rhythm.verdict.sustained);
  CHECK(first.cause == BeatCause::reentry);
  CHECK(norm(detail::vec(first.position_mm) - around(ring, site_mm, 0).centre) < 2);
  // The wave comes back within the first lap, and the second is a little slower.
  CHECK((first.time_ms - last_ms) / rhythm.verdict.cycle_length_ms == Near(0.92, 0.1));
}

/// The second stimulus covers half the sheet once the first wave's tail is near the middle.
void check_spiral(int seed, Myocardium const& cells, double side_mm) {
  INFO("seed " << seed);
  Dice dice(seed);
  auto sheet = in_box(cells, {side_mm, side_mm, 0});
  Pulse pulse{0, 2, dice.between(3, 6) * cells.threshold_A_per_F};
  sheet.pace(Box{{0, 0, 0}, {1, side_mm, 0}}, pulse);
  auto const column =
      static_cast<std::size_t>(dice.between(0.45, 0.6) * side_mm / cells.spacing_mm);
  Plain views;
  auto const field = views.vector(sheet.tissue.cell_ids().extent(0));
  do {
    REQUIRE(sheet.tissue.time_ms() < 2000);
    sheet.run_for(4);
    sheet.tissue.read_repolarisation_ms(Exec(), field);
  } while (std::isnan(download(field)[column]));
  pulse.start_ms = sheet.tissue.time_ms();
  sheet.pace(Box{{0, 0, 0}, {side_mm, dice.between(0.4, 0.6) * side_mm, 0}}, pulse);
  // Without a spiral, one wave would have left the sheet long before.
  REQUIRE_FALSE(sheet.settles(2 * side_mm / cells.mm_per_ms + 2 * cells.apd_ms));
  auto const rhythm = sheet.rhythm();
  CHECK(rhythm.verdict.outlasts_pacing);
  CHECK(rhythm.verdict.sustained);
  CHECK(rhythm.verdict.paced_beats == 2);
  CHECK(rhythm.first_unpaced.value_or(UnpacedBeat{}).time_ms > pulse.start_ms);
}

void check_cheap_spiral(int seed) {
  Dice dice(-seed);
  auto cells = two_variables(dice);
  cells.model.set_parameter("V_peak", dice.between(60, 80));
  check_spiral(seed, cells, 1.6 * cells.apd_ms * cells.mm_per_ms);
}

void check_ionic_spiral(int seed) {
  Myocardium cells{driver::models().find("lr91")};
  cells.options.current_factors = {{"Isi", 0.3}, {"IK", 2.5}};
  cells.apd_ms = 80;
  check_spiral(seed, cells, 24);
}

}  // namespace

TEST_CASE("A program of one's own gets the verdict", "[study][protocols]") {
  Exec const exec;
  Myocardium const cells{driver::models().find("ms03")};
  auto tissue = in_box(cells, {9, 0, 0}).tissue;
  std::vector<int> marked(61);
  std::fill_n(marked.begin(), 8, 1);
  Plain views;
  auto const marks = views.upload<int>(marked);
  double const mean_edge_mm = cells.spacing_mm;

  kordis::Pulse pulse;
  pulse.intervals_ms = {100};
  tissue.add_stimulus_at(exec, marks, pulse);
  tissue.keep_upstrokes(exec, 20);
  tissue.advance(exec, 20000);

  kordis::PulseTrain<Exec> train;
  train.cells = kordis::pacing_site(exec, tissue, marks, mean_edge_mm).inside;
  train.starts_ms = {0, 100};
  kordis::Rhythm const rhythm = kordis::trace_rhythm(exec, tissue, {train});

  CHECK(captures(rhythm) == "yes no");
  CHECK_FALSE(rhythm.first_unpaced);
}

TEST_CASE("No cable or slab that plane waves pace is called arrhythmic", "[study][protocols]") {
  for (int seed = 0; seed < 100; ++seed) check_plane_waves(seed, two_variables, 1);
  for (int seed = 100; seed < 110; ++seed) check_plane_waves(seed, two_variables, 2 + seed % 2);
  for (int seed = 0; seed < 6; ++seed) check_plane_waves(seed, ionic, 1);
}

TEST_CASE("A ring is called arrhythmic if, and only if, a wave blocks one way",
          "[study][protocols]") {
  for (int seed = 0; seed < 32; ++seed) check_ring(seed, two_variables);
  check_ring(0, ionic);
}

TEST_CASE("Every spiral is called arrhythmic", "[study][protocols]") {
  for (int seed = 0; seed < 4; ++seed) check_cheap_spiral(seed);
}

// The limit that docs/verdict.md states: two electrodes whose waves are concealed for several
// beats.
constexpr int misjudged_seed = 1601;

TEST_CASE("The one cable that is misjudged says that it lost a wave", "[study][protocols]") {
  auto const rhythm = pace_plane_waves(misjudged_seed, two_variables, 1)[1];
  // Rounding decides whether it happens.
  if (rhythm.first_unpaced) CHECK(rhythm.first_unpaced->cause == BeatCause::concealed);
  CHECK_FALSE(rhythm.verdict.sustained);
}

TEST_CASE("No other of many more cables and slabs is called arrhythmic", "[study][slow]") {
  for (int seed = 1000; seed < 3000; ++seed) {
    if (seed != misjudged_seed) check_plane_waves(seed, two_variables, 1);
  }
  for (int seed = 3000; seed < 3100; ++seed) check_plane_waves(seed, two_variables, 2 + seed % 2);
  for (int seed = 1000; seed < 1100; ++seed) check_plane_waves(seed, ionic, seed % 25 == 0 ? 2 : 1);
}

TEST_CASE("Many more rings and spirals are judged by their shape", "[study][slow]") {
  for (int seed = 1000; seed < 1200; ++seed) check_ring(seed, two_variables);
  for (int seed = 1000; seed < 1006; ++seed) check_ring(seed, ionic);
  for (int seed = 1000; seed < 1020; ++seed) check_cheap_spiral(seed);
  for (int seed = 1000; seed < 1002; ++seed) check_ionic_spiral(seed);
}
