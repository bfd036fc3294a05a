// One beat of the generated class `Model`, for sweep.py: beat DT_MS END_MS CELLS TRACE.
// Writes the first cell's voltage and calcium after each step, and prints the CPU seconds taken.

#include <algorithm>
#include <cstdio>
#include <ctime>
#include <fstream>
#include <string>
#include <vector>

#include "Model.hpp"
#include "kordis/cells/stepper.hpp"

using Model = kordis::generated::Model;

template <>
inline constexpr bool kordis::detail::compiles_all_methods<Model> = false;

int main(int argc, char** argv) {
  if (argc != 5) return 2;
  Kokkos::ScopeGuard const guard;
  using Exec = Kokkos::DefaultHostExecutionSpace;
  using Stepper = kordis::CellStepper<Model, Exec, REAL>;
  double const dt_ms = std::stod(argv[1]);
  long const steps = std::lround(std::stod(argv[2]) / dt_ms);
  std::size_t const cells = std::stoul(argv[3]);
  auto const& names = Model::state_names;
  bool const has_calcium = std::count(names.begin(), names.end(), std::string("Cai")) > 0;
  int const calcium = has_calcium ? Stepper::column("Cai") : -1;

  Exec const exec;
  Stepper const stepper(exec, Model(), dt_ms);
  Kokkos::View<REAL*, Exec> const voltage("voltage", cells);
  Kokkos::View<REAL**, Kokkos::LayoutLeft, Exec> const states("states", cells,
                                                              Stepper::state_columns);
  stepper.initialize(exec, voltage, states);
  double const pulse_start = 10 / dt_ms;
  double const pulse_end = pulse_start + Model::stimulus_duration_ms / dt_ms;
  std::vector<double> trace;
  std::clock_t const start = std::clock();
  for (double step = 0; step <= steps; ++step) {
    exec.fence();
    trace.insert(trace.end(), {voltage(0), has_calcium ? states(0, calcium) : 0});
    double const share = std::max(0.0, std::min(pulse_end, step + 1) - std::max(pulse_start, step));
    stepper.advance(exec, voltage, states, share * Model::stimulus_amplitude_A_per_F);
  }
  exec.fence();
  std::printf("%g\n", static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
  std::ofstream(argv[4], std::ios::binary)
      .write(reinterpret_cast<char const*>(trace.data()), sizeof(double) * trace.size());
}
