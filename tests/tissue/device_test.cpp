// What makes a time loop fast on a GPU, and can be counted without one.

#include <numeric>
#include <random>

#include "kordis/cells/pacing.hpp"
#include "kordis/core/detail/memory.hpp"
#include "kordis/ecg/pseudo_ecg.hpp"
#include "kordis/solvers/pcg.hpp"
#include "kordis/tissue/fem_crank_nicolson.hpp"
#include "kordis/tissue/finite_differences.hpp"
#include "kordis/tissue/probe_sampler.hpp"
#include "kordis/tissue/regions.hpp"
#include "kordis/tissue/sample_buffer.hpp"
#include "models.hpp"
#include "support/hooks.hpp"
#include "support/views.hpp"

using namespace kordis;

namespace {

using Cells = std::unique_ptr<Population<Exec, double>>;
using Tissue = Monodomain<Exec, double>;

/// A population written against the first release, which knows none of the optional members.
class Minimal final : public Population<Exec, double> {
 public:
  explicit Minimal(Cells cells) : cells_(std::move(cells)) {}
  void start(Exec const& exec, Values<double> const& voltage, double dt_ms) override {
    cells_->start(exec, voltage, dt_ms);
  }
  void advance(Exec const& exec, Step const& step) override {
    cells_->advance(
        exec, {step.voltage, step.stimulus, step.global_ids, step.first, step.last, step.number});
  }
  std::vector<std::string> variable_names() const override { return cells_->variable_names(); }
  void read(Exec const& exec, std::string_view name, Values<double> const& out) const override {
    cells_->read(exec, name, out);
  }
  SavedStates save(Exec const& exec) const override { return cells_->save(exec); }
  void load(Exec const& exec, SavedStates const& saved) override { cells_->load(exec, saved); }

 private:
  Cells cells_;
};

Cells cells_of(std::string const& name, bool minimal = false) {
  auto cells = driver::models().find(name).population();
  if (minimal) cells = std::make_unique<Minimal>(std::move(cells));
  return cells;
}

GridBlock sheet() { return {{3, 2, 0}, 0.25}; }
constexpr int nodes = 13 * 9;

struct Choices {
  std::vector<std::string> models = {"tp06-epi"};
  bool minimal = false;
  bool implicit = false;
};

/// Points take turns among the models. Three stimuli overlap, and one of them holds a voltage.
Tissue paced_sheet(Exec const& exec, Choices const& choices = {}) {
  HelixDiffusivity const tensor({}, {1, 1, 0});
  auto diffusion = choices.implicit ? fem_crank_nicolson(exec, sheet(), tensor, pcg_solver<Exec>())
                                    : finite_differences(exec, sheet(), tensor);
  std::vector<Cells> parts;
  for (auto const& name : choices.models) parts.push_back(cells_of(name, choices.minimal));
  std::vector<int> regions(nodes);
  for (int v = 0; v < nodes; ++v) regions[v] = v % static_cast<int>(parts.size());
  auto cells = parts.size() == 1
                   ? std::move(parts[0])
                   : make_regions(exec, diffusion, detail::to_device(exec, "kordis::test", regions),
                                  std::move(parts));
  Tissue tissue(exec, std::move(diffusion), std::move(cells));
  tissue.add_stimulus(exec, Sphere{{}, 1}, {0.05, 1, 40});
  tissue.add_stimulus(exec, Sphere{{}, 0.5}, {0.05, 0.5, 30});
  tissue.add_stimulus(exec, Sphere{{0.5, 0, 0}, 0.3}, {0.04, 0.1, 0, -60.0});
  return tissue;
}

std::vector<double> read(Exec const& exec, Tissue const& tissue, char const* name) {
  auto const out = detail::zeros<Vector>(exec, "kordis::test", nodes);
  tissue.read(exec, name, out);
  return detail::to_host(exec, out);
}

}  // namespace

