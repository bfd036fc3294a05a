#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

#include "kordis/cells/evaluate.hpp"
#include "kordis/cells/stepper.hpp"

namespace checks {

inline int failures = 0;

inline void near(std::string const& what, double value, double expected, double relative = 1e-12,
                 double absolute = 1e-14) {
  if (std::abs(value - expected) <= absolute + relative * std::abs(expected)) return;
  std::printf("FAILED %s: %.15g, expected %.15g\n", what.c_str(), value, expected);
  ++failures;
}

template <class Names>
int index_of(Names const& names, std::string const& name) {
  auto const found = std::find(names.begin(), names.end(), name);
  if (found == names.end()) throw std::invalid_argument("the model has no " + name);
  return static_cast<int>(found - names.begin());
}

/// One cell on the host.
template <class Model, class Real = double>
class Cell {
  static_assert(std::is_trivially_copyable_v<Model>);
  using Exec = Kokkos::DefaultHostExecutionSpace;
  using Stepper = kordis::CellStepper<Model, Exec, Real>;

 public:
  explicit Cell(double dt_ms, kordis::CellOptions const& options = {})
      : stepper_(Exec(), Model(), dt_ms, options) {
    stepper_.initialize(Exec(), voltage_, states_);
    Exec().fence();
  }

  void advance(int steps, double stimulus = 0) {
    for (int i = 0; i < steps; ++i) stepper_.advance(Exec(), voltage_, states_, stimulus);
    Exec().fence();
  }

  Real& operator[](std::string const& state) {
    return state == "V" ? voltage_(0) : states_(0, Stepper::column(state));
  }

 private:
  Stepper stepper_;
  Kokkos::View<Real*, Exec> voltage_{"voltage", 1};
  Kokkos::View<Real**, Kokkos::LayoutLeft, Exec> states_{"states", 1, Stepper::state_columns};
};

struct Beat {
  double apd90_ms;
  double peak_cai_mM;  ///< 0 without calcium
};

/// The response to the model's pulse at 10 ms. APD90 is the time from the steepest upstroke until
/// the voltage has fallen 90% of the way from its peak to where it was as the pulse started.
template <class Model, class Real>
Beat paced_beat(Cell<Model, Real>& cell, double dt, double end_ms) {
  auto const steps = [&](double ms) { return static_cast<std::size_t>(std::lround(ms / dt)); };
  auto const& names = Model::state_names;
  bool const has_calcium = std::count(names.begin(), names.end(), std::string("Cai")) > 0;
  std::vector<double> v{cell["V"]};
  double calcium = 0;
  for (std::size_t i = 0; i < steps(end_ms); ++i) {
    bool const on = i >= steps(10) && i < steps(10 + Model::stimulus_duration_ms);
    cell.advance(1, on ? Model::stimulus_amplitude_A_per_F : 0);
    v.push_back(cell["V"]);
    if (has_calcium) calcium = std::max<double>(calcium, cell["Cai"]);
  }
  std::size_t upstroke = 1;
  std::size_t fall = 1;
  for (std::size_t i = 1; i < v.size(); ++i) {
    if (v[i] - v[i - 1] > v[upstroke] - v[upstroke - 1]) upstroke = i;
    if (v[i] > v[fall]) fall = i;
  }
  double const level = v[fall] - 0.9 * (v[fall] - v[steps(10)]);
  while (fall + 1 < v.size() && v[fall] >= level) ++fall;
  double const share = (level - v[fall]) / (v[fall - 1] - v[fall]);
  return {dt * (static_cast<double>(fall - upstroke) + 0.5 - share), calcium};
}

}  // namespace checks
