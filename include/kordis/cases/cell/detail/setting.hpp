#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "kordis/cases/cell/options.hpp"
#include "kordis/cases/detail/cell_choice.hpp"
#include "kordis/cases/detail/drug_table.hpp"
#include "kordis/cases/detail/step_report.hpp"
#include "kordis/cells/pace_population.hpp"
#include "kordis/io/detail/output_file.hpp"

namespace kordis::detail {

inline int most_beats(cases::CellJob const& job) {
  return job.beats.value_or(job.steady ? 2000 : 1);
}

inline void check_cell_options(cases::CellJob const& job) {
  auto const require = [](bool holds, char const* problem) {
    if (!holds) throw InputError(problem);
  };
  require_positive("the time step", job.dt_ms);
  require_positive("the cycle length", job.bcl_ms);
  require_positive("the sampling interval", job.sample_ms);
  require_positive("the number of beats", most_beats(job));
  if (job.steady) require_positive("the steady state's tolerance", *job.steady);
  if (job.dose) require_not_negative("the dose", *job.dose);
  require(job.stimulus_start_ms < job.bcl_ms, "the stimulus must start within the first cycle");
  require_few_steps(most_beats(job) * job.bcl_ms, job.dt_ms);
  require(!job.drug_table.empty() || (job.drug.empty() && !job.dose),
          "--drug and --dose need a --drug-table");
  if (job.population.empty()) {
    require(job.drug_table.empty() || (!job.drug.empty() && job.dose),
            "for one cell --drug-table needs --drug and --dose");
    require(job.traces.empty() && job.traced.empty() && job.keep.empty(),
            "--traces, --traced and --keep are for a population; one cell's trace goes to -o");
    require(!job.adaptive, "--adaptive is for a population");
    return;
  }
  require(!job.output.empty(), "a population needs an output file; give -o RESULTS.csv");
  require(!job.s2_ms && job.save_state.empty(),
          "--s2 and --save-state are for one cell, not a population");
  require(!job.traces.empty() || (job.record.empty() && job.traced.empty()),
          "in a population --record and --traced need a file; give --traces TRACES.csv");
}

/// On rank 0.
inline void check_cell_files(cases::CellJob const& job) {
  std::error_code absent;
  std::vector<Path> others{job.population, job.drug_table};
  if (Path(job.cells.model).has_extension()) others.emplace_back(job.cells.model);
  for (auto const& file : {job.save_state, job.output, job.plot, job.traces}) {
    if (file.empty()) continue;
    for (auto const& other : others) {
      if (!cases::is_same_file(file, other) || std::filesystem::is_other(file, absent)) continue;
      require_not_the_input(file, other);
      throw InputError(file.string() + ": is named for two of the run's files");
    }
    // A state may replace the one that it goes on from.
    require_writable(file, file == job.save_state ? Path() : job.cells.initial_state);
    others.push_back(file);
  }
}

/// What one cell's run and a population's share.
template <class Exec>
struct CellSetting {
  Exec exec;
  cases::CellJob const& job;
  cases::Reporter const& reporter;
  ChosenCells<Exec> cells;
  ModelInfo info;
  std::optional<DrugTable> drugs;
  std::vector<std::string> qnet;
  cases::Summary summary;

  CellSetting(Exec const& space, cases::CellJob const& given, ModelCatalog<Exec> const& models,
              cases::Reporter const& to)
      : exec(space),
        job(given),
        reporter(to),
        cells(choose_cells(models, given.cells)),
        info(cells.model.info()),
        qnet(given.qnet_currents.empty() ? qnet_currents(info) : given.qnet_currents) {
    for (auto& name : qnet)
      name = info.current_names[index_of("current", name, info.current_names)];
    summary = {
        {"model", cells.model.name()}, {"method", job.cells.method},
        {"dt_ms", job.dt_ms},          {"precision", job.single_precision ? "float" : "double"},
        {"bcl_ms", job.bcl_ms},        {"cell_substeps", cell_substeps(info, job.dt_ms)},
        {"qnet_currents", qnet}};
    if (!job.drug_table.empty()) drugs.emplace(read_named_text(job.drug_table));
  }

  PopulationPacing pacing() const {
    PopulationPacing made;
    made.cells = cells.options;
    made.dt_ms = job.dt_ms;
    made.bcl_ms = job.bcl_ms;
    made.beats = most_beats(job);
    made.start_ms = job.stimulus_start_ms;
    made.duration_ms = job.stimulus_duration_ms;
    made.amplitude_A_per_F = job.stimulus_amplitude_A_per_F;
    made.steady = job.steady;
    made.charge_currents = qnet;
    made.sample_ms = job.sample_ms;
    made.long_step_ms = job.adaptive ? usual_long_step_ms : 0;
    return made;
  }

  void warn_of_lacking(std::vector<std::string> const& currents) const {
    if (currents.empty()) return;
    reporter.warning(text(cells.model.name(), " has no ", join(currents, " or "),
                          ", so a drug's block of that is left out"));
  }

  /// Warns if the step spoils such a cell, and returns whether it is good.
  bool try_step(ChosenCells<Exec> const& cell, std::string const& name) {
    if (cell.model.derivatives({}).empty()) return true;
    StepCheck const found = check_step(exec, cell.model, cell.options, job.dt_ms,
                                       {job.stimulus_duration_ms, job.stimulus_amplitude_A_per_F});
    summary["step_check"] = step_summary(found);
    if (!found.is_good) reporter.warning(step_warning(name, job.dt_ms, found, "--dt "));
    if (job.adaptive) {
      auto const words =
          long_step_warning(exec, cell.model, cell.options, job.dt_ms, usual_long_step_ms);
      if (!words.empty()) reporter.warning(words + ". Leave out --adaptive");
    }
    return found.is_good;
  }
};

}  // namespace kordis::detail
