#pragma once

#include <Kokkos_Core.hpp>
#include <array>

namespace kordis {

/// Two variables: Mitchell and Schaeffer, Bull Math Biol 65:767 (2003).
/// The paper's voltage runs from 0 to 1, and here from `V_rest` to `V_peak`.
class MitchellSchaeffer2003 {
 public:
  /// The states, by the paper's names. V is in mV, and concentrations are in mM.
  enum State { V, h };
  /// In the order of `State`.
  static constexpr std::array<char const*, 2> state_names{"V", "h"};
  /// How many states after V are gates that depend on the voltage alone.
  static constexpr int voltage_gate_count = 1;

  /// The currents, in A/F.
  enum Current { Iin, Iout };
  /// In the order of `Current`.
  static constexpr std::array<char const*, 2> current_names{"Iin", "Iout"};

  /// How many other terms are tabulated.
  static constexpr int voltage_term_count = 0;

  /// Of the usual pulse.
  static constexpr double stimulus_duration_ms = 1;
  /// Of the usual pulse.
  static constexpr double stimulus_amplitude_A_per_F = 20;

  ///@{
  /// Time constants in ms: of the two currents, and of the gate.
  double tau_in = 0.3, tau_out = 6, tau_open = 120, tau_close = 150;
  ///@}
  ///@{
  /// Where the gate turns, on the paper's scale; and the ends of that scale in mV.
  double v_gate = 0.13, V_rest = -80, V_peak = 20;
  ///@}

  // clang-format off
  /// Calls `visit(name, value)` for each parameter.
  template <class Visit>
  void parameters(Visit&& visit) {
    visit("tau_in", tau_in); visit("tau_out", tau_out); visit("tau_open", tau_open);
    visit("tau_close", tau_close); visit("v_gate", v_gate); visit("V_rest", V_rest);
    visit("V_peak", V_peak);
  }
  // clang-format on

  /// In the order of `State`.
  std::array<double, 2> initial_state() const { return {V_rest, 1}; }

  /// Computes constants from the parameters. Steppers call it on their own copy.
  void prepare() {
    per_mV_ = 1 / (V_peak - V_rest);
    inward_ = (V_peak - V_rest) / tau_in;
    outward_ = (V_peak - V_rest) / tau_out;
  }

  /// Gives `out` the gates and terms at a voltage in mV; see "Writing a model" in the manual.
  template <class N, class Terms>
  KOKKOS_FORCEINLINE_FUNCTION void voltage_terms(N const& voltage, Terms& out) const {
    auto const opening = (voltage - V_rest) * per_mV_ < v_gate;
    out.gate(h, select(opening, 1, 0), select(opening, tau_open, tau_close));
  }

  /// Gives `cell` the currents, and the rate per ms of V and of each state after the gates.
  template <class Cell>
  KOKKOS_FORCEINLINE_FUNCTION void rates(Cell& cell) const {
    using N = typename Cell::Number;
    N const v = (cell.state(V) - V_rest) * per_mV_;
    N const i_in = cell.current(Iin, inward_ * cell.state(h) * square(v) * (v - 1));
    N const i_out = cell.current(Iout, outward_ * v);
    cell.rate(V, cell.stimulus() - i_in - i_out);
  }

 private:
  double per_mV_ = 0, inward_ = 0, outward_ = 0;
};

}  // namespace kordis
