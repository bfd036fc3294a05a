#pragma once

#include <cstdint>
#include <string_view>
#include <utility>

#include "kordis/calcium/detail/dyad_cells.hpp"
#include "kordis/calcium/myocyte.hpp"
#include "kordis/cells/catalog.hpp"

namespace kordis {

/// A `Population` of cells that follow a `DyadMyocyte`. `Real` is the voltage's type; all else is
/// in double. A dyad's random numbers depend on the seed, the cell's global id, the dyad and the
/// step alone. `read` knows the whole cell's variables, its currents in the last step, and means
/// over its dyads. `start` throws `InputError` if the time step is too long, or the cells do not
/// fit in memory. No member is collective.
template <class Exec = Kokkos::DefaultExecutionSpace, class Real = double>
class DyadPopulation final
    : public detail::DyadCells<Exec, Real, detail::pack_width<Exec, double>> {
  using Cells = detail::DyadCells<Exec, Real, detail::pack_width<Exec, double>>;
  using Cells::time_sweeps;

 public:
  /// Checks the model. Nothing is allocated until `start`.
  ///
  /// \param model   the parameters of all cells
  /// \param options its method must be Rush-Larsen, and an initial state one as in `describe`
  /// \param factors on O'Hara-Rudy's currents, for each cell
  /// \throws InputError for a parameter out of range, or options that do not suit the model
  explicit DyadPopulation(DyadMyocyte const& model, CellOptions options = {},
                          CellFactors<Exec> factors = {})
      : Cells(model, std::move(options), std::move(factors)) {}

  /// The model's names, parameters and size. Its states are those of a cell whose dyads are alike.
  static ModelInfo describe(DyadMyocyte const& model) { return Cells::describe(model); }

  /// A variable in each dyad of one cell. It may return before the kernel ends.
  ///
  /// \param exec where to run
  /// \param cell its number in this population
  /// \param name such as "Cai", in mM, or "RyR_O1", a count; docs/calcium.md lists them
  /// \param out  (dyads), written, with x running fastest
  /// \throws InputError for an unknown cell or name, or the wrong extent
  void read_dyads(Exec const& exec, std::int64_t cell, std::string_view name,
                  Kokkos::View<double*, typename Exec::memory_space> const& out) const {
    Cells::read_dyads(exec, cell, name, out);
  }
};

/// Adds the presets to a catalog, as calcium-basal, calcium-healthy and calcium-unhealthy.
template <class Exec>
void add_calcium_models(ModelCatalog<Exec>& catalog) {
  int preset = 0;
  for (auto const* const name : detail::dyad_model_names) {
    catalog.template add_population<DyadPopulation>(
        name, DyadMyocyte(static_cast<DyadMyocyte::Preset>(preset++)));
  }
}

}  // namespace kordis
