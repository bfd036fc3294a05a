#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "kordis/cells/detail/blocks.hpp"
#include "kordis/cells/detail/long_steps.hpp"

namespace kordis {
namespace detail {
template <class Exec, class Real>
struct Pacing;
}

/// For some currents by name, a factor for each cell.
template <class Exec>
using CellFactors = std::map<std::string, Kokkos::View<double const*, typename Exec::memory_space>>;

/// The cells of a tissue, as the tissue sees them: it keeps their voltages, and they keep the rest.
/// `make_population` makes one from any pointwise model. No member is collective.
template <class Exec = Kokkos::DefaultExecutionSpace, class Real = double>
class Population {
 public:
  /// A contiguous array on the device.
  template <class T>
  using Values = Kokkos::View<T*, typename Exec::memory_space>;
  /// A row for each cell, on the device.
  using SavedStates = Kokkos::View<double**, Kokkos::LayoutLeft, typename Exec::memory_space>;

  /// One time step. Without `places`, the views have one entry for each cell of the population.
  struct Step {
    Values<Real> voltage;                   ///< mV; read and written
    Values<Real const> stimulus;            ///< A/F; empty when there is none
    Values<std::int64_t const> global_ids;  ///< the same on any ranks, as seeds must be
    std::int64_t first;                     ///< the first cell to advance
    std::int64_t last;                      ///< one past the last
    std::int64_t number;                    ///< of the steps taken before this one
    /// Empty unless `takes_places()`. Cell i then has its voltage and stimulus at `places(i)`.
    Values<std::int32_t const> places = {};
  };

  virtual ~Population() = default;

  /// Makes one cell for each entry of `voltage`, and sets that to its initial value in mV.
  virtual void start(Exec const& exec, Values<Real> const& voltage, double dt_ms) = 0;

  /// Takes one step. It must not allocate, and should not wait for the device.
  virtual void advance(Exec const& exec, Step const& step) = 0;

  /// Whether `advance` heeds `Step::places`, which spares a region two launches in each step.
  virtual bool takes_places() const { return false; }

  /// The names that `read` knows. The voltage is not among them.
  virtual std::vector<std::string> variable_names() const = 0;

  /// Writes one variable of each cell to `out`, in the model's own unit.
  /// \throws InputError for an unknown name, or the wrong extent
  virtual void read(Exec const& exec, std::string_view name, Values<double> const& out) const = 0;

  /// A new table with everything but the voltage. Loading it continues a run exactly.
  virtual SavedStates save(Exec const& exec) const = 0;

  /// Takes a table from `save`.
  /// \throws InputError if it has another shape
  virtual void load(Exec const& exec, SavedStates const& saved) = 0;

  /// The width of what `save` returns. This and the next two let a checkpoint pass in small blocks.
  /// Their defaults go through `save` and `load`, so a large population should override them.
  virtual std::int64_t saved_columns(Exec const& exec) const { return save(exec).extent(1); }

  /// Sets `block(i, c)` to entry (`cells(i)`, `first_column` + c) of what `save` returns. Rows with
  /// a negative cell, and columns past `saved_columns`, are left as they are.
  virtual void save_block(Exec const& exec, Values<std::int32_t const> const& cells,
                          std::int64_t first_column, SavedStates const& block) const {
    detail::copy_block<detail::to_block>(exec, save(exec), cells, first_column, block);
  }

  /// The reverse of `save_block`.
  virtual void load_block(Exec const& exec, Values<std::int32_t const> const& cells,
                          std::int64_t first_column, SavedStates const& block) {
    auto const saved = save(exec);
    detail::copy_block<detail::from_block>(exec, saved, cells, first_column, block);
    load(exec, saved);
  }

  /// \cond
  /// Takes all steps of a `PacedCells` in one launch, or returns false if it cannot.
  virtual bool pace(Exec const& /*exec*/, detail::Pacing<Exec, Real> const& /*pacing*/) {
    return false;
  }

  /// After `start`. Returns whether any cell can take such steps.
  virtual bool allow_long_steps(Exec const& /*exec*/, double /*long_step_ms*/) { return false; }

  /// The cells that are not `hot` try a long step. Until the next call, `advance` passes over those
  /// that took it. Both must then be given all cells.
  virtual void try_long_step(Exec const& /*exec*/, Step const& /*step*/,
                             detail::HotBlocks const& /*hot*/) {}
  /// \endcond
};

}  // namespace kordis
