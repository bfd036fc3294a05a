#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "kordis/cases/detail/drug_table.hpp"
#include "kordis/cases/monodomain/detail/labels.hpp"
#include "kordis/cases/monodomain/detail/plan.hpp"
#include "kordis/cells/detail/current_names.hpp"
#include "kordis/cells/drug_block.hpp"
#include "kordis/study/modifiers.hpp"
#include "kordis/tissue/regions.hpp"

namespace kordis::detail {

using FactorsByName = std::map<std::string, double>;

/// A modifier's factors on currents at full strength, as the case spells them. Refuses a name that
/// is none of `known`, but for a usual current in a table of drugs, which serves many models.
inline FactorsByName factors_of(MonodomainCase::Modifier const& modifier,
                                std::vector<std::string> const& known) {
  FactorsByName factors = modifier.scale;
  auto const multiply = [&](std::string const& current, double factor) {
    factors.try_emplace(current, 1).first->second *= factor;
  };
  double const dose = modifier.dose.value_or(0);
  for (auto const& [current, ic50] : modifier.ic50) {
    auto const hill = modifier.hill.find(current);
    multiply(current, unblocked_share(dose, ic50, hill == modifier.hill.end() ? 1 : hill->second));
  }
  for (auto const& entry : factors) {
    if (spelling_among(known, entry.first).empty())
      throw InputError(unknown_name("current", entry.first, known));
  }
  if (modifier.drug.empty()) return factors;
  auto const of_drug = drug_factors(modifier.drug_table, modifier.drug, dose);
  std::vector<std::string> lacking;
  fit_to_model(of_drug, known, lacking);
  for (auto const& [current, factor] : of_drug) multiply(current, factor);
  return factors;
}

/// Collective. In the order of the plan's.
template <class Exec>
std::vector<ChosenCells<Exec>> choose_all_cells(Communicator const& comm, CasePlan const& plan,
                                                ModelCatalog<Exec> const& catalog) {
  std::vector<ChosenCells<Exec>> all;
  check_collectively(comm, [&] {
    for (auto const& cells : plan.cells)
      all.push_back(
          with_context(cells.at.name(), [&] { return choose_cells(catalog, cells.choice); }));
  });
  return all;
}

/// Multiplies the currents of a case's cells by its modifiers.
template <class Exec>
class CellModifiers {
 public:
  /// Not collective. Refuses a current that none of `cells` has.
  CellModifiers(CasePlan const& plan, std::vector<ChosenCells<Exec>> const& cells) : plan_(plan) {
    std::set<std::string> known;
    for (auto const& kind : cells) {
      auto const& model = models_.emplace_back(kind.model.info());
      names_.push_back(kind.model.name());
      known.insert(model.current_names.begin(), model.current_names.end());
    }
    for (auto const& modifier : plan.modifiers) {
      factors_.push_back(with_context(modifier.at.name(), [&] {
        return factors_of(*modifier.given, {known.begin(), known.end()});
      }));
    }
  }

  /// The kinds of cell in the tissue, which come first among the plan's.
  std::size_t kinds() const { return models_.size(); }

  FactorsByName const& factors_of_modifier(std::size_t m) const { return factors_[m]; }

  /// Whether a modifier changes the currents of all cells alike.
  bool any_is_uniform() const {
    for (std::size_t m = 0; m < factors_.size(); ++m) {
      if (plan_.modifiers[m].is_uniform() && !factors_[m].empty()) return true;
    }
    return false;
  }

  /// Such modifiers need no factor for each cell, and act on prepacing too.
  void apply_uniform(std::vector<ChosenCells<Exec>>& cells) const {
    for (std::size_t m = 0; m < factors_.size(); ++m) {
      for (std::size_t k = 0; k < kinds() && plan_.modifiers[m].is_uniform(); ++k) {
        for (auto const& [current, factor] : in_model(m, k))
          cells[k].options.current_factors.try_emplace(current, 1).first->second *= factor;
      }
    }
  }

  /// What the other modifiers do to this rank's cells of one kind.
  template <class Real>
  CellFactors<Exec> factors(Exec const& exec, Diffusion<Exec, Real> const& diffusion,
                            CellLabels const& labels, std::size_t kind) const {
    return factors_by(exec, kind, [&](std::size_t m) {
      return values_in_region(
          exec, diffusion, to_device(exec, "kordis::cases::regions", labels.cells),
          static_cast<int>(kind), to_device(exec, "kordis::cases::strengths", labels.modified[m]));
    });
  }

