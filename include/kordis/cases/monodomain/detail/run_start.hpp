#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "kordis/cases/detail/results_folder.hpp"
#include "kordis/cases/monodomain/detail/case_record.hpp"
#include "kordis/cases/monodomain/detail/checkpoint_files.hpp"
#include "kordis/cases/monodomain/options.hpp"
#include "kordis/io/detail/checkpoint/file.hpp"

namespace kordis::detail {

/// Where a run starts, and the folder that it takes over. It lives on rank 0.
class RunStart {
 public:
  /// Locks the folder, and opens any checkpoint.
  RunStart(CasePlan const& plan, cases::MonodomainRunOptions const& options,
           cases::Reporter const& reporter)
      : plan_(plan), reporter_(reporter) {
    auto const& checkpoint = plan.given.checkpoint;
    if (options.output_folder) {
      auto const& folder = folder_.emplace(*options.output_folder, reporter).path();
      char const* const maps = plan.has_maps_in_hdf5() ? "activation.h5" : "activation.vtu";
      for (char const* name : {maps, "probes.csv", "ecg.csv", "summary.json"}) {
        for (auto const& input : plan.inputs()) require_not_the_input(folder / name, input);
        require_writable(folder / name);
      }
      resumes_ = options.resume && file_exists(folder / last_checkpoint_name);
    } else if (!options.dry_run && (checkpoint.interval_ms || !checkpoint.times_ms.empty() ||
                                    plan.given.output.series_interval_ms)) {
      reporter.warning("without an output folder, no checkpoint or time series is written");
    }
    from_ = starting_checkpoint(options.resume ? options.output_folder : std::nullopt,
                                checkpoint.from, reporter);
    if (!from_.empty()) reader_.emplace(from_);
    if (folder_ || reader_) record_.emplace(plan);
  }

  /// The checkpoint; empty for none.
  Path const& from() const { return from_; }
  bool resumes() const { return resumes_; }
  CheckpointReader* reader() { return reader_ ? &*reader_ : nullptr; }

  template <class Work>
  void watch(Work const& read_mesh) {
    record_ ? record_->watch(read_mesh) : read_mesh();
  }

  /// Once the mesh is read. Refuses to resume a case that would have had another past.
  void check() {
    if (!reader_ || !record_) return;
    try {
      auto const& header = reader_->header();
      auto const& run = header.at("run");
      auto const steps = header.at("steps").get<std::int64_t>();
      double const dt_ms = header.at("dt_ms");
      if (run.contains("case")) changes_ = record_->changes_since(run["case"], steps);
      if (!resumes_) {
        kept_["branched_from"] = {{"checkpoint", from_.string()},
                                  {"time_ms", static_cast<double>(steps) * dt_ms},
                                  {"crc32", stored_checksum(from_).value_or(0)}};
        return;
      }
      if (dt_ms != plan_.stepping.dt_ms)
        changes_ = {{"solver.dt_ms", shown(dt_ms), shown(plan_.stepping.dt_ms)}};
      if (changes_.empty() && !run.contains("case")) check_without_record(run, steps);
      if (!changes_.empty()) refuse(record_->in_words(changes_.front()));
      if (run.contains("case")) check_source(run);
      if (run.contains("branched_from")) kept_["branched_from"] = run["branched_from"];
      if (run.contains("prepaced")) run["prepaced"].get_to(prepaced_);
    } catch (nlohmann::json::exception const& error) {
      reader_->fail(text("the checkpoint is damaged: ", error.what()));
    }
  }

  /// The members in which a branch differs from the run that it starts from.
  std::vector<CaseChange> const& changes() const { return changes_; }
  /// The states that the resumed run started from, so that they need not be found again.
  std::vector<std::vector<double>> const& prepaced() const { return prepaced_; }
  /// What every checkpoint of this run says besides its state.
  cases::Summary& kept() { return kept_; }

  cases::Summary save(std::int64_t steps, int upstrokes) const {
    cases::Summary run = kept_;
    if (record_) run["case"] = record_->save(steps, upstrokes);
    return run;
  }

  /// Clears the folder of all that is not this run's, unless that is done.
  void take_folder(std::int64_t steps = 0, std::set<std::string> const& continued = {}) {
    if (!folder_ || !record_ || folder_->has_begun()) return;
    std::optional<double> resumed_at_ms;
    if (resumes_) resumed_at_ms = (static_cast<double>(steps) + 0.5) * plan_.stepping.dt_ms;
    reader_.reset();
    set_aside_checkpoints(folder_->path(), from_, resumed_at_ms, reporter_);
    folder_->begin(record_->files(), continued);
  }

 private:
  [[noreturn]] void refuse(std::string const& change) const {
    throw InputError(text(change, ". So the run in ", folder_of(from_).string(),
                          " cannot be resumed: its record would be untrue. Undo the change, or ",
                          "branch into another folder with --from ", from_.string()));
  }

  void check_without_record(cases::Summary const& run, std::int64_t steps) {
    auto const& outputs = run.at("outputs");
    bool const surface_only = plan_.given.output.series_surface_only;
    if (!outputs.at("frames_ms").empty() && outputs.at("surface_only") != surface_only) {
      changes_ = {{"output.series_surface_only", shown(!surface_only), shown(surface_only)}};
    } else if (auto const change = change_since_summary(
                   folder_ ? folder_->earlier_summary() : Path(), steps, plan_.source.settings)) {
      changes_ = {*change};
    } else {
      reporter_.warning(from_.string() +
                        " is from an earlier Kordis, and has no record of its case. Make sure "
                        "that the case is the same");
    }
  }

  /// A job script passes --resume and --from together, so they must mean one run.
  void check_source(cases::Summary const& run) const {
    Path const source = starting_checkpoint(std::nullopt, plan_.given.checkpoint.from, reporter_);
    if (source.empty() || resolved_path(source) == resolved_path(from_)) return;
    auto const sum = stored_checksum(source);
    if (run.contains("branched_from") && (!sum || run["branched_from"].at("crc32") == *sum)) return;
    throw InputError(text(source.string(), " is not the checkpoint that the run in ",
                          folder_of(from_).string(), " started from. Leave out --from or ",
                          "checkpoint.from to resume that run, or branch into another folder"));
  }

  CasePlan const& plan_;
  cases::Reporter const& reporter_;
  std::optional<ResultsFolder> folder_;
  std::optional<CaseRecord> record_;
  std::optional<CheckpointReader> reader_;
  Path from_;
  bool resumes_ = false;
  std::vector<CaseChange> changes_;
  std::vector<std::vector<double>> prepaced_;
  cases::Summary kept_ = cases::Summary::object();
};

}  // namespace kordis::detail
