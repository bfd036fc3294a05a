#pragma once

// The tables of a case that describe the tissue and its pacing.

#include <algorithm>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "kordis/cases/detail/case_table.hpp"
#include "kordis/cases/detail/cell_choice.hpp"
#include "kordis/cases/monodomain/case.hpp"
#include "kordis/cases/monodomain/detail/case_source.hpp"
#include "kordis/mesh/detail/bounds.hpp"

namespace kordis::detail {

using cases::MonodomainCase;

inline CaseTable::Keys const place_keys{
    "box_mm",     "center_mm",  "radius_mm",      "tags",         "surfaces",  "vertices",
    "wall_depth", "apicobasal", "rotational_deg", "aha_segments", "ventricle", "ranges"};
inline CaseTable::Keys const cell_keys{"model", "scale", "parameters", "initial_state", "prepace"};
inline CaseTable::Keys const conduction_keys{"sigma_S_per_m", "velocity_mm_per_ms"};

inline constexpr char const* range_advice = "must be a lower and an upper end, as in [0, 0.3]";

inline CaseTable::Keys all_keys(std::vector<CaseTable::Keys> const& lists) {
  CaseTable::Keys all;
  for (auto const& list : lists) all.insert(all.end(), list.begin(), list.end());
  return all;
}

/// Notes that the member at `path` came from `table`, and its own members from these keys.
inline void note_origins(CaseSource& source, std::string const& path, CaseTable const& table,
                         CaseTable::Keys const& keys) {
  source.origins[path] = table.place();
  for (auto const key : keys) {
    std::string const member = path + "." + std::string(key);
    source.origins[member] = table.place(key);
    if (table.has(key)) source.written.insert(member);
  }
}

/// No member takes -1, so validation names the range of a number that is no `int`.
inline int whole_or_invalid(double value) {
  return value == std::floor(value) && std::abs(value) <= 2e9 ? static_cast<int>(value) : -1;
}

inline void read_key(CaseTable const& table, std::string_view key, int& value) {
  value = whole_or_invalid(table.number(key, value));
}
inline void read_key(CaseTable const& table, std::string_view key, double& value) {
  value = table.number(key, value);
}
inline void read_key(CaseTable const& table, std::string_view key, bool& value) {
  value = table.flag(key, value);
}

inline std::optional<MonodomainCase::Range> read_range(CaseTable const& table,
                                                       std::string_view key) {
  if (!table.has(key)) return std::nullopt;
  auto const ends = table.numbers(key);
  if (ends.size() != 2) table.fail(key, range_advice);
  return MonodomainCase::Range{ends[0], ends[1]};
}

inline MonodomainCase::Place read_place(CaseTable const& table, std::string const& owner,
                                        CaseSource& source) {
  note_origins(source, owner + ".where", table, place_keys);
  MonodomainCase::Place where;
  if (table.has("box_mm")) {
    auto const [a, b] = table.corners("box_mm");
    auto const box = bounds_of({a, b});
    where.box_mm = Box{vec(box.low), vec(box.high)};
  }
  if (table.has_any({"center_mm", "radius_mm"})) {
    where.center_mm = table.position("center_mm");
    where.radius_mm = table.number("radius_mm");
  }
  if (table.has("tags")) where.tags = table.names("tags");
  if (table.has("surfaces")) where.surfaces = table.names("surfaces");
  if (table.has("vertices")) where.vertices = table.path("vertices");
  where.wall_depth = read_range(table, "wall_depth");
  where.apicobasal = read_range(table, "apicobasal");
  where.rotational_deg = read_range(table, "rotational_deg");
  if (table.has("aha_segments")) {
    for (double const segment : table.numbers("aha_segments"))
      where.aha_segments.push_back(whole_or_invalid(segment));
  }
  if (table.has("ventricle")) {
    bool const is_left = table.choice("ventricle", std::array{"left", "right"}) == 0;
    where.ventricle = is_left ? MonodomainCase::Ventricle::left : MonodomainCase::Ventricle::right;
  }
  if (table.has("ranges")) {
    auto const ranges = table.table("ranges");
    for (auto const& array : ranges.keys()) {
      source.origins[text(owner, ".where.ranges.", array)] = ranges.place(array);
      where.ranges[array] = read_range(ranges, array).value_or(MonodomainCase::Range{});
    }
  }
  return where;
}

/// What the table leaves out is as in `cells`; but scalings and states do not carry over to
/// another model's names, which `choose_cells` would refuse.
inline cases::TissueCells read_cells(CaseTable const& table, cases::TissueCells cells,
                                     std::string const& owner, CaseSource& source) {
  note_origins(source, owner + ".cells", table, cell_keys);
  std::string model = table.string("model", cells.model);
  auto const is_file = [](std::string const& name) {
    return lowercase(Path(name).extension().string()) == ".cellml";
  };
  if (table.has("model") && is_file(model)) model = table.path("model").string();
  auto const family = [&](std::string const& name) {
    return is_file(name) ? name : lowercase(name.substr(0, name.find('-')));
  };
  if (family(model) != family(cells.model)) cells.scale = cells.parameters = {};
  if (is_file(model) ? model != cells.model : lowercase(model) != lowercase(cells.model))
    cells.initial_state.clear();
  cells.model = model;
  // Only a generated model can have names that differ in letter case alone.
  auto const take = [&](char const* key, std::map<std::string, double>& values) {
    auto own = table.named_numbers(key);
    for (auto const& inherited : values) {
      auto const is_same = [&](auto const& one) {
        return !is_file(model) && lowercase(one.first) == lowercase(inherited.first);
      };
      if (std::none_of(own.begin(), own.end(), is_same)) own.insert(inherited);
    }
    values = std::move(own);
  };
  take("scale", cells.scale);
  take("parameters", cells.parameters);
  if (table.has("initial_state")) cells.initial_state = table.path("initial_state");
  if (table.has("prepace")) {
    CaseTable::Keys const keys{"beats", "bcl_ms"};
    auto const pacing = table.table("prepace", keys);
    note_origins(source, owner + ".cells.prepace", pacing, keys);
    cases::Prepace prepace;
    read_key(pacing, "beats", prepace.beats);
    read_key(pacing, "bcl_ms", prepace.bcl_ms);
    cells.prepace = prepace;
  }
  return cells;
}

/// Along the fiber, sheet and normal; the last value given repeats.
inline Point read_three(CaseTable const& table, std::string_view key) {
  auto values = table.numbers(key);
  if (values.size() > 3) table.fail(key, "takes at most three values: fiber, sheet, normal");
  double const last = values.back();
  values.resize(3, last);
  return {values[0], values[1], values[2]};
}

inline cases::Conduction read_conduction(CaseTable const& table, std::string const& owner,
                                         CaseSource& source) {
  note_origins(source, owner + ".conduction", table, conduction_keys);
  cases::Conduction conduction;
  if (table.has("sigma_S_per_m")) conduction.sigma_S_per_m = read_three(table, "sigma_S_per_m");
  if (table.has("velocity_mm_per_ms")) {
    if (table.has("sigma_S_per_m"))
      table.fail("velocity_mm_per_ms", "takes the place of sigma_S_per_m; give one of them");
    conduction.velocity_mm_per_ms = read_three(table, "velocity_mm_per_ms");
  } else {
    table.noted("sigma_S_per_m", conduction.sigma_S_per_m);
  }
  return conduction;
}

inline MonodomainCase::Tissue read_tissue_table(CaseTable const& root, CaseSource& source) {
  CaseTable::Keys const own_keys{"surface_to_volume_per_mm", "capacitance_uF_per_cm2"};
  auto const table = root.table("tissue", all_keys({cell_keys, conduction_keys, own_keys}));
  note_origins(source, "tissue", table, own_keys);
  MonodomainCase::Tissue tissue;
  tissue.cells = read_cells(table, tissue.cells, "tissue", source);
  tissue.conduction = read_conduction(table, "tissue", source);
  read_key(table, "surface_to_volume_per_mm", tissue.surface_to_volume_per_mm);
  read_key(table, "capacitance_uF_per_cm2", tissue.capacitance_uF_per_cm2);
  return tissue;
}

inline void read_regions(CaseTable const& root, MonodomainCase& out, CaseSource& source) {
  CaseTable::Keys const own_keys{"name", "conducting", "fibrosis", "fibrosis_seed",
                                 "fibrosis_size_mm"};
  for (auto const& table :
       root.tables("region", all_keys({place_keys, cell_keys, conduction_keys, own_keys}))) {
    std::string const path = text("regions[", out.regions.size(), "]");
    note_origins(source, path, table, own_keys);
    auto& region = out.regions.emplace_back();
    region.name = table.string("name", text("region ", out.regions.size()));
    region.where = read_place(table, path, source);
    if (table.has_any(cell_keys)) region.cells = read_cells(table, out.tissue.cells, path, source);
    if (table.has_any(conduction_keys)) region.conduction = read_conduction(table, path, source);
    read_key(table, "fibrosis", region.fibrosis);
    read_key(table, "fibrosis_seed", region.fibrosis_seed);
    read_key(table, "fibrosis_size_mm", region.fibrosis_size_mm);
    read_key(table, "conducting", region.conducting);
  }
}

/// A valid one, as a case of one cell has no later check.
inline Pulse read_pulse(CaseTable const& table) {
  Pulse pulse;
  read_key(table, "start_ms", pulse.start_ms);
  read_key(table, "duration_ms", pulse.duration_ms);
  if (!table.has("voltage_mV")) {
    read_key(table, "amplitude_A_per_F", pulse.amplitude_A_per_F);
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
  CaseSource source;
  note_origins(source, "pulse", table, {"start_ms", "duration_ms"});
  validate_pulse(pulse, {source, "pulse"});
  return pulse;
}

inline void read_stimuli(CaseTable const& root, MonodomainCase& out, CaseSource& source) {
  CaseTable::Keys const own_keys{"name",       "start_ms", "duration_ms", "amplitude_A_per_F",
                                 "voltage_mV", "count",    "period_ms",   "s2_ms",
                                 "s3_ms",      "s4_ms",    "times"};
  for (auto const& table : root.tables("stimulus", all_keys({place_keys, own_keys}))) {
    std::string const path = text("stimuli[", out.stimuli.size(), "]");
    source.origins[path] = table.place();
    out.stimuli.push_back({table.string("name", text("stimulus ", out.stimuli.size())),
                           read_place(table, path, source), read_pulse(table)});
    if (table.has("times")) out.stimuli.back().times = table.path("times");
  }
}

}  // namespace kordis::detail
