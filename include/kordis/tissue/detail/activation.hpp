#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>

#include "kordis/core/detail/steps.hpp"
#include "kordis/core/detail/views.hpp"

namespace kordis::detail {

/// The columns of what is recorded of a cell. Each kept upstroke adds two.
struct Upstrokes {
  enum Column { count, excited, latest_ms, previous_ms, kept };

  static KORDIS_INLINE int activation(int upstroke) { return kept + 2 * upstroke; }
  static KORDIS_INLINE int repolarisation(int upstroke) { return kept + 2 * upstroke + 1; }
};

/// Follows each cell's voltage at the end of a step, inside whichever kernel computes it.
template <class Real>
struct ActivationWatch {
  static constexpr std::int64_t cell_range = std::int64_t{1} << 31U;
  /// For so long after an upstroke, a dip may be the notch between its spike and its dome.
  static constexpr double notch_ms = 50;

  Real* before = nullptr;  ///< null for a watch that is off
  double* table = nullptr;
  std::int64_t column_stride = 0;
  std::int64_t* first_blow_up = nullptr;  ///< `cell_range` times the step, plus the cell
  int* alarm = nullptr;                   ///< which the host can poll
  std::int64_t steps = 0;
  double dt_ms = 0;
  double span_ms = 0;  ///< a crossing is placed within this time before now
  int room = 0;
  Real high = 0;
  Real low = 0;
  Real const* stimulus = nullptr;  ///< each cell's current in this step, or null for none

  KORDIS_INLINE void operator()(std::int64_t cell, Real v) const {
    if (before == nullptr) return;
    Real const old = before[cell];
    before[cell] = v;
    // Most cells rest or are on their plateau.
    if (v < low ? old < low && v > -Real(voltage_limit_mV)
                : v >= high && old >= high && v < Real(voltage_limit_mV)) {
      return;
    }
    record(cell, old, v);
  }

  KORDIS_OUTLINED void record(std::int64_t cell, Real old, Real v) const {
    auto const at = [&](int column) -> double& { return table[cell + column * column_stride]; };
    auto const crossing_ms = [&](Real level) {
      return static_cast<double>(steps) * dt_ms - span_ms * (v - level) / (v - old);
    };
    if (v >= high && old < high && at(Upstrokes::excited) == 0) {
      auto const k = static_cast<int>(at(Upstrokes::count)++);
      at(Upstrokes::excited) = 1;
      at(Upstrokes::previous_ms) = at(Upstrokes::latest_ms);
      at(Upstrokes::latest_ms) = crossing_ms(high);
      if (k < room) at(Upstrokes::activation(k)) = crossing_ms(high);
    }
    // In fast reentry a cell may never reach `low`, so halfway is enough for a new upstroke. But a
    // notch can be as deep: unless a pulse drives the cell, a dip must be deeper the sooner it is.
    Real const middle = (high + low) / 2;
    if (v < middle && at(Upstrokes::excited) != 0) {
      bool const is_driven = span_ms == 0 || (stimulus != nullptr && stimulus[cell] != 0);
      double const age_ms = static_cast<double>(steps) * dt_ms - at(Upstrokes::latest_ms);
      if (is_driven || v < low || v < low + (middle - low) * (age_ms / notch_ms))
        at(Upstrokes::excited) = 0;
    }
    if (v < low && old >= low) {
      int const k = static_cast<int>(at(Upstrokes::count)) - 1;
      if (k >= 0 && k < room && !(at(Upstrokes::repolarisation(k)) >= 0))
        at(Upstrokes::repolarisation(k)) = crossing_ms(low);
    }
    if (!(math::fabs(v) < Real(voltage_limit_mV))) {
      Kokkos::atomic_fetch_min(first_blow_up, steps * cell_range + cell);
      *alarm = 1;
    }
  }
};

/// Keeps what an `ActivationWatch` sees: upstrokes, repolarisation, and a blow-up.
template <class Exec, class Real>
class ActivationRecorder {
 public:
  using Table = Kokkos::View<double**, Kokkos::LayoutLeft, typename Exec::memory_space>;

  struct BlowUp {
    std::int64_t step = -1;  ///< or -1 if there was none
    std::int64_t cell = 0;
  };

