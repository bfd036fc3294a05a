#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "kordis/cells/population.hpp"
#include "kordis/cells/stepper.hpp"

namespace kordis::detail {

template <class Model, class Exec, class Real>
class PointwisePopulation final : public Population<Exec, Real> {
  using Base = Population<Exec, Real>;
  using Stepper = CellStepper<Model, Exec, Real>;
  using States = Kokkos::View<Real**, Kokkos::LayoutLeft, typename Exec::memory_space>;

 public:
  PointwisePopulation(Model const& model, CellOptions options, CellFactors<Exec> factors)
      : model_(model), options_(std::move(options)), factors_(std::move(factors)) {}

  void start(Exec const& exec, Array<Real, Exec> const& voltage, double dt_ms) override {
    stepper_.emplace(exec, model_, dt_ms, options_);
    for (auto const& [current, factors] : factors_) {
      require_extent(current.c_str(), factors, 0, length(voltage));
      stepper_->scale_current(exec, current, factors);
    }
    // An odd number of cache lines between columns keeps them aligned, and out of one cache set.
    constexpr std::int64_t line = 128 / sizeof(Real);
    std::int64_t const padded = ((length(voltage) + line - 1) / line | 1) * line;
    auto const storage =
        uninitialized<States>(exec, "kordis::cells::states", padded, Stepper::state_columns);
    states_ = Kokkos::subview(storage, std::pair<std::int64_t, std::int64_t>(0, length(voltage)),
                              Kokkos::ALL);
    stepper_->initialize(exec, voltage, states_);
  }

  void advance(Exec const& exec, typename Base::Step const& step) override {
    stepper_->advance(exec, memory_of(step), Real(0));
  }

  bool allow_long_steps(Exec const& exec, double long_step_ms) override {
    if (!stepper_->allow_long_steps(exec, long_step_ms)) return false;
    ahead_ = zeros<Array<std::uint8_t, Exec>>(exec, "kordis::cells::ahead", length(states_));
    return true;
  }

  void try_long_step(Exec const& exec, typename Base::Step const& step,
                     HotBlocks const& hot) override {
    if (length(ahead_) == 0) return;
    auto memory = memory_of(step);
    memory.hot = hot;
    stepper_->advance(exec, memory, Real(0));
  }

  bool takes_places() const override { return true; }

  bool pace(Exec const& exec, Pacing<Exec, Real> const& pacing) override {
    stepper_->advance(exec, memory_of(pacing.voltage, pacing.stimulus), Real(0), &pacing.steps);
    return true;
  }

  std::vector<std::string> variable_names() const override {
    return {Model::state_names.begin() + 1, Model::state_names.end()};
  }

  void read(Exec const& exec, std::string_view name,
            Array<double, Exec> const& out) const override {
    require_extent("out", out, 0, length(states_));
    copy_rows(exec, Kokkos::subview(states_, Kokkos::ALL, Stepper::column(name)), out);
  }

  typename Base::SavedStates save(Exec const& exec) const override {
    auto saved = uninitialized<typename Base::SavedStates>(exec, "kordis::cells::saved",
                                                           length(states_), Stepper::state_columns);
    copy_rows(exec, states_, saved);
    return saved;
  }

  void load(Exec const& exec, typename Base::SavedStates const& saved) override {
    require_shape("saved", saved, length(states_), Stepper::state_columns);
    copy_rows(exec, saved, states_);
  }

  std::int64_t saved_columns(Exec const& /*exec*/) const override { return Stepper::state_columns; }

  void save_block(Exec const& exec, Array<std::int32_t const, Exec> const& cells,
                  std::int64_t first_column,
                  typename Base::SavedStates const& block) const override {
    copy_block<to_block>(exec, states_, cells, first_column, block);
  }

  void load_block(Exec const& exec, Array<std::int32_t const, Exec> const& cells,
                  std::int64_t first_column, typename Base::SavedStates const& block) override {
    copy_block<from_block>(exec, states_, cells, first_column, block);
  }

 private:
  CellMemory<Real> memory_of(Array<Real, Exec> const& voltage,
                             Array<Real const, Exec> const& stimulus) const {
    CellMemory<Real> memory;
    memory.voltage = strided<Exec, Real>(voltage);
    memory.states = strided<Exec, Real>(states_);
    memory.stimulus = strided<Exec, Real const>(stimulus);
    memory.last = length(states_);
    return memory;
  }

  CellMemory<Real> memory_of(typename Base::Step const& step) const {
    auto memory = memory_of(step.voltage, step.stimulus);
    memory.first = step.first;
    memory.last = step.last;
    if (length(step.places) > 0) memory.places = device_pointer<Exec>(step.places);
    if (length(ahead_) > 0) memory.ahead = device_pointer<Exec>(ahead_);
    return memory;
  }

  Model model_;
  CellOptions options_;
  CellFactors<Exec> factors_;
  std::optional<Stepper> stepper_;
  States states_;
  Array<std::uint8_t, Exec> ahead_;  ///< see `CellMemory`
};

}  // namespace kordis::detail
