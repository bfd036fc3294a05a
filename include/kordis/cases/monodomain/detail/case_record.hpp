#pragma once

// What a checkpoint says of the case that led to it. A resumed run's summary records only the new
// case, so that must be one which would have given the same past.

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "kordis/cases/monodomain/detail/cadence.hpp"
#include "kordis/cases/monodomain/detail/case_members.hpp"
#include "kordis/cases/monodomain/detail/plan.hpp"
#include "kordis/io/detail/nesting.hpp"

namespace kordis::detail {

inline bool begins_with(std::string_view whole, std::string_view start) {
  return whole.substr(0, start.size()) == start;
}

/// A member whose value differs; one that is missing has its default.
struct CaseChange {
  std::string path;
  std::optional<std::string> before;
  std::optional<std::string> now;
};

/// It lives on rank 0.
class CaseRecord {
 public:
  explicit CaseRecord(CasePlan const& plan) : plan_(plan), files_(plan.inputs()) {
    CaseFlattener flattener(files_);
    fixed_ = flattener.flatten("", fixed_part());
    for (auto stimulus : plan.given.stimuli) {
      stimulus.name.clear();
      stimulus.pulse.intervals_ms.clear();
      stimuli_.push_back(flattener.flatten(stimulus_path(stimuli_.size()), stimulus));
    }
  }

  /// All that the case names.
  std::vector<Path> const& files() const { return files_; }

  /// Calls `read_mesh`, and notes the files that it reads, of which some formats have several.
  template <class Work>
  void watch(Work const& read_mesh) {
    struct Listening {
      FileListener const* outer;
      ~Listening() { file_listener = outer; }
    } const listening{file_listener};
    auto const read = [&](Path const& file, std::string_view content) {
      if (listening.outer != nullptr) listening.outer->read(file, content);
      if (file != plan_.given.mesh.file && std::count(files_.begin(), files_.end(), file) > 0)
        return;
      fixed_[text("mesh.file (", lowercase_extension(file), ")")] =
          text(file_code, checksum_of(content));
    };
    auto const written = [&](Path const& file) {
      if (listening.outer != nullptr) listening.outer->written(file);
    };
    FileListener const listener{read, written};
    file_listener = &listener;
    read_mesh();
  }

  /// After `steps`, in which no node had more than `upstrokes`.
  cases::Summary save(std::int64_t steps, int upstrokes) const {
    // A list, as an object takes a search for each key.
    auto values = cases::Summary::array();
    for (auto const& [path, value] : values_at(steps, upstrokes))
      values.push_back(cases::Summary::array({path, value}));
    return {{"upstrokes", upstrokes}, {"values", std::move(values)}};
  }

  /// How this case differs from a saved one, in what has had an effect by then.
  std::vector<CaseChange> changes_since(cases::Summary const& saved, std::int64_t steps) const {
    std::map<std::string, CaseChange> all;
    for (auto const& pair : saved.at("values"))
      all[pair.at(0).get<std::string>()].before = pair.at(1).get<std::string>();
    bool const had_frames = all.count("output.series_interval_ms") > 0;
    for (auto const& [path, value] : values_at(steps, saved.at("upstrokes").get<int>()))
      all[path].now = value;
    std::vector<CaseChange> changes;
    for (auto const& [path, change] : all) {
      // A trace may begin late, or be dropped, and a series may begin late.
      bool const is_trace = begins_with(path, "probes.") || begins_with(path, "electrodes.") ||
                            path == "output.trace_interval_ms";
      if (change.before == change.now || (is_trace && !(change.before && change.now)) ||
          (begins_with(path, "output.series_") && !had_frames))
        continue;
      changes.push_back({path, change.before, change.now});
    }
    return changes;
  }

  /// Such as "c.toml:7: solver.dt_ms was 0.01, and is now 0.02".
  std::string in_words(CaseChange const& change) const {
    auto const before = change.before.value_or("the default");
    auto const now = change.now.value_or("the default");
    auto const name = key_of(change.path);
    if (before == "#given") return name + " is gone";
    if (now == "#given") return name + " is new";
    if (begins_with(before, file_code) && begins_with(now, file_code))
      return name + " names a file whose content has changed";
    // A file gives the precision as a word, and the record has a flag.
    bool const has_no_words =
        begins_with(before, "#") || begins_with(now, "#") || change.path == "solver.precision";
    if (has_no_words) return name + " has changed";
    return text(name, " was ", before, ", and is now ", now);
  }

 private:
  static std::string stimulus_path(std::size_t k) { return text("stimuli[", k, "]"); }

  /// Without what leaves the past as it was, and what `values_at` adds.
  MonodomainCase fixed_part() const {
    MonodomainCase const usual;
    MonodomainCase part = plan_.given;
    part.mesh.file.clear();
    for (auto& region : part.regions) region.name.clear();
    for (auto& modifier : part.modifiers) modifier.name.clear();
    part.stimuli.clear();
    part.probes.clear();
    part.electrodes.clear();
    part.eikonal = usual.eikonal;
    part.ecg.bipolar.clear();
    part.checkpoint = usual.checkpoint;
    part.solver.diffusion = plan_.scheme.name;
    part.solver.end_ms = usual.solver.end_ms;
    part.solver.stop_when_quiet = usual.solver.stop_when_quiet;
    part.solver.max_diffusion_substeps = usual.solver.max_diffusion_substeps;
    part.solver.max_iterations = usual.solver.max_iterations;
    part.solver.stability_check_steps = usual.solver.stability_check_steps;
    part.solver.rank_shares.clear();
    part.solver.measures_rank_shares = false;
    part.output.trace_interval_ms = usual.output.trace_interval_ms;
    part.output.probe_variables.clear();
    part.output.max_upstrokes = usual.output.max_upstrokes;
    part.output.series_interval_ms.reset();
    part.output.series_window_ms.reset();
    part.output.series_surface_only = usual.output.series_surface_only;
    part.output.series_variables.clear();
    part.output.format = usual.output.format;
    part.output.opencarp = usual.output.opencarp;
    part.output.movie = usual.output.movie;
    part.output.phase = usual.output.phase;
    part.output.phase_delay_ms = usual.output.phase_delay_ms;
    part.output.phase_center_mV = usual.output.phase_center_mV;
    part.output.phase_reach_mm = usual.output.phase_reach_mm;
    part.output.maps = usual.output.maps;
    part.output.pictures = usual.output.pictures;
    for (auto& site : part.protocol.sites) site.name.clear();
    part.protocol.groups = usual.protocol.groups;
    part.protocol.keep_checkpoints = usual.protocol.keep_checkpoints;
    return part;
  }