  ActivationRecorder(Exec const& exec, std::int64_t cells, double activation_mV,
                     double repolarisation_mV)
      : activation_(static_cast<Real>(activation_mV)),
        repolarisation_(static_cast<Real>(std::min(repolarisation_mV, activation_mV))),
        before_(uninitialized<Array<Real, Exec>>(exec, "kordis::tissue::voltage_before", cells)),
        blow_up_(uninitialized<Array<std::int64_t, Exec>>(exec, "kordis::tissue::blow_up", 1)),
        alarm_(pinned<int, Exec>("kordis::tissue::alarm", 1)) {
    forget(exec, Upstrokes::activation(1));
  }

  Table const& table() const { return table_; }
  Array<Real, Exec> const& voltage_before() const { return before_; }
  int kept() const { return (table_.extent_int(1) - Upstrokes::kept) / 2; }

  void keep(Exec const& exec, int upstrokes) {
    if (upstrokes <= kept()) return;
    Table const wider = empty_table(exec, Upstrokes::activation(upstrokes));
    copy_rows(exec, table_, wider);
    table_ = wider;
  }

  /// Starts again with at least these columns, and never holds two tables.
  void forget(Exec const& exec, std::int64_t columns) {
    exec.fence();
    columns = std::max<std::int64_t>(columns + columns % 2, table_.extent(1));
    table_ = {};
    table_ = empty_table(exec, columns);
    fill(exec, before_, Real(-voltage_limit_mV));
    fill(exec, blow_up_, none);
    alarm_(0) = 0;
  }

  /// For the voltages after `steps` steps, the last of which had these currents, if any.
  ActivationWatch<Real> watch(std::int64_t steps, double dt_ms, double span_ms,
                              Array<Real const, Exec> const& stimulus = {}) const {
    return {device_pointer<Exec>(before_),
            device_pointer<Exec>(table_),
            static_cast<std::int64_t>(table_.stride(1)),
            device_pointer<Exec>(blow_up_),
            device_pointer<Exec>(alarm_),
            steps,
            dt_ms,
            span_ms,
            kept(),
            activation_,
            repolarisation_,
            device_pointer<Exec>(stimulus)};
  }

  /// For voltages that were set, and not stepped to.
  void record(Exec const& exec, Array<Real, Exec> const& voltage, std::int64_t steps,
              double dt_ms) const {
    auto const see = watch(steps, dt_ms, 0);
    Kokkos::parallel_for(
        "kordis::tissue::record_activation", range(exec, length(before_)),
        KOKKOS_LAMBDA(std::int64_t cell) { see(cell, voltage(cell)); });
  }

  /// Whether a step that has ended has blown up. Does not wait for the others.
  bool is_alarmed() const { return static_cast<int const volatile&>(alarm_(0)) != 0; }

  int most_upstrokes(Exec const& exec) const {
    auto const table = table_;
    double most = 0;
    Kokkos::parallel_reduce(
        "kordis::tissue::most_upstrokes", range(exec, length(table)),
        KOKKOS_LAMBDA(std::int64_t cell, double& so_far) {
          if (table(cell, Upstrokes::count) > so_far) so_far = table(cell, Upstrokes::count);
        },
        Kokkos::Max<double>(most));
    return static_cast<int>(std::max(most, 0.0));
  }

  bool is_quiet(Exec const& exec) const {
    auto const voltage = before_;
    Real const low = repolarisation_;
    return first_where(
               exec, length(voltage),
               KOKKOS_LAMBDA(std::int64_t cell) { return voltage(cell) >= low; }) < 0;
  }

  BlowUp first_blow_up(Exec const& exec) const {
    std::int64_t const key = read_one(exec, blow_up_, 0);
    return key == none ? BlowUp{} : BlowUp{key / cell_range, key % cell_range};
  }

 private:
  static constexpr std::int64_t cell_range = ActivationWatch<Real>::cell_range;
  static constexpr std::int64_t none = std::numeric_limits<std::int64_t>::max();

  Table empty_table(Exec const& exec, std::int64_t columns) const {
    auto const table =
        uninitialized<Table>(exec, "kordis::tissue::upstrokes", length(before_), columns);
    for (int column = 0; column < columns; ++column) {
      fill(exec, Array<double, Exec>(Kokkos::subview(table, Kokkos::ALL, column)),
           column <= Upstrokes::excited ? 0 : std::numeric_limits<double>::quiet_NaN());
    }
    return table;
  }

  Real activation_;
  Real repolarisation_;
  Array<Real, Exec> before_;
  Table table_;
  Array<std::int64_t, Exec> blow_up_;
  PinnedArray<int, Exec> alarm_;
};

}  // namespace kordis::detail
