#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <set>
#include <sstream>
#include <string>
#include <vector>

#include "kordis/cases/monodomain/detail/protocol/progress.hpp"
#include "kordis/cases/monodomain/detail/run.hpp"

namespace kordis::detail {

/// An inducibility study. In each round every group of ranks takes one run. All calls are
/// collective.
template <class Exec>
class ProtocolRun {
 public:
  ProtocolRun(Exec const& exec, Communicator comm, CasePlan const& plan,
              cases::Offerings<Exec> const& offered, cases::MonodomainRunOptions const& options,
              cases::Reporter const& reporter)
      : exec_(exec),
        comm_(std::move(comm)),
        plan_(plan),
        protocol_(plan.given.protocol),
        offered_(offered),
        options_(options),
        reporter_(reporter),
        folder_(options.output_folder.value_or(Path())) {}

  /// Once only.
  cases::Summary run() {
    Stopwatch const clock;
    if (!options_.output_folder && !options_.dry_run)
      throw InputError(
          "a protocol needs an output folder, for the checkpoints that it branches from");
    on_root(comm_, [&] { open(); });
    sites_ = pacing_sites(exec_, comm_, plan_, map_, reporter_);
    form_groups();
    if (options_.dry_run) return estimate();
    if (comm_.rank() == 0) progress_.emplace(folder_, sites_, protocol_.extrastimuli);
    while (!all_reduce(comm_, options_.should_stop && options_.should_stop(), Reduction::max) &&
           take_round()) {
    }
    cases::Summary summary;
    on_root(comm_, [&] { summary = report(clock.seconds()); });
    return cases::Summary::parse(broadcast(comm_, shown(summary)));
  }

 private:
  static constexpr char const* record_name = "protocol.json";
  static constexpr int record_version = 1;

  /// On rank 0. Refuses a folder that holds another study.
  void open() {
    record_.emplace(plan_);
    if (!options_.dry_run) results_.emplace(folder_, reporter_);
    if (!plan_.is_box()) record_->watch([&] { map_ = SegmentMap(mesh_of(plan_, {})); });
    if (options_.dry_run || !file_exists(folder_ / "site-1")) return;
    if (!options_.resume) {
      throw InputError(folder_.string() +
                       " holds a study. Continue it with --resume, or use another folder");
    }
    Path const file = folder_ / record_name;
    auto const saved = read_json_object(file);
    std::vector<CaseChange> changes;
    try {
      if (saved.at("version") != record_version)
        throw InputError(file.string() + ": is from a newer Kordis");
      changes = record_->changes_since(saved.at("case"), 0);
    } catch (nlohmann::json::exception const&) {
      throw InputError(file.string() + ": is missing or damaged, so the study cannot be resumed");
    }
    if (changes.empty()) return;
    throw InputError(text(record_->in_words(changes.front()), ". So the study in ",
                          folder_.string(),
                          " cannot be resumed. Undo the change, or use another folder"));
  }

  /// Only rank 0 has a mesh in memory, so all ranks then work together.
  void form_groups() {
    auto const sites = static_cast<int>(sites_.size());
    groups_ = std::min(protocol_.groups > 0 ? protocol_.groups : sites, comm_.size());
    auto const& solver = plan_.given.solver;
    if (plan_.given.mesh.data || !solver.rank_shares.empty() || solver.measures_rank_shares)
      groups_ = 1;
    group_ = static_cast<int>(std::int64_t{comm_.rank()} * groups_ / comm_.size());
    team_ = Communicator(comm_.transport().split(group_));
    reporter_.note(text(sites, " site(s), on ", groups_, " group(s) of ranks"));
  }

  /// On rank 0.
  void take_folder() {
    if (results_->has_begun()) return;
    results_->begin(record_->files(), {record_name});
    cases::write_summary(folder_ / record_name,
                         {{"version", record_version}, {"case", record_->save(0, 0)}});
  }

  /// Returns false if nothing is left to run, or a run was stopped.
  bool take_round() {
    auto round = cases::Summary::array();
    std::vector<Branch> branches;
    on_root(comm_, [&] {
      branches = progress_->next(groups_);
      take_folder();
      for (auto const& branch : branches) {
        auto const* const first = progress_->finished({branch.site, {}, true});
        bool const is_first = first == nullptr || branch.intervals.empty();
        round.push_back(
            {branch.site, branch.intervals, branch.is_trunk,
             is_first ? cases::Summary() : first->value("tuning", cases::Summary::array())});
      }
    });
    round = cases::Summary::parse(broadcast(comm_, round.dump()));
    if (round.empty()) return false;
    bool is_finished = true;
    std::string warnings;
    // The work talks only within its group, which shares any error.
    check_collectively(comm_, [&] {
      if (group_ >= static_cast<int>(round.size())) return;
      auto const& mine = round[group_];
      is_finished = run_branch({mine[0], mine[1], mine[2]}, mine[3], warnings);
    });
    pass_on(warnings);
    if (!all_reduce(comm_, is_finished, Reduction::min)) return false;
    on_root(comm_, [&] {
      for (auto const& branch : branches) announce(branch);
      if (!protocol_.keep_checkpoints) progress_->remove_checkpoints_of_finished_sites();
    });
    return true;
  }

  /// Collective in the group. `tuning` is that of the site's first run, or null in that run.
  bool run_branch(Branch const& branch, cases::Summary const& tuning, std::string& warnings) const {
    auto const given = case_of(plan_.given, sites_[branch.site], branch, folder_);
    auto const source = source_of(plan_.source, branch.site);
    CasePlan plan(given, source);
    if (!tuning.is_null()) plan.earlier_tuning = tuning;
    auto options = options_;
    options.output_folder = folder_ / branch.folder();
    options.resume = all_reduce(team_, file_exists(*options.output_folder / last_checkpoint_name),
                                Reduction::max);
    cases::Reporter quiet;
    quiet.progress = [this, clock = Stopwatch()](double done) {
      constexpr double short_s = 2;
      if (clock.seconds() > short_s) reporter_.progress(done);
    };
    if (team_.rank() == 0)
      quiet.warning = [&](std::string const& words) { warnings += words + '\0'; };
    auto const results = MonodomainRun<Exec>(exec_, team_, plan, offered_, options, quiet).run();
    return results.summary.at("finished") == true;
  }

