#pragma once

#include <cmath>
#include <cstdint>
#include <string_view>
#include <type_traits>

#include "kordis/cells/detail/launch.hpp"
#include "kordis/cells/detail/settings.hpp"
#include "kordis/cells/detail/substeps.hpp"
#include "kordis/cells/options.hpp"
#include "kordis/core/detail/views.hpp"

namespace kordis {

/// Advances any number of cells of one model by a fixed step. The caller owns the cells: a view of
/// voltages in mV, and a (cells, `state_columns`) view of all else. Any layout works, and
/// `LayoutLeft` is the fastest.
template <class Model, class Exec = Kokkos::DefaultExecutionSpace, class Real = double>
class CellStepper {
  static_assert(std::is_same_v<Real, double> || std::is_same_v<Real, float>);
  using Shape = detail::Shape<Model>;

 public:
  /// The width of the states. In float, some columns carry the others' rounding errors.
  static constexpr int state_columns = detail::Storage<Model, Real>::columns;

  /// Copies the model, and tabulates it for steps of `dt_ms`. If the model has a `longest_step_ms`
  /// that is shorter, each step is taken in equal parts. No member is collective.
  /// \throws InputError for a step that is not positive, options that do not fit the model, or
  /// float for a model that `needs_double`
  CellStepper(Exec const& exec, Model const& model, double dt_ms, CellOptions const& options = {})
      : constants_{detail::prepared(model),
                   static_cast<Real>(dt_ms),
                   options.method,
                   nullptr,
                   {},
                   0},
        initial_(detail::initial_state(constants_.model, options.initial_state)) {
    detail::require_one_vector_width();
    if (std::is_same_v<Real, float> && detail::needs_double<Model>)
      throw InputError("this cell model is not accurate in float; run it in double precision");
    constants_.substeps = detail::substeps(dt_ms, detail::longest_step_of<Model>);
    double const substep_ms = dt_ms / constants_.substeps;
    constants_.dt = static_cast<Real>(substep_ms);
    auto const factors = detail::current_factors<Model>(options.current_factors);
    for (int k = 0; k < Shape::currents; ++k) {
      constants_.factors.uniform[k] = static_cast<Real>(factors[k]);
      constants_.factors.column[k] = -1;
    }
    if (!options.lookup_tables) return;
    table_ = tabulate(exec, substep_ms);
    constants_.table = detail::device_pointer<Exec>(table_);
  }

  /// Gives a current a factor in each cell, on top of its factor for all. The view is copied, and
  /// fixes the number of cells. Calling this again for a current replaces its factors.
  /// \throws InputError for an unknown current, or another number of cells than before
  template <class Factors>
  void scale_current(Exec const& exec, std::string_view name, Factors const& factors) {
    static_assert(detail::usable_views<Exec, 1, Factors>);
    int& slot = constants_.factors.column[detail::index_of("current", name, Model::current_names)];
    int const used = factors_.extent_int(1);
    if (used > 0) detail::require_extent("factors", factors, 0, detail::length(factors_));
    // A new view each time, as copies of this stepper share the old one.
    auto const updated = detail::uninitialized<FactorTable>(
        exec, "kordis::cells::factors", factors.extent(0), used + (slot < 0 ? 1 : 0));
    detail::copy_rows(exec, factors_, updated);
    if (slot < 0) slot = used;
    detail::copy_rows(exec, factors, Kokkos::subview(updated, Kokkos::ALL, slot));
    factors_ = updated;
  }

  /// The column of the states that holds a variable, such as "Cai".
  /// \throws InputError if there is none
  static int column(std::string_view name) {
    int const index = detail::index_of("state", name, Model::state_names);
    if (index == 0) throw InputError("the voltage has a view of its own, and no column");
    return index - 1;
  }

