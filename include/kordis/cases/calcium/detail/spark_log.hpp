#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>
#include <vector>

#include "kordis/calcium/detail/lattice.hpp"
#include "kordis/cases/calcium/detail/beats.hpp"
#include "kordis/io/detail/csv.hpp"
#include "kordis/io/detail/output_file.hpp"

namespace kordis::detail {

/// Follows sparks through samples of all dyads, and writes a row for each as it ends.
class SparkLog {
 public:
  SparkLog(Path const& file, DyadLattice const& lattice)
      : out_(file), lattice_(lattice), is_open_(lattice.dyads(), 0) {
    out_ << "t_ms,x,y,z,V_mV,duration_ms,most_open,amplitude_mM\n";
  }

  bool has_open_sparks() const { return !open_.empty(); }

  /// `sparking` and `open` may be empty if no dyad is sparking, now or at the last sample.
  void observe(double time_ms, double voltage, std::vector<double> calcium,
               std::vector<double> const& sparking, std::vector<double> const& open) {
    for (auto& spark : open_) {
      spark.most_open = std::max(spark.most_open, open[spark.dyad]);
      spark.amplitude = std::max(spark.amplitude, calcium[spark.dyad] - spark.baseline);
    }
    auto const ended = std::stable_partition(
        open_.begin(), open_.end(), [&](Spark const& spark) { return sparking[spark.dyad] > 0; });
    std::for_each(ended, open_.end(),
                  [&](Spark const& spark) { write(spark, time_ms - spark.start_ms); });
    open_.erase(ended, open_.end());
    for (int dyad = 0; dyad < static_cast<int>(sparking.size()); ++dyad) {
      if (sparking[dyad] == 0 || is_open_[dyad] != 0) continue;
      is_open_[dyad] = 1;
      open_.push_back({dyad, time_ms, voltage, last_calcium_[dyad], open[dyad], 0});
    }
    group(voltage).time_ms += time_ms - std::exchange(last_ms_, time_ms);
    last_calcium_ = std::move(calcium);
  }

  /// Rates are for a whole cell, of 10,000 dyads.
  cases::Summary finish() {
    for (auto const& spark : open_) write(spark, std::nan(""));
    out_.commit();
    auto const figures = [&](Group const& sparks) {
      auto const count = static_cast<double>(sparks.count);
      return cases::Summary{
          {"count", sparks.count},
          {"per_cell_per_second", count * 1e4 / lattice_.dyads() * 1000 / sparks.time_ms},
          {"mean_duration_ms", sparks.duration_ms / sparks.ended},
          {"mean_amplitude_mM", sparks.amplitude / sparks.ended}};
    };
    return {{"count", resting_.count + evoked_.count},
            {"resting", figures(resting_)},
            {"evoked", figures(evoked_)}};
  }

 private:
  struct Spark {
    int dyad;
    double start_ms, voltage, baseline, most_open, amplitude;
  };
  struct Group {
    std::int64_t count = 0;
    double time_ms = 0, ended = 0, duration_ms = 0, amplitude = 0;
  };

  Group& group(double voltage) { return voltage < resting_below_mV ? resting_ : evoked_; }

  void write(Spark const& spark, double duration_ms) {
    auto const place = [&](int axis) -> double { return lattice_.place(spark.dyad, axis); };
    write_csv_numbers(out_, {spark.start_ms, place(0), place(1), place(2), spark.voltage,
                             duration_ms, spark.most_open, spark.amplitude});
    is_open_[spark.dyad] = 0;
    Group& sparks = group(spark.voltage);
    ++sparks.count;
    if (std::isnan(duration_ms)) return;
    ++sparks.ended;
    sparks.duration_ms += duration_ms;
    sparks.amplitude += spark.amplitude;
  }

  OutputFile out_;
  DyadLattice lattice_;
  std::vector<char> is_open_;
  std::vector<Spark> open_;
  std::vector<double> last_calcium_;
  double last_ms_ = 0;
  Group resting_, evoked_;
};

}  // namespace kordis::detail
