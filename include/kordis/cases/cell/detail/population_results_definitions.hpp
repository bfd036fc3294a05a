#pragma once

#include <map>
#include <string>
#include <vector>

#include "kordis/cases/cell/detail/population_results.hpp"

namespace kordis::detail {

KORDIS_ONCE std::map<std::string, int> write_population(Path const& csv, Path const& plot,
                                                        PopulationTable const& table,
                                                        std::vector<CellHistory> const& histories) {
  OutputFile out(csv);
  out << "name";
  for (auto const& entry : table.factors) out << ',' << csv_text(entry.first + "_factor");
  for (auto const& entry : figures_of({})) out << ',' << entry.first;
  for (auto const& entry : flags_of({})) out << ',' << entry.first;
  out << '\n';
  Panel durations = scatter_panel("APD90 (ms)");
  std::map<std::string, int> flagged;
  for (std::size_t cell = 0; cell < histories.size(); ++cell) {
    auto const& history = histories[cell];
    std::vector<double> row;
    for (auto const& entry : table.factors) row.push_back(entry.second[cell]);
    for (auto const& [name, value] : figures_of(history)) {
      row.push_back(value);
      if (name == "apd90_ms") durations.y.push_back(value);
    }
    for (auto const& [name, raised] : flags_of(history)) {
      row.push_back(raised ? 1 : 0);
      flagged[name] += raised ? 1 : 0;
    }
    write_csv_numbers(out << csv_text(table.names[cell]) << ',', row);
    durations.x.push_back(static_cast<double>(cell + 1));
  }
  out.commit();
  if (!plot.empty()) write_plot(plot, {durations}, "row");
  return flagged;
}

}  // namespace kordis::detail