  /// Puts every cell in the model's initial state.
  /// \throws InputError if the views' extents disagree
  template <class Voltage, class States>
  void initialize(Exec const& exec, Voltage const& voltage, States const& states) const {
    check(voltage, states);
    Kokkos::Array<Real, state_columns + 1> initial{};

    for (int i = 0; i < Shape::states; ++i) initial[i] = static_cast<Real>(initial_[i]);
    Kokkos::parallel_for(
        "kordis::cells::initialize", detail::range(exec, detail::length(voltage)),
        KOKKOS_LAMBDA(std::int64_t cell) {
          voltage(cell) = initial[0];
          for (int c = 0; c < state_columns; ++c) states(cell, c) = initial[c + 1];
        });
  }

  /// One step. `stimulus` in A/F is one number for all cells, or a view with one for each; a
  /// positive one depolarises. Allocates nothing and does not fence.
  /// \throws InputError if the views' extents disagree
  template <class Voltage, class States, class Stimulus = double>
  void advance(Exec const& exec, Voltage const& voltage, States const& states,
               Stimulus const& stimulus = 0) const {
    check(voltage, states);
    detail::CellMemory<Real> memory{detail::strided<Exec, Real>(voltage),
                                    detail::strided<Exec, Real>(states),
                                    {},
                                    {},
                                    0,
                                    0,
                                    detail::length(voltage)};
    if constexpr (std::is_arithmetic_v<Stimulus>) {
      advance(exec, memory, static_cast<Real>(stimulus));
    } else {
      static_assert(detail::usable_views<Exec, 1, Stimulus>);
      detail::require_extent("stimulus", stimulus, 0, detail::length(voltage));
      memory.stimulus = detail::strided<Exec, Real const>(stimulus);
      advance(exec, memory, Real(0));
    }
  }

  /// \cond
  void advance(Exec const& exec, detail::CellMemory<Real> memory, Real uniform_stimulus,
               detail::PacedSteps<Real> const* paced = nullptr) const {
    auto constants = constants_;
    constants.uniform_stimulus = uniform_stimulus;
    memory.factors = detail::strided<Exec, Real const>(factors_);
    memory.factor_columns = factors_.extent_int(1);
    detail::launch_cells(exec, constants, memory, paced);
  }

  /// Forward Euler's gates would not survive a long step.
  bool allow_long_steps(Exec const& exec, double long_step_ms) {
    if (constants_.method == CellMethod::forward_euler) return false;
    constants_.long_dt = static_cast<Real>(long_step_ms);
    bool const depends_on_step =
        constants_.table != nullptr && !detail::is_generalised(constants_.method);
    long_table_ = depends_on_step ? tabulate(exec, long_step_ms) : table_;
    constants_.long_table =
        constants_.table != nullptr ? detail::device_pointer<Exec>(long_table_) : nullptr;
    return true;
  }
  /// \endcond

 private:
  using FactorTable = Kokkos::View<Real**, Kokkos::LayoutLeft, typename Exec::memory_space>;

  detail::Array<Real, Exec> tabulate(Exec const& exec, double step_ms) const {
    using Exact = detail::Pack<double, 1>;
    auto const gate_column = [&](Exact const& decay_rate) {
      if (detail::is_generalised(constants_.method)) return decay_rate;
      return detail::gate_step<Exact>(decay_rate, step_ms,
                                      constants_.method == CellMethod::rush_larsen);
    };
    return detail::to_device(
        exec, "kordis::cells::table",
        detail::tabulate<Real, detail::pack_width<Exec, Real>>(constants_.model, gate_column));
  }

  template <class Voltage, class States>
  void check(Voltage const& voltage, States const& states) const {
    static_assert(detail::usable_views<Exec, 1, Voltage> && detail::usable_views<Exec, 2, States>);
    static_assert(std::is_same_v<typename Voltage::value_type, Real> &&
                      std::is_same_v<typename States::value_type, Real>,
                  "the views must hold the stepper's Real");
    detail::require_shape("states", states, detail::length(voltage), state_columns);
    if (factors_.extent(1) > 0)
      detail::require_extent("voltage", voltage, 0, detail::length(factors_));
  }

  detail::StepConstants<Model, Real> constants_;
  std::array<double, Shape::states> initial_;
  detail::Array<Real, Exec> table_;
  detail::Array<Real, Exec> long_table_;
  FactorTable factors_;
};

}  // namespace kordis
