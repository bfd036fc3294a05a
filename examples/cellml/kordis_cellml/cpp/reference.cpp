// Solves a model's plain equations with RODAS3 (Sandu and others 1997), an L-stable Rosenbrock
// method with error control. Writes the time and all states after each step, as doubles.

#include "Model.hpp"

namespace {

using Model = kordis::generated::Model;
constexpr int n = Model::state_names.size();
using Vector = std::array<double, n>;

constexpr double tolerance = 1e-6;
constexpr double longest_ms = 0.5;
constexpr double shortest_ms = 1e-7;  // taken whatever its error, so as to get past a jump
constexpr int most_attempts = 100'000;
// Only a step this short may cross a switch. A longer one could miss a piece of the equations.
constexpr double switching_ms = 1e-5;
constexpr int most_attempts_at_switches = 3000;  // since rounding can flip one for ever

struct Equations {
  using Number = kordis::detail::Pack<double, 1>;
  Vector const& y;
  double pulse;
  Vector rates;

  Number state(int i) const { return y[i]; }
  Number stimulus() const { return pulse; }
  static Number scale(int /*current*/) { return 1; }
  static void current(int /*index*/, Number /*value*/) {}
  void rate(int i, Number value) { rates[i] = value[0]; }
};

[[gnu::noinline]] Vector rates(Model const& model, Vector const& y, double pulse) {
  Equations equations{y, pulse, {}};
  outcomes = 0;
  model.rates(equations);
  return equations.rates;
}

/// Gaussian elimination with row pivoting.
struct Matrix {
  std::array<Vector, n> rows;
  std::array<int, n> pivots;

  void factorise() {
    for (int k = 0; k < n; ++k) {
      int best = k;
      for (int i = k; i < n; ++i) best = std::abs(rows[i][k]) > std::abs(rows[best][k]) ? i : best;
      pivots[k] = best;
      std::swap(rows[k], rows[best]);
      for (int i = k + 1; i < n; ++i) {
        if (rows[i][k] == 0) continue;
        double const factor = rows[i][k] /= rows[k][k];
        for (int j = k + 1; j < n; ++j) rows[i][j] -= factor * rows[k][j];
      }
    }
  }

  Vector solve(Vector x) const {
    for (int i = 0; i < n; ++i) {
      std::swap(x[i], x[pivots[i]]);
      for (int j = 0; j < i; ++j) x[i] -= rows[i][j] * x[j];
    }
    for (int i = n - 1; i >= 0; --i) {
      for (int j = i + 1; j < n; ++j) x[i] -= rows[i][j] * x[j];
      x[i] /= rows[i][i];
    }
    return x;
  }
};

Vector plus(Vector x, double weight, Vector const& y) {
  for (int i = 0; i < n; ++i) x[i] += weight * y[i];
  return x;
}

struct Attempt {
  Vector next;
  double error;  ///< over the tolerance
  bool switches;
};

/// `side` is the direction of the Jacobian's differences.
Attempt attempt(Model const& model, Vector const& y, Vector const& size, double pulse, double h,
                double side) {
  static Matrix matrix;
  Vector const f = rates(model, y, pulse);
  auto const first_outcomes = outcomes;
  for (int j = 0; j < n; ++j) {
    Vector nudged = y;
    nudged[j] += side * 1e-8 * (std::abs(y[j]) + 1e-2 * size[j]);
    Vector const there = rates(model, nudged, pulse);
    for (int i = 0; i < n; ++i) matrix.rows[i][j] = (f[i] - there[i]) / (nudged[j] - y[j]);
    matrix.rows[j][j] += 2 / h;
  }
  matrix.factorise();
  Vector const k1 = matrix.solve(f);
  Vector const k2 = matrix.solve(plus(f, 4 / h, k1));
  Vector const gap = plus(k1, -1, k2);
  Vector const y3 = plus(y, 2, k1);
  Vector const k3 = matrix.solve(plus(rates(model, y3, pulse), 1 / h, gap));
  Vector const y4 = plus(y3, 1, k3);
  Vector const k4 = matrix.solve(plus(rates(model, y4, pulse), 1 / h, plus(gap, -8.0 / 3, k3)));
  Vector const next = plus(y4, 1, k4);
  double sum = 0;
  for (int i = 0; i < n; ++i) {
    double const error = k4[i] / (tolerance * (std::abs(next[i]) + size[i]));
    sum += error * error;
  }
  return {next, std::sqrt(sum / n), outcomes != first_outcomes};
}

}  // namespace

int main(int /*argc*/, char** argv) {
  Protocol const protocol(argv);
  Model model;
  model.prepare();
  Vector y = model.initial_state();
  y[0] += 1e-6;  // off the round voltages, at which models are 0/0
  Vector size;
  for (int i = 0; i < n; ++i) size[i] = i == 0 ? 10 : 1e-7;
  double t = 0;
  double h = 1e-4;
  double side = 1;
  int at_switches = 0;
  auto const record = [&] {
    std::fwrite(&t, sizeof t, 1, stdout);
    std::fwrite(y.data(), sizeof y, 1, stdout);
    for (int i = 1; i < n; ++i) size[i] = std::fmax(size[i], 0.1 * std::abs(y[i]));
  };
  record();
  for (int left = most_attempts; left > 0 && t < protocol.end; --left) {
    bool const is_on = t >= protocol.start && t < protocol.stop;
    double const edge = t < protocol.start ? protocol.start : is_on ? protocol.stop : protocol.end;
    double const until = t + 1.01 * h < edge ? t + h : edge;
    auto const [next, error, switches] =
        attempt(model, y, size, is_on ? protocol.amplitude : 0, until - t, side);
    if (switches && h > switching_ms && ++at_switches < most_attempts_at_switches) {
      h /= 8;
      continue;
    }
    if (error <= 1 || (h <= shortest_ms && std::isfinite(error))) {
      t = until;
      y = next;
      record();
      if (!(std::abs(y[0]) < protocol.voltage_limit)) break;
    } else {
      side = -side;  // in case a difference has crossed a jump
    }
    double const growth = std::fmin(5, std::fmax(0.2, 0.9 / std::cbrt(error)));
    h = std::fmax(shortest_ms, std::fmin(longest_ms, h * growth));
  }
}
