#pragma once

#include <string>

#include "kordis/cases/monodomain/detail/read_tissue.hpp"

namespace kordis::detail {

inline void read_protocol(CaseTable const& root, MonodomainCase& out, CaseSource& source) {
  if (!root.has("protocol")) return;
  CaseTable::Keys const pulse_keys{"start_ms",   "duration_ms", "amplitude_A_per_F",
                                   "voltage_mV", "count",       "period_ms"};
  CaseTable::Keys const interval_keys{"longest_ms", "shortest_ms", "decrement_ms"};
  CaseTable::Keys const own_keys{"site",     "aha_segments", "radius_mm",       "extrastimuli",
                                 "watch_ms", "groups",       "keep_checkpoints"};
  auto const table = root.table("protocol", all_keys({pulse_keys, interval_keys, own_keys}));
  note_origins(source, "protocol", table, own_keys);
  note_origins(source, "protocol.pulse", table, pulse_keys);
  note_origins(source, "protocol.extrastimuli", table, interval_keys);
  source.origins["protocol.extrastimuli.count"] = table.place("extrastimuli");
  auto& protocol = out.protocol;
  for (auto const& site : table.tables("site", all_keys({place_keys, {"name"}}))) {
    std::string const path = text("protocol.sites[", protocol.sites.size(), "]");
    source.origins[path] = site.place();
    protocol.sites.push_back({site.string("name", text("site ", protocol.sites.size() + 1)),
                              read_place(site, path, source)});
  }
  if (table.has("aha_segments")) {
    for (double const segment : table.numbers("aha_segments"))
      protocol.aha_segments.push_back(whole_or_invalid(segment));
    read_key(table, "radius_mm", protocol.radius_mm);
  } else if (table.has("radius_mm")) {
    table.fail("radius_mm", "is for aha_segments; a [[protocol.site]] has its own");
  } else if (protocol.sites.empty()) {
    throw InputError(table.place() + ": [protocol] needs aha_segments or a [[protocol.site]]");
  }
  protocol.pulse = read_pulse(table);
  read_key(table, "extrastimuli", protocol.extrastimuli.count);
  read_key(table, "longest_ms", protocol.extrastimuli.longest_ms);
  read_key(table, "shortest_ms", protocol.extrastimuli.shortest_ms);
  read_key(table, "decrement_ms", protocol.extrastimuli.decrement_ms);
  read_key(table, "watch_ms", protocol.watch_ms);
  read_key(table, "groups", protocol.groups);
  read_key(table, "keep_checkpoints", protocol.keep_checkpoints);
}

}  // namespace kordis::detail
