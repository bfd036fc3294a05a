#pragma once

// The tables of a case that describe the tissue and its pacing.

#include <numeric>
#include <string>
#include <vector>

#include "kordis/cases/detail/case_table.hpp"
#include "kordis/cases/detail/cell_choice.hpp"
#include "kordis/cases/monodomain/detail/monodomain_case.hpp"
#include "kordis/core/detail/require.hpp"
#include "kordis/mesh/detail/bounds.hpp"

namespace kordis::detail {

inline CaseTable::Keys const selection_keys{
    "box_mm",     "center_mm",  "radius_mm",      "tags",         "surfaces", "vertices",
    "wall_depth", "apicobasal", "rotational_deg", "aha_segments", "ventricle"};
inline CaseTable::Keys const cell_keys{"model", "scale", "parameters", "initial_state", "prepace"};
inline CaseTable::Keys const conduction_keys{"sigma_S_per_m", "velocity_mm_per_ms"};

inline CaseTable::Keys all_keys(std::vector<CaseTable::Keys> const& lists) {
  CaseTable::Keys all;
  for (auto const& list : lists) all.insert(all.end(), list.begin(), list.end());
  return all;
}

inline std::optional<Selection::Range> read_range(CaseTable const& table, std::string_view key,
                                                  bool wraps = false) {
  if (!table.has(key)) return std::nullopt;
  auto const ends = table.numbers(key);
  if (ends.size() != 2 || (!wraps && ends[0] > ends[1]))
    table.fail(key, "must be a lower and an upper end, as in [0, 0.3]");
  return Selection::Range{ends[0], ends[1]};
}

inline std::vector<double> read_segments(CaseTable const& table) {
  std::vector<double> segments;
  if (table.has("aha_segments")) segments = table.numbers("aha_segments");
  for (double const segment : segments) {
    if (segment < 1 || segment > 17 || segment != std::floor(segment))
      table.fail("aha_segments", "must be whole numbers from 1 to 17");
  }
  if (!table.has("ventricle")) return segments;
  if (table.choice("ventricle", std::array{"left", "right"}) == 1) {
    if (!segments.empty()) table.fail("aha_segments", "are of the left ventricle");
    return {0};
  }
  if (segments.empty()) {
    segments.resize(17);
    std::iota(segments.begin(), segments.end(), 1);
  }
  return segments;
}

inline Selection read_selection(CaseTable const& table, MonodomainCase const& setup) {
  Selection where;
  where.place = table.place();
  if (table.has("box_mm")) {
    auto const [a, b] = table.corners("box_mm");
    auto const box = bounds_of({a, b});
    where.box = Box{vec(box.low), vec(box.high)};
  }
  if (table.has_any({"center_mm", "radius_mm"}))
    where.sphere = Sphere{vec(table.position("center_mm")), table.positive("radius_mm")};
  if (table.has("tags")) where.tags = table.names("tags");
  if (table.has("surfaces")) where.surfaces = table.names("surfaces");
  if (table.has("vertices")) where.vertices = table.path("vertices");
  where.wall_depth = read_range(table, "wall_depth");
  where.apicobasal = read_range(table, "apicobasal");
  where.rotational_deg = read_range(table, "rotational_deg", true);
  where.segments = read_segments(table);
  if (where.needs_tets() && setup.mesh.file.empty()) {
    throw InputError(table.place() +
                     ": in a box, give a place by box_mm, or center_mm and radius_mm; the other "
                     "ways need mesh.file");
  }
  return where;
}

/// What the table leaves out is as in `cells`; but scalings and states do not carry over to
/// another model's names, which `choose_cells` would refuse.
inline MonodomainCase::Cells read_cells(CaseTable const& table, MonodomainCase::Cells cells) {
  auto& choice = cells.choice;
  cells.place = table.place("model");
  std::string const model = table.string("model", choice.model);
  auto const family = [](std::string const& name) {
    return lowercase(name.substr(0, name.find('-')));
  };
  if (family(model) != family(choice.model)) choice = {};
  if (lowercase(model) != lowercase(choice.model)) choice.initial_state.clear();
  choice.model = model;
  for (auto const& [name, value] : table.named_numbers("scale"))
    choice.current_factors[name] = value;
  for (auto const& [name, value] : table.named_numbers("parameters"))
    choice.parameters[name] = value;
  if (table.has("initial_state")) choice.initial_state = table.path("initial_state");
  if (table.has("prepace")) {
    auto const pacing = table.table("prepace", {"beats", "bcl_ms"});
    cells.prepace_beats = pacing.whole("beats", 0, 20);
    cells.prepace_bcl_ms = pacing.positive("bcl_ms", 1000);
  }
  return cells;
}

/// Along the fiber, sheet and normal; the last value given repeats.
inline Point read_three(CaseTable const& table, std::string_view key) {
  auto const values = table.numbers(key);
  if (values.size() > 3) table.fail(key, "takes at most three values: fiber, sheet, normal");
  Point three{};
  for (std::size_t k = 0; k < 3; ++k) {
    three[k] = values[std::min(k, values.size() - 1)];
    require_positive(table.place(key), three[k]);
  }
  return three;
}

inline MonodomainCase::Conduction read_conduction(CaseTable const& table, int cells,
                                                  std::string const& region) {
  MonodomainCase::Conduction conduction{
      table.place("velocity_mm_per_ms"), TissueProperties{}.sigma_S_per_m, {}, cells, region};
  if (table.has("sigma_S_per_m")) conduction.sigma_S_per_m = read_three(table, "sigma_S_per_m");
  if (table.has("velocity_mm_per_ms")) {
    if (table.has("sigma_S_per_m"))
      table.fail("velocity_mm_per_ms", "takes the place of sigma_S_per_m; give one of them");
    conduction.velocity_mm_per_ms = read_three(table, "velocity_mm_per_ms");
    for (double const velocity : *conduction.velocity_mm_per_ms) {
      if (velocity < 0.01 || velocity > 10)
        table.fail("velocity_mm_per_ms", "must be from 0.01 to 10; 1 mm/ms is 100 cm/s");
    }
  } else {
    table.noted("sigma_S_per_m", conduction.sigma_S_per_m);
  }
  return conduction;
}

inline void read_region(CaseTable const& table, MonodomainCase& out) {
  MonodomainCase::Region region{table.string("name", text("region ", out.regions.size() + 1)),
                                read_selection(table, out)};
  if (table.has_any(cell_keys)) {
    region.cells = static_cast<int>(out.cells.size());
    out.cells.push_back(read_cells(table, out.cells.front()));
  }
  if (table.has_any(conduction_keys)) {
    region.conduction = static_cast<int>(out.conductions.size());
    out.conductions.push_back(read_conduction(table, region.cells, region.name));
  }
  region.fibrosis = table.number("fibrosis", 0);
  if (region.fibrosis < 0 || region.fibrosis > 1) table.fail("fibrosis", "is a share, from 0 to 1");
  region.fibrosis_seed = table.whole("fibrosis_seed", 0, 0);
  region.fibrosis_size_mm = table.number("fibrosis_size_mm", 0);
  require_not_negative(table.place("fibrosis_size_mm"), region.fibrosis_size_mm);
  if (!table.flag("conducting", true)) region.fibrosis = 1;
  out.regions.push_back(region);
}

inline void read_tissue_and_regions(CaseTable const& root, MonodomainCase& out) {
  auto const table = root.table(
      "tissue",
      all_keys(
          {cell_keys, conduction_keys, {"surface_to_volume_per_mm", "capacitance_uF_per_cm2"}}));
  MonodomainCase::Cells usual;
  usual.choice.model = "tp06-epi";
  out.cells = {read_cells(table, usual)};
  out.conductions = {read_conduction(table, 0, "tissue")};
  auto& tissue = out.tissue;
  tissue.surface_to_volume_per_mm =
      table.positive("surface_to_volume_per_mm", tissue.surface_to_volume_per_mm);
  tissue.capacitance_uF_per_cm2 =
      table.positive("capacitance_uF_per_cm2", tissue.capacitance_uF_per_cm2);
  for (auto const& region : root.tables(
           "region",
           all_keys({selection_keys,
                     cell_keys,
                     conduction_keys,
                     {"name", "conducting", "fibrosis", "fibrosis_seed", "fibrosis_size_mm"}}))) {
    read_region(region, out);
  }
}

inline Pulse read_pulse(CaseTable const& table) {
  Pulse pulse;
  pulse.start_ms = table.number("start_ms", pulse.start_ms);
  require_not_negative(table.place("start_ms"), pulse.start_ms);
  pulse.duration_ms = table.positive("duration_ms", pulse.duration_ms);
  if (!table.has("voltage_mV")) {
    pulse.amplitude_A_per_F = table.number("amplitude_A_per_F", pulse.amplitude_A_per_F);
  } else if (table.has("amplitude_A_per_F")) {
    table.fail("voltage_mV", "takes the place of amplitude_A_per_F; give one of them");
  } else {
    pulse.voltage_mV = table.number("voltage_mV");
  }
  int const count = table.whole("count", 1, 1);
  if (count > 100000) table.fail("count", "is past the limit of 100000");
  if (count > 1 || (table.has("period_ms") && table.has("count"))) {
    pulse.intervals_ms.assign(count - 1, table.positive("period_ms"));
  } else if (table.has("period_ms")) {
    table.fail("period_ms", "needs a count of pulses");
  }
  char const* absent = nullptr;
  for (char const* key : {"s2_ms", "s3_ms", "s4_ms"}) {
    if (table.has(key) && absent != nullptr) table.fail(key, text("needs ", absent));
    table.has(key) ? pulse.intervals_ms.push_back(table.positive(key)) : void(absent = key);
  }
  with_context(table.place(), [&] { require_valid(pulse); });
  return pulse;
}

inline void read_stimuli(CaseTable const& root, MonodomainCase& out) {
  for (auto const& table :
       root.tables("stimulus",
                   all_keys({selection_keys,
                             {"name", "start_ms", "duration_ms", "amplitude_A_per_F", "voltage_mV",
                              "count", "period_ms", "s2_ms", "s3_ms", "s4_ms"}}))) {
    if (!table.has_any(selection_keys))
      throw InputError(table.place() + ": [[stimulus]] needs a place, by any of " +
                       join(selection_keys));
    out.stimuli.push_back({table.string("name", text("stimulus ", out.stimuli.size())),
                           read_selection(table, out), read_pulse(table)});
  }
}

}  // namespace kordis::detail
