#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "kordis/cells/detail/erased_model.hpp"
#include "kordis/cells/model_info.hpp"

namespace kordis {

/// A cell model that was chosen at run time.
template <class Exec = Kokkos::DefaultExecutionSpace>
class NamedModel {
 public:
  /// This compiles the model's kernels, for both precisions.
  template <class Model>
  NamedModel(std::string name, Model const& model)
      : name_(std::move(name)), model_(std::make_shared<detail::ErasedAs<Exec, Model>>(model)) {}

  /// What it is called in the catalog, or by the loader of its file.
  std::string const& name() const { return name_; }

  /// Its names, parameters and initial state.
  ModelInfo info() const { return model_->info(); }

  /// Changes this copy alone.
  /// \throws InputError for an unknown name, or a value that is not finite
  void set_parameter(std::string_view parameter, double value) {
    model_ = model_->with(parameter, value);
  }

  /// In A/F at `state`, or at the initial one if that is empty, in the order of `current_names`.
  /// NaN for a model that is not pointwise.
  /// \throws InputError for a state of the wrong length, or a factor on an unknown current
  std::vector<double> currents(std::vector<double> const& state,
                               std::map<std::string, double> const& factors = {}) const {
    return model_->currents(state, factors);
  }

  /// The same for the states' rates per ms. Empty for a model that is not pointwise.
  std::vector<double> derivatives(std::vector<double> const& state,
                                  std::map<std::string, double> const& factors = {}) const {
    return model_->derivatives(state, factors);
  }

  /// A row for each cell, on the device.
  using Table = typename Population<Exec>::SavedStates;

  /// As `kordis::evaluate_currents`.
  /// \throws InputError also for a model that is not pointwise
  void evaluate_currents(Exec const& exec, Table const& states, Table const& factors,
                         Table const& out) const {
    model_->evaluate_currents(exec, states, factors, out);
  }

  /// As `make_population`.
  template <class Real = double>
  std::unique_ptr<Population<Exec, Real>> population(CellOptions const& options = {},
                                                     CellFactors<Exec> const& factors = {}) const {
    return model_->population(Real{}, options, factors);
  }

  /// \cond
  static NamedModel from_erased(std::string const& name,
                                std::shared_ptr<detail::ErasedModel<Exec> const> model) {
    NamedModel named;
    named.name_ = name;
    named.model_ = std::move(model);
    return named;
  }
  /// \endcond

 private:
  NamedModel() = default;

  std::string name_;
  std::shared_ptr<detail::ErasedModel<Exec> const> model_;
};

/// The models that case files and options can name. Adding each in a file of its own keeps
/// compile times short.
template <class Exec = Kokkos::DefaultExecutionSpace>
class ModelCatalog {
 public:
  /// Adds a copy of a pointwise model.
  /// \throws InputError if the name is taken
  template <class Model>
  void add(std::string const& name, Model const& model) {
    insert({name, model});
  }

  /// Adds a model that is not pointwise. `Kind<Exec, Real>` is its `Population`, which is made from
  /// (model, `CellOptions`, `CellFactors`) and has a static `ModelInfo describe(model)`.
  template <template <class, class> class Kind, class Model>
  void add_population(std::string const& name, Model const& model) {
    insert(NamedModel<Exec>::from_erased(
        name, std::make_shared<detail::ErasedPopulation<Exec, Kind, Model>>(model)));
  }

  /// Has `find` call `load(path)` for a name that ends in `extension`, such as ".cellml", in any
  /// letter case.
  void add_loader(std::string const& extension,
                  std::function<NamedModel<Exec>(std::string const&)> load) {
    loaders_[detail::lowercase(extension)] = std::move(load);
  }

  /// In the order added.
  std::vector<std::string> names() const {
    std::vector<std::string> all;
    all.reserve(models_.size());
    for (auto const& model : models_) all.push_back(model.name());
    return all;
  }

  /// A copy of a model, or the model of a file that has a loader.
  /// \throws InputError for an unknown name, and whatever the loader throws
  NamedModel<Exec> find(std::string_view name) const {
    auto const known = names();
    auto const loader =
        loaders_.find(detail::lowercase(name.substr(std::min(name.rfind('.'), name.size()))));
    if (loader != loaders_.end() && std::count(known.begin(), known.end(), name) == 0)
      return loader->second(std::string(name));
    return models_[detail::index_of("cell model", name, known)];
  }

 private:
  void insert(NamedModel<Exec> model) {
    auto const taken = names();
    if (std::count(taken.begin(), taken.end(), model.name()) > 0) {
      throw InputError("there are two cell models named '" + model.name() + "'");
    }
    models_.push_back(std::move(model));
  }

  std::vector<NamedModel<Exec>> models_;
  std::map<std::string, std::function<NamedModel<Exec>(std::string const&)>> loaders_;
};

}  // namespace kordis
