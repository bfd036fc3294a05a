#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <memory>
#include <string_view>
#include <utility>

#include "kordis/cells/population.hpp"
#include "kordis/core/detail/views.hpp"
#include "kordis/parallel/detail/collectives.hpp"
#include "kordis/tissue/detail/activation.hpp"
#include "kordis/tissue/detail/stimuli.hpp"
#include "kordis/tissue/diffusion.hpp"
#include "kordis/tissue/stimulus.hpp"

namespace kordis {

namespace detail {
struct TissueAccess;
}

enum class Splitting {
  godunov,  ///< cells, then diffusion
  strang,   ///< half a step of diffusion on each side of the cells; of second order if both are
};

struct MonodomainOptions {
  double dt_ms = 0.02;
  double activation_threshold_mV = 0;
  /// Diffusion takes as many substeps as its stability needs, and refuses to take more than this.
  int max_diffusion_substeps = 100;
  Splitting splitting = Splitting::godunov;
  /// A cell can have a new upstroke once it is halfway from the other threshold to this one.
  double repolarisation_threshold_mV = -70;
};

/// All that changes as a `Monodomain` runs, with a row for each of this rank's cells.
template <class Exec>
struct TissueState {
  using Table = Kokkos::View<double**, Kokkos::LayoutLeft, typename Exec::memory_space>;
  std::int64_t steps = 0;
  Table voltage;  ///< one column
  Table cells;
  Table upstrokes;
};

/// dV/dt = div(D grad V) - I_ion + I_stim with no flux through the boundary.
/// Fields come and go at the caller's local points, in the caller's
/// order. All calls that take an execution space are collective.
template <class Exec, class Real = double>
class Monodomain {
 public:
  Monodomain(Exec const& exec, Diffusion<Exec, Real> diffusion,
             std::unique_ptr<Population<Exec, Real>> cells, MonodomainOptions const& options = {})
      : diffusion_(std::move(diffusion)),
        cells_(std::move(cells)),
        dt_ms_(options.dt_ms),
        halves_(options.splitting == Splitting::strang ? 2 : 1),
        substeps_(halves_ * count_substeps(halves_ * diffusion_.stability_limit_ms(), options)),
        voltage_(detail::zeros<Voltages>(exec, "kordis::tissue::voltage", layout().with_ghosts)),
        stimuli_(exec, layout().owned),
        recorder_(exec, layout().owned, options.activation_threshold_mV,
                  options.repolarisation_threshold_mV) {
    detail::check_collectively(layout().comm, [&] {
      if (!cells_) throw InputError("argument 'cells' is null");
      cells_->start(exec, owned_voltage(), dt_ms_);
    });
    diffusion_.scheme().prepare(exec, dt_ms_ / substeps_);
    recorder_.record(exec, voltage_, 0, dt_ms_, 0);
  }

  /// Stimulates the cells at whose position `region` is true, such as a `Box` or a `Sphere`.
  /// Returns how many there are on all ranks, and throws if there are none.
  template <class Region>
  std::int64_t add_stimulus(Exec const& exec, Region const& region, Pulse const& pulse) {
    auto const positions = layout().positions;
    return add_site(detail::indices_where(
                        exec, "kordis::tissue::stimulated", layout().owned,
                        KOKKOS_LAMBDA(std::int64_t cell) { return region(positions(cell)); }),
                    pulse);
  }

  /// The same where `marks` is not zero. It has an entry for each local point, or for each tet with
  /// finite volumes.
  template <class Marks>
  std::int64_t add_stimulus_at(Exec const& exec, Marks const& marks, Pulse const& pulse) {
    static_assert(detail::usable_views<Exec, 1, Marks>);
    detail::check_collectively(layout().comm,
                               [&] { detail::require_extent("marks", marks, 0, layout().items); });
    auto const item = layout().item_of_cell;
    return add_site(detail::indices_where(
                        exec, "kordis::tissue::stimulated", layout().owned,
                        KOKKOS_LAMBDA(std::int64_t cell) { return marks(item(cell)) != 0; }),
                    pulse);
  }

