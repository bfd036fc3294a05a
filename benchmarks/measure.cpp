#include "measure.hpp"

#include "kordis/core/detail/pack.hpp"
#include "kordis/core/detail/stopwatch.hpp"
#include "kordis/core/detail/views.hpp"

using namespace kordis::detail;

namespace {

struct Limit {
  std::function<void()> work;
  std::size_t items;
  Cost cost;

  double best_rate() const {
    double best = 0;
    for (int trial = 0; trial < 12; ++trial) {
      Stopwatch const clock;
      work();
      Kokkos::fence();
      best = std::max(best, static_cast<double>(items) / clock.seconds());
    }
    return best;
  }
};

Limit triad() {
  constexpr std::int64_t count = on_a_device ? 200'000'000 : 20'000'000;
  Kokkos::View<double*> const a("a", count);
  Kokkos::View<double*> const b("b", count);
  Kokkos::View<double*> const c("c", count);
  auto const kernel = KOKKOS_LAMBDA(std::int64_t i) { a(i) = b(i) + 3 * c(i); };
  return {[=] { Kokkos::parallel_for("triad", range(Exec(), count), kernel); }, count, {24, 2}};
}

/// Enough independent chains of multiply-adds in double to fill the pipelines.
Limit multiply_adds() {
  constexpr int width = pack_width<Exec, double>;
  constexpr int chains = 12;
  constexpr int rounds = 2048;
  std::int64_t const count = on_a_device ? 1 << 21 : 1024 * Exec().concurrency();
  Kokkos::View<double*> const values("values", count * width);
  auto const kernel = KOKKOS_LAMBDA(std::int64_t i) {
    using T = Pack<double, width>;
    T const factor = T::load(&values(i * width)) * 1e-9 + 0.5;
    T x[chains];
    KORDIS_UNROLL
    for (int k = 0; k < chains; ++k) x[k] = factor + k;
    for (int round = 0; round < rounds; ++round) {
      KORDIS_UNROLL
      for (int k = 0; k < chains; ++k) x[k] = x[k] * factor + 0.25;
    }
    KORDIS_UNROLL
    for (int k = 1; k < chains; ++k) x[0] = x[0] + x[k];
    x[0].store(&values(i * width));
  };
  return {[=] { Kokkos::parallel_for("multiply_adds", range(Exec(), count), kernel); },
          values.size(),
          {16, 2.0 * chains * rounds}};
}

double triad_bytes_per_second() {
  static double const rate = [limit = triad()] { return limit.cost.bytes * limit.best_rate(); }();
  return rate;
}

double peak_flops_per_second() {
  static double const rate = [limit = multiply_adds()] {
    return limit.cost.flops * limit.best_rate();
  }();
  return rate;
}

}  // namespace

double measure(benchmark::State& state, std::size_t items, std::function<void()> const& work,
               Cost const& cost) {
  work();
  Kokkos::fence();
  double best = 0;
  for ([[maybe_unused]] auto iteration : state) {
    Stopwatch const clock;
    work();
    Kokkos::fence();
    double const seconds = clock.seconds();
    state.SetIterationTime(seconds);
    best = std::max(best, static_cast<double>(items) / seconds);
  }
  state.SetItemsProcessed(state.iterations() * static_cast<std::int64_t>(items));
  state.counters["best"] = best;
  if (cost.bytes > 0) {
    state.counters["bytes_per_item"] = cost.bytes;
    state.counters["GB_per_s"] = best * cost.bytes / 1e9;
    state.counters["share_of_triad"] = best * cost.bytes / triad_bytes_per_second();
  }
  if (cost.flops > 0) {
    state.counters["flops_per_item"] = cost.flops;
    state.counters["share_of_peak"] = best * cost.flops / peak_flops_per_second();
  }
  return best;
}

void add_benchmark(std::string const& name,
                   std::function<void(benchmark::State&)> const& function) {
  benchmark::RegisterBenchmark(name.c_str(), function)
      ->UseManualTime()
      ->Unit(benchmark::kMillisecond);
}

void add_limit_benchmarks() {
  for (auto const& entry :
       {std::pair("limits/triad", &triad), {"limits/multiply-add", &multiply_adds}}) {
    add_benchmark(entry.first, [make = entry.second](benchmark::State& state) {
      Limit const limit = make();
      measure(state, limit.items, limit.work, limit.cost);
    });
  }
}
