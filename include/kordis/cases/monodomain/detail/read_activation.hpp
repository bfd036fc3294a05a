#pragma once

// The tables of a case that say how a beat starts without stimuli, and what surrounds the heart.

#include <array>
#include <string>

#include "kordis/cases/monodomain/detail/read_tissue.hpp"

namespace kordis::detail {

inline void read_purkinje_table(CaseTable const& root, MonodomainCase& out, CaseSource& source) {
  if (!root.has("purkinje")) return;
  CaseTable::Keys const own_keys{"left_file", "right_file", "junction_radius_mm"};
  CaseTable::Keys const conducting{"velocity_mm_per_ms", "into_muscle_ms", "from_muscle_ms",
                                   "start_ms", "block"};
  CaseTable::Keys const growing{"junction_spacing_mm", "highest_left", "highest_right", "fascicle"};
  auto const table = root.table("purkinje", all_keys({own_keys, conducting, growing}));
  note_origins(source, "purkinje", table, own_keys);
  note_origins(source, "purkinje.conduction", table, conducting);
  note_origins(source, "purkinje.growth", table, growing);
  auto& tree = out.purkinje.emplace();
  if (table.has("left_file")) tree.left_file = table.path("left_file");
  if (table.has("right_file")) tree.right_file = table.path("right_file");
  read_key(table, "junction_radius_mm", tree.junction_radius_mm);
  read_key(table, "velocity_mm_per_ms", tree.conduction.velocity_mm_per_ms);
  read_key(table, "into_muscle_ms", tree.conduction.into_muscle_ms);
  read_key(table, "from_muscle_ms", tree.conduction.from_muscle_ms);
  read_key(table, "start_ms", tree.conduction.start_ms);
  tree.conduction.block =
      static_cast<BundleBlock>(table.choice("block", std::array{"none", "left", "right", "both"}));
  if (table.has_any({"left_file", "right_file"})) {
    for (auto const key : growing) {
      if (table.has(key)) table.fail(key, "is for a tree that is grown, and not read");
    }
    return;
  }
  read_key(table, "junction_spacing_mm", tree.growth.junction_spacing_mm);
  read_key(table, "highest_left", tree.growth.highest_left);
  read_key(table, "highest_right", tree.growth.highest_right);
  if (table.has("fascicle")) tree.growth.fascicles.clear();
  for (auto const& one :
       table.tables("fascicle", {"side", "apicobasal", "rotational_deg", "length_mm"})) {
    tree.growth.fascicles.push_back({static_cast<PurkinjeGrowth::Side>(one.choice(
                                         "side", std::array{"left", "right-septum", "right-wall"})),
                                     one.number("apicobasal"), one.number("rotational_deg"),
                                     one.positive("length_mm")});
  }
}

inline void read_eikonal_table(CaseTable const& root, MonodomainCase& out, CaseSource& source) {
  if (!root.has("eikonal")) return;
  CaseTable::Keys const keys{"endocardium_mm_per_ms", "exact_sources",    "beat",
                             "apd_by_depth_ms",       "apd_by_height_ms", "apd_by_activation"};
  auto const table = root.table("eikonal", keys);
  note_origins(source, "eikonal", table, keys);
  auto& eikonal = out.eikonal;
  read_key(table, "endocardium_mm_per_ms", eikonal.endocardium_mm_per_ms);
  read_key(table, "exact_sources", eikonal.exact_sources);
  eikonal.beat = static_cast<MonodomainCase::Eikonal::Beat>(
      table.choice("beat", std::array{"stored", "cells", "none"}));
  read_key(table, "apd_by_depth_ms", eikonal.apd_by_depth_ms);
  read_key(table, "apd_by_height_ms", eikonal.apd_by_height_ms);
  read_key(table, "apd_by_activation", eikonal.apd_by_activation);
}

inline void read_spiral_table(CaseTable const& root, MonodomainCase& out, CaseSource& source) {
  if (!root.has("spiral")) return;
  CaseTable::Keys const own_keys{"phase_array", "cycle_ms"};
  CaseTable::Keys const shaping{"center_mm", "axis", "wavelength_mm"};
  auto const table = root.table("spiral", all_keys({own_keys, shaping}));
  note_origins(source, "spiral", table, own_keys);
  note_origins(source, "spiral.shape", table, shaping);
  auto& spiral = out.spiral.emplace();
  read_key(table, "cycle_ms", spiral.cycle_ms);
  if (table.has("phase_array")) {
    if (table.has_any(shaping))
      table.fail("phase_array", "takes the place of center_mm, axis and wavelength_mm");
    spiral.phase_array = table.string("phase_array");
    return;
  }
  spiral.shape.center_mm = table.position("center_mm");
  if (table.has("axis")) spiral.shape.axis = table.position("axis");
  read_key(table, "wavelength_mm", spiral.shape.wavelength_mm);
}

inline CaseTable::Keys const body_keys{"torso",       "torso_edge_mm",         "organs",
                                       "lead_fields", "intracellular_S_per_m", "bipolar"};

inline void read_body(CaseTable const& table, MonodomainCase::Ecg& ecg) {
  if (table.has("torso")) {
    ecg.has_generic_torso = lowercase(table.string("torso")) == "generic";
    if (!ecg.has_generic_torso) ecg.torso = table.path("torso");
    read_key(table, "torso_edge_mm", ecg.torso_edge_mm);
  }
  if (table.has("organs")) ecg.organs = table.named_numbers("organs");
  if (table.has("lead_fields")) ecg.lead_fields = table.path("lead_fields");
  if (table.has("intracellular_S_per_m"))
    ecg.intracellular_S_per_m = read_three(table, "intracellular_S_per_m");
  if (!table.has("bipolar")) return;
  auto const pairs = table.table("bipolar");
  for (auto const& name : pairs.keys()) ecg.bipolar[name] = pairs.names(name);
}

}  // namespace kordis::detail