  /// Allocates nothing, unless Belos solves. Throws a `RunError` that names the place and time if
  /// the voltage blows up.
  void advance(Exec const& exec, std::int64_t steps = 1) {
    constexpr std::int64_t steps_between_checks = 128;
    auto& scheme = diffusion_.scheme();
    int const after_cells = substeps_ / halves_;
    for (std::int64_t taken = 1; taken <= steps; ++taken) {
      for (int k = 0; k < substeps_ - after_cells; ++k) scheme.step(exec, voltage_);
      stimuli_.hold_voltages(exec, voltage_, steps_, dt_ms_);
      auto const stimulus = stimuli_.at_step(exec, steps_, dt_ms_);
      auto const advance_cells = [&](std::int64_t first, std::int64_t last) {
        if (first < last)
          cells_->advance(exec,
                          {owned_voltage(), stimulus, layout().global_ids, first, last, steps_});
      };
      // The cells that other ranks need go first, and travel while the rest are computed.
      advance_cells(0, layout().border);
      scheme.begin_step(exec, voltage_);
      advance_cells(layout().border, layout().owned);
      scheme.finish_step(exec, voltage_);
      for (int k = 1; k < after_cells; ++k) scheme.step(exec, voltage_);
      recorder_.record(exec, voltage_, ++steps_, dt_ms_, dt_ms_);
      if (taken == steps || taken % steps_between_checks == 0) require_finite(exec);
    }
  }

  std::int64_t steps() const { return steps_; }
  double time_ms() const { return static_cast<double>(steps_) * dt_ms_; }
  int diffusion_substeps() const { return substeps_; }

  /// "V", or a variable of the cells such as "Cai".
  template <class Field>
  void read(Exec const& exec, std::string_view variable, Field const& out) const {
    auto names = cells_->variable_names();
    names.insert(names.begin(), "V");
    int const index = detail::index_of("variable", variable, names);
    auto const values = detail::converted<double>(exec, "kordis::tissue::values", owned_voltage());
    if (index > 0) cells_->read(exec, names[index], values);
    write_points(exec, values, out);
  }

  /// Makes room for the times of this many upstrokes of each cell; at first there is room for one.
  void keep_upstrokes(Exec const& exec, int count) { recorder_.keep(exec, count); }

  /// The most that any cell has had, kept or not.
  int most_upstrokes(Exec const& exec) const {
    return detail::all_reduce(layout().comm, recorder_.most_upstrokes(exec),
                              detail::Reduction::max);
  }

  /// Whether every cell is below the repolarisation threshold.
  bool is_quiet(Exec const& exec) const {
    return detail::all_reduce(layout().comm, recorder_.is_quiet(exec), detail::Reduction::min);
  }

  /// When the voltage rose through the threshold, between steps; NaN where it has not.
  /// Upstrokes count from 0.
  template <class Field>
  void read_activation_ms(Exec const& exec, Field const& out, int upstroke = 0) const {
    read_record(exec, detail::Upstrokes::activation(kept(upstroke)), out);
  }

  /// When it then fell through the repolarisation threshold; NaN if the next upstroke came first.
  template <class Field>
  void read_repolarisation_ms(Exec const& exec, Field const& out, int upstroke = 0) const {
    read_record(exec, detail::Upstrokes::repolarisation(kept(upstroke)), out);
  }

  TissueState<Exec> save(Exec const& exec) const {
    auto const copy = [&](auto const& view) {
      auto const table = detail::uninitialized<typename TissueState<Exec>::Table>(
          exec, "kordis::tissue::saved", view.extent(0), view.extent(1));
      detail::copy_rows(exec, view, table);
      return table;
    };
    return {steps_, copy(owned_voltage()), cells_->save(exec), copy(recorder_.table())};
  }

  /// Continues exactly from a state of a tissue on the same partition. Stimuli are not part of it.
  void load(Exec const& exec, TissueState<Exec> const& state) {
    detail::check_collectively(layout().comm, [&] {
      detail::require_shape("state.voltage", state.voltage, layout().owned, 1);
      detail::require_extent("state.upstrokes", state.upstrokes, 0, layout().owned);
      cells_->load(exec, state.cells);
    });
    steps_ = state.steps;
    detail::copy_rows(exec, state.voltage, voltage_);
    recorder_.load(exec, state.upstrokes, owned_voltage());
  }

  template <class Field>
  void set_voltage(Exec const& exec, Field const& voltage) {
    require_field(voltage);
    auto const values =
        detail::uninitialized<Vector>(exec, "kordis::tissue::values", layout().owned);
    layout().map->from_points(
        exec, detail::converted<double>(exec, "kordis::tissue::at_points", voltage), values);
    detail::copy_rows(exec, values, voltage_);
    recorder_.record(exec, voltage_, steps_, dt_ms_, 0);
  }

 private:
  friend struct detail::TissueAccess;
  using Voltages = detail::Array<Real, Exec>;
  using Vector = detail::Array<double, Exec>;