TEST_CASE("An explicit step is at most three launches, and a region adds one", "[tissue]") {
  Exec const exec;
  auto const models =
      GENERATE(values<std::vector<std::string>>({{"tp06-epi"}, {"lr91", "ms03", "tp06-m"}}));
  auto tissue = paced_sheet(exec, {models});
  int const least = 1 + static_cast<int>(models.size());
  int stimulated = 0;
  for (int step = 0; step < 140; ++step) {
    auto const seen = Activity::of([&] { tissue.advance(exec); });
    stimulated += seen.count("kordis::tissue::stimulate");
    REQUIRE(seen.launches() == least + seen.count("kordis::tissue::stimulate"));
    REQUIRE(seen.launches() <= least + 1);
    REQUIRE(seen.waits() + seen.copies + seen.allocations == 0);
  }
  CHECK(stimulated == 9);
  auto const many = Activity::of([&] { tissue.advance(exec, 300); });
  CHECK(many.launches() == 300 * least);
  CHECK(many.waits() + many.copies + many.allocations == 0);

  auto const reading = Activity::of([&] { read(exec, tissue, "V"); });
  CHECK(reading.allocations > 0);
  CHECK(reading.copies > 0);
  CHECK((reading.waits() > 0 || !reports_fences));
  for (auto const& label : reading.events)
    CHECK_THAT(label, Says("kordis::") || Says("Kokkos::") || Says("wait"));
}

TEST_CASE("An implicit step allocates nothing, and waits once in four iterations", "[tissue]") {
  Exec const exec;
  auto tissue = paced_sheet(exec, {{"tp06-epi"}, false, true});
  tissue.advance(exec, 20);
  for (int step = 0; step < 5; ++step) {
    auto const seen = Activity::of([&] { tissue.advance(exec); });
    int const iterations = seen.count("kordis::solvers::pcg_apply");
    CHECK(iterations > 8);
    CHECK(seen.waits() <= (iterations + 3) / 4);
    CHECK(seen.launches() == 5 + 3 * iterations);
    CHECK(seen.copies + seen.allocations == 0);
  }
}

TEST_CASE("Samples need no allocation and no wait, and equal what is read", "[tissue]") {
  Exec const exec;
  auto tissue = paced_sheet(exec, {{"lr91", "tp06-m"}});
  Probes<Exec> probes(sheet().partition());
  for (double const x : {0.1, 0.5, 1.37}) probes.add(exec, sheet(), {x, 0.3, 0});
  std::vector<Point> electrodes(14);
  for (int k = 0; k < 14; ++k) electrodes[k] = {4.0 - k, 1, 2};
  ProbeSampler const at_probes(exec, tissue, probes, {"V", "Cai"});
  EcgSampler const ecg(exec, tissue, {}, electrodes);
  SampleBuffer<Exec> buffer(exec, {}, 20, 4);
  auto const sample = [&] {
    auto const row = buffer.add_row(exec);
    at_probes.sample(exec, tissue, detail::slice(row, 0, 6));
    ecg.sample(exec, tissue, detail::slice(row, 6, 20));
  };
  std::vector<double> expected;
  for (int k = 0; k < 6; ++k) {
    tissue.advance(exec, 30);
    auto const seen = Activity::of(sample);
    // Kokkos makes its own scratch at the first sum, and the fifth sample finds the buffer full.
    if (k > 0) CHECK(seen.allocations == 0);
    if (k > 0 && k != 4) CHECK(seen.waits() == 0);
    for (auto const* name : {"V", "Cai"}) {
      auto const field = detail::to_device(exec, "test::field", read(exec, tissue, name));
      std::vector<double> values;
      CHECK(Activity::of([&] { values = probes.sample(exec, field); }).allocations == 0);
      expected.insert(expected.end(), values.begin(), values.end());
    }
    for (auto const& electrode : electrodes)
      expected.push_back(pseudo_ecg(exec, tissue, {}, {electrode})[0]);
  }
  CHECK(largest_difference(buffer.take(exec), expected) < 1e-13);
  CHECK(std::abs(expected.back()) > 1e-4);
  CHECK(buffer.take(exec).empty());
}

