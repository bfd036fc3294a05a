#pragma once

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "kordis/cases/cell/detail/population_table.hpp"
#include "kordis/cells/detail/current_names.hpp"
#include "kordis/cells/drug_block.hpp"
#include "kordis/io/detail/table/table.hpp"

namespace kordis::detail {

/// The titles that a population's columns may have.
class PopulationTitles {
 public:
  PopulationTitles(std::vector<std::string> const& currents, PopulationSetting const& setting)
      : currents_(currents) {
    for (auto const& current : currents)
      known_.insert(known_.end(), {current, current + "_ic50", current + "_hill"});
    for (auto const& [name, value] : setting.parameters) {
      if (std::count(known_.begin(), known_.end(), name) > 0) continue;
      known_.insert(known_.end(), {name, name + "_factor"});
      parameters.emplace_back(name, value);
    }
    for (auto const& title : setting.keep) kept_.push_back(lowercase(joined(title)));
  }

  /// Those whose name is not taken.
  std::vector<std::pair<std::string, double>> parameters;

  static std::string joined(std::string title) {
    std::replace(title.begin(), title.end(), ' ', '_');
    return title;
  }

  bool has(std::string const& title) const { return is_known(title) || !of_current(title).empty(); }

  bool keeps(std::string const& title) const {
    return std::count(kept_.begin(), kept_.end(), lowercase(joined(title))) > 0;
  }

  /// Our spelling of a title. Throws if it is none of ours.
  std::string spelling(std::string const& title) const {
    if (is_known(title)) return known_[index_of("column", joined(title), known_)];
    if (has(title)) return of_current(title);
    std::string const message = unknown_name("column", joined(title), known_);
    throw InputError(message.substr(0, message.rfind(" Known: ")) +
                     " --describe lists the currents and parameters, and --keep copies any other "
                     "column of numbers");
  }

  TableKind kind() const {
    TableKind table;
    table.header_score = [this](Fields const& fields) {
      if (std::any_of(fields.begin(), fields.end(), table_number)) return 0;
      return static_cast<int>(std::count_if(fields.begin(), fields.end(), [&](auto const& title) {
        return has(title) || keeps(title);
      }));
    };
    return table;
  }

 private:
  bool is_known(std::string const& title) const {
    return std::any_of(
        known_.begin(), known_.end(),
        [lower = lowercase(joined(title))](auto const& one) { return lowercase(one) == lower; });
  }

  /// Our spelling of a title that has another name for one of the currents, or nothing.
  std::string of_current(std::string const& title) const {
    std::string const name = lowercase(joined(title));
    std::size_t const last = std::min(name.rfind('_'), name.size());
    std::size_t const end = is_one_of(name.substr(last), "_ic50 _hill") ? last : name.size();
    std::string const current = spelling_among(currents_, name.substr(0, end));
    return current.empty() ? current : current + name.substr(end);
  }

  std::vector<std::string> known_{"name", "id", "cell", "label", "drug", "dose"};
  std::vector<std::string> currents_;
  std::vector<std::string> kept_;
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
      if (!titles.has(title) &&
          (titles.keeps(title) || table.is_index(column) || table.is_remarks(column)))
        continue;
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
    for (char const* title : {"id", "cell", "label", "name"}) {
      if (has(title)) names_ = columns_.at(title);
    }
  }

  bool has(std::string const& column) const { return columns_.count(column) > 0; }

  std::optional<std::string> name(TableRow const& row) const {
    return names_ ? std::optional(row[*names_]) : std::nullopt;
  }

  std::string field(TableRow const& row, std::string const& title) const {
    return has(title) ? row[columns_.at(title)] : std::string();
  }

  std::optional<double> number(TableRow const& row, std::string const& title) const {
    std::string const given = field(row, title);
    if (given.empty()) return std::nullopt;
    return table_.number(row, columns_.at(title), given);
  }

  /// A number that cannot be negative.
  std::optional<double> amount(TableRow const& row, std::string const& title) const {
    auto const value = number(row, title);
    if (value && *value < 0)
      table_.fail(row, text(title, " is ", *value, ", but cannot be negative"));
    return value;
  }

  /// The scaling times the share of channels that the row's own IC50 leaves open.
  double factor(TableRow const& row, std::string const& current) const {
    double const scaling = amount(row, current).value_or(1);
    auto const ic50 = amount(row, current + "_ic50");
    auto const dose = amount(row, "dose");
    double const hill = amount(row, current + "_hill").value_or(1);
    if (ic50 == 0.0 || hill == 0)
      table_.fail(row, "the IC50 and Hill coefficient of " + current + " must be positive");
    if (!ic50) return scaling;
    if (!dose)
      table_.fail(row,
                  current + " has an IC50 but there is no dose; for a control give the dose 0");
    return scaling * unblocked_share(*dose, *ic50, hill);
  }

  std::vector<std::string> copied_titles() const {
    std::vector<std::string> titles;
    for (std::size_t column = 0; column < table_.columns(); ++column) {
      std::string const title = table_.header()[column];
      if (names_ != column) titles.push_back(title.empty() ? text("column_", column + 1) : title);
    }
    return titles;
  }

