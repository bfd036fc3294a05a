#pragma once

#include <cmath>
#include <cstdint>
#include <utility>

#include "kordis/activation/eikonal.hpp"

namespace kordis {
namespace detail {

struct KeepLeast {
  KORDIS_INLINE void operator()(double& held, double received) const {
    if (received < held) held = received;
  }
};

/// Gives a turn to the points whose `starts` are earlier than their times. Returns their number.
template <class Exec, class Starts>
std::int64_t take_earlier(Exec const& exec, Starts const& starts, Wavefront<Exec> const& front) {
  std::int64_t const points = length(front.times);
  std::int64_t count = 0;
  Kokkos::parallel_reduce(
      "kordis::activation::take_sources", range(exec, length(front.turns)),
      KOKKOS_LAMBDA(std::int64_t item, std::int64_t & sum) {
        auto const start = static_cast<double>(entry(starts, item % points, item / points));
        double& time = front.times(item % points, item / points);
        if (!(start < time && start > -unreached_ms)) return;
        time = start;
        front.turns(item) = 1;
        ++sum;
      },
      count);
  return count;
}

/// Collective. Each rank runs until its times stand, and then they tell each other.
template <class Exec>
void settle_times(Exec const& exec, Partition const& partition, TravelTimes<Exec> const& travel,
                  Wavefront<Exec> const& front) {
  auto const& comm = partition.communicator();
  typename Wavefront<Exec>::Times shared;
  if (comm.size() > 1)
    shared = uninitialized<decltype(shared)>(exec, "kordis::activation::shared",
                                             length(front.times), front.times.extent(1));
  for (std::int64_t news = 1; news > 0;) {
    if constexpr (is_serial<Exec>) {
      advance_in_order(travel, front);
    } else {
      advance_in_bands(exec, travel, front);
    }
    if (comm.size() == 1) return;
    copy_rows(exec, front.times, shared);
    combine_shared(exec, partition.data().halo, shared, KeepLeast{});
    news = all_reduce(comm, take_earlier(exec, shared, front), Reduction::sum);
  }
}

template <class Exec, class Starts, class Times>
void lower_times(Exec const& exec, Partition const& partition, TravelTimes<Exec> const& travel,
                 Starts const& starts, Times const& times, bool keeps_times) {
  constexpr int rank = Times::rank;
  static_assert(usable_views<Exec, rank, Starts, Times> && (rank == 1 || rank == 2));
  std::int64_t const points = partition.local_points();
  int const sets = times.extent_int(1);
  check_collectively(partition.communicator(), [&] {
    require_shape("starts", starts, points, sets);
    require_extent("times", times, 0, points);
  });
  Wavefront<Exec> const front{
      uninitialized<typename Wavefront<Exec>::Times>(exec, "kordis::activation::times", points,
                                                     sets),
      zeros<Array<std::int32_t, Exec>>(exec, "kordis::activation::turns", points * sets)};
  Kokkos::parallel_for(
      "kordis::activation::load_times", range(exec, points), KOKKOS_LAMBDA(std::int64_t v) {
        for (int set = 0; set < sets; ++set) {
          double const known =
              keeps_times ? static_cast<double>(entry(times, v, set)) : unreached_ms;
          front.times(v, set) = known < unreached_ms ? known : unreached_ms;
        }
      });
  take_earlier(exec, starts, front);
  settle_times(exec, partition, travel, front);
  Kokkos::parallel_for(
      "kordis::activation::store_times", range(exec, points), KOKKOS_LAMBDA(std::int64_t v) {
        for (int set = 0; set < sets; ++set) {
          double const time = front.times(v, set);
          entry(times, v, set) = static_cast<ValueOf<Times>>(time < unreached_ms ? time : NAN);
        }
      });
  exec.fence();
}

}  // namespace detail

template <class Exec>
template <class Points, class Elements, class Tensor>
Eikonal<Exec>::Eikonal(Exec const& exec, Points const& points, Elements const& elements,
                       Partition partition, Tensor const& squared_velocity)
    : partition_(std::move(partition)) {
  detail::check_collectively(partition_.communicator(), [&] {
    detail::require_extent("points", points, 0, partition_.local_points());
    travel_ = detail::travel_times(exec, points, elements, squared_velocity);
  });
}

template <class Exec>
template <class Starts, class Times>
void Eikonal<Exec>::solve(Exec const& exec, Starts const& starts, Times const& times) const {
  detail::lower_times(exec, partition_, travel_, starts, times, /*keeps_times=*/false);
}

template <class Exec>
template <class Starts, class Times>
void Eikonal<Exec>::add_sources(Exec const& exec, Starts const& starts, Times const& times) const {
  detail::lower_times(exec, partition_, travel_, starts, times, /*keeps_times=*/true);
}

}  // namespace kordis
