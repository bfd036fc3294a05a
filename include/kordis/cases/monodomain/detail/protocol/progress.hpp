#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "kordis/cases/monodomain/detail/checkpoint_files.hpp"
#include "kordis/cases/monodomain/detail/protocol/report.hpp"

namespace kordis::detail {

/// How far a study has come. The summaries in its folder are its only state, so it survives a kill.
/// It lives on rank 0.
class ProtocolProgress {
 public:
  ProtocolProgress(Path folder, std::vector<MonodomainCase::Site> const& sites,
                   Extrastimuli const& pulses)
      : folder_(std::move(folder)), sites_(sites), pulses_(pulses) {}

  /// The summary of a run that has finished, or null.
  cases::Summary const* finished(Branch const& branch) {
    auto const name = branch.folder();
    if (runs_.count(name) == 0) {
      auto run = read_json_object(folder_ / name / "summary.json");
      if (!run.contains("verdict") || run["finished"] != true) return nullptr;
      run.erase("case");
      runs_[name] = std::move(run);
    }
    return &runs_[name];
  }

  /// Up to `count` runs that can start now. Those that are certain to be needed come first.
  std::vector<Branch> next(std::size_t count) {
    std::vector<std::vector<Branch>> wanted(sites_.size());
    for (std::size_t site = 0; site < sites_.size(); ++site) {
      for (auto const& intervals : search(site).next) {
        Branch const trial{site, intervals};
        if (auto const trunk = missing_trunk(trial)) {
          wanted[site] = {*trunk};
          break;
        }
        if (finished(trial) == nullptr) wanted[site].push_back(trial);
      }
    }
    std::vector<Branch> chosen;
    for (std::size_t depth = 0; depth < count; ++depth) {
      for (auto const& list : wanted) {
        if (depth < list.size() && chosen.size() < count) chosen.push_back(list[depth]);
      }
    }
    return chosen;
  }

  cases::Summary sites(SegmentMap const& map) {
    auto all = cases::Summary::array();
    for (std::size_t site = 0; site < sites_.size(); ++site) {
      auto const found = search(site);
      auto trials = cases::Summary::array();
      cases::Summary inducible = found.next.empty() ? cases::Summary(false) : cases::Summary();
      for (auto const& intervals : found.done) {
        Branch const trial{site, intervals};
        trials.push_back(trial_summary(trial, *finished(trial), map));
        if (trials.back()["outcome"] == "induced") inducible = true;
        if (trials.back()["outcome"] == "inconclusive" && inducible == false) inducible = nullptr;
      }
      // A site that no premature pulse has captured was not tested.
      if (found.done.size() == 1 && trials[0]["outcome"] == "not captured") inducible = nullptr;
      all.push_back({{"name", sites_[site].name},
                     {"finished", found.next.empty()},
                     {"inducible", inducible},
                     {"trials", std::move(trials)}});
      if (auto const& centre = sites_[site].where.center_mm) all.back()["center_mm"] = *centre;
    }
    return all;
  }

  void remove_checkpoints_of_finished_sites() {
    for (std::size_t site = 0; site < sites_.size(); ++site) {
      if (!search(site).next.empty()) continue;
      std::error_code absent;
      for (auto const& run : std::filesystem::directory_iterator(
               (folder_ / Branch{site, {}, true}.folder()).parent_path(), absent))
        std::filesystem::remove(run.path() / last_checkpoint_name, absent);
    }
  }

 private:
  IntervalSearch search(std::size_t site) {
    for (std::map<CouplingIntervals, TrialOutcome> known;;) {
      auto found = search_intervals(pulses_, known);
      auto const* const run = found.next.empty() ? nullptr : finished({site, found.next.front()});
      if (run == nullptr) return found;
      known[found.next.front()] = outcome_of(*run);
    }
  }

  /// The earliest trunk that must run before this branch can.
  std::optional<Branch> missing_trunk(Branch const& branch) {
    std::optional<Branch> missing;
    for (auto trunk = branch.parent(); trunk; trunk = trunk->parent()) {
      if (finished(*trunk) != nullptr &&
          file_exists(folder_ / trunk->folder() / last_checkpoint_name))
        break;
      missing = trunk;
    }
    return missing;
  }

  Path folder_;
  std::vector<MonodomainCase::Site> const& sites_;
  Extrastimuli pulses_;
  std::map<Path, cases::Summary> runs_;
};

}  // namespace kordis::detail
