#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "kordis/cases/cell/detail/population_table.hpp"
#include "kordis/cells/drug_block.hpp"
#include "kordis/io/detail/table/table.hpp"

namespace kordis::detail {

/// The titles that a population's columns may have.
class PopulationTitles {
 public:
  explicit PopulationTitles(std::vector<std::string> const& currents) {
    for (auto const& current : currents)
      known_.insert(known_.end(), {current, current + "_ic50", current + "_hill"});
  }

  bool has(std::string const& title) const {
    return std::any_of(
        known_.begin(), known_.end(),
        [lower = lowercase(joined(title))](auto const& one) { return lowercase(one) == lower; });
  }

  /// Our spelling of a title. Throws if it is none of ours.
  std::string spelling(std::string const& title) const {
    return known_[index_of("column", joined(title), known_)];
  }

  TableKind kind() const {
    TableKind table;
    table.header_score = [this](Fields const& fields) {
      if (std::any_of(fields.begin(), fields.end(), table_number)) return 0;
      return static_cast<int>(std::count_if(fields.begin(), fields.end(),
                                            [&](auto const& title) { return has(title); }));
    };
    return table;
  }

 private:
  static std::string joined(std::string title) {
    std::replace(title.begin(), title.end(), ' ', '_');
    return title;
  }

  std::vector<std::string> known_{"name", "id", "cell", "label", "dose"};
};

class PopulationColumns {
 public:
  PopulationColumns(TextTable const& table, PopulationTitles const& titles,
                    std::vector<std::string> const& currents)
      : table_(table) {
    auto const& header = table.header();
    for (std::size_t column = 0; column < table.columns(); ++column) {
      std::string const title = header[column];
      // A misspelt current must not pass for remarks, so an unknown column may have no numbers.
      if (!titles.has(title) && (table.is_index(column) || table.is_remarks(column))) continue;
      auto const ours = with_context(table.place(header), [&] { return titles.spelling(title); });
      if (!columns_.emplace(ours, column).second)
        table.fail(header, "the column '" + title + "' repeats an earlier one");
    }
    for (auto const& current : currents) {
      if (has(current + "_ic50") && !has("dose"))
        table.fail(header, current + "_ic50 needs a column 'dose'");
      if (has(current + "_hill") && !has(current + "_ic50"))
        table.fail(header, current + "_hill needs a column '" + current + "_ic50'");
    }
  }

  bool has(std::string const& column) const { return columns_.count(column) > 0; }

  std::optional<std::string> name(TableRow const& row) const {
    for (char const* title : {"name", "label", "cell", "id"}) {
      if (has(title)) return row[columns_.at(title)];
    }
    return std::nullopt;
  }

  /// The scaling times the share of channels that the drug leaves open.
  double factor(TableRow const& row, std::string const& current) const {
    double const scaling = value(row, current).value_or(1);
    auto const ic50 = value(row, current + "_ic50");
    auto const dose = value(row, "dose");
    double const hill = value(row, current + "_hill").value_or(1);
    if (ic50 == 0.0 || hill == 0)
      table_.fail(row, "the IC50 and Hill coefficient of " + current + " must be positive");
    if (!ic50) return scaling;
    if (!dose)
      table_.fail(row,
                  current + " has an IC50 but there is no dose; for a control give the dose 0");
    return scaling * unblocked_share(*dose, *ic50, hill);
  }

 private:
  std::optional<double> value(TableRow const& row, std::string const& title) const {
    if (!has(title)) return std::nullopt;
    std::size_t const column = columns_.at(title);
    if (row[column].empty()) return std::nullopt;
    double const number = table_.number(row, column, row[column]);
    if (number < 0) table_.fail(row, text(title, " is ", number, ", but cannot be negative"));
    return number;
  }

  TextTable const& table_;
  std::map<std::string, std::size_t> columns_;
};

KORDIS_ONCE PopulationTable parse_population(NamedText const& file,
                                             std::vector<std::string> const& currents) {
  PopulationTitles const titles(currents);
  TextTable const table(file, titles.kind());
  if (table.columns() == 0 && !table.titles().empty()) {
    auto const& first = table.titles().front();
    for (auto const& title : first.fields)
      with_context(table.place(first), [&] { titles.spelling(title); });
  }
  if (table.rows().empty()) throw InputError(file.name + ": needs a header and at least one row");
  PopulationColumns const columns(table, titles, currents);
  PopulationTable population;
  for (auto const& row : table.rows()) {
    population.names.push_back(
        columns.name(row).value_or(std::to_string(population.names.size() + 1)));
    for (auto const& current : currents) {
      if (!columns.has(current) && !columns.has(current + "_ic50")) continue;
      population.factors[current].push_back(columns.factor(row, current));
    }
  }
  return population;
}

}  // namespace kordis::detail
