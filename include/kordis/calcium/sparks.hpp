#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

#include "kordis/core/error.hpp"

namespace kordis {

/// A release from one dyad: from when more than 20 of its receptors are open, until none is.
struct Spark {
  int dyad = 0;              ///< its number, with x running fastest
  double start_ms = 0;       ///< the time of the first sample that has it
  double voltage_mV = 0;     ///< at that time
  double baseline_mM = 0;    ///< the dyad's `Cai` in the sample before
  double duration_ms = NAN;  ///< NaN if the run ended first
  double most_open = 0;      ///< receptors, in any sample
  double amplitude_mM = 0;   ///< the largest rise above the baseline
};

/// Of a group of sparks. A figure without data is NaN.
struct SparkStatistics {
  std::int64_t count = 0;            ///< those that have not ended included
  double per_cell_per_second = NAN;  ///< for 10,000 dyads, and the time spent at such voltages
  double mean_duration_ms = NAN;     ///< of those that ended
  double mean_amplitude_mM = NAN;    ///< likewise
};

/// Follows one cell's sparks through samples of all its dyads, from time 0. It works on the host,
/// and no member is collective.
class SparkTracker {
 public:
  /// For a cell with so many dyads.
  explicit SparkTracker(std::size_t dyads) : is_open_(dyads, 0) {}

  /// Takes a sample, as `DyadPopulation::read_dyads` gives it.
  ///
  /// \param time_ms    later than the last
  /// \param voltage_mV the cell's
  /// \param calcium_mM (dyads): `Cai`
  /// \param sparking   (dyads): `sparking`; may be empty if none is and `open_sparks` is too
  /// \param open       as long as `sparking`: `RyR_O1`
  /// \return the sparks that have ended since the last sample
  /// \throws InputError for a wrong length
  std::vector<Spark> observe(double time_ms, double voltage_mV, std::vector<double> calcium_mM,
                             std::vector<double> const& sparking, std::vector<double> const& open);

  /// Those that have not ended, in the order in which they began.
  std::vector<Spark> const& open_sparks() const { return open_; }

  /// Of the sparks so far that began below -70 mV.
  SparkStatistics resting() const { return statistics(resting_); }

  /// Of the others.
  SparkStatistics evoked() const { return statistics(evoked_); }

 private:
  struct Totals {
    std::int64_t count = 0;
    double time_ms = 0, ended = 0, duration_ms = 0, amplitude_mM = 0;
  };

  Totals& totals_at(double voltage_mV);
  SparkStatistics statistics(Totals const& totals) const;

  std::vector<char> is_open_;
  std::vector<Spark> open_;
  std::vector<double> last_calcium_;
  double last_ms_ = 0;
  Totals resting_, evoked_;
};

}  // namespace kordis

#include "kordis/calcium/detail/sparks.hpp"
