#pragma once

#include <benchmark/benchmark.h>

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <functional>
#include <map>
#include <memory>
#include <string>

using Exec = Kokkos::DefaultExecutionSpace;

/// A device needs far larger sizes to leave its cache, and to outlast a launch.
inline constexpr bool on_a_device =
    !Kokkos::SpaceAccessibility<Exec, Kokkos::HostSpace>::accessible;

/// The least that an item can take: bytes to and from memory, if each input is read once and each
/// output written once; and additions and multiplications, where they have been counted.
struct Cost {
  double bytes = 0;
  double flops = 0;
};

/// Times `work` after a warm-up, and returns its best rate in items a second. The best rate is
/// reported beside the mean, as it is the steadier one on a shared machine; shares of the
/// machine's limits are from the best rates of both.
double measure(benchmark::State& state, std::size_t items, std::function<void()> const& work,
               Cost const& cost = {});

void add_benchmark(std::string const& name, std::function<void(benchmark::State&)> const& function);

/// An input that several benchmarks share, made when the first needs it.
template <class Input>
Input& shared_input(double size) {
  static std::map<double, std::unique_ptr<Input>> inputs;
  if (inputs.empty()) Kokkos::push_finalize_hook([] { inputs.clear(); });
  if (!inputs[size]) inputs[size] = std::make_unique<Input>(size);
  return *inputs[size];
}

void add_limit_benchmarks();
void add_activation_benchmarks();
void add_calcium_benchmarks();
void add_cell_benchmarks();
void add_fiber_benchmarks();
void add_grid_benchmarks();
void add_sparse_benchmarks();
void add_study_benchmarks();
void add_tissue_benchmarks();
void add_yurtoglu_benchmarks();
