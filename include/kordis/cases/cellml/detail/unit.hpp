#pragma once

// What passes between a program and a library that it has compiled from one generated model.

#include <cstddef>
#include <functional>
#include <memory>
#include <type_traits>
#include <utility>

#include "kordis/cells/detail/erased_model.hpp"

namespace kordis::detail {

/// Which of a model's kernels a library holds. All of them take four times as long to compile.
struct KernelSet {
  bool is_float = false;
  bool all_methods = false;

  bool is_first() const { return !is_float && !all_methods; }
};

struct ModelUnit;

/// Takes each population from the library that has its kernels.
struct KernelsOnDemand {
  std::function<ModelUnit(KernelSet)> load;

  template <class Exec, class Real, class Model>
  std::unique_ptr<Population<Exec, Real>> population(Model const& model, CellOptions const& options,
                                                     CellFactors<Exec> const& factors) const;
};

struct ModelUnit {
  using Exec = Kokkos::DefaultExecutionSpace;

  /// Tells of most changes to the headers since the program was built.
  static constexpr std::size_t layout = sizeof(ModelInfo) + (sizeof(CellOptions) << 16U);

  /// In the first library alone.
  std::shared_ptr<ErasedModel<Exec> const> (*model)(KernelsOnDemand const&) = nullptr;
  /// `made` is the `unique_ptr` to a population of the library's precision.
  void (*populate)(void const* model, CellOptions const&, CellFactors<Exec> const&,
                   void* made) = nullptr;
};

template <class Exec, class Real, class Model>
std::unique_ptr<Population<Exec, Real>> KernelsOnDemand::population(
    Model const& model, CellOptions const& options, CellFactors<Exec> const& factors) const {
  bool const is_usual =
      options.method == CellMethod::rush_larsen || options.method == CellMethod::forward_euler;
  std::unique_ptr<Population<Exec, Real>> made;
  load({std::is_same_v<Real, float>, !is_usual}).populate(&model, options, factors, &made);
  return made;
}

template <class Model, class Real, bool IsFirst>
ModelUnit unit_of() {
  using Exec = ModelUnit::Exec;
  ModelUnit unit;
  if constexpr (IsFirst) {
    unit.model = [](KernelsOnDemand const& kernels) -> std::shared_ptr<ErasedModel<Exec> const> {
      return std::make_shared<ErasedAs<Exec, Model, KernelsOnDemand>>(Model(), kernels);
    };
  }
  unit.populate = [](void const* model, CellOptions const& options,
                     CellFactors<Exec> const& factors, void* made) {
    *static_cast<std::unique_ptr<Population<Exec, Real>>*>(made) =
        make_population<Exec, Real>(*static_cast<Model const*>(model), options, factors);
  };
  return unit;
}

}  // namespace kordis::detail
