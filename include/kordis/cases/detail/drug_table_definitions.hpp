#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "kordis/cases/detail/drug_table.hpp"
#include "kordis/cells/detail/current_names.hpp"
#include "kordis/cells/drug_block.hpp"
#include "kordis/core/detail/require.hpp"
#include "kordis/io/detail/scanner.hpp"
#include "kordis/io/detail/table/table.hpp"

namespace kordis::detail {

/// One spelling for each unit of concentration.
inline std::string concentration_unit(std::string_view word) {
  std::string const unit = lowercase(trimmed(word));
  return is_one_of(unit, "\xC2\xB5m \xCE\xBCm") ? "um" : unit;
}

/// Assays are named after the channel's protein.
inline std::string current_of_channel(std::string const& name) {
  std::string const key = current_key(name);
  if (key == "herg") return "IKr";
  if (key == "cav1.2") return "ICaL";
  return key == "nav1.5" ? "INa" : name;
}

/// What a column of a table of drugs holds, from a title such as "drug" or "IKr IC50 (nM)".
struct DrugColumn {
  enum Role { unknown, drug, channel, ic50, hill, units, exposure };
  Role role = unknown;
  std::string current;  ///< only in a table with one row for each drug
  std::string unit;

  explicit DrugColumn(std::string_view title) {
    if (std::size_t const open = title.find_first_of("(["); open != std::string_view::npos) {
      unit = concentration_unit(title.substr(open + 1, title.find_first_of(")]", open) - open - 1));
      title = trimmed(title.substr(0, open));
    }
    auto const take_last_word = [&] {
      std::size_t const gap = title.find_last_of("_ ");
      bool const is_only = gap == std::string_view::npos;
      std::string word = lowercase(is_only ? title : title.substr(gap + 1));
      title = trimmed(title.substr(0, is_only ? 0 : gap));
      return word;
    };
    std::string word = take_last_word();
    if (is_one_of(concentration_unit(word), "pm nm um mm m")) {
      unit = concentration_unit(word);
      word = take_last_word();
    }
    if (!title.empty() && is_one_of(word, "name coefficient slope")) word = take_last_word();
    if (word == "ic50") role = ic50;
    if (is_one_of(word, "hill h n nh")) role = hill;
    if (is_one_of(word, "unit units")) role = units;
    if (is_one_of(word, "cmax eftpc eftpcmax")) role = exposure;
    if (title.empty() && is_one_of(word, "drug compound name")) role = drug;
    if (title.empty() && is_one_of(word, "current channel")) role = channel;
    if (role == ic50 || role == hill) current = current_of_channel(std::string(title));
  }
};

/// Where a table of drugs has its parts.
struct DrugColumns {
  struct Block {
    std::string current;
    std::optional<std::size_t> ic50;
    std::optional<std::size_t> hill;
  };
  std::optional<std::size_t> drug;
  std::optional<std::size_t> channel;
  std::optional<std::size_t> units;
  std::map<std::string, Block> blocks;
  std::string unit;

  explicit DrugColumns(TextTable const& table) {
    auto const& header = table.header();
    for (std::size_t column = 0; column < table.columns(); ++column) add(table, column);
    // Either the rows name the current, or else every title does.
    bool const is_long = blocks.count("") > 0;
    if (!drug || blocks.empty() || is_long != channel.has_value() || (is_long && blocks.size() > 1))
      table.fail(header, needs);
    for (auto const& [key, block] : blocks) {
      if (!block.ic50)
        table.fail(header, "'" + header[block.hill.value_or(0)] + "' has no column of IC50s");
    }
  }

  /// A dose has one unit, so the IC50s must too.
  void require_unit(TextTable const& table, TableRow const& row, std::string const& given) {
    if (unit.empty()) unit = given;
    if (given.empty() || given == unit) return;
    table.fail(row, "the IC50s are in both " + excerpt(unit) + " and " + excerpt(given) +
                        "; give them all in the unit of the dose");
  }

  static constexpr char const* needs =
      "a table of drugs needs the columns drug, current, ic50 and hill, or else drug and "
      "others such as IKr_ic50 and IKr_hill";

