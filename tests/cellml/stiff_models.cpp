// The headers generated from stiff_models.py, against SciPy's BDF for the first three models and
// Myokit's CVODES for the others.

#include "Buffer.hpp"
#include "Cancelling.hpp"
#include "Chain.hpp"
#include "Ions.hpp"
#include "Loop.hpp"
#include "OneWay.hpp"
#include "Pacemaker.hpp"
#include "Pump.hpp"
#include "Quiet.hpp"
#include "Remainder.hpp"
#include "Rounding.hpp"
#include "Total.hpp"
#include "checks.hpp"

using namespace kordis::generated;

// The other methods would double the time to compile.
#define ONE_METHOD(Model) \
  template <>             \
  inline constexpr bool kordis::detail::compiles_all_methods<Model> = false
ONE_METHOD(Buffer);
ONE_METHOD(Loop);
ONE_METHOD(OneWay);
ONE_METHOD(Pacemaker);
ONE_METHOD(Pump);
ONE_METHOD(Quiet);
ONE_METHOD(Remainder);
ONE_METHOD(Total);

namespace {

using checks::Cell;
using checks::near;

/// One beat at a tissue's usual step, and one at a step that needs substeps.
template <class Model, class Real = double>
void check(std::string const& name, double apd90_ms, double peak_cai_mM = 0) {
  for (auto const& [dt, bound] : {std::pair(0.02, 0.005), {0.2, 0.02}}) {
    Cell<Model, Real> cell(dt);
    auto const beat = checks::paced_beat(cell, dt, 300);
    near(name + " APD90", beat.apd90_ms, apd90_ms, bound);
    near(name + " peak calcium", beat.peak_cai_mM, peak_cai_mM, bound / 5);
  }
}

void keeps_sums() {
  Cell<Chain, float> chain(0.02);
  for (int beat = 0; beat < 20; ++beat) checks::paced_beat(chain, 0.02, 100);
  near("a chain's sum in float", chain["c1"] + chain["c2"] + chain["o"], 1, 3e-7);
  Cell<OneWay> once(0.02);
  checks::paced_beat(once, 0.02, 20);
  near("a one-way chain's sum", once["ready"] + once["o"] + once["spent"], 1);
  near("its first state", once["ready"], 0);
}

void keeps_plain_rates() {
  auto const rates = kordis::evaluate_cell(Chain(), {-80, 0.5, 0.3, 0.2}).derivatives;
  auto const of = [&](char const* name) { return checks::index_of(Chain::state_names, name); };
  near("dc1/dt", rates[of("c1")], 20 * 0.3 - 2 * 0.5);
  near("do/dt", rates[of("o")], 2 * 0.3 - 5 * 0.2);
  for (auto const method : {kordis::CellMethod::grl1, kordis::CellMethod::grl2}) {
    Cell<Chain> cell(0.02, {method});
    near("APD90 by another method", checks::paced_beat(cell, 0.02, 100).apd90_ms, 33.18, 0.005);
  }
}

void scales_the_parts_of_a_current() {
  kordis::CurrentValues<Ions> const factors{1, 1, 0.5, 2};  // i_Na, i_swap, i_CaL and i_K
  auto const cell = kordis::evaluate_cell(Ions(), {-80, 1, 1}, 0, &factors);
  auto const rate = [&](char const* name) {
    return cell.derivatives[checks::index_of(Ions::state_names, name)];
  };
  near("a current of two parts", cell.currents[2], 0.5 * -0.9);
  near("dV/dt", rate("V"), 0.14 + 0.1 + 0.5 * 0.9 - 2 * 0.9);
  near("the bulk's flux", rate("Cai"), -0.2 + 0.5 * 0.36);
  near("the subspace's flux", rate("Ca_sub"), 0.5 * 0.54 - 2 * 0.5);
}

void beats_alone() {
  static_assert(Pacemaker::stimulus_amplitude_A_per_F == 0);
  Cell<Pacemaker> cell(0.02);
  std::vector<double> rises;
  for (int step = 0; step < 25000; ++step) {
    bool const was_low = cell["V"] < -30;
    cell.advance(1);
    if (was_low && cell["V"] >= -30) rises.push_back(0.02 * step);
  }
  near("a pacemaker's cycle", rises.at(2) - rises.at(1), 122.115, 0.002);
}

void rounds_towards_zero() {
  for (double const v : {-80.0, -3.0, 0.0, 80.0}) {
    auto const rates = kordis::evaluate_cell(Rounding(), {v, 0, 0}).derivatives;
    near("quotient", rates[checks::index_of(Rounding::state_names, "whole")], std::trunc(v / 7));
    near("rem", rates[checks::index_of(Rounding::state_names, "rest")], std::fmod(v, -7));
  }
}

}  // namespace

int main() {
  Kokkos::ScopeGuard const guard;
  static_assert(Cancelling::needs_double && !Chain::needs_double);
  check<Buffer>("buffer", 47.049, 1.11215);
  check<Chain>("chain", 33.18);
  check<Chain, float>("chain in float", 33.18);
  check<Remainder>("chain with a remainder", 11.60);
  check<OneWay>("one-way chain", 6.5703);
  check<Pump>("pump", 43.638, 0.00227496);
  check<Loop>("loop", 15.437);
  check<Total>("computed calcium", 47.049, 0.00186362);
  check<Quiet>("cell without a pulse", 36.008);
  keeps_sums();
  keeps_plain_rates();
  scales_the_parts_of_a_current();
  beats_alone();
  rounds_towards_zero();
  return checks::failures == 0 ? 0 : 1;
}
