#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "kordis/cases/cell/detail/population_results.hpp"
#include "kordis/cases/cell/detail/setting.hpp"
#include "kordis/cases/detail/long_work.hpp"

namespace kordis::detail {

/// Paces a population, of which each rank takes a run of rows. All calls are collective.
template <class Exec>
class ManyCells {
 public:
  ManyCells(CellSetting<Exec>& setting, Communicator comm)
      : setting_(setting), job_(setting.job), comm_(std::move(comm)) {}

  void run() {
    read();
    TraceColumns const columns(setting_.info, job_.record);
    bool is_step_good = true;
    on_root(comm_, [&] {
      require_room_for_traces(columns);
      for (auto const& warning : table_.warnings) setting_.reporter.warning(warning);
      setting_.warn_of_lacking(table_.lacking);
      is_step_good = setting_.try_step(setting_.cells, setting_.cells.model.name());
    });
    Stopwatch const clock;
    std::vector<PacedOutcome> outcomes;
    check_collectively(comm_, [&] { outcomes = pace_mine(columns); });
    double const seconds = clock.seconds();
    outcomes = gather_outcomes(comm_, std::move(outcomes));
    on_root(comm_, [&] {
      write_population(job_, table_, outcomes, columns, setting_.reporter, setting_.summary);
      double beats = 0;
      for (auto const& cell : outcomes) beats += cell.beats;
      setting_.summary["cell_steps_per_second"] = beats * job_.bcl_ms / job_.dt_ms / seconds;
      if (is_step_good) try_step_on_steepest(outcomes);
    });
  }

 private:
  void read() {
    NamedText file{job_.population.string(), {}};
    on_root(comm_, [&] {
      // The fields, the columns and the results, for rows of a usual length.
      constexpr double memory_for_each_byte = 20;
      std::error_code unknown;
      auto const bytes = std::filesystem::file_size(job_.population, unknown);
      if (!unknown) {
        require_memory(file.name, memory_for_each_byte * static_cast<double>(bytes),
                       "Divide the population among several runs");
      }
      file = read_named_text(job_.population);
    });
    file.content = broadcast(comm_, file.content);
    check_collectively(comm_, [&] {
      auto const& drugs = setting_.drugs;
      table_ = parse_population(
          file, setting_.info.current_names,
          {setting_.info.parameters, job_.keep, drugs ? &*drugs : nullptr, job_.drug, job_.dose});
    });
    scale_whole_channels();
  }

  void scale_whole_channels() {
    for (auto const& [name, values] : std::exchange(table_.factors, {})) {
      for (auto const& current :
           currents_scaled_by(name, setting_.cells.model.name(), setting_.info.current_names)) {
        auto& factors = table_.factors[current];
        factors.resize(values.size(), 1);
        for (std::size_t row = 0; row < values.size(); ++row) factors[row] *= values[row];
      }
    }
  }

  void require_room_for_traces(TraceColumns const& columns) const {
    if (job_.traces.empty()) return;
    auto const cells = cells_of_rows(table_, job_, 0, table_.names.size()).traced.size();
    double const rows =
        static_cast<double>(cells) * job_.bcl_ms / std::max(job_.sample_ms, job_.dt_ms);
    require_memory("the traces", 16 * rows * static_cast<double>(columns.names.size() + 1),
                   "Name fewer cells with --traced, or give a longer --sample");
    require_room_for_trace(job_.traces, rows, columns.names.size());
  }

  /// Ranks do not talk while they pace, so each heeds a request to stop by itself.
  std::vector<PacedOutcome> pace_mine(TraceColumns const& columns) const {
    auto const first_row = [&](int rank) { return table_.names.size() * rank / comm_.size(); };
    auto const cells =
        cells_of_rows(table_, job_, first_row(comm_.rank()), first_row(comm_.rank() + 1));
    LongWork work({}, setting_.reporter, "pacing the population");
    auto pacing = setting_.pacing();
    pacing.trace_columns = columns.names;
    pacing.progress = [&](double done) { work.reached(done); };
    auto const& model = setting_.cells.model;
    return job_.single_precision ? pace_population<float>(setting_.exec, model, cells, pacing)
                                 : pace_population<double>(setting_.exec, model, cells, pacing);
  }

  /// A step that suits the plain cell may not suit the one with the fastest upstroke.
  void try_step_on_steepest(std::vector<PacedOutcome> const& outcomes) {
    auto const slope = [](PacedOutcome const& cell) {
      auto const& history = cell.history;
      bool const has_beat = !history.beats.empty() && !(history.diverged_ms >= 0);
      return has_beat ? history.beats.back().max_upstroke_mV_per_ms : 0;
    };
    auto const row =
        std::max_element(outcomes.begin(), outcomes.end(),
                         [&](auto const& a, auto const& b) { return slope(a) < slope(b); }) -
        outcomes.begin();
    auto cell = setting_.cells;
    for (auto const& [name, values] : table_.parameters)
      cell.model.set_parameter(name, values[row]);
    for (auto const& [name, values] : table_.factors)
      cell.options.current_factors.emplace(name, 1).first->second *= values[row];
    setting_.try_step(cell, "the row " + excerpt(table_.names[row]));
  }

  CellSetting<Exec>& setting_;
  cases::CellJob const& job_;
  Communicator comm_;
  PopulationTable table_;
};

}  // namespace kordis::detail
