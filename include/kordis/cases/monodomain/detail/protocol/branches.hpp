#pragma once

// The runs of an inducibility study, each of which is an ordinary case in a folder of its own.

#include <fstream>
#include <numeric>
#include <optional>
#include <string>
#include <vector>

#include "kordis/cases/monodomain/detail/plan.hpp"
#include "kordis/io/detail/nesting.hpp"

namespace kordis::detail {

/// A trial; or a trunk, which has the pulses that the next trials share, and ends in a checkpoint
/// before the earliest of theirs.
struct Branch {
  std::size_t site;
  CouplingIntervals intervals;
  bool is_trunk = false;

  /// The trunk that it starts from. The train of S1 has none.
  std::optional<Branch> parent() const {
    if (intervals.empty()) return std::nullopt;
    return Branch{site, {intervals.begin(), intervals.end() - 1}, true};
  }

  /// Within the study's. The site's name is the user's text, and so is kept out of it.
  Path folder() const {
    std::vector<std::string> parts;
    for (double const interval : intervals)
      parts.push_back(text("s", parts.size() + 2, "-", std::setprecision(12), interval));
    return Path(text("site-", site + 1)) /
           (is_trunk ? text("before-s", intervals.size() + 2) : join(parts, "-"));
  }
};

/// A trunk ends this long before a pulse can come, which leaves room to end on a whole long step.
inline constexpr double trunk_margin_ms = longest_long_step_ms + 0.5;

inline MonodomainCase case_of(MonodomainCase const& study, MonodomainCase::Site const& site,
                              Branch const& branch, Path const& folder) {
  MonodomainCase one = study;
  auto const& protocol = study.protocol;
  one.protocol = {};
  Pulse pulse = protocol.pulse;
  pulse.intervals_ms.insert(pulse.intervals_ms.end(), branch.intervals.begin(),
                            branch.intervals.end());
  one.stimuli = {{site.name, site.where, pulse}};
  one.solver.end_ms =
      pulse_starts_ms(pulse).back() +
      (branch.is_trunk ? protocol.extrastimuli.shortest_ms - trunk_margin_ms : protocol.watch_ms);
  one.solver.stop_when_quiet = !branch.is_trunk;
  if (auto const parent = branch.parent()) one.checkpoint.from = folder / parent->folder();
  if (!branch.is_trunk) return one;
  one.checkpoint.interval_ms = study.checkpoint.interval_ms.value_or(one.solver.end_ms);
  one.output.maps = one.output.pictures = false;
  return one;
}

/// So that an error in a branch's stimulus names the place of its site.
inline CaseSource source_of(CaseSource source, std::size_t site) {
  std::string const path = text("protocol.sites[", site, "]");
  for (auto const& [member, origin] : std::map(source.origins)) {
    if (member.rfind(path, 0) == 0)
      source.origins["stimuli[0]" + member.substr(path.size())] = origin;
  }
  return source;
}

/// Null if the file is not there, or is no JSON object.
inline cases::Summary read_json_object(Path const& file) {
  std::string content;
  std::getline(std::ifstream(file), content, '\0');
  if (first_too_deep(content) != std::string::npos) return nullptr;
  auto object = cases::Summary::parse(content, nullptr, false);
  return object.is_object() ? object : cases::Summary();
}

}  // namespace kordis::detail
