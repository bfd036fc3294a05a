#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <utility>
#include <vector>

#include "kordis/activation/stored_beat.hpp"
#include "kordis/fem/detail/corners.hpp"

namespace kordis {

template <class Exec>
StoredActionPotential<Exec>::StoredActionPotential(Exec const& exec,
                                                   std::vector<double> const& voltage_mV,
                                                   double start_ms, double interval_ms)
    : start_ms_(start_ms), per_ms_(1 / interval_ms) {
  detail::require_positive("the interval of an action potential's samples", interval_ms);
  auto const peak = std::max_element(voltage_mV.begin(), voltage_mV.end());
  if (peak == voltage_mV.end() || !(*peak > voltage_mV[0] + 40))
    throw InputError("the cell does not fire");
  auto const end = std::find_if(peak, voltage_mV.end(),
                                [&](double v) { return v < 0.9 * voltage_mV[0] + 0.1 * *peak; });
  if (end == voltage_mV.end()) throw InputError("the cell does not repolarise");
  apd90_ms_ = start_ms + interval_ms * static_cast<double>(end - voltage_mV.begin());
  // Each row has the integral so far, and the mean until the next.
  std::vector<std::array<double, 2>> rows;
  double integral = 0;
  for (std::size_t k = 0; k < voltage_mV.size(); ++k) {
    rows.push_back(
        {integral, (voltage_mV[k] + voltage_mV[std::min(k + 1, voltage_mV.size() - 1)]) / 2});
    integral += rows.back()[1];
  }
  table_ = detail::rows_to_device(exec, "kordis::activation::action_potential", rows);
}

template <class Exec>
KORDIS_INLINE double StoredActionPotential<Exec>::integral_to(double time_ms) const {
  double const place = (time_ms - start_ms_) * per_ms_;
  auto const last = static_cast<double>(table_.extent(0) - 1);
  auto const row = static_cast<std::int64_t>(place > 0 ? (place < last ? place : last) : 0);
  return table_(row, 0) + (place - static_cast<double>(row)) * table_(row, 1);
}

template <class Exec>
KORDIS_INLINE double StoredActionPotential<Exec>::operator()(double since_ms, double apd90_ms,
                                                             double spread_ms) const {
  constexpr double notch_ms = 20;
  double const half = spread_ms > 0.01 ? spread_ms : 0.01;
  if (!(since_ms + half > start_ms_)) return table_(0, 1);
  double const pace = apd90_ms_ > notch_ms ? (apd90_ms_ - notch_ms) / (apd90_ms - notch_ms) : 1;
  auto const own_time = [&](double t) {
    return t > notch_ms ? notch_ms + pace * (t - notch_ms) : t;
  };
  double const from = own_time(since_ms - half);
  double const to = own_time(since_ms + half);
  return (integral_to(to) - integral_to(from)) / ((to - from) * per_ms_);
}

template <class Exec>
StoredActionPotential<Exec> record_action_potential(Exec const& exec,
                                                    std::unique_ptr<Population<Exec>> cells,
                                                    double dt_ms) {
  using namespace detail;
  ReactionEikonal<Exec> cell(exec, std::move(cells),
                             zeros<Array<double, Exec>>(exec, "kordis::activation::times", 1),
                             dt_ms);
  auto const each = std::max<std::int64_t>(1, std::llround(0.1 / dt_ms));
  double const start_ms = cell.time_ms();
  std::vector<double> trace{read_one(exec, cell.voltage(), 0)};
  double last_high_ms = 0;
  while (cell.time_ms() < std::min(last_high_ms + 150, 2000.0)) {
    cell.advance(exec, each);
    trace.push_back(read_one(exec, cell.voltage(), 0));
    if (trace.back() > trace[0] + 10) last_high_ms = cell.time_ms();
  }
  return {exec, trace, start_ms, static_cast<double>(each) * dt_ms};
}

template <class Exec, class Points, class Elements, class Times, class Spreads>
void upstroke_spreads(Exec const& exec, Points const& points, Elements const& elements,
                      Partition const& partition, Times const& activation_ms,
                      Spreads const& spread_ms) {
  using namespace detail;
  static_assert(usable_views<Exec, 1, Times, Spreads>);
  std::int64_t const count = partition.local_points();
  auto const sums = zeros<Rows<double, 2, Exec>>(exec, "kordis::activation::spreads", count);
  check_collectively(partition.communicator(), [&] {
    require_simplices<Exec>(points, elements);
    require_extent("activation_ms", activation_ms, 0, count);
    require_extent("spread_ms", spread_ms, 0, count);
    visit_corners(
        exec, "kordis::activation::sum_spreads", elements, count,
        KOKKOS_LAMBDA(std::int64_t e) {
          double first = activation_ms(elements(e, 0));
          double last = first;
          for (auto const v : corners_of(elements, e).point) {
            double const time = activation_ms(v);
            first = time < first ? time : first;
            last = time > last ? time : last;
          }
          return last - first;
        },
        KOKKOS_LAMBDA(std::int64_t v, double crossing_ms) {
          if (!(crossing_ms >= 0)) return;
          sums(v, 0) += crossing_ms / 2;
          sums(v, 1) += 1;
        });
  });
  combine_shared(exec, partition.data().halo, sums);
  Kokkos::parallel_for(
      "kordis::activation::mean_spreads", range(exec, count), KOKKOS_LAMBDA(std::int64_t v) {
        spread_ms(v) = static_cast<ValueOf<Spreads>>(sums(v, 1) > 0 ? sums(v, 0) / sums(v, 1) : 0);
      });
}

template <class Exec, class Values, class Voltages>
void play_action_potentials(Exec const& exec, StoredActionPotential<Exec> const& shape,
                            Values const& activation_ms, Values const& apd90_ms,
                            Values const& spread_ms, double time_ms, Voltages const& voltage) {
  using namespace detail;
  static_assert(usable_views<Exec, 1, Values, Voltages>);
  require_extent("activation_ms", activation_ms, 0, length(voltage));
  require_extent("apd90_ms", apd90_ms, 0, length(voltage));
  if (length(spread_ms) > 0) require_extent("spread_ms", spread_ms, 0, length(voltage));
  Kokkos::parallel_for(
      "kordis::activation::play", range(exec, length(voltage)), KOKKOS_LAMBDA(std::int64_t v) {
        voltage(v) = static_cast<ValueOf<Voltages>>(shape(
            time_ms - activation_ms(v), apd90_ms(v), length(spread_ms) > 0 ? spread_ms(v) : 0));
      });
}

}  // namespace kordis
