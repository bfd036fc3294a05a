#pragma once

#include <string>

#include "kordis/cases/monodomain/detail/read_tissue.hpp"

namespace kordis::detail {

inline cases::Grading read_grading(CaseTable const& modifier, std::string const& owner,
                                   CaseSource& source) {
  CaseTable::Keys const keys{"by", "from", "to"};
  auto const table = modifier.table("grade", keys);
  note_origins(source, owner + ".grade", table, keys);
  return {table.string("by"), table.number("from"), table.number("to")};
}

inline void read_modifiers(CaseTable const& root, MonodomainCase& out, CaseSource& source) {
  CaseTable::Keys const own_keys{"name", "scale",      "sigma_scale", "ic50", "hill",
                                 "dose", "drug_table", "drug",        "grade"};
  for (auto const& table : root.tables("modifier", all_keys({place_keys, own_keys}))) {
    std::string const path = text("modifiers[", out.modifiers.size(), "]");
    note_origins(source, path, table, own_keys);
    auto& modifier = out.modifiers.emplace_back();
    modifier.name = table.string("name", text("modifier ", out.modifiers.size()));
    modifier.where = read_place(table, path, source);
    modifier.scale = table.named_numbers("scale");
    if (table.has("sigma_scale")) modifier.sigma_scale = read_three(table, "sigma_scale");
    modifier.ic50 = table.named_numbers("ic50");
    modifier.hill = table.named_numbers("hill");
    if (table.has("drug_table")) modifier.drug_table = table.path("drug_table");
    if (table.has("drug")) modifier.drug = table.string("drug");
    if (table.has("dose")) modifier.dose = table.number("dose");
    if (table.has("grade")) modifier.grade = read_grading(table, path, source);
  }
}

}  // namespace kordis::detail
