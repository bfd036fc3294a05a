#include <algorithm>
#include <random>

#include "kordis/cells/pacing.hpp"
#include "kordis/cells/ten_tusscher_2006.hpp"
#include "measure.hpp"
#include "models.hpp"

namespace {

using namespace kordis;

constexpr double dt_ms = 0.02;
constexpr std::int64_t niederer_cells = 58176;
constexpr std::int64_t usual_cells = on_a_device ? 10'000'000 : niederer_cells;
double scalar_rate = 0;

/// Cells spread evenly over the first 350 ms of a beat: in order, as in tissue, or shuffled.
template <class Real>
struct Beating {
  Exec exec;
  std::unique_ptr<Population<Exec, Real>> cells;
  Kokkos::View<Real*> voltage;
  Kokkos::View<Real*> first_voltage;
  typename Population<Exec, Real>::SavedStates first_states;

  Beating(NamedModel<> const& model, CellOptions const& options, std::int64_t count, bool shuffled)
      : cells(model.population<Real>(options)),
        voltage("voltage", count),
        first_voltage("first_voltage", count) {
    cells->start(exec, voltage, options.method == CellMethod::forward_euler ? 0.001 : dt_ms);
    first_states = cells->save(exec);
    auto const beat = record_beat(model);
    std::vector<std::size_t> moment(count);
    for (std::size_t i = 0; i < moment.size(); ++i) moment[i] = i * beat.size() / moment.size();
    if (shuffled) std::shuffle(moment.begin(), moment.end(), std::mt19937(1));
    auto const v = Kokkos::create_mirror_view(first_voltage);
    auto const states = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), first_states);
    for (std::size_t i = 0; i < moment.size(); ++i) {
      v(i) = static_cast<Real>(beat[moment[i]][0]);
      for (std::size_t c = 1; c < beat[0].size(); ++c) states(i, c - 1) = beat[moment[i]][c];
    }
    Kokkos::deep_copy(first_voltage, v);
    Kokkos::deep_copy(first_states, states);
    rewind();
  }

  void rewind() {
    Kokkos::deep_copy(voltage, first_voltage);
    cells->load(exec, first_states);
  }

  std::vector<std::vector<double>> record_beat(NamedModel<> const& model) const {
    auto const info = model.info();
    PacedCells<> one(
        exec, model.population(),
        {{1000}, 1, 0, info.stimulus_duration_ms, info.stimulus_amplitude_A_per_F, dt_ms});
    std::vector<std::vector<double>> beat;
    for (int sample = 0; sample < 3500; ++sample) {
      one.advance(exec, 5);
      beat.push_back(one.state(exec, 0));
    }
    return beat;
  }
};

/// The baseline: the same equations one cell at a time on one host core, with libm's functions.
void plain_scalar(benchmark::State& state) {
  using Model = TenTusscher2006;
  Beating<double> const start(driver::models().find("tp06-epi"), {}, niederer_cells, false);
  auto const voltage =
      Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), start.first_voltage);
  auto const states = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), start.first_states);
  detail::StepConstants<Model, double> constants{
      detail::prepared(Model()), dt_ms, CellMethod::rush_larsen, nullptr, {}, 0};
  std::fill_n(constants.factors.uniform, Model::current_names.size(), 1);
  std::fill_n(constants.factors.column, Model::current_names.size(), -1);
  scalar_rate = measure(state, niederer_cells, [&] {
    for (std::int64_t i = 0; i < niederer_cells; ++i) {
      using Scalar = detail::Pack<double, 1>;
      detail::one_stage_step<Scalar, detail::DirectTerms<Model, Scalar>>(
          constants, {&voltage(i), &states(i, 0), static_cast<std::int64_t>(states.stride(1)),
                      nullptr, nullptr, 0});
    }
  });
}

template <class Real>
void add(std::string const& model, std::string const& variant, CellOptions const& options,
         std::int64_t count = usual_cells, bool shuffled = false) {
  add_benchmark(
      "cells/" + model + (sizeof(Real) == 8 ? "/double/" : "/float/") + variant,
      [=](benchmark::State& state) {
        Beating<Real> beating(driver::models().find(model), options, count, shuffled);
        std::int64_t step = 0;
        double const rate = measure(
            state, count,
            [&] {
              // Left alone, all cells would come to rest, and read one row of the table.
              if (++step % 500 == 0) beating.rewind();
              beating.cells->advance(beating.exec, {beating.voltage, {}, {}, 0, count, step});
            },
            {2.0 * sizeof(Real) * static_cast<double>(1 + beating.cells->variable_names().size())});
        if (scalar_rate > 0 && model == "tp06-epi")
          state.counters["times_scalar"] = rate / scalar_rate;
      });
}

/// The items are cell steps. One cell has nothing to hide a launch behind.
void add_pacing(std::string const& name, std::size_t count) {
  add_benchmark("pacing/" + name, [=](benchmark::State& state) {
    PacingProtocol protocol;
    protocol.cycle_lengths_ms.assign(count, 500);
    protocol.beats = 1'000'000;
    PacedCells<> cells(Exec(), driver::models().find("tp06-epi").population(), protocol);
    constexpr std::int64_t steps = 100;
    measure(state, steps * count, [&] { cells.advance(Exec(), steps); });
  });
}

template <class Real>
void add_model(std::string const& model) {
  add<Real>(model, "rush-larsen", {});
  add<Real>(model, "rush-larsen-direct", {CellMethod::rush_larsen, false});
  add<Real>(model, "rush-larsen-shuffled", {}, usual_cells, true);
  add<Real>(model, "rush-larsen-1M-cells", {}, 1'000'000);
  add<Real>(model, "euler", {CellMethod::forward_euler});
  add<Real>(model, "grl1", {CellMethod::grl1});
  add<Real>(model, "grl2", {CellMethod::grl2});
}

}  // namespace

void add_cell_benchmarks() {
  add_benchmark("cells/tp06-epi/double/plain-scalar", plain_scalar);
  add_pacing("one-cell", 1);
  add_pacing("population", on_a_device ? 1'000'000 : 10'000);
  for (auto const& model : driver::models().names()) {
    // The other layers of the wall run the same code.
    bool const has_layers = model.rfind("tp06-", 0) == 0 || model.rfind("ord-", 0) == 0 ||
                            model.rfind("torord-", 0) == 0;
    if (has_layers && model != "tp06-epi" && model != "ord-endo" && model != "torord-endo")
      continue;
    add_model<double>(model);
    add_model<float>(model);
  }
}