  CaseValues values_at(std::int64_t steps, int upstrokes) const {
    auto const& given = plan_.given;
    CaseValues values = fixed_;
    for (std::size_t k = 0; k < stimuli_.size(); ++k) {
      Checksum sum;
      int begun = 0;
      for (double const start_ms : pulse_starts_ms(given.stimuli[k].pulse)) {
        if (in_steps(start_ms, given.solver.dt_ms) >= static_cast<double>(steps)) break;
        if (begun++ > 0) sum.add(&start_ms, sizeof start_ms);
      }
      if (begun == 0) continue;
      values[stimulus_path(k)] = "#given";
      values.insert(stimuli_[k].begin(), stimuli_[k].end());
      if (begun > 1) values[stimulus_path(k) + ".pulse.intervals_ms"] = text("#", sum.value());
    }
    for (auto const& one : given.probes) values["probes." + one.name] = shown(one.position_mm);
    for (auto const& one : given.electrodes)
      values["electrodes." + one.name] = shown(one.position_mm);
    if (!given.probes.empty() || plan_.has_ecg())
      values["output.trace_interval_ms"] = shown(given.output.trace_interval_ms);
    values["output.max_upstrokes"] = text("#", std::min(upstrokes, given.output.max_upstrokes));
    if (Cadence const frames = frame_cadence(plan_); frames.count(0, steps) > 0) {
      values["output.series_interval_ms"] = shown(given.output.series_interval_ms.value_or(0));
      values["output.series_surface_only"] = shown(given.output.series_surface_only);
      values["output.series_window_ms"] = text("#", frames.first, " ", frames.count(0, steps));
      if (plan_.has_series_in_hdf5()) {
        values["output.series_format"] = shown("xdmf");
        values["output.series_variables"] = shown(given.output.series_variables);
      }
    }
    return values;
  }

  /// The case file's own place and key, as far as it has one for a member.
  std::string key_of(std::string const& path) const {
    auto const& origins = plan_.source.origins;
    for (std::size_t end = path.size(); end != std::string::npos && end > 0;
         end = path.find_last_of(".[ ", end - 1)) {
      auto const found = origins.find(path.substr(0, end));
      if (found == origins.end()) continue;
      bool const has_key = found->second.find(": ") != std::string::npos;
      if (has_key) return found->second + path.substr(end);
      return found->second + ": " + spelled(path);
    }
    return plan_.source.in_file(spelled(path));
  }

  std::string spelled(std::string const& path) const {
    bool const is_train = path.find("pulse.intervals_ms") != std::string::npos;
    return is_train && !plan_.source.file.empty() ? path + " (count, period_ms, s2_ms and so on)"
                                                  : path;
  }

  CasePlan const& plan_;
  std::vector<Path> files_;
  CaseValues fixed_;
  std::vector<CaseValues> stimuli_;  ///< without their trains
};

/// For a checkpoint from before they had records: the first key that differs from the summary which
/// its run left, if it left one. Defaults may have come or gone since.
inline std::optional<CaseChange> change_since_summary(Path const& summary, std::int64_t steps,
                                                      cases::Summary const& settings) {
  auto const has_any = [](std::string const& key, std::vector<char const*> const& parts) {
    return std::any_of(parts.begin(), parts.end(),
                       [&](auto part) { return key.find(part) != std::string::npos; });
  };
  std::vector<char const*> const may_change{
      "checkpoint.", "output.", ".end_ms",  ".stop_when_quiet", ".rank_shares",
      ".max_",       "_check_", ".name",    ".count",           ".s2_ms",
      ".s3_ms",      ".s4_ms",  "mesh.file"};
  std::vector<char const*> const without_default{".scale.",        ".parameters.", ".prepace.",
                                                 ".initial_state", ".velocity_",   "modifier.",
                                                 ".conducting"};
  std::string content;
  std::getline(std::ifstream(summary), content, '\0');
  if (settings.is_null() || first_too_deep(content) != std::string::npos) return std::nullopt;
  auto const old = cases::Summary::parse(content, nullptr, false);
  if (!old.contains("case") || !old.contains("steps") || old["steps"] != steps) return std::nullopt;
  std::map<std::string, CaseChange> all;
  for (auto const& entry : old["case"].items()) all[entry.key()].before = shown(entry.value());
  for (auto const& entry : settings.items()) all[entry.key()].now = shown(entry.value());
  for (auto const& [key, change] : all) {
    if (change.before == change.now || has_any(key, may_change)) continue;
    if ((change.before && change.now) || has_any(key, without_default))
      return CaseChange{key, change.before, change.now};
  }
  return std::nullopt;
}

}  // namespace kordis::detail
