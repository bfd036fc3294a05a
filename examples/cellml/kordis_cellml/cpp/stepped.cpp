// Steps a generated model as `CellStepper` does, with Rush-Larsen and tables. After the protocol,
// the arguments are the step, the bits of a number, and the index of the calcium. Writes the time,
// the voltage and the calcium as doubles, after each step or every 0.005 ms.

#include "Model.hpp"

namespace {

using Model = kordis::generated::Model;
using Exact = kordis::detail::Pack<double, 1>;
constexpr int states = Model::state_names.size();
constexpr int gates = Model::voltage_gate_count;
constexpr int columns = 2 * gates + Model::voltage_term_count;
constexpr double lowest_mV = -160;
constexpr double rows_per_mV = 8;
constexpr int intervals = 2560;

struct Row {
  double dt;
  double values[columns + 1];

  void gate(int state, Exact steady, Exact tau) {
    values[2 * state - 2] = steady[0] == 0 ? 1e-15 : steady[0];
    values[2 * state - 1] = -std::expm1(-dt / tau[0]);
  }
  void term(int index, Exact value) { values[2 * gates + index] = value[0]; }
};

[[gnu::noinline]] Row row_at(Model const& model, double voltage, double dt) {
  Row row{dt, {}};
  model.voltage_terms(Exact(voltage), row);
  return row;
}

Row table[intervals + 2];

template <class Real>
struct Cell {
  using Number = kordis::detail::Pack<Real, 1>;
  Model const& model;
  double dt;
  Number pulse = 0;
  Number y[states] = {};
  Number change[states] = {};
  Number lost[states] = {};  // to rounding

  [[gnu::noinline]] Number column(int c, Number voltage) const {
    Real const position = ((voltage - lowest_mV) * rows_per_mV)[0];
    if (!(position >= 0 && position <= intervals)) return row_at(model, voltage[0], dt).values[c];
    int const row = static_cast<int>(position);
    Number const below = table[row].values[c];
    return below + (position - row) * (table[row + 1].values[c] - below);
  }

  Number state(int i) const { return y[i]; }
  Number stimulus() const { return pulse; }
  Number implicit_step() const { return dt; }
  Number term(int index) const { return term(index, y[0]); }
  Number term(int index, Number voltage) const { return column(2 * gates + index, voltage); }
  static Number scale(int /*current*/) { return 1; }
  static void current(int /*index*/, Number /*value*/) {}
  void rate(int i, Number value) { change[i] = dt * value; }
  void mean_rate(int i, Number value) { rate(i, value); }
  void gate(int i, Number steady, Number tau) { change[i] = (y[i] - steady) * expm1(-dt / tau); }

  void advance() {
    model.rates(*this);
    for (int i = 1; i <= gates; ++i)
      change[i] = (column(2 * i - 2, y[0]) - y[i]) * column(2 * i - 1, y[0]);
    for (int i = 0; i < states; ++i) {
      Number const due = change[i] + lost[i];
      Number const sum = y[i] + due;
      if (sizeof(Real) < sizeof(double) && i > gates) lost[i] = due - (sum - y[i]);
      y[i] = sum;
    }
  }
};

template <class Real>
void run(Model const& model, Protocol const& protocol, double dt, int calcium) {
  Cell<Real> cell{model, dt};
  auto const initial = model.initial_state();
  for (int i = 0; i < states; ++i) cell.y[i] = initial[i];
  long const between_samples = std::lround(std::fmax(1, 0.005 / dt));
  for (long step = 0;; ++step) {
    double const t = step * dt;
    double const sample[] = {t, cell.y[0][0], cell.y[calcium][0]};
    bool const is_last = t >= protocol.end || !(std::abs(sample[1]) < protocol.voltage_limit);
    if (is_last || step % between_samples == 0) std::fwrite(sample, sizeof sample, 1, stdout);
    if (is_last) return;
    double const on = std::fmin(protocol.stop, t + dt) - std::fmax(protocol.start, t);
    cell.pulse = protocol.amplitude * std::fmax(0, on / dt);
    cell.advance();
  }
}

}  // namespace

int main(int /*argc*/, char** argv) {
  double const dt = std::atof(argv[6]);
  Model model;
  model.prepare();
  for (int row = 0; row < intervals + 2; ++row)
    table[row] = row_at(model, lowest_mV + row / rows_per_mV, dt);
  (std::atoi(argv[7]) == 32 ? run<float> : run<double>)(model, Protocol(argv), dt,
                                                        std::atoi(argv[8]));
}
