#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "kordis/core/detail/require.hpp"
#include "kordis/io/detail/csv.hpp"

namespace kordis::detail {

/// One cell for each row of a table, with a factor on some of its currents.
struct PopulationTable {
  std::vector<std::string> names;
  std::map<std::string, std::vector<double>> factors;
};

/// The columns are `name`, `dose`, and for any current X: `X`, `X_ic50` and `X_hill`.
class PopulationColumns {
 public:
  PopulationColumns(CsvTable const& table, std::vector<std::string> const& currents)
      : table_(table) {
    std::vector<std::string> known{"name", "id", "cell", "label", "dose"};
    for (auto const& current : currents)
      known.insert(known.end(), {current, current + "_ic50", current + "_hill"});
    auto const& header = table.header();
    for (std::size_t c = 0; c < header.cells.size(); ++c) {
      std::string title = header.cells[c];
      if (title.empty()) continue;  // a data frame's row numbers
      std::replace(title.begin(), title.end(), ' ', '_');
      with_context(table.place(header), [&] {
        int const index = index_of("column", title, known);
        if (!columns_.emplace(known[index < 4 ? 0 : index], c).second) {
          throw InputError("the column '" + title + "' repeats an earlier one");
        }
      });
    }
    for (auto const& current : currents) {
      if (has(current + "_ic50") && !has("dose"))
        fail(header, current + "_ic50 needs a column 'dose'");
      if (has(current + "_hill") && !has(current + "_ic50"))
        fail(header, current + "_hill needs a column '" + current + "_ic50'");
    }
  }

  bool has(std::string const& column) const { return columns_.count(column) > 0; }

  std::string name(CsvTable::Row const& row) const {
    return has("name") ? row.cells[columns_.at("name")] : "";
  }

  /// The scaling times the share of channels that the drug leaves open.
  double factor(CsvTable::Row const& row, std::string const& current) const {
    double const ic50 = value(row, current + "_ic50", HUGE_VAL);
    double const hill = value(row, current + "_hill", 1);
    if (ic50 == 0 || hill == 0)
      fail(row, "the IC50 and Hill coefficient of " + current + " must be positive");
    return value(row, current, 1) / (1 + std::pow(value(row, "dose", 0) / ic50, hill));
  }

 private:
  [[noreturn]] void fail(CsvTable::Row const& row, std::string const& problem) const {
    throw InputError(table_.place(row) + ": " + problem);
  }

  double value(CsvTable::Row const& row, std::string const& column, double otherwise) const {
    double const number =
        has(column) ? table_.number(row, columns_.at(column), otherwise) : otherwise;
    if (number < 0) fail(row, text(column, " is ", number, ", but cannot be negative"));
    return number;
  }

  CsvTable const& table_;
  std::map<std::string, std::size_t> columns_;
};

inline PopulationTable read_population(Path const& path, std::vector<std::string> const& currents) {
  CsvTable const table(path);
  PopulationColumns const columns(table, currents);
  PopulationTable population;
  for (auto const& row : table.rows()) {
    population.names.push_back(columns.has("name") ? columns.name(row)
                                                   : text(population.names.size() + 1));
    for (auto const& current : currents) {
      if (!columns.has(current) && !columns.has(current + "_ic50")) continue;
      population.factors[current].push_back(columns.factor(row, current));
    }
  }
  return population;
}

}  // namespace kordis::detail