TEST_CASE("A state passes in blocks of any shape, with no copy of the whole", "[tissue]") {
  Exec const exec;
  Choices const choices{{"lr91", "tp06-m", "ms03"}, GENERATE(false, true)};
  auto first = paced_sheet(exec, choices);
  auto second = paced_sheet(exec, {choices.models});
  first.keep_upstrokes(exec, 2);
  first.advance(exec, 120);
  std::mt19937 random(7);
  std::vector<std::int32_t> order(nodes);
  std::iota(order.begin(), order.end(), 0);
  std::shuffle(order.begin(), order.end(), random);
  second.begin_load(exec, first.steps(), first.saved_columns(exec, StatePart::upstrokes));
  auto const seen = Activity::of([&] {
    for (auto const part : {StatePart::voltage, StatePart::cells, StatePart::upstrokes}) {
      for (int column = 0; column < first.saved_columns(exec, part); column += 4) {
        for (auto from = order.begin(); from != order.end(); from += 39) {
          auto const cells = detail::to_device(exec, "test::cells", std::vector(from, from + 39));
          Tissue::Table const block("test::block", 39, 4);
          first.save_block(exec, part, cells, column, block);
          second.load_block(exec, part, cells, column, block);
        }
      }
    }
  });
  if (!choices.minimal) CHECK(seen.largest_allocation < 39 * 4 * sizeof(double) + 512);
  for (auto* tissue : {&first, &second}) tissue->advance(exec, 120);
  CHECK(read(exec, first, "V") == read(exec, second, "V"));
  auto const times = [&](Tissue const& tissue) {
    auto all = download(tissue.save(exec).upstrokes);
    std::replace_if(
        all.begin(), all.end(), [](double t) { return std::isnan(t); }, -1);
    return all;
  };
  CHECK(times(first) == times(second));
  CHECK(first.most_upstrokes(exec) == 1);
}

TEST_CASE("Uncoupled cells take many steps in one launch, with the results of single steps",
          "[cells]") {
  Exec const exec;
  PacingProtocol protocol;
  protocol.cycle_lengths_ms = {20, 21, 22, 23, 24, 25, 26, 27, 28};
  protocol.beats = 2;
  protocol.start_ms = 0.5;
  protocol.dt_ms = 0.02;
  PacedCells<> fused(exec, cells_of("tp06-epi"), protocol);
  PacedCells<> single(exec, cells_of("tp06-epi", true), protocol);
  fused.advance(exec, 7);
  auto const seen = Activity::of([&] { fused.advance(exec, 1493); });
  CHECK(seen.events == std::vector<std::string>{"kordis::cells::pace"});
  single.advance(exec, 1500);
  std::vector<CellHistory> histories;
  CHECK(Activity::of([&] { histories = fused.histories(exec); }).copies == 1);
  for (int cell = 0; cell < 9; ++cell) {
    CHECK(largest_difference(fused.state(exec, cell), single.state(exec, cell)) < 1e-11);
    auto const beat = single.history(exec, cell).beats.at(1);
    CHECK(histories[cell].beats.at(1).peak_cai_mM == Near(beat.peak_cai_mM, 1e-16));
    CHECK(histories[cell].beats.at(1).peak_mV == Near(beat.peak_mV, 1e-11));
  }
}

TEST_CASE("The memory check names the memory that is too small", "[tissue]") {
  CHECK_THROWS_WITH(detail::require_memory(Exec(), "a heart", 1e18, ""),
                    Says(detail::runs_on_host<Exec> ? "this machine has" : "the device, "));
  CHECK_NOTHROW(detail::require_memory(Exec(), "a cell", 1e3, ""));
}

#if KOKKOS_VERSION >= 40000
TEST_CASE("Tissue stays on the instance that it is given", "[tissue]") {
  Exec const other = Kokkos::Experimental::partition_space(Exec(), std::vector{1})[0];
  Choices const choices{{"lr91", "tp06-m"}, false, GENERATE(false, true)};
  auto const run = [&](Exec const& exec) {
    auto tissue = paced_sheet(exec, choices);
    tissue.advance(exec, 60);
    tissue.load(exec, tissue.save(exec));
    auto values = read(exec, tissue, "Cai");
    values.push_back(pseudo_ecg(exec, tissue, {}, {{5, 0, 0}})[0]);
    return values;
  };
  std::vector<double> found;
  auto const seen = Activity::of([&] { found = run(other); });
  CHECK(seen.instances == std::set{Kokkos::Tools::Experimental::device_id(other)});
  CHECK(largest_difference(found, run(Exec())) < 1e-12);
}
#endif
