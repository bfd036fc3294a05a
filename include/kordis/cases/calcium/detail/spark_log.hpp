#pragma once

#include <vector>

#include "kordis/calcium/detail/lattice.hpp"
#include "kordis/calcium/sparks.hpp"
#include "kordis/cases/report.hpp"
#include "kordis/io/detail/csv.hpp"
#include "kordis/io/detail/output_file.hpp"

namespace kordis::detail {

/// Writes a row for each spark.
class SparkLog {
 public:
  SparkLog(Path const& file, DyadLattice const& lattice) : out_(file), lattice_(lattice) {
    out_ << "t_ms,x,y,z,V_mV,duration_ms,most_open,amplitude_mM\n";
  }

  void write(std::vector<Spark> const& sparks) {
    for (auto const& spark : sparks) {
      auto const place = [&](int axis) -> double { return lattice_.place(spark.dyad, axis); };
      write_csv_numbers(out_, {spark.start_ms, place(0), place(1), place(2), spark.voltage_mV,
                               spark.duration_ms, spark.most_open, spark.amplitude_mM});
    }
  }

  cases::Summary finish(SparkTracker const& sparks) {
    write(sparks.open_sparks());
    out_.commit();
    auto const figures = [](SparkStatistics const& group) {
      return cases::Summary{{"count", group.count},
                            {"per_cell_per_second", group.per_cell_per_second},
                            {"mean_duration_ms", group.mean_duration_ms},
                            {"mean_amplitude_mM", group.mean_amplitude_mM}};
    };
    return {{"count", sparks.resting().count + sparks.evoked().count},
            {"resting", figures(sparks.resting())},
            {"evoked", figures(sparks.evoked())}};
  }

 private:
  OutputFile out_;
  DyadLattice lattice_;
};

}  // namespace kordis::detail