  /// Numbers stay numbers, with a decimal point like the results beside them.
  std::string copy(TableRow const& row) const {
    std::string fields;
    for (std::size_t column = 0; column < table_.columns(); ++column) {
      if (names_ == column) continue;
      std::string given = row[column];
      bool const is_number = !table_.is_remarks(column) && table_number(given);
      if (is_number && given.find(',') != std::string::npos)
        given = text(std::setprecision(15), table_.number(row, column, given));
      fields += ',' + (is_number ? given : csv_text(given));
    }
    return fields;
  }

 private:
  TextTable const& table_;
  std::map<std::string, std::size_t> columns_;
  std::optional<std::size_t> names_;
};

/// Scales each row's currents by its drug from the table of drugs.
inline void add_drugs(TextTable const& table, PopulationColumns const& columns,
                      std::vector<std::string> const& currents, PopulationSetting const& setting,
                      PopulationTable& population) {
  auto const& header = table.header();
  if (columns.has("drug") && !setting.drug.empty())
    table.fail(header, "there is a column 'drug' and also --drug; give one");
  if (columns.has("dose") && setting.dose)
    table.fail(header, "there is a column 'dose' and also --dose; give one");
  if (!columns.has("drug") && setting.drug.empty())
    table.fail(header, "--drug-table needs a column 'drug', or --drug");
  std::size_t const count = table.rows().size();
  for (std::size_t cell = 0; cell < count; ++cell) {
    auto const& row = table.rows()[cell];
    std::string const drug = setting.drug.empty() ? columns.field(row, "drug") : setting.drug;
    auto const dose = setting.dose ? setting.dose : columns.amount(row, "dose");
    auto const has_own_ic50 = [&](std::string const& current) {
      return !columns.field(row, current + "_ic50").empty();
    };
    if (drug.empty() && !setting.dose && dose > 0.0 &&
        std::none_of(currents.begin(), currents.end(), has_own_ic50))
      table.fail(row, "the row has a dose but no drug");
    if (drug.empty() || dose == 0.0) continue;
    if (!dose) table.fail(row, "the row has a drug but no dose; for a control give the dose 0");
    auto const shares = with_context(table.place(row), [&] {
      return fit_to_model(setting.drugs->factors(drug, dose.value_or(0)), currents,
                          population.lacking);
    });
    for (auto const& [current, share] : shares) {
      if (has_own_ic50(current))
        table.fail(row, current + " has an IC50 both here and in the table of drugs");
      auto& factors = population.factors[current];
      factors.resize(count, 1);
      factors[cell] *= share;
    }
  }
}

inline void add_parameters(TextTable const& table, PopulationColumns const& columns,
                           PopulationTitles const& titles, PopulationTable& population) {
  for (auto const& [name, own] : titles.parameters) {
    if (!columns.has(name) && !columns.has(name + "_factor")) continue;
    auto& values = population.parameters[name];
    bool is_given = false;
    bool are_like_factors = true;
    for (auto const& row : table.rows()) {
      auto const value = columns.number(row, name);
      values.push_back(value.value_or(own) * columns.amount(row, name + "_factor").value_or(1));
      if (!value || *value == 0) continue;
      is_given = true;
      are_like_factors = are_like_factors && *value >= 0.1 && *value <= 5 &&
                         (*value > 3 * std::abs(own) || 3 * *value < std::abs(own));
    }
    if (!is_given || !are_like_factors || own == 0) continue;
    population.warnings.push_back(
        text(table.place(table.header()), ": the column ", name, " sets the parameter, which is ",
             own, " in the model. If it holds factors, name it ", name, "_factor"));
  }
}

KORDIS_ONCE PopulationTable parse_population(NamedText const& file,
                                             std::vector<std::string> const& currents,
                                             PopulationSetting const& setting) {
  auto const ends = [&](char c) { return std::count(file.content.begin(), file.content.end(), c); };
  if (static_cast<std::size_t>(std::max(ends('\n'), ends('\r'))) > max_population_cells + 1)
    throw InputError(
        text(file.name, ": has more than the limit of ", max_population_cells, " rows"));
  PopulationTitles const titles(currents, setting);
  TextTable const table(file, titles.kind());
  if (table.columns() == 0 && !table.titles().empty()) {
    auto const& first = table.titles().front();
    for (auto const& title : first.fields)
      with_context(table.place(first), [&] { titles.spelling(title); });
  }
  if (table.rows().empty()) throw InputError(file.name + ": needs a header and at least one row");
  PopulationColumns const columns(table, titles, currents);
  std::vector<std::string> scaled;
  bool has_ic50 = false;
  for (auto const& current : currents) {
    has_ic50 = has_ic50 || columns.has(current + "_ic50");
    if (columns.has(current) || columns.has(current + "_ic50")) scaled.push_back(current);
  }
  PopulationTable population;
  population.titles = columns.copied_titles();
  for (auto const& row : table.rows()) {
    population.names.push_back(
        columns.name(row).value_or(std::to_string(population.names.size() + 1)));
    for (auto const& current : scaled)
      population.factors[current].push_back(columns.factor(row, current));
    population.copies.push_back(columns.copy(row));
  }
  add_parameters(table, columns, titles, population);
  if (setting.drugs != nullptr) {
    add_drugs(table, columns, currents, setting, population);
  } else if (columns.has("dose") && !has_ic50) {
    population.warnings.push_back(table.place(table.header()) +
                                  ": the doses do nothing without IC50s or a --drug-table");
  }
  return population;
}

}  // namespace kordis::detail
