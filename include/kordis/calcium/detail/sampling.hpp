#pragma once

#include <cstdint>
#include <string>
#include <type_traits>

#include "kordis/calcium/binomial.hpp"

namespace kordis {

KORDIS_INLINE int binomial(int trials, double probability, double uniform) {
  using T = detail::Pack<double, 1>;
  return static_cast<int>(detail::draw_last_binomial<10, T>(trials, probability, uniform)[0]);
}

namespace detail {

/// `Chances` is a view or a `CumulativeTable`.
template <int Width, class Trials, class Chances, class Successes>
struct BinomialKernel {
  using T = Pack<double, Width>;
  static constexpr bool tabulated = std::is_same_v<Chances, CumulativeTable>;

  Trials trials;
  Chances chances;
  Successes successes;
  RandomKey key;
  int most_trials;

  KORDIS_INLINE void operator()(std::int64_t pack) const {
    std::int64_t const first = pack * Width;
    std::int64_t const left = length(trials) - first;
    if (left >= Width) return sample(first, Width);
    sample(first, static_cast<int>(left));
  }

  KORDIS_INLINE void sample(std::int64_t first, int lanes) const {
    double values[Width] = {};
    for (int lane = 0; lane < lanes; ++lane)
      values[lane] = static_cast<double>(trials(first + lane));
    T const given = T::load(values);
    auto valid = given >= 0 && given <= most_trials;
    T chance = 0;
    if constexpr (!tabulated) {
      for (int lane = 0; lane < lanes; ++lane) values[lane] = chances(first + lane);
      chance = T::load(values);
      valid = valid && chance >= 0 && chance <= 1;
    }
    T const count = select(valid, given, 0);
    T drawn = 0;
    if (any(count > 0)) {
      RandomPair<Words<Width>> bits[] = {{consecutive<Width>(first), {}}};
      threefry(key, bits);
      T uniform = to_uniform<Width>(bits[0].first);
      if constexpr (tabulated) {
        drawn = draw_binomial(count, chances, uniform);
      } else {
        drawn = draw_last_binomial<10>(count, select(valid, chance, 0), uniform);
      }
    }
    select(valid, drawn, -1).store(values);
    for (int lane = 0; lane < lanes; ++lane)
      successes(first + lane) = static_cast<ValueOf<Successes>>(static_cast<int>(values[lane]));
  }
};

template <int Width, class Exec, class Trials, class Chances, class Successes>
void launch_binomial(Exec const& exec, Trials const& trials, Chances const& chances,
                     Successes const& successes, RandomKey const& key, int most_trials) {
  static_assert(usable_views<Exec, 1, Trials, Successes>);
  static_assert(std::is_integral_v<ValueOf<Trials>>, "trials must hold integers");
  require_extent("successes", successes, 0, length(trials));
  static std::string const label = "kordis::calcium::sample_binomial";
  Kokkos::parallel_for(label, range(exec, (length(trials) + Width - 1) / Width),
                       BinomialKernel<Width, Trials, Chances, Successes>{trials, chances, successes,
                                                                         key, most_trials});
}

}  // namespace detail

template <class Exec>
BinomialTable<Exec>::BinomialTable(Exec const& exec, int most_trials, double probability) {
  if (most_trials < 0 || most_trials > most_binomial_trials) {
    throw InputError(detail::text("a binomial table holds 0 to ", most_binomial_trials,
                                  " trials, not ", most_trials));
  }
  if (!(probability >= 0 && probability <= 1))
    throw InputError(detail::text("a probability must be from 0 to 1, but is ", probability));
  side_ = most_trials + 1;
  values_ = detail::to_device(exec, "kordis::calcium::binomial_table",
                              detail::tabulate_binomial(side_, probability));
}

template <class Exec, class Trials, class Probabilities, class Successes>
void sample_binomial(Exec const& exec, Trials const& trials, Probabilities const& probabilities,
                     Successes const& successes, RandomKey const& key) {
  static_assert(detail::usable_views<Exec, 1, Probabilities>);
  detail::require_extent("probabilities", probabilities, 0, detail::length(trials));
  detail::launch_binomial<detail::pack_width<Exec, double>>(exec, trials, probabilities, successes,
                                                            key, most_binomial_trials);
}

template <class Exec, class Trials, class Successes>
void sample_binomial(Exec const& exec, Trials const& trials, BinomialTable<Exec> const& table,
                     Successes const& successes, RandomKey const& key) {
  detail::launch_binomial<detail::pack_width<Exec, double>>(
      exec, trials, table.cumulative(), successes, key, table.cumulative().side - 1);
}

}  // namespace kordis
