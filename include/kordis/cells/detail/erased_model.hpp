#pragma once

#include <cmath>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "kordis/cells/currents.hpp"
#include "kordis/cells/evaluate.hpp"
#include "kordis/cells/make_population.hpp"
#include "kordis/cells/model_info.hpp"
#include "kordis/cells/parameters.hpp"

namespace kordis::detail {

template <class Exec>
class ErasedModel {
 public:
  template <class Real>
  using Cells = std::unique_ptr<Population<Exec, Real>>;
  using Table = typename Population<Exec>::SavedStates;

  virtual ~ErasedModel() = default;
  virtual ModelInfo info() const = 0;
  virtual std::shared_ptr<ErasedModel const> with(std::string_view parameter,
                                                  double value) const = 0;
  virtual std::vector<double> currents(std::vector<double> const& state,
                                       std::map<std::string, double> const& factors) const = 0;
  virtual Cells<double> population(double, CellOptions const&, CellFactors<Exec> const&) const = 0;
  virtual Cells<float> population(float, CellOptions const&, CellFactors<Exec> const&) const = 0;
  virtual std::vector<double> derivatives(std::vector<double> const& /*state*/,
                                          std::map<std::string, double> const& /*factors*/) const {
    return {};
  }
  virtual void evaluate_currents(Exec const&, Table const&, Table const&, Table const&) const {
    throw InputError("only a pointwise model has currents to read");
  }
};

template <class Model, class = void>
inline constexpr bool has_stimulus = false;
template <class Model>
inline constexpr bool has_stimulus<Model, std::void_t<decltype(Model::stimulus_duration_ms)>> =
    true;

/// Compiles a model's kernels where it is erased. Those of a loaded model come when they are
/// needed.
struct KernelsAtHand {
  template <class Exec, class Real, class Model>
  std::unique_ptr<Population<Exec, Real>> population(Model const& model, CellOptions const& options,
                                                     CellFactors<Exec> const& factors) const {
    return make_population<Exec, Real>(model, options, factors);
  }
};

template <class Exec, class Model, class Kernels = KernelsAtHand>
class ErasedAs final : public ErasedModel<Exec> {
 public:
  explicit ErasedAs(Model const& model, Kernels kernels = {})
      : model_(model), kernels_(std::move(kernels)) {}

  ModelInfo info() const override {
    auto const state = prepared(model_).initial_state();
    ModelInfo about{{Model::state_names.begin(), Model::state_names.end()},
                    {Model::current_names.begin(), Model::current_names.end()},
                    parameters_of(model_),
                    {state.begin(), state.end()}};
    about.bytes_per_cell = static_cast<double>(sizeof(double) * state.size());
    about.longest_step_ms = longest_step_of<Model>;
    if constexpr (has_stimulus<Model>) {
      about.stimulus_duration_ms = Model::stimulus_duration_ms;
      about.stimulus_amplitude_A_per_F = Model::stimulus_amplitude_A_per_F;
    }
    return about;
  }

  std::shared_ptr<ErasedModel<Exec> const> with(std::string_view parameter,
                                                double value) const override {
    Model changed = model_;
    set_parameter(changed, parameter, value);
    return std::make_shared<ErasedAs>(changed, kernels_);
  }

  std::vector<double> currents(std::vector<double> const& state,
                               std::map<std::string, double> const& factors) const override {
    auto const scaling = current_factors<Model>(factors);
    auto const values = evaluate_cell(model_, initial_state(model_, state), 0, &scaling).currents;
    return {values.begin(), values.end()};
  }

  std::vector<double> derivatives(std::vector<double> const& state,
                                  std::map<std::string, double> const& factors) const override {
    auto const scaling = current_factors<Model>(factors);
    auto const values =
        evaluate_cell(model_, initial_state(model_, state), 0, &scaling).derivatives;
    return {values.begin(), values.end()};
  }

  using Table = typename ErasedModel<Exec>::Table;
  void evaluate_currents(Exec const& exec, Table const& states, Table const& factors,
                         Table const& out) const override {
    kordis::evaluate_currents(exec, model_, states, factors, out);
  }

  std::unique_ptr<Population<Exec, double>> population(
      double /*precision*/, CellOptions const& options,
      CellFactors<Exec> const& factors) const override {
    return kernels_.template population<Exec, double>(model_, options, factors);
  }
  std::unique_ptr<Population<Exec, float>> population(
      float /*precision*/, CellOptions const& options,
      CellFactors<Exec> const& factors) const override {
    return kernels_.template population<Exec, float>(model_, options, factors);
  }

 private:
  Model model_;
  Kernels kernels_;
};

template <class Exec, template <class, class> class Kind, class Model>
class ErasedPopulation final : public ErasedModel<Exec> {
 public:
  explicit ErasedPopulation(Model const& model) : model_(model) {}

  ModelInfo info() const override { return Kind<Exec, double>::describe(model_); }

  std::shared_ptr<ErasedModel<Exec> const> with(std::string_view parameter,
                                                double value) const override {
    Model changed = model_;
    set_parameter(changed, parameter, value);
    return std::make_shared<ErasedPopulation>(changed);
  }

  std::vector<double> currents(std::vector<double> const& /*state*/,
                               std::map<std::string, double> const& factors) const override {
    auto const names = info().current_names;
    for (auto const& [name, factor] : factors) {
      index_of("current", name, names);
      require_not_negative("the factor on " + name, factor);
    }
    std::vector<double> unknown(names.size(), std::nan(""));
    return unknown;
  }

  std::unique_ptr<Population<Exec, double>> population(
      double /*precision*/, CellOptions const& options,
      CellFactors<Exec> const& factors) const override {
    return std::make_unique<Kind<Exec, double>>(model_, options, factors);
  }
  std::unique_ptr<Population<Exec, float>> population(
      float /*precision*/, CellOptions const& options,
      CellFactors<Exec> const& factors) const override {
    return std::make_unique<Kind<Exec, float>>(model_, options, factors);
  }

 private:
  Model model_;
};

}  // namespace kordis::detail