  /// The same, where `strength_of(modifier)` gives its strength in each of those cells.
  template <class Strength>
  CellFactors<Exec> factors_by(Exec const& exec, std::size_t kind,
                               Strength const& strength_of) const {
    std::map<std::string, Array<double, Exec>> products;
    for (std::size_t m = 0; m < factors_.size(); ++m) {
      auto const own = in_model(m, kind);
      if (plan_.modifiers[m].is_uniform() || own.empty()) continue;
      auto const strength = strength_of(m);
      if (length(strength) == 0) continue;
      for (auto const& [current, factor] : own) {
        auto const [product, is_new] = products.try_emplace(current);
        if (is_new) {
          product->second =
              to_device(exec, "kordis::cases::factors", std::vector<double>(length(strength), 1));
        }
        apply_modifier(exec, strength, factor, product->second);
      }
    }
    return {products.begin(), products.end()};
  }

  /// Collective. Says how many cells each modifier reaches, and warns of those that it must spare.
  /// `items` has the places in `labels` of this rank's own cells.
  void report(Communicator const& comm, std::vector<std::int32_t> const& items,
              CellLabels const& labels, std::vector<ChosenCells<Exec>> const& cells,
              cases::Reporter const& reporter, cases::Summary& summary) const {
    for (std::size_t m = 0; m < factors_.size(); ++m) {
      auto const& modifier = plan_.modifiers[m];
      std::vector<double> reached(kinds());
      double total = 0;
      for (auto const item : items) {
        double const strength = modifier.is_uniform() ? 1 : labels.modified[m][item];
        if (labels.cells[item] == no_tissue || strength == 0) continue;
        reached[labels.cells[item]] += 1;
        total += strength;
      }
      sum_over_ranks(comm, reached);
      total = all_reduce(comm, total, Reduction::sum);
      std::int64_t count = 0;
      for (std::size_t k = 0; k < kinds(); ++k) {
        count += static_cast<std::int64_t>(reached[k]);
        if (reached[k] > 0) warn_of_kind(m, k, cells[k].model.name(), reporter);
      }
      if (count == 0 && !factors_[m].empty())
        reporter.warning(text(modifier.at.name(), ": ", modifier.name, " reaches no cell"));
      summary["modifiers"].push_back({{"name", modifier.name},
                                      {"scale", factors_[m]},
                                      {"sigma_scale", modifier.given->sigma_scale},
                                      {"cells", count},
                                      {"mean_strength", total / static_cast<double>(count)}});
      reporter.note(text("  ", modifier.name, ": ", count, " cells", in_words(m)));
    }
  }

 private:
  FactorsByName in_model(std::size_t modifier, std::size_t kind) const {
    FactorsByName own;
    for (auto const& [name, factor] : factors_[modifier])
      scale_by_name(name, factor, names_[kind], models_[kind].current_names, own);
    return own;
  }

  std::string in_words(std::size_t m) const {
    std::string words;
    for (auto const& [current, factor] : factors_[m]) words += text(", ", current, " x ", factor);
    if (plan_.modifiers[m].scales_conductivities())
      words += text(", conductivities x ", vec(plan_.modifiers[m].given->sigma_scale));
    return words;
  }

  void warn_of_kind(std::size_t m, std::size_t kind, std::string const& model,
                    cases::Reporter const& reporter) const {
    auto const& modifier = plan_.modifiers[m];
    std::vector<std::string> lacking;
    for (auto const& entry : factors_[m]) {
      if (spelling_among(models_[kind].current_names, entry.first).empty())
        lacking.push_back(entry.first);
    }
    if (!lacking.empty()) {
      reporter.warning(text(modifier.at.name(), ": ", modifier.name, " leaves out ", join(lacking),
                            " in the cells of ", model, ", whose currents are ",
                            join(models_[kind].current_names)));
    }
    if (lacking.size() < factors_[m].size() && !modifier.is_uniform() &&
        plan_.cells[kind].prepace.beats > 0) {
      reporter.warning(text(modifier.at.name(), ": the cells of ", model, " are prepaced without ",
                            modifier.name,
                            ", as it differs from cell to cell. Pace the tissue for "
                            "a few beats before those that you measure"));
    }
  }

  CasePlan const& plan_;
  std::vector<ModelInfo> models_;
  std::vector<std::string> names_;      ///< of the models
  std::vector<FactorsByName> factors_;  ///< of each modifier
};

}  // namespace kordis::detail