 private:
  void add(TextTable const& table, std::size_t column) {
    auto const& header = table.header();
    DrugColumn const title(header[column]);
    auto const take = [&](std::optional<std::size_t>& place) {
      if (place) table.fail(header, "the column '" + header[column] + "' repeats an earlier one");
      place = column;
    };
    if (title.role == DrugColumn::drug) take(drug);
    if (title.role == DrugColumn::channel) take(channel);
    if (title.role == DrugColumn::units) take(units);
    if (title.role == DrugColumn::ic50) require_unit(table, header, title.unit);
    if (title.role == DrugColumn::ic50 || title.role == DrugColumn::hill) {
      Block& block = blocks[current_key(title.current)];
      block.current = title.current;
      take(title.role == DrugColumn::ic50 ? block.ic50 : block.hill);
    }
    if (title.role == DrugColumn::unknown && !table.is_index(column) && !table.is_remarks(column))
      table.fail(header, "unknown column '" + header[column] + "'; " + needs);
  }
};

KORDIS_ONCE DrugTable::DrugTable(NamedText const& file) : file_(file.name) {
  TableKind kind;
  kind.header_score = [](Fields const& fields) {
    if (std::any_of(fields.begin(), fields.end(), table_number)) return 0;
    return static_cast<int>(std::count_if(fields.begin(), fields.end(), [](auto const& title) {
      return DrugColumn(title).role != DrugColumn::unknown;
    }));
  };
  TextTable const table(file, kind);
  if (table.rows().empty()) throw InputError(file_ + ": " + DrugColumns::needs + ", and a row");
  DrugColumns columns(table);
  for (auto const& row : table.rows()) {
    auto const field = [&](std::optional<std::size_t> column) {
      return column ? row[*column] : std::string();
    };
    auto const number = [&](std::optional<std::size_t> column) -> std::optional<double> {
      // R writes NA for an empty field.
      if (!column || row[*column].empty() || row[*column] == "NA") return std::nullopt;
      double const value = table.number(row, *column, row[*column]);
      if (value <= 0)
        table.fail(row, "an IC50 or Hill coefficient must be positive; for no block give none");
      return value;
    };
    std::string const name = field(columns.drug);
    if (name.empty()) table.fail(row, "the row names no drug");
    columns.require_unit(table, row, concentration_unit(field(columns.units)));
    Drug& drug = drugs_[lowercase(name)];
    drug.name = name;
    for (auto const& [key, block] : columns.blocks) {
      auto const ic50 = number(block.ic50);
      if (!ic50) continue;
      std::string const current =
          key.empty() ? current_of_channel(field(columns.channel)) : block.current;
      if (current.empty()) table.fail(row, "the row names no current");
      Block const entry{current, *ic50, number(block.hill).value_or(1)};
      if (!drug.blocks.emplace(current_key(current), entry).second)
        table.fail(row, excerpt(name) + " has a second IC50 for " + excerpt(current));
    }
  }
}

KORDIS_ONCE std::map<std::string, double> DrugTable::factors(std::string const& drug,
                                                             double dose) const {
  require_not_negative("the dose", dose);
  auto const found = drugs_.find(lowercase(drug));
  if (found == drugs_.end()) {
    std::vector<std::string> names;
    names.reserve(drugs_.size());
    for (auto const& entry : drugs_) names.push_back(entry.second.name);
    constexpr std::size_t longest_message = 1000;
    throw InputError(file_ + ": " + unknown_name("drug", drug, names).substr(0, longest_message));
  }
  std::map<std::string, double> shares;
  for (auto const& [key, block] : found->second.blocks)
    shares[block.current] = unblocked_share(dose, block.ic50, block.hill);
  return shares;
}

KORDIS_ONCE std::map<std::string, double> fit_to_model(std::map<std::string, double> const& factors,
                                                       std::vector<std::string> const& currents,
                                                       std::vector<std::string>& lacking) {
  constexpr char const* usual = "ina inal ito ical icat ikr iks ik1 ikur ikach ikatp if inaca inak";
  std::map<std::string, double> fitted;
  for (auto const& [name, factor] : factors) {
    if (auto const ours = spelling_among(currents, name); !ours.empty()) {
      fitted[ours] = factor;
    } else if (!is_one_of(current_key(name), usual)) {
      throw InputError("the table of drugs has an " + unknown_name("current", name, currents));
    } else if (std::count(lacking.begin(), lacking.end(), name) == 0) {
      lacking.push_back(name);
    }
  }
  return fitted;
}

}  // namespace kordis::detail
