#pragma once

#include "kordis/calcium/detail/inversion.hpp"
#include "kordis/core/detail/views.hpp"
#include "kordis/core/random.hpp"

namespace kordis {

/// The most trials of one draw.
inline constexpr int most_binomial_trials = 1000;

/// The successes in up to `most_binomial_trials` trials, from a number `uniform` in [0, 1).
KORDIS_INLINE int binomial(int trials, double probability, double uniform);

/// The cumulative distributions of one probability, for up to `most_trials` trials.
template <class Exec = Kokkos::DefaultExecutionSpace>
class BinomialTable {
 public:
  /// Computes the table and copies it to the device. It takes 8 (`most_trials` + 1)^2 bytes.
  /// \throws InputError if the trials or the probability are out of range
  BinomialTable(Exec const& exec, int most_trials, double probability);

  /// For kernels; valid while this table or a copy of it lives.
  detail::CumulativeTable cumulative() const {
    return {detail::device_pointer<Exec>(values_), side_};
  }

 private:
  int side_ = 0;
  detail::Array<double, Exec> values_;
};

/// Draws from the exact binomial distribution of each entry.
///
/// \param exec          where to run
/// \param trials        (n), integers from 0 to `most_binomial_trials`
/// \param probabilities (n), from 0 to 1
/// \param successes     (n), written; -1 where the trials or the probability are out of range
/// \param key           entry i is drawn with `random_uniforms(key, i).first`
/// \throws InputError if the extents disagree
///
/// Not collective. Allocates nothing, and may return before the kernel ends.
template <class Exec, class Trials, class Probabilities, class Successes>
void sample_binomial(Exec const& exec, Trials const& trials, Probabilities const& probabilities,
                     Successes const& successes, RandomKey const& key);

/// The same for one probability, from its table. Trials beyond the table give -1.
template <class Exec, class Trials, class Successes>
void sample_binomial(Exec const& exec, Trials const& trials, BinomialTable<Exec> const& table,
                     Successes const& successes, RandomKey const& key);

}  // namespace kordis

#include "kordis/calcium/detail/sampling.hpp"
