#pragma once

#include <cstdint>
#include <vector>

#include "kordis/cells/catalog.hpp"
#include "kordis/cells/pacing.hpp"

namespace kordis::detail {

/// The states and currents of some paced cells at one time, on the device.
template <class Exec>
struct CellSample {
  using Table = typename Population<Exec>::SavedStates;

  Array<std::int32_t, Exec> cells;
  Table states;
  Table factors;  ///< empty if the currents are not wanted
  Table currents;

  CellSample() = default;

  /// `by_current` has the factors of all cells on one current, and then on the next, or nothing.
  CellSample(Exec const& exec, std::vector<std::int32_t> const& which, std::size_t width,
             std::vector<double> const& by_current)
      : cells(to_device(exec, "kordis::cells::sampled", which)),
        states(zeros<Table>(exec, "kordis::cells::sample", which.size(), width)) {
    if (by_current.empty()) return;
    std::size_t const count = by_current.size() / which.size();
    factors = uninitialized<Table>(exec, "kordis::cells::factors", which.size(), count);
    currents = uninitialized<Table>(exec, "kordis::cells::currents", which.size(), count);
    copy_across<Kokkos::HostSpace, typename Exec::memory_space>(exec, by_current.data(),  // host
                                                                device_pointer<Exec>(factors),
                                                                by_current.size());
  }

  std::int64_t size() const { return length(cells); }

  template <class Real>
  void take(Exec const& exec, PacedCells<Exec, Real> const& paced,
            NamedModel<Exec> const& model) const {
    paced.read_states(exec, cells, states);
    if (factors.size() > 0) model.evaluate_currents(exec, states, factors, currents);
  }
};

/// Adds `span_ms` times the sum of some currents to each cell's charge.
template <class Exec>
void add_charge(Exec const& exec, CellSample<Exec> const& sample,
                Array<std::int32_t, Exec> const& chosen, double span_ms,
                Array<double, Exec> const& charge) {
  auto const currents = sample.currents;
  Kokkos::parallel_for(
      "kordis::cells::add_charge", range(exec, sample.size()), KOKKOS_LAMBDA(std::int64_t i) {
        double sum = 0;
        for (std::int64_t k = 0; k < length(chosen); ++k) sum += currents(i, chosen(k));
        charge(i) += span_ms * sum;
      });
}

/// Fills one row of each cell's trace with the time and the chosen states and currents. The traces
/// follow each other.
template <class Exec>
void add_trace_row(Exec const& exec, CellSample<Exec> const& sample,
                   Array<std::int32_t, Exec> const& columns, std::int64_t row, double time_ms,
                   Array<double, Exec> const& traces) {
  auto const states = sample.states;
  auto const currents = sample.currents;
  std::int64_t const each = length(traces) / sample.size();
  Kokkos::parallel_for(
      "kordis::cells::add_trace_row", range(exec, sample.size()), KOKKOS_LAMBDA(std::int64_t i) {
        std::int64_t const first = i * each + row * (length(columns) + 1);
        traces(first) = time_ms;
        for (std::int64_t k = 0; k < length(columns); ++k) {
          int const current = columns(k) - states.extent_int(1);
          traces(first + k + 1) = current < 0 ? states(i, columns(k)) : currents(i, current);
        }
      });
}

/// The share of itself by which a state has changed. The floor is for gates that are all but shut.
KORDIS_INLINE double relative_change(double before, double now) {
  return math::fabs(now - before) / (math::fabs(before) + 1e-6);
}

/// Each cell's largest relative change since `before`, which then takes the sample's states.
template <class Exec>
void measure_change(Exec const& exec, CellSample<Exec> const& sample,
                    typename CellSample<Exec>::Table const& before,
                    Array<double, Exec> const& change) {
  auto const states = sample.states;
  Kokkos::parallel_for(
      "kordis::cells::measure_change", range(exec, sample.size()), KOKKOS_LAMBDA(std::int64_t i) {
        double largest = 0;
        for (int k = 0; k < states.extent_int(1); ++k) {
          double const share = relative_change(before(i, k), states(i, k));
          if (share > largest) largest = share;
          before(i, k) = states(i, k);
        }
        change(i) = largest;
      });
}

}  // namespace kordis::detail
