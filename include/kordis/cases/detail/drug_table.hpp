#pragma once

// The table of drugs that cells and tissue share. Its rules are in docs/populations.md.

#include <map>
#include <string>
#include <vector>

#include "kordis/core/detail/linkage.hpp"
#include "kordis/io/detail/input_file.hpp"

namespace kordis::detail {

/// The IC50 and Hill coefficient of each drug on each current that it blocks.
class DrugTable {
 public:
  explicit DrugTable(NamedText const& file);

  /// By current, as the table spells it. `dose` has the unit of the IC50s.
  std::map<std::string, double> factors(std::string const& drug, double dose) const;

 private:
  struct Block {
    std::string current;
    double ic50;
    double hill;
  };
  struct Drug {
    std::string name;
    std::map<std::string, Block> blocks;  ///< by `current_key`
  };

  std::string file_;
  std::map<std::string, Drug> drugs_;  ///< by the name in lower case
};

inline std::map<std::string, double> drug_factors(Path const& table, std::string const& drug,
                                                  double dose) {
  return DrugTable(read_named_text(table)).factors(drug, dose);
}

/// A drug's factors as a model spells its `currents`. A usual cardiac current that the model does
/// not have is added to `lacking`, once. Any other unknown name is bad input.
KORDIS_ONCE std::map<std::string, double> fit_to_model(std::map<std::string, double> const& factors,
                                                       std::vector<std::string> const& currents,
                                                       std::vector<std::string>& lacking);

}  // namespace kordis::detail

#ifndef KORDIS_COMPILED
#include "kordis/cases/detail/drug_table_definitions.hpp"
#endif
