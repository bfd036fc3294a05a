#include <random>

#include "kordis/calcium/binomial.hpp"
#include "kordis/calcium/population.hpp"
#include "measure.hpp"

namespace {

using namespace kordis;
template <class T>
using Values = detail::Array<T, Exec>;

constexpr int packs = detail::pack_width<Exec, double>;

/// Up to 100 trials, as a dyad's receptors have. The items are draws, random numbers included.
template <class Sample>
void add_sampler(std::string const& name, double probability, Sample const& sample) {
  add_benchmark(
      detail::text("calcium/binomial/", name, "/p=", probability), [=](benchmark::State& state) {
        Exec const exec;
        std::vector<int> counts(detail::runs_on_host<Exec> ? 1 << 16 : 1 << 24);
        std::mt19937 generator(1);
        for (int& count : counts) count = static_cast<int>(generator() % 101);
        auto const trials = detail::to_device(exec, "trials", counts);
        auto const chances =
            detail::to_device(exec, "chances", std::vector<double>(counts.size(), probability));
        BinomialTable<Exec> const table(exec, 100, probability);
        Values<int> const drawn("drawn", counts.size());
        RandomKey key;
        measure(state, counts.size(),
                [&] {
                  ++key.step;
                  sample(exec, trials, chances, table, drawn, key);
                },
                {name == "table" ? 8.0 : 16.0});
      });
}

void add_samplers(double probability) {
  using Ints = Values<int> const&;
  using Chances = Values<double> const&;
  using Table = BinomialTable<Exec> const&;
  add_sampler("packs", probability,
              [](Exec const& exec, Ints trials, Chances chances, Table, Ints drawn, RandomKey key) {
                sample_binomial(exec, trials, chances, drawn, key);
              });
  add_sampler("table", probability,
              [](Exec const& exec, Ints trials, Chances, Table table, Ints drawn, RandomKey key) {
                sample_binomial(exec, trials, table, drawn, key);
              });
  if (!detail::runs_on_host<Exec>) return;
  add_sampler("scalar", probability,
              [](Exec const& exec, Ints trials, Chances chances, Table, Ints drawn, RandomKey key) {
                detail::launch_binomial<1>(exec, trials, chances, drawn, key, 100);
              });
  add_sampler("std", probability,
              [generator = std::make_shared<std::mt19937_64>()](
                  Exec const&, Ints trials, Chances chances, Table, Ints drawn, RandomKey) {
                for (std::size_t i = 0; i < trials.size(); ++i) {
                  drawn(i) = std::binomial_distribution(trials(i), chances(i))(*generator);
                }
              });
}

/// `steps` steps from a stimulus on, on the full lattice. The items are cell steps.
template <int Width>
void add_cells(std::string const& name, DyadMyocyte::Preset preset, int cells, int steps) {
  add_benchmark("calcium/" + name, [=](benchmark::State& state) {
    Exec const exec;
    detail::DyadCells<Exec, double, Width> population{DyadMyocyte(preset)};
    Values<double> const voltage("voltage", cells);
    Values<double> const stimulus("stimulus", cells);
    Kokkos::deep_copy(stimulus, 80);
    std::vector<std::int64_t> numbers(cells);
    std::iota(numbers.begin(), numbers.end(), 0);
    auto const ids = detail::to_device(exec, "ids", numbers);
    population.start(exec, voltage, 0.05);
    std::int64_t number = 0;
    measure(state, static_cast<std::size_t>(cells) * steps,
            [&] {
              for (int step = 0; step < steps; ++step) {
                population.advance(exec, {voltage, step < 10 ? stimulus : Values<double>{}, ids, 0,
                                          cells, number++});
              }
            },
            {2.0 * 8 * static_cast<double>(population.saved_columns(exec))});
  });
}

}  // namespace

void add_calcium_benchmarks() {
  using Preset = DyadMyocyte::Preset;
  for (double const probability : {1e-6, 0.025, 0.3}) add_samplers(probability);
  // A cell for each thread, or enough to fill a GPU.
  int const cells = detail::teams_for(Exec(), 1 << 20);
  add_cells<packs>("beat/healthy/packs", Preset::healthy, cells, 10000);
  if (packs > 1) add_cells<1>("beat/healthy/scalar", Preset::healthy, cells, 10000);
  add_cells<packs>("beat/unhealthy/packs", Preset::unhealthy, cells, 10000);
  add_cells<packs>("beat/basal/packs", Preset::basal, cells, 20000);
  constexpr bool on_host = detail::runs_on_host<Exec>;
  add_cells<packs>("upstroke/healthy/beyond-cache", Preset::healthy,
                   on_host ? std::max(cells, 200) : 4096, 40);
  if (!on_host) add_cells<packs>("beat/healthy/one-cell", Preset::healthy, 1, 10000);
}
