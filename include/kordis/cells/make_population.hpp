#pragma once

#include <memory>

#include "kordis/cells/detail/pointwise_population.hpp"
#include "kordis/cells/population.hpp"

namespace kordis {

/// A population whose cells all follow one model. It gets its cells when a tissue, or `PacedCells`,
/// starts it, and only then throws for options that do not fit the model. Not collective.
///
/// \param model   is copied
/// \param options the method, and what all cells share
/// \param factors on currents, each with one entry for each cell
template <class Exec = Kokkos::DefaultExecutionSpace, class Real = double, class Model>
std::unique_ptr<Population<Exec, Real>> make_population(Model const& model,
                                                        CellOptions const& options = {},
                                                        CellFactors<Exec> const& factors = {}) {
  return std::make_unique<detail::PointwisePopulation<Model, Exec, Real>>(model, options, factors);
}

}  // namespace kordis
