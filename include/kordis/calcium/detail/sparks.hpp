#pragma once

#include <algorithm>
#include <utility>

#include "kordis/calcium/detail/lattice.hpp"
#include "kordis/calcium/sparks.hpp"
#include "kordis/core/detail/text.hpp"

namespace kordis {

inline std::vector<Spark> SparkTracker::observe(double time_ms, double voltage_mV,
                                                std::vector<double> calcium_mM,
                                                std::vector<double> const& sparking,
                                                std::vector<double> const& open) {
  std::size_t const dyads = is_open_.size();
  if (calcium_mM.size() != dyads || open.size() != sparking.size() ||
      sparking.size() != (sparking.empty() && open_.empty() ? 0 : dyads)) {
    throw InputError(detail::text("a sample needs a value for each of ", dyads, " dyads, but has ",
                                  calcium_mM.size(), ", ", sparking.size(), " and ", open.size()));
  }
  if (last_calcium_.empty()) last_calcium_ = calcium_mM;
  for (auto& spark : open_) {
    spark.most_open = std::max(spark.most_open, open[spark.dyad]);
    spark.amplitude_mM = std::max(spark.amplitude_mM, calcium_mM[spark.dyad] - spark.baseline_mM);
  }
  auto const first_ended = std::stable_partition(
      open_.begin(), open_.end(), [&](Spark const& spark) { return sparking[spark.dyad] > 0; });
  std::vector<Spark> ended(first_ended, open_.end());
  open_.erase(first_ended, open_.end());
  for (auto& spark : ended) {
    spark.duration_ms = time_ms - spark.start_ms;
    is_open_[spark.dyad] = 0;
    Totals& totals = totals_at(spark.voltage_mV);
    ++totals.ended;
    totals.duration_ms += spark.duration_ms;
    totals.amplitude_mM += spark.amplitude_mM;
  }
  for (int dyad = 0; dyad < static_cast<int>(sparking.size()); ++dyad) {
    if (sparking[dyad] == 0 || is_open_[dyad] != 0) continue;
    is_open_[dyad] = 1;
    open_.push_back({dyad, time_ms, voltage_mV, last_calcium_[dyad]});
    open_.back().most_open = open[dyad];
    ++totals_at(voltage_mV).count;
  }
  totals_at(voltage_mV).time_ms += time_ms - std::exchange(last_ms_, time_ms);
  last_calcium_ = std::move(calcium_mM);
  return ended;
}

inline SparkTracker::Totals& SparkTracker::totals_at(double voltage_mV) {
  return voltage_mV < detail::resting_below_mV ? resting_ : evoked_;
}

inline SparkStatistics SparkTracker::statistics(Totals const& totals) const {
  double const per_cell =
      static_cast<double>(totals.count) * 1e4 / static_cast<double>(is_open_.size());
  return {totals.count, per_cell * 1000 / totals.time_ms, totals.duration_ms / totals.ended,
          totals.amplitude_mM / totals.ended};
}

}  // namespace kordis