  /// Most warnings come in every run, and are given once.
  void pass_on(std::string const& mine) {
    auto const letters = all_gather_lists(comm_, std::vector<char>(mine.begin(), mine.end()));
    std::istringstream all(std::string(letters.begin(), letters.end()));
    for (std::string words; std::getline(all, words, '\0');) {
      if (said_.insert(words).second) reporter_.warning(words);
    }
  }

  /// On rank 0.
  void announce(Branch const& branch) {
    auto const* const run = progress_->finished(branch);
    if (run == nullptr) {
      throw RunError(
          text((folder_ / branch.folder()).string(),
               ": rank 0 cannot read this run's summary; all ranks must share the folder"));
    }
    auto const& name = sites_[branch.site].name;
    if (branch.intervals.empty()) reporter_.note(name + ": paced with S1");
    if (branch.is_trunk) return;
    reporter_.note(text(name, ", ", intervals_in_words(branch.intervals), ": ",
                        outcome_names.at(static_cast<std::size_t>(outcome_of(*run)))));
  }

  /// On rank 0.
  cases::Summary report(double seconds) {
    take_folder();
    auto const sites = progress_->sites(map_);
    bool finished = true;
    std::vector<std::string> inducible;
    int unknown = 0;
    for (auto const& site : sites) {
      finished = finished && site["finished"] == true;
      if (site["inducible"] == true) inducible.push_back(site["name"]);
      unknown += site["inducible"].is_null() ? 1 : 0;
      for (auto const& doubt : doubts_about(site, protocol_.extrastimuli)) reporter_.warning(doubt);
    }
    write_inducibility_table(folder_ / "inducibility.csv", sites);
    write_inducibility_picture(folder_ / "inducibility.png", sites, protocol_.extrastimuli);
    cases::Summary summary{{"finished", finished},  {"inducible_sites", inducible},
                           {"sites", sites},        {"groups", groups_},
                           {"ranks", comm_.size()}, {"seconds", {{"study", seconds}}},
                           {"version", version()}};
    if (auto const& source = plan_.source; !source.file.empty())
      summary.update({{"case_file", source.file.string()}, {"case", source.settings}});
    cases::write_summary(folder_ / "summary.json", summary);
    reporter_.note(text(inducible.size(), " of ", sites.size(), " site(s) induce",
                        inducible.empty() ? "" : ": " + join(inducible),
                        unknown > 0 ? text("; for ", unknown, " the study cannot tell") : ""));
    if (!finished) reporter_.warning("the study is not finished; --resume continues");
    reporter_.note("the results are in " + folder_.string());
    return summary;
  }

  /// One group tries the longest trial of the first site, from the start. The most that a study
  /// can take is every interval of every pulse, each watched to its end.
  cases::Summary estimate() const {
    auto const& pulses = protocol_.extrastimuli;
    auto given = case_of(plan_.given, sites_.front(),
                         {0, CouplingIntervals(pulses.count, pulses.longest_ms)}, folder_);
    given.checkpoint.from = plan_.given.checkpoint.from;
    auto const source = source_of(plan_.source, 0);
    cases::Summary summary;
    check_collectively(comm_, [&] {
      if (group_ != 0) return;
      reporter_.note("for one site, with all pulses at their longest intervals:");
      summary =
          MonodomainRun<Exec>(exec_, team_, CasePlan(given, source), offered_, options_, reporter_)
              .run()
              .summary;
    });
    on_root(comm_, [&] {
      auto& one = summary["estimate"];
      auto const sites = static_cast<double>(sites_.size());
      auto const trials = static_cast<double>(pulses.count * coupling_intervals_ms(pulses).size());
      double const each_ms = pulses.longest_ms - pulses.shortest_ms + protocol_.watch_ms;
      double const site_seconds =
          one["time_loop_seconds"].template get<double>() *
              (1 + trials * each_ms / given.solver.end_ms) +
          one["setup_seconds"].template get<double>() * (trials + pulses.count);
      double const seconds = site_seconds * sites / groups_;
      double const bytes = sites * (trials * one["disk_bytes"].template get<double>() +
                                    pulses.count * one["checkpoint_bytes"].template get<double>());
      one["study"] = {{"most_trials", sites * trials},
                      {"most_seconds", seconds},
                      {"most_disk_bytes", bytes},
                      {"groups", groups_}};
      reporter_.note(text("the study: at most ", sites * trials, " trials, ", in_time(seconds),
                          " and ", in_bytes(bytes), " of disk, with that memory for each group"));
    });
    return summary;
  }

  Exec exec_;
  Communicator comm_;
  CasePlan const& plan_;
  MonodomainCase::Protocol const& protocol_;
  cases::Offerings<Exec> const& offered_;
  cases::MonodomainRunOptions const& options_;
  cases::Reporter const& reporter_;
  Path folder_;
  std::vector<MonodomainCase::Site> sites_;
  int groups_ = 1;
  int group_ = 0;
  Communicator team_;  ///< the ranks of this one's group
  std::set<std::string> said_;

  // On rank 0.
  SegmentMap map_;
  std::optional<CaseRecord> record_;
  std::optional<ResultsFolder> results_;
  std::optional<ProtocolProgress> progress_;
};

}  // namespace kordis::detail
