#pragma once

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "kordis/cases/monodomain/detail/labels.hpp"
#include "kordis/cases/monodomain/detail/plan.hpp"
#include "kordis/cells/drug_block.hpp"
#include "kordis/study/modifiers.hpp"
#include "kordis/tissue/regions.hpp"

namespace kordis::detail {

using FactorsByName = std::map<std::string, double>;

/// What a model calls a current, or nothing. Families differ in case, underscores and, for the
/// background currents, the order of letters.
inline std::string current_in(ModelInfo const& model, std::string const& name) {
  auto const plain = [](std::string const& spelt) -> std::string {
    auto word = lowercase(spelt);
    word.erase(std::remove(word.begin(), word.end(), '_'), word.end());
    return word == "inab" ? "ibna" : (word == "icab" ? "ibca" : word);
  };
  auto const& names = model.current_names;
  if (std::count(names.begin(), names.end(), name) > 0) return name;
  auto const found = std::find_if(names.begin(), names.end(),
                                  [&](auto const& own) { return plain(own) == plain(name); });
  return found == names.end() ? "" : *found;
}

/// A modifier's factors on currents at full strength, as the case spells them.
inline FactorsByName factors_of(MonodomainCase::Modifier const& modifier) {
  FactorsByName factors = modifier.scale;
  for (auto const& [current, ic50] : modifier.ic50) {
    auto const hill = modifier.hill.find(current);
    factors.try_emplace(current, 1).first->second *= unblocked_share(
        modifier.dose.value_or(0), ic50, hill == modifier.hill.end() ? 1 : hill->second);
  }
  return factors;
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
      known.insert(model.current_names.begin(), model.current_names.end());
    }
    for (auto const& modifier : plan.modifiers) {
      auto const& factors = factors_.emplace_back(factors_of(*modifier.given));
      for (auto const& entry : factors) {
        auto const has = [&](auto const& model) { return !current_in(model, entry.first).empty(); };
        if (std::none_of(models_.begin(), models_.end(), has))
          throw InputError(modifier.at.name() + ": " + unknown_name("current", entry.first, known));
      }
    }
  }

  /// The kinds of cell in the tissue, which come first among the plan's.
  std::size_t kinds() const { return models_.size(); }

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
    std::map<std::string, Array<double, Exec>> products;
    for (std::size_t m = 0; m < factors_.size(); ++m) {
      auto const own = in_model(m, kind);
      if (plan_.modifiers[m].is_uniform() || own.empty()) continue;
      auto const strength = values_in_region(
          exec, diffusion, to_device(exec, "kordis::cases::regions", labels.cells),
          static_cast<int>(kind), to_device(exec, "kordis::cases::strengths", labels.modified[m]));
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
    for (auto const& [name, factor] : factors_[modifier]) {
      auto const current = current_in(models_[kind], name);
      if (!current.empty()) own.try_emplace(current, 1).first->second *= factor;
    }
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
      if (current_in(models_[kind], entry.first).empty()) lacking.push_back(entry.first);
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
  std::vector<FactorsByName> factors_;  ///< of each modifier
};

}  // namespace kordis::detail