  static int count_substeps(double limit_ms, MonodomainOptions const& options) {
    detail::require_positive("the time step", options.dt_ms);
    // At the limit itself the finest mode would ring without decaying.
    double const safe_ms = 0.95 * limit_ms;
    double const needed = std::max(1.0, std::ceil(options.dt_ms / safe_ms));
    if (needed > options.max_diffusion_substeps) {
      throw InputError(detail::text(
          "a step of ", options.dt_ms, " ms is past diffusion's stability limit of ", limit_ms,
          " ms, and would need ", needed, " substeps where ", options.max_diffusion_substeps,
          " are allowed. Use a step under ", safe_ms * options.max_diffusion_substeps,
          " ms, raise max_diffusion_substeps, or check the mesh's unit and its thinnest tets"));
    }
    return static_cast<int>(needed);
  }

  std::int64_t add_site(detail::Array<std::int32_t, Exec> const& cells, Pulse const& pulse) {
    detail::require_valid(pulse);
    auto const count =
        detail::all_reduce(layout().comm, detail::length(cells), detail::Reduction::sum);
    if (count == 0) throw InputError("the stimulus covers no node; move or enlarge it");
    stimuli_.add(cells, pulse);
    return count;
  }

  int kept(int upstroke) const {
    if (upstroke >= 0 && upstroke < recorder_.kept()) return upstroke;
    throw InputError(detail::text("upstroke ", upstroke, " is not kept; call keep_upstrokes"));
  }

  template <class Field>
  void read_record(Exec const& exec, int column, Field const& out) const {
    write_points(exec,
                 detail::converted<double>(exec, "kordis::tissue::values",
                                           Kokkos::subview(recorder_.table(), Kokkos::ALL, column)),
                 out);
  }

  detail::CellLayout<Exec> const& layout() const { return diffusion_.scheme().layout(); }

  Voltages owned_voltage() const {
    return Kokkos::subview(voltage_, std::pair<std::int64_t, std::int64_t>(0, layout().owned));
  }

  template <class Field>
  void require_field(Field const& field) const {
    static_assert(detail::usable_views<Exec, 1, Field>);
    detail::check_collectively(layout().comm,
                               [&] { detail::require_extent("field", field, 0, layout().points); });
  }

  template <class Field>
  void write_points(Exec const& exec, Vector const& in_cells, Field const& out) const {
    require_field(out);
    auto const at_points =
        detail::uninitialized<Vector>(exec, "kordis::tissue::at_points", layout().points);
    layout().map->to_points(exec, in_cells, at_points);
    detail::copy_rows(exec, at_points, out);
  }

  void require_finite(Exec const& exec) const {
    auto const mine = recorder_.first_blow_up(exec);
    std::int64_t const first = detail::all_reduce(
        layout().comm, mine.step < 0 ? steps_ + 1 : mine.step, detail::Reduction::min);
    if (first > steps_) return;
    detail::check_collectively(layout().comm, [&] {
      if (mine.step != first) return;
      throw RunError(detail::text("the voltage blew up at ", static_cast<double>(first) * dt_ms_,
                                  " ms in cell ",
                                  detail::read_one(exec, layout().global_ids, mine.cell), " at ",
                                  detail::read_one(exec, layout().positions, mine.cell),
                                  ". Use a shorter time step or a weaker stimulus"));
    });
  }

  Diffusion<Exec, Real> diffusion_;
  std::unique_ptr<Population<Exec, Real>> cells_;
  double dt_ms_;
  int halves_;
  int substeps_;
  std::int64_t steps_ = 0;
  Voltages voltage_;
  detail::Stimuli<Exec, Real> stimuli_;
  detail::ActivationRecorder<Exec, Real> recorder_;
};

namespace detail {

/// What the rest of Kordis needs of a tissue, and its users are not promised.
struct TissueAccess {
  template <class Exec, class Real>
  static CellLayout<Exec> const& layout(Monodomain<Exec, Real> const& tissue) {
    return tissue.layout();
  }

  template <class Exec, class Real>
  static typename TissueState<Exec>::Table const& upstrokes(Monodomain<Exec, Real> const& tissue) {
    return tissue.recorder_.table();
  }

  template <class Exec, class Real, class Field>
  static void read_record(Exec const& exec, Monodomain<Exec, Real> const& tissue, int column,
                          Field const& out) {
    tissue.read_record(exec, column, out);
  }

  /// Collective. The integral of div(D grad V) over each owned cell.
  template <class Exec, class Real>
  static Array<double, Exec> sources(Exec const& exec, Monodomain<Exec, Real> const& tissue) {
    auto const out =
        uninitialized<Array<double, Exec>>(exec, "kordis::tissue::sources", tissue.layout().owned);
    tissue.diffusion_.scheme().sources(exec, tissue.voltage_, out);
    return out;
  }
};

}  // namespace detail

}  // namespace kordis
